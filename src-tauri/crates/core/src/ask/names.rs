//! Showing a person the names that the model got stand-ins for.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use tablekeep_cards::MASK;
use tablekeep_domain::Result;
use tablekeep_store::ConversationId;

use super::{Conversation, Turn};
use crate::tools::{NAME_LOST, Naming, StandIns, stand_ins_in};
use crate::{Session, SqlResult};

const CONVERSATIONS_HELD: usize = 50;

/// The one that was used last comes first.
#[derive(Default)]
pub(crate) struct HeldNames(Mutex<VecDeque<(ConversationId, Arc<StandIns>)>>);

impl HeldNames {
    pub(super) fn of(&self, conversation: ConversationId) -> Arc<StandIns> {
        let mut all = self.0.lock();
        let known = all.iter().position(|(id, _)| *id == conversation).and_then(|at| all.remove(at));
        let names = known.map(|(_, names)| names).unwrap_or_default();
        // Reading old conversations must not push out the names of new ones. A running turn shares its own.
        all.retain(|(_, names)| !names.is_empty() || Arc::strong_count(names) > 1);
        all.push_front((conversation, names.clone()));
        all.truncate(CONVERSATIONS_HELD);
        names
    }

    pub(super) fn forget(&self, conversations: &[ConversationId]) {
        self.0.lock().retain(|(id, _)| !conversations.contains(id));
    }
}

impl Session {
    /// Those that the conversation's role may still be shown.
    pub(super) fn names_held(
        &self,
        id: ConversationId,
        connection: &str,
        role: Option<&str>,
    ) -> Arc<StandIns> {
        let names = self.held_names.of(id);
        if !names.is_empty() {
            names.keep_within(
                self.acting_as(role).and_then(|session| session.reach(connection)).ok().as_deref(),
            );
        }
        names
    }

    pub(super) fn with_names(&self, mut conversation: Conversation) -> Conversation {
        let row = &conversation.row;
        let names = self.names_held(row.id, &row.connection, row.role.as_deref());
        conversation.turns.iter_mut().for_each(|turn| reveal(turn, &names));
        conversation
    }

    pub(super) async fn run_again(
        &self,
        id: ConversationId,
        sql: &str,
        question: Option<&str>,
    ) -> Result<SqlResult> {
        let row = self.conversation_row(id)?;
        let naming = Naming::StandIns(self.names_held(id, &row.connection, row.role.as_deref()));
        self.acting_as(row.role.as_deref())?
            .with_naming(naming)
            .sql_for_a_person(&row.connection, sql, question)
            .await
    }
}

/// The turn must not be stored afterwards. Its SQL keeps the stand-ins, since it can be saved and run again.
pub(super) fn reveal(turn: &mut Turn, names: &StandIns) {
    let outcome = &mut turn.outcome;
    (turn.question, outcome.answer) =
        (names.reveal(&turn.question), names.reveal_in_markdown(&outcome.answer));
    outcome.names_lost = outcome.answer.contains(NAME_LOST);
    for query in &mut outcome.queries {
        for (_, stand_in) in stand_ins_in(&query.sql) {
            let name = names.reveal(&stand_in);
            outcome.stand_ins.insert(stand_in, name);
        }
        let Some(result) = query.result.as_mut().filter(|result| result.masked) else { continue };
        let mut masked = false;
        for cell in result.rows.iter_mut().flatten() {
            if let Value::String(text) = cell {
                *text = names.reveal(text);
                masked |= text.contains(MASK) || text == NAME_LOST;
            }
        }
        result.masked = masked;
    }
}
