//! Runs many short transactions over a few connections, in few round trips.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::{FutureExt, TryStreamExt};
use parking_lot::Mutex;
use tablekeep_domain::{Error, ErrorCode, Result};
use tokio::time::timeout;

use super::connection::Event;
use super::lookout::Lookout;
use super::{Connection, Connector, errors, warnings};
use crate::budget::Queue;
use crate::idle::Idle;
use crate::read::{Grid, Job};

const JOBS_PER_TRIP: usize = 100;
/// How long past its own timeout a server may stay silent.
pub(super) const GRACE: Duration = Duration::from_secs(5);

pub(crate) struct Pool {
    pub connector: Connector,
    pub(super) idle: Idle<Connection>,
    pub(super) queue: Queue,
    pub(super) lookout: tokio::sync::Mutex<Weak<Lookout>>,
}

/// The progress of one call, shared by its connections.
struct Work {
    trips: VecDeque<Range<usize>>,
    answers: Vec<Option<Result<Grid>>>,
    /// The answer of every job that was never run.
    failure: Option<Error>,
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
        let queue = Queue::new(&connector.options);
        Arc::new(Self { connector, idle, queue, lookout: Default::default() })
    }

    pub async fn close(&self) {
        self.idle.close_all().await;
    }

    /// An idle connection that still answers, since the server may have restarted, or else a new one.
    pub(super) async fn connection(&self) -> Result<Connection> {
        if let Some(mut connection) = self.idle.take() {
            let probe = match connection {
                Connection::Postgres { .. } => "SELECT",
                Connection::Mysql { .. } => "DO 0",
            };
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
        let workers = trips.len().min(self.queue.size);
        let work = Mutex::new(Work { trips, answers: jobs.iter().map(|_| None).collect(), failure: None });
        futures::future::join_all((0..workers).map(|_| self.work(&jobs, &work))).await;
        let Work { answers, failure, .. } = work.into_inner();
        let failure = failure.unwrap_or_else(errors::lost);
        answers.into_iter().map(|answer| answer.unwrap_or_else(|| Err(failure.clone()))).collect()
    }

    async fn work(&self, jobs: &[Job], work: &Mutex<Work>) {
        let _place = self.queue.enter().await;
        if work.lock().trips.is_empty() {
            return;
        }
        // When an account has few connections, those that did open do all the work.
        let mut connection = match self.connection().await {
            Ok(connection) => connection,
            Err(error) => return work.lock().failure = Some(error),
        };
        loop {
            let Some(trip) = work.lock().trips.pop_front() else { return self.idle.put(connection) };
            let mut answers = Vec::new();
            let outcome = self.round_trip(&mut connection, &jobs[trip.clone()], &mut answers).await;
            let (mut work, rest) = (work.lock(), trip.start + answers.len()..trip.end);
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
        let (limits_last, job_end, separator) = match connection {
            Connection::Postgres { .. } => (false, "COMMIT", ";"),
            // MySQL shows a connection's name nowhere else than in its statements.
            Connection::Mysql { .. } => (true, warnings::LIST, ";/* tablekeep */ "),
        };
        let (mut statements, mut job_ends) = (Vec::new(), Vec::new());
        for job in jobs {
            if !limits_last || statements.is_empty() {
                statements.extend(limits.iter().map(String::as_str));
            }
            statements.extend(job.statements.iter().map(String::as_str));
            statements.push(job_end);
            job_ends.push(statements.len());
        }
        let mut events = connection.send(statements.join(separator));
        let (mut grid, mut cut, mut ended) = (Grid::default(), None::<Error>, 0);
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
                        let grid = std::mem::take(&mut grid);
                        // As too large, it would pass for a view that is over the scan budget.
                        let failure = cut.take().map(|cut| Error { code: ErrorCode::Query, ..cut });
                        answers.push(failure.map_or(Ok(grid), Err));
                    }
                }
                // Only MySQL's last statement has rows: the job's warnings.
                Ok(Some(warning)) if job_ends.get(answers.len()) == Some(&(ended + 1)) => {
                    let number = warning.cells().nth(1).flatten().unwrap_or_default();
                    cut = cut.or_else(|| warnings::cut(&String::from_utf8_lossy(number)));
                }
                Ok(Some(row)) => row.add_to(&mut grid),
                Err(error) => {
                    // The limits are the first statements of all, so they fail there or nowhere.
                    let of_limits = errors::of_limits(&error).filter(|_| ended < limits.len());
                    break of_limits.unwrap_or_else(|| errors::reading(&error));
                }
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
