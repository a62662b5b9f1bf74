//! A follower's copy. Its rows are written as they were published, with no history of their own.

use jiff::Timestamp;
use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tablekeep_domain::{
    ConnectionId, Join, Note, PublishedSource, Result, TableId, TableKind, TableName, TableRecord,
};

use super::Digests;
use crate::columns::{Columns, Json, Time, Word, list_or_null, schema_of};
use crate::{Db, HistoryEntry, Organization};

/// A note that a follower added, edited or deleted, and that the team does not know of yet.
#[derive(Clone, Debug)]
pub struct UnsentNote {
    pub id: String,
    pub table_id: TableId,
    pub connection: String,
    pub table: TableName,
    /// Absent once deleted.
    pub text: Option<String>,
}

impl Db<'_, Organization> {
    pub fn followed_digests(&self) -> Result<Digests> {
        let rows = self.rows("SELECT key, digest FROM followed_items", [], |row| row.try_into())?;
        Ok(rows.into_iter().collect())
    }

    pub fn followed_item<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        self.row("SELECT body FROM followed_items WHERE key = ?", [key], |row| row.json(0))
    }

    /// Those whose key starts with `prefix`.
    pub fn followed_items<T: DeserializeOwned>(&self, prefix: &str) -> Result<Vec<T>> {
        let sql = "SELECT body FROM followed_items WHERE key >= ?1 AND key < ?1 || '~' ORDER BY key";
        self.rows(sql, [prefix], |row| row.json(0))
    }

    pub fn put_followed_item(&self, key: &str, digest: &str, body: &str) -> Result<()> {
        self.execute(
            "INSERT INTO followed_items VALUES (?1, ?2, NULL, ?3) ON CONFLICT DO UPDATE SET digest = ?2, body = ?3",
            [key, digest, body],
        )
        .map(drop)
    }

    pub fn delete_followed_item(&self, key: &str) -> Result<()> {
        self.execute("DELETE FROM followed_items WHERE key = ?", [key]).map(drop)
    }

    pub fn unreadable<T: DeserializeOwned + Default>(&self, key: &str) -> Result<T> {
        let sql = "SELECT unreadable FROM followed_items WHERE key = ?";
        Ok(self.row(sql, [key], |row| row.json_or_default(0))?.unwrap_or_default())
    }

    pub fn put_unreadable(&self, key: &str, unreadable: &impl Serialize) -> Result<()> {
        self.execute("UPDATE followed_items SET unreadable = ? WHERE key = ?", params![Json(unreadable), key])
            .map(drop)
    }

    pub fn put_published_source(&self, id: ConnectionId, source: &PublishedSource) -> Result<()> {
        self.execute("UPDATE connections SET published = ? WHERE id = ?", params![Json(source), id]).map(drop)
    }

    pub fn copy_check_times(
        &self,
        id: ConnectionId,
        verified_at: Option<Timestamp>,
        checked_at: Option<Timestamp>,
    ) -> Result<()> {
        let sql = "UPDATE connections SET verified_at = ?, checked_at = ? WHERE id = ?";
        self.execute(sql, params![verified_at.map(Time), checked_at.map(Time), id]).map(drop)
    }

    pub fn clear_unverified(&self, id: ConnectionId) -> Result<()> {
        self.execute("UPDATE connections SET unverified = NULL WHERE id = ? AND unverified NOT NULL", [id])
            .map(drop)
    }

    pub fn table_named(&self, connection: ConnectionId, name: &TableName) -> Result<Option<TableRecord>> {
        let sql = "SELECT id FROM tables WHERE connection_id = ? AND schema = ? AND name = ?";
        let id = self.row(sql, params![connection, schema_of(name), name.table], |row| row.get(0))?;
        id.map_or(Ok(None), |id| self.table(id))
    }

    /// Finds or adds the table's row, and gives its id and the version for its next card.
    pub fn copy_table_row(
        &self,
        connection: ConnectionId,
        name: &TableName,
        kind: TableKind,
    ) -> Result<(TableId, i64)> {
        let claimed = self.row(
            "INSERT INTO tables (connection_id, schema, name, kind, column_count, structure) VALUES (?, ?, ?, ?, 0, 0)
             ON CONFLICT DO UPDATE SET kind = excluded.kind RETURNING id, card_version + 1",
            params![connection, schema_of(name), name.table, Word(kind)],
            |row| row.try_into(),
        )?;
        claimed.ok_or_else(|| tablekeep_domain::Error::internal("a table was not stored"))
    }

    /// Adds a table's row under the id that it had in an earlier copy.
    pub fn reinstate_table(
        &self,
        connection: ConnectionId,
        name: &TableName,
        kind: TableKind,
        id: TableId,
        card_version: i64,
    ) -> Result<()> {
        self.execute(
            "INSERT OR IGNORE INTO tables (id, connection_id, schema, name, kind, card_version, column_count, structure)
             VALUES (?, ?, ?, ?, ?, ?, 0, 0)",
            params![id, connection, schema_of(name), name.table, Word(kind), card_version],
        )
        .map(drop)
    }

    pub fn copy_joins(&self, table: TableId, joins: &[(TableId, &Join)]) -> Result<()> {
        self.execute("DELETE FROM joins WHERE table_id = ?", [table])?;
        joins.iter().try_for_each(|(target, join)| {
            self.execute("INSERT INTO joins VALUES (?, ?, ?)", params![table, target, Json(join)]).map(drop)
        })
    }

    /// The entries keep their ids, and so their order among those of other tables.
    pub fn copy_history(
        &self,
        connection: ConnectionId,
        name: &TableName,
        entries: &[HistoryEntry],
    ) -> Result<()> {
        let (schema, table) = (schema_of(name), &name.table);
        let sql = "DELETE FROM history WHERE connection_id = ? AND schema = ? AND name = ?";
        self.execute(sql, params![connection, schema, table])?;
        entries.iter().try_for_each(|HistoryEntry { id, at, state, changes, .. }| {
            let values =
                params![id, connection, schema, table, Time(*at), Word(state), list_or_null(changes)];
            self.execute("REPLACE INTO history VALUES (?, ?, ?, ?, ?, ?, ?, NULL)", values).map(drop)
        })
    }

    pub fn delete_summary(&self, connection: ConnectionId) -> Result<()> {
        self.execute("DELETE FROM summaries WHERE connection_id = ?", [connection]).map(drop)
    }

    pub fn unsent_notes(&self) -> Result<Vec<UnsentNote>> {
        self.rows(
            "WITH unsent AS (
                 SELECT notes.id, tables.id AS table_id, text FROM notes JOIN tables USING (connection_id, schema, name)
                 WHERE text IS NOT (SELECT text FROM shared_notes WHERE id = notes.id)
                 UNION ALL SELECT id, table_id, NULL FROM shared_notes WHERE id NOT IN (SELECT id FROM notes))
             SELECT unsent.id, table_id, connections.name, schema, tables.name, text
             FROM unsent JOIN tables ON tables.id = table_id JOIN connections ON connections.id = connection_id
             WHERE unsent.id NOT IN (SELECT id FROM local_notes)",
            [],
            |row| {
                Ok(UnsentNote {
                    id: row.get(0)?,
                    table_id: row.get(1)?,
                    connection: row.get(2)?,
                    table: row.table_name(3)?,
                    text: row.get(5)?,
                })
            },
        )
    }

    pub fn keep_unsent_notes_local(&self) -> Result<()> {
        self.unsent_notes()?.iter().try_for_each(|note| {
            self.execute("INSERT INTO local_notes VALUES (?, ?)", params![note.id, note.table_id]).map(drop)
        })
    }

    pub fn local_notes(&self, table: TableId) -> Result<Vec<String>> {
        self.rows("SELECT id FROM local_notes WHERE table_id = ?", [table], |row| row.get(0))
    }

    /// Lets the note be sent like any other.
    pub fn release_local_note(&self, id: &str) -> Result<()> {
        self.execute("DELETE FROM local_notes WHERE id = ?", [id]).map(drop)
    }

    /// Copies the notes that the team does not have to a table's new name. A local one stays local.
    pub fn copy_own_notes(&self, connection: ConnectionId, from: &TableName, to: &TableName) -> Result<()> {
        let (Some(from), Some(to)) = (self.table_named(connection, from)?, self.table_named(connection, to)?)
        else {
            return Ok(());
        };
        for note in self.notes(from.id)? {
            if self.row("SELECT 1 FROM shared_notes WHERE id = ?", [&note.id], |_| Ok(()))?.is_none()
                && self.notes(to.id)?.iter().all(|own| own.text != note.text)
            {
                let id = format!("{}-{}", note.id, to.id);
                let sql = "REPLACE INTO local_notes SELECT ?, ? FROM local_notes WHERE id = ?";
                self.execute(sql, params![id, to.id, note.id])?;
                self.put_note(to.id, &Note { id, ..note })?;
            }
        }
        Ok(())
    }

    /// Records a note's text as the team knows it, or that they know it is gone.
    pub fn mark_note_shared(&self, table: TableId, id: &str, text: Option<&str>) -> Result<()> {
        match text {
            Some(text) => self.execute(
                "REPLACE INTO shared_notes SELECT ?, id, ? FROM tables WHERE id = ?",
                params![id, text, table],
            ),
            None => self.execute("DELETE FROM shared_notes WHERE id = ?", [id]),
        }
        .map(drop)
    }

    /// Takes a published note or its deletion, unless an edit of it is waiting to be sent.
    pub fn copy_note(&self, table: TableId, id: &str, note: Option<&Note>) -> Result<()> {
        let sql =
            "SELECT (SELECT text FROM notes WHERE id = ?1) IS (SELECT text FROM shared_notes WHERE id = ?1)";
        if self.row(sql, [id], |row| row.get(0))? == Some(true) {
            note.map_or_else(|| self.delete_note(table, id), |note| self.put_note(table, note))?;
        }
        self.mark_note_shared(table, id, note.map(|note| note.text.as_str()))
    }
}
