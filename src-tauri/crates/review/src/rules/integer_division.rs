//! Dividing two whole numbers drops the fraction.
//!
//! `count(paid_at) / count(*)` is 0 for any share under one. On some engines `1.0 *` only adds one digit.

use tablekeep_domain::TypeFamily;
use tablekeep_sql::ast::BinaryOperator::{Divide, Minus, Modulo, Multiply, Plus};
use tablekeep_sql::{ExprId, Kind, Literal};

use crate::probe::{Suspicion, group_by};
use crate::wording::figure;
use crate::{Finding, FindingKind, Review};

fn is_whole(review: &Review, value: ExprId) -> bool {
    is_exact(review, value, false)
}

fn is_stored_decimal(review: &Review, value: ExprId) -> bool {
    review.stored(value).is_some_and(|stored| stored.column.data_type.starts_with("decimal"))
}

/// Whether it is made of whole numbers alone, or of those and decimals.
fn is_exact(review: &Review, value: ExprId, or_decimal: bool) -> bool {
    let value = review.origin(value);
    let expr = &review.query[value];
    let all_exact = || expr.operands.iter().all(|operand| is_exact(review, *operand, or_decimal));
    match &expr.kind {
        Kind::Column(..) if or_decimal && is_stored_decimal(review, value) => true,
        Kind::Literal(Literal::Number(number)) if or_decimal => !number.contains(['e', 'E']),
        Kind::Cast(to) if or_decimal && (to.starts_with("dec") || to.starts_with("numeric")) => true,
        Kind::Call(call) if call.name == "count_if" => true,
        Kind::Column(..) => {
            review.stored(value).is_some_and(|stored| stored.column.family == TypeFamily::Integer)
        }
        Kind::Literal(Literal::Number(number)) => number.parse::<i64>().is_ok(),
        Kind::Literal(Literal::Null) | Kind::Test(_) => true,
        Kind::Cast(to) => to.contains("int") && !to.starts_with("interval") && !to.contains("point"),
        Kind::Call(call) if matches!(&*call.name, "count" | "length" | "row_number" | "rank") => true,
        Kind::Call(call) => {
            matches!(
                &*call.name,
                "sum" | "min" | "max" | "abs" | "coalesce" | "nullif" | "ifnull" | "lag" | "lead"
            ) && all_exact()
        }
        Kind::Operator(Plus | Minus | Multiply | Divide | Modulo) | Kind::Case | Kind::Subquery(_) => {
            all_exact()
        }
        _ => false,
    }
}

/// Whether it is a division that the engine does in whole numbers.
pub(crate) fn cuts(review: &Review, value: ExprId) -> bool {
    review.query.statement.dialect.behaviour.divides_integers_whole
        && review.query[value].kind == Kind::Operator(Divide)
        && is_whole(review, value)
}

/// Whether it is a division of decimals that the engine rounds to their digits. Those are enough for a percentage,
/// and for an amount that is shared out.
fn rounds(review: &Review, value: ExprId) -> bool {
    let (Kind::Operator(Divide), &[dividend, divisor]) =
        (&review.query[value].kind, &review.query[value].operands[..])
    else {
        return false;
    };
    let is_hundred = |part: ExprId| review.literal_text(part).is_some_and(|text| text.parse() == Ok(100.0));
    let has_amount =
        |side| review.columns_in(side).into_iter().any(|column| is_stored_decimal(review, column));
    review.query.statement.dialect.behaviour.rounds_decimal_quotients
        && is_exact(review, value, true)
        && !review.parts(dividend).into_iter().any(is_hundred)
        && (has_amount(divisor) || !has_amount(dividend))
}

/// Making buckets or taking digits, where the fraction is meant to go.
fn is_meant(review: &Review, division: ExprId, divisor: ExprId) -> bool {
    let query = review.query;
    let in_groups = query[query[division].scope]
        .groups
        .iter()
        .flat_map(|key| review.parts(*key))
        .any(|part| review.same(part, division));
    let mut users = query.exprs().filter(|user| query[*user].operands.contains(&division));
    // Hours and minutes: the remainder is shown too.
    let shows_remainder = query.exprs().any(|other| {
        query[other].kind == Kind::Operator(Modulo)
            && query[other].operands.iter().zip(&query[division].operands).all(|(a, b)| review.same(*a, *b))
    });
    in_groups
        || shows_remainder
        || users.any(|user| match &query[user].kind {
            Kind::Operator(Multiply) => {
                query[user].operands.iter().any(|factor| review.same(*factor, divisor))
            }
            Kind::Cast(_) => is_whole(review, user),
            Kind::Operator(Modulo) => true,
            Kind::Call(call) => matches!(&*call.name, "to_timestamp" | "datetime" | "date" | "strftime"),
            Kind::Test(test) => {
                matches!(test, tablekeep_sql::Test::Equal | tablekeep_sql::Test::In)
                    && review.literal(divisor).is_some()
            }
            _ => matches!(query[user].syntax, Some(tablekeep_sql::ast::Expr::Floor { .. })),
        })
}

pub(crate) async fn check(review: &Review<'_>) -> Vec<Finding> {
    let query = review.query;
    let mut found = Vec::new();
    for value in query.exprs().filter(|value| cuts(review, *value) || rounds(review, *value)) {
        let &[dividend, divisor] = &query[value].operands[..] else { continue };
        if is_meant(review, value, divisor) {
            continue;
        }
        let scope = query[value].scope;
        let (a, b) = (review.sql(dividend), review.sql(divisor));
        let rows = match (query[scope].relations.is_empty(), review.has_aggregate(value)) {
            (true, _) => String::new(),
            (false, true) => review.rows_of(scope, &[]) + &group_by(&review.all_sql(review.groups(scope))),
            (false, false) => review.rows_of(scope, &[]),
        };
        let one = if query.statement.dialect.behaviour.rounds_decimal_quotients { "1e0" } else { "1.0" };
        let is_cut = cuts(review, value);
        let (fault, least_loss) = match is_cut {
            true => ("divides whole numbers and drops the fraction", "0.000001"),
            false => ("is rounded to the digits of its operands", "least(0.0051, 0.02 * abs(exact))"),
        };
        // The server's own types have the last word: the two differ only if it did drop digits.
        let sql = format!(
            "SELECT cut, exact FROM (SELECT ({a}) / nullif({b}, 0) AS cut, {one} * ({a}) / nullif({b}, 0) AS exact {rows}) AS each_row WHERE abs(cut - exact) > {least_loss} LIMIT 1"
        );
        let (shown, remedy) = (review.shown(value), &format!("Multiply the first by {one} before dividing."));
        let kind = FindingKind::IntegerDivision;
        found.extend(review.ask_in(Suspicion::Strong, scope, sql).await.finding(
            |row| {
                let example = row
                    .text(0)
                    .and(row.text(1))
                    .map(|_| format!(": it gives {} for {}", figure(row.number(0)), figure(row.number(1))));
                Some(Finding::warning(
                    kind,
                    format!("{shown} {fault}{}. {remedy}", example.unwrap_or_default()),
                ))
            },
            || match is_cut {
                true => Finding::warning(
                    kind,
                    format!("{shown} divides whole numbers, which drops any fraction. {remedy}"),
                ),
                false => Finding::note(kind, format!("{shown} {fault}. {remedy}")),
            },
        ));
    }
    found
}
