//! The glossary as one asker's queries see it: terms by name, on the tables that they can use.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tablekeep_domain::{ErrorCode, Result, TableName};
use tablekeep_glossary::Entry;
use tablekeep_review::{Formula, Glossary, TableFacts, Term, terms_used};
use tablekeep_sql::Tables;

use super::missing::MissingColumns;
use crate::Session;
use crate::reach::{Reach, WITHHELD, table_facts};

/// A follower's entry links this in place of a table whose column its formula needs.
pub(crate) const WITHHELD_COLUMNS: &str = "[withheld columns]";
/// And this in place of a table of its role that is unavailable.
pub(crate) const WITHHELD_UNAVAILABLE: &str = "[unavailable]";

pub(crate) struct Binding<'a> {
    session: &'a Session,
    reach: &'a Reach,
    facts: Mutex<HashMap<TableName, Option<Arc<TableFacts>>>>,
}

impl<'a> Binding<'a> {
    /// `live` holds the tables that were read just now. Others go by their cards.
    pub(crate) fn new(session: &'a Session, reach: &'a Reach, live: &[TableFacts]) -> Self {
        let facts = live.iter().map(|facts| (facts.name.clone(), Some(Arc::new(facts.clone()))));
        Self { session, reach, facts: Mutex::new(facts.collect()) }
    }

    pub(crate) fn term_of(&self, entry: &Entry) -> Term {
        let here = entry.links.iter().filter(|link| link.connection == self.reach.connection.name);
        let may_matter = |is_first| {
            entry.formula.as_ref().is_some_and(|formula| Formula::may_rest_on_link(formula, is_first))
        };
        let unusable = here.clone().position(|link| self.reach.linked(&link.table).is_none());
        // A follower's entry has this link in place of those that it may not know of.
        let unusable = entry.links.iter().any(|link| link.connection == WITHHELD).then_some(0).or(unusable);
        let is_misread = self.is_misread(entry).unwrap_or(true);
        Term {
            lacks_tables: is_misread || unusable.is_some_and(|place| may_matter(place == 0)),
            name: entry.term.clone(),
            spellings: entry.spellings().cloned().collect(),
            formula: entry.formula.clone(),
            tables: here
                .filter(|_| !is_misread)
                .filter_map(|link| self.reach.linked(&link.table))
                .map(|table| table.name.clone())
                .collect(),
        }
    }

    /// Whether the linked tables that are usable would lend a column of the same name for one that is not.
    fn is_misread(&self, entry: &Entry) -> Result<bool> {
        let here = entry.links.iter().filter(|link| link.connection == self.reach.connection.name);
        for link in here.filter(|link| self.reach.linked(&link.table).is_none()) {
            let targets = self.session.link_targets()?;
            if self.session.organization.read(|db| targets.is_misread_without(db, entry, link))? {
                return Ok(true);
            }
        }
        Ok(entry.links.iter().any(|link| link.connection == WITHHELD && link.table == WITHHELD_COLUMNS))
    }

    pub(crate) fn formula(&self, term: Term, preferred: &[TableName]) -> Result<Option<Formula>> {
        Formula::read(term, self.reach.dialect(), self, preferred)
    }
}

impl Tables for Binding<'_> {
    fn named(&self, table: &str) -> Vec<TableName> {
        self.reach.called(table).map(|table| table.name.clone()).collect()
    }

    fn columns(&self, table: &TableName) -> Vec<String> {
        self.facts(table)
            .iter()
            .flat_map(|facts| &facts.card.columns)
            .map(|column| column.name.clone())
            .collect()
    }
}

impl Glossary for Binding<'_> {
    fn database(&self) -> &str {
        &self.reach.connection.settings.address.database
    }

    fn term(&self, name: &str) -> Option<Term> {
        Some(self.term_of(&self.session.entry_spelled(name).ok()??))
    }

    fn facts(&self, name: &TableName) -> Option<Arc<TableFacts>> {
        let read = || {
            let table = self.reach.named(name)?;
            self.session
                .organization
                .read(|db| table_facts(db, self.reach, table, &table.changes))
                .ok()
                .map(Arc::new)
        };
        self.facts.lock().entry(name.clone()).or_insert_with(read).clone()
    }
}

impl Session {
    /// On the same spelling the organization's entry wins.
    pub(crate) fn entry_spelled(&self, spelling: &str) -> Result<Option<Entry>> {
        let term = match self.organization.read(|db| db.term_spelled(spelling))? {
            None => self.personal.read(|db| db.term_spelled(spelling))?,
            found => found,
        };
        Ok(term.map(|term| term.entry))
    }

    /// What is wrong with a formula besides its own missing columns, each as a sentence.
    pub(super) fn formula_problems(&self, entry: &Entry) -> Result<Vec<String>> {
        let (mut problems, mut entries, mut at) = (Vec::new(), vec![entry.clone()], 0);
        while let Some(user) = entries.get(at).cloned() {
            for name in terms_used(user.formula.as_deref().unwrap_or_default()) {
                match self.entry_spelled(&name)? {
                    None => problems.push(format!("The glossary has no term \"{name}\".")),
                    Some(used) if used.term == entry.term => {
                        problems.push("It is defined by way of itself.".into())
                    }
                    Some(used) if entries.iter().any(|seen| seen.term == used.term) => {}
                    Some(used) => {
                        let MissingColumns { columns, .. } = self.missing_for(&used)?.0;
                        problems.extend(columns.iter().map(|column| {
                            format!("\"{}\", which it uses, lacks the column {column}.", used.term)
                        }));
                        entries.push(used);
                    }
                }
            }
            at += 1;
        }
        let mut connections: Vec<_> =
            entries.iter().flat_map(|own| &own.links).map(|link| &link.connection).collect();
        connections.sort_unstable();
        connections.dedup();
        let is_explained = !problems.is_empty();
        // A link outlives its connection, and a role may not reach it.
        for reach in connections
            .into_iter()
            .filter(|_| entry.formula.is_some())
            .filter_map(|connection| self.reach(connection).ok())
        {
            let binding = Binding::new(self, &reach, &[]);
            let found = match binding.formula(binding.term_of(entry), &[]) {
                Ok(Some(formula)) => {
                    formula.problems(&binding, &reach.connection.settings.options.allowed_functions)
                }
                // What is missing has a mark of its own.
                Err(error) if error.code != ErrorCode::NotFound && !is_explained => vec![error.message],
                _ => Vec::new(),
            };
            let new: Vec<_> = found.into_iter().filter(|problem| !problems.contains(problem)).collect();
            problems.extend(new);
        }
        Ok(problems)
    }
}
