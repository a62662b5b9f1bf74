//! A subquery that stands for one value has several, and the engine takes the first.
//!
//! `WHERE id = (SELECT customer_id FROM orders)` finds one customer of many.

use tablekeep_sql::{Kind, Test, ast};

use crate::facts::Keys;
use crate::probe::Suspicion;
use crate::wording::figure;
use crate::{Finding, FindingKind, Review};

pub(crate) async fn check(review: &Review<'_>) -> Vec<Finding> {
    let query = review.query;
    let mut found = Vec::new();
    for value in query.exprs().filter(|_| query.statement.dialect.behaviour.subquery_takes_first_row) {
        let (Kind::Subquery(inner), Some(ast::Expr::Subquery(text)), [_]) =
            (&query[value].kind, query[value].syntax, &query[value].operands[..])
        else {
            continue;
        };
        let is_listed = query.exprs().any(
            |test| matches!(review.test(test), Some((Test::Other, operands)) if operands.contains(&value)),
        );
        if is_listed || query[*inner].correlated || review.is_unique_on(*inner, &[], Keys::Declared) {
            continue;
        }
        let sql = format!(
            "{}SELECT count(*) FROM (SELECT DISTINCT * FROM ({text}) AS given) AS each_value",
            review.with_clause(query[value].scope, None)
        );
        let (shown, remedy) = (review.shown(value), "Use IN, an aggregate, or ORDER BY with LIMIT 1.");
        found.extend(review.ask(Suspicion::Strong, &review.tables_under(*inner), sql).await.finding(
            |row| {
                let message = format!(
                    "{shown} gives {} different values, and only the first is used. {remedy}",
                    figure(row.number(0))
                );
                (row.number(0) > 1.0).then(|| Finding::warning(FindingKind::SubqueryWithSeveralRows, message))
            },
            || {
                Finding::note(
                    FindingKind::SubqueryWithSeveralRows,
                    format!("{shown} may give several values, and only the first is used. {remedy}"),
                )
            },
        ));
    }
    found
}
