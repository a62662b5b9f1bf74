//! A card as one reader gets it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Card, Change, Coverage, Edits, Engine, Join, Signal, StatedFacts, TableName};

/// A fact that someone mentioned about a table. Nobody has approved it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Note {
    pub id: String,
    pub text: String,
    pub author: String,
    #[ts(type = "string")]
    pub at: Timestamp,
}

/// Holds only what the reader may get: withdrawn values are gone, joins lead to tables that they can use, and
/// codes carry their labels.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct CardView {
    pub engine: Engine,
    pub name: TableName,
    pub card: Card,
    pub facts: StatedFacts,
    /// An administrator's description outranks a model's meaning.
    pub edits: Edits,
    pub changes: Vec<Change>,
    /// A view has those of the tables that it reads.
    pub signals: Vec<Signal>,
    #[ts(type = "string")]
    pub analyzed_at: Timestamp,
    #[ts(type = "string | null")]
    pub checked_at: Option<Timestamp>,
    pub coverage: Coverage,
    pub joins: Vec<Join>,
    pub referenced_by: Vec<Join>,
    pub notes: Vec<Note>,
    /// The glossary terms that link here.
    pub terms: Vec<String>,
}
