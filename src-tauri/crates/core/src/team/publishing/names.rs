//! Comments, meanings and notes are prose, and prose can name a table that a role must not hear of.

use std::collections::HashSet;

use aho_corasick::{AhoCorasick, MatchKind};
use tablekeep_domain::{Error, Result, TableName};

use crate::team::format::PublishedTable;

pub(in crate::team) const WITHHELD: &str = "[withheld]";
/// A shorter name is a word of any sentence by chance.
const SHORTEST_NAME: usize = 3;

pub(super) struct OutsideNames {
    finder: AhoCorasick,
    /// The finder's first patterns are the role's own names, so that none is cut up for a shorter one in it.
    inside: usize,
}

impl OutsideNames {
    pub fn new(inside: &[TableName], outside: &[TableName]) -> Result<Self> {
        let spellings = |names: &[TableName]| -> HashSet<String> {
            let both = names.iter().flat_map(|name| [name.table.clone(), name.to_string()]);
            both.filter(|name| name.len() >= SHORTEST_NAME).map(|name| name.to_ascii_lowercase()).collect()
        };
        let inside = if outside.is_empty() { HashSet::new() } else { spellings(inside) };
        let outside = spellings(outside);
        let finder = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .match_kind(MatchKind::LeftmostLongest)
            .build(inside.iter().chain(outside.difference(&inside)))
            .map_err(Error::internal)?;
        Ok(Self { finder, inside: inside.len() })
    }

    /// A name that is also one of `columns` gives nothing away, and stays.
    pub fn redact(&self, text: &mut String, columns: &[String]) {
        let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let found = self.finder.find_iter(text.as_str()).filter(|found| {
            found.pattern().as_usize() >= self.inside
                && !text[..found.start()].ends_with(in_word)
                && !text[found.end()..].starts_with(in_word)
                && !columns.iter().any(|column| column.eq_ignore_ascii_case(&text[found.range()]))
        });
        for found in found.collect::<Vec<_>>().into_iter().rev() {
            text.replace_range(found.range(), WITHHELD);
        }
    }

    pub fn redact_table(&self, table: &mut PublishedTable) {
        let PublishedTable { card, edits, notes, .. } = table;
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
