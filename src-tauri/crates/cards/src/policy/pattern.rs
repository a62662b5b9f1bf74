//! The form of text that is not kept.

use std::collections::BTreeMap;

use crate::values::{Profile, Shape, is_number};

const LONGEST: usize = 32;
const PLACEHOLDER_START: &str = "[like ";

/// `A` stands for a capital, `a` for a small letter, `x` for any other letter, `9` for a digit and `*` for a sign.
fn pattern(value: &str) -> String {
    let class = |c: char| match c {
        _ if c.is_numeric() => '9',
        _ if c.is_uppercase() => 'A',
        _ if c.is_lowercase() => 'a',
        _ if c.is_alphabetic() => 'x',
        ' ' | '-' | '_' | '.' | '/' | ':' | ',' | '(' | ')' | '{' | '}' => c,
        _ => '*',
    };
    let mut pattern = String::with_capacity(LONGEST + '…'.len_utf8());
    let signs = value.chars().take(LONGEST + 1).enumerate();
    pattern.extend(signs.map(|(at, c)| if at < LONGEST { class(c) } else { '…' }));
    pattern
}

/// What stands for one value among others that are kept.
pub fn placeholder(value: &str) -> String {
    format!("{PLACEHOLDER_START}{}]", pattern(value))
}

/// Whether a stored code stands for values that were not kept, and that a query may well find.
pub fn stands_for_others(code: &str) -> bool {
    let inner = code.strip_prefix(PLACEHOLDER_START).and_then(|rest| rest.strip_suffix(']'));
    inner.is_some_and(|inner| inner.chars().all(|c| !c.is_alphanumeric() || "Aax9".contains(c)))
}

/// The one or two patterns that most of a column's values have, or else their lengths.
pub fn describe(profile: &Profile) -> Option<String> {
    let mut counts = BTreeMap::<String, usize>::new();
    profile.probe().for_each(|(value, _)| *counts.entry(pattern(value)).or_default() += 1);
    let all: usize = counts.values().sum();
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let lengths = || profile.probe().map(|(value, _)| value.chars().count());
    Some(match (&counts[..], lengths().min()?, lengths().max()?) {
        ([(only, count), ..], ..) if count * 10 >= all * 9 => format!("like {only}"),
        // It sorts in another order than it seems to, which a query must know.
        _ if profile.probe().all(|(value, _)| is_number(value)) => Shape::Number.name().to_owned(),
        ([(first, a), (second, b), ..], ..) if (a + b) * 10 >= all * 8 => format!("like {first} or {second}"),
        (_, shortest, longest) if shortest == longest => format!("text of {longest} characters"),
        (_, shortest, longest) => format!("text of {shortest} to {longest} characters"),
    })
}
