//! What an administrator wrote about a table. It is stored apart from the card, which analysis replaces.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Card, ListedTable};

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

    /// Carries edits over to renamed columns. Where the engine cannot prove a rename, a new name in the place
    /// and of the family of a vanished one is taken for it: a lost personal flag would be a leak.
    #[must_use]
    pub fn follow_renames(&self, card: &Card, live: &ListedTable) -> Self {
        let ids_hold = card.id.is_some() && card.id == live.id;
        let mut followed = self.clone();
        for (position, old) in card.columns.iter().enumerate() {
            let Some(edit) = self.columns.get(&old.name) else { continue };
            let renamed = if ids_hold {
                live.columns.iter().find(|new| new.id == old.id)
            } else {
                live.columns.get(position).filter(|new| {
                    new.family == old.family
                        && live.column(&old.name).is_none()
                        && card.column(&new.name).is_none()
                })
            };
            if let Some(new) = renamed.filter(|new| new.name != old.name) {
                // An edit under a name that the card never had was made for the renamed column itself.
                if card.column(&new.name).is_some() || !self.columns.contains_key(&new.name) {
                    followed.columns.insert(new.name.clone(), edit.clone());
                }
            }
        }
        followed
    }
}
