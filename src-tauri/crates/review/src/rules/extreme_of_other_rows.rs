//! The highest or lowest value of some rows is looked up among all rows.
//!
//! `WHERE day = (SELECT max(day) FROM orders WHERE customer_id = 7)` also finds others' orders of that day.

use tablekeep_sql::{ExprId, Kind, RelationId, ScopeId, Test};

use crate::facts::Keys;
use crate::probe::Suspicion;
use crate::{Finding, FindingKind, Review, Severity};

struct Lookup {
    outer: RelationId,
    inner: RelationId,
    extreme: ExprId,
    /// A condition of the subquery that the query around it lacks.
    filter: ExprId,
}

fn lookup(review: &Review, scope: ScopeId, value: ExprId, subquery: ExprId) -> Option<Lookup> {
    let (Kind::Subquery(below), &[extreme]) =
        (&review.query[subquery].kind, &review.query[subquery].operands[..])
    else {
        return None;
    };
    review.call(extreme).filter(|call| call.aggregates && matches!(&*call.name, "min" | "max"))?;
    let (outer, stored) = review.direct(value)?;
    let (inner, measured) = review.direct(*review.query[extreme].operands.first()?)?;
    let labels = |condition: ExprId| {
        review.columns_in(condition).into_iter().filter_map(|column| Some(review.stored(column)?.label()))
    };
    let tested: Vec<_> = review.conditions(scope).into_iter().flat_map(labels).collect();
    let filter = review
        .filters(*below)
        .into_iter()
        .find(|filter| labels(*filter).any(|own| !tested.contains(&own)))?;
    (stored.label() == measured.label() && !stored.is_key() && !review.query[*below].correlated)
        .then_some(Lookup { outer, inner, extreme, filter })
}

pub(crate) async fn check(review: &Review<'_>, scope: ScopeId) -> Option<Finding> {
    let Lookup { outer, inner, extreme, filter } =
        review.filters(scope).into_iter().find_map(|condition| {
            let (Test::Equal | Test::In, &[value, subquery]) = review.test(condition)? else { return None };
            lookup(review, scope, value, subquery)
        })?;
    let key = |relation| Some(review.all_sql(&review.primary_key(relation, Keys::AlsoFound)?).join(", "));
    let below = review.query[inner].scope;
    let is_other = format!(
        "({}) NOT IN ({}SELECT {} {})",
        key(outer)?,
        review.with_clause(below, Some(scope)),
        key(inner)?,
        review.rows_of(below, &[])
    );
    let sql = format!("SELECT count(*) {}", review.rows_of(scope, &[is_other]));
    let message = |which: &str| {
        format!(
            "{} is taken where {}, but the query around it lacks that condition, so it also finds {which} outside it \
             with the same value. Repeat the condition there.",
            review.shown(extreme),
            review.shown(filter)
        )
    };
    review.ask_in(Suspicion::Strong, scope, sql).await.touched_rows(
        FindingKind::ExtremeOfOtherRows,
        Severity::Warning,
        message,
    )
}
