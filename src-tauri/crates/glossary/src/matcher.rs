//! Finds registered spellings in a text. Questions and transcripts differ only in what is registered.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use tablekeep_domain::{Error, Result};

use crate::fold::{Class, Folded};

const SHORTEST_PLURAL_WORD: usize = 4;

pub(crate) struct Matcher<T> {
    automaton: AhoCorasick,
    patterns: Vec<Pattern<T>>,
}

struct Pattern<T> {
    value: T,
    /// What may follow the pattern. The empty ending is the exact spelling; the others are plurals.
    endings: &'static [&'static str],
}

impl<T: Copy> Matcher<T> {
    /// Of equal spellings, the first wins.
    pub fn new<'a>(spellings: impl Iterator<Item = (&'a String, T)>) -> Result<Self> {
        let (mut seen, mut keys, mut patterns) = (HashSet::new(), Vec::new(), Vec::new());
        for (spelling, value) in spellings {
            let folded = Folded::new(spelling);
            if folded.text.is_empty() || !seen.insert(folded.text.clone()) {
                continue;
            }
            let endings: &[&str] = match last_word(&folded) {
                word if word.chars().filter(|c| c.is_alphabetic()).count() < SHORTEST_PLURAL_WORD => &[""],
                word => match word.as_bytes() {
                    [.., b's' | b'x' | b'z'] | [.., b's', b'h'] => &["", "es"],
                    // Batches and epochs, heroes and promos.
                    [.., b'c', b'h'] | [.., b'o'] => &["", "s", "es"],
                    [.., before, b'y'] if !b"aeiou".contains(before) => {
                        keys.push(folded.text[..folded.text.len() - 1].to_owned());
                        patterns.push(Pattern { value, endings: &["ies"] });
                        &[""]
                    }
                    [.., b'a'..=b'z'] => &["", "s"],
                    _ => &[""],
                },
            };
            keys.push(folded.text);
            patterns.push(Pattern { value, endings });
        }
        let automaton = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .prefilter(false)
            .build(keys)
            .map_err(Error::internal)?;
        Ok(Self { automaton, patterns })
    }

    /// Matches from left to right, without overlap, as byte ranges of `text`.
    pub fn find(&self, text: &str) -> impl Iterator<Item = (Range<usize>, T)> {
        let folded = Folded::new(text);
        let mut valid = Vec::new();
        // Every occurrence is tried, so that one that fails a boundary cannot hide a shorter one.
        for hit in self.automaton.find_overlapping_iter(&folded.text) {
            if folded.is_joined(hit.start()) || folded.splits_character(hit.start()) {
                continue;
            }
            for ending in self.patterns[hit.pattern()].endings {
                let end = hit.end() + ending.len();
                if folded.text[hit.end()..].starts_with(ending)
                    && (hit.end()..end).all(|at| folded.is_joined(at))
                    && (!folded.is_joined(end) || folded.origins[end - 1].class == Class::Hangul)
                    && !folded.splits_character(end)
                {
                    valid.push((hit.start(), Reverse(end), !ending.is_empty(), hit.pattern()));
                }
            }
        }
        valid.sort_unstable();
        let mut taken = 0;
        valid.into_iter().filter_map(move |(start, Reverse(end), _, pattern)| {
            if start < taken {
                return None;
            }
            taken = end;
            let range = folded.origins[start].start as usize..folded.origins[end - 1].end as usize;
            Some((range, self.patterns[pattern].value))
        })
    }
}

fn last_word(folded: &Folded) -> &str {
    let start = folded.origins.iter().rposition(|origin| !origin.joined).unwrap_or(0);
    &folded.text[folded.text.floor_char_boundary(start)..]
}
