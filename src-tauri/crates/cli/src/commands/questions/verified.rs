use std::path::PathBuf;

use clap::Subcommand;
use serde_json::json;
use tablekeep_core::{
    ConversationId, Error, QuestionDraft, QuestionImport, QuestionOutcome, QuestionRef, QuestionRow,
    QuestionState, ReadQuestion, Result, SavedQuestion,
};
use tablekeep_domain::counted;

use super::until_interrupted;
use crate::terminal::{Output, aligned, local_time, or_if_empty};
use crate::{Context, Exit};

/// Keep questions with their approved SQL, which a model gets as examples and checks watch over
#[derive(Subcommand)]
pub(crate) enum Verified {
    /// List the questions and their states, as of the last check
    List {
        /// The connection
        name: String,
    },
    /// Print one question with its SQL, its approval and its pin
    Show {
        /// The connection
        name: String,
        /// Its id or its wording
        question: String,
    },
    /// Run a question's SQL through the guard and the review, and save it as verified
    Add {
        /// The connection
        name: String,
        question: String,
        /// The query that answers it
        #[arg(long, allow_hyphen_values = true)]
        sql: String,
        /// Keep its result, and say when it moves. For a closed period
        #[arg(long)]
        pin: bool,
    },
    /// Change a question, run it again and approve it
    #[command(group = clap::ArgGroup::new("change").required(true).multiple(true))]
    Edit {
        /// The connection
        name: String,
        /// Its id or its wording
        #[arg(value_name = "QUESTION")]
        which: String,
        /// Its new wording
        #[arg(long, group = "change", value_name = "TEXT")]
        question: Option<String>,
        /// Its new query
        #[arg(long, group = "change", allow_hyphen_values = true)]
        sql: Option<String>,
        /// Keep its result, and say when it moves
        #[arg(long, group = "change", conflicts_with = "unpin")]
        pin: bool,
        /// Forget its pinned result
        #[arg(long, group = "change")]
        unpin: bool,
    },
    /// Run questions again and approve them as they are, with the new result of a pin that moved
    Approve {
        /// The connection
        name: String,
        /// Each one's id or its wording
        #[arg(required = true, value_name = "QUESTION")]
        questions: Vec<String>,
    },
    /// Remove questions, or turn down offered ones
    Remove {
        /// The connection
        name: String,
        /// Each one's id or its wording
        #[arg(required = true, value_name = "QUESTION")]
        questions: Vec<String>,
    },
    /// Add the questions in a CSV, TSV, xlsx, JSON, JSON Lines or YAML file. Exits with 1 if any is left out
    Import {
        /// The connection
        name: String,
        file: PathBuf,
        /// Run them and show what would happen, but save nothing
        #[arg(long)]
        dry_run: bool,
        /// Replace the SQL of questions that are there already
        #[arg(long)]
        update: bool,
        /// A legacy encoding, such as cp949
        #[arg(long)]
        encoding: Option<String>,
    },
    /// Send a conversation's last question and its last query to the organization's review list
    Offer {
        conversation: ConversationId,
        /// Word the question otherwise, as a follow-up needs
        #[arg(long, value_name = "TEXT")]
        question: Option<String>,
    },
}

impl Verified {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let find = |name: &str, typed: String| session.verified_question(name, &QuestionRef(typed));
        let find_all = |name: &str, typed: Vec<String>| -> Result<Vec<QuestionRow>> {
            typed.into_iter().map(|typed| find(name, typed)).collect()
        };
        match self {
            Self::List { name } => {
                let rows = session.verified_questions(&name)?;
                let advice = match session.administrator() {
                    Ok(_) => "No verified questions. Add one with `tablekeep verified add`.",
                    Err(_) => "No verified questions. Offer an answer with `tablekeep verified offer`.",
                };
                let list = || aligned(["ID", "STATE", "PIN", "QUESTION", "REASON"], rows.iter().map(cells));
                out.show(&rows, || or_if_empty(&rows, advice, list))
            }
            Self::Show { name, question } => {
                let row = find(&name, question)?;
                out.show(&row, || details(&row))
            }
            Self::Add { name, question, sql, pin } => {
                let (administrator, draft) =
                    (session.administrator()?, QuestionDraft { question, sql, pinned: pin });
                let saved =
                    until_interrupted(async |cancel| administrator.add_question(&name, &draft, cancel).await);
                let saved = saved.await?;
                out.show(&saved, || told(*out, &saved))
            }
            Self::Edit { name, which, question, sql, pin, unpin } => {
                let (administrator, QuestionRow { id, draft: before, .. }) =
                    (session.administrator()?, find(&name, which)?);
                let draft = QuestionDraft {
                    question: question.unwrap_or_else(|| before.question.clone()),
                    sql: sql.unwrap_or_else(|| before.sql.clone()),
                    pinned: pin || before.pinned && !unpin,
                };
                let saved = until_interrupted(async |cancel| {
                    administrator.edit_question(&name, id, &before, &draft, cancel).await
                });
                let saved = saved.await?;
                out.show(&saved, || told(*out, &saved))
            }
            Self::Approve { name, questions } => {
                let (administrator, mut all) = (session.administrator()?, Vec::new());
                for QuestionRow { id, .. } in find_all(&name, questions)? {
                    let saved = until_interrupted(async |cancel| {
                        administrator.approve_question(&name, id, cancel).await
                    });
                    let failed = |error: Error| Error {
                        message: format!("Question {id} was not approved. {}", error.message),
                        ..error
                    };
                    all.push(saved.await.map_err(failed)?);
                }
                out.show(&all, || all.iter().map(|saved| told(*out, saved)).collect::<Vec<_>>().join("\n"))?;
                let is_done = all.iter().all(|saved| saved.row.state == QuestionState::Verified);
                Ok(if is_done { Exit::Done } else { Exit::Failed })
            }
            Self::Remove { name, questions } => {
                let administrator = session.administrator()?;
                let ids: Vec<_> = find_all(&name, questions)?.iter().map(|row| row.id).collect();
                administrator.remove_questions(&name, &ids)?;
                out.show(&json!({ "removed": ids }), || {
                    format!("Removed {}.", counted(ids.len(), "question"))
                })
            }
            Self::Import { name, file, dry_run, update, encoding } => {
                let request = QuestionImport { connection: name, path: file, encoding, update, dry_run };
                let administrator = session.administrator()?;
                let rows =
                    until_interrupted(async |cancel| administrator.import_questions(&request, cancel).await);
                show_import(*out, &out.busy("Running the questions", rows).await?, dry_run)
            }
            Self::Offer { conversation, question } => {
                let conversation = session.conversation(conversation)?;
                let last = conversation.turns.last().and_then(|turn| {
                    Some((turn, turn.outcome.queries.iter().rfind(|query| query.result.is_some())?))
                });
                let (turn, query) =
                    last.ok_or_else(|| Error::not_found("That conversation's last answer ran no query."))?;
                let question = question.unwrap_or_else(|| turn.question.clone());
                let draft = QuestionDraft { question, sql: query.sql.clone(), pinned: false };
                session.offer_question(&conversation.row.connection, &draft).await?;
                out.show(&draft, || format!("Sent for review:\n{}\n{}", draft.question, draft.sql))
            }
        }
    }
}

fn cells(row: &QuestionRow) -> [String; 5] {
    let withheld = row.withheld.as_ref().map(|why| format!("No model gets it. {why}"));
    [
        row.id.to_string(),
        row.state.label().to_owned(),
        if row.draft.pinned { "pinned" } else { "" }.to_owned(),
        console::truncate_str(&row.draft.question, 80, "…").into_owned(),
        row.reason.clone().or(withheld).unwrap_or_default(),
    ]
}

fn details(row: &QuestionRow) -> String {
    let [_, state, .., reason] = cells(row);
    let approval = row.approved_by.as_ref().zip(row.approved_at);
    let approval = approval.map(|(by, at)| format!("Approved by {by} at {}.", local_time(at)));
    let pin = row.pin.as_ref().map(|pin| {
        let text = |cell: &serde_json::Value| cell.as_str().map_or_else(|| cell.to_string(), str::to_owned);
        let rows: Vec<Vec<_>> = pin.rows.iter().map(|row| row.iter().map(text).collect()).collect();
        format!(
            "Pinned at {}:\n{}",
            local_time(pin.pinned_at),
            crate::terminal::grid(&pin.columns, &rows, |_| true)
        )
    });
    let head = format!("{}\n\n{}\n\n{state}. {reason}", row.draft.question, row.draft.sql);
    [head.trim_end().to_owned()].into_iter().chain(approval).chain(pin).collect::<Vec<_>>().join("\n")
}

/// Warns as it goes.
fn told(out: Output, SavedQuestion { row, warnings }: &SavedQuestion) -> String {
    warnings.iter().for_each(|warning| out.warn(warning));
    let [id, .., reason] = cells(row);
    let state = match (row.state, row.draft.pinned) {
        (QuestionState::Verified, true) => "is verified, and its result is pinned",
        (QuestionState::Verified, false) => "is verified",
        _ => "is saved, and not verified",
    };
    format!("Question {id} {state}. {reason}").trim_end().to_owned()
}

fn show_import(out: Output, rows: &[ReadQuestion], is_dry_run: bool) -> Result<Exit> {
    use QuestionOutcome::{Added, Elsewhere, Problem, Unchanged, Updated};
    for ReadQuestion { number, problem, warnings, .. } in rows {
        problem.iter().for_each(|problem| out.warn(&format!("Row {number} is left out. {problem}")));
        warnings
            .iter()
            .filter(|_| !out.json)
            .for_each(|warning| out.warn(&format!("Row {number}: {warning}")));
    }
    let labels = [
        (Added, "added"),
        (Updated, "updated"),
        (Unchanged, "there already"),
        (Elsewhere, "for another connection"),
        (Problem, "left out"),
    ];
    let count = |outcome| rows.iter().filter(|row| row.outcome == outcome).count();
    let counts = labels.into_iter().filter(|(outcome, _)| count(*outcome) > 0);
    let counts: Vec<_> = counts.map(|(outcome, label)| format!("{} {label}", count(outcome))).collect();
    out.show(&rows, || {
        format!("{}: {}.", if is_dry_run { "Would import" } else { "Imported" }, counts.join(", "))
    })?;
    Ok(if count(Problem) > 0 { Exit::Failed } else { Exit::Done })
}
