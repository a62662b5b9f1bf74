//! The form that all of a column's values share.

use std::borrow::Cow;

use tablekeep_domain::TypeFamily;

use super::times::STRAYS;
use super::{Profile, TextTime, time_shape};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Flag(&'static str),
    Time(Cow<'static, str>),
    Number,
    PaddedDigits,
    Uuid,
    Url,
}

type Test = fn(&[u8]) -> bool;

const FLAGS: [(&str, [&str; 2]); 5] = [
    ("Y/N flag", ["y", "n"]),
    ("0/1 flag", ["0", "1"]),
    ("T/F flag", ["t", "f"]),
    ("yes/no flag", ["yes", "no"]),
    ("true/false flag", ["true", "false"]),
];

impl Shape {
    /// Some forms are told from ordinary numbers only by a name that speaks of time.
    pub fn of(profile: &Profile, family: TypeFamily, named_as_time: bool) -> Option<Self> {
        if matches!(family, TypeFamily::Date | TypeFamily::Timestamp) {
            // SQLite keeps whatever was written under such a type.
            let (first, _) = profile.probe().next()?;
            let is_standard = first.as_bytes().get(4) == Some(&b'-');
            let kept = (!is_standard).then(|| Self::of(profile, TypeFamily::Text, true));
            return kept.flatten().filter(|shape| matches!(shape, Self::Time(_)));
        }
        let values: Vec<&str> = profile.probe().map(|(value, _)| value).collect();
        let is_text = family == TypeFamily::Text;
        let is_numeric = matches!(family, TypeFamily::Integer | TypeFamily::Number);
        if values.is_empty() || !is_text && !is_numeric {
            return None;
        }
        let all = |test: Test| values.iter().all(|value| test(value.as_bytes()));
        let is_pair = |pair: &[&str; 2]| {
            values.len() >= 2
                && values.iter().all(|value| pair.iter().any(|one| one.eq_ignore_ascii_case(value)))
        };
        if let Some((name, _)) = FLAGS.iter().find(|(_, pair)| is_pair(pair)) {
            return Some(Self::Flag(name));
        }
        // "No end date" is commonly written as all nines or all zeros.
        let dated: Vec<_> =
            values.iter().filter(|value| !value.starts_with("9999") && !value.starts_with("0000")).collect();
        let all_dated = |test: Test| !dated.is_empty() && dated.iter().all(|value| test(value.as_bytes()));
        let all_values = profile.distinct.iter().map(|(value, _)| *value);
        let times = (is_text || named_as_time).then(|| time_shape(values.iter().copied())).flatten();
        if let Some(shape) = times {
            // One value anywhere in the sample can tell the day from the month.
            let is_unsorted = matches!(TextTime::of_shape(&shape), Some(TextTime::Unsorted(_)));
            Some(Self::Time(is_unsorted.then(|| time_shape(all_values)).flatten().unwrap_or(shape).into()))
        } else if named_as_time
            && all_dated(|text| text.len() == 6 && starts_with_date(&[text, b"01"].concat()))
        {
            Some(Self::Time("month as YYYYMM".into()))
        } else if named_as_time && all(|text| text.len() == 10 && text[0] == b'1' && all_digits(text)) {
            Some(Self::Time("Unix time in seconds".into()))
        } else if named_as_time && all(|text| text.len() == 13 && text[0] == b'1' && all_digits(text)) {
            Some(Self::Time("Unix time in milliseconds".into()))
        } else if !is_text {
            None
        } else if all(all_digits) && values.iter().any(|value| value.len() > 1 && value.starts_with('0')) {
            Some(Self::PaddedDigits)
        } else if values.iter().all(|value| is_number(value)) {
            Some(Self::Number)
        } else if all(|text| text.split(|&byte| byte == b'-').map(<[u8]>::len).eq([8, 4, 4, 4, 12])) {
            Some(Self::Uuid)
        } else {
            all(|text| text.starts_with(b"http://") || text.starts_with(b"https://")).then_some(Self::Url)
        }
    }

    /// Whether a card's shape is the name of a date or time that sorts as it is kept.
    pub fn names_time(name: &str) -> bool {
        name.starts_with("Unix time ")
            || !name.ends_with(STRAYS) && matches!(TextTime::of_shape(name), Some(TextTime::Sorted(_)))
    }

    /// Whether it also has one of the forms that signals read: ISO, or digits alone.
    pub fn names_plain_time(name: &str) -> bool {
        let format = name.split_once(" as ").map_or("", |(_, format)| format);
        Self::names_time(name) && (format.starts_with("YYYY-") || format.chars().all(char::is_alphabetic))
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Flag(name) => name,
            Self::Time(name) => name,
            Self::Number => "number as text",
            Self::PaddedDigits => "digits with leading zeros",
            Self::Uuid => "UUID",
            Self::Url => "URL",
        }
    }
}

/// Plain decimal notation.
pub fn is_number(text: &str) -> bool {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    unsigned.splitn(2, '.').all(|part| all_digits(part.as_bytes()))
}

pub(super) fn all_digits(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(u8::is_ascii_digit)
}

pub fn is_month_and_day(text: &[u8]) -> bool {
    all_digits(text)
        && (&b"01"[..]..=b"12").contains(&&text[..2])
        && (&b"01"[..]..=b"31").contains(&&text[2..])
}

pub(super) fn starts_with_date(text: &[u8]) -> bool {
    matches!(text, [b'1', b'9', ..] | [b'2', b'0' | b'1', ..])
        && all_digits(&text[..4])
        && is_month_and_day(&text[4..8])
}
