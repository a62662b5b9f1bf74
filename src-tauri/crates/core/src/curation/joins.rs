//! A connection's joins, and an administrator's say in them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tablekeep_cards::LinkFacts;
use tablekeep_domain::{
    Connection, ConnectionId, Error, Join, JoinDecision, JoinOrigin, JoinPath, Result, TableId, TableName,
    TableRecord, resolve_table,
};
use tablekeep_store::{Db, Organization};
use ts_rs::TS;

use super::edits::{column_named, stored_column_names};
use crate::joins::relink;
use crate::lookup::{connection_named, table_gone};
use crate::{Administrator, Owner};

#[derive(Clone, Debug, Serialize, TS)]
pub struct JoinRow {
    pub table_id: TableId,
    pub target_id: TableId,
    pub origin: JoinOrigin,
    pub join: Join,
}

impl Owner {
    /// Between any tables that have cards, usable or not.
    pub fn connection_joins(&self, connection: &str) -> Result<Vec<JoinRow>> {
        let joins = self.organization.read(|db| db.connection_joins(connection_named(db, connection)?.id))?;
        let row = |(table_id, target_id, join): (_, _, Join)| JoinRow {
            table_id,
            target_id,
            origin: join.origin(),
            join,
        };
        Ok(joins.into_iter().map(row).collect())
    }

    /// Between tables that are in the list.
    pub fn rejected_joins(&self, connection: &str) -> Result<Vec<JoinPath>> {
        self.organization.read(|db| {
            let connection = connection_named(db, connection)?.id;
            let is_listed =
                |name| Ok::<_, Error>(db.table_named(connection, name)?.is_some_and(|table| table.available));
            let (decisions, mut rejected) = (db.join_decisions(connection)?, Vec::new());
            for JoinDecision { path, declared } in &decisions {
                if !declared && is_listed(&path.table)? && is_listed(&path.target)? {
                    rejected.push(path.clone());
                }
            }
            Ok(rejected)
        })
    }
}

/// One side of a join: chosen in the window, or typed as `table.column` or `table.column,column`.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(untagged)]
pub enum JoinEnd {
    Chosen { table: TableName, columns: Vec<String> },
    Typed(String),
}

struct End<'a> {
    table: &'a TableRecord,
    columns: Vec<String>,
}

impl Administrator {
    /// Returns the join as its cards now have it, which they do once both tables are analyzed. It leads to the side
    /// that is a key, whichever came first.
    pub async fn declare_join(&self, connection: &str, ends: [JoinEnd; 2]) -> Result<Option<Join>> {
        let (connection, tables) = self.stored_tables(connection)?;
        let (path, ids) = self.organization.write(|db| {
            let [from, to] = resolve(db, &connection, &tables, &ends)?;
            let path = toward_key(db, connection.id, from.path_to(&to))?;
            self.decide_join(db, &connection, &path, Some(true))?;
            Ok((path, [from.table, to.table]))
        })?;
        self.measure_declared(&connection, &ids).await;
        let joins = self
            .organization
            .read(|db| Ok([db.joins_from(ids[0].id)?, db.joins_from(ids[1].id)?].concat()))?;
        Ok(joins.into_iter().map(|(_, join)| join).find(|join| join.path().is_same(&path)))
    }

    /// What it cannot measure now, the next analysis does.
    pub(crate) async fn measure_declared(&self, connection: &Connection, tables: &[&TableRecord]) {
        if let Err(error) = self.measure_between(connection, tables).await {
            tracing::warn!(code = ?error.code, "could not measure a declared join");
        }
    }

    async fn measure_between(&self, connection: &Connection, tables: &[&TableRecord]) -> Result<()> {
        let source = self.sources.of(connection).await?;
        let names: BTreeSet<_> = tables.iter().map(|table| table.name.clone()).collect();
        let live = source.list_only(&Vec::from_iter(names)).await?.tables;
        let included = tables.iter().filter(|table| connection.settings.options.includes(&table.name));
        let live: Vec<_> = included
            .filter_map(|table| Some((table.id, live.iter().find(|live| live.name == table.name)?)))
            .collect();
        self.measure_joins(connection.id, &*source, &live, || false).await?;
        self.organization.write(|db| relink(db, connection.id))
    }

    /// It need not be a join now: no analysis will infer it.
    pub fn reject_join(&self, connection: &str, ends: &[JoinEnd; 2]) -> Result<JoinPath> {
        self.overrule_join(connection, ends, Some(false))
    }

    /// Leaves a declared or a rejected join to analysis again.
    pub fn withdraw_join(&self, connection: &str, ends: &[JoinEnd; 2]) -> Result<JoinPath> {
        self.overrule_join(connection, ends, None)
    }

    fn overrule_join(
        &self,
        connection: &str,
        ends: &[JoinEnd; 2],
        declared: Option<bool>,
    ) -> Result<JoinPath> {
        let (connection, tables) = self.stored_tables(connection)?;
        self.organization.write(|db| {
            let [from, to] = resolve(db, &connection, &tables, ends)?;
            let path = from.path_to(&to);
            if declared.is_none() && db.join_decision(connection.id, &path)?.is_none() {
                return Err(Error::not_found(format!(
                    "The join {path} was neither declared nor rejected here."
                ))
                .remedy("To take a foreign key or an inferred join off the cards, reject it."));
            }
            self.decide_join(db, &connection, &path, declared).map(|()| path)
        })
    }

    fn decide_join(
        &self,
        db: &Db<'_, Organization>,
        connection: &Connection,
        path: &JoinPath,
        declared: Option<bool>,
    ) -> Result<()> {
        db.decide_join(connection.id, path, declared, &self.signature(None))?;
        relink(db, connection.id)
    }
}

fn resolve<'a>(
    db: &Db<'_, Organization>,
    connection: &Connection,
    tables: &'a [TableRecord],
    [from, to]: &[JoinEnd; 2],
) -> Result<[End<'a>; 2]> {
    let (from, to) = (End::of(db, connection, tables, from)?, End::of(db, connection, tables, to)?);
    check_join(&from.path_to(&to)).map(|()| [from, to])
}

pub(crate) fn check_join(JoinPath { table, columns, target, target_columns, .. }: &JoinPath) -> Result<()> {
    let repeats = |names: &[String]| names.iter().collect::<BTreeSet<_>>().len() < names.len();
    if columns.is_empty()
        || columns.len() != target_columns.len()
        || repeats(columns)
        || repeats(target_columns)
    {
        return Err(Error::invalid(
            "A join needs the same number of columns on both sides, each named once.",
        )
        .remedy("Give them in the same order, as in shipments.order_id,line order_lines.order_id,line."));
    }
    if table == target && columns == target_columns {
        return Err(
            Error::invalid("A column cannot be joined to itself.").remedy("Choose another column or table.")
        );
    }
    Ok(())
}

/// Readies a join for being declared: it is turned to lead to the side that is a key.
pub(crate) fn toward_key(
    db: &Db<'_, Organization>,
    connection: ConnectionId,
    mut path: JoinPath,
) -> Result<JoinPath> {
    let mut are_keys = [false; 2];
    for (is_key, (name, columns)) in are_keys.iter_mut().zip(path.ends_mut()) {
        let Some(table) = db.table_named(connection, name)? else { continue };
        let Some(card) = db.card(table.id)? else { continue };
        // An earlier version kept the facts of fewer columns.
        let facts = LinkFacts::of(name, &card);
        db.put_card(table.id, &card, &facts)?;
        *is_key = facts.is_key(columns);
    }
    if are_keys == [true, false] {
        std::mem::swap(&mut path.table, &mut path.target);
        std::mem::swap(&mut path.columns, &mut path.target_columns);
    }
    Ok(path)
}

impl<'a> End<'a> {
    fn of(
        db: &Db<'_, Organization>,
        connection: &Connection,
        tables: &'a [TableRecord],
        end: &JoinEnd,
    ) -> Result<Self> {
        let typed = match end {
            JoinEnd::Chosen { table, columns } => {
                let table = tables.iter().find(|stored| stored.name == *table).ok_or_else(table_gone)?;
                return Self::with_columns(db, connection, table, columns.iter().map(String::as_str));
            }
            JoinEnd::Typed(typed) => typed,
        };
        // Names may hold dots and commas themselves, so each reading is tried, and the likeliest gives the error.
        let mut readings = typed.rmatch_indices('.').map(|(dot, _)| {
            let (table, columns) =
                (resolve_table(&typed[..dot], tables, |table| &table.name)?, &typed[dot + 1..]);
            Self::with_columns(db, connection, table, [columns])
                .or_else(|_| Self::with_columns(db, connection, table, columns.split(',').map(str::trim)))
        });
        let likeliest = readings.next().ok_or_else(|| {
            Error::invalid(format!("\"{typed}\" names no column.")).remedy("Write it as TABLE.COLUMN.")
        })?;
        likeliest.or_else(|error| readings.find_map(Result::ok).ok_or(error))
    }

    fn with_columns<'t>(
        db: &Db<'_, Organization>,
        connection: &Connection,
        table: &'a TableRecord,
        typed: impl IntoIterator<Item = &'t str>,
    ) -> Result<Self> {
        let names = stored_column_names(db, connection.id, table)?;
        let columns =
            typed.into_iter().map(|typed| column_named(table, &names, typed)).collect::<Result<_>>()?;
        Ok(Self { table, columns })
    }

    fn path_to(&self, target: &Self) -> JoinPath {
        JoinPath {
            table: self.table.name.clone(),
            columns: self.columns.clone(),
            target: target.table.name.clone(),
            target_columns: target.columns.clone(),
            group: None,
        }
    }
}
