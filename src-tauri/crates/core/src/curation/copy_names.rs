//! What a table's name says of its being a copy of another.

use jiff::civil::Date;
use tablekeep_domain::split_words;

const COPY_WORDS: &str = "bak bk bkp bkup backup backups old copy orig original prev previous tmp temp save saved \
    legacy deprecated obsolete unused zz zzz 백업 복사본";

/// What a name has besides its original's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Mark {
    /// As in `orders_bak2`, `orders_old_20240131` and `copy_of_orders`.
    Word,
    /// As in `orders_20240131`.
    Day,
    /// A month or a year.
    Period,
}

pub(super) fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    split_words(name, |word| words.push(word.to_lowercase()));
    words
}

pub(super) fn is_copy_word(word: &str) -> bool {
    COPY_WORDS.split_whitespace().any(|known| known == word)
}

/// The names that the original may have, the longest first.
pub(super) fn originals(name: &[String]) -> impl Iterator<Item = (&[String], Mark)> {
    let splits = (1..name.len()).map(|at| name.split_at(at));
    let marked = splits.clone().rev().chain(splits.map(|(mark, rest)| (rest, mark)));
    let is_marked =
        |stem: &[String]| stem.first().into_iter().chain(stem.last()).any(|word| is_copy_word(word));
    marked.filter_map(move |(stem, added)| Some((stem, mark(added).filter(|_| !is_marked(stem))?)))
}

fn mark(added: &[String]) -> Option<Mark> {
    let is_number = |word: &String| word.bytes().all(|byte| byte.is_ascii_digit());
    if !added.iter().all(|word| is_number(word) || is_copy_word(word) || word == "of") {
        return None;
    }
    if added.iter().any(|word| is_copy_word(word)) {
        return Some(Mark::Word);
    }
    let digits = added.concat();
    let is_date = |digits: String| {
        (digits.starts_with("19") || digits.starts_with("20")) && Date::strptime("%Y%m%d", digits).is_ok()
    };
    match digits.len() {
        4 => is_date(format!("{digits}0101")).then_some(Mark::Period),
        6 if is_date(format!("{digits}01")) => Some(Mark::Period),
        6 => is_date(format!("20{digits}")).then_some(Mark::Day),
        8 | 12 | 14 => is_date(digits[..8].to_owned()).then_some(Mark::Day),
        _ => None,
    }
}
