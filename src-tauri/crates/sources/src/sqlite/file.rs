//! Opens a SQLite file without creating, changing or leaving anything.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use futures::FutureExt;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, ErrorCode as Sqlite, OpenFlags};
use tablekeep_domain::{Error, ErrorCode, Result};
use tokio_util::sync::CancellationToken;

use super::failure::Failure;
use super::watch::Limits;
use super::writers::Writers;
use crate::budget::WRITERS_PATIENCE;
use crate::file_state::State;
use crate::idle::Idle;
use crate::result::cancelled;

const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

fn state_of(path: &Path) -> Result<State> {
    State::of(path, "-wal", "SQLite")
}

pub(super) struct Open {
    pub connection: Connection,
    pub state: State,
    /// Reads take no locks, so they count only if the file stayed as it was.
    is_unlocked: bool,
    /// Present where reads block writers. It must be dropped after the connection.
    writers: Option<Writers>,
    path: PathBuf,
    pub timeout: Duration,
    stop: CancellationToken,
    stopped_because: Arc<OnceLock<Failure>>,
}

impl Open {
    /// Lets a waiting writer go first, and starts the clock for the next statements.
    pub fn limit(&mut self, limits: Limits) -> Result<(), Failure> {
        let asked = Instant::now();
        // A new read would join the lock of one that is running, and could keep the writer out for ever.
        while !self.stop.is_cancelled() && self.writers.as_ref().is_some_and(Writers::are_waiting) {
            if asked.elapsed() > LOCK_TIMEOUT.max(WRITERS_PATIENCE * 3 / 2) {
                return Err(Failure::Locked);
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        if self.stop.is_cancelled() {
            return Err(cancelled().into());
        }
        self.stopped_because = Arc::default();
        let (time, reason) = (limits.time.unwrap_or(self.timeout), Arc::clone(&self.stopped_because));
        let must_stop = limits.watch(time, self.stop.clone(), self.writers.clone(), reason);
        self.connection
            .progress_handler(limits.steps_per_check() as i32, Some(must_stop))
            .map_err(|cause| Error::internal(cause).into())
    }

    /// Runs one of our own reads under the statement timeout. An error's text is left out if it could quote a row.
    pub fn read<T>(
        &mut self,
        read: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Failure> {
        self.read_within(Limits::default(), read)
    }

    pub fn read_within<T>(
        &mut self,
        limits: Limits,
        read: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Failure> {
        self.limit(limits)?;
        read(&mut self.connection).map_err(|cause| match self.failure(&cause) {
            Failure::Rejected(_) => Failure::Rejected(
                Error::new(ErrorCode::Query, "SQLite failed the read.")
                    .remedy("Select from the table in sqlite3 to see the full message."),
            ),
            failure => failure,
        })
    }

    pub fn failure(&self, cause: &rusqlite::Error) -> Failure {
        if self.stop.is_cancelled() {
            return cancelled().into();
        }
        self.stopped_because.get().cloned().unwrap_or_else(|| Failure::of(&self.path, cause))
    }
}

pub(super) struct File {
    path: PathBuf,
    timeout: Duration,
    /// Kept because opening parses the whole schema.
    pub idle: Idle<Open>,
}

impl File {
    pub fn new(path: PathBuf, timeout: Duration) -> Self {
        Self { path, timeout, idle: Idle::new(|open| async move { drop(open) }.boxed()) }
    }

    fn connect(&self, parameter: &str) -> rusqlite::Result<Connection> {
        let path = percent_encode(self.path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
        let flags =
            OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(format!("file:{path}?{parameter}"), flags)?;
        connection.busy_timeout(LOCK_TIMEOUT)?;
        super::math::register(&connection)?;
        connection.execute_batch("PRAGMA query_only = ON; PRAGMA schema_version")?;
        Ok(connection)
    }

    fn open(&self, stop: &CancellationToken, may_skip_locks: bool) -> Result<Open> {
        let (state, stop) = (state_of(&self.path)?, stop.clone());
        if let Some(open) = self.idle.take().filter(|open| open.state == state) {
            return Ok(Open { stop, ..open });
        }
        // A read-only connection to a closed WAL database would create its log and leave it there. Such a
        // database is the one kind that cannot be opened without locks.
        let is_unlocked = may_skip_locks
            && !state.has_log()
            && self
                .connect("nolock=1")
                .is_err_and(|cause| cause.sqlite_error_code() == Some(Sqlite::CannotOpen));
        let writers =
            (!is_unlocked && !state.has_log()).then(|| Writers::of(&self.path)).and_then(Result::ok);
        let connection = self.connect(if is_unlocked { "immutable=1" } else { "mode=ro" });
        let connection =
            connection.and_then(|mut file| super::collations::register(&mut file).map(|()| file));
        let connection = connection.map_err(|cause| Failure::of(&self.path, &cause))?;
        let (path, timeout) = (self.path.clone(), self.timeout);
        Ok(Open {
            connection,
            state,
            is_unlocked,
            writers,
            path,
            timeout,
            stop,
            stopped_because: Arc::default(),
        })
    }

    /// Blocks. `work` runs again, with locks, if the file changed under a read that had none.
    pub fn with<T>(
        &self,
        stop: &CancellationToken,
        work: impl Fn(&mut Open) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let mut open = self.open(stop, true)?;
        let outcome = work(&mut open);
        if open.is_unlocked && state_of(&self.path)? != open.state {
            return work(&mut self.open(stop, false)?);
        }
        // An open connection would keep a writer from removing its log when it closes.
        if !open.state.has_log() && open.state.marker().is_some() {
            self.idle.put(open);
        }
        outcome
    }
}
