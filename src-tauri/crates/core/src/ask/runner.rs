//! Runs one turn: the glossary block, then the model with its tools.

use std::sync::Arc;

use tablekeep_domain::{Connection, Error, ErrorCode, Result};
use tablekeep_model::{Message, Model, Reply, Request, ToolCall};
use tokio_util::sync::CancellationToken;

use super::history::question_message;
use super::names::reveal;
use super::{Outcome, Question, Turn, TurnStatus};
use crate::tools::{
    Caller, HOW_TO_ANSWER, Naming, StandIns, Trace, engine_and_zone, examples_block, turn_tools,
};
use crate::{DEFAULT_SEARCH_LIMIT, Rows, Session};

const MOST_ROUNDS: usize = 16;
const MOST_CALLS_A_ROUND: usize = 16;
const LAST_ROUND: &str =
    "\n\nNo more tool calls are possible. Answer now with what you have, and say what is missing.";

pub enum TurnEvent<'a> {
    /// More of the answer, with names for its stand-ins.
    Text(&'a str),
    /// What is going on, as in "Running a query".
    Activity(&'static str),
    /// The real rows of a masked result, by its place among the turn's queries.
    Unmasked(usize, Rows),
}

pub(super) type OnEvent<'a> = &'a mut (dyn FnMut(TurnEvent<'_>) + Send);

struct Runner<'a> {
    session: &'a Session,
    question: &'a Question,
    turn: Turn,
    trace: Trace,
    names: Arc<StandIns>,
    /// What the tools have told the model, to find the tables that its answer names.
    told: String,
    cancel: &'a CancellationToken,
    on_event: OnEvent<'a>,
}

impl Session {
    /// A turn that began is `Ok` however it ended, and its status says how.
    pub async fn ask(
        &self,
        question: &Question,
        cancel: &CancellationToken,
        on_event: OnEvent<'_>,
    ) -> Result<Turn> {
        let session = self.acting_as(question.role.as_deref())?;
        session.run_turn(question, session.begin_turn(question)?, cancel, on_event).await
    }

    pub(super) async fn run_turn(
        &self,
        question: &Question,
        turn: Turn,
        cancel: &CancellationToken,
        on_event: OnEvent<'_>,
    ) -> Result<Turn> {
        let names = self.held_names.of(turn.conversation);
        let trace = Trace::default();
        let mut runner =
            Runner { session: self, question, turn, trace, names, told: String::new(), cancel, on_event };
        let ended = runner.answer().await;
        let outcome = &mut runner.turn.outcome;
        outcome.status = match ended.as_ref().map_err(|error| error.code) {
            Ok(()) => TurnStatus::Answered,
            Err(ErrorCode::Cancelled) => TurnStatus::Stopped,
            Err(ErrorCode::NoModel) => TurnStatus::NoModel,
            Err(_) => TurnStatus::Failed,
        };
        let ran = runner.trace.queries.iter().filter(|query| query.result.is_some() && ended.is_ok());
        outcome.verified = ran.map(|query| Some(query.verified.as_ref()?.kind)).min().flatten();
        outcome.error = ended.err();
        if !runner.save()? {
            runner.turn.outcome = Outcome { error: Some(changed_meanwhile()), ..Outcome::erased() };
        }
        let names = self.names_held(runner.turn.conversation, &question.connection, None);
        reveal(&mut runner.turn, &names);
        Ok(runner.turn)
    }

    /// Nothing of the glossary or the cards is in it, so a server's prompt cache outlasts their changes.
    fn system_prompt(&self, connection: &Connection) -> String {
        format!(
            "You answer questions about one database, using its tools. Reply in the language of the question, in \
             brief Markdown, with the answer first. The user sees each query and its result beside your answer, \
             with masked values unmasked, so repeat neither the SQL nor long results.\n\
             - Find tables with search_tables. Cards from earlier questions are not kept, so open them again.\n\
             - A person's name in a result comes as a stand-in that starts with Person_. Copy it whole wherever you \
             mean that name, and the user sees the name. In SQL, write it in quotes after = or in IN on the column \
             that it came from. Two people can share a name, so prefer their keys. Query again for a name that is \
             no longer held.\n\
             {HOW_TO_ANSWER}\n\nThe database is {}. Today is {} in UTC.",
            engine_and_zone(connection),
            self.now().strftime("%Y-%m-%d"),
        )
    }
}

fn stopped() -> Error {
    Error::new(ErrorCode::Cancelled, "The answer was stopped.")
}

fn changed_meanwhile() -> Error {
    Error::new(ErrorCode::Conflict, "Data that the answer drew on was withdrawn while it was being written.")
        .remedy("Ask again.")
}

impl Runner<'_> {
    async fn answer(&mut self) -> Result<()> {
        let session = self.session;
        let reach = session.reach(&self.question.connection)?;
        let Turn { question, outcome, .. } = &mut self.turn;
        let terms = session.match_glossary(question)?;
        self.trace.loaded(&terms.entries);
        session.count_call(true, std::mem::take(&mut self.trace.used));
        let examples = examples_block(&session.examples(&reach, question)?);
        let asked = question_message([examples.as_str(), &terms.block].join("\n\n").trim(), question);
        (outcome.definitions, outcome.dropped, outcome.block) = (terms.entries, terms.dropped, terms.block);
        let Some(model) = session.model().await? else {
            let found = session.tool_search(&self.question.connection, question, DEFAULT_SEARCH_LIMIT)?;
            outcome.tables = found.tables.into_iter().map(|table| table.summary.name).collect();
            return session.required_model_settings().map(drop);
        };
        let mut messages = session.recall(&self.turn, &reach, &mut self.trace.drew_on)?;
        messages.push(asked);
        let system = session.system_prompt(&reach.connection);
        let mut request = Request { system, messages, tools: turn_tools(), ..Request::default() };
        for rounds_left in (0..=MOST_ROUNDS).rev() {
            let reply = self.hear(&*model.client, &request).await?;
            if reply.tool_calls.is_empty() {
                return reply.check_answer();
            }
            if rounds_left == 0 {
                break;
            }
            request.messages.push(reply.to_message());
            for (place, call) in reply.tool_calls.iter().enumerate() {
                let mut text = match place < MOST_CALLS_A_ROUND {
                    true => self.call(call).await?,
                    false => format!("Error: Only {MOST_CALLS_A_ROUND} calls are run at a time."),
                };
                text += if rounds_left == 1 { LAST_ROUND } else { "" };
                request.messages.push(Message::ToolResult { call_id: call.id.clone(), text });
            }
        }
        let message = format!("The model had no answer after {MOST_ROUNDS} rounds of tool calls.");
        Err(Error::new(ErrorCode::ModelReply, message).remedy("Ask a narrower question, or name the tables."))
    }

    /// Every request repeats the earlier results, so each first checks that they may still be sent.
    async fn hear(&mut self, model: &dyn Model, request: &Request) -> Result<Reply> {
        let reach = self.session.reach(&self.question.connection)?;
        self.names.keep_within(Some(&*reach));
        let mut drew_on = self.trace.drew_on.iter();
        if drew_on.any(|(id, stamp)| reach.table(*id).is_none_or(|now| stamp.lost_a_column(now)))
            || !self.save()?
        {
            return Err(changed_meanwhile());
        }
        (self.on_event)(TurnEvent::Activity("Thinking"));
        let (answer, on_event, names) = (&mut self.turn.outcome.answer, &mut self.on_event, &self.names);
        // A stand-in can arrive in pieces.
        let mut waiting = String::new();
        let mut gap = if answer.is_empty() { "" } else { "\n\n" };
        let mut on_text = |text: &str| {
            let text = format!("{}{text}", std::mem::take(&mut gap));
            answer.push_str(&text);
            waiting.push_str(&text);
            on_event(TurnEvent::Text(&names.reveal_settled(&mut waiting)));
        };
        let heard = self.cancel.run_until_cancelled(model.stream(request, &mut on_text)).await;
        (self.on_event)(TurnEvent::Text(&waiting));
        let reply = heard.ok_or_else(stopped)?.inspect_err(|error| {
            // What was written from a part of the prompt may have been written without the definitions.
            if error.code == ErrorCode::TooLarge {
                self.turn.outcome.answer.clear();
            }
        })?;
        self.turn.outcome.tokens += reply.usage;
        Ok(reply)
    }

    /// A tool's error is the model's to act on, and the turn goes on.
    async fn call(&mut self, call: &ToolCall) -> Result<String> {
        if let Some(activity) = Caller::activity(call) {
            (self.on_event)(TurnEvent::Activity(activity));
        }
        // The model may have taken long enough for a table to be erased or revoked.
        self.names.keep_within(self.session.reach(&self.question.connection).ok().as_deref());
        let session = self.session.with_naming(Naming::StandIns(self.names.clone()));
        let caller = Caller {
            session: &session,
            connection: Some(&self.question.connection),
            said: Some(&self.turn.question),
            cancel: self.cancel,
        };
        let text = caller.run(call, &mut self.trace).await.unwrap_or_else(|error| format!("Error: {error}"));
        for (query, rows) in self.trace.unmasked.drain(..) {
            (self.on_event)(TurnEvent::Unmasked(query, rows));
        }
        self.told += &text;
        if self.cancel.is_cancelled() { Err(stopped()) } else { Ok(text) }
    }

    /// False if the turn was deleted, erased or replaced meanwhile.
    fn save(&mut self) -> Result<bool> {
        let key = self.turn.key();
        let (outcome, trace) = (&mut self.turn.outcome, &mut self.trace);
        outcome.queries.clone_from(&trace.queries);
        outcome.stale.clone_from(&trace.stale);
        outcome.proposed.clone_from(&trace.proposed);
        outcome.noted.clone_from(&trace.noted);
        // With its connection or role gone, the turn has failed and says so.
        if let Ok(reach) = self.session.reach(&self.question.connection) {
            let names = |name: &str| outcome.answer.contains(name) && self.told.contains(name);
            reach.tables.iter().filter(|table| names(&table.name.table)).for_each(|table| trace.read(table));
        }
        // An erasure that came between a tool's read and this write could not know of the turn.
        let intact = self.session.organization.read(|db| {
            let mut ids = trace.drew_on.keys();
            ids.try_fold(
                true,
                |intact, &id| Ok(intact && db.table(id)?.is_some_and(|table| table.has_card())),
            )
        })?;
        if let Some(rehearsal) = &self.session.rehearsal {
            rehearsal.record(outcome, &trace.drew_on);
            return Ok(intact);
        }
        self.session.personal.write(|db| match intact {
            true => db.update_turn(&key, &trace.drew_on, outcome),
            false => db.erase_turn(&key).map(|()| false),
        })
    }
}
