//! Notes are kept by their table's name, so that they can wait for its card.

use rusqlite::{Row, params};
use tablekeep_domain::{ConnectionId, Note, Result, TableId, TableName};

use crate::columns::{Columns, Time, schema_of};
use crate::edits::NAMED;
use crate::{Db, Organization};

const OF_TABLE: &str =
    "(connection_id, schema, name) = (SELECT connection_id, schema, name FROM tables WHERE id = ?1)";

fn read(row: &Row<'_>) -> rusqlite::Result<Note> {
    Ok(Note { id: row.get(0)?, text: row.get(1)?, author: row.get(2)?, at: row.time(3)? })
}

impl Db<'_, Organization> {
    /// Oldest first.
    pub fn notes(&self, table: TableId) -> Result<Vec<Note>> {
        let sql = format!("SELECT id, text, author, at FROM notes WHERE {OF_TABLE} ORDER BY at, rowid");
        self.rows(&sql, [table], read)
    }

    /// Oldest first.
    pub fn notes_named(&self, connection: ConnectionId, name: &TableName) -> Result<Vec<Note>> {
        let sql = format!("SELECT id, text, author, at FROM notes WHERE {NAMED} ORDER BY at, rowid");
        self.rows(&sql, params![connection, schema_of(name), name.table], read)
    }

    pub fn put_note(&self, table: TableId, note: &Note) -> Result<()> {
        let sql = format!(
            "INSERT INTO notes SELECT ?2, connection_id, schema, name, ?3, ?4, ?5 FROM tables WHERE id = ?1
             ON CONFLICT DO UPDATE SET text = ?3, author = ?4, at = ?5 WHERE {OF_TABLE}"
        );
        self.execute(&sql, params![table, note.id, note.text, note.author, Time(note.at)]).map(drop)
    }

    pub fn delete_note(&self, table: TableId, id: &str) -> Result<()> {
        self.execute(&format!("DELETE FROM notes WHERE {OF_TABLE} AND id = ?2"), params![table, id]).map(drop)
    }

    pub fn delete_notes(&self, table: TableId) -> Result<()> {
        self.execute(&format!("DELETE FROM notes WHERE {OF_TABLE}"), [table]).map(drop)
    }
}
