//! A sum, an average or a count takes a row several times, because a join repeats it.
//!
//! `SELECT sum(o.total) FROM orders o JOIN items i ON i.order_id = o.id` adds each order once for each item.

use tablekeep_cards::{names_price, names_total};
use tablekeep_sql::ast::BinaryOperator::{Minus, Plus};
use tablekeep_sql::{ExprId, JoinKind, Kind, ScopeId, Source};

use crate::facts::Keys;
use crate::probe::{Answer, Suspicion, group_by, where_all};
use crate::repeats::Repeat;
use crate::wording::{figure, rows};
use crate::{Finding, FindingKind, Review};

const MOST_PROBED: usize = 6;
/// Sums of floating-point numbers differ by about this share when they are added in another order.
const ROUNDING: &str = "0.000000001";

impl Review<'_> {
    /// The columns of a sum or a difference whose names say that each is a whole row's amount.
    fn totals_added_in(&self, value: ExprId) -> Vec<ExprId> {
        let expr = &self.query[self.plain(value)];
        let fills_nulls = self.call(value).is_some_and(|call| matches!(&*call.name, "coalesce" | "ifnull"));
        if fills_nulls || matches!(expr.kind, Kind::Operator(Plus | Minus)) {
            return expr.operands.iter().flat_map(|operand| self.totals_added_in(*operand)).collect();
        }
        let is_total = self.stored(value).is_some_and(|stored| names_total(&stored.column.name));
        is_total.then(|| self.plain(value)).into_iter().collect()
    }

    /// A price that each row of the first table looks up, as in `FROM sales JOIN cars`, is often meant to repeat.
    fn is_looked_up_price(&self, scope: ScopeId, values: &[ExprId], repeat: &Repeat) -> bool {
        let is_price =
            |value: &ExprId| self.stored(*value).is_some_and(|stored| names_price(&stored.column.name));
        let first = self.query[scope].relations[0];
        first == repeat.by
            && self.fix(scope, &[], [first]).relations.contains(&repeat.measured)
            && values.iter().all(is_price)
    }
}

pub(crate) async fn check(review: &Review<'_>, scope: ScopeId) -> Vec<Finding> {
    let windowed = review.query[scope].outputs.iter().flat_map(|field| review.parts(field.value));
    let windowed = windowed
        .filter(|part| !review.is_grouped(scope) && review.call(*part).is_some_and(|call| call.windowed));
    let mut calls: Vec<ExprId> = Vec::new();
    for call in review.query[scope].aggregates.iter().copied().chain(windowed) {
        if calls.iter().all(|other| !review.same(*other, call)) {
            calls.push(call);
        }
    }
    let mut found = Vec::new();
    for call in calls {
        if found.len() < MOST_PROBED {
            found.extend(check_call(review, scope, call, false).await);
        }
    }
    found
}

/// `exactly` is for an approved formula, whose count of a column always means that column's own rows.
pub(crate) async fn check_call(
    review: &Review<'_>,
    scope: ScopeId,
    value: ExprId,
    exactly: bool,
) -> Option<Finding> {
    let call = review
        .call(value)
        .filter(|call| !call.distinct && matches!(&*call.name, "sum" | "total" | "avg" | "count"))?;
    let groups = if call.windowed { review.partition(value)? } else { review.groups(scope) };
    let mut argument = review.query[value].operands.first().copied();
    let mut values = review.measured_columns(value);
    // In `sum(o.total - p.amount)`, the total repeats though no pair of rows does.
    let mut totals =
        argument.filter(|_| call.name == "sum").into_iter().flat_map(|own| review.totals_added_in(own));
    if let Some(total) = totals
        .find(|total| review.may_repeat(scope, &[*total], groups).is_some())
        .filter(|_| review.may_repeat(scope, &values, groups).is_none())
    {
        (argument, values) = (Some(total), vec![total]);
    }
    if values.is_empty() && exactly {
        values = review.columns_in(value);
    }
    let measured = review.relations_of(scope, &values);
    if measured.is_empty() {
        return several_branches(review, scope, value, groups).await;
    }
    let repeat = review.may_repeat(scope, &values, groups)?;
    // Within a group of its own, a row's average is itself, and its count is that of the rows joined to it.
    let is_own_group = measured.is_subset(&review.fix(scope, groups, []).relations);
    if is_own_group && (call.name == "avg" || call.name == "count" && !exactly) {
        return None;
    }
    let shown = match argument.filter(|own| review.query[value].operands.first() != Some(own)) {
        Some(part) => format!("The sum of {} in {}", review.shown(part), review.shown(value)),
        None => review.shown(value),
    };
    let (measured, by) = (review.named(repeat.measured), review.named(repeat.by));
    let remedy = match &*call.name {
        "count" => format!("Count DISTINCT keys of {measured}, or test {by} with EXISTS."),
        _ => format!("Aggregate {by} in a subquery before joining it, or test it with EXISTS."),
    };
    let finding = match !exactly && review.is_looked_up_price(scope, &values, &repeat) {
        true => Finding::note,
        false => Finding::warning,
    };
    let confirmed = |row: crate::probe::Row| {
        let (joined, own, seen, once) = (row.number(0), row.number(1), row.number(2), row.number(3));
        let (seen, once) = if call.name == "avg" { (seen / joined, once / own) } else { (seen, once) };
        let place = if groups.is_empty() { "" } else { " in one group" };
        Some(finding(
            FindingKind::FanOut,
            format!(
                "{shown} takes rows of {measured} more than once, because the join with {by} repeats them: \
                 {} became {}{place}. It gives {}, and {} with each row taken once. {remedy}",
                rows(own),
                figure(joined),
                figure(seen),
                figure(once)
            ),
        ))
    };
    let suspected = || {
        let message = format!(
            "{shown} may take rows of {measured} more than once, since no key says that each has one row of {by}. {remedy}"
        );
        finding(FindingKind::FanOut, message)
    };
    probe(review, scope, value, argument, &values, groups).await.finding(confirmed, suspected)
}

/// For the group with the most repeats: its rows as joined, its own rows, the sum as joined, and the true sum.
async fn probe(
    review: &Review<'_>,
    scope: ScopeId,
    value: ExprId,
    argument: Option<ExprId>,
    values: &[ExprId],
    groups: &[ExprId],
) -> Answer {
    let (Some(call), Some(identified)) = (review.call(value), review.identify(scope, values)) else {
        return Answer::Unknown;
    };
    let argument = argument.map_or("1".to_owned(), |argument| review.sql(argument));
    let mut conditions =
        review.all_sql(&[review.query[scope].filter, call.filter].into_iter().flatten().collect::<Vec<_>>());
    conditions.push(format!(
        "({argument}) {}",
        if matches!(&*call.name, "sum" | "total") { "<> 0" } else { "IS NOT NULL" }
    ));
    let amount = if call.name == "count" { "1".to_owned() } else { format!("avg({argument})") };
    let keys = review.all_sql(groups);
    let names: Vec<_> = (0..keys.len()).map(|at| format!("g{at}")).collect();
    let named: String = keys.iter().zip(&names).map(|(key, name)| format!("{key} AS {name}, ")).collect();
    let differs = match &*call.name {
        "avg" => format!("abs(seen * own - once * joined) > {ROUNDING} * abs(seen * own)"),
        _ => format!("abs(seen - once) > {ROUNDING} * abs(seen)"),
    };
    let sql = format!(
        "SELECT joined, own, seen, once FROM (\
           SELECT sum(tablekeep_n) AS joined, count(*) AS own, sum(tablekeep_v * tablekeep_n) AS seen, sum(tablekeep_v) AS once FROM (\
             SELECT {named}count(*) AS tablekeep_n, {amount} AS tablekeep_v FROM {}{}{}\
           ) AS each_row{}\
         ) AS each_group WHERE joined > own AND {differs} ORDER BY joined - own DESC LIMIT 1",
        identified.tables,
        where_all(&conditions),
        group_by(&[keys, identified.identity].concat()),
        group_by(&names),
    );
    review.ask_in(Suspicion::Strong, scope, sql).await
}

/// `count(*)` over two one-to-many joins counts pairs, which are no table's rows.
async fn several_branches(
    review: &Review<'_>,
    scope: ScopeId,
    value: ExprId,
    groups: &[ExprId],
) -> Option<Finding> {
    let own = &review.query[scope];
    if let [only] = own.relations[..] {
        let inner = review.inner_scope(only).filter(|inner| review.keeps_rows(*inner))?;
        let is_plain_count = own.filter.is_none()
            && review.query[value].operands.is_empty()
            && review.query[value].controls.is_empty();
        let groups = review.fix_by(Keys::Declared, scope, groups, []).inside(only);
        return if is_plain_count {
            Box::pin(several_branches(review, inner, value, &groups)).await
        } else {
            None
        };
    }
    let sources: Vec<_> = own.relations.iter().map(|relation| &review.query[*relation].source).collect();
    // These ask for pairs, or for the elements of each row.
    let wants_pairs = own.joins.iter().any(|join| join.kind == JoinKind::Cross)
        || sources
            .iter()
            .enumerate()
            .any(|(at, source)| **source == Source::Computed || sources[..at].contains(source));
    let reach: Vec<_> = own
        .relations
        .iter()
        .map(|relation| review.fix_by(Keys::Declared, scope, groups, [*relation]).relations)
        .collect();
    if wants_pairs || reach.is_empty() || reach.iter().any(|fixed| fixed.len() == own.relations.len()) {
        return None;
    }
    let is_finest = |at: &usize| {
        !reach.iter().any(|other| other.len() > reach[*at].len() && other.is_superset(&reach[*at]))
    };
    let finest: Vec<_> = (0..reach.len()).filter(is_finest).map(|at| own.relations[at]).collect();
    let (shown, names) =
        (review.shown(value), finest.iter().map(|relation| review.named(*relation)).collect::<Vec<_>>());
    let remedy = "Count each table in a subquery of its own, or count DISTINCT keys.";
    let mut figures = Vec::new();
    for relation in &finest {
        let column = review.query[*relation].columns.first()?.value;
        match probe(review, scope, value, review.query[value].operands.first().copied(), &[column], groups)
            .await
        {
            Answer::Row(row) => figures.push(format!(
                "{} of {} became {}",
                rows(row.number(1)),
                review.named(*relation),
                figure(row.number(0))
            )),
            Answer::Skipped => {
                let message = format!(
                    "{shown} may count every pairing of {}, not the rows of one. {remedy}",
                    names.join(" and ")
                );
                return Some(Finding::warning(FindingKind::FanOut, message).unconfirmed());
            }
            Answer::NoRow | Answer::Unknown => return None,
        }
    }
    let message = format!(
        "{shown} counts every pairing of {}, not the rows of one: {}. {remedy}",
        names.join(" and "),
        figures.join(", and ")
    );
    Some(Finding::warning(FindingKind::FanOut, message))
}
