//! What a typed question loads.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::Serialize;
use ts_rs::TS;

use crate::matcher::Matcher;
use crate::near::{Phrases, longer_word};
use crate::{Entry, GlossaryScope};

/// The approved entries of one glossary, ready to match.
pub struct Glossary {
    entries: Vec<Entry>,
    matcher: Matcher<usize>,
    phrases: OnceLock<Phrases>,
}

/// What one person's questions are matched against. On the same spelling the organization's entry wins.
pub struct Glossaries {
    pub organization: Arc<Glossary>,
    pub personal: Arc<Glossary>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mention<'a> {
    /// Bytes of the question as it was typed.
    pub range: Range<usize>,
    pub scope: GlossaryScope,
    pub entry: &'a Entry,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Loaded<'a> {
    /// Each entry's first mention, in order.
    pub entries: Vec<Mention<'a>>,
    /// How many more entries matched than the cap allows.
    pub dropped: usize,
}

/// A piece of a question, for highlighting. The pieces join up to the whole question.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "QuestionSegment")]
pub struct Segment {
    pub text: String,
    pub term: Option<String>,
    pub scope: Option<GlossaryScope>,
}

fn spellings(entries: &[Entry]) -> impl Iterator<Item = (&String, usize)> {
    entries
        .iter()
        .enumerate()
        .flat_map(|(index, entry)| entry.spellings().map(move |spelling| (spelling, index)))
}

impl Glossary {
    pub fn new(entries: Vec<Entry>) -> Arc<Self> {
        let matcher = Matcher::new(spellings(&entries));
        Arc::new(Self { matcher, phrases: OnceLock::new(), entries })
    }

    fn near(&self, question: &str) -> impl Iterator<Item = &Entry> {
        let phrases = self.phrases.get_or_init(|| Phrases::new(spellings(&self.entries)));
        phrases.scattered_in(question).into_iter().map(|index| &self.entries[index])
    }
}

impl Glossaries {
    pub fn new(organization: Vec<Entry>, personal: Vec<Entry>) -> Self {
        Self { organization: Glossary::new(organization), personal: Glossary::new(personal) }
    }

    /// Every mention, repeats included, from left to right.
    pub fn mentions(&self, question: &str) -> impl Iterator<Item = Mention<'_>> {
        let both =
            [(GlossaryScope::Organization, &*self.organization), (GlossaryScope::Personal, &*self.personal)];
        let found = Matcher::find_in(both.map(|(_, glossary)| &glossary.matcher), question);
        found.map(move |(range, whose, index)| {
            let (scope, glossary) = both[whose];
            Mention { range, scope, entry: &glossary.entries[index] }
        })
    }

    /// The first `cap` entries that the question mentions.
    pub fn load(&self, question: &str, cap: usize) -> Loaded<'_> {
        let (mut entries, mut dropped) = (Vec::<Mention>::new(), HashSet::new());
        for mention in self.mentions(question) {
            if entries.iter().any(|loaded| std::ptr::eq(loaded.entry, mention.entry)) {
                continue;
            }
            if entries.len() < cap {
                entries.push(mention);
            } else {
                dropped.insert(std::ptr::from_ref(mention.entry));
            }
        }
        Loaded { entries, dropped: dropped.len() }
    }

    /// The entry that has exactly this term or synonym.
    pub fn spelled(&self, spelling: &str) -> Option<Mention<'_>> {
        self.mentions(spelling.trim()).find(|mention| mention.range == (0..spelling.trim().len()))
    }

    /// The entries whose words all occur in the question, in another order.
    pub fn near(&self, question: &str) -> impl Iterator<Item = &Entry> {
        self.organization.near(question).chain(self.personal.near(question))
    }

    /// The longer Korean word that a term starts, if the question mentions it in no other way.
    pub fn only_start_of<'q>(&self, question: &'q str, entry: &Entry) -> Option<&'q str> {
        let own = self.mentions(question).filter(|mention| std::ptr::eq(mention.entry, entry));
        own.map(|mention| longer_word(question, mention.range)).collect::<Option<Vec<_>>>()?.pop()
    }

    pub fn segments(&self, question: &str) -> Vec<Segment> {
        let plain = |text: &str| Segment { text: text.to_owned(), term: None, scope: None };
        let (mut segments, mut done) = (Vec::new(), 0);
        for Mention { range, scope, entry } in self.mentions(question) {
            segments.push(plain(&question[done..range.start]));
            done = range.end;
            let term = Some(entry.term.clone());
            segments.push(Segment { text: question[range].to_owned(), term, scope: Some(scope) });
        }
        segments.push(plain(&question[done..]));
        segments.retain(|segment| !segment.text.is_empty());
        segments
    }
}
