//! Writing a formula in the names of another query's tables.

use tablekeep_domain::{Error, ErrorCode, Result, TableName};
use tablekeep_sql::ast::{self, FunctionArg, FunctionArgExpr, FunctionArguments, Ident};
use tablekeep_sql::{ExprId, Kind, ScopeId, Source};

use super::Term;
use super::meaning::Meaning;
use super::printing::{edit_parts, verbatim};
use crate::Review;

/// A formula, and the scope of a query in which it is to stand.
pub(super) struct Fit<'f> {
    pub term: &'f Term,
    pub formula: &'f Review<'f>,
    pub query: &'f Review<'f>,
    pub scope: ScopeId,
    /// Which is meant, where the scope reads a table twice.
    pub alias: Option<&'f str>,
}

impl Review<'_> {
    /// Whether each row of a column is one row of its table, through any subqueries.
    fn is_row_for_row(&self, column: ExprId) -> bool {
        match self.relation_of(column).and_then(|relation| self.inner_scope(relation)) {
            Some(inner) => {
                !self.is_grouped(inner)
                    && self.query[inner].distinct.is_none()
                    && self.is_row_for_row(self.query[self.plain(column)].operands[0])
            }
            None => true,
        }
    }
}

impl Fit<'_> {
    fn refusal(&self, why: String, remedy: String) -> Error {
        Error::new(ErrorCode::Refused, format!("TERM('{}') {why}.", self.term.name)).remedy(remedy)
    }

    fn find(&self, table: &TableName, column: &str) -> Result<String> {
        self.locate(table, column).map(|own| self.query.sql(own))
    }

    fn locate(&self, table: &TableName, column: &str) -> Result<ExprId> {
        let (review, query) = (self.query, self.query.query);
        let holds = |relation: &tablekeep_sql::RelationId| {
            let mut columns = query[*relation].columns.iter().map(|field| field.value);
            columns
                .find(|own| query.stored_column(*own) == Some((table, column)) && review.is_row_for_row(*own))
        };
        let mut found: Vec<_> = query[self.scope].relations.iter().filter_map(holds).collect();
        if let Some(alias) = self.alias.filter(|_| found.len() > 1) {
            let is_meant = |own: &ExprId| {
                review
                    .relation_of(*own)
                    .and_then(|own| query[own].name.as_ref())
                    .is_some_and(|name| name.value.eq_ignore_ascii_case(alias))
            };
            found.retain(is_meant);
        }
        match found[..] {
            [only] => Ok(only),
            [] => Err(self.refusal(
                format!("needs {}.{column}, which this SELECT does not read row by row", table.table),
                format!(
                    "Put {} in its FROM clause, or use the term in the subquery that reads it.",
                    query.statement.dialect.spell_table(table)
                ),
            )),
            _ => Err(self.refusal(
                format!("needs {}, which this SELECT reads more than once", table.table),
                format!("Say which, as in TERM('{}', 'alias').", self.term.name),
            )),
        }
    }

    /// `None` for a column of one of the formula's own subqueries.
    fn column(&self, own: ExprId) -> Result<Option<String>> {
        let formula = self.formula.query;
        let is_outer =
            self.formula.relation_of(own).is_some_and(|relation| formula[relation].scope == formula.root);
        formula
            .stored_column(own)
            .filter(|_| is_outer)
            .map(|(table, column)| self.find(table, column))
            .transpose()
    }

    fn rename(&self, expr: &mut ast::Expr) -> Result<()> {
        if let Some(name) =
            self.formula.column_written(expr).map(|column| self.column(column)).transpose()?.flatten()
        {
            *expr = verbatim(name);
        } else if let ast::Expr::CompoundIdentifier(path) = &*expr
            && let Some((at, whole)) =
                path.iter().enumerate().find_map(|(at, part)| Some((at, self.formula.query.named_by(part)?)))
            && let Some(name) = self.column(self.formula.plain(whole))?
        {
            // A struct's field.
            *expr = verbatim(path[at + 1..].iter().fold(name, |whole, field| format!("{whole}.{field}")));
        }
        Ok(())
    }

    pub fn part(&self, value: ExprId) -> Result<String> {
        let formula = self.formula.query;
        match (self.column(self.formula.plain(value))?, &formula[value].operands[..]) {
            (Some(name), _) => Ok(name),
            // The equality that USING stands for.
            (None, [left, right]) if formula[value].syntax.is_none() => {
                Ok(format!("{} = {}", self.part(*left)?, self.part(*right)?))
            }
            (None, _) => self.formula.print(value, |expr| self.rename(expr)),
        }
    }

    pub fn all_of(&self, conditions: &[ExprId]) -> Result<String> {
        let several = conditions.len() > 1;
        let part = |condition: &ExprId| {
            let needs_parentheses = several
                && matches!(
                    self.formula.test(*condition),
                    Some((tablekeep_sql::Test::Or | tablekeep_sql::Test::Other, _))
                );
            self.part(*condition).map(|sql| if needs_parentheses { format!("({sql})") } else { sql })
        };
        Ok(conditions.iter().map(part).collect::<Result<Vec<_>>>()?.join(" AND "))
    }

    /// What stands for one row in `count(*)`, so that an outer join's missing row is not counted.
    fn one_row(&self) -> Result<String> {
        let counted = self.formula.counted(self.term).map(|relation| &self.formula.query[relation].source);
        let Some(Source::Table(table)) = counted else { return Ok("1".into()) };
        let relations = &self.query.query[self.scope].relations;
        let is_alone =
            matches!(relations[..], [only] if self.query.query[only].source == Source::Table(table.clone()));
        if is_alone { Ok("1".into()) } else { self.row_of(table) }
    }

    /// A column that is null only where the table has no row.
    fn row_of(&self, table: &TableName) -> Result<String> {
        let filled = self.formula.facts(table).and_then(|facts| {
            let required = facts.card.columns.iter().find(|column| column.not_null);
            facts.card.primary_key.first().or(required.map(|column| &column.name))
        });
        let column = filled.ok_or_else(|| {
            self.refusal(
                format!("counts rows of {}, which has no key to tell them by in a join", table.table),
                "Use the term in a subquery that reads that table alone.".into(),
            )
        })?;
        self.find(table, column)
    }

    /// Conditions that keep an outer join's missing rows from a formula that makes a value of nulls.
    fn rows_present(&self) -> Result<Vec<String>> {
        let (formula, root) = (self.formula, self.formula.query.root);
        let per_row: Vec<_> = match formula.meaning() {
            Meaning::Measure => formula.query[root]
                .aggregates
                .iter()
                .flat_map(|call| &formula.query[*call].operands)
                .copied()
                .collect(),
            _ => vec![formula.measure()],
        };
        let parts = per_row
            .iter()
            .chain(&formula.term_filters())
            .flat_map(|value| formula.parts(*value))
            .collect::<Vec<_>>();
        let fills_nulls = |part: &ExprId| {
            use tablekeep_sql::Test::{Exists, IsNull, Or, Other};
            matches!(
                formula.query[*part].kind,
                Kind::Case | Kind::Call(_) | Kind::Subquery(_) | Kind::Test(IsNull | Exists | Or | Other)
            )
        };
        let is_constant = |value: &ExprId| formula.columns_in(*value).is_empty();
        if !parts.iter().any(fills_nulls) && !per_row.iter().any(is_constant) {
            return Ok(Vec::new());
        }
        let mut columns: Vec<_> = parts
            .iter()
            .filter(|part| formula.relation_of(**part).is_some())
            .filter_map(|part| formula.query.stored_column(*part))
            .collect();
        columns.sort();
        columns.dedup_by_key(|(table, _)| *table);
        if columns.is_empty() {
            let row = Some(self.one_row()?).filter(|row| row != "1");
            return Ok(row.map(|row| format!("{row} IS NOT NULL")).into_iter().collect());
        }
        let mut present = Vec::new();
        for (table, column) in columns {
            if self
                .query
                .route_of(self.locate(table, column)?)
                .iter()
                .any(|own| self.query.may_be_absent(*own))
            {
                present.push(format!("{} IS NOT NULL", self.row_of(table)?));
            }
        }
        Ok(present)
    }

    /// A subquery of the formula must not take one of the query's names for its own.
    fn require_own_names(&self) -> Result<()> {
        let (formula, query) = (self.formula.query, self.query.query);
        let inner = formula
            .scopes()
            .filter(|scope| formula[*scope].correlated)
            .flat_map(|scope| &formula[scope].relations);
        let mut names = inner.filter_map(|relation| formula[*relation].name.as_ref());
        let is_taken = |name: &&Ident| {
            query[self.scope]
                .relations
                .iter()
                .filter_map(|own| query[*own].name.as_ref())
                .any(|own| own.value.eq_ignore_ascii_case(&name.value))
        };
        names.find(is_taken).map_or(Ok(()), |name| {
            Err(self.refusal(
                format!("has a subquery that uses the name {name} too"),
                "Give that table another alias.".into(),
            ))
        })
    }

    /// The whole formula as one expression.
    pub fn whole(&self) -> Result<String> {
        let (formula, meaning) = (self.formula, self.formula.meaning());
        if meaning == Meaning::WholeQuery {
            return Err(self.refusal(
                "is a whole query, which fits into no other".into(),
                "Run its formula as it is written, or as a subquery.".into(),
            ));
        }
        self.require_own_names()?;
        let (mut required, own) = (self.rows_present()?, self.all_of(&formula.term_filters())?);
        required
            .extend((!own.is_empty()).then(|| if required.is_empty() { own } else { format!("({own})") }));
        let filter = required.join(" AND ");
        let filtered = |value: String| {
            if filter.is_empty() { value } else { format!("CASE WHEN {filter} THEN {value} END") }
        };
        let aggregates: Vec<_> = formula.query[formula.query.root]
            .aggregates
            .iter()
            .filter_map(|call| formula.query[*call].syntax)
            .collect();
        let filter_value = |value: &mut ast::Expr| {
            edit_parts(value, |expr| self.rename(expr))?;
            *value = verbatim(filtered(value.to_string()));
            Ok(())
        };
        let edit = |expr: &mut ast::Expr| {
            let is_aggregate = aggregates
                .iter()
                .any(|own| *own == expr && ast::Spanned::span(*own) == ast::Spanned::span(expr));
            let (true, ast::Expr::Function(function)) = (is_aggregate, &mut *expr) else {
                return self.rename(expr);
            };
            if let Some(key) = function.within_group.first_mut() {
                return filter_value(&mut key.expr);
            }
            let FunctionArguments::List(list) = &mut function.args else { return Ok(()) };
            match list.args.first_mut() {
                Some(FunctionArg::Unnamed(FunctionArgExpr::Expr(value))) => filter_value(value),
                Some(FunctionArg::Unnamed(star)) => {
                    *star = FunctionArgExpr::Expr(verbatim(filtered(self.one_row()?)));
                    Ok(())
                }
                _ => Ok(()),
            }
        };
        let sql = match meaning {
            Meaning::Measure => formula.print(formula.measure(), edit)?,
            Meaning::Condition => filter.clone(),
            Meaning::RowValue | Meaning::WholeQuery => filtered(self.part(formula.measure())?),
        };
        Ok(format!("({sql})"))
    }
}
