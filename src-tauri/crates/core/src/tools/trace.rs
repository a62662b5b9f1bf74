//! What the tools of one turn did, as the product saw it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tablekeep_domain::{Change, Error, TableId, TableName, TableRecord, UsableTable, change_summary};
use tablekeep_glossary::GlossaryScope;
use ts_rs::TS;

use super::{Rows, SqlResult, VerifiedMatch};
use crate::LoadedTerm;
use crate::usage::{Refusal, Used};

#[derive(Default)]
pub(crate) struct Trace {
    /// The tables whose values the model got.
    pub(crate) drew_on: Stamps,
    pub(crate) stale: Vec<StaleCard>,
    pub(crate) queries: Vec<QueryRun>,
    /// The real rows of masked results, by their place in `queries`. They are never stored.
    pub(crate) unmasked: Vec<(usize, Rows)>,
    pub(crate) proposed: Vec<String>,
    pub(crate) noted: Vec<TableName>,
    /// By the call in progress.
    pub(crate) used: Used,
}

pub(crate) type Stamps = BTreeMap<TableId, Stamp>;

/// Tells whether values that a model once got may be sent again.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    card_version: i64,
    removed: Vec<String>,
}

impl Stamp {
    pub(crate) fn of(table: &UsableTable) -> Self {
        Self {
            card_version: table.card_version,
            removed: table.removed_columns().map(str::to_owned).collect(),
        }
    }

    pub(crate) fn lost_a_column(&self, now: &TableRecord) -> bool {
        now.removed_columns().any(|column| self.removed.iter().all(|known| known != column))
    }

    /// A new card may lack a column, or flag one as personal.
    pub(crate) fn holds(&self, now: &UsableTable) -> bool {
        self.card_version == now.card_version && !self.lost_a_column(now)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct StaleCard {
    #[serde(flatten)]
    pub name: TableName,
    pub change_summary: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct QueryRun {
    pub sql: String,
    pub result: Option<SqlResult>,
    pub error: Option<Error>,
    #[serde(default)]
    pub verified: Option<VerifiedMatch>,
}

impl Trace {
    pub(crate) fn read(&mut self, table: &UsableTable) {
        self.drew_on.entry(table.id).or_insert_with(|| Stamp::of(table));
    }

    pub(crate) fn loaded(&mut self, terms: &[LoadedTerm]) {
        let shared = terms.iter().filter(|term| term.scope == GlossaryScope::Organization);
        shared.for_each(|term| self.used.term(&term.term));
    }

    pub(super) fn refused(&mut self, (reason, error): (Refusal, Error)) -> Error {
        self.used.refusal(reason);
        error
    }

    pub(super) fn stale(&mut self, name: &TableName, changes: &[Change]) {
        self.stale.retain(|card| card.name != *name);
        let card = |change_summary| StaleCard { name: name.clone(), change_summary };
        self.stale.extend(change_summary(changes).map(card));
    }
}
