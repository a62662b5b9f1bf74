//! How an entry gets onto a review list.

use std::path::Path;

use serde::Serialize;
use tablekeep_domain::Result;
use tablekeep_glossary::{Entry, spelling_key};
use tablekeep_store::{CandidateId, CandidateSource, CandidateStatus, SourceKind, StoredCandidate};
use ts_rs::TS;

use super::approval::make_room;
use super::editor::Editor;
use crate::{Administrator, Session};

const LONGEST_PASSAGE: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "outcome", content = "id", rename_all = "snake_case")]
pub enum Proposal {
    Added(CandidateId),
    /// It was on the list already.
    Waiting(CandidateId),
    /// It was rejected when it came from this source before.
    Rejected,
    /// The glossary has it already, or it was approved when it came from this source before.
    Known,
}

impl Session {
    /// A definition that someone stated goes to their own list only. `said` is their words.
    pub fn propose_term(&self, entry: Entry, said: &str) -> Result<Proposal> {
        let targets = self.link_targets()?;
        let links = entry.links.iter().filter_map(|link| targets.link(&link.connection, &link.table).ok());
        let entry = Entry { links: links.collect(), ..entry }.tidied()?;
        let source = source(SourceKind::Conversation, "", said);
        self.personal.write(|db| {
            if self.person.is_some() {
                make_room(db, &entry)?;
            }
            Editor::of_person(self, db, None).propose(entry, &source)
        })
    }
}

impl Administrator {
    /// An entry that an analyst sent to the organization. Receiving it again changes nothing.
    pub fn suggest_from(&self, entry: Entry, sender: &str) -> Result<Proposal> {
        let (entry, source) = (entry.tidied()?, source(SourceKind::Suggestion, sender, ""));
        self.organization.write(|db| Editor::of_organization(self, db, None).propose(entry, &source))
    }
}

pub(super) fn source(kind: SourceKind, name: &str, passage: &str) -> CandidateSource {
    let passage: String = passage.trim().chars().take(LONGEST_PASSAGE).collect();
    CandidateSource { kind, name: name.to_owned(), passage: Some(passage).filter(|text| !text.is_empty()) }
}

fn was_found(source: &CandidateSource) -> bool {
    matches!(source.kind, SourceKind::Document | SourceKind::Card)
}

/// A person or an imported file is no fixed text: another definition from them is another source.
pub(super) fn came_from(candidate: &StoredCandidate, source: &CandidateSource, entry: &Entry) -> bool {
    let same_statement = match source.kind {
        SourceKind::Suggestion | SourceKind::Import => candidate.proposed.says_the_same_as(entry),
        SourceKind::Conversation => {
            spelling_key(&candidate.proposed.definition) == spelling_key(&entry.definition)
        }
        SourceKind::Document | SourceKind::Card => true,
    };
    let same_name = |old: &CandidateSource| match source.kind {
        // The same row of a file that was moved is still the same row.
        SourceKind::Import => Path::new(&old.name).file_name() == Path::new(&source.name).file_name(),
        _ => old.name == source.name,
    };
    same_statement && candidate.sources.iter().any(|old| old.kind == source.kind && same_name(old))
}

/// Whether an import may correct the candidate: it waits, unedited, and only that very file proposed it.
pub(super) fn is_corrected_by(candidate: &StoredCandidate, source: &CandidateSource) -> bool {
    source.kind == SourceKind::Import
        && candidate.status == CandidateStatus::Pending
        && candidate.entry == candidate.proposed
        && candidate.sources.iter().all(|old| old == source)
}

impl<S> Editor<'_, S> {
    /// `entry` is tidied.
    pub(super) fn propose(&self, entry: Entry, source: &CandidateSource) -> Result<Proposal> {
        let earlier = self.db.candidates_proposed_as(&entry.term)?;
        let repeats =
            |status| earlier.iter().find(|old| old.status == status && came_from(old, source, &entry));
        if repeats(CandidateStatus::Rejected).is_some() {
            return Ok(Proposal::Rejected);
        }
        // A model that words a defined term anew has found nothing, while a person may want it changed.
        let is_defined =
            self.db.term_spelled(&entry.term)?.is_some_and(|term| was_found(source) || term.entry == entry);
        // People's entries come again by themselves, while a file is imported again to bring a term back.
        let was_approved = !matches!(source.kind, SourceKind::Import | SourceKind::Conversation)
            && repeats(CandidateStatus::Approved).is_some();
        if is_defined || was_approved {
            return Ok(Proposal::Known);
        }
        if let Some(old) = repeats(CandidateStatus::Pending) {
            return Ok(Proposal::Waiting(old.id));
        }
        if let Some(old) = earlier.iter().find(|old| is_corrected_by(old, source)) {
            self.db.put_candidate(&StoredCandidate { proposed: entry.clone(), entry, ..old.clone() })?;
            return Ok(Proposal::Waiting(old.id));
        }
        let twin = earlier.into_iter().find(|old| {
            let both_found = was_found(source) && old.sources.iter().all(was_found);
            old.status == CandidateStatus::Pending && (both_found || old.proposed == entry)
        });
        let Some(mut twin) = twin else {
            return self.db.insert_candidate(&entry, source, self.now).map(Proposal::Added);
        };
        if twin.entry == twin.proposed {
            let formula = twin.entry.formula.clone().or(entry.formula.clone());
            let links = [twin.entry.links.as_slice(), &entry.links].concat();
            if let Ok(merged) =
                (Entry { formula, links, ..with_names_of(twin.entry.clone(), &entry) }).tidied()
            {
                (twin.entry, twin.proposed) = (merged.clone(), merged);
                self.db.put_candidate(&twin)?;
            }
        }
        self.db.add_source(twin.id, source)?;
        Ok(Proposal::Waiting(twin.id))
    }
}

/// `entry` with the other's spellings as synonyms, and its misheard forms. What `entry` means stays the same.
pub(super) fn with_names_of(mut entry: Entry, other: &Entry) -> Entry {
    entry.synonyms.extend(other.spellings().cloned());
    entry.misheard.extend(other.misheard.iter().cloned());
    entry
}
