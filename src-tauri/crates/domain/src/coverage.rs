//! A table that was not read is not known to be unchanged.

use serde::Serialize;
use ts_rs::TS;

use crate::{Card, CodeOrigin, TypeFamily};

/// How much of a table the latest look at its values took in. Only `Whole` is ever shown as up to date.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Coverage {
    /// Every row, or else the card holds nothing that rows could outdate.
    #[default]
    Whole,
    /// A sample, the newest rows and the indexes of a table that is too large to scan.
    Partial,
    /// The reason can name the account, so it is never serialized.
    Unread(#[serde(skip)] String),
}

impl Coverage {
    /// From the two fields in which it is stored and published.
    pub fn from_parts(unread: Option<String>, partial: bool) -> Self {
        unread.map_or(if partial { Self::Partial } else { Self::Whole }, Self::Unread)
    }

    /// Of a card that has the structure only, for this reason.
    pub fn of_structure_only(reason: &str) -> Self {
        Self::Unread(format!(
            "No rows were read for its card. {reason} Once that has changed, analyze it again."
        ))
    }

    pub fn why_unread(&self) -> Option<&str> {
        if let Self::Unread(reason) = self { Some(reason) } else { None }
    }

    pub fn remark(&self) -> Option<&'static str> {
        match self {
            Self::Whole => None,
            Self::Partial => Some("values partly checked"),
            Self::Unread(_) => Some("values not checked"),
        }
    }
}

impl Card {
    /// Of the analysis that made it.
    pub fn coverage(&self) -> Coverage {
        let mut sets = self.columns.iter().filter_map(|column| column.values.codes.as_ref());
        match &self.structure_only {
            Some(reason) => Coverage::of_structure_only(reason),
            None => Coverage::from_parts(None, sets.any(|set| !set.complete)),
        }
    }

    /// Codes that came from rows are all that there are only while checks read every row.
    pub fn limit_to(&mut self, coverage: &Coverage) {
        let open = self.columns.iter_mut().filter(|column| column.family != TypeFamily::Boolean);
        for set in open.filter_map(|column| column.values.codes.as_mut()) {
            set.complete &= *coverage == Coverage::Whole || set.origin == CodeOrigin::Declared;
        }
    }
}
