//! What stands against one verified question, from what is stored. No SQL is parsed or run for it.

use std::collections::HashMap;

use tablekeep_domain::{Result, TableName, TableRecord, TermUse, VerifiedQuestion};
use tablekeep_glossary::Entry;
use tablekeep_store::{Db, Organization};

use super::questions::digest;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Doubt {
    pub(crate) broken: bool,
    pub(crate) reason: String,
}

/// Differs when the term means something else. Its synonyms, links and owner may change freely.
pub(crate) fn meaning_digest(entry: &Entry) -> String {
    digest(&(&entry.definition, &entry.formula))
}

pub(crate) struct Doubts<'a> {
    db: &'a Db<'a, Organization>,
    /// The present digest of each term that was looked up.
    terms: HashMap<String, Option<String>>,
}

impl<'a> Doubts<'a> {
    pub(crate) fn new(db: &'a Db<'a, Organization>) -> Self {
        Self { db, terms: HashMap::new() }
    }

    /// A break hides the lesser doubts. Otherwise they are all told, since one approval answers them all.
    pub(crate) fn of<'t>(
        &mut self,
        question: &VerifiedQuestion,
        record: impl Fn(&TableName) -> Option<&'t TableRecord>,
    ) -> Result<Option<Doubt>> {
        if let Some(untried) = &question.untried {
            return Ok(Some(Doubt { broken: untried.broken, reason: untried.reason.clone() }));
        }
        let mut found: Vec<_> =
            question.marks.iter().map(|mark| (mark.broken, mark.reason.clone())).collect();
        for used in &question.basis.terms {
            let name = &used.name;
            match self.digest_now(used)? {
                None if used.is_called => found.push((
                    true,
                    format!("It uses the term \"{name}\", which is no longer in the glossary."),
                )),
                Some(now) if *now != used.digest => {
                    found.push((false, format!("The term \"{name}\" was edited after it was approved.")))
                }
                _ => {}
            }
        }
        for used in question.basis.tables.iter().filter(|used| !used.was_deprecated) {
            if record(&used.name).is_some_and(|table| table.deprecated) {
                found.push((false, format!("It reads {}, which is deprecated.", used.name.table)));
            }
        }
        let doubt = if question.approval.is_none() {
            let by = question.offered_by.as_ref().map(|name| format!(" by {name}")).unwrap_or_default();
            Some(format!("It was offered{by}, and waits for approval."))
        } else if question.draft.pinned {
            match self.db.pin(question.id)? {
                None => {
                    Some("Its pinned result was erased with the values of a table that it reads.".to_owned())
                }
                Some(pin) => (pin.movement().map(|how| format!("Its pinned result moved: {how}.")))
                    .or(pin.failure.map(|why| format!("Its pinned result could not be checked. {why}"))),
            }
        } else {
            None
        };
        found.extend(doubt.map(|reason| (false, reason)));
        let (broken, mut reasons) = (found.iter().any(|(broken, _)| *broken), Vec::new());
        for (_, reason) in found.into_iter().filter(|(own, _)| *own == broken) {
            reasons.extend((!reasons.contains(&reason)).then_some(reason));
        }
        Ok((!reasons.is_empty()).then(|| Doubt { broken, reason: reasons.join(" ") }))
    }

    pub(super) fn calls_edited_term(&mut self, question: &VerifiedQuestion) -> Result<bool> {
        let mut called = question.basis.terms.iter().filter(|used| used.is_called);
        called.try_fold(false, |found, used| Ok(found || self.digest_now(used)? != Some(&used.digest)))
    }

    fn digest_now(&mut self, used: &TermUse) -> Result<Option<&String>> {
        if !self.terms.contains_key(&used.name) {
            let now = self.db.term_spelled(&used.name)?.map(|term| meaning_digest(&term.entry));
            self.terms.insert(used.name.clone(), now);
        }
        Ok(self.terms[&used.name].as_ref())
    }
}
