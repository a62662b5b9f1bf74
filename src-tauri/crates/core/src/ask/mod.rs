//! Questions, answered by a model with the tools.

mod conversations;
mod export;
mod history;
mod in_window;
mod names;
mod rehearsal;
mod runner;
mod turn;

use std::path::PathBuf;

pub use tablekeep_store::{ConversationId, TurnId};

pub use self::conversations::{Conversation, ConversationRow};
pub use self::in_window::TurnProgress;
pub(crate) use self::in_window::WindowTurns;
pub(crate) use self::names::HeldNames;
pub(crate) use self::rehearsal::{Rehearsal, Rehearsed};
pub use self::runner::TurnEvent;
pub use self::turn::{Outcome, Question, Turn, TurnStatus};
use crate::SqlResult;

operations! { session;
    start_turn(question: Question) -> ConversationId = session.start_turn(question);
    stop_turn(turn: TurnId) -> () = { session.stop_turn(turn); Ok(()) };
    conversations() -> Vec<ConversationRow> = session.conversations();
    conversation(id: ConversationId) -> Conversation = session.conversation_in_window(id);
    delete_conversations(ids: Vec<ConversationId>) -> () = session.delete_conversations(&ids);
    run_again(conversation: ConversationId, sql: String, question: Option<String>) -> SqlResult =
        session.run_again(conversation, &sql, question.as_deref()).await;
    export_result(result: SqlResult, path: PathBuf) -> () = export::write_csv(&result, &path);
}
