//! Cards and their baselines.

use std::collections::HashMap;

use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tablekeep_domain::{Card, CodeTable, ConnectionId, Ingredients, Result, TableId, TableName};

use crate::columns::{Columns, Json};
use crate::{Db, Organization};

impl Db<'_, Organization> {
    pub fn card(&self, table: TableId) -> Result<Option<Card>> {
        self.row("SELECT card FROM cards WHERE table_id = ?", [table], |row| row.json(0))
    }

    pub fn baseline(&self, table: TableId) -> Result<Option<Ingredients>> {
        self.row("SELECT baseline FROM cards WHERE table_id = ?", [table], |row| row.json(0))
    }

    /// Why no rows were read for the card, if none were.
    pub fn structure_only(&self, table: TableId) -> Result<Option<String>> {
        let sql = "SELECT card ->> 'structure_only' FROM cards
                   WHERE table_id = ? AND NOT instr(card, '\"structure_only\":null')";
        Ok(self.row(sql, [table], |row| row.get::<_, Option<String>>(0))?.flatten())
    }

    /// The baseline is always that of the stored card.
    pub fn put_card(&self, table: TableId, card: &Card, link_facts: &impl Serialize) -> Result<()> {
        let baseline = Ingredients::of(card);
        self.execute(
            "INSERT INTO cards VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT DO UPDATE SET fingerprint = ?2, baseline = ?3, link_facts = ?4, card = ?5",
            params![table, baseline.fingerprint(), Json(&baseline), Json(link_facts), Json(card)],
        )
        .map(drop)
    }

    /// Its joins go with it.
    pub fn delete_card(&self, table: TableId) -> Result<()> {
        self.execute("DELETE FROM cards WHERE table_id = ?", [table]).map(drop)
    }

    pub fn link_facts<T: DeserializeOwned>(&self, connection: ConnectionId) -> Result<Vec<T>> {
        let sql = "SELECT link_facts FROM tables JOIN cards ON table_id = id WHERE connection_id = ? ORDER BY schema, name";
        self.rows(sql, [connection], |row| row.json(0))
    }

    pub fn code_tables(&self, connection: ConnectionId) -> Result<Vec<(TableName, CodeTable)>> {
        self.rows(
            "SELECT schema, name, card ->> 'code_table' AS code_table FROM tables JOIN cards ON table_id = id
             WHERE connection_id = ? AND instr(card, '\"code_table\":{') AND code_table IS NOT NULL",
            [connection],
            |row| Ok((row.table_name(0)?, row.json(2)?)),
        )
    }

    pub fn is_under_row_security(&self, table: TableId) -> Result<bool> {
        let sql = "SELECT 1 FROM cards
                   WHERE table_id = ? AND instr(card, '\"row_security\":true') AND card ->> 'row_security'";
        Ok(self.row(sql, [table], |_| Ok(()))?.is_some())
    }

    pub fn view_definitions(&self, connection: ConnectionId) -> Result<Vec<(TableName, Option<String>)>> {
        self.rows(
            "SELECT schema, name, definition FROM view_definitions JOIN tables ON table_id = id
             WHERE connection_id = ?",
            [connection],
            |row| Ok((row.table_name(0)?, row.get(2)?)),
        )
    }

    pub fn view_definition(&self, view: TableId) -> Result<Option<String>> {
        let sql = "SELECT definition FROM view_definitions WHERE table_id = ?";
        Ok(self.row(sql, [view], |row| row.get::<_, Option<String>>(0))?.flatten())
    }

    pub fn compared_details(&self, connection: ConnectionId) -> Result<HashMap<TableId, i64>> {
        let sql = "SELECT id, digest FROM tables JOIN compared_details ON table_id = id
                   WHERE connection_id = ? AND digest NOTNULL";
        Ok(self.rows(sql, [connection], |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect())
    }

    pub fn put_compared_details(&self, table: TableId, digest: Option<i64>) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO compared_details VALUES (?, ?)", params![table, digest])
            .map(drop)
    }

    pub fn put_view_definition(&self, view: TableId, definition: Option<&str>) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO view_definitions VALUES (?, ?)", params![view, definition])
            .map(drop)
    }
}
