//! One thing that happened to a table, and that may bear on a definition.

use serde::{Deserialize, Serialize};

use crate::{Change, QuestionId, SignalKind, TableRecord};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Added,
    /// Dropped or revoked.
    Unavailable,
    Change(Change),
    Signal {
        kind: SignalKind,
        column: Option<String>,
        /// It quotes figures from the rows and is worded anew by each check, so news goes without it.
        message: Option<String>,
    },
    /// A pinned result that reads the table is no longer the same. Its figures are not news.
    PinMoved {
        question: QuestionId,
    },
}

impl Cause {
    pub fn change(&self) -> Option<&Change> {
        if let Self::Change(change) = self { Some(change) } else { None }
    }

    pub fn column(&self) -> Option<&str> {
        match self {
            Self::Added | Self::Unavailable | Self::PinMoved { .. } => None,
            Self::Change(change) => change.column(),
            Self::Signal { column, .. } => column.as_deref(),
        }
    }

    /// What is left of it as news to someone who was told of `known`.
    pub fn beyond(mut self, known: &[Self]) -> Option<Self> {
        if let Self::Signal { message, .. } = &mut self {
            *message = None;
        }
        for old in known {
            match (&mut self, old) {
                (Self::Change(Change::ValuesAdded(new)), Self::Change(Change::ValuesAdded(old)))
                | (Self::Change(Change::ValuesRemoved(new)), Self::Change(Change::ValuesRemoved(old)))
                    if (&new.column, &new.group) == (&old.column, &old.group) =>
                {
                    new.values.retain(|value| !old.values.contains(value));
                    if new.values.is_empty() {
                        return None;
                    }
                }
                (Self::Change(Change::LabelChanged(new)), Self::Change(Change::LabelChanged(old))) => {
                    new.labels.retain(|label| !old.labels.contains(label));
                    if new.labels.is_empty() {
                        return None;
                    }
                }
                (
                    Self::Signal { kind, column, .. },
                    Self::Signal { kind: old_kind, column: old_column, .. },
                ) if (&*kind, &*column) == (old_kind, old_column) => {
                    return None;
                }
                (new, old) if *new == *old => return None,
                _ => {}
            }
        }
        Some(self)
    }
}

impl Change {
    /// Whether it takes away something that a formula may need, which an analysis does not bring back.
    pub fn takes_away(&self) -> bool {
        matches!(
            self,
            Self::ColumnRemoved { .. }
                | Self::ColumnRenamed { .. }
                | Self::TypeChanged { .. }
                | Self::ValuesRemoved(_)
        )
    }
}

impl TableRecord {
    /// All that stands against its card. Changes and signals stay while it is unavailable.
    pub fn causes(&self) -> Vec<Cause> {
        let signals = self.signals.iter().map(|signal| Cause::Signal {
            kind: signal.kind,
            column: signal.column.clone(),
            message: Some(signal.message.clone()),
        });
        let unavailable = (!self.available).then_some(Cause::Unavailable);
        unavailable
            .into_iter()
            .chain(self.changes.iter().cloned().map(Cause::Change))
            .chain(signals)
            .collect()
    }
}
