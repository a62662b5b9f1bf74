//! Verified questions, their marks and their pins.

use std::collections::HashSet;

use rusqlite::{Row, params};
use tablekeep_domain::{ConnectionId, Pin, QuestionId, QuestionMark, Result, TableRecord, VerifiedQuestion};
use tablekeep_glossary::{Entry, spelling_key};

use crate::columns::{Columns, Json, Time, Word, list_or_null};
use crate::{AuditAction, Db, Organization, Signature};

const SELECT: &str = "SELECT id, marks, question FROM questions";

fn read(row: &Row<'_>) -> rusqlite::Result<VerifiedQuestion> {
    Ok(VerifiedQuestion { id: row.get(0)?, marks: row.json_or_default(1)?, ..row.json(2)? })
}

/// Two wordings are the same question exactly when their keys are equal.
pub fn question_key(question: &str) -> String {
    spelling_key(question).trim_end_matches(['?', '.', '!', '。']).to_owned()
}

impl Db<'_, Organization> {
    /// Differs after any change to the questions or their marks.
    pub fn questions_version(&self) -> Result<Option<i64>> {
        self.row("SELECT token FROM questions_version", [], |row| row.get(0))
    }

    pub fn has_questions(&self, connection: ConnectionId) -> Result<bool> {
        let sql = "SELECT 1 FROM questions WHERE connection_id = ? LIMIT 1";
        Ok(self.row(sql, [connection], |_| Ok(()))?.is_some())
    }

    /// Oldest first, with those that wait.
    pub fn questions(&self, connection: ConnectionId) -> Result<Vec<VerifiedQuestion>> {
        self.rows(&format!("{SELECT} WHERE connection_id = ? ORDER BY id"), [connection], read)
    }

    pub fn marked_questions(&self, connection: ConnectionId) -> Result<Vec<VerifiedQuestion>> {
        self.rows(&format!("{SELECT} WHERE connection_id = ? AND marks NOTNULL"), [connection], read)
    }

    pub fn untried_questions(&self, connection: ConnectionId) -> Result<Vec<VerifiedQuestion>> {
        self.rows(
            &format!("{SELECT} WHERE connection_id = ? AND question ->> 'untried' NOTNULL"),
            [connection],
            read,
        )
    }

    pub fn waiting_questions(&self, connection: ConnectionId) -> Result<Vec<VerifiedQuestion>> {
        self.rows(&format!("{SELECT} WHERE connection_id = ? AND waiting"), [connection], read)
    }

    pub fn question(&self, connection: ConnectionId, id: QuestionId) -> Result<Option<VerifiedQuestion>> {
        self.row(&format!("{SELECT} WHERE connection_id = ? AND id = ?"), [connection, id], read)
    }

    /// The approved one comes first. Any others are offers.
    pub fn questions_worded(&self, connection: ConnectionId, text: &str) -> Result<Vec<VerifiedQuestion>> {
        let sql = format!("{SELECT} WHERE connection_id = ? AND key = ? ORDER BY waiting, id");
        self.rows(&sql, params![connection, question_key(text)], read)
    }

    /// One whose id is 0 gets a new id.
    pub fn put_question(&self, connection: ConnectionId, question: &VerifiedQuestion) -> Result<QuestionId> {
        let id = Some(question.id).filter(|id| *id != 0);
        let inserted = self.insert(
            "INSERT INTO questions VALUES (?1, ?2, ?3, ?4, ?5, ?6)
             ON CONFLICT DO UPDATE SET key = ?3, waiting = ?4, marks = ?5, question = ?6",
            params![
                id,
                connection,
                question_key(&question.draft.question),
                question.approval.is_none(),
                list_or_null(&question.marks),
                Json(question)
            ],
        )?;
        Ok(id.unwrap_or(inserted))
    }

    pub fn put_marks(&self, id: QuestionId, marks: &[QuestionMark]) -> Result<()> {
        self.execute("UPDATE questions SET marks = ? WHERE id = ?", params![list_or_null(marks), id])
            .map(drop)
    }

    pub fn delete_question(&self, id: QuestionId) -> Result<()> {
        self.execute("DELETE FROM questions WHERE id = ?", [id]).map(drop)
    }

    /// For a follower's copy.
    pub fn clear_questions(&self) -> Result<()> {
        self.execute("DELETE FROM questions", []).map(drop)
    }

    pub fn considered_causes(&self, connection: ConnectionId) -> Result<HashSet<String>> {
        let sql = "SELECT key FROM considered_causes WHERE connection_id = ?";
        Ok(self.rows(sql, [connection], |row| row.get(0))?.into_iter().collect())
    }

    pub fn put_considered_causes(&self, connection: ConnectionId, keys: &HashSet<String>) -> Result<()> {
        self.execute("DELETE FROM considered_causes WHERE connection_id = ?", [connection])?;
        let sql = "INSERT INTO considered_causes SELECT ?, value FROM json_each(?)";
        self.execute(sql, params![connection, Json(keys)]).map(drop)
    }

    pub fn pin(&self, question: QuestionId) -> Result<Option<Pin>> {
        self.row("SELECT pin FROM pins WHERE question_id = ?", [question], |row| row.json(0))
    }

    pub fn pins(&self, connection: ConnectionId) -> Result<Vec<(QuestionId, Pin)>> {
        let sql = "SELECT question_id, pin FROM pins CROSS JOIN questions ON id = question_id WHERE connection_id = ?";
        self.rows(sql, [connection], |row| Ok((row.get(0)?, row.json(1)?)))
    }

    pub fn put_pin(&self, question: QuestionId, pin: Option<&Pin>) -> Result<()> {
        match pin {
            Some(pin) => self.execute("REPLACE INTO pins VALUES (?, ?)", params![question, Json(pin)]),
            None => self.execute("DELETE FROM pins WHERE question_id = ?", [question]),
        }
        .map(drop)
    }

    /// Pins hold these tables' values, and an offer's SQL may.
    pub(crate) fn forget_pins_and_offers(&self, tables: &[TableRecord]) -> Result<()> {
        let ids: Vec<_> = tables.iter().map(|table| table.id).collect();
        self.execute(
            "DELETE FROM pins WHERE EXISTS (
                 SELECT 1 FROM json_each(pin, '$.tables') WHERE value IN (SELECT value FROM json_each(?)))",
            [Json(&ids)],
        )?;
        for connection in self.connections()? {
            for offer in self.waiting_questions(connection.id)? {
                for used in &offer.basis.tables {
                    if self.table_named(connection.id, &used.name)?.is_some_and(|own| ids.contains(&own.id)) {
                        self.delete_question(offer.id)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// The log shows a question as it shows a term, with its SQL for the formula.
    pub fn append_question_audit(
        &self,
        Signature { at, actor, via }: &Signature,
        action: AuditAction,
        subject: &str,
        [before, after]: [Option<Entry>; 2],
    ) -> Result<()> {
        self.execute(
            "INSERT INTO audit (at, actor, action, subject, via, before, after) VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![Time(*at), actor, Word(action), subject, via, before.map(Json), after.map(Json)],
        )
        .map(drop)
    }
}
