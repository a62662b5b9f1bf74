use jiff::Timestamp;
use rusqlite::params;
use serde::{Deserialize, Serialize};
use tablekeep_domain::{ConnectionId, FlagChange, Result};
use tablekeep_glossary::Entry;
use ts_rs::TS;

use crate::columns::{Columns, Json, Time, Word};
use crate::{Db, Organization, Signature};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum AuditAction {
    Add,
    Edit,
    Delete,
    /// A change to a column's flags.
    Flag,
    /// A join was declared.
    Declare,
    /// A join was rejected.
    Reject,
    /// Either of those was taken back.
    Withdraw,
    /// A signal was accepted.
    Accept,
    /// A table was deprecated, or got another replacement.
    Deprecate,
    /// A table was said not to be deprecated.
    Keep,
    /// A question was approved as it stood.
    Approve,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct AuditRow {
    pub id: i64,
    #[ts(type = "string")]
    pub at: Timestamp,
    pub actor: String,
    pub action: AuditAction,
    /// The term, the column as `connection/table.column`, the join as `connection/table.column = table.column`, or
    /// the table as `connection/table → replacement`.
    pub subject: String,
    /// How it came about when not by a direct edit, as in "import of terms.csv".
    pub via: Option<String>,
    pub before: Option<Entry>,
    pub after: Option<Entry>,
    pub flags: Option<FlagChange>,
}

impl Db<'_, Organization> {
    /// Newest first.
    pub fn audit(&self) -> Result<Vec<AuditRow>> {
        let sql =
            "SELECT id, at, actor, action, subject, via, before, after, flags FROM audit ORDER BY id DESC";
        self.rows(sql, [], |row| {
            Ok(AuditRow {
                id: row.get(0)?,
                at: row.time(1)?,
                actor: row.get(2)?,
                action: row.word(3)?,
                subject: row.get(4)?,
                via: row.get(5)?,
                before: row.json_or_default(6)?,
                after: row.json_or_default(7)?,
                flags: row.json_or_default(8)?,
            })
        })
    }

    pub fn append_table_audit(
        &self,
        Signature { at, actor, via }: &Signature,
        action: AuditAction,
        connection: ConnectionId,
        subject: &str,
        flags: Option<&FlagChange>,
    ) -> Result<()> {
        self.execute(
            "INSERT INTO audit (at, actor, action, subject, via, flags)
             SELECT ?, ?, ?, name || '/' || ?, ?, ? FROM connections WHERE id = ?",
            params![Time(*at), actor, Word(action), subject, via, flags.map(Json), connection],
        )
        .map(drop)
    }

    pub fn append_audit(
        &self,
        at: Timestamp,
        actor: &str,
        via: Option<&str>,
        before: Option<&Entry>,
        after: Option<&Entry>,
    ) -> Result<()> {
        let (action, subject) = match (before, after) {
            (None, Some(entry)) => (AuditAction::Add, entry),
            (Some(_), Some(entry)) => (AuditAction::Edit, entry),
            (Some(entry), None) => (AuditAction::Delete, entry),
            (None, None) => return Ok(()),
        };
        self.execute(
            "INSERT INTO audit (at, actor, action, subject, via, before, after) VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![Time(at), actor, Word(action), subject.term, via, before.map(Json), after.map(Json)],
        )
        .map(drop)
    }
}
