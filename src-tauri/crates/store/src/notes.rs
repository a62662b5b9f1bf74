use rusqlite::params;
use tablekeep_domain::{ConnectionId, Note, Result, TableId};

use crate::columns::{Columns, Time};
use crate::{Db, Organization};

impl Db<'_, Organization> {
    /// Oldest first.
    pub fn notes(&self, table: TableId) -> Result<Vec<Note>> {
        self.rows(
            "SELECT id, text, author, at FROM notes WHERE table_id = ? ORDER BY at, rowid",
            [table],
            |row| Ok(Note { id: row.get(0)?, text: row.get(1)?, author: row.get(2)?, at: row.time(3)? }),
        )
    }

    pub fn put_note(&self, table: TableId, note: &Note) -> Result<()> {
        self.execute(
            "INSERT INTO notes VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET text = ?3, author = ?4, at = ?5 WHERE table_id = ?2",
            params![note.id, table, note.text, note.author, Time(note.at)],
        )
        .map(drop)
    }

    pub fn delete_note(&self, table: TableId, id: &str) -> Result<()> {
        self.execute("DELETE FROM notes WHERE table_id = ? AND id = ?", params![table, id]).map(drop)
    }

    /// Differs after a change to the notes, edits or joins that sit beside a connection's cards.
    pub fn annotations_stamp(&self, connection: ConnectionId) -> Result<String> {
        let sql = "
            WITH own AS (SELECT id FROM tables WHERE connection_id = ?)
            SELECT json_array(
                (SELECT group_concat(table_id || ':' || text) FROM notes WHERE table_id IN own),
                (SELECT group_concat(table_id || ':' || edits) FROM edits WHERE table_id IN own),
                (SELECT group_concat(table_id || ':' || target_id) FROM joins WHERE table_id IN own))";
        Ok(self.row(sql, [connection], |row| row.get(0))?.unwrap_or_default())
    }
}
