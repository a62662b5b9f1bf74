//! What a database's catalog says, before any row is read.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Error, ErrorCode, TableName};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TableKind {
    Table,
    Partitioned,
    View,
    MaterializedView,
    Foreign,
}

impl TableKind {
    pub fn is_view(self) -> bool {
        matches!(self, Self::View | Self::MaterializedView)
    }
}

/// An engine's type, reduced to what analysis treats alike. A domain has the family of its base type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TypeFamily {
    Integer,
    /// Decimal or floating point.
    Number,
    Boolean,
    Text,
    Enum,
    Date,
    Timestamp,
    Time,
    Uuid,
    Json,
    Array,
    /// Bytes, geometry, vectors and search documents: only whether they are null is read.
    Binary,
    Other,
}

impl TypeFamily {
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Integer | Self::Number)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListedColumn {
    pub name: String,
    /// As the engine prints it, as in `numeric(12,2)`.
    pub data_type: String,
    pub family: TypeFamily,
    /// An id that survives a rename (PostgreSQL's `attnum`).
    pub id: Option<i32>,
    /// The values of an enum or of a `CHECK` list.
    pub declared_values: Option<Vec<String>>,
}

/// A table that the account can `SELECT` from, with the columns that it can read, in table order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListedTable {
    pub name: TableName,
    pub kind: TableKind,
    /// Column ids mean the same only while this does (PostgreSQL's `oid`).
    pub id: Option<u32>,
    pub columns: Vec<ListedColumn>,
    pub estimated_rows: Option<u64>,
    /// Differs after any write. Absent where the engine's counters cannot be trusted.
    pub write_marker: Option<String>,
    /// Differs after any change to its keys, its comments or a view's definition. Absent where that cannot be told,
    /// and in a list of only some tables.
    pub details_marker: Option<u64>,
}

impl ListedTable {
    pub fn column(&self, name: &str) -> Option<&ListedColumn> {
        self.columns.iter().find(|column| column.name == name)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    pub tables: Vec<ListedTable>,
    /// Tables whose columns the engine would not tell just now. Their state must not change.
    pub undetermined: Vec<TableName>,
    /// The catalogs that gave no list while others did, each with the reason. Their tables must not change either.
    pub failed_catalogs: Vec<(String, Error)>,
}

impl Listing {
    pub fn is_in_failed_catalog(&self, table: &TableName) -> bool {
        self.failed_catalogs.iter().any(|(catalog, _)| table.catalog.as_ref() == Some(catalog))
    }

    /// Whether the list leaves open if this table is there.
    pub fn is_silent_on(&self, table: &TableName) -> bool {
        self.is_in_failed_catalog(table) || self.undetermined.contains(table)
    }

    /// Why the list is not the whole connection's.
    pub fn shortfall(&self) -> Option<Error> {
        let remedy = self.failed_catalogs.first()?.1.remedy.clone();
        let sentence = |(catalog, reason): &(String, Error)| {
            format!("The catalog \"{catalog}\" could not be listed. {}", reason.message)
        };
        let message = self.failed_catalogs.iter().map(sentence).collect::<Vec<_>>().join(" ");
        Some(Error { code: ErrorCode::PartlyListed, message, remedy })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ForeignKey {
    pub columns: Vec<String>,
    pub target: TableName,
    pub target_columns: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ColumnDetails {
    pub not_null: bool,
    pub comment: Option<String>,
    /// The names of a composite type's fields, at any depth. One within another may be `outer.own`.
    pub fields: Vec<String>,
}

/// The part of the catalog that an analysis reads, and a check only where the list shows that it has moved.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TableDetails {
    pub comment: Option<String>,
    /// In the order of the listed columns.
    pub columns: Vec<ColumnDetails>,
    pub primary_key: Vec<String>,
    pub unique_keys: Vec<Vec<String>>,
    pub foreign_keys: Vec<ForeignKey>,
    /// Row-level security is on for this table, or for one that this view reads.
    pub row_security: bool,
}
