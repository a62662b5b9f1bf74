//! Joins between tables: what they compare, who says so, and how their rows match.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{TableName, TypeFamily, counted};

/// A way to join one table to another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Join {
    pub table: TableName,
    pub columns: Vec<String>,
    pub target: TableName,
    pub target_columns: Vec<String>,
    /// By a foreign key or an administrator, and not inferred from names and values.
    pub declared: bool,
    #[serde(default)]
    pub by_administrator: bool,
    /// Set when the target is a code table that labels the last of `columns`.
    pub labels: Option<Labels>,
    /// Absent when neither keys nor rows tell.
    #[serde(default)]
    pub cardinality: Option<Cardinality>,
    /// Absent when the rows were not compared.
    #[serde(default)]
    pub unmatched: Option<Unmatched>,
    /// For each pair of columns, the one that the engine needs cast to text. Empty if there is none.
    #[serde(default)]
    pub casts: Vec<Option<JoinSide>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum JoinSide {
    Table,
    Target,
}

/// From a join's table to its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Cardinality {
    OneToOne,
    ManyToOne,
    OneToMany,
    ManyToMany,
}

/// The rows of a join's table whose values are not in its target. Rows with a null are in neither count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Unmatched {
    pub rows: u64,
    pub of: u64,
    /// The counts are of a part of the table.
    pub sampled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum JoinOrigin {
    ForeignKey,
    Administrator,
    Inferred,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Labels {
    /// The code table's label column.
    pub column: String,
    /// In a grouped code table, the group column and the group that holds these codes.
    pub group: Option<(String, String)>,
}

impl Join {
    pub fn inferred(table: TableName, columns: Vec<String>, target: TableName, keys: Vec<String>) -> Self {
        Self {
            table,
            columns,
            target,
            target_columns: keys,
            declared: false,
            by_administrator: false,
            labels: None,
            cardinality: None,
            unmatched: None,
            casts: Vec::new(),
        }
    }

    pub fn origin(&self) -> JoinOrigin {
        match (self.by_administrator, self.declared) {
            (true, _) => JoinOrigin::Administrator,
            (false, true) => JoinOrigin::ForeignKey,
            (false, false) => JoinOrigin::Inferred,
        }
    }

    pub fn path(&self) -> JoinPath {
        JoinPath {
            table: self.table.clone(),
            columns: self.columns.clone(),
            target: self.target.clone(),
            target_columns: self.target_columns.clone(),
            group: self.labels.as_ref().and_then(|labels| labels.group.clone()),
        }
    }

    /// The equalities as SQL, given how to write a column of each side.
    pub fn condition(&self, own: impl Fn(&str) -> String, target: impl Fn(&str) -> String) -> String {
        let pairs = self.columns.iter().zip(&self.target_columns).enumerate().map(|(at, (column, key))| {
            let cast = |side, sql: String| match self.casts.get(at) == Some(&Some(side)) {
                true => format!("CAST({sql} AS text)"),
                false => sql,
            };
            format!("{} = {}", cast(JoinSide::Table, own(column)), cast(JoinSide::Target, target(key)))
        });
        pairs.collect::<Vec<_>>().join(" AND ")
    }
}

impl JoinSide {
    /// Where text meets another type, the side of that type.
    pub fn not_text(table: TypeFamily, target: TypeFamily) -> Option<Self> {
        match (table == TypeFamily::Text, target == TypeFamily::Text) {
            (false, true) => Some(Self::Table),
            (true, false) => Some(Self::Target),
            _ => None,
        }
    }
}

impl Cardinality {
    pub fn label(self) -> &'static str {
        match self {
            Self::OneToOne => "one-to-one",
            Self::ManyToOne => "many-to-one",
            Self::OneToMany => "one-to-many",
            Self::ManyToMany => "many-to-many",
        }
    }

    /// As seen from the target.
    #[must_use]
    pub fn reversed(self) -> Self {
        match self {
            Self::ManyToOne => Self::OneToMany,
            Self::OneToMany => Self::ManyToOne,
            same => same,
        }
    }

    /// Whether a row can meet several of the target's.
    pub fn multiplies(self) -> bool {
        matches!(self, Self::OneToMany | Self::ManyToMany)
    }
}

impl fmt::Display for Unmatched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { rows, of, sampled: true } => write!(f, "{rows} of {of} sampled rows unmatched"),
            Self { rows: 0, .. } => f.write_str("0 unmatched"),
            Self { rows, .. } => write!(f, "{} unmatched", counted(rows as usize, "row")),
        }
    }
}

/// What a join compares, without what is known of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
pub struct JoinPath {
    pub table: TableName,
    pub columns: Vec<String>,
    pub target: TableName,
    pub target_columns: Vec<String>,
    /// As in [`Labels`]. A decision has none, since it outlives the values.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(skip)]
    pub group: Option<(String, String)>,
}

impl JoinPath {
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.columns.iter().zip(&self.target_columns).map(|(own, key)| (own.as_str(), key.as_str()))
    }

    pub fn touches(&self, table: &TableName) -> bool {
        self.table == *table || self.target == *table
    }

    /// In either direction, and with its columns in any order.
    pub fn is_same(&self, other: &Self) -> bool {
        self.equalities() == other.equalities()
    }

    pub fn equalities(&self) -> BTreeSet<BTreeSet<(&TableName, &str)>> {
        self.pairs().map(|(own, key)| BTreeSet::from([(&self.table, own), (&self.target, key)])).collect()
    }

    /// Its table with its columns, then its target with its own.
    pub fn ends_mut(&mut self) -> [(&mut TableName, &mut Vec<String>); 2] {
        [(&mut self.table, &mut self.columns), (&mut self.target, &mut self.target_columns)]
    }
}

/// As `tablekeep join` takes it.
impl fmt::Display for JoinPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}.{} = {}.{}",
            self.table,
            self.columns.join(","),
            self.target,
            self.target_columns.join(",")
        )
    }
}

/// How the rows of a join's table match its target's. It holds counts, and no value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct JoinFit {
    /// With no null in the join's columns.
    pub rows: u64,
    pub unmatched: u64,
    /// Distinct ones, less 0, -1 and the empty text.
    pub values: u64,
    /// Those of `values` that the target has.
    pub found: u64,
    pub repeats: bool,
    pub target_repeats: bool,
    pub sampled: bool,
    /// One of the two tables has been analyzed since.
    #[serde(skip)]
    pub outdated: bool,
}

/// An administrator's word on a join.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JoinDecision {
    pub path: JoinPath,
    /// Otherwise it is rejected.
    pub declared: bool,
}
