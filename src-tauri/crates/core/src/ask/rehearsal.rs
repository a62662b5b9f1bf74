//! A turn like any other, except that it is not shown its own verified question and leaves nothing behind.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tablekeep_domain::Result;
use tokio_util::sync::CancellationToken;

use super::{Outcome, Question, Turn, TurnEvent};
use crate::model::ConfiguredModel;
use crate::tools::Stamps;
use crate::{QuestionRow, Rows, Session};

pub(crate) struct Rehearsal {
    /// One client serves all the turns of a run, so that they wait out a rate limit together.
    pub(crate) model: ConfiguredModel,
    so_far: Mutex<Rehearsed>,
}

#[derive(Default)]
pub(crate) struct Rehearsed {
    /// As a conversation would have stored it, with no personal value.
    pub(crate) outcome: Outcome,
    pub(crate) drew_on: Stamps,
    /// The real rows of masked results, by their place among the queries.
    pub(crate) unmasked: HashMap<usize, Rows>,
}

impl Rehearsal {
    /// In place of storing the turn.
    pub(super) fn record(&self, outcome: &Outcome, drew_on: &Stamps) {
        let mut so_far = self.so_far.lock();
        so_far.outcome.clone_from(outcome);
        so_far.drew_on.clone_from(drew_on);
    }
}

impl Session {
    pub(crate) async fn rehearse(
        &self,
        verified: &QuestionRow,
        model: &ConfiguredModel,
        cancel: &CancellationToken,
    ) -> Result<Rehearsed> {
        let rehearsal = Arc::new(Rehearsal { model: model.clone(), so_far: Mutex::default() });
        let mut session = self.hiding_question(verified.id);
        session.rehearsal = Some(rehearsal.clone());
        let (connection, text) = (verified.connection.clone(), verified.draft.question.clone());
        // No stored conversation has this id, so there is nothing to recall.
        let turn = Turn {
            id: 0,
            conversation: 0,
            question: text.clone(),
            asked_at: self.now(),
            outcome: Outcome::default(),
        };
        let mut on_event = |event: TurnEvent<'_>| {
            if let TurnEvent::Unmasked(query, rows) = event {
                rehearsal.so_far.lock().unmasked.insert(query, rows);
            }
        };
        let question = Question { connection, role: None, conversation: None, text };
        let ended = session.run_turn(&question, turn, cancel, &mut on_event).await?;
        let mut rehearsed = std::mem::take(&mut *rehearsal.so_far.lock());
        rehearsed.outcome.error = ended.outcome.error;
        Ok(rehearsed)
    }
}
