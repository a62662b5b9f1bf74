//! The joins between cards, how their rows matched, and what an administrator decided about them.

use rusqlite::{Row, params};
use tablekeep_domain::{ConnectionId, Join, JoinDecision, JoinFit, JoinPath, Result, TableId, TableName};

use crate::columns::{Columns, Json};
use crate::{AuditAction, Db, Organization, Signature};

pub struct StoredFit {
    table: TableId,
    pub path: JoinPath,
    pub fit: Option<JoinFit>,
    pub outdated: bool,
}

impl Db<'_, Organization> {
    /// Each with the id of its target.
    pub fn joins_from(&self, table: TableId) -> Result<Vec<(TableId, Join)>> {
        let sql = "SELECT target_id, details FROM joins WHERE table_id = ? ORDER BY rowid";
        self.rows(sql, [table], |row| Ok((row.get(0)?, row.json(1)?)))
    }

    /// Each with the id of the table that it starts from.
    pub fn joins_to(&self, table: TableId) -> Result<Vec<(TableId, Join)>> {
        let sql =
            "SELECT table_id, details FROM joins WHERE target_id = ?1 AND table_id <> ?1 ORDER BY rowid";
        self.rows(sql, [table], |row| Ok((row.get(0)?, row.json(1)?)))
    }

    /// Those between available tables, each with the ids of its table and its target.
    pub fn connection_joins(&self, connection: ConnectionId) -> Result<Vec<(TableId, TableId, Join)>> {
        let sql = "SELECT table_id, target_id, details FROM tables JOIN joins ON table_id = id
                   WHERE connection_id = ? AND available
                       AND (SELECT target.available FROM tables AS target WHERE target.id = target_id)
                   ORDER BY schema, name, joins.rowid";
        self.rows(sql, [connection], |row| Ok((row.get(0)?, row.get(1)?, row.json(2)?)))
    }

    pub fn replace_joins(&self, connection: ConnectionId, joins: &[(TableId, TableId, &Join)]) -> Result<()> {
        let sql = "DELETE FROM joins WHERE table_id IN (SELECT id FROM tables WHERE connection_id = ?)";
        self.execute(sql, [connection])?;
        joins.iter().try_for_each(|(table, target, join)| {
            self.execute("INSERT INTO joins VALUES (?, ?, ?)", params![table, target, Json(join)]).map(drop)
        })
    }

    /// Each path that was tried, with its fit if it could be measured.
    pub fn join_fits(&self, connection: ConnectionId) -> Result<Vec<StoredFit>> {
        let sql = "SELECT table_id, path, fit, outdated FROM tables JOIN join_fits ON table_id = id WHERE connection_id = ?";
        self.rows(sql, [connection], |row| {
            let (fit, outdated): (Option<JoinFit>, _) = (row.json_or_default(2)?, row.get(3)?);
            Ok(StoredFit {
                table: row.get(0)?,
                path: row.json(1)?,
                fit: fit.map(|fit| JoinFit { outdated, ..fit }),
                outdated,
            })
        })
    }

    /// Does nothing if either card has been erased meanwhile.
    pub fn put_join_fit(
        &self,
        table: TableId,
        target: TableId,
        path: &JoinPath,
        fit: Option<&JoinFit>,
    ) -> Result<()> {
        let sql = "REPLACE INTO join_fits SELECT own.table_id, target.table_id, ?, ?, 0 FROM cards own, cards target
                   WHERE own.table_id = ? AND target.table_id = ?";
        self.execute(sql, params![Json(path), fit.map(Json), table, target]).map(drop)
    }

    pub fn delete_join_fit(&self, StoredFit { table, path, .. }: &StoredFit) -> Result<()> {
        self.execute("DELETE FROM join_fits WHERE table_id = ? AND path = ?", params![table, Json(path)])
            .map(drop)
    }

    pub fn outdate_join_fits(&self, table: TableId) -> Result<()> {
        self.execute("UPDATE join_fits SET outdated = 1 WHERE table_id = ?1 OR target_id = ?1", [table])
            .map(drop)
    }

    pub fn join_decisions(&self, connection: ConnectionId) -> Result<Vec<JoinDecision>> {
        let sql = "SELECT path, declared FROM join_decisions WHERE connection_id = ? ORDER BY name, path";
        self.rows(sql, [connection], decision)
    }

    /// Those with this table at either end.
    pub fn join_decisions_of(&self, connection: ConnectionId, name: &TableName) -> Result<Vec<JoinDecision>> {
        let sql = "SELECT path, declared FROM join_decisions WHERE connection_id = ?1 AND name = ?2
                   UNION SELECT path, declared FROM join_decisions WHERE connection_id = ?1 AND target_name = ?2";
        let mut decisions = self.rows(sql, params![connection, name.table], decision)?;
        decisions.retain(|decision| decision.path.touches(name));
        Ok(decisions)
    }

    pub fn join_decision(&self, connection: ConnectionId, path: &JoinPath) -> Result<Option<JoinDecision>> {
        Ok(self
            .join_decisions_of(connection, &path.table)?
            .into_iter()
            .find(|decision| decision.path.is_same(path)))
    }

    /// Declares a join, rejects it, or with `None` takes the decision back, and writes the row of the audit log.
    pub fn decide_join(
        &self,
        connection: ConnectionId,
        path: &JoinPath,
        declared: Option<bool>,
        signature: &Signature,
    ) -> Result<()> {
        let before = self.join_decision(connection, path)?;
        if before.as_ref().map(|before| before.declared) == declared {
            return Ok(());
        }
        if let Some(JoinDecision { path, .. }) = &before {
            let sql = "DELETE FROM join_decisions WHERE connection_id = ? AND name = ? AND path = ?";
            self.execute(sql, params![connection, path.table.table, Json(path)])?;
        }
        if let Some(declared) = declared {
            let values = params![connection, path.table.table, path.target.table, Json(path), declared];
            self.execute("INSERT INTO join_decisions VALUES (?, ?, ?, ?, ?)", values)?;
        }
        let action = match declared {
            Some(true) => AuditAction::Declare,
            Some(false) => AuditAction::Reject,
            None => AuditAction::Withdraw,
        };
        self.append_table_audit(signature, action, connection, &path.to_string(), None)
    }
}

fn decision(row: &Row<'_>) -> rusqlite::Result<JoinDecision> {
    Ok(JoinDecision { path: row.json(0)?, declared: row.get(1)? })
}
