//! Descriptions, column flags and layouts. They are kept by the table's name, and outlive its row.

use std::collections::HashMap;

use jiff::Timestamp;
use rusqlite::params;
use tablekeep_domain::{ConnectionId, Edits, Layout, Result, TableId, TableName};

use crate::columns::{Columns, Json, schema_of};
use crate::{AuditAction, Db, Organization};

/// Who changed something, when, and how it came about if not by a direct edit.
#[derive(Clone, Debug)]
pub struct Signature {
    pub at: Timestamp,
    pub actor: String,
    pub via: Option<String>,
}

pub(crate) const NAMED: &str = "connection_id = ? AND schema = ? AND name = ?";

impl Db<'_, Organization> {
    pub fn edits(&self, table: TableId) -> Result<Edits> {
        let sql = "SELECT edits FROM tables JOIN edits USING (connection_id, schema, name) WHERE id = ?";
        Ok(self.row(sql, [table], |row| row.json(0))?.unwrap_or_default())
    }

    pub fn edits_named(&self, connection: ConnectionId, name: &TableName) -> Result<Edits> {
        let sql = format!("SELECT edits FROM edits WHERE {NAMED}");
        Ok(self
            .row(&sql, params![connection, schema_of(name), name.table], |row| row.json(0))?
            .unwrap_or_default())
    }

    /// Also those that are no longer in the list.
    pub fn edited_tables(&self, connection: ConnectionId) -> Result<Vec<TableName>> {
        self.rows("SELECT schema, name FROM edits WHERE connection_id = ?", [connection], |row| {
            row.table_name(0)
        })
    }

    /// Writes nothing to the audit log, so it is for descriptions and for a follower's copy only.
    pub fn put_edits(&self, table: TableId, edits: &Edits) -> Result<()> {
        let sql = "SELECT connection_id, schema, name FROM tables WHERE id = ?";
        let named = self.row(sql, [table], |row| Ok((row.get(0)?, row.table_name(1)?)))?;
        named.map_or(Ok(()), |(connection, name)| self.write_edits(connection, &name, edits))
    }

    /// The way to change flags, so that each change and its row in the audit log commit together.
    pub fn update_edits(
        &self,
        connection: ConnectionId,
        name: &TableName,
        edits: &Edits,
        signature: &Signature,
    ) -> Result<()> {
        let before = self.edits_named(connection, name)?;
        if before == *edits {
            return Ok(());
        }
        for (column, change) in before.flag_changes(edits) {
            self.append_table_audit(
                signature,
                AuditAction::Flag,
                connection,
                &format!("{name}.{column}"),
                Some(&change),
            )?;
        }
        if (before.deprecated, &before.use_instead) != (edits.deprecated, &edits.use_instead) {
            let action =
                if edits.deprecated == Some(true) { AuditAction::Deprecate } else { AuditAction::Keep };
            let instead = edits.use_instead.as_ref().map(|other| format!(" → {other}")).unwrap_or_default();
            self.append_table_audit(signature, action, connection, &format!("{name}{instead}"), None)?;
        }
        self.write_edits(connection, name, edits)
    }

    /// Each deprecated table with the one to use instead, whether or not they are in the list.
    pub fn replacements(&self, connection: ConnectionId) -> Result<HashMap<TableName, TableName>> {
        let sql = "SELECT schema, name, edits -> 'use_instead' AS other FROM edits
                   WHERE connection_id = ? AND other NOTNULL";
        Ok(self.rows(sql, [connection], |row| Ok((row.table_name(0)?, row.json(2)?)))?.into_iter().collect())
    }

    fn write_edits(&self, connection: ConnectionId, name: &TableName, edits: &Edits) -> Result<()> {
        let (schema, table) = (schema_of(name), &name.table);
        // The database's summary is written from the tables' descriptions. A follower is told if it is stale.
        if self.edits_named(connection, name)?.description != edits.description
            && self.connection(connection)?.is_some_and(|own| own.published.is_none())
        {
            self.count_analysis(connection)?;
        }
        if *edits == Edits::default() {
            self.execute(&format!("DELETE FROM edits WHERE {NAMED}"), params![connection, schema, table])
        } else {
            self.execute(
                "REPLACE INTO edits VALUES (?, ?, ?, ?)",
                params![connection, schema, table, Json(edits)],
            )
        }
        .map(drop)
    }

    pub fn layout(&self, connection: ConnectionId, name: &TableName) -> Result<Option<Layout>> {
        let sql = format!("SELECT layout FROM layouts WHERE {NAMED}");
        self.row(&sql, params![connection, schema_of(name), name.table], |row| row.json(0))
    }

    pub fn layout_of(&self, table: TableId) -> Result<Option<Layout>> {
        let sql = "SELECT layout FROM tables JOIN layouts USING (connection_id, schema, name) WHERE id = ?";
        self.row(sql, [table], |row| row.json(0))
    }

    pub fn put_layout(&self, connection: ConnectionId, name: &TableName, layout: &Layout) -> Result<()> {
        let values = params![connection, schema_of(name), name.table, Json(layout)];
        self.execute("REPLACE INTO layouts VALUES (?, ?, ?, ?)", values).map(drop)
    }

    pub fn delete_layout(&self, connection: ConnectionId, name: &TableName) -> Result<()> {
        let sql = format!("DELETE FROM layouts WHERE {NAMED}");
        self.execute(&sql, params![connection, schema_of(name), name.table]).map(drop)
    }

    /// The names with a layout that are unavailable or forgotten.
    pub fn absent_tables(&self, connection: ConnectionId) -> Result<Vec<TableName>> {
        self.rows(
            "SELECT schema, name FROM layouts LEFT JOIN tables USING (connection_id, schema, name)
             WHERE connection_id = ? AND available IS NOT 1 ORDER BY schema, name",
            [connection],
            |row| row.table_name(0),
        )
    }
}
