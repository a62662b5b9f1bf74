use rusqlite::params;
use tablekeep_domain::{Result, Role};

use crate::columns::{Columns, Json};
use crate::{Db, Organization};

impl Db<'_, Organization> {
    pub fn roles(&self) -> Result<Vec<Role>> {
        self.rows("SELECT role FROM roles ORDER BY name", [], |row| row.json(0))
    }

    pub fn role(&self, name: &str) -> Result<Option<Role>> {
        self.row("SELECT role FROM roles WHERE name = ?", [name], |row| row.json(0))
    }

    pub fn put_role(&self, role: &Role) -> Result<()> {
        let sql = "INSERT INTO roles VALUES (?1, ?2) ON CONFLICT DO UPDATE SET role = ?2";
        self.execute(sql, params![role.name, Json(role)]).map(drop)
    }

    pub fn delete_role(&self, name: &str) -> Result<()> {
        self.execute("DELETE FROM roles WHERE name = ?", [name]).map(drop)
    }
}
