//! Changes that may have outdated a term's formula.

use rusqlite::{Row, params};
use tablekeep_domain::{ConnectionId, Result, TableId, TableName};

use crate::{Db, Organization, TermId};

#[derive(Clone, Debug, PartialEq)]
pub struct TermDoubt {
    pub term: TermId,
    pub table: TableId,
    /// Of the card that the table differed from.
    pub card_version: i64,
    /// A digest of the change.
    pub cause: String,
    /// A digest of the formula in doubt. Absent once someone has confirmed it.
    pub formula: Option<String>,
    /// It holds names, and no value.
    pub reason: String,
}

const OF_CONNECTION: &str = "table_id IN (SELECT id FROM tables WHERE connection_id = ?1)";

fn read(row: &Row<'_>) -> rusqlite::Result<TermDoubt> {
    let (term, table, card_version, cause, formula, reason) = row.try_into()?;
    Ok(TermDoubt { term, table, card_version, cause, formula, reason })
}

impl Db<'_, Organization> {
    /// Whether a table has changed while there are terms, or there are doubts from before.
    pub fn may_doubt_terms(&self, connection: ConnectionId) -> Result<bool> {
        let sql = "SELECT 1 WHERE EXISTS (SELECT 1 FROM term_doubts) OR EXISTS (SELECT 1 FROM terms)
                   AND EXISTS (SELECT 1 FROM tables WHERE connection_id = ? AND changes NOTNULL)";
        Ok(self.row(sql, [connection], |_| Ok(()))?.is_some())
    }

    pub fn term_doubts(&self, connection: ConnectionId) -> Result<Vec<TermDoubt>> {
        self.rows(
            &format!("SELECT * FROM term_doubts WHERE {OF_CONNECTION} ORDER BY rowid"),
            [connection],
            read,
        )
    }

    pub fn doubts_of_term(&self, term: TermId) -> Result<Vec<TermDoubt>> {
        self.rows("SELECT * FROM term_doubts WHERE term_id = ? ORDER BY rowid", [term], read)
    }

    pub fn put_term_doubts(&self, connection: ConnectionId, doubts: &[TermDoubt]) -> Result<()> {
        self.execute(&format!("DELETE FROM term_doubts WHERE {OF_CONNECTION}"), [connection])?;
        doubts.iter().try_for_each(|TermDoubt { term, table, card_version, cause, formula, reason }| {
            let values = params![term, table, card_version, cause, formula, reason];
            self.execute("INSERT INTO term_doubts VALUES (?, ?, ?, ?, ?, ?)", values).map(drop)
        })
    }

    /// No card has the version that the copies get, so they count as taken in by an analysis.
    pub fn copy_term_doubts(&self, connection: ConnectionId, from: &TableName, to: TableId) -> Result<()> {
        let Some(from) = self.table_named(connection, from)? else { return Ok(()) };
        let sql = "INSERT INTO term_doubts SELECT term_id, ?, -1, cause, formula, reason FROM term_doubts WHERE table_id = ?";
        self.execute(sql, [to, from.id]).map(drop)
    }

    pub fn confirm_term(&self, term: TermId) -> Result<()> {
        self.execute("UPDATE term_doubts SET formula = NULL WHERE term_id = ?", [term]).map(drop)
    }
}
