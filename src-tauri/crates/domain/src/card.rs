//! What analysis learned about a table. Every value from its rows sits under the column that it came from, so
//! that one column's values can be withdrawn.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ForeignKey, JsonKeys, RowFacts, TableKind, TypeFamily};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Card {
    pub kind: TableKind,
    pub id: Option<u32>,
    pub comment: Option<String>,
    /// What a model made of the table.
    pub meaning: Option<String>,
    pub search_words: Vec<String>,
    pub rows: Option<RowCount>,
    /// How many rows the ranges, shares and frequent values come from.
    pub sampled_rows: u32,
    /// Why no rows were read, as a sentence.
    pub structure_only: Option<String>,
    pub row_security: bool,
    pub primary_key: Vec<String>,
    pub unique_keys: Vec<Vec<String>>,
    /// Input to link inference. They can name tables that the reader may not see, so readers get joins.
    pub foreign_keys: Vec<ForeignKey>,
    pub code_table: Option<CodeTable>,
    pub columns: Vec<CardColumn>,
    /// Each of its values was kept for a reason. A card from a workspace or publication of format 1 lacks this.
    #[serde(default)]
    pub screened: bool,
    /// Readers get these as [`StatedFacts`](crate::StatedFacts).
    #[serde(default, skip_serializing_if = "RowFacts::is_empty")]
    #[ts(as = "Option<RowFacts>", optional)]
    pub row_facts: RowFacts,
    /// Only on a published card, whose follower has no definition to work it out from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(skip)]
    pub view_sql: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct RowCount {
    pub count: u64,
    pub estimated: bool,
}

/// The columns that make a table a list of codes and their labels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct CodeTable {
    pub group: Option<String>,
    pub code: String,
    pub label: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CardColumn {
    pub name: String,
    pub data_type: String,
    pub family: TypeFamily,
    pub id: Option<i32>,
    pub not_null: bool,
    pub comment: Option<String>,
    /// What a model made of the column.
    pub meaning: Option<String>,
    /// From 0 to 1.
    pub null_share: Option<f32>,
    /// The form of its values, holding none of them, as in "date as YYYYMMDD" or "email address".
    pub shape: Option<String>,
    /// When set, `values` is empty, but for the keys of JSON.
    pub withheld: Option<Withheld>,
    /// Nothing says that its values are personal, or that they are harmless. It keeps only those that many share,
    /// and results show them all.
    #[serde(default)]
    pub doubtful: bool,
    pub values: ColumnValues,
}

/// Why a column is described by shape only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Withheld {
    /// Personal or secret. These are masked in query results too.
    Personal,
    FreeText,
    Json,
    Binary,
    /// A view's column that is, or may be, made from withheld ones.
    Derived,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ColumnValues {
    /// Lowest and highest.
    pub range: Option<(String, String)>,
    /// Each with its count in the sample.
    pub frequent: Vec<(String, u32)>,
    /// This column's cell in each sample row.
    pub samples: Vec<Option<String>>,
    pub codes: Option<CodeSet>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub json: Option<JsonKeys>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CodeOrigin {
    /// An enum or a `CHECK` list: the set is the catalog's, and compares exactly.
    Declared,
    /// A code table's own key, which compares exactly.
    CodeTableKey,
    /// Seen in rows, so a value that has no rows just now is not a change.
    Observed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CodeSet {
    pub origin: CodeOrigin,
    /// False when the table was over the scan budget, so that other values may exist.
    pub complete: bool,
    pub values: Vec<Code>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Code {
    pub value: String,
    /// In the key of a grouped code table, the group that this code belongs to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub group: Option<String>,
    /// Stored only in a code table's own key. Other columns get theirs from it when the card is read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub label: Option<String>,
    /// Rows in the whole table, where it was scanned.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub count: Option<u64>,
    /// It was seen in rows, and the latest check found it in none. That marks no table.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub absent: bool,
}

impl Code {
    /// Neither the analysis nor the latest check found it in a row, so another may have taken its place.
    pub fn is_only_remembered(&self) -> bool {
        self.absent && self.count.is_none()
    }
}

impl Card {
    pub fn column(&self, name: &str) -> Option<&CardColumn> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub fn column_mut(&mut self, name: &str) -> Option<&mut CardColumn> {
        self.columns.iter_mut().find(|column| column.name == name)
    }
}
