//! What checks have learned of each table's rows, and their readings over time.

use std::collections::HashMap;

use jiff::Timestamp;
use rusqlite::{Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tablekeep_domain::{ConnectionId, Figures, Reading, Result, TableId};

use crate::columns::{Columns, Json, Time, Word};
use crate::{Db, Organization};

/// So many of the latest readings are all kept. Earlier ones are thinned to one a day, then to one a week.
const LATEST_READINGS: i64 = 48;
const DAY: i64 = 24 * 60 * 60;

/// What tells whether a table's rows have to be read again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LastLook {
    pub write_marker: Option<String>,
    /// Its rows, where they were counted exactly.
    pub counted: Option<u64>,
    /// When it was last seen to have been written to.
    pub written_at: Timestamp,
    pub look_again_at: Option<Timestamp>,
}

fn read_reading(row: &Row<'_>) -> rusqlite::Result<Reading> {
    Ok(Reading {
        at: row.time(0)?,
        rows: row.get::<_, i64>(1)?.unsigned_abs(),
        estimated: row.get(2)?,
        newest: row.get::<_, Option<Word<_>>>(3)?.map(|date| date.0),
    })
}

impl Db<'_, Organization> {
    pub fn last_looks(&self, connection: ConnectionId) -> Result<HashMap<TableId, LastLook>> {
        let sql = "SELECT table_id, habits.write_marker, counted, written_at, look_again_at
                   FROM tables JOIN habits INDEXED BY last_looks ON table_id = id WHERE connection_id = ?";
        let looks = self.rows(sql, [connection], |row| {
            let look = LastLook {
                write_marker: row.get(1)?,
                counted: row.get::<_, Option<i64>>(2)?.map(i64::unsigned_abs),
                written_at: row.time(3)?,
                look_again_at: row.optional_time(4)?,
            };
            Ok((row.get(0)?, look))
        })?;
        Ok(looks.into_iter().collect())
    }

    pub fn habits<T: DeserializeOwned>(&self, table: TableId) -> Result<Option<T>> {
        let sql = "SELECT habits FROM habits WHERE table_id = ?";
        Ok(self.row(sql, [table], |row| row.json_or_default(0))?.flatten())
    }

    /// The table must have a card.
    pub fn put_look(&self, table: TableId, look: &LastLook, figures: &Figures) -> Result<()> {
        self.execute(
            "INSERT INTO habits (table_id, write_marker, counted, written_at, look_again_at, figures)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE
             SET write_marker = ?2, counted = ?3, written_at = ?4, look_again_at = ?5, figures = ?6",
            params![
                table,
                look.write_marker,
                look.counted.map(|rows| rows as i64),
                Time(look.written_at),
                look.look_again_at.map(Time),
                Json(figures)
            ],
        )
        .map(drop)
    }

    /// Of a table that has been looked at.
    pub fn put_habits(&self, table: TableId, habits: &impl Serialize) -> Result<()> {
        self.execute("UPDATE habits SET habits = ? WHERE table_id = ?", params![Json(habits), table])
            .map(drop)
    }

    pub fn figures(&self, table: TableId) -> Result<Option<Figures>> {
        self.row("SELECT figures FROM habits WHERE table_id = ?", [table], |row| row.json(0))
    }

    pub fn put_figures(&self, table: TableId, figures: &Figures) -> Result<()> {
        self.execute("UPDATE habits SET figures = ? WHERE table_id = ?", params![Json(figures), table])
            .map(drop)
    }

    /// Oldest first.
    pub fn readings(&self, table: TableId) -> Result<Vec<Reading>> {
        let sql = "SELECT at, rows, estimated, newest FROM readings WHERE table_id = ? ORDER BY id";
        self.rows(sql, [table], read_reading)
    }

    /// The latest reading, or the latest that publications get.
    pub fn latest_reading(&self, table: TableId, shared: bool) -> Result<Option<Reading>> {
        self.row(
            "SELECT at, rows, estimated, newest FROM habits JOIN readings USING (table_id)
             WHERE table_id = ? AND (NOT ? OR id <= shared_reading) ORDER BY id DESC LIMIT 1",
            params![table, shared],
            read_reading,
        )
    }

    pub fn add_reading(&self, table: TableId, reading: &Reading) -> Result<()> {
        let id = self.row(
            "INSERT INTO readings SELECT ?1, ifnull(max(id), 0) + 1, ?2, ?3, ?4, ?5 FROM readings WHERE table_id = ?1
             RETURNING id",
            params![table, Time(reading.at), reading.rows as i64, reading.estimated, reading.newest.map(Word)],
            |row| row.get::<_, i64>(0),
        )?;
        let Some(id) = id.filter(|id| *id > LATEST_READINGS && id % 16 == 0) else { return Ok(()) };
        let now = reading.at.as_second();
        self.execute(
            "DELETE FROM readings WHERE table_id = ?1 AND id <= ?2 AND (at < ?3 OR id NOT IN (
                 SELECT max(id) FROM readings WHERE table_id = ?1 GROUP BY iif(at < ?4, at / ?5 / 7, at / ?5)))",
            params![table, id - LATEST_READINGS, now - 400 * DAY, now - 60 * DAY, DAY],
        )
        .map(drop)
    }

    pub fn forget_newest_dates(&self, table: TableId) -> Result<()> {
        self.execute("UPDATE readings SET newest = NULL WHERE table_id = ?", [table]).map(drop)
    }

    /// Lets publications have the figures and the readings as they are now.
    pub fn share_readings(&self, table: TableId) -> Result<()> {
        self.execute(
            "UPDATE habits SET shared_figures = figures,
                 shared_reading = (SELECT max(id) FROM readings WHERE table_id = ?1)
             WHERE table_id = ?1",
            [table],
        )
        .map(drop)
    }

    /// What publications get, with at most so many of the latest readings, oldest first.
    pub fn shared_readings(&self, table: TableId, most: u32) -> Result<(Figures, Vec<Reading>)> {
        let sql = "SELECT shared_figures FROM habits WHERE table_id = ?";
        let figures = self.row(sql, [table], |row| row.json_or_default(0))?.unwrap_or_default();
        let mut readings = self.rows(
            "SELECT at, rows, estimated, newest FROM habits JOIN readings USING (table_id)
             WHERE table_id = ? AND id <= shared_reading ORDER BY id DESC LIMIT ?",
            params![table, most],
            read_reading,
        )?;
        readings.reverse();
        Ok((figures, readings))
    }

    /// For a follower's copy.
    pub fn copy_readings(&self, table: TableId, readings: &[Reading]) -> Result<()> {
        self.execute("DELETE FROM readings WHERE table_id = ?", [table])?;
        readings.iter().try_for_each(|reading| self.add_reading(table, reading))
    }
}
