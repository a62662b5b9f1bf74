use jiff::Timestamp;
use rusqlite::{Row, params};
use tablekeep_domain::{Connection, ConnectionId, ConnectionSettings, Error, Result, ServerInfo};

use crate::columns::{Columns, Json, Time};
use crate::{Db, Organization};

const SELECT: &str = "SELECT id, name, settings, enabled, server, verified_at, unverified, checked_at, attempted_at, \
                      published FROM connections";

fn read(row: &Row<'_>) -> rusqlite::Result<Connection> {
    Ok(Connection {
        id: row.get(0)?,
        name: row.get(1)?,
        settings: row.json(2)?,
        enabled: row.get(3)?,
        server: row.json_or_default(4)?,
        verified_at: row.optional_time(5)?,
        unverified: row.json_or_default(6)?,
        checked_at: row.optional_time(7)?,
        attempted_at: row.optional_time(8)?,
        published: row.json_or_default(9)?,
    })
}

impl Db<'_, Organization> {
    pub fn connections(&self) -> Result<Vec<Connection>> {
        self.rows(&format!("{SELECT} ORDER BY name COLLATE NOCASE"), [], read)
    }

    pub fn connection_named(&self, name: &str) -> Result<Option<Connection>> {
        self.row(&format!("{SELECT} WHERE name = ?"), [name], read)
    }

    pub fn connection(&self, id: ConnectionId) -> Result<Option<Connection>> {
        self.row(&format!("{SELECT} WHERE id = ?"), [id], read)
    }

    pub fn insert_connection(&self, name: &str, settings: &ConnectionSettings) -> Result<ConnectionId> {
        self.insert("INSERT INTO connections (name, settings) VALUES (?, ?)", params![name, Json(settings)])
    }

    pub fn put_connection_settings(&self, id: ConnectionId, settings: &ConnectionSettings) -> Result<()> {
        self.execute("UPDATE connections SET settings = ? WHERE id = ?", params![Json(settings), id])
            .map(drop)
    }

    pub fn put_connection_enabled(&self, id: ConnectionId, enabled: bool) -> Result<()> {
        self.execute("UPDATE connections SET enabled = ? WHERE id = ?", params![enabled, id]).map(drop)
    }

    pub fn put_server(&self, id: ConnectionId, server: &ServerInfo) -> Result<()> {
        self.execute("UPDATE connections SET server = ? WHERE id = ?", params![Json(server), id]).map(drop)
    }

    pub fn mark_verified(&self, id: ConnectionId, at: Timestamp) -> Result<()> {
        let sql = "UPDATE connections SET verified_at = ?, unverified = NULL WHERE id = ?";
        self.execute(sql, params![Time(at), id]).map(drop)
    }

    pub fn mark_unverified(&self, id: ConnectionId, reason: &Error) -> Result<()> {
        self.execute("UPDATE connections SET unverified = ? WHERE id = ?", params![Json(reason), id])
            .map(drop)
    }

    pub fn mark_check_ended(&self, id: ConnectionId, at: Timestamp, went_through: bool) -> Result<()> {
        let sql =
            "UPDATE connections SET attempted_at = ?1, checked_at = iif(?2, ?1, checked_at) WHERE id = ?3";
        self.execute(sql, params![Time(at), went_through, id]).map(drop)
    }

    pub fn delete_connection(&self, id: ConnectionId) -> Result<()> {
        self.execute("DELETE FROM connections WHERE id = ?", [id]).map(drop)
    }
}
