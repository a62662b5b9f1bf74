use jiff::Timestamp;
use rusqlite::{Row, params};
use tablekeep_domain::{
    Cause, ConnectionId, Coverage, ListedTable, Progress, Result, TableId, TableRecord, TableState, Watch,
};

use crate::columns::{Columns, Time, Word, list_or_null, schema_of};
use crate::{Db, Organization};

const SELECT: &str = "
    SELECT id, schema, name, kind, column_count, available, analyzed_at, card_version, changes, failure,
           structure, write_marker, values_read_at, values_not_checked, timeouts, timed_out_at,
           iif(EXISTS (SELECT 1 FROM runs WHERE finished_at IS NULL),
               (SELECT max(status = 'running') FROM run_tables WHERE table_id = id AND status IN ('waiting', 'running'))),
           partly_checked, signals,
           edits ->> 'deprecated' IS 1, edits -> 'use_instead'
    FROM tables LEFT JOIN edits USING (connection_id, schema, name)";

fn read(row: &Row<'_>) -> rusqlite::Result<TableRecord> {
    let running: Option<bool> = row.get(16)?;
    Ok(TableRecord {
        id: row.get(0)?,
        name: row.table_name(1)?,
        kind: row.word(3)?,
        column_count: row.get(4)?,
        available: row.get(5)?,
        analyzed_at: row.optional_time(6)?,
        card_version: row.get(7)?,
        changes: row.json_or_default(8)?,
        signals: row.json_or_default(18)?,
        failure: row.get(9)?,
        deprecated: row.get(19)?,
        use_instead: row.json_or_default(20)?,
        watch: Watch {
            structure: row.get(10)?,
            write_marker: row.get(11)?,
            values_read_at: row.optional_time(12)?,
            coverage: Coverage::from_parts(row.get(13)?, row.get(17)?),
            timeouts: row.get(14)?,
            timed_out_at: row.optional_time(15)?,
        },
        progress: running.map(|running| if running { Progress::Analyzing } else { Progress::Queued }),
    })
}

impl Db<'_, Organization> {
    /// In order of schema and name.
    pub fn tables(&self, connection: ConnectionId) -> Result<Vec<TableRecord>> {
        self.rows(&format!("{SELECT} WHERE connection_id = ? ORDER BY schema, name"), [connection], read)
    }

    /// The available tables whose values the latest look did not read whole.
    pub fn tables_short_of_whole(&self, connection: ConnectionId) -> Result<Vec<TableRecord>> {
        let short = "available AND (values_not_checked NOTNULL OR partly_checked)";
        self.rows(
            &format!("{SELECT} WHERE connection_id = ? AND {short} ORDER BY schema, name"),
            [connection],
            read,
        )
    }

    /// The available tables that have signals.
    pub fn signalled_tables(&self, connection: ConnectionId) -> Result<Vec<TableRecord>> {
        let sql = format!(
            "{SELECT} WHERE connection_id = ? AND available AND signals NOTNULL ORDER BY schema, name"
        );
        self.rows(&sql, [connection], read)
    }

    pub fn table(&self, id: TableId) -> Result<Option<TableRecord>> {
        self.row(&format!("{SELECT} WHERE id = ?"), [id], read)
    }

    /// Adds a table as Not analyzed, with its history entry.
    pub fn insert_table(
        &self,
        connection: ConnectionId,
        table: &ListedTable,
        at: Timestamp,
    ) -> Result<TableId> {
        let id = self.insert(
            "INSERT INTO tables (connection_id, schema, name, kind, column_count, structure) VALUES (?, ?, ?, ?, ?, ?)",
            params![
                connection,
                schema_of(&table.name),
                table.name.table,
                Word(table.kind),
                table.columns.len() as u32,
                table.structure_digest()
            ],
        )?;
        self.append_history(id, at, TableState::NotAnalyzed, &[], None)?;
        self.append_news(id, at, Cause::Added)?;
        Ok(id)
    }

    /// The way to change a table, so that a change of state, its history entry and its news commit together, once.
    /// Returns whether there was such a change.
    pub fn update_table(&self, before: &TableRecord, after: &TableRecord, at: Timestamp) -> Result<bool> {
        if before == after {
            return Ok(false);
        }
        self.put_table(after)?;
        self.note_news(before, after, at)?;
        let state = after.settled_state();
        let news = before.settled_state() != state || (after.available && before.changes != after.changes);
        if news {
            let (changes, failure) = if after.available {
                (&after.changes[..], after.failure.as_deref())
            } else {
                (&[][..], None)
            };
            self.append_history(after.id, at, state, changes, failure)?;
        }
        Ok(news)
    }

    /// Writes no history, so it is for a follower's copy only.
    pub fn put_table(&self, table: &TableRecord) -> Result<()> {
        let watch = &table.watch;
        self.execute(
            "UPDATE tables SET kind = ?, column_count = ?, available = ?, analyzed_at = ?, card_version = ?,
                 changes = ?, failure = ?, structure = ?, write_marker = ?, values_read_at = ?,
                 values_not_checked = ?, partly_checked = ?, timeouts = ?, timed_out_at = ?, signals = ?
             WHERE id = ?",
            params![
                Word(table.kind),
                table.column_count,
                table.available,
                table.analyzed_at.map(Time),
                table.card_version,
                list_or_null(&table.changes),
                table.failure,
                watch.structure,
                watch.write_marker,
                watch.values_read_at.map(Time),
                watch.coverage.why_unread(),
                watch.coverage == Coverage::Partial,
                watch.timeouts,
                watch.timed_out_at.map(Time),
                list_or_null(&table.signals),
                table.id
            ],
        )
        .map(drop)
    }

    pub fn delete_table(&self, id: TableId) -> Result<()> {
        self.execute("DELETE FROM tables WHERE id = ?", [id]).map(drop)
    }
}
