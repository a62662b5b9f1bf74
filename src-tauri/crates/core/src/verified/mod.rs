//! Questions with approved SQL. `impact` decides their states, `tools` gives them to a model, and `checks` runs the
//! pinned ones.

mod basis;
mod import;
mod offers;
mod pinning;
mod saving;
mod untried;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tablekeep_domain::{Connection, Error, PinnedRows, Result, TableName, VerifiedQuestion};
pub use tablekeep_domain::{QuestionDraft, QuestionId, QuestionState};
use tablekeep_store::{Db, Organization};
use ts_rs::TS;

pub use self::import::{QuestionImport, QuestionOutcome, ReadQuestion};
pub use self::saving::{CheckedQuestion, SavedQuestion};
use crate::impact::{Assessment, Doubt};
use crate::question_screen::QuestionScreen;
use crate::{Owner, Rows, SqlResult};

operations! { session;
    verified_questions(connection: String) -> Vec<QuestionRow> = session.verified_questions(&connection);
    questions_in_doubt(connection: String) -> usize = session.questions_in_doubt(&connection);
    waiting_questions() -> Vec<QuestionRow> = session.waiting_questions();
    try_question(connection: String, draft: QuestionDraft) -> SqlResult = session.administrator()?
        .check_question(&connection, &draft, &session.stop).await.map(|checked| checked.result);
    add_question(connection: String, draft: QuestionDraft) -> SavedQuestion =
        session.administrator()?.add_question(&connection, &draft, &session.stop).await;
    edit_question(connection: String, id: QuestionId, before: QuestionDraft, draft: QuestionDraft) -> SavedQuestion =
        session.administrator()?.edit_question(&connection, id, &before, &draft, &session.stop).await;
    approve_question(connection: String, id: QuestionId) -> SavedQuestion =
        session.administrator()?.approve_question(&connection, id, &session.stop).await;
    remove_questions(connection: String, ids: Vec<QuestionId>) -> () =
        session.administrator()?.remove_questions(&connection, &ids);
    import_questions(request: QuestionImport) -> Vec<ReadQuestion> =
        session.administrator()?.import_questions(&request, &session.stop).await;
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct QuestionRow {
    pub id: QuestionId,
    pub connection: String,
    #[serde(flatten)]
    pub draft: QuestionDraft,
    pub state: QuestionState,
    /// Why it is not verified.
    pub reason: Option<String>,
    /// Absent while it waits for its first approval.
    pub approved_by: Option<String>,
    #[ts(type = "string | null")]
    pub approved_at: Option<Timestamp>,
    pub offered_by: Option<String>,
    pub tables: Vec<TableName>,
    /// Why no model gets it, though it is verified.
    pub withheld: Option<String>,
    pub pin: Option<PinRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct PinRow {
    pub columns: Vec<String>,
    #[ts(type = "(string | number | boolean | null)[][]")]
    pub rows: Rows,
    #[ts(type = "string")]
    pub pinned_at: Timestamp,
    /// The latest result, while it is another.
    #[ts(type = "(string | number | boolean | null)[][] | null")]
    pub moved_to: Option<Rows>,
}

/// A question by its id, or by its wording.
#[derive(Clone, Debug, Deserialize)]
pub struct QuestionRef(pub String);

impl Owner {
    /// Oldest first, as of the last check.
    pub fn verified_questions(&self, connection: &str) -> Result<Vec<QuestionRow>> {
        self.question_rows(connection, |db, connection| db.questions(connection.id))
    }

    /// How many of the approved ones are broken or need review.
    fn questions_in_doubt(&self, connection: &str) -> Result<usize> {
        let connection = self.connection(connection)?;
        self.organization.read(|db| match db.has_questions(connection.id)? {
            true => {
                Ok(Assessment::new(db, &connection, &db.tables(connection.id)?)?.question_impacts()?.len())
            }
            false => Ok(0),
        })
    }

    /// The offers of every connection.
    pub fn waiting_questions(&self) -> Result<Vec<QuestionRow>> {
        let mut rows = Vec::new();
        for connection in self.organization.read(|db| db.connections())? {
            rows.extend(self.question_rows(&connection.name, |db, own| db.waiting_questions(own.id))?);
        }
        Ok(rows)
    }

    pub fn verified_question(
        &self,
        connection: &str,
        QuestionRef(typed): &QuestionRef,
    ) -> Result<QuestionRow> {
        let rows = self.question_rows(connection, |db, connection| match typed.trim().parse() {
            Ok(id) => Ok(db.question(connection.id, id)?.into_iter().collect()),
            Err(_) => db.questions_worded(connection.id, typed),
        })?;
        rows.into_iter().next().ok_or_else(|| {
            Error::not_found(format!("\"{connection}\" has no verified question \"{typed}\"."))
                .remedy("See them with `tablekeep verified list`, and give one's id or its wording.")
        })
    }

    fn question_rows(
        &self,
        connection: &str,
        choose: impl FnOnce(&Db<'_, Organization>, &Connection) -> Result<Vec<VerifiedQuestion>>,
    ) -> Result<Vec<QuestionRow>> {
        let connection = self.connection(connection)?;
        let questions = self.organization.read(|db| choose(db, &connection))?;
        if questions.is_empty() {
            return Ok(Vec::new());
        }
        let reach = self.reach(&connection.name)?;
        self.organization.read(|db| {
            let (tables, mut screen) = (db.tables(connection.id)?, QuestionScreen::new(db, &reach));
            let row = |(question, doubt): (VerifiedQuestion, Option<Doubt>)| {
                let pin = question.draft.pinned.then(|| db.pin(question.id)).transpose()?.flatten();
                Ok(QuestionRow {
                    withheld: screen.why_withheld(&question)?.filter(|_| doubt.is_none()),
                    id: question.id,
                    connection: connection.name.clone(),
                    draft: question.draft,
                    state: match &doubt {
                        None => QuestionState::Verified,
                        Some(Doubt { broken: false, .. }) => QuestionState::NeedsReview,
                        Some(Doubt { broken: true, .. }) => QuestionState::Broken,
                    },
                    reason: doubt.map(|doubt| doubt.reason),
                    approved_at: question.approval.as_ref().map(|approval| approval.at),
                    approved_by: question.approval.map(|approval| approval.by),
                    offered_by: question.offered_by,
                    tables: question.basis.tables.into_iter().map(|used| used.name).collect(),
                    pin: pin.map(|pin| PinRow {
                        columns: pin.columns,
                        rows: pin.pinned.rows,
                        pinned_at: pin.pinned.at,
                        moved_to: pin.moved.map(|PinnedRows { rows, .. }| rows),
                    }),
                })
            };
            Assessment::new(db, &connection, &tables)?.doubts(questions)?.into_iter().map(row).collect()
        })
    }
}
