//! A total goes through a table that links two things in several roles, and chooses no role.
//!
//! `FROM contracts c JOIN contract_parties p ON … GROUP BY p.party_id` lists buyers, sellers and brokers alike.

use tablekeep_cards::names_role;
use tablekeep_sql::{ExprId, RelationId, ScopeId};

use crate::facts::Keys;
use crate::probe::Suspicion;
use crate::wording::{figure, quoted};
use crate::{Finding, FindingKind, Review};

/// The role in a key that also has the two things, if the query says nothing of it.
fn unused_role(review: &Review, relation: RelationId) -> Option<ExprId> {
    let role = review
        .table_of(relation)?
        .keys(Keys::AlsoFound)
        .filter(|key| key.len() > 2)
        .flatten()
        .find(|name| names_role(name))?;
    review.column_named(relation, role).filter(|column| !review.query.mentioned.contains(column))
}

pub(crate) async fn check(review: &Review<'_>, scope: ScopeId) -> Option<Finding> {
    let own = &review.query[scope];
    if own.relations.len() < 2 || own.aggregates.is_empty() {
        return None;
    }
    let role = own.relations.iter().find_map(|relation| unused_role(review, *relation))?;
    let sql = format!(
        "SELECT count(DISTINCT {0}), min({0}), max({0}) {1}",
        review.sql(role),
        review.rows_of(scope, &[])
    );
    let label = review.stored(role)?.label();
    let remedy = format!("Filter on {}, or group by it.", review.shown(role));
    review.ask_in(Suspicion::Strong, scope, sql).await.finding(
        |row| {
            let examples = row
                .text(1)
                .zip(row.text(2))
                .map(|(a, b)| format!(", such as {} and {}", quoted(a), quoted(b)));
            let message = format!(
                "The figures mix {} roles of {label}{}. {remedy}",
                figure(row.number(0)),
                examples.unwrap_or_default()
            );
            (row.number(0) > 1.0).then(|| Finding::warning(FindingKind::RolesMixed, message))
        },
        || {
            Finding::note(
                FindingKind::RolesMixed,
                format!("The figures take every role of {label}. {remedy}"),
            )
        },
    )
}
