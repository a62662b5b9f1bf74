use jiff::Timestamp;
use rusqlite::params;
use tablekeep_domain::{ConnectionId, Result, TableId};

use crate::columns::{Columns, Json, Time};
use crate::{Db, Organization};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredSummary {
    /// Empty once a table that it drew on was erased.
    pub text: String,
    pub built_at: Timestamp,
    /// The connection's count of analyses when the cards were read.
    pub analyses: i64,
    pub drew_on: Vec<TableId>,
}

impl Db<'_, Organization> {
    pub fn summary(&self, connection: ConnectionId) -> Result<Option<StoredSummary>> {
        let sql = "SELECT text, built_at, analyses, drew_on FROM summaries WHERE connection_id = ?";
        self.row(sql, [connection], |row| {
            Ok(StoredSummary {
                text: row.get(0)?,
                built_at: row.time(1)?,
                analyses: row.get(2)?,
                drew_on: row.json(3)?,
            })
        })
    }

    pub fn put_summary(&self, connection: ConnectionId, summary: &StoredSummary) -> Result<()> {
        self.execute(
            "INSERT OR REPLACE INTO summaries VALUES (?, ?, ?, ?, ?)",
            params![
                connection,
                summary.text,
                Time(summary.built_at),
                summary.analyses,
                Json(&summary.drew_on)
            ],
        )
        .map(drop)
    }

    pub fn empty_summary_drawing_on(&self, tables: &[TableId]) -> Result<()> {
        self.execute(
            "UPDATE summaries SET text = '', drew_on = '[]' WHERE EXISTS (
                 SELECT 1 FROM json_each(drew_on) WHERE value IN (SELECT value FROM json_each(?)))",
            [Json(tables)],
        )
        .map(drop)
    }

    pub fn analyses(&self, connection: ConnectionId) -> Result<i64> {
        let count =
            self.row("SELECT analyses FROM connections WHERE id = ?", [connection], |row| row.get(0))?;
        Ok(count.unwrap_or_default())
    }

    pub fn count_analysis(&self, connection: ConnectionId) -> Result<()> {
        self.execute("UPDATE connections SET analyses = analyses + 1 WHERE id = ?", [connection]).map(drop)
    }
}
