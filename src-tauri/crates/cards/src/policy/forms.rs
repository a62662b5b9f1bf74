//! How one value is written, as far as that makes it harmless.

use crate::names::among;

/// Too short to be anybody's.
pub fn is_short(value: &str) -> bool {
    let value = value.trim();
    let is_capitals = !value.contains(|c: char| c.is_lowercase());
    value.chars().count() <= 1
        || value.is_ascii() && value.len() <= if is_capitals { 4 } else { 2 }
        || among!(value.to_ascii_lowercase(), "yes true false off none null n/a unknown")
}

/// A number, a flag, a time or a span, as a server prints it.
pub fn is_figure(value: &str) -> bool {
    // As in `2024-01-05 09:30:00 Asia/Seoul`.
    let is_zone = |zone: &str| {
        let area = zone.split_once('/').map_or(zone, |(area, _)| area);
        among!(
            area,
            "Africa America Antarctica Arctic Asia Atlantic Australia Europe Indian Pacific Etc US Canada GMT CET EET WET Japan Singapore"
        )
    };
    let zoned = value.rsplit_once(' ').filter(|(time, zone)| time.contains(':') && is_zone(zone));
    let value = zoned.map_or(value, |(time, _)| time);
    let mut words = value.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    is_short(value)
        || words.all(|word| {
            among!(word, "T Z e E UTC BC AM PM NaN Inf Infinity infinity empty year years mon mons day days")
        })
}

/// A few words, none of which mixes letters and digits as a key or a password does.
pub fn is_written_as_code(value: &str) -> bool {
    let is_mixed = |word: &str| {
        let digits: Vec<bool> = word.chars().map(|c| c.is_ascii_digit()).collect();
        let turns = digits.windows(2).filter(|pair| pair[0] != pair[1]).count();
        digits.len() >= 8 && turns >= 3
    };
    value.chars().count() <= 64
        && value.split_whitespace().count() <= 6
        && !value.split(|c: char| !c.is_alphanumeric()).any(is_mixed)
}

/// Up to three words of letters, not capitalized as a full name is.
pub fn is_plain_word(value: &str) -> bool {
    let is_named = value.contains(char::is_lowercase) && value.chars().skip(1).any(char::is_uppercase);
    value.len() <= 20
        && value.split(' ').count() <= 3
        && value.chars().all(|c| c.is_alphabetic() || " _-".contains(c))
        && !is_named
}
