//! How often things were used, by day. A row is about a person or about a thing, and never about both.

use jiff::civil::Date;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};
use tablekeep_domain::Result;

use crate::columns::{Columns, Json, Word};
use crate::{Db, Usage};

/// What is counted, which also says what a count's subject is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    // Of a person.
    ServerCall,
    McpCall,
    AskCall,
    // Of a table.
    CardRead,
    Queried,
    StaleUse,
    // Of a term.
    TermLoaded,
    Followed,
    NotFollowed,
    Unclear,
    // Of a kind.
    Finding,
    Refusal,
}

impl Measure {
    pub const OF_PEOPLE: [Self; 3] = [Self::ServerCall, Self::McpCall, Self::AskCall];
    pub const OF_TABLES: [Self; 3] = [Self::CardRead, Self::Queried, Self::StaleUse];
    pub const OF_TERMS: [Self; 4] = [Self::TermLoaded, Self::Followed, Self::NotFollowed, Self::Unclear];
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Counter {
    pub measure: Measure,
    pub subject: String,
    pub day: Date,
}

/// A counter with its whole day's count so far.
pub type Count = (Counter, u32);

fn read(row: &Row<'_>) -> rusqlite::Result<Count> {
    Ok((Counter { measure: row.word(0)?, subject: row.get(1)?, day: row.word(2)? }, row.get(3)?))
}

impl Db<'_, Usage> {
    pub fn add_count(&self, counter: &Counter, is_served: bool, more: u32) -> Result<()> {
        let sql = "INSERT INTO counts VALUES (?1, ?2, ?3, iif(?4, 'served', ''), ?5, 0)
                   ON CONFLICT DO UPDATE SET count = count + ?5";
        self.execute(sql, params![Word(counter.measure), counter.subject, Word(counter.day), is_served, more])
            .map(drop)
    }

    /// A count that comes twice, or after a later one, changes nothing.
    pub fn put_received_count(&self, origin: &str, (counter, count): &Count) -> Result<()> {
        let sql = "INSERT INTO counts VALUES (?1, ?2, ?3, 'from ' || ?4, ?5, 0)
                   ON CONFLICT DO UPDATE SET count = max(count, ?5)";
        self.execute(sql, params![Word(counter.measure), counter.subject, Word(counter.day), origin, count])
            .map(drop)
    }

    /// Those of the server's callers that have grown since they were sent.
    pub fn unsent_counts(&self) -> Result<Vec<Count>> {
        let sql = "SELECT measure, subject, day, count FROM counts WHERE origin = 'served' AND count > sent";
        self.rows(sql, [], read)
    }

    pub fn mark_count_sent(&self, (counter, count): &Count) -> Result<()> {
        let sql =
            "UPDATE counts SET sent = ?4 WHERE (measure, subject, day, origin) = (?1, ?2, ?3, 'served')";
        self.execute(sql, params![Word(counter.measure), counter.subject, Word(counter.day), count]).map(drop)
    }

    /// From each origin, oldest first.
    pub fn daily_counts(&self, measure: Measure, since: Date) -> Result<Vec<Count>> {
        let sql =
            "SELECT measure, subject, day, count FROM counts WHERE measure = ? AND day >= ? ORDER BY day";
        self.rows(sql, params![Word(measure), Word(since)], read)
    }

    pub fn totals(&self, measure: Measure, since: Date) -> Result<Vec<(String, i64)>> {
        let sql = "SELECT subject, sum(count) FROM counts WHERE measure = ? AND day >= ? GROUP BY subject";
        self.rows(sql, params![Word(measure), Word(since)], |row| row.try_into())
    }

    pub fn total(&self, measure: Measure, subject: &str, since: Date) -> Result<i64> {
        let sql = "SELECT ifnull(sum(count), 0) FROM counts WHERE measure = ? AND subject = ? AND day >= ?";
        Ok(self.row(sql, params![Word(measure), subject, Word(since)], |row| row.get(0))?.unwrap_or_default())
    }

    /// Returns how many rows went.
    pub fn delete_counts(&self, measure: Measure, subjects: &[String]) -> Result<usize> {
        let sql = "DELETE FROM counts WHERE measure = ? AND subject IN (SELECT value FROM json_each(?))";
        self.execute(sql, params![Word(measure), Json(subjects)])
    }

    pub fn delete_counts_before(&self, day: Date) -> Result<usize> {
        self.execute("DELETE FROM counts WHERE day < ?", [Word(day)])
    }
}
