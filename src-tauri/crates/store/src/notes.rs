use tablekeep_domain::{Note, Result, TableId};

use crate::columns::Columns;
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
}
