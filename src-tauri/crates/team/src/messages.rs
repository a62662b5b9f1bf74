//! All that ever goes from an analyst to the administrator: table notes, entries and questions that they chose to send,
//! and the counts of a server's callers.

use serde::{Deserialize, Serialize};
use tablekeep_domain::{Error, ErrorCode, QuestionDraft, Result, TableName};
use tablekeep_glossary::{Entry, spelling_key};
use tablekeep_store::Count;

use super::database::{TeamDatabase, Visit, visit};
use super::following::Following;
use super::place::Place;
use crate::{Follower, secrets};

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Message {
    /// With no text, the note was deleted.
    Note {
        connection: String,
        table: TableName,
        id: String,
        text: Option<String>,
    },
    Suggestion {
        entry: Entry,
    },
    Question {
        connection: String,
        draft: QuestionDraft,
    },
    Usage {
        origin: String,
        counts: Vec<Count>,
    },
}

impl Follower<'_> {
    pub async fn suggest_to_organization(&self, term: &str) -> Result<()> {
        let (entries, wanted) = (self.personal.read(|db| db.entries())?, spelling_key(term));
        let entry =
            entries.into_iter().find(|entry| entry.spellings().any(|name| spelling_key(name) == wanted));
        let entry =
            entry.ok_or_else(|| Error::not_found(format!("Your glossary has no entry \"{term}\".")))?;
        self.send_messages(&[Message::Suggestion { entry }], Visit::Asked, "export the entry and send it")
            .await
    }

    pub async fn offer_question(&self, connection: &str, draft: QuestionDraft) -> Result<()> {
        let message = Message::Question { connection: connection.to_owned(), draft };
        self.send_messages(&[message], Visit::Asked, "send the question and its SQL").await
    }

    pub async fn send_usage(
        &self,
        origin: &str,
        parts: std::slice::Chunks<'_, Count>,
        kind: Visit,
    ) -> Result<()> {
        let messages: Vec<_> =
            parts.map(|part| Message::Usage { origin: origin.to_owned(), counts: part.to_vec() }).collect();
        self.send_messages(&messages, kind, "send the output of `tablekeep usage`").await
    }

    /// `by_hand` is what to do where no message can travel.
    async fn send_messages(&self, messages: &[Message], kind: Visit, by_hand: &str) -> Result<()> {
        let Some(Following { place: Place::Database(address), password, role, .. }) = self.followed()? else {
            return Err(Error::new(
                ErrorCode::Refused,
                "Suggestions travel through a team's PostgreSQL database.",
            )
            .remedy(format!("Follow a publication there, or {by_hand} to the administrator.")));
        };
        let bodies: Vec<_> =
            messages.iter().map(serde_json::to_string).collect::<Result<_, _>>().map_err(Error::internal)?;
        let password = secrets::read(&password).await?;
        visit(&address, password, kind, async |database| database.send(&role, &bodies).await).await
    }

    pub(super) async fn send_notes(&self, database: &mut TeamDatabase, role: &str) -> Result<()> {
        for note in self.organization.read(|db| db.unsent_notes())? {
            let (id, text) = (note.id.clone(), note.text.clone());
            let message = Message::Note { connection: note.connection, table: note.table, id, text };
            database.send(role, &[serde_json::to_string(&message).map_err(Error::internal)?]).await?;
            self.organization
                .write(|db| db.mark_note_shared(note.table_id, &note.id, note.text.as_deref()))?;
        }
        Ok(())
    }
}
