//! The work of one run, once its turn has come.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tablekeep_domain::{Card, Connection, Error, ErrorCode, ListedTable, Result, TableId, TableKind};
use tablekeep_model::Usage;
use tablekeep_store::{RunId, RunStatus, RunTableStatus};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;

use super::reading::{CardReader, Subject};
use super::{AnalysisRequest, unverified};
use crate::Owner;
use crate::checks::Listed;
use crate::model::ConfiguredModel;
use crate::tenants::Tenants;

/// How many batches are read from the source at once, however many tables are with the model.
const READERS: usize = 3;
const BATCH_TABLES: usize = 25;
/// Keeps a batch quick, since a cancel has to wait for it.
const BATCH_ROWS: u64 = 500_000;
const ROWS_IF_UNKNOWN: u64 = 25_000;

/// A table, and its place in the list. One that has left the list has none.
type Planned = (TableId, Option<usize>);

pub(super) struct Job {
    owner: Owner,
    run: RunId,
    request: AnalysisRequest,
    connection: Connection,
    listed: Listed,
    model: Option<ConfiguredModel>,
    tenants: Tenants,
    readers: Semaphore,
}

/// Tables that may be read in any order.
struct Stage {
    card_reader: CardReader,
    batches: Vec<Vec<Planned>>,
    next_batch: AtomicUsize,
}

impl Job {
    pub(super) async fn run(
        owner: Owner,
        run: RunId,
        request: AnalysisRequest,
        connection: Connection,
        listed: Listed,
        model: Option<ConfiguredModel>,
        tables: &[TableId],
    ) -> Result<()> {
        let places: HashMap<TableId, usize> =
            listed.records.iter().map(|(table, place)| (table.id, *place)).collect();
        let planned = tables.iter().map(|id| (*id, places.get(id).copied()));
        let is_view = |(_, place): &Planned| place.is_some_and(|place| listed.tables[place].kind.is_view());
        let (views, tables): (Vec<_>, Vec<_>) = planned.partition(is_view);
        if let Some(model) = &model {
            let owner = owner.clone();
            model.client.halt_when(Arc::new(move || is_halted(&owner, run)));
        }
        let readers = Semaphore::new(READERS);
        let tenants = owner.organization.read(|db| Tenants::read(db, &connection, request.fresh))?;
        let job = Arc::new(Self { owner, run, request, connection, listed, model, tenants, readers });
        // What a view may keep, and show to a model, depends on the cards of its tables.
        for planned in [tables, views].into_iter().filter(|planned| !planned.is_empty()) {
            job.run_stage(planned).await?;
        }
        let Self { owner, connection, listed, .. } = &*job;
        let tables: Vec<_> =
            listed.records.iter().map(|(table, place)| (table.id, &listed.tables[*place])).collect();
        owner.measure_joins(connection.id, &*listed.source, &tables, || is_halted(owner, run)).await
    }

    async fn run_stage(self: &Arc<Self>, planned: Vec<Planned>) -> Result<()> {
        let Self { owner, connection, listed, model, .. } = &**self;
        let wanted: Vec<&ListedTable> =
            planned.iter().filter_map(|(_, place)| Some(&listed.tables[(*place)?])).collect();
        let card_reader = owner.card_reader(connection, listed, &wanted).await?;
        let (workers, batch_tables) =
            model.as_ref().map_or((READERS, BATCH_TABLES), |model| (model.settings.parallel as usize, 1));
        let batches = batches(planned, &listed.tables, batch_tables);
        let stage = Arc::new(Stage { card_reader, batches, next_batch: AtomicUsize::new(0) });
        let mut workers: JoinSet<_> = (0..workers).map(|_| self.clone().work(stage.clone())).collect();
        while let Some(ended) = workers.join_next().await {
            if let Err(error) = ended.map_err(Error::internal).flatten() {
                owner.organization.write(|db| db.halt_run(self.run, Some(&error)))?;
            }
        }
        Ok(())
    }

    /// An error here is one that every other table would meet too.
    async fn work(self: Arc<Self>, stage: Arc<Stage>) -> Result<()> {
        while let Some(batch) = stage.batches.get(stage.next_batch.fetch_add(1, Ordering::Relaxed)) {
            let mut subjects = self.claim(batch)?;
            let mut cards = self.read(&stage.card_reader, &mut subjects).await?;
            let mut usage = Usage::default();
            for (subject, card) in subjects.iter_mut().zip(&mut cards) {
                usage += self.describe(subject, card).await;
                card.iter_mut().for_each(|card| subject.forget_withheld(card));
            }
            let fatal = cards
                .iter()
                .filter_map(|card| card.as_ref().err())
                .find(|error| stops_the_run(error))
                .cloned();
            let exposed: Vec<_> = (subjects.iter().zip(&cards))
                .filter_map(|(subject, card)| {
                    Some((subject.table.clone(), subject.newly_personal(card.as_ref().ok()?)))
                })
                .filter(|(_, columns)| !columns.is_empty())
                .collect();
            let overtaken = self.owner.organization.write(|db| {
                db.add_tokens(self.run, usage.input as i64, usage.output as i64)?;
                fatal.iter().try_for_each(|error| db.halt_run(self.run, Some(error)))?;
                subjects.iter().zip(cards).try_fold(false, |overtaken, (subject, card)| {
                    if card
                        .as_ref()
                        .is_err_and(|error| error.code == ErrorCode::Cancelled || stops_the_run(error))
                    {
                        return db
                            .settle_table(self.run, subject.table.id, RunTableStatus::Skipped)
                            .map(|_| overtaken);
                    }
                    Ok(self.owner.save(db, self.run, self.connection.id, subject, card)? || overtaken)
                })
            })?;
            self.owner.erase_past_values(exposed)?;
            if overtaken {
                self.owner.refresh_list(&self.connection.name).await?;
            }
        }
        Ok(())
    }

    fn claim(&self, batch: &[Planned]) -> Result<Vec<Subject>> {
        self.owner.organization.write(|db| {
            let mut subjects = Vec::new();
            for &(id, place) in batch {
                if !db.claim_table(self.run, id)? {
                    continue;
                }
                match (
                    db.table(id)?.filter(|table| table.available && self.request.tables.wants(table)),
                    place,
                ) {
                    (Some(table), Some(place)) => {
                        subjects.push(Subject::load(db, table, self.listed.tables[place].clone())?)
                    }
                    _ => drop(db.settle_table(self.run, id, RunTableStatus::Skipped)?),
                }
            }
            Ok(subjects)
        })
    }

    async fn read(&self, card_reader: &CardReader, subjects: &mut Vec<Subject>) -> Result<Vec<Result<Card>>> {
        if subjects.is_empty() {
            return Ok(Vec::new());
        }
        let _turn = self.readers.acquire().await.map_err(Error::internal)?;
        let mut cards = card_reader.read(&*self.listed.source, subjects, self.request.fresh).await;
        let rejected = |card: &Result<Card>| {
            card.as_ref().is_err_and(|error| {
                matches!(error.code, ErrorCode::Query | ErrorCode::PermissionDenied | ErrorCode::NotFound)
            })
        };
        if cards.iter().any(rejected) {
            self.reread_changed(subjects, &mut cards).await?;
        }
        Ok(cards)
    }

    /// A long run outlives its list. A table that lost a column since is read again as it is now, and one that
    /// was dropped is left to the list comparison: neither has failed.
    async fn reread_changed(&self, subjects: &mut Vec<Subject>, cards: &mut Vec<Result<Card>>) -> Result<()> {
        let now = self
            .owner
            .verify_list(&self.owner.connection(&self.connection.name)?)
            .await?
            .map_err(unverified)?;
        for index in (0..subjects.len()).rev().collect::<Vec<_>>() {
            if cards[index].is_ok() {
                continue;
            }
            let id = subjects[index].table.id;
            match now
                .records
                .iter()
                .find(|(table, _)| table.id == id)
                .map(|(table, place)| (table, &now.tables[*place]))
            {
                Some((_, live)) if live.columns == subjects[index].live.columns => {}
                Some((table, live)) => {
                    subjects[index] =
                        self.owner.organization.read(|db| Subject::load(db, table.clone(), live.clone()))?;
                    let card_reader = self.owner.card_reader(&self.connection, &now, &[live]).await?;
                    let reread = card_reader
                        .read(&*now.source, &mut subjects[index..=index], self.request.fresh)
                        .await;
                    cards.splice(index..=index, reread);
                }
                None => {
                    self.owner
                        .organization
                        .write(|db| db.settle_table(self.run, id, RunTableStatus::Skipped))?;
                    drop((subjects.remove(index), cards.remove(index)));
                }
            }
        }
        Ok(())
    }

    async fn describe(&self, subject: &mut Subject, result: &mut Result<Card>) -> Usage {
        let Ok(card) = result else { return Usage::default() };
        let Some(model) = &self.model else {
            subject.keep_meanings(card, self.request.fresh);
            return Usage::default();
        };
        if is_halted(&self.owner, self.run) {
            *result = Err(Error::new(ErrorCode::Cancelled, "The analysis was cancelled."));
            return Usage::default();
        }
        let (client, language) = (&*model.client, &model.settings.language);
        let (usage, described) = match self.tenants.request(&subject.table, card, language) {
            Some(request) => {
                let (usage, answer) = self.tenants.describe(&self.owner, client, request, card).await;
                (usage, answer.map(|answer| subject.shared = Some(answer)))
            }
            None => subject.description(card, self.request.fresh, language).run(client, card).await,
        };
        if let Err(error) = described {
            *result = Err(error);
        }
        usage
    }
}

/// Cancelled by any process, stopped by an error, or gone with its connection.
fn is_halted(owner: &Owner, run: RunId) -> bool {
    owner
        .run(run)
        .is_ok_and(|run| run.is_none_or(|run| run.status == RunStatus::Cancelling || run.error.is_some()))
}

/// These say nothing about the table, so it keeps its state.
fn stops_the_run(error: &Error) -> bool {
    matches!(
        error.code,
        ErrorCode::ModelAccount | ErrorCode::Unreachable | ErrorCode::Authentication | ErrorCode::Tls
    )
}

fn batches(planned: Vec<Planned>, listed: &[ListedTable], most_tables: usize) -> Vec<Vec<Planned>> {
    let (mut batches, mut rows) = (Vec::<Vec<Planned>>::new(), 0);
    for table in planned {
        let weight = table.1.map_or(0, |place| match &listed[place] {
            ListedTable { kind: TableKind::View, .. } => BATCH_ROWS / 4,
            table => table.estimated_rows.unwrap_or(ROWS_IF_UNKNOWN).min(BATCH_ROWS),
        });
        match batches.last_mut() {
            Some(batch) if batch.len() < most_tables && rows + weight <= BATCH_ROWS => batch.push(table),
            _ => {
                batches.push(vec![table]);
                rows = 0;
            }
        }
        rows += weight;
    }
    batches
}
