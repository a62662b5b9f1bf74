use jiff::Timestamp;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};
use tablekeep_domain::{Result, TableId};
use tablekeep_glossary::{Entry, spelling_key};
use ts_rs::TS;

use super::TermId;
use crate::columns::{Columns, Json, Time, Word};
use crate::{Db, Organization};

/// No id is on both lists: their files count from different starts, in steps of two.
pub type CandidateId = i64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CandidateStatus {
    Pending,
    Approved,
    Rejected,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "CandidateSourceKind")]
pub enum SourceKind {
    Document,
    Card,
    Import,
    Conversation,
    Suggestion,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct CandidateSource {
    pub kind: SourceKind,
    /// A path, `connection/table`, or the sender. Empty for a conversation.
    pub name: String,
    pub passage: Option<String>,
}

/// What approving or merging did to the glossary, for undo.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Applied {
    pub term: TermId,
    pub before: Option<Entry>,
    pub after: Entry,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StoredCandidate {
    pub id: CandidateId,
    pub status: CandidateStatus,
    pub at: Timestamp,
    pub entry: Entry,
    /// The entry before any reviewer edited it.
    pub proposed: Entry,
    pub applied: Option<Applied>,
    pub sources: Vec<CandidateSource>,
}

const SELECT: &str = "
    SELECT id, status, at, entry, proposed, applied,
           (SELECT '[' || group_concat(source) || ']' FROM candidate_sources WHERE candidate_id = id)
    FROM candidates";

fn read(row: &Row<'_>) -> rusqlite::Result<StoredCandidate> {
    Ok(StoredCandidate {
        id: row.get(0)?,
        status: row.word(1)?,
        at: row.time(2)?,
        entry: row.json(3)?,
        proposed: row.json(4)?,
        applied: row.json_or_default(5)?,
        sources: row.json_or_default(6)?,
    })
}

impl<S> Db<'_, S> {
    /// Oldest first.
    pub fn candidates(&self, status: CandidateStatus) -> Result<Vec<StoredCandidate>> {
        self.rows(&format!("{SELECT} WHERE status = ? ORDER BY id"), [Word(&status)], read)
    }

    pub fn pending_count(&self) -> Result<u32> {
        let sql = "SELECT count(*) FROM candidates WHERE status = 'pending'";
        Ok(self.row(sql, [], |row| row.get(0))?.unwrap_or_default())
    }

    pub fn candidate(&self, id: CandidateId) -> Result<Option<StoredCandidate>> {
        self.row(&format!("{SELECT} WHERE id = ?"), [id], read)
    }

    /// Those that were proposed under this term, decided or not.
    pub fn candidates_proposed_as(&self, term: &str) -> Result<Vec<StoredCandidate>> {
        self.rows(&format!("{SELECT} WHERE key = ? ORDER BY id"), [spelling_key(term)], read)
    }

    pub fn insert_candidate(
        &self,
        entry: &Entry,
        source: &CandidateSource,
        at: Timestamp,
    ) -> Result<CandidateId> {
        let id = self.insert(
            "INSERT INTO candidates (id, key, at, entry, proposed)
             VALUES ((SELECT seq + 2 FROM sqlite_sequence WHERE name = 'candidates'), ?1, ?2, ?3, ?3)",
            params![spelling_key(&entry.term), Time(at), Json(entry)],
        )?;
        self.add_source(id, source).map(|()| id)
    }

    pub fn add_source(&self, id: CandidateId, source: &CandidateSource) -> Result<()> {
        self.execute("INSERT INTO candidate_sources VALUES (?, ?)", params![id, Json(source)]).map(drop)
    }

    pub fn delete_candidate(&self, id: CandidateId) -> Result<()> {
        self.execute("DELETE FROM candidates WHERE id = ?", [id]).map(drop)
    }

    /// Decided or not, oldest first.
    pub fn all_candidates(&self) -> Result<Vec<StoredCandidate>> {
        self.rows(&format!("{SELECT} ORDER BY id"), [], read)
    }

    /// Saves all but its sources.
    pub fn put_candidate(&self, candidate: &StoredCandidate) -> Result<()> {
        let StoredCandidate { id, status, entry, proposed, applied, .. } = candidate;
        self.execute(
            "UPDATE candidates SET status = ?, entry = ?, proposed = ?, applied = ? WHERE id = ?",
            params![Word(status), Json(entry), Json(proposed), applied.as_ref().map(Json), id],
        )
        .map(drop)
    }
}

impl Db<'_, Organization> {
    pub fn mark_drawing_on(&self, id: CandidateId, table: TableId) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO candidate_tables VALUES (?, ?)", [id, table]).map(drop)
    }

    pub fn delete_candidates_drawing_on(&self, table: TableId) -> Result<()> {
        let sql = "DELETE FROM candidates WHERE id IN (SELECT candidate_id FROM candidate_tables WHERE table_id = ?)";
        self.execute(sql, [table]).map(drop)
    }
}
