//! Stopping a call of the window. Its session carries a token, which the call's ticket fires.

use std::collections::HashMap;

use parking_lot::Mutex;
use tablekeep_domain::{Error, Result};
use tokio_util::sync::CancellationToken;

use crate::Session;

operations! { session;
    stop_call(ticket: u64) -> () = { session.tickets.token(ticket).cancel(); Ok(()) };
}

#[derive(Default)]
pub(crate) struct Tickets(Mutex<HashMap<u64, CancellationToken>>);

impl Tickets {
    /// Whichever asks first makes it, since a stop can overtake its call.
    pub(crate) fn token(&self, ticket: u64) -> CancellationToken {
        self.0.lock().entry(ticket).or_default().clone()
    }

    pub(crate) fn forget(&self, ticket: u64) {
        self.0.lock().remove(&ticket);
    }
}

impl Session {
    /// For work that can be dropped wherever it waits.
    pub(crate) async fn unless_stopped<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.stop.run_until_cancelled(Box::pin(work)).await.unwrap_or_else(|| Err(Error::stopped()))
    }

    /// Goes before the write that ends a slow operation.
    pub(crate) fn refuse_if_stopped(&self) -> Result<()> {
        if self.stop.is_cancelled() { Err(Error::stopped()) } else { Ok(()) }
    }
}
