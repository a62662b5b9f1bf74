//! How a stand-in is written, as in `Person_k3f9x2b7`.
//!
//! It is random, so that one from an earlier run or a miscopied one never means somebody else. Letters and digits
//! take turns, so that no table or value is taken for one.

use std::ops::Range;

const PREFIX: &str = "Person_";
const LETTERS: &[u8] = b"bcdfghjkmnpqrstvwxz";
const DIGITS: &[u8] = b"23456789";
const CODE_LENGTH: usize = 8;

fn alphabet(place: usize) -> &'static [u8] {
    [LETTERS, DIGITS][place % 2]
}

pub(super) fn fresh() -> String {
    let mut random = uuid::Uuid::new_v4().as_u128();
    let code = (0..CODE_LENGTH).map(alphabet).map(|choices| {
        let choice = choices[(random % choices.len() as u128) as usize];
        random /= choices.len() as u128;
        char::from(choice)
    });
    PREFIX.chars().chain(code).collect()
}

/// What a text starts with.
enum Start {
    /// A stand-in of so many bytes.
    Whole(usize),
    /// All of the text, which may become one.
    Part,
    Other,
}

/// Models change its letter case, and escape its underscore in Markdown.
fn start_of(text: &[u8]) -> Start {
    let mut at = 0;
    for place in 0..PREFIX.len() + CODE_LENGTH {
        at += usize::from(place == PREFIX.len() - 1 && text.get(at) == Some(&b'\\'));
        let Some(byte) = text.get(at).map(u8::to_ascii_lowercase) else { return Start::Part };
        let fits = match PREFIX.as_bytes().get(place) {
            Some(expected) => expected.to_ascii_lowercase() == byte,
            None => alphabet(place - PREFIX.len()).contains(&byte),
        };
        if !fits {
            return Start::Other;
        }
        at += 1;
    }
    Start::Whole(at)
}

/// Where each is written, with its usual spelling.
pub(crate) fn stand_ins_in(text: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    text.match_indices(['P', 'p']).filter_map(move |(start, _)| match start_of(&text.as_bytes()[start..]) {
        Start::Whole(length) => {
            let end = start + length;
            Some((start..end, format!("{PREFIX}{}", text[end - CODE_LENGTH..end].to_ascii_lowercase())))
        }
        Start::Part | Start::Other => None,
    })
}

/// The length of the text without an end that more text could make a stand-in of.
pub(super) fn settled(text: &str) -> usize {
    let from = stand_ins_in(text).last().map_or(0, |(found, _)| found.end);
    (from..text.len())
        .find(|at| matches!(start_of(&text.as_bytes()[*at..]), Start::Part))
        .unwrap_or(text.len())
}

/// The parts must be in order, and apart.
pub(crate) fn with_replaced(text: &str, parts: impl IntoIterator<Item = (Range<usize>, String)>) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for (part, replacement) in parts {
        result.extend([&text[done..part.start], &replacement]);
        done = part.end;
    }
    result + &text[done..]
}
