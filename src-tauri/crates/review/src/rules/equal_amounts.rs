//! DISTINCT or UNION takes the equal amounts of different rows for one.
//!
//! `sum(DISTINCT o.total)` undoes a join's repeats, and also adds two orders of 50 as one.

use tablekeep_sql::ast::{SetOperator, SetQuantifier};
use tablekeep_sql::{ExprId, Kind, ScopeId};

use crate::facts::Keys;
use crate::probe::{Row, Suspicion, count_if, group_by, where_all};
use crate::wording::{figure, rows};
use crate::{Finding, FindingKind, Outcome, Review};

const MOST_PROBED: usize = 6;

pub(crate) async fn check(review: &Review<'_>, scope: ScopeId) -> Vec<Finding> {
    let (mut calls, mut found) = (review.query[scope].aggregates.clone(), Vec::new());
    calls.retain(|call| review.adds_up(*call));
    for call in calls.into_iter().take(MOST_PROBED) {
        found.extend(under_distinct(review, scope, call).await);
        found.extend(over_union(review, call).await);
    }
    found
}

/// For a probe's row of how many amounts there are and how many are left, and what each add up to.
fn figures(row: &Row) -> String {
    let sums = row
        .text(2)
        .map(|_| format!(", which add up to {} instead of {}", figure(row.number(3)), figure(row.number(2))));
    format!("{} became {}{}", rows(row.number(0)), figure(row.number(1)), sums.unwrap_or_default())
}

/// The amounts whose loss changes the aggregate.
fn counts(review: &Review, call: ExprId) -> &'static str {
    if review.call(call).is_some_and(|call| call.name == "avg") { "IS NOT NULL" } else { "<> 0" }
}

async fn under_distinct(review: &Review<'_>, scope: ScopeId, value: ExprId) -> Option<Finding> {
    let call = review.call(value).filter(|call| call.distinct)?;
    let (&amount, groups) = (review.query[value].operands.first()?, review.groups(scope));
    let columns = review.measured_columns(amount);
    let fixed = review.fix(scope, &[groups, &[amount]].concat(), []).relations;
    let measured =
        columns.iter().filter_map(|column| review.relation_of(*column)).find(|own| !fixed.contains(own))?;
    let identified = review.identify(scope, &columns)?;
    let (amount, keys) = (review.sql(amount), review.all_sql(groups));
    let mut conditions =
        review.all_sql(&[review.query[scope].filter, call.filter].into_iter().flatten().collect::<Vec<_>>());
    conditions.push(format!("({amount}) {}", counts(review, value)));
    let names: Vec<_> = (0..keys.len()).map(|at| format!("g{at}")).collect();
    let named: String = keys.iter().zip(&names).map(|(key, name)| format!("{key} AS {name}, ")).collect();
    let sql = format!(
        "SELECT count(*), count(DISTINCT v), sum(v), sum(DISTINCT v) FROM (SELECT {named}min({amount}) AS v FROM {}{}{}) AS each_row{} \
         HAVING count(*) > count(DISTINCT v) ORDER BY count(*) - count(DISTINCT v) DESC LIMIT 1",
        identified.tables,
        where_all(&conditions),
        group_by(&[keys, identified.identity].concat()),
        group_by(&names)
    );
    let start = format!(
        "{} takes the equal amounts of different rows of {} for one",
        review.shown(value),
        review.named(measured)
    );
    let remedy = "Leave out DISTINCT, and if a join repeats the rows, aggregate them before it.";
    let place = if groups.is_empty() { "" } else { " in one group" };
    review.ask_in(Suspicion::Strong, scope, sql).await.finding(
        |row| {
            Some(Finding::warning(
                FindingKind::EqualAmountsMerged,
                format!("{start}{place}: {}. {remedy}", figures(&row)),
            ))
        },
        || Finding::warning(FindingKind::EqualAmountsMerged, format!("{start}. {remedy}")),
    )
}

/// The sides of a scope that is nothing but UNIONs, and whose last one drops repeats.
fn merged_sides(review: &Review, scope: ScopeId) -> Option<Vec<ScopeId>> {
    let branches = &review.query[scope].branches;
    let is_plain = |(operator, side): &(Option<(SetOperator, SetQuantifier)>, ScopeId)| {
        let own = &review.query[*side];
        operator.is_none_or(|(operator, _)| operator == SetOperator::Union)
            && !own.relations.is_empty()
            && own.distinct.is_none()
            && own.limit.is_none()
    };
    let (_, quantifier) = branches.last()?.0?;
    (quantifier != SetQuantifier::All && branches.iter().all(is_plain) && !review.query[scope].correlated)
        .then(|| branches.iter().map(|(_, side)| *side).collect())
}

async fn over_union(review: &Review<'_>, call: ExprId) -> Option<Finding> {
    let query = review.query;
    let mut origins = review.measured_columns(call).into_iter().map(|column| review.origin(column));
    let amount = origins.find(|origin| query[*origin].kind == Kind::Combined)?;
    let (scope, sides) = (query[amount].scope, merged_sides(review, query[amount].scope)?);
    let at = query[scope].outputs.iter().position(|field| field.value == amount)?;
    let outputs = |side: ScopeId| query[side].outputs.iter().map(|field| field.value).collect::<Vec<_>>();
    let rows_behind = |side: ScopeId| review.finest(side).filter(|_| !review.is_grouped(side));
    // With each row's key or all its columns, UNION drops only a row that two sides share.
    let tells_rows_apart = |side: &ScopeId| {
        let fixed = review.fix(*side, &outputs(*side), []);
        rows_behind(*side).is_some_and(|own| query[own].columns.iter().all(|field| fixed.has(field.value)))
    };
    if sides.iter().all(tells_rows_apart) {
        return None;
    }
    // Sides that read one table may share rows too, which are rightly taken once.
    let source = |side: ScopeId| rows_behind(side).map(|own| &query[own].source);
    let key = |side: &ScopeId| {
        review.primary_key(rows_behind(*side)?, Keys::AlsoFound).filter(|_| source(*side) == source(sides[0]))
    };
    let keys: Option<Vec<_>> = sides.iter().map(key).collect();
    let totals = |keys: &[Vec<ExprId>], operator: &str| {
        let side = |(at, side): (usize, &ScopeId)| {
            review.select_from(*side, &[outputs(*side), keys.get(at).cloned().unwrap_or_default()].concat())
        };
        let sides: Vec<_> = sides.iter().enumerate().map(side).collect();
        let count = count_if(&format!("k{at} {}", counts(review, call)));
        format!("SELECT {count} AS n, sum(k{at}) AS amount FROM ({}) AS sides", sides.join(operator))
    };
    let whole = keys.map_or_else(|| totals(&[], " UNION ALL "), |keys| totals(&keys, " UNION "));
    let sql = format!(
        "SELECT whole.n, merged.n, whole.amount, merged.amount FROM ({whole}) AS whole CROSS JOIN ({}) AS merged WHERE whole.n > merged.n",
        totals(&[], " UNION ")
    );
    let start =
        format!("Before {}, UNION takes the equal amounts of different rows for one", review.shown(call));
    let remedy = "Write UNION ALL, or select each row's key too.";
    review.ask_in(Suspicion::Strong, scope, sql).await.finding(
        |row| {
            Some(Finding::warning(
                FindingKind::EqualAmountsMerged,
                format!("{start}: {}. {remedy}", figures(&row)),
            ))
        },
        || Finding::warning(FindingKind::EqualAmountsMerged, format!("{start}. {remedy}")),
    )
}

/// A UNION of totals has fewer rows than sides.
pub(crate) fn check_totals(review: &Review, outcome: Outcome) -> Option<Finding> {
    let root = review.query.root;
    let sides = merged_sides(review, root).filter(|_| review.query[root].limit.is_none())?;
    let is_one_total = |side: &ScopeId| {
        let own = &review.query[*side];
        let is_total = |call: &ExprId| review.adds_up(*call) || review.is_count(*call);
        own.groups.is_empty() && own.having.is_none() && own.aggregates.iter().any(is_total)
    };
    let message = format!(
        "UNION takes equal totals for one, so {} totals became {}. Write UNION ALL, with a label for each.",
        sides.len(),
        rows(outcome.rows.len() as f64)
    );
    (sides.iter().all(is_one_total) && outcome.rows.len() < sides.len())
        .then(|| Finding::warning(FindingKind::EqualAmountsMerged, message))
}
