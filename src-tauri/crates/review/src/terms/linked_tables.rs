//! Giving a formula that has no FROM its linked tables, and telling which of them its names mean.

use std::ops::ControlFlow;

use tablekeep_domain::{Error, Result, TableName};
use tablekeep_sql::ast::{self, Ident, visit_expressions_mut};
use tablekeep_sql::{Dialect, Kind, Resolved, Statement, column_in_path, resolve, with_formula};

use super::expand::terms_used;
use super::formula::{BY_HAND, NO_GUESS};
use super::printing::verbatim;
use super::{Formula, Glossary, Term, facts_of};
use crate::Review;

impl Formula {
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
}

pub(super) fn over_linked_tables(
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
