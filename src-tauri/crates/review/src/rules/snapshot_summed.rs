//! A sum takes the same balance once for each date of a snapshot table.
//!
//! `SELECT sum(balance) FROM daily_balances WHERE day >= '2024-03-01'` gives about 31 times March's money.

use tablekeep_sql::ast::BinaryOperator::Divide;
use tablekeep_sql::{ExprId, Kind, RelationId, ScopeId};

use crate::facts::Stored;
use crate::probe::{Suspicion, group_by};
use crate::wording::figure;
use crate::{Finding, FindingKind, Review};

/// A relation's column that hands on this one of a table.
fn handed_on(review: &Review, relation: RelationId, balance: Stored, name: &str) -> Option<ExprId> {
    let is_it = |own: Stored| own.table.name == balance.table.name && own.column.name == name;
    let mut columns = review.query[relation].columns.iter().map(|field| field.value);
    columns.find(|column| review.stored(*column).is_some_and(is_it))
}

/// Whether it is a step to an average or to interest, and not only a change of unit.
fn is_divided(review: &Review, sum: ExprId) -> bool {
    let is_unit = |divisor: ExprId| {
        review.literal_text(divisor).is_some_and(|text| text.trim_end_matches(['0', '.']) == "1")
    };
    let within = review.parts(sum);
    review.query.exprs().any(|id| match (&review.query[id].kind, &review.query[id].operands[..]) {
        (Kind::Operator(Divide), &[_, divisor]) if !is_unit(divisor) => {
            within.contains(&id) || review.parts(id).into_iter().any(|part| review.origin(part) == sum)
        }
        _ => false,
    })
}

/// A sum of a scope's rows, as the query finally adds them up.
struct Sum {
    scope: ScopeId,
    call: ExprId,
    groups: Vec<ExprId>,
    /// The call itself, or one that adds up all its groups.
    outermost: ExprId,
}

fn is_sum(review: &Review, value: ExprId) -> bool {
    review.call(value).is_some_and(|call| matches!(&*call.name, "sum" | "total"))
}

fn sums(review: &Review, scope: ScopeId) -> Vec<Sum> {
    let own = &review.query[scope];
    let sum = |call, groups: &[ExprId]| Sum { scope, call, groups: groups.to_vec(), outermost: call };
    let of_totals = |outermost: ExprId| {
        let value = *review.query[outermost].operands.first()?;
        let (inner, call) = (review.inner_scope(review.relation_of(value)?)?, review.origin(value));
        let takes_all = own.relations.len() == 1 && own.filter.is_none() && own.groups.is_empty();
        let totals = &review.query[inner];
        let gives_all =
            totals.limit.is_none() && totals.having.is_none() && totals.aggregates.contains(&call);
        (takes_all && gives_all && is_sum(review, call)).then(|| Sum {
            scope: inner,
            call,
            groups: Vec::new(),
            outermost,
        })
    };
    let calls = own.aggregates.iter().copied().filter(|call| is_sum(review, *call));
    let outputs =
        own.outputs.iter().filter(|_| !review.is_grouped(scope)).flat_map(|field| review.parts(field.value));
    let windows = outputs
        .filter(|call| is_sum(review, *call))
        .filter_map(|call| Some(sum(call, review.partition(call)?)));
    calls.map(|call| of_totals(call).unwrap_or_else(|| sum(call, &own.groups))).chain(windows).collect()
}

async fn check_sum(review: &Review<'_>, Sum { scope, call: sum, groups, outermost }: Sum) -> Option<Finding> {
    let (own, &value) = (&review.query[scope], review.query[sum].operands.first()?);
    let (relation, balance, snapshot) = review.columns_in(value).into_iter().find_map(|column| {
        let stored = review.stored(column)?;
        let snapshot = stored.table.card.row_facts.snapshot.as_ref()?;
        snapshot.balances.contains(&stored.column.name).then_some((
            review.relation_of(column)?,
            stored,
            snapshot,
        ))
    })?;
    let date = handed_on(review, relation, balance, &snapshot.date)?;
    let things = snapshot.of.iter().map(|name| handed_on(review, relation, balance, name));
    let things: Vec<_> = things.collect::<Option<_>>()?;
    // The sum picks its own dates, or stands beside their number.
    let counts_dates = |call: &ExprId| review.is_count(*call) && review.columns_in(*call).contains(&date);
    let is_meant = review.columns_in(sum).contains(&date) || own.aggregates.iter().any(counts_dates);
    if is_meant || review.fix(scope, &groups, []).has(date) || is_divided(review, outermost) {
        return None;
    }
    let taken = review.call(sum)?.filter.map(|filter| review.sql(filter));
    let taken: Vec<_> = taken.into_iter().chain([format!("({}) <> 0", review.sql(value))]).collect();
    let has_sets = review.groups(scope).len() < own.groups.len();
    let sql = format!(
        "SELECT max(n) FROM (SELECT count(DISTINCT {}) AS n {}{}) dates",
        review.sql(date),
        review.rows_of(scope, &taken),
        group_by(&review.all_sql(&[if has_sets { &[] } else { &groups[..] }, &things[..]].concat()))
    );
    let message = |dates: &str| {
        format!(
            "{} adds up {dates} of {}, which lists its balances again for each {2}. Keep to one {2}, such as the \
             latest, or group by it. For an average, average the totals of each date.",
            review.shown(outermost),
            balance.table.name.table,
            review.shown(date)
        )
    };
    let is_filtered = review.conditions(scope).iter().any(|own| review.columns_in(*own).contains(&date));
    review.ask_in(Suspicion::Strong, scope, sql).await.finding(
        |row| {
            let dates = format!("up to {} dates", figure(row.number(0)));
            (row.number(0) > 1.0).then(|| Finding::warning(FindingKind::SnapshotSummed, message(&dates)))
        },
        || match is_filtered {
            true => Finding::note(FindingKind::SnapshotSummed, message("any dates that it takes")),
            false => Finding::warning(FindingKind::SnapshotSummed, message("the dates")),
        },
    )
}

pub(crate) async fn check(review: &Review<'_>, scope: ScopeId) -> Option<Finding> {
    for sum in sums(review, scope) {
        if let Some(finding) = check_sum(review, sum).await {
            return Some(finding);
        }
    }
    None
}
