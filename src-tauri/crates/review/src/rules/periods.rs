//! A period loses its last day, or runs past the end of the data.
//!
//! `paid_at BETWEEN '2024-01-01' AND '2024-01-31'` stops at the midnight that starts the 31st.

use jiff::civil::Date;
use tablekeep_domain::TypeFamily;
use tablekeep_sql::{ExprId, ScopeId, Test, ast};

use crate::facts::Stored;
use crate::probe::Suspicion;
use crate::wording::rows;
use crate::{Finding, FindingKind, Review};

/// The data has ended when it is quiet for this many days, and for this many of its usual gaps.
const QUIET_DAYS: f64 = 4.0;
const QUIET_GAPS: f64 = 20.0;

/// The upper end of a period.
struct End<'a> {
    condition: ExprId,
    column: ExprId,
    stored: Stored<'a>,
    day: Date,
    /// Written as a day with no time, and meant to be in the period.
    is_bare_day: bool,
    is_included: bool,
    /// As in `DATE '2024-01-31'`.
    is_typed: bool,
}

fn day_of(text: &str) -> Option<Date> {
    text.get(..10).filter(|day| day.as_bytes()[4] == b'-')?.parse().ok()
}

fn end<'a>(review: &Review<'a>, condition: ExprId) -> Option<End<'a>> {
    let (column, test, bound) = match review.test(condition)? {
        (Test::Between, &[column, _, high]) => (column, Test::AtMost, high),
        _ => review
            .comparison(condition)
            .filter(|(_, test, _)| matches!(test, Test::AtMost | Test::Less | Test::Equal))?,
    };
    let (stored, text) = (review.stored(column)?, review.literal_text(bound)?);
    let is_included = test != Test::Less;
    Some(End {
        condition,
        column,
        stored,
        day: day_of(text)?,
        is_bare_day: text.len() == 10 && is_included,
        is_included,
        is_typed: !matches!(review.query[bound].syntax, Some(ast::Expr::Value(_))),
    })
}

pub(crate) async fn check(review: &Review<'_>, scope: ScopeId) -> Vec<Finding> {
    let (filters, mut found) = (review.filters(scope), Vec::new());
    let in_aggregates = review.query[scope].aggregates.iter().flat_map(|call| review.parts(*call));
    for end in review
        .conditions(scope)
        .into_iter()
        .flat_map(|condition| review.parts(condition))
        .chain(in_aggregates)
        .filter_map(|part| end(review, part))
        .collect::<Vec<_>>()
    {
        found.extend(last_day(review, scope, &end).await);
        if filters.contains(&end.condition)
            && review.is_grouped(scope)
            && review.test(end.condition).is_some_and(|(test, _)| test != Test::Equal)
        {
            found.extend(past_the_data(review, &end).await);
        }
    }
    found
}

async fn last_day(review: &Review<'_>, scope: ScopeId, end: &End<'_>) -> Option<Finding> {
    let column = end.stored.column;
    let has_times = column.family == TypeFamily::Timestamp
        || column.shape.as_deref().is_some_and(|shape| shape.starts_with("time as YYYY-"));
    let next = end.day.tomorrow().ok().filter(|_| end.is_bare_day && has_times)?;
    let (name, day) = (review.sql(end.column), end.day);
    let as_text = review.query.statement.dialect.behaviour.keeps_times_as_text;
    // Some engines compare a time with no text.
    let is_typed = end.is_typed && column.family == TypeFamily::Timestamp && !as_text;
    let [first, next] = [day, next].map(|day| format!("{}'{day}'", if is_typed { "DATE " } else { "" }));
    let that_day = format!("{name} > {first} AND {name} < {next}");
    let sql = format!("SELECT count(*) {}", review.rows_without(scope, end.condition, &[that_day]));
    let start = format!(
        "{} stops at the start of {day}, since {} has times of day",
        review.shown(end.condition),
        end.stored.label()
    );
    let remedy = match review.test(end.condition) {
        Some((Test::Equal, _)) => format!("Write {name} >= {first} AND {name} < {next}."),
        _ => format!("End the period with {name} < {next}."),
    };
    let only_midnights = column.family == TypeFamily::Timestamp
        && end.stored.known_values().next().is_some()
        && end.stored.known_values().all(|value| value.get(11..19) == Some("00:00:00") || value.len() == 10);
    review.ask_in(Suspicion::strong_if(as_text || !only_midnights), scope, sql).await.finding(
        |row| {
            (row.number(0) > 0.0).then(|| {
                Finding::warning(
                    FindingKind::LastDayLost,
                    format!("{start}. It leaves out {} of that day. {remedy}", rows(row.number(0))),
                )
            })
        },
        || Finding::warning(FindingKind::LastDayLost, format!("{start}. {remedy}")),
    )
}

async fn past_the_data(review: &Review<'_>, end: &End<'_>) -> Option<Finding> {
    let (first, last) =
        end.stored.column.values.range.as_ref().and_then(|range| day_of(&range.0).zip(day_of(&range.1)))?;
    let days = |from: Date, to: Date| to.duration_since(from).as_hours() as f64 / 24.0;
    let quiet = QUIET_DAYS.max(QUIET_GAPS * days(first, last) / end.stored.table.rows()?.max(1) as f64);
    let last_asked = if end.is_included { end.day } else { end.day.yesterday().ok()? };
    // A far bound only says "up to now".
    if days(last, last_asked) <= quiet || days(review.today, last_asked) > 366.0 {
        return None;
    }
    let newest = review
        .ask_table(
            Suspicion::Strong,
            end.stored,
            &format!("max({})", review.spell(&end.stored.column.name)),
            "",
        )
        .await
        .row()?;
    let newest = day_of(newest.text(0)?).filter(|newest| days(*newest, last_asked) > quiet)?;
    let message = format!(
        "The period runs to {last_asked}, but {} ends on {newest}. Say that the figure covers only the time until then.",
        end.stored.label()
    );
    // A period that is not over yet is no surprise, where the data is up to date.
    Some(if days(newest, review.today) > quiet { Finding::warning } else { Finding::note }(
        FindingKind::PeriodPastData,
        message,
    ))
}
