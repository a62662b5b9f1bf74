//! What is held of the documents.

use serde::{Deserialize, Serialize};

use crate::links::Links;
use crate::lists::Lists;

/// A stem's place in the vocabulary. Phrases are numbered after the stems.
pub(crate) type Term = u32;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Posting {
    pub document: u32,
    /// That of the best place where the document has the term, in hundredths.
    pub weight: u8,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Table {
    pub schema: usize,
    pub name: String,
    /// As a question would be compared with it.
    pub folded_name: String,
    pub name_terms: usize,
    /// Each name ends in a NUL.
    pub columns: String,
    pub joins: Vec<usize>,
    pub deprecated: bool,
    /// Its place among the index's families.
    pub family: Option<usize>,
}

impl Table {
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.columns.split_terminator('\0')
    }
}

/// Holds the names of tables and columns, and of other texts only their terms.
#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    pub(crate) tables: Vec<Table>,
    /// Empty for the tables that have none.
    pub(crate) schemas: Vec<String>,
    /// Documents, by schema.
    pub(crate) members: Lists<usize>,
    /// The documents of each table that many schemas have.
    pub(crate) families: Lists<usize>,
    pub(crate) links: Links,
    pub(crate) vocabulary: Vocabulary,
    /// Two terms that are adjacent in a name, the smaller first. Sorted.
    pub(crate) phrases: Vec<(Term, Term)>,
    /// By term.
    pub(crate) postings: Lists<Posting>,
}

impl Index {
    /// Raise it when the same documents would be indexed otherwise, so that no stored index is taken for current.
    pub const FORMAT: u32 = 2;

    pub(crate) fn phrase(&self, a: Term, b: Term) -> Option<Term> {
        let at = self.phrases.binary_search(&(a.min(b), a.max(b))).ok()?;
        Some((self.vocabulary.starts.len() + at) as Term)
    }
}

/// Stems in order, in one text, so that one scan finds those that hold a word.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Vocabulary {
    /// A line for each.
    text: String,
    starts: Vec<u32>,
}

impl Vocabulary {
    pub fn of_sorted<'a>(stems: impl Iterator<Item = &'a str>) -> Self {
        let mut vocabulary = Self::default();
        for stem in stems {
            vocabulary.starts.push(vocabulary.text.len() as u32);
            vocabulary.text.extend([stem, "\n"]);
        }
        vocabulary
    }

    pub fn stems(&self) -> impl Iterator<Item = &str> {
        self.text.split_terminator('\n')
    }

    fn stem_at(&self, start: u32) -> &str {
        self.text[start as usize..].split('\n').next().unwrap_or_default()
    }

    fn first_from(&self, stem: &str) -> usize {
        self.starts.partition_point(|start| self.stem_at(*start) < stem)
    }

    pub fn term(&self, stem: &str) -> Option<Term> {
        self.beginning(stem).next().filter(|(_, found)| *found == stem).map(|(term, _)| term)
    }

    pub fn beginning<'a>(&'a self, opening: &'a str) -> impl Iterator<Item = (Term, &'a str)> {
        let first = self.first_from(opening);
        let stems = self.starts[first..].iter().map(|start| self.stem_at(*start));
        (first as Term..).zip(stems).take_while(move |(_, stem)| stem.starts_with(opening))
    }

    /// Each stem that holds `part`, with what comes before it and after it there.
    pub fn holding<'a>(&'a self, part: &'a str) -> impl Iterator<Item = (Term, &'a str, &'a str)> {
        self.text.match_indices(part).map(move |(at, _)| {
            let term = self.starts.partition_point(|start| *start as usize <= at) - 1;
            let before = &self.text[self.starts[term] as usize..at];
            (term as Term, before, self.stem_at((at + part.len()) as u32))
        })
    }
}
