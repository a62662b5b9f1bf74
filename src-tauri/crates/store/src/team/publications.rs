use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tablekeep_domain::Result;

use super::Digests;
use crate::columns::{Columns, Json};
use crate::{Db, Organization};

impl Db<'_, Organization> {
    pub fn publications<T: DeserializeOwned>(&self) -> Result<Vec<(i64, T)>> {
        self.rows("SELECT id, details FROM publications ORDER BY id", [], |row| {
            Ok((row.get(0)?, row.json(1)?))
        })
    }

    /// Adds one if there is no `id`.
    pub fn put_publication(&self, id: Option<i64>, details: &impl Serialize) -> Result<i64> {
        let sql = "INSERT INTO publications VALUES (?1, ?2) ON CONFLICT DO UPDATE SET details = ?2";
        let inserted = self.insert(sql, params![id, Json(details)])?;
        Ok(id.unwrap_or(inserted))
    }

    pub fn delete_publication(&self, id: i64) -> Result<()> {
        self.execute("DELETE FROM publications WHERE id = ?", [id]).map(drop)
    }

    pub fn published_digests(&self, publication: i64) -> Result<Digests> {
        let sql = "SELECT key, digest FROM published_items WHERE publication_id = ?";
        Ok(self.rows(sql, [publication], |row| row.try_into())?.into_iter().collect())
    }

    pub fn put_published_digests(&self, publication: i64, digests: &Digests) -> Result<()> {
        let stored = self.published_digests(publication)?;
        for key in stored.keys().filter(|&key| !digests.contains_key(key)) {
            let sql = "DELETE FROM published_items WHERE publication_id = ? AND key = ?";
            self.execute(sql, params![publication, key])?;
        }
        for (key, digest) in digests.iter().filter(|&(key, digest)| stored.get(key) != Some(digest)) {
            self.execute("REPLACE INTO published_items VALUES (?, ?, ?)", params![publication, key, digest])?;
        }
        Ok(())
    }
}
