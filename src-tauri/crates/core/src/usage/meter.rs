//! A call only adds to counters in memory. They are written together, a few seconds later.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use parking_lot::Mutex;
use tablekeep_domain::{Error, ErrorCode, Result};
use tablekeep_store::{Counter, Measure, Schema, Store, Usage};

use super::Used;
use super::removed::Removed;
use crate::{Session, Workspace};

const WRITE_AFTER: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct Meter {
    /// Each counter with whether the server's callers moved it.
    pending: Mutex<HashMap<(Counter, bool), u32>>,
    is_write_due: AtomicBool,
    /// Held while writing, so that a stop waits for a write that has taken the counters.
    writing: Mutex<()>,
    /// Opened when first needed, so that a workspace whose tools nobody calls has no such file.
    store: Mutex<Option<Arc<Store<Usage>>>>,
    pub(super) has_served: AtomicBool,
}

impl Session {
    /// One call of a tool, or one question in Ask. An evaluation is nobody's use.
    pub(crate) fn count_call(&self, is_in_ask: bool, Used(used): Used) {
        if self.rehearsal.is_some() {
            return;
        }
        let call = match &self.person {
            Some(person) => (Measure::ServerCall, person.to_string()),
            None => (if is_in_ask { Measure::AskCall } else { Measure::McpCall }, self.who.to_string()),
        };
        let (meter, day, is_served) = (&self.meter, self.today(), self.person.is_some());
        let counters =
            used.into_iter().chain([call]).map(|(measure, subject)| Counter { measure, subject, day });
        meter.add(counters.map(|counter| ((counter, is_served), 1)));
        meter.has_served.fetch_or(is_served, Ordering::Relaxed);
        if !meter.is_write_due.swap(true, Ordering::SeqCst) {
            self.later(WRITE_AFTER, |workspace| {
                workspace.meter.is_write_due.store(false, Ordering::SeqCst);
                warn_of(workspace.write_usage().and_then(|()| workspace.prune_usage_daily()));
            });
        }
    }
}

impl Meter {
    fn add(&self, counts: impl IntoIterator<Item = ((Counter, bool), u32)>) {
        let mut pending = self.pending.lock();
        counts.into_iter().for_each(|(counter, more)| *pending.entry(counter).or_default() += more);
    }
}

impl Workspace {
    pub(super) fn today(&self) -> Date {
        TimeZone::system().to_datetime(self.now()).date()
    }

    pub(super) fn usage_store(&self) -> Result<Arc<Store<Usage>>> {
        let mut store = self.meter.store.lock();
        match &*store {
            Some(open) => Ok(open.clone()),
            None => Ok(store.insert(Arc::new(Store::open(&self.home).map_err(with_way_out)?)).clone()),
        }
    }

    /// `None` while nothing has been counted.
    pub(super) fn stored_usage(&self) -> Result<Option<Arc<Store<Usage>>>> {
        self.write_usage()?;
        self.home.join(Usage::FILE).exists().then(|| self.usage_store()).transpose()
    }

    /// What cannot be written now waits for the next time.
    fn write_usage(&self) -> Result<()> {
        let _one_at_a_time = self.meter.writing.lock();
        let batch = std::mem::take(&mut *self.meter.pending.lock());
        if batch.is_empty() {
            return Ok(());
        }
        let written = self.usage_store().and_then(|store| {
            store.write(|db| {
                let removed = Removed::read(db)?;
                let mut kept = batch.iter().filter(|((counter, _), _)| !removed.covers(counter));
                kept.try_for_each(|((counter, is_served), more)| db.add_count(counter, *is_served, *more))
            })
        });
        written.inspect_err(|_| self.meter.add(batch))
    }

    /// Before the organization's store is closed.
    pub(crate) fn close_usage(&self) {
        let has_counted = self.meter.is_write_due.load(Ordering::SeqCst);
        warn_of(
            self.write_usage().and_then(|()| if has_counted { self.prune_usage_daily() } else { Ok(()) }),
        );
        self.meter.store.lock().iter().for_each(|store| store.close());
    }
}

/// Nothing else depends on the counts, so nothing else fails with them.
pub(super) fn warn_of(result: Result<()>) {
    if let Some(error) = result.err().filter(|error| error.code != ErrorCode::Cancelled) {
        tracing::warn!(code = ?error.code, "could not keep the usage counts");
    }
}

/// A backup does not hold the counts, so a restore is no remedy.
pub(super) fn with_way_out(error: Error) -> Error {
    match error.code {
        ErrorCode::WorkspaceDamaged => Error::new(ErrorCode::File, "The usage counts are damaged.").remedy(
            format!("Stop Tablekeep, and delete {} from the workspace. It holds nothing else.", Usage::FILE),
        ),
        _ => error,
    }
}
