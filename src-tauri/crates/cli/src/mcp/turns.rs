//! Whose call runs next, so that one person cannot starve the rest.

use std::sync::Arc;

use tablekeep_core::{CancellationToken, Error, ErrorCode, Result, queries_a_source};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};

/// Of one person, running or waiting.
const MOST_CALLS: usize = 16;

/// How many calls may run at once. Queries have their own lane, so that slow ones hold up no search.
#[derive(Clone)]
pub(crate) struct Lanes {
    queries: Arc<Semaphore>,
    lookups: Arc<Semaphore>,
}

impl Lanes {
    fn new(queries: usize, lookups: usize) -> Self {
        Self { queries: Arc::new(Semaphore::new(queries)), lookups: Arc::new(Semaphore::new(lookups)) }
    }

    /// Each running call has a thread.
    pub(crate) fn for_everyone() -> Self {
        Self::new(64, 8)
    }

    async fn enter(&self, tool: &str) -> Result<OwnedSemaphorePermit> {
        let lane = if queries_a_source(tool) { &self.queries } else { &self.lookups };
        lane.clone().acquire_owned().await.map_err(Error::internal)
    }
}

/// One person's share.
pub(crate) struct Turns {
    admitted: Semaphore,
    own: Lanes,
    everyones: Lanes,
}

impl Turns {
    pub(crate) fn new(queries: usize, everyones: Lanes) -> Self {
        Self { admitted: Semaphore::new(MOST_CALLS), own: Lanes::new(queries, 2), everyones }
    }

    pub(super) fn admit(&self) -> Result<SemaphorePermit<'_>> {
        self.admitted.try_acquire().map_err(|_| {
            Error::new(
                ErrorCode::Refused,
                format!("This user has {MOST_CALLS} calls in progress, which is the limit."),
            )
            .remedy("Wait for one to end.")
        })
    }

    pub(super) async fn wait(
        &self,
        tool: &str,
        cancel: &CancellationToken,
    ) -> Result<[OwnedSemaphorePermit; 2]> {
        let turn = async { Ok([self.own.enter(tool).await?, self.everyones.enter(tool).await?]) };
        let cancelled = || Err(Error::new(ErrorCode::Cancelled, "The call was cancelled."));
        cancel.run_until_cancelled(turn).await.unwrap_or_else(cancelled)
    }
}
