//! Publishing and following without being asked, in whichever process happens to be running.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use tablekeep_domain::Result;
use tokio_util::sync::CancellationToken;

use crate::Owner;
use tablekeep_team::Visit;

const TICK: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_secs(10);
const SLOW_FAILURE: Duration = Duration::from_secs(2);
/// Holds the time until which commands leave a silent server alone.
const QUIET_UNTIL: &str = "team_quiet_until";
const QUIET_SECONDS: i64 = 30;

/// The background work goes on until this is dropped.
pub struct InStep {
    stop: CancellationToken,
    thread: Option<JoinHandle<()>>,
}

impl Drop for InStep {
    /// The thread uses the runtime's timers, and would panic if it outlived them.
    fn drop(&mut self) {
        self.stop.cancel();
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

#[derive(Default)]
pub(crate) struct TeamProgress {
    /// The store's revision when this process last looked for changes to pass on.
    seen: Mutex<Option<i64>>,
    running: AtomicBool,
}

impl Owner {
    /// Sends and fetches whatever there is, and says why if it could not.
    pub async fn sync_team(&self) -> Result<()> {
        self.step(Visit::Asked, true).await
    }

    async fn step(&self, visit: Visit, changed: bool) -> Result<()> {
        if self.is_follower()? {
            self.update_copy(visit).await
        } else if self.publications()?.is_empty() {
            Ok(())
        } else {
            self.administrator()?.publisher().update_publications(visit, changed).await
        }
    }

    /// Whether any process wrote since this was last asked. The first time, that is not known.
    fn was_written(&self) -> Result<bool> {
        let (progress, revision) = (&self.team_progress, self.organization.revision()?);
        let seen = progress.seen.lock().unwrap_or_else(PoisonError::into_inner).replace(revision);
        Ok(seen.is_some_and(|seen| seen != revision))
    }

    /// Before a command: fetches what is new, unless the server has just kept another command waiting.
    pub async fn catch_up(&self) -> Result<()> {
        self.was_written()?;
        let quiet_until: Option<i64> = self.personal.read(|db| db.setting(QUIET_UNTIL))?;
        if quiet_until.is_some_and(|until| (0..=QUIET_SECONDS).contains(&(until - self.now().as_second()))) {
            return Ok(());
        }
        let started = Instant::now();
        let outcome = self.step(Visit::Automatic, false).await;
        if outcome.is_err() && started.elapsed() > SLOW_FAILURE {
            self.personal
                .write(|db| db.put_setting(QUIET_UNTIL, &(self.now().as_second() + QUIET_SECONDS)))?;
        }
        outcome
    }

    /// After a command: publishes what it changed, or sends the notes that it wrote.
    pub async fn pass_on_changes(&self) -> Result<()> {
        let unfinished = self.team_progress.running.load(Ordering::SeqCst);
        if self.has_served() {
            self.send_usage(&self.follower(), Visit::Automatic, true).await;
        }
        let due = match self.is_follower()? {
            true => !self.organization.read(|db| db.unsent_notes())?.is_empty(),
            false => self.was_written()? || unfinished,
        };
        if due { self.step(Visit::Automatic, true).await } else { Ok(()) }
    }

    /// For a process that stays. Failures are stored with the publication or the copy, and tried again.
    pub fn keep_in_step(&self) -> InStep {
        let (owner, stop, runtime) =
            (self.clone(), CancellationToken::new(), tokio::runtime::Handle::current());
        let stopped = stop.clone();
        // On a thread of its own, since a large publication would hold up the runtime's.
        let thread = std::thread::spawn(move || {
            runtime.block_on(async {
                tokio::select! {
                    biased;
                    () = stopped.cancelled() => {}
                    () = owner.step_for_ever() => {}
                }
            });
        });
        InStep { stop, thread: Some(thread) }
    }

    async fn step_for_ever(&self) {
        let progress = &self.team_progress;
        let (mut polled, mut pause): (Option<Instant>, _) = (None, TICK);
        loop {
            tokio::time::sleep(pause).await;
            if progress.running.swap(true, Ordering::SeqCst) {
                continue;
            }
            let started = Instant::now();
            // The first look also covers a process that died between a change and publishing it.
            let changed = self.was_written().unwrap_or(true) || polled.is_none();
            if changed || polled.is_some_and(|at| at.elapsed() >= POLL) {
                polled = Some(started);
                if let Err(error) = self.step(Visit::Automatic, changed).await {
                    tracing::warn!(code = ?error.code, "could not keep in step with the team");
                }
            }
            progress.running.store(false, Ordering::SeqCst);
            // An analysis writes all the time, and must keep most of the machine.
            pause = (started.elapsed() * 4).clamp(TICK, POLL);
        }
    }
}
