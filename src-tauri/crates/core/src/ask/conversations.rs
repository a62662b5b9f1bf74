//! A person's history. It is kept in their own file and nowhere else.

use jiff::Timestamp;
use serde::Serialize;
use tablekeep_domain::{Error, ErrorCode, Result};
use tablekeep_store::{ConversationId, StoredConversation};
use ts_rs::TS;

use super::turn::Stored;
use super::{Outcome, Question, Turn, TurnStatus};
use crate::Session;
use crate::tools::Stamps;

const QUESTION_CHARS: usize = 20_000;
const TITLE_CHARS: usize = 200;

#[derive(Clone, Debug, Serialize, TS)]
pub struct ConversationRow {
    pub id: ConversationId,
    pub connection: String,
    pub role: Option<String>,
    /// The start of its first question.
    pub title: String,
    #[ts(type = "string")]
    pub last_asked_at: Timestamp,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Conversation {
    #[serde(flatten)]
    pub row: ConversationRow,
    pub turns: Vec<Turn>,
}

impl From<StoredConversation> for ConversationRow {
    fn from(
        StoredConversation { id, connection, role, first_question, last_asked_at }: StoredConversation,
    ) -> Self {
        Self {
            id,
            connection,
            role,
            title: first_question.chars().take(TITLE_CHARS).collect(),
            last_asked_at,
        }
    }
}

fn no_conversation(id: ConversationId) -> Error {
    Error::not_found(format!("There is no conversation {id}.")).remedy("It may have been deleted.")
}

impl Session {
    /// The one with the latest question first.
    pub fn conversations(&self) -> Result<Vec<ConversationRow>> {
        Ok(self.personal.read(|db| db.conversations())?.into_iter().map(Into::into).collect())
    }

    /// With the names that this process still holds.
    pub fn conversation(&self, id: ConversationId) -> Result<Conversation> {
        self.stored_conversation(id).map(|stored| self.with_names(stored))
    }

    pub(super) fn conversation_row(&self, id: ConversationId) -> Result<ConversationRow> {
        Ok(self.personal.read(|db| db.conversation(id))?.ok_or_else(|| no_conversation(id))?.into())
    }

    pub(super) fn stored_conversation(&self, id: ConversationId) -> Result<Conversation> {
        let (row, stored) = (self.conversation_row(id)?, self.personal.read(|db| db.turns(id))?);
        let is_follower = self.is_follower()?;
        let turn = |turn: Stored| {
            let outcome = match is_follower && self.is_held_back(&turn.drew_on)? {
                true => Outcome { status: TurnStatus::Hidden, ..Outcome::default() },
                false => turn.outcome.unwrap_or_else(Outcome::erased),
            };
            Ok(Turn {
                id: turn.id,
                conversation: id,
                question: turn.question,
                asked_at: turn.asked_at,
                outcome,
            })
        };
        Ok(Conversation { row, turns: stored.into_iter().map(turn).collect::<Result<_>>()? })
    }

    fn is_held_back(&self, drew_on: &Stamps) -> Result<bool> {
        self.organization.read(|db| {
            for (id, stamp) in drew_on {
                if db.table(*id)?.is_some_and(|now| !now.has_card() || stamp.lost_a_column(&now)) {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }

    /// Afterwards they are in no byte of the workspace.
    pub fn delete_conversations(&self, ids: &[ConversationId]) -> Result<()> {
        self.stop_conversations(ids);
        self.held_names.forget(ids);
        self.personal.erase(|db| {
            ids.iter().try_for_each(|&id| {
                db.delete_conversation(id)?.then_some(()).ok_or_else(|| no_conversation(id))
            })
        })
    }

    /// Stores the question, so that it shows while it is being answered.
    pub(super) fn begin_turn(&self, question: &Question) -> Result<Turn> {
        let (connection, role, text) = (&question.connection, self.role_name(), question.text.trim());
        if text.is_empty() {
            return Err(Error::invalid("The question is empty."));
        }
        if text.chars().count() > QUESTION_CHARS {
            let message = format!("The question is longer than the limit of {QUESTION_CHARS} characters.");
            return Err(Error::new(ErrorCode::TooLarge, message).remedy("Shorten it."));
        }
        let reach = self.reach(connection)?;
        if reach.tables.is_empty() {
            let remedy =
                if reach.connection.enabled { "Analyze its tables first." } else { "Turn it on first." };
            let message = format!("The connection \"{connection}\" has no usable table.");
            return Err(Error::new(ErrorCode::Refused, message).remedy(remedy));
        }
        self.personal.write(|db| {
            let conversation = match question.conversation {
                None => db.insert_conversation(connection, role)?,
                Some(id) => {
                    let earlier = db.conversation(id)?.ok_or_else(|| no_conversation(id))?;
                    if earlier.connection != *connection || earlier.role.as_deref() != role {
                        return Err(Error::invalid(format!(
                            "Conversation {id} has another connection or role."
                        ))
                        .remedy("Give the same ones, or start a new conversation."));
                    }
                    id
                }
            };
            if question.conversation.is_none() {
                // A restore gives out the ids of earlier conversations again.
                self.held_names.forget(&[conversation]);
            }
            let names = self.held_names.of(conversation);
            names.keep_within(Some(&*reach));
            let (question, asked_at, outcome) = (names.conceal(text)?, self.now(), Outcome::default());
            let id = db.insert_turn(conversation, &question, asked_at, &outcome)?;
            Ok(Turn { id, conversation, question, asked_at, outcome })
        })
    }
}
