//! Descriptions that the tables of many tenants share.

use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tablekeep_domain::{ConnectionId, Result, TableId};

use crate::columns::{Columns, Json};
use crate::{Db, Organization};

impl Db<'_, Organization> {
    /// The latest for this shape, and for this request if one is given.
    pub fn shared_meanings<T: DeserializeOwned>(
        &self,
        connection: ConnectionId,
        shape: &str,
        request: Option<&str>,
    ) -> Result<Option<T>> {
        let sql = "SELECT meanings FROM shared_meanings CROSS JOIN tables ON tables.id = table_id
                   WHERE shape = ?2 AND request = ifnull(?3, request) AND connection_id = ?1
                   ORDER BY shared_meanings.id DESC LIMIT 1";
        self.row(sql, params![connection, shape, request], |row| row.json(0))
    }

    pub fn put_shared_meanings(
        &self,
        table: TableId,
        shape: &str,
        request: &str,
        meanings: &impl Serialize,
    ) -> Result<()> {
        let sql = "REPLACE INTO shared_meanings VALUES (NULL, ?, ?, ?, ?)";
        self.execute(sql, params![table, shape, request, Json(meanings)]).map(drop)
    }
}
