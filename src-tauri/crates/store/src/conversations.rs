//! One person's questions, and what came of each.

use std::collections::BTreeMap;

use jiff::Timestamp;
use rusqlite::{Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tablekeep_domain::{Result, TableId};

use crate::columns::{Columns, Json, Time};
use crate::{Db, Personal};

pub type ConversationId = i64;
pub type TurnId = i64;

pub struct StoredConversation {
    pub id: ConversationId,
    pub connection: String,
    pub role: Option<String>,
    pub first_question: String,
    pub last_asked_at: Timestamp,
}

pub struct StoredTurn<Stamp, Outcome> {
    pub id: TurnId,
    pub question: String,
    pub asked_at: Timestamp,
    pub drew_on: BTreeMap<TableId, Stamp>,
    /// `None` once erased.
    pub outcome: Option<Outcome>,
}

/// Tells turns apart. The id alone does not: a restore, by any process, gives it to another turn.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct TurnKey {
    pub id: TurnId,
    pub asked_at: Timestamp,
    pub question: String,
}

const CONVERSATIONS: &str = "
    SELECT conversations.id, connection, role,
           (SELECT question FROM turns WHERE conversation_id = conversations.id ORDER BY id), latest.asked_at
    FROM conversations
    JOIN turns AS latest ON latest.id = (SELECT max(id) FROM turns WHERE conversation_id = conversations.id)";

const THAT_TURN: &str = "id = ? AND asked_at = ? AND question = ?";
const ERASE: &str = "UPDATE turns SET outcome = NULL, drew_on = '{}'";
pub(crate) const DREW_ON_ANY: &str = "EXISTS (SELECT 1 FROM json_each(drew_on) WHERE CAST(key AS INTEGER) IN (SELECT value FROM json_each(?)))";

fn conversation(row: &Row<'_>) -> rusqlite::Result<StoredConversation> {
    Ok(StoredConversation {
        id: row.get(0)?,
        connection: row.get(1)?,
        role: row.get(2)?,
        first_question: row.get(3)?,
        last_asked_at: row.time(4)?,
    })
}

impl Db<'_, Personal> {
    /// The one with the latest question first.
    pub fn conversations(&self) -> Result<Vec<StoredConversation>> {
        self.rows(&format!("{CONVERSATIONS} ORDER BY latest.id DESC"), [], conversation)
    }

    pub fn conversation(&self, id: ConversationId) -> Result<Option<StoredConversation>> {
        self.row(&format!("{CONVERSATIONS} WHERE conversations.id = ?"), [id], conversation)
    }

    pub fn insert_conversation(&self, connection: &str, role: Option<&str>) -> Result<ConversationId> {
        self.insert("INSERT INTO conversations (connection, role) VALUES (?, ?)", params![connection, role])
    }

    /// Returns whether there was one.
    pub fn delete_conversation(&self, id: ConversationId) -> Result<bool> {
        Ok(self.execute("DELETE FROM conversations WHERE id = ?", [id])? > 0)
    }

    /// Oldest first.
    pub fn turns<Stamp: DeserializeOwned, Outcome: DeserializeOwned>(
        &self,
        conversation: ConversationId,
    ) -> Result<Vec<StoredTurn<Stamp, Outcome>>> {
        let sql = "SELECT id, question, asked_at, drew_on, outcome FROM turns WHERE conversation_id = ? ORDER BY id";
        self.rows(sql, [conversation], |row| {
            Ok(StoredTurn {
                id: row.get(0)?,
                question: row.get(1)?,
                asked_at: row.time(2)?,
                drew_on: row.json(3)?,
                outcome: row.json_or_default(4)?,
            })
        })
    }

    pub fn insert_turn(
        &self,
        conversation: ConversationId,
        question: &str,
        at: Timestamp,
        outcome: &impl Serialize,
    ) -> Result<TurnId> {
        self.insert(
            "INSERT INTO turns (conversation_id, question, asked_at, outcome) VALUES (?, ?, ?, ?)",
            params![conversation, question, Time(at), Json(outcome)],
        )
    }

    /// Returns false, and writes nothing, if the turn was deleted, erased or replaced meanwhile.
    pub fn update_turn(
        &self,
        TurnKey { id, asked_at, question }: &TurnKey,
        drew_on: &BTreeMap<TableId, impl Serialize>,
        outcome: &impl Serialize,
    ) -> Result<bool> {
        let sql =
            format!("UPDATE turns SET drew_on = ?, outcome = ? WHERE {THAT_TURN} AND outcome IS NOT NULL");
        Ok(self.execute(&sql, params![Json(drew_on), Json(outcome), id, Time(*asked_at), question])? > 0)
    }

    pub fn erase_turn(&self, TurnKey { id, asked_at, question }: &TurnKey) -> Result<()> {
        self.execute(&format!("{ERASE} WHERE {THAT_TURN}"), params![id, Time(*asked_at), question]).map(drop)
    }

    pub(crate) fn any_turn_drew_on(&self, tables: &[TableId]) -> Result<bool> {
        Ok(self
            .row(&format!("SELECT 1 FROM turns WHERE {DREW_ON_ANY}"), [Json(tables)], |_| Ok(()))?
            .is_some())
    }

    /// Their questions stay.
    pub(crate) fn erase_turns_drawing_on(&self, tables: &[TableId]) -> Result<()> {
        let sql = format!("{ERASE} WHERE {DREW_ON_ANY}");
        self.execute(&sql, [Json(tables)]).map(drop)
    }
}
