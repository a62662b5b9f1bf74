//! A query takes rows that are deleted, out of use or superseded, and says nothing of them.
//!
//! `SELECT sum(total) FROM orders` includes the orders that have a `deleted_at`.

use std::collections::BTreeSet;

use serde_json::Value;
use tablekeep_cards::{filter_sql, names_lines_of};
use tablekeep_domain::{Cardinality, FilterKind, RowFilter, TableName};
use tablekeep_sql::{ExprId, Kind, RelationId, ScopeId, Test};

use crate::probe::Suspicion;
use crate::wording::{figure, rows};
use crate::{Finding, FindingKind, Outcome, Probed, Review, Severity, TableFacts};

/// A probe's result is cut beyond this, and could not be compared.
const MOST_ROWS: usize = 1_000;

/// What a definition approves by measuring a table: which of its rows count.
pub(crate) fn choice_of_rows(table: &TableName) -> String {
    format!("rows of {table}")
}

/// The values that a query does something with. One that a subquery's `*` only hands on is not among them.
fn used(review: &Review) -> BTreeSet<ExprId> {
    let query = review.query;
    let hands_on = |id: ExprId| matches!(query[id].kind, Kind::Column(..) | Kind::Either | Kind::Combined);
    let working = query.exprs().filter(|id| !hands_on(*id) && !matches!(query[*id].kind, Kind::Subquery(_)));
    let mut due: Vec<_> =
        working.flat_map(|id| query[id].operands.iter().chain(&query[id].controls)).copied().collect();
    due.extend(query[query.root].outputs.iter().map(|field| field.value));
    for scope in query.scopes() {
        due.extend(review.conditions(scope));
        due.extend(query[scope].groups.iter().copied().chain(query[scope].order.iter().map(|key| key.value)));
    }
    let mut used = BTreeSet::new();
    while let Some(id) = due.pop() {
        if used.insert(id) && hands_on(id) {
            due.extend(&query[id].operands);
        }
    }
    used
}

/// Whether the relation's rows are only looked up by their key. An order still counts when its customer is deleted.
fn is_looked_up(review: &Review, relation: RelationId, kind: FilterKind) -> bool {
    let (query, scope) = (review.query, review.query[relation].scope);
    let own = &query[scope];
    if review.fix(scope, &[], []).relations.contains(&relation) {
        return true;
    }
    let settles =
        |one: RelationId, other: RelationId| review.fix(scope, &[], [one]).relations.contains(&other);
    let refers_to_it = |(key, reference): (ExprId, ExprId)| {
        let joins = review.stored(reference).into_iter().flat_map(|stored| {
            let name = &stored.column.name;
            stored.table.joins.iter().filter(move |join| join.columns.contains(name))
        });
        let mut to_one = joins.filter(|join| join.cardinality == Some(Cardinality::ManyToOne));
        review.relation_of(key) == Some(relation)
            && review.stored(key).is_some_and(|key| to_one.any(|join| join.target == key.table.name))
    };
    let is_parent = own.relations.iter().any(|other| settles(*other, relation) && !settles(relation, *other))
        || review.links_both_ways(scope).into_iter().any(refers_to_it);
    // `count(DISTINCT customers.id)` is about the customers. A key of versions picks the one of its time.
    let is_counted = |call: &ExprId| {
        review.call(*call).is_some_and(|call| call.distinct)
            && review.relations_in(scope, *call) == [relation].into()
    };
    let is_measured = kind != FilterKind::CurrentVersion && own.aggregates.iter().any(is_counted);
    if is_parent || !review.keeps_rows(scope) {
        return is_parent && !is_measured;
    }
    let lists_its_keys = |id: ExprId| {
        matches!(review.test(id), Some((Test::In, [_, list])) if query[*list].kind == Kind::Subquery(scope))
            && own
                .outputs
                .iter()
                .all(|field| review.stored(field.value).is_some_and(|stored| stored.is_key()))
    };
    let users: Vec<_> = query.relations().filter(|user| review.inner_scope(*user) == Some(scope)).collect();
    query.exprs().any(lists_its_keys)
        || !users.is_empty() && users.iter().all(|user| *user > relation && is_looked_up(review, *user, kind))
}

/// A deleted order's lines go with it, though it is only looked up for them.
fn stands_for_its_lines(review: &Review, relation: RelationId, table: &TableFacts) -> bool {
    let scope = review.query[relation].scope;
    let mut others = review.query[scope].relations.iter().filter_map(|other| review.table_of(*other));
    others.any(|other| names_lines_of(&other.name, &table.name))
        && !review.may_be_absent(relation)
        && !review.fix(scope, &[], []).relations.contains(&relation)
}

/// Whether the same query could give other rows if it were only run again.
fn is_arbitrary(review: &Review) -> bool {
    let query = review.query;
    let is_cut = |scope: ScopeId| {
        let own = &query[scope];
        own.limit.is_some() && own.order.is_empty() && (own.aggregates.is_empty() || !own.groups.is_empty())
    };
    query.scopes().any(is_cut)
        || query
            .exprs()
            .any(|id| review.call(id).is_some_and(|call| matches!(&*call.name, "random" | "rand")))
}

fn is_personal(review: &Review, value: ExprId, depth: usize) -> bool {
    review.stored(value).is_some_and(|stored| stored.is_personal())
        || depth > 0
            && !review.is_count(value)
            && review.query[value].operands.iter().any(|operand| is_personal(review, *operand, depth - 1))
}

/// How the result changes, as the end of a sentence.
fn difference(review: &Review, before: &[Vec<Value>], after: &[Vec<Option<String>>]) -> Option<String> {
    if before.len() != after.len() {
        return Some(format!(
            "it gives {} in place of {}",
            rows(after.len() as f64),
            figure(before.len() as f64)
        ));
    }
    let text = |cell: &Value| cell.as_str().map_or_else(|| cell.to_string(), str::to_owned);
    let outputs = review.query[review.query.root].outputs.iter().enumerate();
    outputs.filter(|(_, field)| !is_personal(review, field.value, 8)).find_map(|(at, field)| {
        let mut old: Vec<_> =
            before.iter().filter_map(|row| row.get(at).filter(|cell| !cell.is_null())).map(text).collect();
        let new: Vec<_> = after.iter().filter_map(|row| row.get(at)?.clone()).collect();
        let numbers = |cells: &[String]| {
            let mut numbers = cells.iter().map(|cell| cell.parse().ok()).collect::<Option<Vec<f64>>>()?;
            numbers.sort_by(f64::total_cmp);
            Some(numbers)
        };
        let stored = review.stored(field.value);
        // A probe's masked cell reads as a null, so a column's own values only show what is new.
        if let Some((old, new)) = numbers(&old).zip(numbers(&new)).filter(|_| stored.is_none()) {
            let differ = |(a, b): (&f64, &f64)| (a - b).abs() > 1e-6 * a.abs().max(b.abs());
            return (old.len() != new.len() || old.iter().zip(&new).any(differ)).then(|| {
                match (&old[..], &new[..]) {
                    ([old], [new]) if before.len() == 1 => {
                        format!("it gives {} in place of {}", figure(*new), figure(*old))
                    }
                    _ => "its figures change".to_owned(),
                }
            });
        }
        let is_extreme =
            review.call(review.origin(field.value)).is_some_and(|call| matches!(&*call.name, "min" | "max"));
        old.sort();
        ((stored.is_some() || is_extreme) && new.iter().any(|cell| old.binary_search(cell).is_err()))
            .then(|| "it gives other values".to_owned())
    })
}

async fn check_filter(
    review: &Review<'_>,
    outcome: Outcome<'_>,
    (table, filter): (&TableFacts, &RowFilter),
    relations: &[RelationId],
) -> Option<Finding> {
    let (query, marker) = (review.query, table.card.column(&filter.column)?);
    let family = marker.family;
    let sql = query.with_rows_limited(relations, &filter_sql(filter, &review.spell(&filter.column), family));
    let column = review.sql(review.column_named(relations[0], &filter.column)?);
    let (kind, which) = match filter.kind {
        FilterKind::SoftDelete => (FindingKind::DeletedRowsIncluded, "deleted rows"),
        FilterKind::InUse => (FindingKind::DeletedRowsIncluded, "rows that are out of use"),
        FilterKind::CurrentVersion => (FindingKind::OldVersionsIncluded, "old versions"),
    };
    let message = |effect: &str| {
        format!(
            "The query takes {which} of {} too{effect}. Add {}. If they are meant, group by {column} or name it in a condition.",
            table.name.table,
            filter_sql(filter, &column, family)
        )
    };
    let tables: Vec<_> = query.tables.iter().filter_map(|name| review.facts(name)).collect();
    // A sample can miss a few such rows. Checks watch a flag's codes, so those cannot.
    let all_count =
        marker.values.codes.as_ref().is_some_and(|set| {
            set.complete && set.values.iter().all(|code| filter.values.contains(&code.value))
        });
    let finding = match review.probe(Suspicion::strong_if(!all_count), &tables, &sql).await {
        Probed::Rows(after) => {
            let effect = difference(review, outcome.rows, &after)?;
            let is_figure =
                query.scopes().any(|own| !query[own].aggregates.is_empty() || query[own].limit == Some(1));
            // Who counts the rows of a history may well mean every version.
            let reads_history = filter.kind == FilterKind::CurrentVersion
                && table.name.table.to_lowercase().contains("hist")
                && !query.exprs().any(|id| review.adds_up(id));
            let severity = if is_figure && !reads_history { Severity::Warning } else { Severity::Note };
            Finding::new(kind, severity, message(&format!(": without them {effect}")))
        }
        Probed::TooCostly if filter.excludes_rows => Finding::note(kind, message("")).unconfirmed(),
        Probed::TooCostly | Probed::Failed => return None,
    };
    Some(finding.doubting(vec![choice_of_rows(&table.name)]))
}

pub(crate) async fn check(review: &Review<'_>, outcome: Outcome<'_>) -> Vec<Finding> {
    let (query, mut found) = (review.query, Vec::new());
    let filters: Vec<_> = (query.tables.iter().filter_map(|name| review.facts(name)))
        .flat_map(|table| table.card.row_facts.filters.iter().map(move |filter| (table, filter)))
        .collect();
    if filters.is_empty() || outcome.truncated || outcome.rows.len() > MOST_ROWS || is_arbitrary(review) {
        return found;
    }
    let used = used(review);
    for (table, filter) in filters {
        let mut relations: Vec<_> = query
            .relations()
            .filter(|own| review.table_of(*own).is_some_and(|own| own.name == table.name))
            .collect();
        let is_decided = relations.iter().any(|relation| {
            let names = filter.related.iter().chain([&filter.column]);
            names.filter_map(|name| review.column_named(*relation, name)).any(|column| used.contains(&column))
        });
        let counts = |relation: RelationId| {
            !is_looked_up(review, relation, filter.kind)
                || filter.kind == FilterKind::SoftDelete && stands_for_its_lines(review, relation, table)
        };
        relations.retain(|relation| !is_decided && counts(*relation));
        if !relations.is_empty() {
            found.extend(check_filter(review, outcome, (table, filter), &relations).await);
        }
    }
    found
}
