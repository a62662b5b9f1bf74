//! A difference between a card and its table.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Change {
    ColumnAdded {
        column: String,
        data_type: String,
    },
    ColumnRemoved {
        column: String,
        data_type: String,
    },
    ColumnRenamed {
        column: String,
        from: String,
    },
    TypeChanged {
        column: String,
        from: String,
        to: String,
    },
    ValuesAdded(ValueChange),
    ValuesRemoved(ValueChange),
    LabelChanged(LabelChange),
    ViewRedefined {
        /// Lines that start with "- ", "+ " or two spaces. Only the workspace's owner gets it, since a view's SQL
        /// can hold values and name any table.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        diff: Option<String>,
    },
    /// `from` is empty for a new key, and `to` for one that is gone.
    KeyChanged {
        primary: bool,
        from: Vec<String>,
        to: Vec<String>,
    },
    /// With no column, it is the table's own comment.
    CommentChanged {
        column: Option<String>,
        from: String,
        to: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ValueChange {
    pub column: String,
    pub values: Vec<String>,
    /// In a grouped code table, the group of these codes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub group: Option<String>,
    /// There were too many to read, and `values` holds some of them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub cut: bool,
    /// Only in the history: they joined the card, and marked nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub joined: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct LabelChange {
    /// The code table's key.
    pub column: String,
    pub label_column: String,
    pub labels: Vec<Relabeled>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Relabeled {
    pub value: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub group: Option<String>,
    pub from: String,
    pub to: Option<String>,
}

impl Change {
    /// The column's present name, or the last that it had. `None` for a change to the table as a whole.
    pub fn column(&self) -> Option<&str> {
        match self {
            Self::ColumnAdded { column, .. }
            | Self::ColumnRemoved { column, .. }
            | Self::ColumnRenamed { column, .. }
            | Self::TypeChanged { column, .. }
            | Self::LabelChanged(LabelChange { column, .. }) => Some(column),
            Self::ValuesAdded(change) | Self::ValuesRemoved(change) => Some(&change.column),
            Self::CommentChanged { column, .. } => column.as_deref(),
            Self::ViewRedefined { .. } | Self::KeyChanged { .. } => None,
        }
    }

    /// Every column that it names.
    pub fn columns(&self) -> Vec<&str> {
        match self {
            Self::LabelChanged(change) => vec![&change.column, &change.label_column],
            Self::KeyChanged { from, to, .. } => from.iter().chain(to).map(String::as_str).collect(),
            _ => self.column().into_iter().collect(),
        }
    }

    pub fn values(&self) -> Option<&ValueChange> {
        match self {
            Self::ValuesAdded(change) | Self::ValuesRemoved(change) => Some(change),
            _ => None,
        }
    }

    /// Whether it holds values from the rows of its columns, and so goes only where those may.
    pub fn quotes_rows(&self) -> bool {
        matches!(self, Self::ValuesAdded(_) | Self::ValuesRemoved(_) | Self::LabelChanged(_))
    }

    /// Whether it shows in the listed columns and their codes, which make up the fingerprint.
    pub(crate) fn is_in_fingerprint(&self) -> bool {
        self.rank() == 0
    }

    fn rank(&self) -> u8 {
        match self {
            Self::ColumnAdded { .. }
            | Self::ColumnRemoved { .. }
            | Self::ColumnRenamed { .. }
            | Self::TypeChanged { .. }
            | Self::ValuesAdded(_)
            | Self::ValuesRemoved(_) => 0,
            Self::LabelChanged(_) => 1,
            Self::ViewRedefined { .. } => 2,
            Self::KeyChanged { .. } => 3,
            Self::CommentChanged { .. } => 4,
        }
    }

    /// Whether what was written about this column may no longer be true.
    pub fn outdates_column(&self, name: &str) -> bool {
        match self {
            Self::ViewRedefined { .. } => true,
            Self::KeyChanged { .. } => self.columns().contains(&name),
            _ => self.column() == Some(name),
        }
    }

    /// Whether what was written about the table as a whole, such as what one row is, may no longer be true.
    pub fn outdates_table(&self) -> bool {
        matches!(
            self,
            Self::ViewRedefined { .. }
                | Self::KeyChanged { primary: true, .. }
                | Self::CommentChanged { column: None, .. }
        )
    }
}

/// Puts `now` in the place of the changes that one kind of look finds, so that the order stays the same.
pub fn replace_changes(changes: &mut Vec<Change>, is_replaced: impl Fn(&Change) -> bool, now: Vec<Change>) {
    changes.retain(|change| !is_replaced(change));
    changes.extend(now);
    changes.sort_by_key(Change::rank);
}

/// The name that a column had before these changes.
pub fn name_before<'a>(name: &'a str, changes: &'a [Change]) -> &'a str {
    let earlier = changes.iter().find_map(|change| match change {
        Change::ColumnRenamed { column, from } if column == name => Some(from.as_str()),
        _ => None,
    });
    earlier.unwrap_or(name)
}
