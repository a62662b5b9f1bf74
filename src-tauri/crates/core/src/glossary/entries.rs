//! Listing and editing the two glossaries.

use serde::Serialize;
use tablekeep_domain::{Connection, Error, ErrorCode, Result, TableName};
use tablekeep_glossary::{Entry, GlossaryScope, Link};
use tablekeep_store::{AuditRow, Term, TermId};
use ts_rs::TS;

use super::link_targets::LinkTargets;
use super::{LinkState, UsableLink};
use crate::impact::doubts_of_term;
use crate::lookup::{as_published, connection_named};
use crate::{Administrator, Owner};

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct TermRow {
    pub id: TermId,
    pub scope: GlossaryScope,
    pub term: String,
    pub definition: String,
    pub formula: Option<String>,
    pub synonyms: Vec<String>,
    pub misheard: Vec<String>,
    pub links: Vec<LinkState>,
    pub owner: Option<String>,
    pub missing_columns: Vec<String>,
    /// The tables that lack them, where other linked tables have them.
    pub missing_only_from: Vec<UsableLink>,
    /// All that is wrong with its formula, each as a sentence.
    pub problems: Vec<String>,
    /// How changes may have outdated its formula, until that is edited or confirmed.
    pub doubts: Vec<String>,
    /// Its formula is prose, so nothing of it is checked.
    pub unchecked: bool,
    /// For a personal entry, the organization's term that questions load in its place.
    pub overridden_by: Option<String>,
}

impl TermRow {
    pub fn missed_links(&self) -> impl Iterator<Item = &LinkState> {
        self.links.iter().filter(|link| link.is_missed())
    }

    pub fn entry(&self) -> Entry {
        let link =
            |link: &LinkState| Link { connection: link.connection.clone(), table: link.name.to_string() };
        Entry {
            term: self.term.clone(),
            definition: self.definition.clone(),
            formula: self.formula.clone(),
            synonyms: self.synonyms.clone(),
            misheard: self.misheard.clone(),
            owner: self.owner.clone(),
            links: self.links.iter().map(link).collect(),
        }
    }
}

/// Counts of the organization's terms that link to one connection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, TS)]
pub struct TermAttention {
    pub total: u32,
    pub link_unavailable: u32,
    pub column_missing: u32,
    /// Those with another problem, or in doubt after a change.
    pub to_review: u32,
}

impl Owner {
    /// In alphabetical order.
    pub fn glossary(&self, scope: GlossaryScope) -> Result<Vec<TermRow>> {
        let mut terms = reading!(self, scope, |db| db.terms())?;
        terms.sort_by_cached_key(|term| term.entry.term.to_lowercase());
        self.term_rows(scope, terms)
    }

    /// By its term or a synonym, compared as the matcher compares.
    pub fn term(&self, scope: GlossaryScope, spelling: &str) -> Result<TermRow> {
        let term = reading!(self, scope, |db| db.term_spelled(spelling))?.ok_or_else(|| no_term(spelling))?;
        self.term_row(&*self.link_targets()?, scope, term)
    }

    pub fn add_term(&self, scope: GlossaryScope, entry: Entry) -> Result<TermRow> {
        let targets = self.link_targets()?;
        let term =
            editing!(self, scope, None, |editor| editor.save(None, targets.with_checked_links(entry, &[])?))?;
        self.term_row(&targets, scope, term)
    }

    /// `before` is the entry as the person saw it, so that one edit never silently undoes another.
    pub fn edit_term(
        &self,
        scope: GlossaryScope,
        id: TermId,
        before: &Entry,
        entry: Entry,
    ) -> Result<TermRow> {
        let targets = self.link_targets()?;
        let spelled = |entry: &Entry| {
            let links: Vec<_> = entry.links.iter().map(|link| targets.state(entry, link)).collect();
            (Entry { links: Vec::new(), ..entry.clone() }, links)
        };
        let term = editing!(self, scope, None, |editor| {
            let old = editor.term(id)?;
            if spelled(&old.entry) != spelled(before) {
                let message = format!("\"{}\" was changed while you were editing it.", old.entry.term);
                return Err(
                    Error::new(ErrorCode::Conflict, message).remedy("Open it again, then repeat your edit.")
                );
            }
            editor.save(Some(&old), targets.with_checked_links(entry, &old.entry.links)?)
        })?;
        self.term_row(&targets, scope, term)
    }

    pub fn remove_term(&self, scope: GlossaryScope, id: TermId) -> Result<()> {
        editing!(self, scope, None, |editor| editor.remove(&editor.term(id)?))
    }

    /// The columns that a formula over these tables can name.
    pub fn linked_columns(&self, links: &[Link]) -> Result<Vec<String>> {
        let (targets, mut columns) = (self.link_targets()?, Vec::new());
        for table in links.iter().filter_map(|link| targets.table(link)) {
            columns.extend_from_slice(self.known_columns(table)?.unwrap_or_default());
        }
        columns.sort_unstable();
        columns.dedup();
        Ok(columns)
    }

    /// From both glossaries.
    pub fn terms_of_table(&self, connection: &str, table: &TableName) -> Result<Vec<TermRow>> {
        let mut rows = Vec::new();
        for scope in [GlossaryScope::Organization, GlossaryScope::Personal] {
            for entry in reading!(self, scope, |db| db.entries_linked_to(connection, table))? {
                rows.push(self.term(scope, &entry.term)?);
            }
        }
        Ok(rows)
    }

    /// The organization's terms that link to it, or that a change to it has put in doubt.
    pub(crate) fn terms_of_connection(&self, connection: &Connection) -> Result<Vec<TermRow>> {
        let terms = self.organization.read(|db| {
            let mut terms = db.terms_linked_to_connection(&connection.name)?;
            for doubt in db.term_doubts(connection.id)? {
                terms.extend(db.term(doubt.term)?);
            }
            for name in as_published(db, connection)?.iter().flat_map(|own| &own.doubted_terms) {
                terms.extend(db.term_spelled(name)?);
            }
            terms.sort_by_key(|term| term.id);
            terms.dedup();
            Ok(terms)
        })?;
        self.term_rows(GlossaryScope::Organization, terms)
    }

    pub fn terms_needing_attention(&self, connection: &str) -> Result<TermAttention> {
        let mut counts = TermAttention::default();
        for row in
            self.terms_of_connection(&self.organization.read(|db| connection_named(db, connection))?)?
        {
            let unavailable = row.missed_links().any(|link| link.connection == connection);
            let missing = !row.missing_columns.is_empty();
            let to_review = !missing && row.problems.len() + row.doubts.len() > 0;
            counts.total += u32::from(unavailable || missing || to_review);
            counts.link_unavailable += u32::from(unavailable);
            counts.column_missing += u32::from(missing);
            counts.to_review += u32::from(to_review);
        }
        Ok(counts)
    }

    fn term_rows(&self, scope: GlossaryScope, terms: Vec<Term>) -> Result<Vec<TermRow>> {
        let row = |term| self.term_row(&*self.link_targets()?, scope, term);
        // Each formula would otherwise map and unmap stacks of its own, which takes longer than reading it.
        tablekeep_sql::with_deep_stack(|| terms.into_iter().map(row).collect())
    }

    fn term_row(&self, targets: &LinkTargets, scope: GlossaryScope, term: Term) -> Result<TermRow> {
        let (overriding, mut doubts) = self.organization.read(|db| match scope {
            GlossaryScope::Personal => Ok((db.term_spelled(&term.entry.term)?, Vec::new())),
            GlossaryScope::Organization => Ok((None, doubts_of_term(db, &term)?)),
        })?;
        let Term { id, entry } = term;
        if scope == GlossaryScope::Organization && targets.is_published_in_doubt(&entry.term) {
            doubts.push("Your administrator has not reviewed it since a table changed.".to_owned());
        }
        let missing = self.missing_columns(targets, &entry)?;
        Ok(TermRow {
            id,
            scope,
            problems: missing.sentence().into_iter().chain(self.formula_problems(&entry)?).collect(),
            doubts,
            unchecked: entry
                .formula
                .as_deref()
                .is_some_and(|formula| tablekeep_sql::formula_columns(formula, None).is_none()),
            missing_columns: missing.columns,
            missing_only_from: missing.only_from,
            links: entry.links.iter().map(|link| targets.state(&entry, link)).collect(),
            overridden_by: overriding.map(|term| term.entry.term),
            term: entry.term,
            definition: entry.definition,
            formula: entry.formula,
            synonyms: entry.synonyms,
            misheard: entry.misheard,
            owner: entry.owner,
        })
    }
}

impl Administrator {
    /// Says that its formula is still right, in spite of the changes that put it in doubt.
    pub fn confirm_term(&self, id: TermId) -> Result<()> {
        self.organization.write(|db| db.confirm_term(id))
    }

    /// Newest first.
    pub fn audit(&self) -> Result<Vec<AuditRow>> {
        self.organization.read(|db| db.audit())
    }
}

pub(super) fn no_term(spelling: &str) -> Error {
    Error::not_found(format!("This glossary has no entry named \"{spelling}\"."))
        .remedy("See its entries with `tablekeep glossary list`, and add --personal for your own.")
}
