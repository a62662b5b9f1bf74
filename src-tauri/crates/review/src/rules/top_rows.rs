//! The first rows of an order are nulls, or the limit parts rows that tie.
//!
//! `ORDER BY price DESC LIMIT 1` gives a product with no price on PostgreSQL.

use tablekeep_sql::{ScopeId, Sort};

use crate::probe::Suspicion;
use crate::wording::rows;
use crate::{Finding, FindingKind, Outcome, Review};

const MOST_TOP_ROWS: u64 = 100;

pub(crate) async fn check(review: &Review<'_>, scope: ScopeId, outcome: Outcome<'_>) -> Option<Finding> {
    let own = &review.query[scope];
    let (limit, first) =
        (own.limit.filter(|limit| (1..=MOST_TOP_ROWS).contains(limit))?, *own.order.first()?);
    match nulls_first(review, scope, first, outcome).await {
        Some(finding) => Some(finding),
        None if scope == review.query.root && (outcome.rows.len() as u64) < limit => None,
        None => tie_cut(review, scope, limit).await,
    }
}

/// The rows that are sorted, with the keys as `k0`, `k1` and so on.
fn sorted_rows(review: &Review, scope: ScopeId) -> Option<String> {
    let own = &review.query[scope];
    let keys: Vec<_> = own.order.iter().map(|key| key.value).collect();
    own.distinct.is_none().then(|| format!("({}) AS sorted", review.select_from(scope, &keys)))
}

async fn nulls_first(
    review: &Review<'_>,
    scope: ScopeId,
    key: Sort,
    outcome: Outcome<'_>,
) -> Option<Finding> {
    let engine = &review.query.statement.dialect.behaviour;
    if key.nulls_first.is_some() || engine.nulls_sort_last || key.descending != engine.nulls_sort_high {
        return None;
    }
    let shown = review.shown(key.value);
    let message = format!(
        "Nulls sort first in {shown}, so the first rows are those with no value. Filter on {shown} IS NOT NULL."
    );
    let finding = Finding::warning(FindingKind::NullsFirst, message);
    let output = review.query[scope].outputs.iter().position(|field| review.same(field.value, key.value));
    if let Some(at) = output.filter(|_| scope == review.query.root) {
        return outcome.rows.first()?.get(at)?.is_null().then_some(finding);
    }
    if review.call(key.value).is_some_and(|call| call.name == "count") {
        return None;
    }
    let columns: Vec<_> =
        review.columns_in(key.value).into_iter().filter_map(|column| review.stored(column)).collect();
    let has_outer_join = review.query[scope].joins.iter().any(|join| !review.optional_side(join).is_empty());
    let has_nulls = has_outer_join || columns.iter().any(|stored| stored.has_nulls());
    let suspicion = if has_nulls {
        Suspicion::Strong
    } else {
        columns.iter().any(|stored| stored.may_be_null()).then_some(Suspicion::Faint)?
    };
    let sql = format!("SELECT 1 FROM {} WHERE k0 IS NULL LIMIT 1", sorted_rows(review, scope)?);
    review.ask_in(suspicion, scope, sql).await.finding(|_| Some(finding.clone()), || finding.clone())
}

async fn tie_cut(review: &Review<'_>, scope: ScopeId, limit: u64) -> Option<Finding> {
    let own = &review.query[scope];
    let keys: Vec<_> = own.order.iter().map(|key| key.value).collect();
    let fixed = review.fix(scope, &keys, []);
    let no_ties = if review.is_grouped(scope) {
        own.groups.iter().all(|key| fixed.has(*key))
    } else {
        fixed.loose_relation().is_none()
    };
    if no_ties {
        return None;
    }
    let names: Vec<_> = (0..keys.len()).map(|at| format!("k{at}")).collect();
    let direction = |key: &Sort| {
        let nulls = key.nulls_first.map_or("", |first| if first { " NULLS FIRST" } else { " NULLS LAST" });
        format!("{}{nulls}", if key.descending { " DESC" } else { "" })
    };
    let order: Vec<_> =
        own.order.iter().zip(&names).map(|(key, name)| format!("{name}{}", direction(key))).collect();
    let (sorted, order, names) = (sorted_rows(review, scope)?, order.join(", "), names.join(", "));
    // The two rows at the cut first, which cost no more than the query did.
    let sql = format!(
        "SELECT 1 FROM (SELECT * FROM {sorted} ORDER BY {order} LIMIT 2 OFFSET {}) AS at_cut GROUP BY {names} HAVING count(*) > 1",
        limit - 1
    );
    review.ask_in(Suspicion::Faint, scope, sql).await.row()?;
    let sql = format!(
        "SELECT n, places FROM (SELECT count(*) AS n, count(*) OVER () AS places, sum(count(*)) OVER (ORDER BY {order}) AS through \
         FROM {sorted} GROUP BY {names}) AS each_place WHERE through > {limit} AND through - n < {limit}"
    );
    let row = review.ask_in(Suspicion::Faint, scope, sql).await.row()?;
    if row.number(1) == 1.0 {
        let shown = review.shown(keys[0]);
        let message = format!(
            "{shown} is the same in all {}, so the order is arbitrary. Order by what tells them apart.",
            rows(row.number(0))
        );
        return Some(Finding::warning(FindingKind::TieCut, message));
    }
    let message = format!(
        "LIMIT {limit} cuts a tie: {} share the last place, and which are shown is arbitrary. Use rank() to keep them all.",
        rows(row.number(0))
    );
    Some(Finding::note(FindingKind::TieCut, message))
}
