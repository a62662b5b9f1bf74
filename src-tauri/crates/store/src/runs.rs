//! Analysis requests, which double as the queue that every process shares.

use jiff::Timestamp;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};
use tablekeep_domain::{ConnectionId, Error, Result, TableId, TableName};
use ts_rs::TS;

use crate::columns::{Columns, Json, Time, Word};
use crate::{Db, Organization};

pub type RunId = i64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    Waiting,
    Running,
    /// Cancelled, with tables still in progress.
    Cancelling,
    Finished,
    Cancelled,
    /// Ended early by an error that every table would have met.
    Stopped,
    /// Its process died.
    Interrupted,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Run {
    pub id: RunId,
    pub connection: String,
    #[serde(skip)]
    pub lock: String,
    pub status: RunStatus,
    pub model: Option<String>,
    #[ts(type = "string")]
    pub requested_at: Timestamp,
    #[ts(type = "string | null")]
    pub started_at: Option<Timestamp>,
    #[ts(type = "string | null")]
    pub finished_at: Option<Timestamp>,
    pub total: u32,
    pub done: u32,
    pub failed: u32,
    pub input_tokens: i64,
    pub output_tokens: i64,
    pub error: Option<Error>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RunTableStatus {
    Waiting,
    Running,
    Done,
    Failed,
    /// Left in its earlier state.
    Skipped,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct RunTable {
    #[serde(flatten)]
    pub name: TableName,
    pub status: RunTableStatus,
    pub failure: Option<String>,
}

const SELECT: &str = "
    SELECT runs.id, name, lock, status, model, requested_at, started_at, finished_at, total, done, failed,
           input_tokens, output_tokens, error
    FROM runs JOIN connections ON connections.id = connection_id";

fn read(row: &Row<'_>) -> rusqlite::Result<Run> {
    Ok(Run {
        id: row.get(0)?,
        connection: row.get(1)?,
        lock: row.get(2)?,
        status: row.word(3)?,
        model: row.get(4)?,
        requested_at: row.time(5)?,
        started_at: row.optional_time(6)?,
        finished_at: row.optional_time(7)?,
        total: row.get(8)?,
        done: row.get(9)?,
        failed: row.get(10)?,
        input_tokens: row.get(11)?,
        output_tokens: row.get(12)?,
        error: row.json_or_default(13)?,
    })
}

impl Db<'_, Organization> {
    pub fn run(&self, id: RunId) -> Result<Option<Run>> {
        self.row(&format!("{SELECT} WHERE runs.id = ?"), [id], read)
    }

    /// In order of request, so the first is the one whose turn it is.
    pub fn unfinished_runs(&self) -> Result<Vec<Run>> {
        self.rows(&format!("{SELECT} WHERE finished_at IS NULL ORDER BY runs.id"), [], read)
    }

    /// Newest first.
    pub fn finished_runs(&self, connection: ConnectionId, most: u32) -> Result<Vec<Run>> {
        let sql = format!(
            "{SELECT} WHERE connection_id = ? AND finished_at IS NOT NULL AND total > 0 ORDER BY runs.id DESC LIMIT ?"
        );
        self.rows(&sql, params![connection, most], read)
    }

    pub fn run_tables(&self, run: RunId) -> Result<Vec<RunTable>> {
        self.rows(
            "SELECT schema, name, status, iif(status = 'failed', failure, NULL)
             FROM run_tables JOIN tables ON id = table_id WHERE run_id = ? ORDER BY run_tables.rowid",
            [run],
            |row| Ok(RunTable { name: row.table_name(0)?, status: row.word(2)?, failure: row.get(3)? }),
        )
    }

    pub fn insert_run(
        &self,
        connection: ConnectionId,
        lock: &str,
        model: Option<&str>,
        tables: &[TableId],
        at: Timestamp,
    ) -> Result<RunId> {
        let run = self.insert(
            "INSERT INTO runs (connection_id, lock, status, model, requested_at, total) VALUES (?, ?, 'waiting', ?, ?, ?)",
            params![connection, lock, model, Time(at), tables.len() as u32],
        )?;
        let sql = "INSERT INTO run_tables (run_id, table_id)
                   SELECT ?, tables.id FROM json_each(?) JOIN tables ON tables.id = value ORDER BY key";
        self.execute(sql, params![run, Json(tables)])?;
        Ok(run)
    }

    pub fn start_run(&self, run: RunId, at: Timestamp) -> Result<()> {
        let sql = "UPDATE runs SET status = 'running', started_at = ? WHERE id = ? AND status = 'waiting'";
        self.execute(sql, params![Time(at), run]).map(drop)
    }

    /// Marks the table as running. False if it was cancelled or erased while it waited.
    pub fn claim_table(&self, run: RunId, table: TableId) -> Result<bool> {
        let sql = "UPDATE run_tables SET status = 'running' WHERE run_id = ? AND table_id = ? AND status = 'waiting'";
        Ok(self.execute(sql, [run, table])? > 0)
    }

    /// False if the table is no longer this run's to write, because it was erased meanwhile.
    pub fn settle_table(&self, run: RunId, table: TableId, status: RunTableStatus) -> Result<bool> {
        let sql = "UPDATE run_tables SET status = ? WHERE run_id = ? AND table_id = ? AND status = 'running'";
        let held = self.execute(sql, params![Word(status), run, table])? > 0;
        let (done, failed) =
            (held && status == RunTableStatus::Done, held && status == RunTableStatus::Failed);
        self.execute(
            "UPDATE runs SET done = done + ?, failed = failed + ? WHERE id = ?",
            params![done, failed, run],
        )?;
        Ok(held)
    }

    pub fn leave_runs(&self, table: TableId) -> Result<()> {
        self.execute("DELETE FROM run_tables WHERE table_id = ?", [table]).map(drop)
    }

    pub fn add_tokens(&self, run: RunId, input: i64, output: i64) -> Result<()> {
        let sql =
            "UPDATE runs SET input_tokens = input_tokens + ?, output_tokens = output_tokens + ? WHERE id = ?";
        self.execute(sql, params![input, output, run]).map(drop)
    }

    /// Lets no more tables start: because of `error`, or else because someone cancelled.
    pub fn halt_run(&self, run: RunId, error: Option<&Error>) -> Result<()> {
        self.execute(
            "UPDATE run_tables SET status = 'skipped' WHERE run_id = ? AND status = 'waiting'",
            [run],
        )?;
        self.execute(
            "UPDATE runs SET error = coalesce(error, ?1), status = iif(?1 IS NULL, 'cancelling', status)
             WHERE id = ?2 AND finished_at IS NULL",
            params![error.map(Json), run],
        )
        .map(drop)
    }

    pub fn finish_run(&self, run: RunId, status: RunStatus, at: Timestamp) -> Result<()> {
        let sql =
            "UPDATE run_tables SET status = 'skipped' WHERE status IN ('waiting', 'running') AND run_id = ?";
        self.execute(sql, [run])?;
        self.execute(
            "DELETE FROM run_tables WHERE run_id IN (
                 SELECT id FROM runs WHERE id < ?1 AND finished_at IS NOT NULL
                     AND connection_id = (SELECT connection_id FROM runs WHERE id = ?1))",
            [run],
        )?;
        let sql = "UPDATE runs SET status = ?, finished_at = ? WHERE id = ? AND finished_at IS NULL";
        self.execute(sql, params![Word(status), Time(at), run]).map(drop)
    }
}
