//! A term's formula as a query over its linked tables.

use std::ops::ControlFlow;

use tablekeep_domain::{Error, ErrorCode, Result, TableName};
use tablekeep_sql::ast::{self, FunctionArg, FunctionArgExpr, FunctionArguments, visit_expressions_mut};
use tablekeep_sql::{Dialect, Resolved, Statement, resolve, with_formula};

use super::expand::expand_within;
use super::linked_tables::over_linked_tables;
use super::printing::verbatim;
use super::{Glossary, Term};

const MOST_NESTED_TERMS: usize = 10;
pub(super) const BY_HAND: &str = "Write its formula out by hand, and say that you did.";
pub(super) const NO_GUESS: &str = "Say so, and do not guess another.";

pub struct Formula {
    pub term: Term,
    /// `SELECT measure FROM linked tables WHERE filter`, with any other terms written out.
    pub(super) statement: Statement,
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
