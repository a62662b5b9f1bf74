use jiff::Timestamp;
use rusqlite::params;
use tablekeep_domain::{Change, ConnectionId, Result, TableId, TableName, TableState};

use crate::columns::{Columns, Time, Word, list_or_null};
use crate::{Db, Organization};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HistoryEntry {
    pub id: i64,
    pub at: Timestamp,
    pub name: TableName,
    pub state: TableState,
    pub changes: Vec<Change>,
    /// What the state and the changes leave unsaid. It is never published.
    pub note: Option<String>,
}

impl Db<'_, Organization> {
    /// Newest first, by order of writing rather than by a clock that can jump.
    pub fn history(&self, connection: ConnectionId) -> Result<Vec<HistoryEntry>> {
        let sql = "SELECT id, at, schema, name, state, changes, note FROM history WHERE connection_id = ? ORDER BY id DESC";
        self.rows(sql, [connection], |row| {
            Ok(HistoryEntry {
                id: row.get(0)?,
                at: row.time(1)?,
                name: row.table_name(2)?,
                state: row.word(4)?,
                changes: row.json_or_default(5)?,
                note: row.get(6)?,
            })
        })
    }

    /// `update_table` writes the entry for a change of state. This is for news that leaves the state alone.
    pub fn append_history(
        &self,
        table: TableId,
        at: Timestamp,
        state: TableState,
        changes: &[Change],
        note: Option<&str>,
    ) -> Result<()> {
        self.execute(
            "INSERT INTO history (connection_id, schema, name, at, state, changes, note)
             SELECT connection_id, schema, name, ?, ?, ?, ? FROM tables WHERE id = ?",
            params![Time(at), Word(state), list_or_null(changes), note, table],
        )
        .map(drop)
    }

    /// Lets a table's newest entry stand for the one before it too.
    pub fn merge_latest_history(&self, table: TableId) -> Result<()> {
        self.execute(
            "DELETE FROM history WHERE id = (
                 SELECT history.id FROM tables JOIN history USING (connection_id, schema, name)
                 WHERE tables.id = ? ORDER BY history.id DESC LIMIT 1 OFFSET 1)",
            [table],
        )
        .map(drop)
    }

    /// The changes in each of a table's entries, by the entry's id, newest first.
    pub fn past_changes(&self, table: TableId) -> Result<Vec<(i64, Vec<Change>)>> {
        self.rows(
            "SELECT history.id, history.changes FROM tables JOIN history USING (connection_id, schema, name)
             WHERE tables.id = ? AND history.changes IS NOT NULL ORDER BY history.id DESC",
            [table],
            |row| Ok((row.get(0)?, row.json(1)?)),
        )
    }

    /// Edits the changes in each of a table's entries and in its news, to take values out of them.
    pub fn redact_history(&self, table: TableId, mut redact: impl FnMut(&mut Vec<Change>)) -> Result<()> {
        self.past_changes(table)?.into_iter().try_for_each(|(id, mut changes)| {
            redact(&mut changes);
            self.execute("UPDATE history SET changes = ? WHERE id = ?", params![list_or_null(&changes), id])
                .map(drop)
        })?;
        // The reason for a failure is in the source's or the model's words, which could quote a value.
        self.execute(
            "UPDATE history SET note = NULL
             WHERE state = ? AND (connection_id, schema, name) = (SELECT connection_id, schema, name FROM tables WHERE id = ?)",
            params![Word(TableState::Failed), table],
        )?;
        self.redact_news(table, redact)
    }
}
