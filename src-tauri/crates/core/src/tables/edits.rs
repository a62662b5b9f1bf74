//! An administrator's descriptions and column flags.

use serde::Serialize;
use tablekeep_domain::{
    Change, ColumnEdit, Connection, Edits, Error, ErrorCode, Result, TableRecord, Withheld, listed,
};
use tablekeep_store::{Db, Organization};
use ts_rs::TS;

use super::{TableRef, table_gone};
use crate::App;
use crate::views::exposing_views;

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

impl App {
    pub fn describe_table(
        &self,
        connection: &str,
        table: &TableRef,
        description: Option<String>,
    ) -> Result<()> {
        self.require_administrator()?;
        let table = table.find(&self.stored_tables(connection)?.1)?.id;
        let description = tidy(description)?;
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
        self.require_administrator()?;
        let (connection, tables) = self.stored_tables(connection)?;
        let table = table.find(&tables)?;
        let column = self.column_named(&connection, table, column).await?;
        let before = self.organization.read(|db| db.edits(table.id))?.column(&column).clone();
        let mut edit = before.clone();
        change(&mut edit);
        edit.description = tidy(edit.description)?;
        // Taking back "not personal" hides the column again until analysis has had its say.
        let hides = before.personal != edit.personal
            && (edit.personal == Some(true) || before.personal == Some(false));
        // The edits to store, and the flags to enforce.
        let edited = |db: &Db<'_, Organization>| -> Result<(Edits, Edits)> {
            let mut edits = db.edits(table.id)?;
            edits.columns.insert(column.clone(), edit.clone());
            edits.columns.retain(|_, edit| *edit != ColumnEdit::default());
            let mut flags = edits.clone();
            if hides {
                flags.columns.entry(column.clone()).or_default().personal = Some(true);
            }
            Ok((edits, flags))
        };
        let write = |db: &Db<'_, Organization>| {
            let (edits, flags) = edited(db)?;
            db.table(table.id)?.ok_or_else(table_gone)?;
            db.put_edits(table.id, &edits)?;
            self.withhold(db, &connection, table.id, |card| card.enforce(&flags))
        };
        let card = if hides {
            let views = self
                .organization
                .read(|db| exposing_views(db, &connection, Some((table.id, &edited(db)?.1))))?;
            let erased: Vec<_> = views.iter().map(|(view, _)| view).chain([table]).cloned().collect();
            self.erase_values(&connection, &erased, |db| {
                self.withhold_inherited(db, &connection, &views)?;
                write(db)
            })?
        } else {
            self.organization.write(write)?
        };
        let needs_analysis = card.as_ref().and_then(|card| card.column(&column)).is_some_and(|on_card| {
            let wants_codes = edit.code == Some(true) && on_card.values.codes.is_none();
            let wants_values = edit.personal == Some(false) && on_card.values == Default::default();
            let undecided = (before.personal.is_some() && edit.personal.is_none())
                || (before.code.is_some() && edit.code.is_none());
            (wants_codes && on_card.withheld != Some(Withheld::Personal)) || wants_values || undecided
        });
        Ok(EditOutcome { needs_analysis })
    }

    /// From the catalog alone, so that a column can be flagged before any of its values is read.
    pub async fn live_columns(&self, connection: &str, table: &TableRef) -> Result<Vec<LiveColumn>> {
        self.require_administrator()?;
        let (connection, tables) = self.stored_tables(connection)?;
        self.read_columns(&connection, table.find(&tables)?).await
    }

    async fn read_columns(&self, connection: &Connection, table: &TableRecord) -> Result<Vec<LiveColumn>> {
        let live = self.sources.of(connection).await?.list_only(std::slice::from_ref(&table.name)).await?;
        let columns = live.tables.into_iter().flat_map(|table| table.columns);
        Ok(columns.map(|column| LiveColumn { name: column.name, data_type: column.data_type }).collect())
    }

    /// The name that edits are kept under: the card's for a column on the card, otherwise the live one.
    async fn column_named(
        &self,
        connection: &Connection,
        table: &TableRecord,
        typed: &str,
    ) -> Result<String> {
        let mut names: Vec<(String, String)> = Vec::new();
        if let Some(card) = self.organization.read(|db| db.card(table.id))? {
            names.extend(card.columns.into_iter().map(|column| (column.name.clone(), column.name)));
            names.extend(table.changes.iter().filter_map(|change| match change {
                Change::ColumnAdded { column, .. } => Some((column.clone(), column.clone())),
                Change::ColumnRenamed { column, from } => Some((column.clone(), from.clone())),
                _ => None,
            }));
        } else {
            let columns = self.read_columns(connection, table).await?;
            names.extend(columns.into_iter().map(|column| (column.name.clone(), column.name)));
        }
        let exact = names.iter().find(|(name, _)| name == typed);
        let mut alike = names.iter().filter(|(name, _)| name.to_lowercase() == typed.to_lowercase());
        let found = exact.or(alike.next().filter(|_| alike.next().is_none()));
        found.map(|(_, kept_under)| kept_under.clone()).ok_or_else(|| {
            let names: Vec<&str> = names.iter().map(|(name, _)| name.as_str()).collect();
            Error::not_found(format!("{} has no column named \"{typed}\".", table.name))
                .remedy(format!("Choose one of: {}.", listed(&names, 50)))
        })
    }
}

fn tidy(description: Option<String>) -> Result<Option<String>> {
    let description = description.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
    if description.as_ref().is_some_and(|text| text.chars().count() > LONGEST_DESCRIPTION) {
        return Err(Error::new(ErrorCode::TooLarge, "That description is too long.")
            .remedy(format!("Keep it within {LONGEST_DESCRIPTION} characters.")));
    }
    Ok(description)
}
