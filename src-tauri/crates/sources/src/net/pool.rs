//! Runs many short transactions over a few connections, in few round trips.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures::{FutureExt, TryStreamExt};
use tablekeep_domain::{Error, ErrorCode, Result};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::connection::Event;
use super::{Connection, Connector, errors};
use crate::idle::Idle;
use crate::read::{Grid, Job};

const CONNECTIONS: usize = 4;
const JOBS_PER_TRIP: usize = 100;
/// How long past its own timeout a server may stay silent.
pub(super) const GRACE: Duration = Duration::from_secs(5);

pub(crate) struct Pool {
    pub connector: Connector,
    pub(super) idle: Idle<Connection>,
    permits: Semaphore,
}

/// The progress of one call, shared by its connections.
struct Work {
    trips: VecDeque<Range<usize>>,
    answers: Vec<Option<Result<Grid>>>,
    /// The answer of every job that was never run.
    failure: Option<Error>,
}

fn lock(work: &Mutex<Work>) -> MutexGuard<'_, Work> {
    work.lock().unwrap_or_else(PoisonError::into_inner)
}

fn trips(jobs: &[Job]) -> VecDeque<Range<usize>> {
    let (mut trips, mut start, mut weight) = (VecDeque::new(), 0, 0u64);
    for (at, job) in jobs.iter().enumerate() {
        weight = weight.saturating_add(job.weight);
        if at > start && (weight > Job::HEAVY || at - start == JOBS_PER_TRIP) {
            trips.push_back(start..at);
            (start, weight) = (at, job.weight);
        }
    }
    trips.extend((start < jobs.len()).then_some(start..jobs.len()));
    trips
}

impl Pool {
    pub fn new(connector: Connector) -> Arc<Self> {
        let idle = Idle::new(|connection: Connection| connection.close().boxed());
        Arc::new(Self { connector, idle, permits: Semaphore::new(CONNECTIONS) })
    }

    pub async fn close(&self) {
        self.idle.close_all().await;
    }

    /// An idle connection that still answers, since the server may have restarted, or else a new one.
    pub(super) async fn connection(&self) -> Result<Connection> {
        if let Some(mut connection) = self.idle.take() {
            let probe = if matches!(connection, Connection::Postgres(_)) { "SELECT" } else { "DO 0" };
            if let Ok(Ok(_)) =
                timeout(self.connector.connect_timeout(), connection.execute(probe.into())).await
            {
                return Ok(connection);
            }
        }
        self.connector.connect().await
    }

    pub async fn run(&self, jobs: Vec<Job>) -> Vec<Result<Grid>> {
        let trips = trips(&jobs);
        let workers = trips.len().min(CONNECTIONS);
        let work = Mutex::new(Work { trips, answers: jobs.iter().map(|_| None).collect(), failure: None });
        futures::future::join_all((0..workers).map(|_| self.work(&jobs, &work))).await;
        let Work { answers, failure, .. } = work.into_inner().unwrap_or_else(PoisonError::into_inner);
        let failure = failure.unwrap_or_else(errors::lost);
        answers.into_iter().map(|answer| answer.unwrap_or_else(|| Err(failure.clone()))).collect()
    }

    async fn work(&self, jobs: &[Job], work: &Mutex<Work>) {
        let _permit = self.permits.acquire().await;
        if lock(work).trips.is_empty() {
            return;
        }
        // When an account has few connections, those that did open do all the work.
        let mut connection = match self.connection().await {
            Ok(connection) => connection,
            Err(error) => return lock(work).failure = Some(error),
        };
        loop {
            let Some(trip) = lock(work).trips.pop_front() else { return self.idle.put(connection) };
            let mut answers = Vec::new();
            let outcome = self.round_trip(&mut connection, &jobs[trip.clone()], &mut answers).await;
            let (mut work, rest) = (lock(work), trip.start + answers.len()..trip.end);
            trip.zip(answers).for_each(|(at, answer)| work.answers[at] = Some(answer));
            match outcome {
                Ok(()) if rest.is_empty() => {}
                Ok(()) => work.trips.push_front(rest),
                Err(error) => {
                    work.trips.clear();
                    return work.failure = Some(error);
                }
            }
        }
    }

    /// Answers jobs up to the first that fails, where the server stops. An error means the connection is gone.
    async fn round_trip(
        &self,
        connection: &mut Connection,
        jobs: &[Job],
        answers: &mut Vec<Result<Grid>>,
    ) -> Result<()> {
        let options = &self.connector.options;
        let limit = Duration::from_secs(options.statement_timeout_seconds.max(1).into());
        let limits = connection.limits(limit, options.time_zone.as_deref());
        let is_postgres = matches!(connection, Connection::Postgres(_));
        let (mut statements, mut job_ends) = (Vec::new(), Vec::new());
        for job in jobs {
            if is_postgres || statements.is_empty() {
                statements.extend(limits.iter().map(String::as_str));
            }
            statements.extend(job.statements.iter().map(String::as_str));
            statements.extend(is_postgres.then_some("COMMIT"));
            job_ends.push(statements.len());
        }
        // MySQL shows a connection's name nowhere else than in its statements.
        let separator = if is_postgres { ";" } else { ";/* tablekeep */ " };
        let mut events = connection.send(statements.join(separator));
        let (mut grid, mut ended) = (Grid::default(), 0);
        let error = loop {
            let next = match events.try_next().now_or_never() {
                Some(next) => next,
                None => timeout(limit + GRACE, events.try_next()).await.map_err(|_| errors::silent())?,
            };
            match next {
                Ok(None) if answers.len() == jobs.len() => return Ok(()),
                Ok(None) => return Err(errors::lost()),
                Ok(Some(Event::StatementEnd)) => {
                    ended += 1;
                    if job_ends.get(answers.len()) == Some(&ended) {
                        answers.push(Ok(std::mem::take(&mut grid)));
                    }
                }
                Ok(Some(row)) => {
                    row.cells().for_each(|cell| grid.push_cell(cell));
                    grid.end_row();
                }
                Err(error) => break errors::reading(&error),
            }
        };
        drop(events);
        if error.code == ErrorCode::Unreachable {
            return Err(error);
        }
        answers.push(Err(error));
        let rolled_back = timeout(GRACE, connection.execute("ROLLBACK".into())).await;
        rolled_back.ok().and_then(Result::ok).map(drop).ok_or_else(errors::lost)
    }
}
