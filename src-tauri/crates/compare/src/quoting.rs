//! Which of a model's several results its written answer gives. The approved rows have no say in that.

use std::cmp::Reverse;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::Row;
use crate::cell::{Number, pattern};

/// A list's numbering, a date and the whole in "out of 1,000" are matched so that they are passed over.
static FIGURE: LazyLock<Regex> = LazyLock::new(|| {
    let figure = r"[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?";
    let whole = r"(?:[Oo]ut of|[Aa]mong|Of) (?:the |all |our |a total of )*[*$]*";
    pattern(&format!(r"(?m)^[ \t]*[0-9]+[.)] |[0-9]{{4}}(?:-[0-9]{{2}})+|{whole}{figure}|({figure})"))
});

const SHORTEST_NAME: usize = 3;

/// A model is told to put its answer first, so this is the result that the text quotes first, and otherwise the last.
/// A result is quoted when half the values of its first row are.
pub fn drawn_from(results: &[&[Row]], question: &str, text: &str) -> Option<usize> {
    let last = results.len().checked_sub(1)?;
    let asked = figures(question);
    // "The top 5" repeats the question, and "there are 3" counts the list that follows.
    let is_incidental = |number: &Number| {
        let listed = results[last].len();
        asked.iter().any(|(_, asked)| asked.digits == number.digits)
            || listed > 1 && number.value == listed as f64
    };
    let mut written = figures(text);
    written.retain(|(_, number)| !is_incidental(number));
    let quoted_at = |value: &Value| match Number::of(value) {
        Some(number) => written.iter().find(|(_, figure)| is_written_as(&number, figure)).map(|(at, _)| *at),
        None => value
            .as_str()
            .filter(|name| name.len() >= SHORTEST_NAME && !question.contains(name))
            .and_then(|name| text.find(name)),
    };
    let quoted = results.iter().enumerate().filter_map(|(place, rows)| {
        let row = rows.first()?;
        let (figures, names): (Vec<_>, Vec<_>) = row.iter().partition(|value| Number::of(value).is_some());
        let has_figures = !figures.is_empty();
        let [figures, names] =
            [figures, names].map(|values| values.into_iter().filter_map(quoted_at).collect::<Vec<_>>());
        // An earlier result of names alone only looked them up.
        let first =
            if has_figures { figures.iter().min() } else { names.iter().min().filter(|_| place == last) };
        ((figures.len() + names.len()) * 2 >= row.len()).then_some((*first?, Reverse(place)))
    });
    Some(quoted.min().map_or(last, |(_, Reverse(place))| place))
}

/// Each with the byte at which it starts.
fn figures(text: &str) -> Vec<(usize, Number)> {
    let found = FIGURE.captures_iter(text).filter_map(|parts| parts.get(1));
    found.filter_map(|figure| Some((figure.start(), Number::parse(figure.as_str())?))).collect()
}

/// Rounded, without its sign, or as a percentage.
fn is_written_as(number: &Number, figure: &Number) -> bool {
    let size = number.value.abs();
    let slack = (0.5 * 10f64.powi(-figure.places)).min(figure.value * 0.05);
    (size - figure.value).abs() <= slack || size < 1.0 && (size * 100.0 - figure.value).abs() <= slack
}
