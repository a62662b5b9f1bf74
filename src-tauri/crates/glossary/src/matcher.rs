//! Finds registered spellings in a text. Questions and transcripts differ only in what is registered.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::iter::successors;
use std::ops::Range;

use crate::fold::{Class, Folded};

const SHORTEST_PLURAL_WORD: usize = 4;

/// A sorted list, since a command that matches one question would spend most of its time building an automaton.
pub(crate) struct Matcher<T> {
    /// In order of key.
    patterns: Vec<Pattern<T>>,
}

struct Pattern<T> {
    key: String,
    /// The place of the nearest earlier pattern whose key opens this one's.
    opening: Option<usize>,
    /// Its spelling's place among those given.
    rank: usize,
    value: T,
    /// What may follow the pattern. The empty ending is the exact spelling; the others are plurals.
    endings: &'static [&'static str],
}

impl<T: Copy> Matcher<T> {
    /// Of equal spellings, the first wins.
    pub fn new<'a>(spellings: impl Iterator<Item = (&'a String, T)>) -> Self {
        let (mut seen, mut patterns) = (HashSet::new(), Vec::new());
        for (rank, (spelling, value)) in spellings.enumerate() {
            let pattern = |key, endings| Pattern { key, opening: None, rank, value, endings };
            let folded = Folded::new(spelling);
            if folded.text.is_empty() || !seen.insert(folded.text.clone()) {
                continue;
            }
            let endings: &'static [&str] = match last_word(&folded) {
                word if word.chars().filter(|c| c.is_alphabetic()).count() < SHORTEST_PLURAL_WORD => &[""],
                word => match word.as_bytes() {
                    [.., b's' | b'x' | b'z'] | [.., b's', b'h'] => &["", "es"],
                    // Batches and epochs, heroes and promos.
                    [.., b'c', b'h'] | [.., b'o'] => &["", "s", "es"],
                    [.., before, b'y'] if !b"aeiou".contains(before) => {
                        patterns.push(pattern(folded.text[..folded.text.len() - 1].to_owned(), &["ies"][..]));
                        &[""]
                    }
                    [.., b'a'..=b'z'] => &["", "s"],
                    _ => &[""],
                },
            };
            patterns.push(pattern(folded.text, endings));
        }
        patterns.sort_by(|a, b| a.key.cmp(&b.key));
        for at in 1..patterns.len() {
            let opening = openings(&patterns[..at], &patterns[at].key).next();
            patterns[at].opening = opening;
        }
        Self { patterns }
    }

    /// Matches from left to right, without overlap, as byte ranges of `text`.
    pub fn find(&self, text: &str) -> impl Iterator<Item = (Range<usize>, T)> {
        Self::find_in([self], text).map(|(range, _, value)| (range, value))
    }

    /// As one matcher with all their spellings, in this order, would. Each match says whose it is.
    pub fn find_in<const N: usize>(
        matchers: [&Self; N],
        text: &str,
    ) -> impl Iterator<Item = (Range<usize>, usize, T)> {
        let folded = Folded::new(text);
        let mut valid = Vec::new();
        // Every occurrence is tried, so that one that fails a boundary cannot hide a shorter one.
        let starts = folded.text.char_indices().map(|(start, _)| start);
        for start in starts.filter(|start| !folded.is_joined(*start) && !folded.splits_character(*start)) {
            let rest = &folded.text[start..];
            for (whose, Self { patterns }) in matchers.into_iter().enumerate() {
                let earlier = patterns.partition_point(|pattern| pattern.key.as_str() <= rest);
                for place in openings(&patterns[..earlier], rest) {
                    let Pattern { key, rank, endings, .. } = &patterns[place];
                    for ending in *endings {
                        let end = start + key.len() + ending.len();
                        if rest[key.len()..].starts_with(ending)
                            && (start + key.len()..end).all(|at| folded.is_joined(at))
                            && (!folded.is_joined(end) || folded.origins[end - 1].class == Class::Hangul)
                            && !folded.splits_character(end)
                        {
                            valid.push((start, Reverse(end), !ending.is_empty(), whose, *rank, place));
                        }
                    }
                }
            }
        }
        valid.sort_unstable();
        let mut taken = 0;
        valid.into_iter().filter_map(move |(start, Reverse(end), _, whose, _, place)| {
            if start < taken {
                return None;
            }
            taken = end;
            let range = folded.origins[start].start as usize..folded.origins[end - 1].end as usize;
            Some((range, whose, matchers[whose].patterns[place].value))
        })
    }
}

/// The places of the patterns whose keys open `text`, longest first, among those that sort no later than it. Each
/// of them opens the last one too.
fn openings<'a, T>(earlier: &'a [Pattern<T>], text: &'a str) -> impl Iterator<Item = usize> {
    successors(earlier.len().checked_sub(1), move |place| earlier[*place].opening)
        .filter(move |place| text.starts_with(&earlier[*place].key))
}

fn last_word(folded: &Folded) -> &str {
    let start = folded.origins.iter().rposition(|origin| !origin.joined).unwrap_or(0);
    &folded.text[folded.text.floor_char_boundary(start)..]
}
