//! A term's formula as a query over its linked tables.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use tablekeep_domain::{Error, ErrorCode, Result, TableName};
use tablekeep_sql::ast::{
    self, FunctionArg, FunctionArgExpr, FunctionArguments, Ident, visit_expressions_mut,
};
use tablekeep_sql::{
    Dialect, ExprId, JoinKind, Kind, RelationId, Resolved, Statement, column_in_path, resolve, with_formula,
};

use super::expand::{expand_within, terms_used};
use super::fit::verbatim;
use super::{Glossary, Term, facts_of};
use crate::rules::rows_that_do_not_count::choice_of_rows;
use crate::{Review, TableFacts};

const MOST_NESTED_TERMS: usize = 10;
const BY_HAND: &str = "Write its formula out by hand, and say that you did.";
const NO_GUESS: &str = "Say so, and do not guess another.";

pub struct Formula {
    pub term: Term,
    /// `SELECT measure FROM linked tables WHERE filter`, with any other terms written out.
    pub(super) statement: Statement,
}

/// What a formula stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    /// A figure of many rows, as `sum(amount) WHERE paid`.
    Measure,
    /// Which rows count, as `status = 'active'`.
    Condition,
    /// A value for each row, as `price * quantity`.
    RowValue,
    /// A query with groups, several outputs or subqueries in FROM, which fits into no other.
    WholeQuery,
}

impl Formula {
    /// `None` for a term with no formula, or one in prose. Of two linked tables that stand in for each
    /// other, one among `preferred` is taken.
    pub fn read(
        term: Term,
        dialect: &'static Dialect,
        glossary: &dyn Glossary,
        preferred: &[TableName],
    ) -> Result<Option<Self>> {
        Self::read_within(term, dialect, glossary, preferred, &[])
    }

    /// `outer` holds the terms whose formulas are being read, and which led to this one.
    pub(super) fn read_within(
        term: Term,
        dialect: &'static Dialect,
        glossary: &dyn Glossary,
        preferred: &[TableName],
        outer: &[String],
    ) -> Result<Option<Self>> {
        let chain = [outer, std::slice::from_ref(&term.name)].concat();
        if outer.contains(&term.name) || outer.len() == MOST_NESTED_TERMS {
            let message = format!("These terms define each other without end: {}.", chain.join(" → "));
            return Err(Error::new(ErrorCode::Refused, message)
                .remedy("An administrator must write one of them out."));
        }
        let Some(written) = parse(&term, dialect)? else { return Ok(None) };
        let statement = match written.query().body.as_select().filter(|select| select.from.is_empty()) {
            Some(_) => over_linked_tables(&written, &term, glossary, preferred)?,
            None => written,
        };
        let expansion =
            expand_within(&resolve(&statement, glossary.database(), glossary)?, glossary, &chain)?;
        Ok(Some(Self { term, statement: expansion.map_or(statement, |expansion| expansion.statement) }))
    }

    /// Whether a column of the linked table at `place` would be taken from another table, were that one left out.
    pub fn is_misread_without(formula: &str, linked: &[(&str, &[String])], place: usize) -> bool {
        let (name, columns) = linked[place];
        let is_misread = |path: &[String]| {
            let Some((column, before)) = path.split_last() else { return false };
            let holders: Vec<_> = (0..linked.len()).filter(|at| has_column(linked[*at].1, column)).collect();
            let named = before.last().and_then(|typed| {
                let whole = linked.iter().position(|(own, _)| own.eq_ignore_ascii_case(typed));
                whole.or_else(|| {
                    only_one(holders.iter().copied().filter(|at| is_short_for(typed, linked[*at].0)))
                })
            });
            // Tables with the same columns stand in for each other.
            let is_other = |at: &usize| *at != place && (named.is_some() || linked[*at].1 != columns);
            named.or(holders.first().copied()) == Some(place) && holders.iter().any(is_other)
        };
        let reads_it = |formula: &Resolved, _| {
            formula
                .exprs()
                .any(|part| matches!(&formula[part].kind, Kind::UnknownColumn(path) if is_misread(path)))
        };
        linked.iter().filter(|(own, _)| *own == name).count() == 1
            && with_formula(formula, None, reads_it).unwrap_or(false)
    }

    /// Fails where it names a table or a column that is not there.
    pub(super) fn resolve(&self, glossary: &dyn Glossary) -> Result<Resolved<'_>> {
        let resolved = resolve(&self.statement, glossary.database(), glossary)?;
        let message = match (resolved.unknown_tables.is_empty(), &resolved.mistake) {
            (true, None) => return Ok(resolved),
            (true, Some(mistake)) => {
                format!("The formula of \"{}\" does not fit its tables. {}", self.term.name, mistake.message)
            }
            (false, _) => {
                format!("The formula of \"{}\" reads a table that cannot be used here.", self.term.name)
            }
        };
        Err(Error::not_found(message).remedy(NO_GUESS))
    }
}

/// `None` for prose. SQL of another engine is an error, unless all that this one lacks is `FILTER`.
fn parse(term: &Term, dialect: &'static Dialect) -> Result<Option<Statement>> {
    let Some(formula) = &term.formula else { return Ok(None) };
    if let Some(statement) = Statement::parse_formula(formula, dialect) {
        return Ok(Some(statement));
    }
    let Some(mut query) = with_formula(formula, None, |formula, _| formula.statement.query().clone()) else {
        return Ok(None);
    };
    let mut cause = None;
    let _ = visit_expressions_mut(&mut query, |expr| {
        if let ast::Expr::Cast { kind: ast::CastKind::DoubleColon, .. } = expr {
            cause = Some("Write CAST(… AS …) in place of ::.");
        }
        if let ast::Expr::Function(function) = expr
            && let FunctionArguments::List(list) = &mut function.args
            && let Some(FunctionArg::Unnamed(value)) = list.args.first_mut()
            && let Some(filter) = function.filter.take()
        {
            let taken =
                if let FunctionArgExpr::Expr(value) = &value { value.to_string() } else { "1".into() };
            *value = FunctionArgExpr::Expr(verbatim(format!("CASE WHEN {filter} THEN {taken} END")));
        }
        ControlFlow::<()>::Continue(())
    });
    Statement::parse(&query.to_string(), dialect).map(Some).map_err(|error| {
        Error::invalid(format!(
            "The formula of \"{}\" is not {}'s SQL. {}",
            term.name,
            dialect.label,
            cause.unwrap_or(&error.message)
        ))
        .remedy(BY_HAND)
    })
}

/// Gives a formula that has no FROM its linked tables.
fn over_linked_tables(
    written: &Statement,
    term: &Term,
    glossary: &dyn Glossary,
    preferred: &[TableName],
) -> Result<Statement> {
    let (dialect, name) = (written.dialect, &term.name);
    if !written.prints_faithfully {
        return Err(Error::invalid(format!(
            "The formula of \"{name}\" cannot be fitted to a query. It has syntax that only {} has, or a string \
             with a backslash or two quotes in a row.",
            dialect.label
        ))
        .remedy(BY_HAND));
    }
    if term.lacks_tables && term.tables.is_empty() {
        return Err(Error::not_found(format!("\"{name}\" needs a linked table that cannot be used here."))
            .remedy(NO_GUESS));
    }
    let tables = tables_for(term, glossary, preferred);
    if tables.is_empty() {
        return Err(Error::not_found(format!("\"{name}\" is linked to no table that can be used here."))
            .remedy(BY_HAND));
    }
    let names: Vec<_> = tables.iter().map(|table| dialect.quote_table(table)).collect();
    let from = Statement::parse(&format!("SELECT 1 FROM {}", names.join(", ")), dialect)?;
    let with_join = |join: Option<String>| {
        let mut query = written.query().clone();
        if let (ast::SetExpr::Select(select), Some(own)) = (&mut *query.body, from.query().body.as_select()) {
            respell(select, &tables, dialect, glossary);
            select.from.clone_from(&own.from);
            if let Some(join) = join {
                let filter = select.selection.take().map(|filter| format!(" AND ({filter})"));
                select.selection = Some(verbatim(join + &filter.unwrap_or_default()));
            }
        }
        Statement::parse(&query.to_string(), dialect)
    };
    let statement = with_join(None)?;
    if term.tables.len() < 2 && !term.lacks_tables {
        return Ok(statement);
    }
    let (resolved, facts) =
        (resolve(&statement, glossary.database(), glossary)?, facts_of(&tables, glossary));
    let formula = Review::on_cards(&resolved, &facts);
    let join = formula.implied_join(term);
    // Which rows these take is up to the links alone.
    let counts_rows = resolved.mentioned.is_empty() && !resolved[resolved.root].aggregates.is_empty();
    if term.lacks_tables
        && resolved.mistake.is_none()
        && join.is_none()
        && (counts_rows || formula.priced().is_some())
    {
        return Err(Error::not_found(format!(
            "\"{name}\" may count the rows of a linked table that cannot be used here."
        ))
        .remedy(NO_GUESS));
    }
    with_join(join)
}

/// One table of each name. Tables that are joined keep their order, so that a column which two have means the same
/// in every query.
fn tables_for(term: &Term, glossary: &dyn Glossary, preferred: &[TableName]) -> Vec<TableName> {
    let linked = tables_of(term, glossary);
    let mut tables = linked.clone();
    tables.sort_by_key(|table| !preferred.contains(table));
    let mut names = std::collections::HashSet::new();
    tables.retain(|table| names.insert(table.table.clone()));
    let refers_to_another = |table: &TableName| {
        let is_other = |target: &TableName| target != table && tables.contains(target);
        glossary.facts(table).is_some_and(|facts| facts.joins.iter().any(|join| is_other(&join.target)))
    };
    if tables.len() > 1 && tables.iter().any(refers_to_another) {
        tables.sort_by_key(|table| linked.iter().position(|own| own == table));
    }
    tables
}

/// A term's own tables, then those of the terms that it uses.
fn tables_of(term: &Term, glossary: &dyn Glossary) -> Vec<TableName> {
    let (mut terms, mut at) = (vec![term.clone()], 0);
    while let Some(term) = terms.get(at) {
        for used in terms_used(term.formula.as_deref().unwrap_or_default())
            .iter()
            .filter_map(|name| glossary.term(name))
        {
            if terms.iter().all(|known| known.name != used.name) {
                terms.push(used);
            }
        }
        at += 1;
    }
    terms.into_iter().flat_map(|term| term.tables).collect()
}

fn has_column(columns: &[String], name: &str) -> bool {
    columns.iter().any(|own| own.to_lowercase() == name.to_lowercase())
}

/// As `p` is for `products`, and `ol` for `order_lines`.
fn is_short_for(alias: &str, table: &str) -> bool {
    let (alias, table) = (alias.to_lowercase(), table.to_lowercase());
    let mut letters = table.chars();
    alias.chars().next() == table.chars().next()
        && alias.chars().all(|letter| letters.any(|own| own == letter))
}

fn only_one<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// People write a formula's names in any letter case, and with aliases that it never defines.
fn respell(select: &mut ast::Select, tables: &[TableName], dialect: &Dialect, glossary: &dyn Glossary) {
    let columns: Vec<_> = tables.iter().flat_map(|table| glossary.columns(table)).collect();
    let table_names: Vec<_> = tables.iter().map(|table| table.table.clone()).collect();
    let has_subquery = select.to_string().matches("SELECT ").count() > 1;
    let respelled = |typed: &mut Ident, stored: &[String]| {
        let is_exact = stored.iter().any(|name| {
            (dialect.names.compared_as)(name) == dialect.fold(typed)
                && (!dialect.names.tables_match_exactly || *name == typed.value)
        });
        let alike = stored.iter().find(|name| name.to_lowercase() == typed.value.to_lowercase());
        if let Some(name) = alike.filter(|_| !is_exact) {
            *typed = Ident::new(dialect.quote(name));
        }
        alike.is_some()
    };
    let _ = visit_expressions_mut(select, |expr| {
        match expr {
            ast::Expr::Identifier(column) => drop(respelled(column, &columns)),
            ast::Expr::CompoundIdentifier(path) => {
                let names: Vec<_> = path.iter().map(|part| part.value.as_str()).collect();
                let own = column_in_path(
                    &names,
                    |name| has_column(&table_names, name),
                    |name| has_column(&columns, name),
                );
                let fields =
                    if dialect.extensions.nested_fields { path.split_off(own + 1) } else { Vec::new() };
                let Some((column, before)) = path.split_last_mut() else { return ControlFlow::Continue(()) };
                let holders = tables.iter().filter(|own| has_column(&glossary.columns(own), &column.value));
                let alias = before.last().map_or("", |table| &table.value);
                let meant = only_one(holders.filter(|own| is_short_for(alias, &own.table)));
                respelled(column, &columns);
                if before.last_mut().is_some_and(|table| !respelled(table, &table_names)) && !has_subquery {
                    let table =
                        meant.filter(|_| tables.len() > 1).map(|own| Ident::new(dialect.quote(&own.table)));
                    *path = table.into_iter().chain([column.clone()]).collect();
                }
                path.extend(fields);
                if let [column] = &path[..] {
                    *expr = ast::Expr::Identifier(column.clone());
                }
            }
            _ => {}
        }
        ControlFlow::<()>::Continue(())
    });
}

/// These take the query to be a formula's.
impl<'a> Review<'a> {
    pub(super) fn on_cards(formula: &'a Resolved<'a>, tables: &'a [TableFacts]) -> Self {
        Self { tables, ..Self::bare(formula) }
    }

    pub(super) fn measure(&self) -> ExprId {
        self.query[self.query.root].outputs[0].value
    }

    pub(super) fn meaning(&self) -> Meaning {
        let root = &self.query[self.query.root];
        let is_simple = root.select.is_some()
            && root.outputs.len() == 1
            && root.ctes.is_empty()
            && root.groups.is_empty()
            && root.having.is_none()
            && root.limit.is_none()
            && root.distinct.is_none()
            && root.joins.iter().all(|join| join.kind == JoinKind::Inner)
            && root
                .relations
                .iter()
                .all(|relation| matches!(self.query[*relation].source, tablekeep_sql::Source::Table(_)))
            && self.query.tables.len() >= root.relations.len()
            && self.query.statement.prints_faithfully;
        match is_simple {
            false => Meaning::WholeQuery,
            true if !root.aggregates.is_empty() => Meaning::Measure,
            true if self.test(self.measure()).is_some()
                || self.literal(self.measure()).is_some() && root.filter.is_some() =>
            {
                Meaning::Condition
            }
            true => Meaning::RowValue,
        }
    }

    /// What a row must meet to count.
    pub(super) fn term_filters(&self) -> Vec<ExprId> {
        let own = self.test(self.measure()).filter(|_| self.meaning() == Meaning::Condition);
        let own = own.map(|_| self.chain(self.measure(), tablekeep_sql::Test::And)).unwrap_or_default();
        [own, self.requirements(self.query.root)].concat()
    }

    /// The forms of its conditions, which nobody need ask whether they are meant.
    pub(super) fn approved(&self) -> Vec<String> {
        let own = self.form(self.measure(), None).aggregates.into_iter().flat_map(|own| own.conditions);
        own.chain(self.term_filters()).flat_map(|condition| self.conjunct_forms(condition)).collect()
    }

    /// A total's definition also says which rows of its tables count, deleted ones included.
    pub(super) fn rows_decided(&self) -> Vec<String> {
        let measures = matches!(self.meaning(), Meaning::Measure | Meaning::WholeQuery);
        self.query.tables.iter().filter(|_| measures).map(choice_of_rows).collect()
    }

    /// The linked tables that it names.
    pub(super) fn relations_named(&self) -> BTreeSet<RelationId> {
        let columns = [vec![self.measure()], self.term_filters()]
            .concat()
            .into_iter()
            .flat_map(|value| self.columns_in(value));
        let relations = columns.filter_map(|column| self.relation_of(column));
        relations.filter(|own| self.query[*own].scope == self.query.root).collect()
    }

    /// The relation whose rows `count(*)` means: the finest of a join, or else the first that it reads or is linked to.
    pub(super) fn counted(&self, term: &Term) -> Option<RelationId> {
        let (root, used) = (&self.query[self.query.root], self.relations_named());
        let finest = self.finest_among(self.query.root, &used);
        let is_linked = |table: &TableName, own: &&RelationId| matches!(&self.query[**own].source, tablekeep_sql::Source::Table(name) if name.table == table.table);
        let linked = term
            .tables
            .iter()
            .filter_map(|table| root.relations.iter().find(|own| is_linked(table, own)))
            .copied();
        finest
            .or_else(|| linked.clone().find(|own| used.is_empty() || used.contains(own)))
            .or(root.relations.first().copied())
    }
}
