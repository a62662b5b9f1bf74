//! The exact format of dates and times that are kept as text.

use super::shape::{all_digits, starts_with_date};

const MIXED: &str = "mixed date formats: ";
/// After a format, where up to a third of the values are text such as "n/a".
pub(super) const STRAYS: &str = " (some values are not dates)";
const MOST_FORMATS: usize = 3;
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
/// In a layout, the two numbers before a year, until the whole column tells which is the day.
const FIRST: char = '1';
const SECOND: char = '2';
const MONTH_NAME: char = 'N';

/// What a card's shape says of a column's dates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextTime<'a> {
    /// They sort as text. With the format as far as the seconds.
    Sorted(&'a str),
    Unsorted(&'a str),
}

impl<'a> TextTime<'a> {
    pub fn of_shape(shape: &'a str) -> Option<Self> {
        let shape = shape.strip_suffix(STRAYS).unwrap_or(shape);
        if let Some(formats) = shape.strip_prefix(MIXED) {
            return (!formats.split("; ").all(sorts)).then_some(Self::Unsorted(formats));
        }
        let (_, format) = shape.split_once(" as ").filter(|(_, format)| format.contains("YY"))?;
        Some(match format.find("SS") {
            _ if !sorts(format) => Self::Unsorted(format),
            Some(seconds) => Self::Sorted(&format[..seconds + 2]),
            None => Self::Sorted(format),
        })
    }
}

fn sorts(format: &str) -> bool {
    format.strip_prefix("YYYY").is_some_and(|rest| rest.trim_start_matches(['-', '/', '.']).starts_with("MM"))
}

/// How one value is written, or several that are written alike.
#[derive(Default)]
struct Written {
    /// Up to the time of day, with one letter for each part but the year.
    layout: String,
    clock: String,
    /// The highest of the two numbers before the year.
    highest: [u8; 2],
    unpadded: bool,
    unpadded_hour: bool,
    long_names: bool,
}

impl Written {
    fn of(value: &str) -> Option<Self> {
        let mut written = Self::default();
        let Some(colon) = value.find(':') else { return written.date(value).map(|()| written) };
        let before = value[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
        let date = before.trim_end_matches([' ', ',', 'T']);
        written.date(date).filter(|()| date.len() < before.len() && colon - before.len() <= 2)?;
        written.layout += &before[date.len()..];
        (written.clock, written.unpadded_hour) = (clock(&value[colon..])?, colon - before.len() == 1);
        Some(written)
    }

    fn date(&mut self, text: &str) -> Option<()> {
        if matches!(text.len(), 8 | 14) && all_digits(text.as_bytes()) {
            self.layout += &"YYYYMMDDHHMMSS"[..text.len()];
            return starts_with_date(text.as_bytes()).then_some(());
        }
        let is_sign = |c: char| " -/.,".contains(c);
        let parts: Vec<_> = text.split(is_sign).filter(|part| !part.is_empty()).take(4).collect();
        let number = |part: &str, most: u8| {
            part.parse::<u8>().ok().filter(|number| part.len() <= 2 && (1..=most).contains(number))
        };
        let is_year = |part: &str| {
            part.len() == 4 && part.parse::<u16>().is_ok_and(|year| (1800..2200).contains(&year))
        };
        let is_named = |part: &str| {
            let starts =
                |month: &&str| month.get(..part.len()).is_some_and(|own| own.eq_ignore_ascii_case(part));
            part.len() >= 3 && MONTHS.iter().any(starts)
        };
        let year = |part: &str| match part.len() {
            2 if all_digits(part.as_bytes()) => Some("YY"),
            _ => is_year(part).then_some("YYYY"),
        };
        let symbols = match parts[..] {
            [y, m] if is_year(y) && text.len() == 7 && m.len() == 2 && !text.contains(['.', ',', ' ']) => {
                number(m, 12).map(|_| ["YYYY", "m", ""])?
            }
            [y, m, d] if is_year(y) => number(m, 12).and(number(d, 31)).map(|_| ["YYYY", "m", "d"])?,
            [d, m, y] if is_named(m) => number(d, 31).and(year(y)).map(|y| ["d", "N", y])?,
            [m, d, y] if is_named(m) => number(d, 31).and(year(y)).map(|y| ["N", "d", y])?,
            [a, b, y] if is_year(y) => {
                self.highest = [number(a, 31)?, number(b, 31)?];
                self.highest.iter().any(|part| *part <= 12).then_some(["1", "2", "YYYY"])?
            }
            _ => return None,
        };
        let mut rest = text;
        for (part, symbol) in parts.iter().zip(symbols) {
            let (signs, after) = rest.split_once(part)?;
            self.layout.extend([signs, symbol]);
            self.unpadded |= part.len() == 1;
            self.long_names |= symbol == "N" && part.len() > 3;
            rest = after;
        }
        self.layout += rest;
        Some(())
    }

    fn add(&mut self, other: Self) {
        self.highest = [0, 1].map(|at| self.highest[at].max(other.highest[at]));
        self.unpadded |= other.unpadded;
        self.unpadded_hour |= other.unpadded_hour;
        self.long_names |= other.long_names;
        if other.clock.len() > self.clock.len() {
            self.clock = other.clock;
        }
    }

    fn format(&self, day_first: bool) -> String {
        let (day, month) = if self.unpadded { ("D", "M") } else { ("DD", "MM") };
        let mut format = String::new();
        for symbol in self.layout.chars() {
            match (symbol, day_first) {
                ('d', _) | (FIRST, true) | (SECOND, false) => format += day,
                ('m' | FIRST | SECOND, _) => format += month,
                (MONTH_NAME, _) => format += if self.long_names { "Month" } else { "Mon" },
                _ => format.push(symbol),
            }
        }
        if !self.clock.is_empty() {
            format.extend([if self.unpadded_hour { "H" } else { "HH" }, &self.clock]);
        }
        format
    }

    /// Two where the values leave the order of day and month open, or have both.
    fn formats(&self) -> Vec<String> {
        match self.highest.map(|highest| highest > 12) {
            _ if !self.layout.contains(FIRST) => vec![self.format(true)],
            [first, second] if first != second => vec![self.format(first)],
            _ => vec![self.format(true), self.format(false)],
        }
    }
}

/// The format of a time of day, from its first colon on.
fn clock(text: &str) -> Option<String> {
    fn digits_after(sign: char, text: &str) -> Option<(usize, &str)> {
        let digits = text.strip_prefix(sign)?;
        let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
        Some((digits.len() - rest.len(), rest))
    }
    let (_, mut rest) = digits_after(':', text).filter(|(digits, _)| *digits == 2)?;
    let mut format = ":MM".to_owned();
    if let Some((2, after)) = digits_after(':', rest) {
        let (fraction, after) = digits_after('.', after).unwrap_or((0, after));
        format.extend([":SS", if fraction > 0 { "." } else { "" }, &"S".repeat(fraction.min(9))]);
        rest = after;
    }
    let zone = rest.trim_start();
    format += &rest[..rest.len() - zone.len()];
    format += match (zone, zone.len()) {
        ("" | "Z" | "UTC" | "GMT", _) => zone,
        ("AM" | "PM" | "am" | "pm", _) => "AM/PM",
        _ if !zone.starts_with(['+', '-']) => return None,
        (_, 3) => "+hh",
        (_, 5) => "+hhmm",
        (_, 6) => "+hh:mm",
        _ => return None,
    };
    Some(format)
}

/// The shape of a column whose values are dates or times, such as "date as DD/MM/YYYY".
pub fn time_shape<'a>(values: impl Iterator<Item = &'a str>) -> Option<String> {
    let (mut kinds, mut dates, mut strays) = (Vec::<Written>::new(), 0, 0);
    // "No end date" is commonly written as all nines or all zeros.
    let is_no_date = |value: &str| {
        value.starts_with("9999") || value.starts_with("0000") || value.len() == 10 && value.ends_with("9999")
    };
    for value in values.map(str::trim).filter(|value| !value.is_empty() && !is_no_date(value)) {
        let Some(written) = Written::of(value) else {
            strays += 1;
            // Among numbers, some look like dates by chance.
            if strays > dates + 2 || all_digits(value.as_bytes()) {
                return None;
            }
            continue;
        };
        dates += 1;
        match kinds.iter().position(|kind| kind.layout == written.layout) {
            Some(at) => kinds[at].add(written),
            None if kinds.len() < MOST_FORMATS => kinds.push(written),
            None => return None,
        }
    }
    let (first, formats) = (kinds.first()?, kinds.iter().flat_map(Written::formats).collect::<Vec<_>>());
    let unit = match &formats[0] {
        format if format.contains('H') => "time",
        format if format.contains('D') => "date",
        _ => "month",
    };
    let shape = match &formats[..] {
        [only] => format!("{unit} as {only}"),
        [one, other] if kinds.len() == 1 && first.highest[0] <= 12 => {
            format!("{unit} as {one} or {other} (the values do not tell which)")
        }
        _ => format!("{MIXED}{}", formats.join("; ")),
    };
    (strays * 2 <= dates).then(|| shape + if strays > 0 { STRAYS } else { "" })
}
