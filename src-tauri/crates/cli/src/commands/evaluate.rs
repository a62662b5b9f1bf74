use std::path::PathBuf;
use std::pin::pin;
use std::time::Duration;

use clap::{ArgGroup, Args};
use indicatif::HumanCount;
use serde_json::json;
use tablekeep_core::{
    Error, ErrorCode, EvaluatedQuestion, Evaluation, EvaluationEstimate, EvaluationId,
    EvaluationReportRequest, EvaluationRequest, EvaluationRun, EvaluationStatus, Grade, Replace, Result,
    RunComparison,
};
use tablekeep_domain::counted;

use crate::terminal::{Interrupts, aligned, confirm, grid, is_interactive, local_time, or_if_empty};
use crate::{Context, Exit};

const REFRESH: Duration = Duration::from_millis(250);
const MOST_NAMED: usize = 10;

/// Put the verified questions to the model, and compare its rows with the approved ones; Ctrl-C cancels
#[derive(Args)]
#[command(group = ArgGroup::new("instead"))]
pub(crate) struct Evaluate {
    name: String,
    /// Exit with 3 when a smaller share passes
    #[arg(long, value_name = "PERCENT", value_parser = percent, conflicts_with_all = ["dry_run", "history", "cancel"])]
    at_least: Option<f64>,
    /// Try another model of the configured server
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["show", "history", "cancel"])]
    model: Option<String>,
    /// Also write a report, to a name that ends with .html or .md
    #[arg(long, value_name = "FILE", conflicts_with_all = ["dry_run", "history", "cancel"])]
    report: Option<PathBuf>,
    /// Overwrite a file that is not an earlier report
    #[arg(long, requires = "report")]
    replace: bool,
    /// Do not ask before starting; without a terminal it never asks
    #[arg(long)]
    yes: bool,
    /// Only say how many questions and about how many tokens it would take
    #[arg(long, group = "instead")]
    dry_run: bool,
    /// Show the latest run, or this one, in place of a new one; works offline
    #[arg(long, group = "instead", value_name = "RUN", num_args = 0..=1)]
    show: Option<Option<EvaluationId>>,
    /// List the runs that are kept
    #[arg(long, group = "instead")]
    history: bool,
    /// Cancel the running evaluation, whichever process runs it
    #[arg(long, group = "instead")]
    cancel: bool,
}

fn percent(text: &str) -> Result<f64, String> {
    let number = text.trim_end_matches('%').parse().ok().filter(|number| (0.0..=100.0).contains(number));
    number.ok_or_else(|| "give a percentage from 0 to 100".to_owned())
}

impl Evaluate {
    pub(super) async fn run(self, context: &Context) -> Result<Exit> {
        let Context { session, out } = context;
        if self.cancel {
            let cancelled = session.cancel_evaluation(&self.name)?;
            let text = if cancelled { "Cancelled the evaluation." } else { "No evaluation is running." };
            return out.show(&json!({ "cancelled": cancelled }), || text.to_owned());
        }
        if self.history {
            let runs = session.evaluations(&self.name)?;
            return out
                .show(&runs, || or_if_empty(&runs, "It has not been evaluated yet.", || history(&runs)));
        }
        let (connection, replace) = (self.name, Replace::from_flag(self.replace));
        let report = self.report.map(|to| EvaluationReportRequest {
            connection: connection.clone(),
            run: None,
            to,
            replace,
        });
        report.iter().try_for_each(EvaluationReportRequest::check)?;
        let run = match self.show {
            Some(run) => run,
            None => {
                let request = EvaluationRequest { connection: connection.clone(), model: self.model };
                let estimate = session.estimate_evaluation(&request)?;
                if self.dry_run {
                    return out.show(&estimate, || cost(&estimate));
                }
                match is_interactive() && !self.yes {
                    true => confirm(&cost(&estimate))?,
                    false => out.note(&cost(&estimate)),
                }
                Some(evaluate(context, &request).await?)
            }
        };
        let evaluation = session.evaluation(&connection, run)?;
        out.show(&evaluation, || account(&evaluation))?;
        if let Some(report) = report {
            let report = EvaluationReportRequest { run: Some(evaluation.run.id), ..report };
            session.write_evaluation_report(&report)?;
            out.note(&format!("Wrote the report to {}.", report.to.display()));
        }
        evaluation.run.error.iter().for_each(|error| out.error(error));
        if let Some(percent) = self.at_least.filter(|percent| evaluation.falls_short_of(*percent)) {
            out.note(&format!("The score is below {percent}%."));
            return Ok(Exit::NeedsAction);
        }
        if evaluation.run.not_judged > 0 {
            let questions = counted(evaluation.run.not_judged as usize, "question");
            out.note(&format!("The evaluation is incomplete: {questions} could not be judged."));
            return Ok(Exit::Failed);
        }
        Ok(Exit::Done)
    }
}

/// Runs it under a progress bar.
async fn evaluate(Context { session, out }: &Context, request: &EvaluationRequest) -> Result<EvaluationId> {
    let mut interrupts = Interrupts::listen()?;
    let evaluating = session.begin_evaluation(request).await?;
    let (id, bar) = (evaluating.id(), out.progress_bar(0));
    let (mut running, mut cancelling) = (pin!(evaluating.run()), false);
    loop {
        tokio::select! {
            ended = &mut running => return ended.map(|()| id),
            () = tokio::time::sleep(REFRESH), if !bar.is_hidden() => {
                if let Some(run) = session.evaluations(&request.connection)?.first() {
                    bar.set_length(run.total.into());
                    bar.set_position(run.done.into());
                    bar.set_message(format!("{} passed, {} failed", run.passed, run.failed));
                }
            }
            () = interrupts.next() => {
                if std::mem::replace(&mut cancelling, true) {
                    return Err(Error::new(ErrorCode::Cancelled, "Cancelled."));
                }
                session.cancel_evaluation(&request.connection)?;
            }
        }
    }
}

fn cost(EvaluationEstimate { questions, in_doubt, model, tokens, .. }: &EvaluationEstimate) -> String {
    let (questions, tokens) = (counted(*questions, "question"), HumanCount(tokens.total()));
    let others = format!(" Broken or in need of review, and so not asked: {in_doubt}.");
    format!(
        "Putting {questions} to {model} takes about {tokens} tokens.{}",
        if *in_doubt > 0 { &others } else { "" }
    )
}

fn status(run: &EvaluationRun) -> &'static str {
    match run.status {
        EvaluationStatus::Finished => "",
        EvaluationStatus::Running | EvaluationStatus::Cancelling => "Running. ",
        EvaluationStatus::Cancelled => "Cancelled. ",
        EvaluationStatus::Stopped => "Stopped early. ",
    }
}

fn history(runs: &[EvaluationRun]) -> String {
    let row = |run: &EvaluationRun| {
        let [passed, failed, not_judged] =
            [run.passed, run.failed, run.not_judged].map(|count| count.to_string());
        let score = run.score.map(|score| format!("{score}%")).unwrap_or_default();
        let (id, at) = (run.id.to_string(), local_time(run.started_at));
        [id, at, run.model.clone(), score, passed, failed, not_judged, status(run).to_owned()]
    };
    aligned(["RUN", "AT", "MODEL", "SCORE", "PASSED", "FAILED", "NOT JUDGED", ""], runs.iter().map(row))
}

/// The score comes last, where a terminal leaves it in sight.
fn account(evaluation: &Evaluation) -> String {
    let mut parts: Vec<_> = evaluation.with_verdict(Grade::Failed).map(miss).collect();
    for (reason, questions) in evaluation.not_judged() {
        let more =
            (questions.len() > MOST_NAMED).then(|| format!("and {} more", questions.len() - MOST_NAMED));
        let named = questions.iter().take(MOST_NAMED).map(|question| (*question).to_owned());
        parts.push(under(&format!("Not judged: {reason}"), named.chain(more)));
    }
    for comparison @ RunComparison { with, better, worse, .. } in &evaluation.comparisons {
        let title = format!(
            "Compared with {} on {}: {}",
            with.model,
            local_time(with.started_at),
            comparison.in_words()
        );
        let worse = worse.iter().map(|question| format!("Worse: {question}"));
        parts.push(under(&title, worse.chain(better.iter().map(|question| format!("Better: {question}")))));
    }
    let run = &evaluation.run;
    let tokens = HumanCount((run.input_tokens + run.output_tokens).unsigned_abs());
    parts.push(format!("{}{} {} used {tokens} tokens.", status(run), evaluation.summary, run.model));
    parts.join("\n\n")
}

fn miss(EvaluatedQuestion { question, reason, evidence, .. }: &EvaluatedQuestion) -> String {
    let mut parts: Vec<_> = reason.iter().cloned().collect();
    if let Some(evidence) = evidence {
        parts.push(under("Approved query:", [evidence.approved_sql.clone()]));
        parts.extend(evidence.model_sql.clone().map(|sql| under("The model's query:", [sql])));
        for (heading, side) in evidence.sides() {
            parts.push(under(&format!("{heading}:"), [grid(&side.columns, &side.as_text(), |_| true)]));
        }
    }
    under(&format!("Failed: {question}"), parts)
}

/// A title, with the parts indented below it.
fn under(title: &str, parts: impl IntoIterator<Item = String>) -> String {
    [title.to_owned()].into_iter().chain(parts).collect::<Vec<_>>().join("\n").replace('\n', "\n  ")
}
