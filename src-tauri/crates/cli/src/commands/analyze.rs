use std::time::Duration;

use clap::{ArgGroup, Args};
use indicatif::{HumanCount, ProgressBar};
use serde_json::json;
use tablekeep_core::{
    AnalysisOutcome, AnalysisRequest, Error, ErrorCode, Estimate, Result, Run, RunId, RunStatus,
    ScanEstimate, Selection, TableRef,
};
use tablekeep_domain::{TableState, counted, in_bytes};

use crate::terminal::Interrupts;
use crate::{Context, Exit};

const REFRESH: Duration = Duration::from_millis(150);
/// Past this many tables, only those that did not end Analyzed are listed.
const MOST_LISTED: usize = 30;

/// Read tables and write their cards; Ctrl-C cancels
#[derive(Args)]
#[command(group = ArgGroup::new("which").required(true), override_usage = "tablekeep analyze [OPTIONS] <NAME> <TABLE...|--needing-action|--all>")]
pub(crate) struct Analyze {
    name: String,
    /// As table or schema.table
    #[arg(group = "which", value_name = "TABLE")]
    tables: Vec<String>,
    /// The tables that are Schema changed, Not analyzed or Failed
    #[arg(long, group = "which")]
    needing_action: bool,
    /// Every table
    #[arg(long, group = "which")]
    all: bool,
    /// Analyze from scratch, even where only some columns changed
    #[arg(long)]
    fresh: bool,
    /// Leave the model out, though one is configured
    #[arg(long)]
    no_model: bool,
    /// Only say how many tables and about how many tokens, and on a warehouse bytes, it would take
    #[arg(long)]
    dry_run: bool,
    /// Read the tables and print exactly what would go to the model, sending and storing nothing
    #[arg(long, conflicts_with = "no_model")]
    show_prompts: bool,
}

impl Analyze {
    pub(super) async fn run(self, context: &Context) -> Result<Exit> {
        let Context { session, out } = context;
        let tables = match (self.all, self.needing_action) {
            (true, _) => Selection::All,
            (_, true) => Selection::NeedingAction,
            _ => Selection::Chosen(self.tables.into_iter().map(TableRef::Typed).collect()),
        };
        let request = AnalysisRequest {
            connection: self.name,
            tables,
            fresh: self.fresh,
            without_model: self.no_model,
        };
        if self.show_prompts {
            return show_prompts(context, &request).await;
        }
        if self.dry_run {
            super::tables::warn_if_unverified(
                *out,
                &session.compare_list(&request.connection).await?.connection,
            );
            let estimate = session.administrator()?.estimate_analysis(&request)?;
            let scans = out.busy("Estimating", session.administrator()?.estimate_scans(&request)).await?;
            let mut both = json!(estimate);
            scans.iter().for_each(|scans| both["scans"] = json!(scans));
            let scanned = scans.map(|scans| format!(" {}", scanned(&scans))).unwrap_or_default();
            return out.show(&both, || format!("Would analyze {}.{scanned}", cost(&estimate)));
        }
        let AnalysisOutcome { run, tables } = analyze(context, request).await?;
        out.show(&tables, || {
            let listed = tables
                .iter()
                .filter(|table| tables.len() <= MOST_LISTED || table.summary.state != TableState::Analyzed);
            let listed: Vec<_> = listed.collect();
            let list = (!listed.is_empty()).then(|| super::tables::rows(listed) + "\n\n");
            list.unwrap_or_default() + &account(&run)
        })?;
        if let Some(error) = run.error {
            return Err(error);
        }
        if run.status == RunStatus::Finished && run.failed == 0 {
            return Ok(Exit::Done);
        }
        if out.json {
            out.note(&account(&run));
        }
        Ok(Exit::Failed)
    }
}

/// Runs an analysis under a progress bar.
pub(super) async fn analyze(context: &Context, request: AnalysisRequest) -> Result<AnalysisOutcome> {
    let Context { session, out } = context;
    let mut interrupts = Interrupts::listen()?;
    let cancelled = || Error::new(ErrorCode::Cancelled, "Cancelled.");
    let administrator = session.administrator()?;
    let analysis = tokio::select! {
        analysis = out.busy("Listing tables", administrator.request_analysis(request.clone())) => analysis?,
        () = interrupts.next() => return Err(cancelled()),
    };
    if !request.without_model && session.model_settings()?.is_some() {
        out.note(&format!("Analyzing {}.", cost(&administrator.estimate_analysis(&request)?)));
    }
    tokio::select! {
        scans = out.busy("Estimating", administrator.estimate_scans(&request)) => {
            scans?.iter().for_each(|scans| out.note(&scanned(scans)));
        }
        () = interrupts.next() => return Err(cancelled()),
    }
    let (id, bar) = (analysis.id(), out.progress_bar(0));
    let mut running = tokio::spawn(analysis.run());
    let mut cancelling = false;
    loop {
        tokio::select! {
            outcome = &mut running => return outcome.map_err(Error::internal)?,
            () = tokio::time::sleep(REFRESH), if !bar.is_hidden() => refresh(context, id, &bar)?,
            () = interrupts.next() => {
                if std::mem::replace(&mut cancelling, true) {
                    return Err(cancelled());
                }
                administrator.cancel_analysis(Some(id))?;
                bar.suspend(|| out.note("Cancelling analysis: tables that the model is answering run to the end. Press Ctrl-C again to drop them."));
            }
        }
    }
}

fn refresh(Context { session, .. }: &Context, id: RunId, bar: &ProgressBar) -> Result<()> {
    let Some(run) = session.run(id)? else { return Ok(()) };
    bar.set_length(run.total.into());
    bar.set_position((run.done + run.failed).into());
    bar.set_message(match run.status {
        RunStatus::Waiting => "Waiting for another analysis".to_owned(),
        RunStatus::Cancelling => "Cancelling analysis".to_owned(),
        _ => tokens(&run).unwrap_or_default(),
    });
    Ok(())
}

async fn show_prompts(Context { session, out }: &Context, request: &AnalysisRequest) -> Result<Exit> {
    let previews = out.busy("Reading", session.administrator()?.preview_analysis(request)).await?;
    out.show(&previews, || {
        let prompts = previews
            .iter()
            .flat_map(|preview| preview.prompts.iter().map(move |prompt| (&preview.name, prompt)));
        let texts = prompts.map(|(table, prompt)| {
            format!(
                "== {table}\n-- system\n{}\n-- user\n{}\n-- schema\n{}",
                prompt.system,
                prompt.user,
                json!(prompt.schema)
            )
        });
        texts.collect::<Vec<_>>().join("\n\n")
    })
}

fn cost(estimate: &Estimate) -> String {
    let tables = counted(estimate.tables.len(), "table");
    match &estimate.model {
        Some(model) => format!(
            "{tables} with {model}, about {} tokens",
            HumanCount(estimate.tokens.input + estimate.tokens.output)
        ),
        None => format!("{tables} with no model"),
    }
}

fn scanned(scans: &ScanEstimate) -> String {
    let size = format!(
        "About {} in {} rows are scanned, a few times each",
        in_bytes(scans.bytes),
        HumanCount(scans.rows)
    );
    let others = [
        (scans.unknown, "with no statistics"),
        (scans.over_budget, "over the budget, read in part or not at all"),
    ];
    let others = others.into_iter().filter(|(tables, _)| *tables > 0);
    let others = others.map(|(tables, how)| format!("{} {how}", counted(tables, "table")));
    match others.collect::<Vec<_>>().join(" and ") {
        others if others.is_empty() => format!("{size}."),
        others if scans.rows == 0 => format!("The size of the scans is unknown, for {others}."),
        others => format!("{size}; besides {others}."),
    }
}

pub(super) fn tokens(run: &Run) -> Option<String> {
    let count = |tokens: i64| HumanCount(tokens.unsigned_abs());
    run.model
        .as_ref()
        .map(|_| format!("{} tokens in, {} out", count(run.input_tokens), count(run.output_tokens)))
}

pub(super) fn account(run: &Run) -> String {
    if run.total == 0 {
        return "Nothing to analyze.".to_owned();
    }
    let mut parts = vec![format!("Analyzed {}", counted(run.done as usize, "table"))];
    parts.extend((run.failed > 0).then(|| format!("{} failed", run.failed)));
    let left = run.total - run.done - run.failed;
    parts.extend((left > 0).then(|| format!("{left} left as before")));
    parts.extend(tokens(run));
    let cancelled = if run.status == RunStatus::Cancelled { "Cancelled. " } else { "" };
    format!("{cancelled}{}.", parts.join("; "))
}
