//! The result repeats rows, because it joins a table of which it shows nothing.
//!
//! `SELECT c.name FROM customers c JOIN orders o ON o.customer_id = c.id` lists a customer once for each order.

use std::collections::HashSet;

use crate::probe::{Suspicion, group_by, where_all};
use crate::wording::{figure, rows};
use crate::{Finding, FindingKind, Outcome, Review};

pub(crate) async fn check(review: &Review<'_>, outcome: Outcome<'_>) -> Option<Finding> {
    let scope = review.query.root;
    let own = &review.query[scope];
    if own.select.is_none() || own.distinct.is_some() || own.qualify.is_some() || review.is_grouped(scope) {
        return None;
    }
    let outputs: Vec<_> = own.outputs.iter().map(|field| field.value).collect();
    let repeat = review.may_repeat(scope, &outputs, &[])?;
    let mut seen = HashSet::new();
    outcome.rows.iter().find(|row| !seen.insert(*row))?;
    let identified = review.identify(scope, &outputs)?;
    let filter = where_all(&review.all_sql(own.filter.as_slice()));
    let sql = format!(
        "SELECT sum(n), count(*) FROM (SELECT count(*) AS n FROM {}{filter}{}) AS each_row",
        identified.tables,
        group_by(&identified.identity)
    );
    let (measured, by) = (review.named(repeat.measured), review.named(repeat.by));
    let remedy = format!("To list each once, use DISTINCT, or test {by} with EXISTS.");
    review.ask_in(Suspicion::Strong, scope, sql).await.finding(
        |row| {
            let message = format!(
                "The join with {by} repeats rows of {measured}: {} became {}. {remedy}",
                rows(row.number(1)),
                figure(row.number(0))
            );
            (row.number(0) > row.number(1)).then(|| Finding::warning(FindingKind::DuplicateRows, message))
        },
        || {
            Finding::note(
                FindingKind::DuplicateRows,
                format!("The result has equal rows, which the join with {by} may cause. {remedy}"),
            )
        },
    )
}
