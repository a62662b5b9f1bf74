//! What an administrator wrote about a table. It is stored apart from the card, which analysis replaces.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Card, Layout, Outline, TableName, Withheld};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Edits {
    pub description: Option<String>,
    pub columns: BTreeMap<String, ColumnEdit>,
    /// Only a table that nobody has ruled on is suggested for deprecation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub deprecated: Option<bool>,
    /// Set only while it is deprecated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub use_instead: Option<TableName>,
}

/// An unset flag leaves the decision to analysis.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ColumnEdit {
    pub description: Option<String>,
    pub personal: Option<bool>,
    pub code: Option<bool>,
    /// False where analysis wrongly took it to mark deleted rows, versions or a snapshot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub marks_rows: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Flags {
    pub personal: Option<bool>,
    pub code: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub marks_rows: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct FlagChange {
    pub before: Flags,
    pub after: Flags,
}

impl FlagChange {
    /// Taking back "not personal" hides the column again too, until analysis has had its say.
    pub fn hides(&self) -> bool {
        let (before, after) = (self.before.personal, self.after.personal);
        before != after && (after == Some(true) || before == Some(false))
    }
}

impl ColumnEdit {
    pub fn flags(&self) -> Flags {
        Flags { personal: self.personal, code: self.code, marks_rows: self.marks_rows }
    }

    fn or(self, other: Self) -> Self {
        Self {
            description: self.description.or(other.description),
            personal: self.personal.or(other.personal),
            code: self.code.or(other.code),
            marks_rows: self.marks_rows.or(other.marks_rows),
        }
    }
}

impl Edits {
    pub fn column(&self, name: &str) -> &ColumnEdit {
        static UNEDITED: ColumnEdit =
            ColumnEdit { description: None, personal: None, code: None, marks_rows: None };
        self.columns.get(name).unwrap_or(&UNEDITED)
    }

    pub fn change_column(&mut self, name: &str, change: impl FnOnce(&mut ColumnEdit)) {
        let mut edit = self.columns.remove(name).unwrap_or_default();
        change(&mut edit);
        if edit != ColumnEdit::default() {
            self.columns.insert(name.to_owned(), edit);
        }
    }

    /// These edits, with `other`'s wherever these say nothing.
    #[must_use]
    pub fn or(mut self, other: Self) -> Self {
        self.description = self.description.or(other.description);
        if self.deprecated.is_none() {
            (self.deprecated, self.use_instead) = (other.deprecated, other.use_instead);
        }
        for (name, edit) in other.columns {
            self.change_column(&name, |own| *own = own.clone().or(edit));
        }
        self
    }

    #[must_use]
    pub fn flags_only(self) -> Self {
        let columns =
            self.columns.into_iter().map(|(name, edit)| (name, ColumnEdit { description: None, ..edit }));
        Self {
            description: None,
            columns: columns.filter(|(_, edit)| *edit != ColumnEdit::default()).collect(),
            ..self
        }
    }

    /// The columns whose flags differ in `after`.
    pub fn flag_changes<'a>(&'a self, after: &'a Self) -> impl Iterator<Item = (&'a str, FlagChange)> {
        let names: BTreeSet<&String> = self.columns.keys().chain(after.columns.keys()).collect();
        let changes = names.into_iter().map(move |name| {
            (
                name.as_str(),
                FlagChange { before: self.column(name).flags(), after: after.column(name).flags() },
            )
        });
        changes.filter(|(_, change)| change.before != change.after)
    }

    /// The edits under the names that the columns have `now`. They are stored under the card's name for a column
    /// on the card, and under the name that was last `seen` for any other.
    #[must_use]
    pub fn follow_renames(&self, card: Option<&Card>, seen: Option<&Layout>, now: &Outline<'_>) -> Self {
        let followed = seen.map_or_else(|| self.clone(), |seen| self.follow_unanalyzed(card, seen, now));
        let Some(card) = card else { return followed };
        let found_personal = |place: usize| card.columns[place].withheld == Some(Withheld::Personal);
        followed.follow(&card.outline(), now, |_| true, found_personal)
    }

    /// The same for the columns that are not on the card alone.
    #[must_use]
    pub fn follow_unanalyzed(&self, card: Option<&Card>, seen: &Layout, now: &Outline<'_>) -> Self {
        let is_unanalyzed =
            |place: &usize| card.is_none_or(|card| card.column(&seen.columns[*place].name).is_none());
        self.follow(&seen.outline(), now, is_unanalyzed, |_| false)
    }

    /// A lost personal flag is a leak, so it goes to every column that may be the renamed one. A wrong description
    /// misleads, so it goes to the likely one at most. "Not personal" needs proof.
    fn follow(
        &self,
        before: &Outline<'_>,
        now: &Outline<'_>,
        may_move: impl Fn(&usize) -> bool,
        found_personal: impl Fn(usize) -> bool,
    ) -> Self {
        let edit = |place: usize| self.column(before.columns[place].name);
        // The new name may not give the column away as the old one did.
        let was_found = |place: usize| edit(place).personal.is_none() && found_personal(place);
        let (mut followed, mut arrivals) = (self.clone(), Vec::new());
        for (new, ancestry) in now.columns.iter().zip(before.pair_with(now)) {
            let Some(place) = ancestry.known else {
                let flagged = |place: &usize| may_move(place) && edit(*place).personal == Some(true);
                let personal =
                    ancestry.possible.iter().any(flagged) || ancestry.nearby.into_iter().any(was_found);
                let likely = ancestry.likely.filter(&may_move).map(edit).cloned().unwrap_or_default();
                arrivals.push((new.name, ColumnEdit { personal: personal.then_some(true), ..likely }));
                continue;
            };
            let old = before.columns[place].name;
            if old != new.name && may_move(&place) {
                let personal = edit(place).personal.or(was_found(place).then_some(true));
                arrivals.push((new.name, ColumnEdit { personal, ..edit(place).clone() }));
                match now.has(old) {
                    true => {
                        followed.change_column(old, |left| left.personal = left.personal.filter(|is| *is))
                    }
                    false => drop(followed.columns.remove(old)),
                }
            }
        }
        for (name, carried) in arrivals {
            // An edit under a name that is new was made for the renamed column itself.
            followed.change_column(name, |own| {
                *own = if before.has(name) { carried.or(own.clone()) } else { own.clone().or(carried) };
            });
        }
        followed
    }
}
