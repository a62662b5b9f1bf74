//! One of the workspace's files, shared safely between threads and processes.

use std::fs::{self, File, OpenOptions};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rusqlite::backup::Backup;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, TransactionBehavior};
use rusqlite_migration::{M, Migrations};
use tablekeep_domain::{Error, ErrorCode, Result};

use crate::db::{damaged, explain};
use crate::{Db, Schema};

const BUSY_TIMEOUT: Duration = Duration::from_secs(60);
const SCRUB_OWED: &str = "scrub_owed";

pub struct Store<S> {
    path: PathBuf,
    /// Apart from the writer, so that reads never wait for a write, and so that it sees every commit as news.
    reader: Shared,
    writer: Shared,
    schema: PhantomData<fn() -> S>,
}

impl<S: Schema> Store<S> {
    pub fn open(folder: &Path) -> Result<Self> {
        let store = Self::open_small(folder)?;
        Ok(Self { reader: Shared::new(connect(&store.path)?), ..store })
    }

    /// On one connection, for files that are open by the hundred. A read then waits for a write, so neither may be
    /// started inside the other.
    pub(crate) fn open_small(folder: &Path) -> Result<Self> {
        let path = folder.join(S::FILE);
        let mut writer = connect(&path)?;
        if format_of::<S>(&writer, &path)? < S::MIGRATIONS.len() {
            migrate::<S>(&mut writer, &path)?;
        }
        let writer = Shared::new(writer);
        Ok(Self { path, reader: writer.clone(), writer, schema: PhantomData })
    }

    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// Waits for the transactions in progress, and refuses any more. If no other process has the file open, its
    /// log is folded into it.
    pub fn close(&self) {
        self.reader.close();
        self.writer.close();
    }

    /// Everything that `read` sees is from one moment.
    pub fn read<T>(&self, read: impl FnOnce(&Db<'_, S>) -> Result<T>) -> Result<T> {
        self.reader.with(|connection| {
            let transaction = connection.transaction().map_err(explain)?;
            read(&Db::new(&transaction))
        })
    }

    /// Commits all that `write` did, or none of it.
    pub fn write<T>(&self, write: impl FnOnce(&Db<'_, S>) -> Result<T>) -> Result<T> {
        self.writer.with(|connection| commit(connection, write))
    }

    /// The same, but it fails at once where it would have to wait for another thread or process.
    pub fn write_if_free<T>(&self, write: impl FnOnce(&Db<'_, S>) -> Result<T>) -> Result<T> {
        let mut writer = self.writer.0.try_lock();
        let Some(connection) = writer.as_mut().and_then(|writer| writer.as_mut()) else {
            return Err(Error::new(ErrorCode::Workspace, "The workspace is busy."));
        };
        connection.busy_timeout(Duration::ZERO).map_err(explain)?;
        let written = commit(connection, write);
        connection.busy_timeout(BUSY_TIMEOUT).map_err(explain)?;
        written
    }

    /// A write after which what it deleted is in no byte of the workspace.
    pub fn erase<T>(&self, write: impl FnOnce(&Db<'_, S>) -> Result<T>) -> Result<T> {
        let result = self.write(|db| {
            db.begin_erasing()?;
            write(db)
        })?;
        self.finish_erasing()?;
        Ok(result)
    }

    /// Rewrites the file if an erasure was committed and its process ended before doing so.
    pub fn finish_erasing(&self) -> Result<()> {
        if self.read(|db| db.setting::<bool>(SCRUB_OWED))?.is_none() {
            return Ok(());
        }
        let copy = copy_before_migration(&self.path);
        if copy.exists() {
            fs::remove_file(&copy).map_err(|error| Error::file("remove", &copy, error))?;
        }
        self.writer.with(|connection| Self::rewrite(connection))
    }

    fn rewrite(connection: &Connection) -> Result<()> {
        connection.execute_batch("VACUUM").map_err(explain)?;
        let checkpoint =
            || connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0));
        // The busy timeout waits for readers, but not for another process's checkpoint.
        let started = std::time::Instant::now();
        while checkpoint().map_err(explain)? {
            if started.elapsed() > BUSY_TIMEOUT {
                return Err(Error::new(
                    ErrorCode::Workspace,
                    "Erased values are still in the workspace's log.",
                )
                .remedy("Close other programs that have its files open, then run any command to finish."));
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Db::<S>::new(connection).remove_setting(SCRUB_OWED)
    }

    /// Reads every page.
    pub fn verify(&self) -> Result<()> {
        let verdict: String = self
            .reader
            .with(|file| file.query_row("PRAGMA quick_check(1)", [], |row| row.get(0)).map_err(explain))?;
        if verdict == "ok" { Ok(()) } else { Err(damaged()) }
    }

    /// Writes a copy of one moment, under this file's name, into another folder.
    pub fn copy_into(&self, folder: &Path) -> Result<()> {
        self.reader.with(|file| copy(file, &folder.join(S::FILE)))
    }

    /// Replaces the file in `folder` with this one. Where it is sound, programs that have it open carry on.
    pub fn restore_into(&self, folder: &Path) -> Result<()> {
        let path = folder.join(S::FILE);
        match Self::open(folder).and_then(|store| store.verify()) {
            Err(error) if error.code == ErrorCode::WorkspaceDamaged => {
                for part in ["db-wal", "db-shm", "db"].map(|extension| path.with_extension(extension)) {
                    if part.exists() {
                        fs::remove_file(&part).map_err(|error| Error::file("remove", &part, error))?;
                    }
                }
            }
            other => other?,
        }
        let target = Self::open(folder)?;
        self.copy_into(folder)?;
        target.erase(|_| Ok(()))
    }

    /// Differs after any process has committed.
    pub fn revision(&self) -> Result<i64> {
        self.reader
            .with(|file| file.pragma_query_value(None, "data_version", |row| row.get(0)).map_err(explain))
    }
}

impl<S: Schema> Db<'_, S> {
    /// Makes this transaction an erasure, for [`Store::finish_erasing`] to complete after it commits.
    pub fn begin_erasing(&self) -> Result<()> {
        S::ON_ERASURE.iter().try_for_each(|sql| self.execute(sql, []).map(drop))?;
        self.put_setting(SCRUB_OWED, &true)
    }
}

/// A connection that threads take turns on. A panic rolls its transaction back, so it stays good.
#[derive(Clone)]
struct Shared(Arc<Mutex<Option<Connection>>>);

impl Shared {
    fn new(connection: Connection) -> Self {
        Self(Arc::new(Mutex::new(Some(connection))))
    }

    fn with<T>(&self, work: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        let mut connection = self.0.lock();
        work(connection.as_mut().ok_or_else(|| Error::new(ErrorCode::Cancelled, "Tablekeep is closing."))?)
    }

    fn close(&self) {
        *self.0.lock() = None;
    }
}

fn commit<S, T>(connection: &mut Connection, write: impl FnOnce(&Db<'_, S>) -> Result<T>) -> Result<T> {
    let transaction =
        connection.transaction_with_behavior(TransactionBehavior::Immediate).map_err(explain)?;
    let result = write(&Db::new(&transaction))?;
    transaction.commit().map_err(explain)?;
    Ok(result)
}

fn private_file(path: &Path) -> Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
        .write(true)
        .create(true)
        .truncate(false)
        .open(path)
        .map_err(|error| Error::file("create", path, error))
}

fn connect(path: &Path) -> Result<Connection> {
    // Opening an existing file here and closing it would drop the locks that SQLite holds on it.
    if !path.exists() {
        private_file(path)?;
    }
    let connection = Connection::open(path).map_err(explain)?;
    connection.busy_timeout(BUSY_TIMEOUT).map_err(explain)?;
    connection.set_prepared_statement_cache_capacity(128);
    // Otherwise SQLite plans many a cached statement again for each value that is bound to it.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true).map_err(explain)?;
    let pragmas = "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY";
    connection.execute_batch(pragmas).map_err(explain)?;
    Ok(connection)
}

/// How many migrations the file has had. Refuses one that this version must not touch.
fn format_of<S: Schema>(connection: &Connection, path: &Path) -> Result<usize> {
    let header = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) \
                  FROM pragma_application_id, pragma_user_version";
    let (application, format, objects): (i32, u32, u32) =
        connection.query_row(header, [], |row| row.try_into()).map_err(explain)?;
    let refuse = |code, why: &str, remedy: &str| {
        Err(Error::new(code, format!("{} {why}.", path.display())).remedy(remedy))
    };
    if objects > 0 && application != S::APPLICATION_ID {
        return refuse(
            ErrorCode::Workspace,
            "is not a Tablekeep file",
            "Move it away, or choose another workspace with --home.",
        );
    }
    if format as usize > S::MIGRATIONS.len() {
        return refuse(
            ErrorCode::Refused,
            "was written by a newer version of Tablekeep",
            "Upgrade Tablekeep to open it.",
        );
    }
    Ok(format as usize)
}

fn migrate<S: Schema>(connection: &mut Connection, path: &Path) -> Result<()> {
    let lock_path = path.with_extension("lock");
    let lock = private_file(&lock_path)?;
    lock.lock().map_err(|error| Error::file("lock", &lock_path, error))?;
    match format_of::<S>(connection, path)? {
        0 => {
            connection.pragma_update(None, "journal_mode", "WAL").map_err(explain)?;
            connection.pragma_update(None, "application_id", S::APPLICATION_ID).map_err(explain)?;
        }
        format if format == S::MIGRATIONS.len() => return Ok(()),
        _ => copy(connection, &copy_before_migration(path))?,
    }
    let migrations: Migrations<'_> = S::MIGRATIONS.iter().map(|sql| M::up(sql)).collect();
    migrations.to_latest(connection).map_err(|error| match error {
        rusqlite_migration::Error::RusqliteError { err, .. } => explain(err),
        other => Error::internal(other),
    })
}

fn copy(from: &Connection, to: &Path) -> Result<()> {
    let mut target = connect(to)?;
    // In one step, which a write by another process cannot restart.
    let backup = Backup::new(from, &mut target).map_err(explain)?;
    backup.run_to_completion(i32::MAX, Duration::from_millis(20), None).map_err(explain)
}

fn copy_before_migration(path: &Path) -> PathBuf {
    path.with_extension("before-upgrade.db")
}
