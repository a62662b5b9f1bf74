//! What a follow-up question is told of the turns before it.
//!
//! Cards are never sent again: the model opens them afresh. Glossary blocks are built anew. Results and answers
//! are sent only while everything that they drew on may still reach a model.

use serde_json::json;
use tablekeep_domain::Result;
use tablekeep_model::{Message, ToolCall};

use super::turn::Stored;
use super::{Outcome, Turn};
use crate::Session;
use crate::reach::Reach;
use crate::tools::{Stamps, StandIns, result_text};

const TURNS_RECALLED: usize = 10;
const QUERIES_RECALLED: usize = 3;
const ROWS_RECALLED: usize = 20;

const WITHHELD: &str = "(This answer is left out, because its data has changed. Query again if it matters.)";
const UNANSWERED: &str = "(No answer was given.)";

/// The block goes directly before the question.
pub(super) fn question_message(block: &str, question: &str) -> Message {
    Message::user(if block.is_empty() { question.to_owned() } else { format!("{block}\n\n{question}") })
}

impl Session {
    /// A new answer may repeat an earlier one, so it inherits what that drew on.
    pub(super) fn recall(&self, turn: &Turn, reach: &Reach, drew_on: &mut Stamps) -> Result<Vec<Message>> {
        let mut earlier: Vec<Stored> = self.personal.read(|db| db.turns(turn.conversation))?;
        earlier.retain(|earlier| earlier.id < turn.id);
        let (mut messages, names) = (Vec::new(), self.held_names.of(turn.conversation));
        for earlier in earlier.split_off(earlier.len().saturating_sub(TURNS_RECALLED)) {
            let block = self.match_glossary(&earlier.question)?.block;
            messages.push(question_message(&block, &names.mark_lost(&earlier.question)));
            let holds = earlier
                .drew_on
                .iter()
                .all(|(id, stamp)| reach.table(*id).is_some_and(|now| stamp.holds(now)));
            let text = match earlier.outcome.filter(|_| holds) {
                None => WITHHELD.to_owned(),
                Some(outcome) => {
                    drew_on.extend(earlier.drew_on);
                    recall_queries(&outcome, &names, &mut messages);
                    if outcome.answer.is_empty() {
                        UNANSWERED.to_owned()
                    } else {
                        names.mark_lost(&outcome.answer)
                    }
                }
            };
            messages.push(Message::assistant(text, Vec::new()));
        }
        Ok(messages)
    }
}

fn recall_queries(outcome: &Outcome, names: &StandIns, messages: &mut Vec<Message>) {
    let ran: Vec<_> =
        outcome.queries.iter().filter_map(|query| Some((&query.sql, query.result.as_ref()?))).collect();
    for (sql, result) in &ran[ran.len().saturating_sub(QUERIES_RECALLED)..] {
        // Nine letters and digits, which is the only form that every server takes.
        let id = format!("past{:05}", messages.len());
        let call = ToolCall {
            id: id.clone(),
            name: "run_sql".to_owned(),
            arguments: json!({ "sql": names.mark_lost(sql) }),
        };
        messages.push(Message::assistant("", vec![call]));
        messages.push(Message::ToolResult {
            call_id: id,
            text: names.mark_lost(&result_text(result, ROWS_RECALLED)),
        });
    }
}
