//! One question and its answer.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tablekeep_domain::{Error, TableName};
use tablekeep_model::Usage;
use tablekeep_store::{ConversationId, StoredTurn, TurnId, TurnKey};
use ts_rs::TS;

use crate::tools::Stamp;
use crate::{LoadedTerm, MatchKind, QueryRun, StaleCard};

#[derive(Clone, Debug, Deserialize, TS)]
pub struct Question {
    pub connection: String,
    pub role: Option<String>,
    /// The conversation that it follows up. Without one it starts a new one.
    pub conversation: Option<ConversationId>,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Turn {
    pub id: TurnId,
    pub conversation: ConversationId,
    pub question: String,
    #[ts(type = "string")]
    pub asked_at: Timestamp,
    #[serde(flatten)]
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TurnStatus {
    #[default]
    Running,
    Answered,
    Stopped,
    Failed,
    NoModel,
    /// It drew on values that have since been erased.
    Erased,
    /// It drew on values that the followed publication holds back for now.
    Hidden,
}

/// The model's answer, and what the product itself saw on the way to it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[ts(rename = "TurnOutcome")]
pub struct Outcome {
    pub status: TurnStatus,
    /// In Markdown.
    pub answer: String,
    pub error: Option<Error>,
    pub definitions: Vec<LoadedTerm>,
    /// How many more matched than may load.
    pub dropped: usize,
    pub block: String,
    pub queries: Vec<QueryRun>,
    /// Set where every query that ran is a verified question's, or adapted from one.
    #[serde(default)]
    pub verified: Option<MatchKind>,
    pub stale: Vec<StaleCard>,
    /// With no model, the tables that a search found.
    pub tables: Vec<TableName>,
    /// Terms that went to the personal review list.
    pub proposed: Vec<String>,
    /// Tables that got a note.
    pub noted: Vec<TableName>,
    pub tokens: Usage,
    /// The name behind each stand-in in the queries' SQL. It is filled only for showing, and is never stored.
    #[serde(default)]
    pub stand_ins: BTreeMap<String, String>,
    /// The answer had a name that is no longer held.
    #[serde(default)]
    pub names_lost: bool,
}

pub(super) type Stored = StoredTurn<Stamp, Outcome>;

impl Outcome {
    pub(super) fn erased() -> Self {
        Self { status: TurnStatus::Erased, ..Self::default() }
    }
}

impl Turn {
    pub(super) fn key(&self) -> TurnKey {
        TurnKey { id: self.id, asked_at: self.asked_at, question: self.question.clone() }
    }
}
