//! The notes that a model can be shown, across connections.

use rusqlite::Row;
use serde::Serialize;
use tablekeep_domain::{Note, Result, TableId, TableName};
use ts_rs::TS;

use crate::columns::Columns;
use crate::{Db, Organization};

#[derive(Clone, Debug, Serialize, TS)]
pub struct RecentNote {
    pub connection: String,
    pub table_id: TableId,
    #[serde(flatten)]
    pub name: TableName,
    #[serde(flatten)]
    pub note: Note,
}

const ON_CARDS: &str = "
    SELECT connections.name, tables.id, notes.schema, notes.name, notes.id, text, author, at
    FROM notes JOIN tables USING (connection_id, schema, name) JOIN connections ON connections.id = connection_id
    WHERE analyzed_at IS NOT NULL";

fn read(row: &Row<'_>) -> rusqlite::Result<RecentNote> {
    let note = Note { id: row.get(4)?, text: row.get(5)?, author: row.get(6)?, at: row.time(7)? };
    Ok(RecentNote { connection: row.get(0)?, table_id: row.get(1)?, name: row.table_name(2)?, note })
}

impl Db<'_, Organization> {
    /// The last written or edited first.
    pub fn recent_notes(&self, most: u32) -> Result<Vec<RecentNote>> {
        self.rows(&format!("{ON_CARDS} ORDER BY at DESC, notes.rowid DESC LIMIT ?"), [most], read)
    }

    pub fn note_by_id(&self, id: &str) -> Result<Option<RecentNote>> {
        self.row(&format!("{ON_CARDS} AND notes.id = ?"), [id], read)
    }
}
