//! Dates kept as text are compared with a bound in another format, sorted with the year last, or misread.
//!
//! `paid_at >= '2023-04-15'` holds for '20230402 09:30:00', because '0' sorts after '-'.

use tablekeep_cards::{TextTime, time_shape};
use tablekeep_domain::TypeFamily;
use tablekeep_sql::{ExprId, Kind, Literal, Test, ast};

use crate::facts::Stored;
use crate::query::mirrored;
use crate::{Finding, FindingKind, Probed, Review};

/// Enough to tell a column's form, where its card keeps no values.
const SOME_VALUES: usize = 10;

/// The value with every digit as 9 and every run of letters as a.
fn form(value: &str) -> String {
    let class = |c: char| match c {
        '0'..='9' => '9',
        _ if c.is_alphabetic() => 'a',
        _ => c,
    };
    let mut form: Vec<_> = value.chars().map(class).collect();
    form.dedup_by(|a, b| *a == 'a' && *b == 'a');
    form.into_iter().collect()
}

fn holds_text(review: &Review, stored: Stored) -> bool {
    let is_time = matches!(stored.column.family, TypeFamily::Date | TypeFamily::Timestamp);
    stored.is_text() || is_time && review.query.statement.dialect.behaviour.keeps_times_as_text
}

/// The shape of a column's dates. A card that is older than such shapes has some values, or the table does.
async fn shape(review: &Review<'_>, stored: Stored<'_>) -> Option<String> {
    if let Some(shape) = stored.column.shape.as_ref().filter(|shape| TextTime::of_shape(shape).is_some()) {
        return Some(shape.clone());
    }
    if !holds_text(review, stored) {
        return None;
    }
    let mut values: Vec<_> = stored.known_values().map(str::to_owned).collect();
    let may_be_dates = |shape: &str| shape.contains("9999") || !shape.starts_with("like");
    if stored.column.doubtful && stored.column.shape.as_deref().is_some_and(may_be_dates) {
        let (column, table) = (review.spell(&stored.column.name), review.query.full_name(&stored.table.name));
        let sql = format!("SELECT {column} FROM {table} WHERE {column} IS NOT NULL LIMIT {SOME_VALUES}");
        let Probed::Rows(rows) = review.prober.run(&sql).await else { return None };
        values = rows.into_iter().flatten().flatten().collect();
    }
    time_shape(values.iter().map(String::as_str)).filter(|_| values.len() > 1)
}

/// Whether a bound is written as the column's values start.
fn fits(bound: &str, format: &str, as_text: bool) -> bool {
    let (written, kept) = (form(bound), form(&format.replace(['Y', 'M', 'D', 'H', 'S'], "9")));
    let is_no_date = !written.starts_with('9') || bound == "0";
    is_no_date || kept == written || as_text && (kept.starts_with(&written) || written.starts_with(&kept))
}

/// For a column that is sorted, or compared with these bounds.
pub(super) async fn in_order(review: &Review<'_>, stored: Stored<'_>, bounds: &[ExprId]) -> Option<Finding> {
    let shape = shape(review, stored).await?;
    let message = match TextTime::of_shape(&shape)? {
        TextTime::Sorted(format) => {
            // A column that is declared as a time takes '2024' for a number, and any text is greater than that.
            let as_text =
                |bound: &str| stored.is_text() || holds_text(review, stored) && bound.parse::<f64>().is_err();
            let is_other = |bound: &&ExprId| {
                review.literal_text(**bound).is_some_and(|text| !fits(text, format, as_text(text)))
            };
            format!(
                "{} is kept as {format}, so comparing it with {} gives the wrong rows. Write the bound as {format}.",
                stored.label(),
                review.shown(*bounds.iter().find(is_other)?)
            )
        }
        TextTime::Unsorted(format) => format!(
            "{} holds dates as text{}, as {format}, so they do not sort by date. Convert them to dates first.",
            stored.label(),
            if format.starts_with("YYYY") { "" } else { " with the year last" }
        ),
    };
    Some(Finding::warning(FindingKind::ComparedAsText, message))
}

/// An engine that keeps times as text reads them in one format, and says nothing of another.
pub(crate) async fn check_functions(review: &Review<'_>) -> Vec<Finding> {
    let (query, mut found) = (review.query, Vec::new());
    for value in query.exprs().filter(|_| query.statement.dialect.behaviour.keeps_times_as_text) {
        let time = match (review.call(value).map(|call| &*call.name), &query[value].operands[..]) {
            (Some("date" | "datetime" | "julianday" | "unixepoch"), [time, ..])
            | (Some("strftime"), [_, time, ..]) => *time,
            _ => continue,
        };
        let Some(stored) = review.stored(time) else { continue };
        let shape = shape(review, stored).await;
        let how = match shape.as_deref().and_then(TextTime::of_shape) {
            Some(TextTime::Sorted(format)) if !format.starts_with("YYYY-MM-DD") => format,
            Some(TextTime::Unsorted(format)) => format,
            _ => continue,
        };
        let message = format!(
            "{} reads only dates that start with YYYY-MM-DD, and {} is kept as {how}. Take its parts with substr.",
            review.shown(value),
            stored.label()
        );
        found.push(Finding::warning(FindingKind::ComparedAsText, message));
    }
    found
}

/// What is wrong with comparing a function's text with a literal.
fn misfit(review: &Review, text: ExprId, literal: ExprId) -> Option<String> {
    let (query, text) = (review.query, review.origin(text));
    let name = review.call(text).map(|call| &*call.name);
    let gives_text = matches!(name, Some("strftime" | "date" | "datetime" | "time" | "substr" | "substring"))
        || matches!(query[text].syntax, Some(ast::Expr::Substring { .. }));
    let format = query[text].operands.first().and_then(|format| review.literal_text(*format));
    let is_padded = name == Some("strftime") && matches!(format, Some("%m" | "%d" | "%H" | "%M" | "%W"));
    let is_short = |digits: &str| is_padded && matches!(digits.as_bytes(), [b'0'..=b'9']);
    let (why, digits) = match &query[literal].kind {
        Kind::Literal(Literal::Number(digits)) if gives_text => {
            ("text, which is greater than any number", digits)
        }
        Kind::Literal(Literal::Text(digits)) if is_short(digits) => ("two digits", digits),
        _ => return None,
    };
    let zero = if is_short(digits) { "0" } else { "" };
    Some(format!(
        "{} gives {why}. Write '{zero}{digits}' in place of {}.",
        review.shown(text),
        review.shown(literal)
    ))
}

/// Such an engine gives the parts of a time as text too, and converts no number to match them.
pub(crate) fn check_parts(review: &Review) -> Vec<Finding> {
    let query = review.query;
    let message = |test: ExprId| {
        let (kind, operands) = review.test(test)?;
        let (subject, others) = operands.split_first()?;
        let compares = matches!(kind, Test::In | Test::Between) || mirrored(kind).is_some();
        others
            .iter()
            .filter(|_| compares)
            .find_map(|other| misfit(review, *subject, *other).or_else(|| misfit(review, *other, *subject)))
    };
    let tests = query.exprs().filter(|_| query.statement.dialect.behaviour.keeps_times_as_text);
    tests.filter_map(message).map(|message| Finding::warning(FindingKind::ComparedAsText, message)).collect()
}
