//! What is stored about a connection's tables. Reading it needs no database or network.

mod deprecation;
mod edits;
mod erasure;
mod habits;
mod join_decisions;
mod personal_columns;
mod rename_offers;
mod renames;
mod row_security;
mod same_rows;
mod withholding;

use std::collections::HashMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tablekeep_domain::{
    CardView, Change, Connection, Coverage, Edits, Reading, Result, Signal, TableId, TableKind, TableName,
    TableRecord, TableState, change_summary, resolve_table,
};
use ts_rs::TS;

pub(crate) use self::edits::edits_as_of;
pub(crate) use self::habits::{Learned, Seen, marker};
pub use self::personal_columns::{PersonalColumn, Verdict};
pub use self::rename_offers::RenameOffer;
pub(crate) use self::rename_offers::settle_flags;
pub(crate) use self::same_rows::reached;
use crate::Owner;
use crate::impact::{Assessment, Impact, Judged, RankedChange, affected_terms, impacts_of, ranked};
use crate::lookup::table_gone;
use crate::reach::card_view;

operations! { session;
    tables(connection: String) -> Vec<TableRow> = session.tables(&connection);
    table_detail(connection: String, table: TableRef) -> TableDetail = session.table_detail(&connection, &table);
    ranked_changes(connection: String) -> Vec<RankedChange> = session.ranked_changes(&connection);
    history(connection: String) -> Vec<HistoryRow> = session.history(&connection);
    personal_columns(connection: String) -> Vec<PersonalColumn> = session.personal_columns(&connection);
    rename_offers(connection: String) -> Vec<RenameOffer> = session.rename_offers(&connection);
    accept_rename(connection: String, from: String, to: String) -> () = session.administrator()?.accept_rename(&connection, &from, &to);
    decline_rename(connection: String, from: String, to: String) -> () = session.administrator()?.decline_rename(&connection, &from, &to);
}

/// A table by its id, or as a person typed it.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(untagged)]
pub enum TableRef {
    Id(TableId),
    Typed(String),
}

impl From<&str> for TableRef {
    fn from(typed: &str) -> Self {
        Self::Typed(typed.to_owned())
    }
}

impl TableRef {
    pub(crate) fn find<'a>(&self, tables: &'a [TableRecord]) -> Result<&'a TableRecord> {
        match self {
            Self::Typed(typed) => resolve_table(typed, tables, |table| &table.name),
            Self::Id(id) => tables.iter().find(|table| table.id == *id).ok_or_else(table_gone),
        }
    }

    /// Each table once, in the order first given.
    pub(crate) fn find_all<'a>(chosen: &[Self], tables: &'a [TableRecord]) -> Result<Vec<&'a TableRecord>> {
        let by_id: HashMap<TableId, &TableRecord> = tables.iter().map(|table| (table.id, table)).collect();
        let find = |chosen: &Self| match chosen {
            Self::Id(id) => by_id.get(id).copied().ok_or_else(table_gone),
            Self::Typed(_) => chosen.find(tables),
        };
        let mut found = chosen.iter().map(find).collect::<Result<Vec<_>>>()?;
        let mut seen = std::collections::HashSet::new();
        found.retain(|table| seen.insert(table.id));
        Ok(found)
    }
}

/// What a model may be told of a table's state.
#[derive(Clone, Debug, Serialize, TS)]
pub struct TableSummary {
    #[serde(flatten)]
    pub name: TableName,
    pub state: TableState,
    #[ts(type = "string | null")]
    pub analyzed_at: Option<Timestamp>,
    pub change_summary: Option<String>,
    pub changes: Vec<Change>,
    /// Signs that its rows have gone wrong. An analysis does not mend them.
    pub signals: Vec<Signal>,
    /// How far the state can be trusted. Absent with no card.
    pub coverage: Option<Coverage>,
    pub deprecated: bool,
    pub use_instead: Option<TableName>,
}

impl From<&TableRecord> for TableSummary {
    fn from(table: &TableRecord) -> Self {
        Self {
            name: table.name.clone(),
            state: table.state(),
            analyzed_at: table.analyzed_at,
            change_summary: change_summary(&table.changes),
            changes: table.changes.clone(),
            signals: if table.available { table.signals.clone() } else { Vec::new() },
            coverage: (table.has_card() && table.available).then(|| table.watch.coverage.clone()),
            deprecated: table.deprecated,
            use_instead: table.use_instead.clone(),
        }
    }
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct TableRow {
    pub id: TableId,
    #[serde(flatten)]
    pub summary: TableSummary,
    pub kind: TableKind,
    pub column_count: u32,
    /// False when the connection's patterns leave it out: it keeps its card, and is not usable.
    pub included: bool,
    /// Why the last analysis failed.
    pub failure: Option<String>,
    /// Why the last check could not read its values.
    pub values_not_checked: Option<String>,
    /// The organization's terms that its changes and signals break or affect, the broken ones first.
    pub affected_terms: Vec<String>,
    /// Those with their reasons, and any that an earlier change still breaks.
    pub impacts: Vec<Impact>,
    /// How often its card was read or its rows queried lately. Only a list has it, for tables that want attention.
    pub uses: Option<i64>,
}

impl TableRow {
    pub(crate) fn all(tables: &[TableRecord], connection: &Connection, judged: &[Judged]) -> Vec<Self> {
        let mut by_table = HashMap::<_, Vec<_>>::new();
        judged.iter().for_each(|judged| by_table.entry(&judged.table).or_default().push(judged));
        let row = |table: &TableRecord| {
            Self::new(table, connection, by_table.get(&table.name).into_iter().flatten().copied())
        };
        tables.iter().map(row).collect()
    }

    fn new<'a>(
        table: &TableRecord,
        connection: &Connection,
        judged: impl Iterator<Item = &'a Judged> + Clone,
    ) -> Self {
        Self {
            id: table.id,
            summary: table.into(),
            kind: table.kind,
            column_count: table.column_count,
            included: connection.settings.options.includes(&table.name),
            failure: table.failure.clone(),
            values_not_checked: table
                .watch
                .coverage
                .why_unread()
                .filter(|_| table.available)
                .map(str::to_owned),
            affected_terms: affected_terms(judged.clone()),
            impacts: impacts_of(judged),
            uses: None,
        }
    }

    pub fn is_up_to_date(&self) -> bool {
        let TableSummary { state, coverage, signals, .. } = &self.summary;
        *state == TableState::Analyzed && *coverage == Some(Coverage::Whole) && signals.is_empty()
    }

    pub fn needs_action(&self) -> bool {
        self.included && self.summary.state.needs_action()
    }
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct TableDetail {
    pub row: TableRow,
    pub edits: Edits,
    /// Absent until the table is analyzed.
    pub view: Option<CardView>,
    /// Exactly what a model gets. Absent while the table is not usable.
    pub text: Option<String>,
    /// Its size and freshness over time, oldest first.
    pub readings: Vec<Reading>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct HistoryRow {
    pub id: i64,
    #[ts(type = "string")]
    pub at: Timestamp,
    #[serde(flatten)]
    pub name: TableName,
    pub state: TableState,
    pub change_summary: Option<String>,
    pub changes: Vec<Change>,
    /// Why it failed, or that the table came back or was cleaned up.
    pub note: Option<String>,
    /// As in [`TableRow`], by today's glossary.
    pub affected_terms: Vec<String>,
}

impl Owner {
    pub fn tables(&self, connection: &str) -> Result<Vec<TableRow>> {
        let (connection, tables) = self.stored_tables(connection)?;
        let judged =
            self.organization.read(|db| Assessment::new(db, &connection, &tables)?.standing(None))?;
        let mut rows = TableRow::all(&tables, &connection, &judged);
        self.add_uses(&connection, &mut rows, &tables);
        Ok(rows)
    }

    /// `rows` are those of `tables`.
    pub(crate) fn add_uses(&self, connection: &Connection, rows: &mut [TableRow], tables: &[TableRecord]) {
        let wants_attention = |row: &TableRow| {
            row.summary.state != TableState::Analyzed
                || !row.summary.signals.is_empty()
                || !row.impacts.is_empty()
        };
        let (wanting, records): (Vec<_>, Vec<_>) =
            rows.iter_mut().zip(tables).filter(|(row, _)| wants_attention(row)).unzip();
        for (row, uses) in wanting.into_iter().zip(self.recent_uses(&connection.name, &records)) {
            row.uses = Some(uses);
        }
    }

    /// All that stands against the cards, gravest first.
    pub fn ranked_changes(&self, connection: &str) -> Result<Vec<RankedChange>> {
        let (connection, tables) = self.stored_tables(connection)?;
        self.organization.read(|db| Ok(ranked(&Assessment::new(db, &connection, &tables)?.standing(None)?)))
    }

    /// The administrator's view, which includes tables that a model cannot use.
    pub fn table_detail(&self, connection: &str, table: &TableRef) -> Result<TableDetail> {
        let reach = self.reach(connection)?;
        self.organization.read(|db| {
            let tables = db.tables(reach.connection.id)?;
            let table = table.find(&tables)?;
            let judged = Assessment::new(db, &reach.connection, &tables)?.standing(Some(&table.name))?;
            let view = card_view(db, &reach, table)?;
            let text =
                view.as_ref().filter(|_| reach.table(table.id).is_some()).map(tablekeep_cards::card_text);
            Ok(TableDetail {
                row: TableRow::new(table, &reach.connection, judged.iter()),
                edits: db.edits(table.id)?,
                view,
                text,
                readings: db.readings(table.id)?,
            })
        })
    }

    /// Newest first.
    pub fn history(&self, connection: &str) -> Result<Vec<HistoryRow>> {
        let (connection, tables) = self.stored_tables(connection)?;
        let entries = self.organization.read(|db| Assessment::new(db, &connection, &tables)?.history())?;
        let rows = entries.into_iter().map(|(entry, affected_terms)| HistoryRow {
            affected_terms,
            id: entry.id,
            at: entry.at,
            name: entry.name,
            state: entry.state,
            change_summary: change_summary(&entry.changes),
            changes: entry.changes,
            note: entry.note,
        });
        Ok(rows.collect())
    }
}
