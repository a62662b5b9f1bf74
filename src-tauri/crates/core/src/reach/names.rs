//! Comments, meanings and notes are prose, and prose can name a table that a role must not hear of.

use std::collections::BTreeSet;

use aho_corasick::{AhoCorasick, MatchKind};
use tablekeep_domain::{Error, Result, TableName, is_mention};

use super::Shown;

pub(crate) const WITHHELD: &str = "[withheld]";

pub(super) struct OutsideNames {
    finder: AhoCorasick,
    /// The finder's first patterns are the role's own names, so that none is cut up for a shorter one in it.
    inside: usize,
}

impl OutsideNames {
    pub fn new(inside: &[TableName], outside: &[TableName]) -> Result<Self> {
        let spellings = |names: &[TableName]| -> BTreeSet<String> {
            names.iter().flat_map(|name| [lowered(&name.table), lowered(&name.to_string())]).collect()
        };
        let inside = if outside.is_empty() { BTreeSet::new() } else { spellings(inside) };
        let outside = spellings(outside);
        let finder = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .build(inside.iter().chain(outside.difference(&inside)))
            .map_err(Error::internal)?;
        Ok(Self { finder, inside: inside.len() })
    }

    /// A name that is also one of `columns` gives nothing away, and stays.
    pub fn redact(&self, text: &mut String, columns: &[String]) {
        let searched = lowered(text);
        let found = self.finder.find_iter(&searched).filter(|found| {
            found.pattern().as_usize() >= self.inside
                && is_mention(&searched, found.range())
                && !columns.iter().any(|column| lowered(column) == searched[found.range()])
        });
        for found in found.collect::<Vec<_>>().into_iter().rev() {
            text.replace_range(found.range(), WITHHELD);
        }
    }

    pub fn redact_table(&self, table: &mut Shown) {
        let Shown { card, edits, notes, .. } = table;
        let columns: Vec<String> = card.columns.iter().map(|column| column.name.clone()).collect();
        let prose = [&mut card.comment, &mut card.meaning, &mut card.structure_only, &mut edits.description]
            .into_iter()
            .chain(card.columns.iter_mut().flat_map(|column| [&mut column.comment, &mut column.meaning]))
            .chain(edits.columns.values_mut().map(|edit| &mut edit.description))
            .flatten()
            .chain(&mut card.search_words)
            .chain(notes.iter_mut().map(|note| &mut note.text));
        prose.for_each(|text| self.redact(text, &columns));
        card.search_words.retain(|word| !word.contains(WITHHELD));
    }
}

/// Passes every text, plain or inside JSON, from which one of these names could be redacted, and some others.
pub(super) fn mention_test<'a>(names: impl Iterator<Item = &'a str>) -> Result<impl Fn(&str) -> bool> {
    let spellings = names.map(lowered).flat_map(|name| {
        let quoted = serde_json::Value::from(name.as_str()).to_string();
        [quoted[1..quoted.len() - 1].to_owned(), name]
    });
    let finder = AhoCorasick::new(spellings.collect::<BTreeSet<_>>()).map_err(Error::internal)?;
    Ok(move |text: &str| finder.is_match(&lowered(text)))
}

/// Leaves every character at its byte offset.
fn lowered(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars()
        .map(|c| c.to_lowercase().next().filter(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c))
        .collect()
}
