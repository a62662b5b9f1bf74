use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tablekeep_domain::Result;

use crate::Db;
use crate::columns::{Columns, Json};

impl<S> Db<'_, S> {
    pub fn setting<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        self.row("SELECT value FROM settings WHERE key = ?", [key], |row| row.json(0))
    }

    pub fn put_setting(&self, key: &str, value: &impl Serialize) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", params![key, Json(value)]).map(drop)
    }

    pub fn remove_setting(&self, key: &str) -> Result<()> {
        self.execute("DELETE FROM settings WHERE key = ?", [key]).map(drop)
    }
}
