use std::io::Write;

use clap::Args;
use tablekeep_core::{ConversationId, Outcome, Question, Result, TurnEvent, TurnStatus};

use super::tool::result_grid;
use super::{Asker, until_interrupted};
use crate::terminal::plain;
use crate::{Context, Exit};

const ROWS_SHOWN: usize = 20;

/// Answer a question with the model, the cards and the glossary
#[derive(Args)]
pub(crate) struct Ask {
    #[command(flatten)]
    asker: Asker,
    question: String,
    /// Follow up on this conversation
    #[arg(long, value_name = "ID")]
    conversation: Option<ConversationId>,
}

impl Ask {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let Self { asker: Asker { name, role }, question, conversation } = self;
        let question = Question { connection: name, role, conversation, text: question };
        let mut print = |event: TurnEvent<'_>| {
            if let (TurnEvent::Text(text), false) = (event, out.json) {
                let mut stdout = std::io::stdout().lock();
                let _ = stdout.write_all(plain(text).as_bytes()).and_then(|()| stdout.flush());
            }
        };
        let turn = until_interrupted(async |cancel| session.ask(&question, cancel, &mut print).await).await?;
        out.show(&turn, || {
            let gap = if turn.outcome.answer.is_empty() { "" } else { "\n\n" };
            format!("{gap}{}", evidence(&turn.outcome))
        })?;
        match turn.outcome.error {
            Some(error) => Err(error),
            None if out.json => Ok(Exit::Done),
            None => {
                out.note(&format!("Follow up with --conversation {}.", turn.conversation));
                Ok(Exit::Done)
            }
        }
    }
}

/// What the product shows beside an answer, whatever the model wrote.
pub(super) fn evidence(outcome: &Outcome) -> String {
    let mut parts = Vec::new();
    let mut section = |title: &str, lines: Vec<String>| {
        parts.extend(
            (!lines.is_empty()).then(|| format!("{title}:\n  {}", lines.join("\n").replace('\n', "\n  "))),
        );
    };
    if outcome.status == TurnStatus::NoModel {
        section("Glossary block", outcome.block.lines().map(str::to_owned).collect());
    } else {
        let definitions =
            outcome.definitions.iter().map(|entry| format!("{}: {}", entry.term, entry.definition));
        let dropped =
            (outcome.dropped > 0).then(|| format!("({} more matched and did not load)", outcome.dropped));
        section("Definitions", definitions.chain(dropped).collect());
    }
    section("Tables found", outcome.tables.iter().map(ToString::to_string).collect());
    for query in &outcome.queries {
        let result = query.result.iter().map(|result| result_grid(result, ROWS_SHOWN));
        let error = query.error.iter().map(|error| format!("Failed: {error}"));
        let warnings =
            query.result.iter().flat_map(|result| &result.warnings).map(|text| format!("Warning: {text}"));
        let remarks = query.result.iter().flat_map(|result| result.remarks());
        section(
            "Query",
            [query.sql.clone(), String::new()]
                .into_iter()
                .chain(result)
                .chain(query.verified.iter().map(|found| found.sentence()))
                .chain(warnings)
                .chain(remarks)
                .chain(error)
                .collect(),
        );
    }
    section(
        "Stand-ins",
        outcome.stand_ins.iter().map(|(stand_in, name)| format!("{stand_in}: {name}")).collect(),
    );
    section(
        "Stale cards",
        outcome.stale.iter().map(|card| format!("{}: {}", card.name, card.change_summary)).collect(),
    );
    section("Added to your personal review list", outcome.proposed.clone());
    section("Notes added to", outcome.noted.iter().map(ToString::to_string).collect());
    parts.extend(outcome.names_lost.then(|| "Names are never stored. Ask again to see them.".to_owned()));
    parts.join("\n\n")
}
