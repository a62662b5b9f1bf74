//! What `export` and `apply` remember.

use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tablekeep_domain::Result;

use crate::columns::{Columns, Json, Time, Word};
use crate::{AuditAction, Db, Organization, Signature};

impl Db<'_, Organization> {
    pub fn agreements<T: DeserializeOwned>(&self) -> Result<Vec<(String, T)>> {
        self.rows("SELECT key, agreement FROM agreements", [], |row| Ok((row.get(0)?, row.json(1)?)))
    }

    /// A key stays with the connection that it was first stored under.
    pub fn put_agreement(
        &self,
        key: &str,
        connection: Option<&str>,
        agreement: &impl Serialize,
    ) -> Result<()> {
        let sql = "INSERT INTO agreements VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET agreement = ?3";
        self.execute(sql, params![key, connection, Json(agreement)]).map(drop)
    }

    pub fn waiting_decisions<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        self.rows("SELECT decision FROM waiting_decisions", [], |row| row.json(0))
    }

    pub fn take_waiting_decisions<T: DeserializeOwned>(&self, connection: &str) -> Result<Vec<T>> {
        let sql = "DELETE FROM waiting_decisions WHERE connection = ? RETURNING decision";
        self.rows(sql, [connection], |row| row.json(0))
    }

    /// `None` deletes it.
    pub fn put_waiting_decision(
        &self,
        connection: &str,
        key: &str,
        decision: Option<&impl Serialize>,
    ) -> Result<()> {
        match decision {
            Some(decision) => self.execute(
                "REPLACE INTO waiting_decisions VALUES (?, ?, ?)",
                params![connection, key, Json(decision)],
            ),
            None => self
                .execute("DELETE FROM waiting_decisions WHERE connection = ? AND key = ?", [connection, key]),
        }
        .map(drop)
    }

    /// For a change that has no row of its own kind.
    pub fn append_plain_audit(
        &self,
        Signature { at, actor, via }: &Signature,
        action: AuditAction,
        subject: &str,
    ) -> Result<()> {
        let sql = "INSERT INTO audit (at, actor, action, subject, via) VALUES (?, ?, ?, ?, ?)";
        self.execute(sql, params![Time(*at), actor, Word(action), subject, via]).map(drop)
    }

    /// Runs `write`, then takes back all that it wrote.
    pub fn rehearse<T>(&self, write: impl FnOnce() -> Result<T>) -> Result<T> {
        self.execute("SAVEPOINT rehearsal", [])?;
        let result = write()?;
        self.execute("ROLLBACK TO rehearsal", []).map(|_| result)
    }
}
