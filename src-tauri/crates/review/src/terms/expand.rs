//! `TERM('net revenue')` stands for the approved formula.

use std::ops::Range;

use tablekeep_domain::{Error, ErrorCode, Result};
use tablekeep_sql::ast::{self, SelectItem};
use tablekeep_sql::{ExprId, Kind, Resolved, Statement, with_formula};

use super::fit::Fit;
use super::implied::Holds;
use super::meaning::Meaning;
use super::{Formula, Glossary, facts_of};
use crate::Review;

/// A query with its terms written out.
pub struct Expansion {
    pub statement: Statement,
    /// Those that the result depends on.
    pub(super) uses: Vec<Use>,
}

/// One call of TERM.
pub(super) struct Use {
    /// The term's own name.
    pub term: String,
    /// The bytes of the expanded statement that it became.
    pub range: Range<usize>,
    /// For a condition, whether it decides which rows are measured.
    pub filters: Holds,
    pub approved: Vec<String>,
}

pub(super) struct TermCall {
    value: ExprId,
    pub name: String,
    alias: Option<String>,
}

pub(super) fn term_calls(query: &Resolved) -> Vec<TermCall> {
    let review = Review::bare(query);
    let calls = query
        .exprs()
        .filter(|value| review.call(*value).is_some_and(|call| call.written.eq_ignore_ascii_case("term")));
    let call = |value: ExprId| {
        let texts = query[value].operands.iter().map(|operand| match &query[*operand].kind {
            Kind::Literal(tablekeep_sql::Literal::Text(text)) => Some(text.clone()),
            _ => None,
        });
        let mut texts = texts
            .collect::<Option<Vec<_>>>()
            .filter(|texts| texts.len() <= 2)
            .unwrap_or_default()
            .into_iter();
        TermCall { value, name: texts.next().unwrap_or_default(), alias: texts.next() }
    };
    calls.map(call).collect()
}

/// The names in a formula's calls of TERM.
pub fn terms_used(formula: &str) -> Vec<String> {
    let names = |formula: &Resolved, _| term_calls(formula).into_iter().map(|call| call.name).collect();
    formula
        .to_lowercase()
        .contains("term")
        .then(|| with_formula(formula, None, names))
        .flatten()
        .unwrap_or_default()
}

impl Expansion {
    /// `None` if the query uses no term.
    pub fn of(query: &Resolved, glossary: &dyn Glossary) -> Result<Option<Self>> {
        expand_within(query, glossary, &[])
    }
}

pub(super) fn expand_within(
    query: &Resolved,
    glossary: &dyn Glossary,
    outer: &[String],
) -> Result<Option<Expansion>> {
    let (review, dialect) = (Review::bare(query), query.statement.dialect);
    let calls = term_calls(query);
    if calls.is_empty() {
        return Ok(None);
    }
    let (in_use, mut edits) = (review.in_use(), Vec::new());
    for TermCall { value, name, alias } in calls {
        let (Some(syntax @ ast::Expr::Function(function)), false) = (query[value].syntax, name.is_empty())
        else {
            return Err(Error::invalid("TERM takes a term's name in single quotes.")
                .remedy("Write it as TERM('net revenue')."));
        };
        if function.over.is_some() || function.filter.is_some() {
            return Err(Error::invalid("TERM takes no OVER and no FILTER.").remedy(
                "Filter its rows in WHERE. For a window, group the rows and write sum(TERM('name')) OVER (…).",
            ));
        }
        let term = glossary.term(&name).ok_or_else(|| {
            Error::not_found(format!("The glossary has no term \"{name}\"."))
                .remedy("Look the question's terms up, and use one's exact name.")
        })?;
        let unchecked = Error::new(ErrorCode::Refused, format!("\"{}\" has no formula in SQL.", term.name))
            .remedy("Write the query from its definition.");
        let formula =
            Formula::read_within(term, dialect, glossary, &query.tables, outer)?.ok_or(unchecked)?;
        let (resolved, scope) = (formula.resolve(glossary)?, query[value].scope);
        let tables = facts_of(&resolved.tables, glossary);
        let own = Review::on_cards(&resolved, &tables);
        let fit = Fit { term: &formula.term, formula: &own, query: &review, scope, alias: alias.as_deref() };
        // Spelled as a statement keeps it, so that its bytes stay in place.
        let sql = Statement::parse(&format!("SELECT {}", fit.whole()?), dialect)?.text()["SELECT ".len()..]
            .to_owned();
        let mut items = query[scope].select.into_iter().flat_map(|select| &select.projection);
        let is_output = outer.is_empty()
            && items.any(|item| matches!(item, SelectItem::UnnamedExpr(own) if std::ptr::eq(own, syntax)));
        let sql = if is_output { format!("{sql} AS {}", dialect.quote(&formula.term.name)) } else { sql };
        let filters = match own.meaning() {
            Meaning::Condition => review.bearing(value, &in_use),
            _ => Holds::Yes,
        };
        let used = in_use
            .contains(&value)
            .then(|| (formula.term.name.clone(), filters, [own.approved(), own.rows_decided()].concat()));
        edits.push((query.statement.range_of_call(function), sql, used));
    }
    edits.sort_by_key(|(range, ..)| range.start);
    let (written, mut sql, mut copied, mut uses) = (query.statement.text(), String::new(), 0, Vec::new());
    for (call, text, used) in edits {
        sql += &written[copied..call.start];
        uses.extend(used.map(|(term, filters, approved)| Use {
            term,
            range: sql.len()..sql.len() + text.len(),
            filters,
            approved,
        }));
        sql += &text;
        copied = call.end;
    }
    sql += &written[copied..];
    Ok(Some(Expansion { statement: Statement::parse(&sql, dialect)?, uses }))
}
