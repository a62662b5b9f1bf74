//! An administrator's descriptions and column flags.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use serde::{Deserialize, Serialize};
use tablekeep_cards::is_in_doubt;
use tablekeep_domain::{
    Card, Change, ColumnEdit, Connection, ConnectionId, Edits, Error, ErrorCode, FlagChange, ListedTable,
    Result, TableName, TableRecord, Withheld, listed,
};
use tablekeep_store::{Db, Organization};
use ts_rs::TS;

use crate::Administrator;
use crate::lookup::table_gone;
use crate::tables::{TableRef, settle_flags};

const LONGEST_DESCRIPTION: usize = 10_000;

#[derive(Clone, Copy, Debug, Serialize, TS)]
pub struct EditOutcome {
    /// The flags ask for values that only another analysis can read.
    pub needs_analysis: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct LiveColumn {
    pub name: String,
    pub data_type: String,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct PersonalFlag {
    pub table: TableRef,
    pub column: String,
    /// Unset leaves the decision to analysis.
    pub personal: Option<bool>,
}

impl Administrator {
    pub fn describe_table(
        &self,
        connection: &str,
        table: &TableRef,
        description: Option<String>,
    ) -> Result<()> {
        let table = table.find(&self.stored_tables(connection)?.1)?.id;
        let description = tidy_description(description)?;
        self.organization.write(|db| {
            db.table(table)?.ok_or_else(table_gone)?;
            db.put_edits(table, &Edits { description, ..db.edits(table)? })
        })
    }

    /// Flagging a column as personal erases its stored values. A column can be flagged before its first analysis.
    pub async fn edit_column(
        &self,
        connection: &str,
        table: &TableRef,
        column: &str,
        change: impl FnOnce(&mut ColumnEdit),
    ) -> Result<EditOutcome> {
        self.edit_columns(connection, vec![(table.clone(), column.to_owned(), change)]).await
    }

    /// Sets or clears the personal flags of columns in any number of tables: all of them, or none.
    pub async fn flag_columns(&self, connection: &str, flags: Vec<PersonalFlag>) -> Result<EditOutcome> {
        let changes = flags.into_iter().map(|PersonalFlag { table, column, personal }| {
            (table, column, move |edit: &mut ColumnEdit| edit.personal = personal)
        });
        self.edit_columns(connection, changes.collect()).await
    }

    async fn edit_columns(
        &self,
        connection: &str,
        changes: Vec<(TableRef, String, impl FnOnce(&mut ColumnEdit))>,
    ) -> Result<EditOutcome> {
        let (connection, tables) = self.stored_tables(connection)?;
        let mut by_table = BTreeMap::new();
        for (table, typed, change) in changes {
            let table = table.find(&tables)?;
            let (_, names, own) = match by_table.entry(table.id) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    entry.insert((table, self.column_names(&connection, table).await?, Vec::new()))
                }
            };
            own.push((column_named(table, names, &typed)?, change));
        }
        let outcome = self.organization.write(|db| {
            let (mut decided, mut touched) = (Vec::new(), Vec::new());
            for (table, _, changes) in by_table.into_values() {
                db.table(table.id)?.ok_or_else(table_gone)?;
                let (mut edits, mut flags) = (db.edits(table.id)?, BTreeMap::new());
                for (column, change) in changes {
                    let mut edit = edits.column(&column).clone();
                    change(&mut edit);
                    edit.description = tidy_description(edit.description)?;
                    let change = FlagChange { before: edits.column(&column).flags(), after: edit.flags() };
                    edits.change_column(&column, |stored| *stored = edit);
                    flags.insert(column, change);
                }
                settle_flags(db, &connection, &table.name, |column| flags.contains_key(column))?;
                decided.push((&table.name, edits));
                touched.push((table.id, flags));
            }
            self.decide_under_every_name(db, &connection, decided, None)?;
            let mut needs_analysis = false;
            for (table, flags) in touched {
                let Some(card) = db.card(table)? else { continue };
                needs_analysis |= flags.iter().any(|(column, change)| asks_for_values(&card, column, change));
            }
            Ok(EditOutcome { needs_analysis })
        })?;
        self.organization.finish_erasing().map(|()| outcome)
    }

    /// A column that these edits hide is hidden under its table's other names too.
    pub(crate) fn decide_under_every_name(
        &self,
        db: &Db<'_, Organization>,
        connection: &Connection,
        decided: Vec<(&TableName, Edits)>,
        via: Option<String>,
    ) -> Result<()> {
        let earlier = decided.iter().map(|(name, _)| Ok((*name, db.edits_named(connection.id, name)?)));
        let earlier = earlier.collect::<Result<Vec<_>>>()?;
        self.decide(db, connection, decided, via)?;
        earlier
            .iter()
            .try_for_each(|(name, before)| self.hide_under_other_names(db, connection, name, before))
    }

    /// From the catalog alone, so that a column can be flagged before any of its values is read.
    pub async fn live_columns(&self, connection: &str, table: &TableRef) -> Result<Vec<LiveColumn>> {
        let (connection, tables) = self.stored_tables(connection)?;
        let live = self.list_one(&connection, table.find(&tables)?).await?;
        let columns = live.into_iter().flat_map(|table| table.columns);
        Ok(columns.map(|column| LiveColumn { name: column.name, data_type: column.data_type }).collect())
    }

    async fn list_one(&self, connection: &Connection, table: &TableRecord) -> Result<Option<ListedTable>> {
        Ok(self
            .sources
            .of(connection)
            .await?
            .list_only(std::slice::from_ref(&table.name))
            .await?
            .tables
            .pop())
    }

    /// Each name that a column goes by, with the one that its edits are kept under: the card's for a column on the
    /// card, otherwise the live one.
    async fn column_names(
        &self,
        connection: &Connection,
        table: &TableRecord,
    ) -> Result<Vec<(String, String)>> {
        let Some(card) = self.organization.read(|db| db.card(table.id))? else {
            let live = self.list_one(connection, table).await?;
            // A flag follows its column from the layout in which it was set.
            if live.as_ref().is_some_and(|live| live.structure_digest() != table.watch.structure) {
                self.verify_list(connection).await??;
            }
            let columns = live.into_iter().flat_map(|table| table.columns);
            return Ok(columns.map(|column| (column.name.clone(), column.name)).collect());
        };
        Ok(names_beside(&card, table))
    }
}

/// The card's columns and those added or renamed since, each with the name that decisions on it are kept under.
fn names_beside(card: &Card, table: &TableRecord) -> Vec<(String, String)> {
    let since = table.changes.iter().filter_map(|change| match change {
        Change::ColumnAdded { column, .. } => Some((column.clone(), column.clone())),
        Change::ColumnRenamed { column, from } => Some((column.clone(), from.clone())),
        _ => None,
    });
    card.columns.iter().map(|column| (column.name.clone(), column.name.clone())).chain(since).collect()
}

/// The same, or with no card the columns as they were last listed.
pub(crate) fn stored_column_names(
    db: &Db<'_, Organization>,
    connection: ConnectionId,
    table: &TableRecord,
) -> Result<Vec<(String, String)>> {
    if let Some(card) = db.card(table.id)? {
        return Ok(names_beside(&card, table));
    }
    let columns = db.layout(connection, &table.name)?.into_iter().flat_map(|layout| layout.columns);
    Ok(columns.map(|column| (column.name.clone(), column.name)).collect())
}

pub(super) fn column_named(table: &TableRecord, names: &[(String, String)], typed: &str) -> Result<String> {
    let exact = names.iter().find(|(name, _)| name == typed);
    let mut alike = names.iter().filter(|(name, _)| name.to_lowercase() == typed.to_lowercase());
    let found = exact.or(alike.next().filter(|_| alike.next().is_none()));
    found.map(|(_, kept_under)| kept_under.clone()).ok_or_else(|| {
        let names: Vec<&str> = names.iter().map(|(name, _)| name.as_str()).collect();
        Error::not_found(format!("{} has no column named \"{typed}\".", table.name))
            .remedy(format!("Choose one of: {}.", listed(&names, 50)))
    })
}

fn asks_for_values(card: &Card, column: &str, FlagChange { before, after }: &FlagChange) -> bool {
    card.column(column).is_some_and(|on_card| {
        let wants_codes = after.code == Some(true) && on_card.values.codes.is_none();
        let wants_values =
            after.personal == Some(false) && (is_in_doubt(on_card) || on_card.values == Default::default());
        let undecided = (before.personal.is_some() && after.personal.is_none())
            || (before.code.is_some() && after.code.is_none());
        (wants_codes && on_card.withheld != Some(Withheld::Personal)) || wants_values || undecided
    })
}

pub(crate) fn tidy_description(description: Option<String>) -> Result<Option<String>> {
    let description = description.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
    if description.as_ref().is_some_and(|text| text.chars().count() > LONGEST_DESCRIPTION) {
        return Err(Error::new(ErrorCode::TooLarge, "That description is too long.")
            .remedy(format!("Keep it within {LONGEST_DESCRIPTION} characters.")));
    }
    Ok(description)
}
