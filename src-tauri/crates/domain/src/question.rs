//! A question with its approved SQL.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Error, ErrorCode, Result, TableName};

pub type QuestionId = i64;

const QUESTION_CHARS: usize = 1_000;

/// What a person decides about a question.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct QuestionDraft {
    pub question: String,
    pub sql: String,
    /// Its result is kept, and checks compare with it.
    #[serde(default)]
    pub pinned: bool,
}

impl QuestionDraft {
    /// With the question on one line.
    pub fn tidied(&self) -> Result<Self> {
        let words = self.question.split(|c: char| c.is_whitespace() || c.is_control());
        let question = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        let sql = self.sql.trim().replace("\r\n", "\n");
        if !question.chars().any(char::is_alphanumeric) {
            return Err(Error::invalid("The question is empty.").remedy("Write it as people ask it."));
        }
        if question.chars().count() > QUESTION_CHARS {
            let message = format!("The question is longer than {QUESTION_CHARS} characters.");
            return Err(Error::new(ErrorCode::TooLarge, message).remedy("Shorten it."));
        }
        if sql.is_empty() {
            return Err(Error::invalid("The question has no SQL.").remedy("Give the query that answers it."));
        }
        Ok(Self { question, sql, pinned: self.pinned })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VerifiedQuestion {
    pub id: QuestionId,
    pub draft: QuestionDraft,
    /// Absent while it waits for its first approval.
    pub approval: Option<Approval>,
    pub offered_by: Option<String>,
    pub basis: Basis,
    /// Set from when it comes out of a file until its SQL has run. It has no basis meanwhile.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub untried: Option<Untried>,
    /// Stored apart, and never published.
    #[serde(skip)]
    pub marks: Vec<QuestionMark>,
}

impl VerifiedQuestion {
    /// For places that cannot be erased or that anybody may read.
    pub fn public_name(&self, is_private: bool) -> String {
        if is_private { format!("question {}", self.id) } else { self.draft.question.clone() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Approval {
    pub by: String,
    pub at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Untried {
    /// It was run and failed. Otherwise it could not be run yet.
    pub broken: bool,
    pub reason: String,
}

/// What the SQL rested on when it was saved.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Basis {
    pub tables: Vec<TableUse>,
    pub terms: Vec<TermUse>,
    /// A digest of the SQL without its layout and its literals.
    pub shape: String,
    pub literals: Vec<String>,
    /// The SQL without its comments, where that differs.
    pub plain_sql: Option<String>,
    /// The question or the SQL held a personal value.
    pub is_private: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TableUse {
    pub name: TableName,
    /// Those that it names, itself or through `TERM`.
    pub columns: Vec<String>,
    /// Those that it compares with a literal.
    pub compared: Vec<String>,
    /// It was approved in spite of that.
    pub was_deprecated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TermUse {
    pub name: String,
    /// The SQL calls it with `TERM`. Otherwise the question only mentions it.
    pub is_called: bool,
    /// Of its definition and its formula.
    pub digest: String,
}

/// What one change or signal did to a question.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QuestionMark {
    /// Digests of the cause, which hold none of its values.
    pub keys: Vec<String>,
    pub table: TableName,
    pub lasts: MarkLasts,
    pub broken: bool,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MarkLasts {
    WhileSignalled,
    /// Until the tables and columns that the question names are back.
    WhileMissing,
    /// Unless the change is undone while the table still has this card.
    UntilApproved {
        card_version: i64,
    },
    /// Until the table has a card on which all that the question rests on has the mark's key as its digest again.
    UntilSame,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum QuestionState {
    Verified,
    NeedsReview,
    Broken,
}

impl QuestionState {
    pub fn label(self) -> &'static str {
        match self {
            Self::Verified => "Verified",
            Self::NeedsReview => "Needs review",
            Self::Broken => "Broken",
        }
    }
}
