//! Turns that run behind the window, which follows their progress.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use parking_lot::Mutex;
use serde::Serialize;
use tablekeep_domain::Result;
use tablekeep_store::{ConversationId, TurnId, TurnKey};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use super::{Conversation, Question, TurnEvent, TurnStatus};
use crate::{Rows, Session};

/// Older results show masked until they are run again.
const UNMASKED_KEPT: usize = 50;
/// Words that come faster than this are sent together, since the window lays out the whole answer each time.
const FRAME: Duration = Duration::from_millis(40);

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct TurnProgress {
    pub answer: String,
    pub activity: String,
}

struct Running {
    conversation: ConversationId,
    progress: watch::Sender<TurnProgress>,
    cancel: CancellationToken,
}

#[derive(Default)]
struct Turns {
    running: HashMap<TurnKey, Running>,
    /// Personal values are in memory only. By turn and query.
    unmasked: VecDeque<(TurnKey, usize, Rows)>,
}

#[derive(Default)]
pub(crate) struct WindowTurns(Mutex<Turns>);

impl Turns {
    /// The latest turn with this id.
    fn running(&self, id: TurnId) -> Option<&Running> {
        let found = self.running.iter().filter(|(key, _)| key.id == id);
        found.max_by_key(|(key, _)| key.asked_at).map(|(_, running)| running)
    }

    fn record(&mut self, turn: &TurnKey, event: TurnEvent<'_>) {
        let Some(Running { progress, .. }) = self.running.get(turn) else { return };
        match event {
            TurnEvent::Text(text) => progress.send_modify(|progress| progress.answer += text),
            TurnEvent::Activity(activity) => {
                progress.send_modify(|progress| activity.clone_into(&mut progress.activity))
            }
            TurnEvent::Unmasked(query, rows) => {
                self.unmasked.push_front((turn.clone(), query, rows));
                self.unmasked.truncate(UNMASKED_KEPT);
            }
        }
    }
}

impl Session {
    /// Returns once the question is stored.
    pub(super) fn start_turn(&self, question: Question) -> Result<ConversationId> {
        let (session, cancel) = (self.acting_as(question.role.as_deref())?, CancellationToken::new());
        // Held across the write, so that no reader finds the turn stored and not running.
        let mut turns = self.window_turns.0.lock();
        let turn = session.begin_turn(&question)?;
        let (key, conversation) = (turn.key(), turn.conversation);
        turns.running.insert(
            key.clone(),
            Running { conversation, progress: watch::Sender::default(), cancel: cancel.clone() },
        );
        drop(turns);
        let runtime = tokio::runtime::Handle::current();
        tokio::task::spawn_blocking(move || {
            let mut on_event = |event: TurnEvent<'_>| session.window_turns.0.lock().record(&key, event);
            if let Err(error) = runtime.block_on(session.run_turn(&question, turn, &cancel, &mut on_event)) {
                tracing::warn!(code = ?error.code, "an answer could not be stored");
            }
            session.window_turns.0.lock().running.remove(&key);
        });
        Ok(conversation)
    }

    /// Shows what the turn has so far, then each change, and returns when it has ended.
    pub async fn follow_turn(&self, turn: TurnId, mut show: impl FnMut(TurnProgress)) {
        let progress = self.window_turns.0.lock().running(turn).map(|running| running.progress.subscribe());
        let Some(mut progress) = progress else { return };
        progress.mark_changed();
        while progress.changed().await.is_ok() {
            let latest = progress.borrow_and_update().clone();
            show(latest);
            tokio::time::sleep(FRAME).await;
        }
    }

    pub(super) fn stop_turn(&self, turn: TurnId) {
        if let Some(running) = self.window_turns.0.lock().running(turn) {
            running.cancel.cancel();
        }
    }

    pub(super) fn stop_conversations(&self, ids: &[ConversationId]) {
        let turns = self.window_turns.0.lock();
        let doomed = turns.running.values().filter(|running| ids.contains(&running.conversation));
        doomed.for_each(|running| running.cancel.cancel());
    }

    /// With the real values that this process still has. A turn that it is not running shows as stopped.
    pub(super) fn conversation_in_window(&self, id: ConversationId) -> Result<Conversation> {
        let turns = self.window_turns.0.lock();
        let mut conversation = self.stored_conversation(id)?;
        for turn in &mut conversation.turns {
            let key = turn.key();
            if turn.outcome.status == TurnStatus::Running && !turns.running.contains_key(&key) {
                turn.outcome.status = TurnStatus::Stopped;
            }
            for (_, query, rows) in turns.unmasked.iter().filter(|(of, ..)| *of == key) {
                if let Some(result) =
                    turn.outcome.queries.get_mut(*query).and_then(|query| query.result.as_mut())
                {
                    result.rows.clone_from(rows);
                    result.masked = false;
                }
            }
        }
        drop(turns);
        Ok(self.with_names(conversation))
    }
}
