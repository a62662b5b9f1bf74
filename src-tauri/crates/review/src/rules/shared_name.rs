//! Grouping by a name merges different things that share it.
//!
//! `GROUP BY c.name` adds up two customers called Kim, and so does `GROUP BY first_name || ' ' || last_name`. Choosing
//! a person by name does the same.

use tablekeep_sql::ast::{BinaryOperator, Expr};
use tablekeep_sql::{ExprId, Kind, ScopeId, Test};

use crate::facts::Keys;
use crate::probe::{Suspicion, where_all};
use crate::wording::figure;
use crate::{Finding, FindingKind, Review};

/// Above this share of repeats a name is a category, and grouping by it is meant.
const MOSTLY_SHARED: f64 = 0.5;

/// The columns that a key spells out, alone or strung together.
fn spelled_columns(review: &Review, key: ExprId) -> Vec<ExprId> {
    let only_spells = |part: &ExprId| match &review.query[*part].kind {
        Kind::Column(..) | Kind::Literal(_) | Kind::Operator(BinaryOperator::StringConcat) => true,
        Kind::Call(call) => {
            matches!(&*call.name, "concat" | "concat_ws" | "coalesce" | "ifnull" | "lower" | "upper")
        }
        _ => matches!(review.query[*part].syntax, Some(Expr::Trim { .. })),
    };
    if review.parts(key).iter().all(only_spells) { review.columns_in(key) } else { Vec::new() }
}

pub(crate) async fn check_filter(review: &Review<'_>, scope: ScopeId) -> Option<Finding> {
    let own = &review.query[scope];
    if own.relations.len() < 2 || own.aggregates.is_empty() {
        return None;
    }
    let (fixed, conditions) =
        (review.fix(scope, review.groups(scope), []).relations, review.requirements(scope));
    let (name, relation, stored) = conditions.iter().find_map(|condition| {
        let (name, _, _) = review.comparison(*condition).filter(|(_, test, _)| *test == Test::Equal)?;
        let (relation, stored) = review.direct(name)?;
        (stored.is_name() && stored.is_personal() && !fixed.contains(&relation))
            .then_some((name, relation, stored))
    })?;
    let [key] = review.primary_key(relation, Keys::AlsoFound)?[..] else { return None };
    let on_it = conditions.into_iter().filter(|own| review.relations_in(scope, *own) == [relation].into());
    let on_it: Vec<_> = on_it.collect();
    // A first name alone, or a count of the people themselves, asks for all who have it.
    let is_whole_name = (stored.table.card.columns.iter())
        .filter(|column| tablekeep_cards::names_rows_of(&column.name, &stored.table.name))
        .filter_map(|column| review.column_named(relation, &column.name))
        .all(|column| on_it.iter().any(|condition| review.columns_in(*condition).contains(&column)));
    if !is_whole_name
        || own.aggregates.iter().any(|call| review.relations_in(scope, *call).contains(&relation))
    {
        return None;
    }
    let sql = format!(
        "SELECT count(*) FROM {}{}",
        review.query[relation].syntax,
        where_all(&review.all_sql(&on_it))
    );
    let namesakes = review.ask(Suspicion::Strong, &[stored.table], sql).await.row()?.number(0);
    let message = format!(
        "{} rows of {} have that {}, and the query takes them together. Choose one by {}, or group by it.",
        figure(namesakes),
        review.named(relation),
        review.shown(name),
        review.shown(key)
    );
    (namesakes > 1.0).then(|| Finding::warning(FindingKind::SharedName, message))
}

pub(crate) async fn check_groups(review: &Review<'_>, scope: ScopeId) -> Option<Finding> {
    let groups = review.groups(scope);
    let fixed = review.fix(scope, groups, []).relations;
    // Alone in its query, a table is grouped by name to find the namesakes.
    let named = groups
        .iter()
        .filter(|_| review.query[scope].relations.len() > 1 && !review.query[scope].aggregates.is_empty());
    let (named, (relation, stored)) = named
        .flat_map(|key| spelled_columns(review, *key).into_iter().map(move |column| (*key, column)))
        .filter_map(|(key, column)| Some((key, review.direct(column)?)))
        .find(|(_, (relation, stored))| stored.is_name() && !fixed.contains(relation))?;
    let [key] = review.primary_key(relation, Keys::AlsoFound)?[..] else { return None };
    let mut own_keys = groups.to_vec();
    own_keys.retain(|key| review.relations_in(scope, *key) == [relation].into());
    // The small table first, so that a right query pays for no more.
    let sql = format!(
        "SELECT sum(n), count(*) FROM (SELECT count(*) AS n FROM {} GROUP BY {}) AS each_name",
        review.query[relation].syntax,
        review.all_sql(Some(&own_keys).filter(|keys| keys.contains(&named))?).join(", ")
    );
    let names = review.ask(Suspicion::Faint, &[stored.table], sql).await.row()?;
    if names.number(1) == names.number(0) || names.number(1) < MOSTLY_SHARED * names.number(0) {
        return None;
    }
    let sql = format!(
        "SELECT count(*) FROM (SELECT 1 AS one {} GROUP BY {} HAVING count(DISTINCT {}) > 1) AS merged",
        review.rows_of(scope, &[]),
        review.all_sql(groups).join(", "),
        review.sql(key)
    );
    let (name, things, remedy) =
        (review.shown(named), review.named(relation), format!("Group by {} as well.", review.shown(key)));
    review.ask_in(Suspicion::Strong, scope, sql).await.finding(
        |row| {
            let message = format!("Grouping by {name} merges different rows of {things} that share it, in {} of the groups. {remedy}", figure(row.number(0)));
            (row.number(0) > 0.0).then(|| Finding::warning(FindingKind::SharedName, message))
        },
        || Finding::warning(FindingKind::SharedName, format!("Different rows of {things} share a {name}, and grouping by it may merge them. {remedy}")),
    )
}
