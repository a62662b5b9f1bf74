//! Opens a DuckDB file for reading only, in a process that can reach nothing else.

use std::path::PathBuf;
use std::time::Duration;

use tablekeep_domain::{Address, ConnectionOptions, Error, ErrorCode, Result};
use tempfile::TempDir;
use tokio::time::Instant;

use super::dialect::DIALECT;
use super::process::{Failure, Process, one_line_literal};
use super::program::{duckdb_program, require_recent};
use crate::budget::{Budget, Place, Queue};
use crate::file_state::State;
use crate::read::Grid;

const LOCK_TIMEOUT: Duration = Duration::from_secs(2);
const MEMORY: &str = "2GB";

/// Built-in functions come before the file's macros, which may have their names. A schema that is not on the path
/// would then be looked for beside the built-in ones.
const SEARCH_PATH: &str = r#"SET VARIABLE path = (SELECT 'system.main,' || string_agg('"' || replace(database_name, '"', '""') || '"."' || replace(schema_name, '"', '""') || '"', ',' ORDER BY schema_name <> 'main') FROM duckdb_schemas() WHERE database_name NOT IN ('system', 'temp')); SET search_path = getvariable('path')"#;

pub(super) struct File {
    path: PathBuf,
    /// Its name in SQL.
    pub catalog: String,
    time_zone: Option<String>,
    pub timeout: Duration,
    pub budget: Budget,
    pub queue: Queue,
}

/// While this lasts, no writer can open the file.
pub(super) struct Open {
    pub process: Process,
    timeout: Duration,
    _temporary: TempDir,
    _place: Place,
}

impl Open {
    /// For a statement that starts now.
    pub fn deadline(&self) -> Instant {
        Instant::now() + self.timeout
    }

    pub async fn grid(&mut self, sql: &str) -> Result<Grid, Failure> {
        let deadline = self.deadline();
        self.process.grid(sql, deadline).await
    }

    pub async fn close<T>(self, outcome: T) -> T {
        self.process.end().await;
        outcome
    }
}

impl File {
    pub fn new(address: &Address, options: &ConnectionOptions) -> Self {
        Self {
            path: address.database.clone().into(),
            catalog: (DIALECT.names.of_database)(&address.database),
            time_zone: options.time_zone.clone(),
            timeout: Duration::from_secs(options.statement_timeout_seconds.max(1).into()),
            budget: Budget::of(options),
            queue: Queue::new(options),
        }
    }

    pub fn state(&self) -> Result<State> {
        State::of(&self.path, ".wal", DIALECT.label)
    }

    pub async fn open(&self) -> Result<Open> {
        self.open_in(self.queue.enter().await, self.timeout).await
    }

    pub async fn open_in(&self, place: Place, timeout: Duration) -> Result<Open> {
        self.state()?;
        let program = duckdb_program()?;
        let temporary =
            tempfile::tempdir().map_err(|cause| Error::file("write", &std::env::temp_dir(), cause))?;
        let mut process = Process::start(&program)?;
        let deadline = Instant::now() + self.timeout + LOCK_TIMEOUT;

        let mut version = String::new();
        let note = |line: &[u8]| {
            version = String::from_utf8_lossy(line).into_owned();
            Ok(true)
        };
        // A program that gives no version is not the one that is needed, whatever else went wrong.
        match process.run("SET errors_as_json = true; SELECT version()", deadline, note).await {
            Err(Failure::Spent(error)) if error.code == ErrorCode::Timeout => return Err(error),
            _ => require_recent(&program, &version)?,
        }
        self.restrict(&mut process, &temporary, timeout, deadline).await?;
        self.attach(&mut process, deadline).await?;
        let lock = "SET enable_external_access = false; SET lock_configuration = true";
        if let Err(failure) = process.execute(&format!("{SEARCH_PATH}; {lock}"), deadline).await {
            process.end().await;
            return Err(failure.into());
        }
        Ok(Open { process, timeout, _temporary: temporary, _place: place })
    }

    /// Before the file is touched, since its log can ask for an extension.
    async fn restrict(
        &self,
        process: &mut Process,
        temporary: &TempDir,
        timeout: Duration,
        deadline: Instant,
    ) -> Result<()> {
        let settings = format!(
            "SET enable_logging = false; SET autoinstall_known_extensions = false; \
             SET autoload_known_extensions = false; SET allow_persistent_secrets = false; \
             SET memory_limit = '{MEMORY}'; SET temp_directory = {}; SET max_temp_directory_size = '{} bytes'; \
             SET search_path = 'system.main'; DETACH memory",
            one_line_literal(&temporary.path().to_string_lossy()),
            self.budget.temporary_bytes().min(1 << 60),
        );
        process.execute(&settings, deadline).await?;
        // Not every version has these. The time limit is for a process that outlives this one.
        let orphans_limit = format!("SET max_execution_time = {}", (timeout + LOCK_TIMEOUT).as_millis());
        for setting in ["SET lambda_syntax = 'ENABLE_SINGLE_ARROW'", &orphans_limit] {
            if let Err(Failure::Spent(error)) = process.execute(setting, deadline).await {
                return Err(error);
            }
        }
        let Some(zone) = &self.time_zone else { return Ok(()) };
        match process.execute(&format!("SET TimeZone = {}", one_line_literal(&named(zone))), deadline).await {
            Err(Failure::Rejected(_)) => {
                Err(Error::invalid(format!("DuckDB does not know the connection's time zone, {zone}."))
                    .remedy("Give a name such as Asia/Seoul, or an offset of whole hours."))
            }
            other => Ok(other?),
        }
    }

    async fn attach(&self, process: &mut Process, deadline: Instant) -> Result<()> {
        let (path, started) = (self.path.display(), Instant::now());
        let attach = format!(
            "ATTACH {} AS {} (READ_ONLY, TYPE duckdb)",
            one_line_literal(&path.to_string()),
            DIALECT.quote(&self.catalog)
        );
        loop {
            let message = match process.execute(&attach, deadline).await {
                Err(Failure::Rejected(exception)) => exception.message,
                other => return Ok(other?),
            };
            // DuckDB has one kind of error for all that can be wrong with a file.
            if !["Could not set lock on file", "File is already open in"]
                .iter()
                .any(|words| message.contains(words))
            {
                let cause = message.lines().next().unwrap_or_default();
                return Err(Error::new(
                    ErrorCode::Unreachable,
                    format!("{path} could not be opened: {cause}"),
                )
                .remedy("Choose a DuckDB database, and a duckdb program as new as the one that wrote it."));
            }
            if started.elapsed() > LOCK_TIMEOUT {
                return Err(Error::new(
                    ErrorCode::Unreachable,
                    format!("Another program has {path} open for writing."),
                )
                .remedy("Try again when it has closed the file, or have it open the file read-only."));
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }
}

/// DuckDB takes an offset only as a zone's name, in which east is minus.
fn named(zone: &str) -> String {
    match zone.trim_end_matches(":00").parse::<i8>() {
        Ok(hours) if zone.starts_with(['+', '-']) => format!("Etc/GMT{:+}", -i16::from(hours)),
        _ => zone.to_owned(),
    }
}
