//! A served person has no window, so their host asks them about each change to their own glossary.

use tablekeep_domain::{Error, ErrorCode, Result};
use tablekeep_glossary::Entry;
use tablekeep_store::{CandidateId, CandidateStatus, Db, Personal, StoredCandidate, Term};

use super::editor::Editor;
use crate::Session;

const MOST_CANDIDATES: usize = 200;
const MOST_ENTRIES: usize = 1_000;

/// A question for the person, and what their yes would do.
#[derive(Clone)]
pub struct Approval {
    pub question: String,
    /// The entry that goes, as the question shows it.
    old: Option<Term>,
    /// Absent where the entry is only removed.
    candidate: Option<CandidateId>,
}

fn described(entry: &Entry) -> String {
    let tables: Vec<_> =
        entry.links.iter().map(|link| format!("{}/{}", link.connection, link.table)).collect();
    let fields = [
        ("Term", entry.term.clone()),
        ("Also called", entry.synonyms.join(", ")),
        ("Tables", tables.join(", ")),
        ("Formula", entry.formula.clone().unwrap_or_default()),
        ("Definition", entry.definition.clone()),
    ];
    // A model wrote them, and must not start a line that passes for another field.
    let line = |(name, text): (&str, String)| {
        format!("{name}: {}", text.split_whitespace().collect::<Vec<_>>().join(" "))
    };
    fields.into_iter().filter(|(_, text)| !text.is_empty()).map(line).collect::<Vec<_>>().join("\n")
}

/// Nobody can edit or clear a served person's list, so a new wording takes the old one's place, and the oldest go.
pub(super) fn make_room(db: &Db<'_, Personal>, entry: &Entry) -> Result<()> {
    let reworded = db.candidates_proposed_as(&entry.term)?.into_iter().filter(|old| old.proposed != *entry);
    let oldest = db.all_candidates()?.into_iter().rev().skip(MOST_CANDIDATES - 1);
    reworded.chain(oldest).try_for_each(|old| db.delete_candidate(old.id))
}

impl Session {
    /// For the candidate that waits under this term.
    pub(crate) fn approval_of(&self, term: &str) -> Result<Option<Approval>> {
        self.personal.read(|db| {
            let mut proposed = db.candidates_proposed_as(term)?.into_iter();
            let Some(StoredCandidate { id, entry, .. }) =
                proposed.rfind(|one| one.status == CandidateStatus::Pending)
            else {
                return Ok(None);
            };
            let old = db.term_spelled(&entry.term)?;
            if let Some((spelling, other)) = db.clash(old.as_ref().map(|old| old.id), &entry)? {
                return Err(Entry::clash(spelling, &other.entry.term));
            }
            if old.is_none() && db.terms()?.len() >= MOST_ENTRIES {
                let message = format!("The user's glossary has {MOST_ENTRIES} entries, which is the limit.");
                return Err(Error::new(ErrorCode::TooLarge, message).remedy("Remove some first."));
            }
            let replaced = old.as_ref().map(|old| format!("\n\nIt replaces:\n{}", described(&old.entry)));
            let question = format!(
                "Add this to your own glossary? Your assistant will then count by it.\n\n{}{}",
                described(&entry),
                replaced.unwrap_or_default()
            );
            Ok(Some(Approval { question, old, candidate: Some(id) }))
        })
    }

    pub(crate) fn removal_of(&self, term: &str) -> Result<Approval> {
        let old = self.personal.read(|db| db.term_spelled(term))?;
        let old = old.ok_or_else(|| {
            Error::invalid("The definition is empty, and the user has no such term to remove.")
        })?;
        let question = format!("Remove this from your own glossary?\n\n{}", described(&old.entry));
        Ok(Approval { question, old: Some(old), candidate: None })
    }

    /// Takes the person's answer, never a model's. Returns what to tell the model.
    pub fn settle(&self, approval: &Approval, is_approved: bool) -> Result<&'static str> {
        self.personal.write(|db| {
            let editor = Editor::of_person(self, db, None);
            let candidate = approval.candidate.map(|id| editor.pending(id)).transpose().map_err(|error| {
                if error.code == ErrorCode::NotFound { changed_meanwhile() } else { error }
            })?;
            if !is_approved {
                let rejected =
                    candidate.map(|one| StoredCandidate { status: CandidateStatus::Rejected, ..one });
                rejected.iter().try_for_each(|rejected| db.put_candidate(rejected))?;
                return Ok("The user said no, so their glossary is as it was.");
            }
            if let Some(old) = &approval.old {
                db.term(old.id)?.filter(|now| now.entry == old.entry).ok_or_else(changed_meanwhile)?;
                editor.remove(old)?;
            }
            let Some(StoredCandidate { id, entry, .. }) = candidate else {
                return Ok("The user removed it from their glossary.");
            };
            editor.save(None, entry)?;
            db.delete_candidate(id).map(|()| "The user approved it. It is in their own glossary now.")
        })
    }
}

fn changed_meanwhile() -> Error {
    Error::new(ErrorCode::Conflict, "That term changed while the user was being asked, so nothing was done.")
        .remedy("Propose it again.")
}
