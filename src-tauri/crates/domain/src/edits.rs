//! What an administrator wrote about a table. It is stored apart from the card, which analysis replaces.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Edits {
    pub description: Option<String>,
    pub columns: BTreeMap<String, ColumnEdit>,
}

/// An unset flag leaves the decision to analysis.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ColumnEdit {
    pub description: Option<String>,
    pub personal: Option<bool>,
    pub code: Option<bool>,
}

impl Edits {
    pub fn column(&self, name: &str) -> &ColumnEdit {
        static UNEDITED: ColumnEdit = ColumnEdit { description: None, personal: None, code: None };
        self.columns.get(name).unwrap_or(&UNEDITED)
    }
}
