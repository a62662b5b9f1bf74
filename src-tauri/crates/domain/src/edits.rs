//! What an administrator wrote about a table. It is stored apart from the card, which analysis replaces.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Card, CardColumn, ListedTable, Withheld};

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

    /// Carries edits and personal flags over to renamed columns. Where the engine cannot prove a rename, a
    /// new name in the place and of the family of a vanished one is taken for it: a lost flag would be a leak.
    #[must_use]
    pub fn follow_renames(&self, card: &Card, live: &ListedTable) -> Self {
        let ids_hold = card.id.is_some() && card.id == live.id;
        let mut followed = self.clone();
        let matters = |old: &CardColumn| old.withheld.is_some() || self.columns.contains_key(&old.name);
        for (position, old) in card.columns.iter().enumerate().filter(|(_, old)| matters(old)) {
            let mut edit = self.column(&old.name).clone();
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
                // The new name may not give it away as the old one did.
                if old.withheld == Some(Withheld::Personal) && (ids_hold || new.data_type == old.data_type) {
                    edit.personal.get_or_insert(true);
                }
                // An edit under a name that the card never had was made for the renamed column itself.
                let is_free = card.column(&new.name).is_some() || !self.columns.contains_key(&new.name);
                if is_free && edit != ColumnEdit::default() {
                    followed.columns.insert(new.name.clone(), edit);
                }
            }
        }
        followed
    }
}
