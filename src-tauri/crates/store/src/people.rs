use rusqlite::params;
use tablekeep_domain::{Person, Result};

use crate::columns::{Columns, Json};
use crate::{Db, Organization};

impl Db<'_, Organization> {
    pub fn people(&self) -> Result<Vec<Person>> {
        self.rows("SELECT person FROM people ORDER BY name", [], |row| row.json(0))
    }

    pub fn person(&self, name: &str) -> Result<Option<Person>> {
        self.row("SELECT person FROM people WHERE name = ?", [name], |row| row.json(0))
    }

    pub fn person_with_token(&self, hash: &str) -> Result<Option<Person>> {
        self.row("SELECT person FROM people WHERE token_hash = ?", [hash], |row| row.json(0))
    }

    pub fn put_person(&self, person: &Person) -> Result<()> {
        let values = params![person.name, person.token_hash, Json(person)];
        self.execute("REPLACE INTO people VALUES (?, ?, ?)", values).map(drop)
    }

    pub fn delete_person(&self, name: &str) -> Result<()> {
        self.execute("DELETE FROM people WHERE name = ?", [name]).map(drop)
    }
}
