//! What a table's rows are, and which of them count.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Card, Change, name_before};

/// What analysis found in the rows, beyond what the catalog declares.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct RowFacts {
    /// Only where none is declared.
    pub key: Option<RowKey>,
    pub filters: Vec<RowFilter>,
    pub snapshot: Option<Snapshot>,
}

/// The columns of which no two rows have the same values.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct RowKey {
    pub columns: Vec<String>,
    pub evidence: KeyEvidence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum KeyEvidence {
    Declared,
    /// It held for every row at the analysis.
    AllRows,
    Sample,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FilterKind {
    SoftDelete,
    /// A flag such as `USE_YN`.
    InUse,
    CurrentVersion,
}

/// A column that tells the rows that count from those that are only kept.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct RowFilter {
    pub kind: FilterKind,
    pub column: String,
    /// A row counts if it has one of these values, or else a null where `null` is set.
    pub values: Vec<String>,
    pub null: bool,
    /// Rows that do not count were seen.
    pub excludes_rows: bool,
    /// The columns that name what a row is a version of.
    pub versions_of: Vec<String>,
    /// Other columns by which a query can choose such rows, as `deleted_at` beside `is_deleted`.
    pub related: Vec<String>,
}

/// The same things are listed again for each date.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Snapshot {
    pub date: String,
    /// Empty where each date has one row.
    pub of: Vec<String>,
    /// These add up within one date only.
    pub balances: Vec<String>,
}

/// The fields that a JSON column's documents share.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct JsonKeys {
    pub keys: Vec<JsonKey>,
    /// Some were too rare, too deep or too far into a document to be listed.
    pub partial: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct JsonKey {
    /// As in `items[].sku`. `*` stands for keys that are data.
    pub path: String,
    pub types: Vec<String>,
}

/// What a reader is told of a table's rows, under the columns' present names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, TS)]
pub struct StatedFacts {
    pub row_key: Option<RowKey>,
    pub filters: Vec<StatedFilter>,
    pub snapshot: Option<Snapshot>,
    pub view_sql: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct StatedFilter {
    pub kind: FilterKind,
    pub column: String,
    /// The condition that keeps the rows that count.
    pub sql: String,
    pub versions_of: Vec<String>,
}

impl RowFacts {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Drops whatever rests on this column.
    pub fn forget(&mut self, column: &str) {
        self.key.take_if(|key| key.columns.iter().any(|name| name == column));
        self.disregard(column);
    }

    /// Drops what it was taken to say of which rows count.
    pub fn disregard(&mut self, column: &str) {
        let has = |names: &[String]| names.iter().any(|name| name == column);
        self.snapshot.take_if(|snapshot| snapshot.date == column || has(&snapshot.of));
        self.snapshot.iter_mut().for_each(|snapshot| snapshot.balances.retain(|name| name != column));
        self.filters.retain(|filter| filter.column != column && !has(&filter.versions_of));
        self.filters.iter_mut().for_each(|filter| filter.related.retain(|name| name != column));
    }

    /// Under the names that the columns have after these changes.
    #[must_use]
    pub fn renamed(mut self, changes: &[Change]) -> Self {
        let keys = self.key.iter_mut().flat_map(|key| &mut key.columns);
        let filters = (self.filters.iter_mut())
            .flat_map(|own| own.versions_of.iter_mut().chain(&mut own.related).chain([&mut own.column]));
        let snapshots = (self.snapshot.iter_mut())
            .flat_map(|own| own.of.iter_mut().chain(&mut own.balances).chain([&mut own.date]));
        for name in keys.chain(filters).chain(snapshots) {
            *name = name_after(name, changes).to_owned();
        }
        self
    }
}

/// The present name of a column of the card.
pub fn name_after<'a>(name: &'a str, changes: &'a [Change]) -> &'a str {
    let later = changes.iter().find_map(|change| match change {
        Change::ColumnRenamed { column, from } if from == name => Some(column.as_str()),
        _ => None,
    });
    later.unwrap_or(name)
}

impl Card {
    /// The primary key, or else a unique key that allows no null.
    pub fn declared_key(&self) -> Option<&Vec<String>> {
        let is_filled = |name: &String| self.column(name).is_some_and(|column| column.not_null);
        let unique = self.unique_keys.iter().filter(|key| key.iter().all(is_filled));
        [&self.primary_key].into_iter().chain(unique).find(|key| !key.is_empty())
    }

    /// Drops the facts that these changes may have made false.
    pub fn outdate_row_facts(&mut self, changes: &[Change]) {
        for change in changes {
            match change {
                Change::ColumnRemoved { column, .. } => self.row_facts.forget(column),
                // Its values may be written otherwise now.
                Change::TypeChanged { column, .. } => {
                    self.row_facts.filters.retain(|filter| filter.column != name_before(column, changes));
                }
                Change::ViewRedefined { .. } => self.row_facts = RowFacts::default(),
                _ => {}
            }
        }
    }
}
