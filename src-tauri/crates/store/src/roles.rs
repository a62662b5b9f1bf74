use rusqlite::{Row, params};
use tablekeep_domain::{ConnectionId, Result, Role, RoleLogin};

use crate::columns::{Columns, Json};
use crate::{Db, Organization};

const LOGINS: &str =
    "SELECT role, name, user, password FROM role_logins JOIN connections ON id = connection_id";

fn read_login(row: &Row<'_>) -> rusqlite::Result<RoleLogin> {
    Ok(RoleLogin { role: row.get(0)?, connection: row.get(1)?, user: row.get(2)?, password: row.json(3)? })
}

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

    pub fn role_logins(&self) -> Result<Vec<RoleLogin>> {
        self.rows(&format!("{LOGINS} ORDER BY role, name"), [], read_login)
    }

    pub fn role_login(&self, role: &str, connection: ConnectionId) -> Result<Option<RoleLogin>> {
        self.row(&format!("{LOGINS} WHERE role = ? AND id = ?"), params![role, connection], read_login)
    }

    pub fn put_role_login(&self, connection: ConnectionId, login: &RoleLogin) -> Result<()> {
        let sql = "REPLACE INTO role_logins VALUES (?, ?, ?, ?)";
        self.execute(sql, params![login.role, connection, login.user, Json(&login.password)]).map(drop)
    }

    pub fn delete_role_login(&self, role: &str, connection: ConnectionId) -> Result<()> {
        self.execute(
            "DELETE FROM role_logins WHERE role = ? AND connection_id = ?",
            params![role, connection],
        )
        .map(drop)
    }
}
