//! The organization's terms that can concern one connection, indexed without parsing a formula.

use std::collections::{BTreeSet, HashMap};

use tablekeep_domain::{Result, TableName, VerifiedQuestion};
use tablekeep_glossary::{Entry, spelling_key};
use tablekeep_review::terms_used;
use tablekeep_store::{Db, Organization};

use crate::views::names_in;

pub(super) struct Terms {
    /// The terms, then any verified questions, each as an entry whose formula is its SQL.
    pub(super) entries: Vec<Entry>,
    pub(super) first_question: usize,
    /// Places in `entries`, by each link and each word of a whole query, in lower case.
    by_table: HashMap<String, Vec<usize>>,
    /// Places of the formulas that may call TERM, by the key of each text that they quote.
    by_quote: HashMap<String, Vec<usize>>,
}

impl Terms {
    pub(super) fn read(
        db: &Db<'_, Organization>,
        connection: &str,
        questions: &[VerifiedQuestion],
    ) -> Result<Self> {
        let mut entries = db.entries()?;
        entries.retain_mut(|entry| {
            let is_unlinked = entry.links.is_empty();
            entry.links.retain(|link| link.connection == connection);
            is_unlinked || !entry.links.is_empty()
        });
        let first_question = entries.len();
        entries.extend(questions.iter().map(|question| Entry {
            // No formula can call it by this name.
            term: format!("\0{}", question.id),
            formula: question.approval.is_some().then(|| question.draft.sql.clone()),
            ..Entry::default()
        }));
        let (mut by_table, mut by_quote) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (place, entry) in entries.iter().enumerate() {
            let formula = entry.formula.as_deref().unwrap_or_default().to_lowercase();
            let words = if formula.contains("from") { names_in(&formula) } else { Default::default() };
            let links = entry.links.iter().map(|link| link.table.to_lowercase());
            for name in links.chain(words.into_iter().map(str::to_owned)) {
                by_table.entry(name).or_default().push(place);
            }
            if formula.contains("term") {
                for quoted in formula.replace("''", "\0").split(['\'', '"']) {
                    by_quote.entry(spelling_key(&quoted.replace('\0', "'"))).or_default().push(place);
                }
            }
        }
        Ok(Self { entries, first_question, by_table, by_quote })
    }

    /// Those that may read the table itself. A term reads the tables of the terms that it uses, too.
    pub(super) fn near(&self, table: &TableName) -> BTreeSet<usize> {
        let named = table.spellings().filter_map(|name| self.by_table.get(&name.to_lowercase()));
        let (mut due, mut found): (Vec<usize>, _) = (named.flatten().copied().collect(), BTreeSet::new());
        while let Some(place) = due.pop() {
            if found.insert(place) {
                due.extend(self.quoting(place));
            }
        }
        found
    }

    fn quoting(&self, place: usize) -> impl Iterator<Item = usize> {
        let spellings = self.entries[place].spellings().filter(|_| !self.by_quote.is_empty());
        spellings.filter_map(|name| self.by_quote.get(&spelling_key(name))).flatten().copied()
    }

    /// Those whose formulas call this one through TERM.
    pub(super) fn users(&self, place: usize) -> impl Iterator<Item = usize> {
        self.quoting(place).filter(move |&user| {
            let used = terms_used(self.entries[user].formula.as_deref().unwrap_or_default());
            used.iter().any(|name| {
                self.entries[place].spellings().any(|own| spelling_key(own) == spelling_key(name))
            })
        })
    }

    /// Its formula has the column's name, or it joins its tables on keys that it need not name.
    pub(super) fn may_use(&self, place: usize, column: &str) -> bool {
        // A name with a quote in it is written otherwise in SQL.
        let column = column.split(['"', '`']).next().unwrap_or_default().to_lowercase();
        let Entry { formula, links, .. } = &self.entries[place];
        formula.as_ref().is_some_and(|formula| links.len() > 1 || formula.to_lowercase().contains(&column))
    }
}
