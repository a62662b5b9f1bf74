//! Turning tables into cards, at an administrator's request.

mod estimate;
mod first_reading;
mod job;
mod queue;
mod reading;
mod saving;
mod scans;

use serde::Deserialize;
use tablekeep_domain::{Connection, Error, ErrorCode, Result, TableId, TableRecord};
use tablekeep_model::PromptPreview;
use tablekeep_store::{Run, RunId, RunStatus};
use ts_rs::TS;

pub use self::estimate::{Estimate, TablePrompts};
use self::job::Job;
use self::queue::Ticket;
pub(crate) use self::queue::cancel_runs_of;
pub use self::queue::{AnalysisProgress, RunDetail};
pub use self::scans::ScanEstimate;
use crate::checks::Listed;
use crate::joins::relink;
use crate::model::ConfiguredModel;
use crate::{Administrator, Owner, TableRef, TableRow};

operations! { session;
    estimate_analysis(request: AnalysisRequest) -> Estimate = session.administrator()?.estimate_analysis(&request);
    estimate_scans(request: AnalysisRequest) -> Option<ScanEstimate> = session.administrator()?.estimate_scans(&request).await;
    preview_prompts(connection: String, table: TableRef, fresh: bool) -> Vec<PromptPreview> =
        session.administrator()?.preview_prompts(connection, table, fresh).await;
    start_analysis(request: AnalysisRequest) -> RunId = session.administrator()?.request_analysis(request).await.map(Analysis::detach);
    cancel_analysis(run: Option<RunId>) -> Option<Run> = session.administrator()?.cancel_analysis(run);
    analysis_progress(connection: String) -> AnalysisProgress = session.analysis_progress(&connection);
    past_runs(connection: String) -> Vec<Run> = session.past_runs(&connection);
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct AnalysisRequest {
    pub connection: String,
    pub tables: Selection,
    /// Analyze from scratch: ask about every column, even where only some changed.
    pub fresh: bool,
    /// Leave the model out, though one is configured.
    pub without_model: bool,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Selection {
    All,
    NeedingAction,
    Chosen(Vec<TableRef>),
}

impl Selection {
    fn pick<'a>(&self, connection: &Connection, tables: &'a [TableRecord]) -> Result<Vec<&'a TableRecord>> {
        let included = |table: &TableRecord| connection.settings.options.includes(&table.name);
        let Self::Chosen(chosen) = self else {
            return Ok(tables
                .iter()
                .filter(|table| table.available && included(table) && self.wants(table))
                .collect());
        };
        let chosen = TableRef::find_all(chosen, tables)?;
        let refuse = |table: &TableRecord, why: &str, remedy: &str| {
            Err(Error::new(ErrorCode::Refused, format!("{} {why}.", table.name)).remedy(remedy))
        };
        match chosen.iter().find(|table| !table.available || !included(table)) {
            Some(table) if !table.available => {
                refuse(table, "is unavailable", "Grant the account SELECT on it again.")
            }
            Some(table) => {
                refuse(table, "is left out by the connection's patterns", "Edit the patterns to include it.")
            }
            None => Ok(chosen),
        }
    }

    fn wants(&self, table: &TableRecord) -> bool {
        !matches!(self, Self::NeedingAction) || table.settled_state().needs_action()
    }
}

/// A request that has its place in the queue. Dropping it gives the place up.
pub struct Analysis {
    owner: Owner,
    request: AnalysisRequest,
    connection: Connection,
    listed: Listed,
    model: Option<ConfiguredModel>,
    tables: Vec<TableId>,
    ticket: Ticket,
}

pub struct AnalysisOutcome {
    pub run: Run,
    /// The requested tables as they are now.
    pub tables: Vec<TableRow>,
}

impl Administrator {
    /// Compares the list and joins the queue.
    pub async fn request_analysis(&self, request: AnalysisRequest) -> Result<Analysis> {
        let connection = self.connection(&request.connection)?;
        let model = if request.without_model { None } else { self.model().await? };
        let listed = self.verify_list(&connection).await?.map_err(unverified)?;
        let stored = self.organization.read(|db| db.tables(connection.id))?;
        let picked = request.tables.pick(&connection, &stored)?;
        let mut tables: Vec<TableId> = picked.iter().map(|table| table.id).collect();
        if matches!(request.tables, Selection::NeedingAction) {
            let mut by_use: Vec<_> =
                tables.into_iter().zip(self.recent_uses(&connection.name, &picked)).collect();
            by_use.sort_by_key(|(_, uses)| std::cmp::Reverse(*uses));
            tables = by_use.into_iter().map(|(table, _)| table).collect();
        }
        let ticket =
            self.enqueue(&connection, model.as_ref().map(|model| model.settings.name.as_str()), &tables)?;
        Ok(Analysis { owner: Owner::clone(self), request, connection, listed, model, tables, ticket })
    }
}

fn unverified(reason: Error) -> Error {
    Error { message: format!("The table list could not be verified. {}", reason.message), ..reason }
}

impl Analysis {
    pub fn id(&self) -> RunId {
        self.ticket.run
    }

    /// Waits for its turn, then works until every table has ended.
    pub async fn run(self) -> Result<AnalysisOutcome> {
        let Self { owner, request, connection, mut listed, model, tables, ticket } = self;
        let (run, name) = (ticket.run, request.connection.clone());
        let work = async {
            let Some(waited) = owner.await_turn(run).await? else { return Ok(()) };
            if waited {
                listed = owner.verify_list(&owner.connection(&name)?).await?.map_err(unverified)?;
            }
            owner.check_questions_before_analysis(&connection, &listed, &tables).await?;
            Job::run(owner.clone(), run, request, connection.clone(), listed, model, &tables).await
        };
        let result = work.await.and(owner.withhold_in_views(&connection));
        let run = owner.organization.write(|db| {
            if let Err(error) = &result {
                db.halt_run(run, Some(error))?;
            }
            let status = match db.run(run)? {
                Some(Run { error: Some(_), .. }) => RunStatus::Stopped,
                Some(Run { status: RunStatus::Cancelling, .. }) => RunStatus::Cancelled,
                _ => RunStatus::Finished,
            };
            relink(db, connection.id)?;
            db.finish_run(run, status, owner.now())?;
            db.run(run)?.ok_or_else(|| {
                Error::new(ErrorCode::Cancelled, "The connection was removed during its analysis.")
            })
        })?;
        drop(ticket);
        tracing::info!(connection = name, status = ?run.status, run.done, run.failed, "analyzed");
        owner.mark_definitions(&owner.connection(&name)?)?;
        if run.status == RunStatus::Finished {
            // What it has to say is each question's reason.
            owner.administrator()?.try_questions(&name).await;
        }
        let requested: std::collections::HashSet<TableId> = tables.into_iter().collect();
        let tables = owner.tables(&name)?.into_iter().filter(|table| requested.contains(&table.id)).collect();
        Ok(AnalysisOutcome { run, tables })
    }

    /// Runs it in the background, to be followed through its progress.
    fn detach(self) -> RunId {
        let id = self.id();
        tokio::spawn(self.run());
        id
    }
}
