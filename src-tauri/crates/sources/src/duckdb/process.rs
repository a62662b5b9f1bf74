//! One run of the `duckdb` program. Killing it is how a statement is stopped and how the file is let go.
//!
//! The program takes a line that starts with a dot for a command of its own. So it gets one statement a line, and all
//! SQL that holds anyone else's text goes in as hexadecimal, to `query()`, which runs one `SELECT` and nothing else.

use std::path::Path;
use std::process::Stdio;

use serde::Deserialize;
use tablekeep_domain::{Error, ErrorCode};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout_at};

use super::program::lacking;
use crate::budget::too_large_to_hold;
use crate::read::Grid;
use crate::result::timed_out;

const LONGEST_ROW: u64 = 64 << 20;
const LONGEST_ERROR: u64 = 64 << 10;

/// An error as DuckDB reports it.
#[derive(Deserialize)]
pub(super) struct Exception {
    #[serde(rename = "exception_type")]
    pub kind: String,
    #[serde(rename = "exception_message")]
    pub message: String,
}

pub(super) enum Failure {
    Rejected(Exception),
    /// The process can run nothing more.
    Spent(Error),
}

impl Exception {
    /// The statement cannot be compiled here. No row was read, so the message quotes none.
    pub fn is_about_names(&self) -> bool {
        matches!(self.kind.as_str(), "Catalog" | "Binder" | "Parser" | "Permission" | "Extension Autoloading")
    }
}

impl Failure {
    /// For one of our own reads, whose error may be stored.
    pub fn without_values(self) -> Error {
        let may_quote = matches!(&self, Self::Rejected(exception) if !exception.is_about_names());
        match Error::from(self) {
            error if may_quote && error.code == ErrorCode::Query => {
                Error::new(ErrorCode::Query, "DuckDB failed the read.")
                    .remedy("Select from the table in duckdb to see the full message.")
            }
            error => error,
        }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let Exception { kind, message } = match failure {
            Failure::Rejected(exception) => exception,
            Failure::Spent(error) => return error,
        };
        match kind.as_str() {
            "INTERRUPT" => timed_out(),
            "Out of Memory" => Error::new(
                ErrorCode::TooLarge,
                "The query was stopped, because it needed too much memory or temporary disk space.",
            )
            .remedy("Filter or aggregate before joining and sorting, and select fewer or shorter columns."),
            // Its further lines suggest names, which may be those of tables that the asker cannot use.
            "Catalog" => Error::new(ErrorCode::Query, message.lines().next().unwrap_or_default()),
            _ => Error::new(ErrorCode::Query, message.split_whitespace().collect::<Vec<_>>().join(" ")),
        }
    }
}

/// What follows `FROM` for the rows of a query.
pub(super) fn rows_of(sql: &str) -> String {
    format!("query(decode(from_hex('{}')))", hex::encode(sql))
}

/// Text as a literal that stays on its line.
pub(super) fn one_line_literal(text: &str) -> String {
    format!("E'{}'", text.replace('\\', r"\\").replace('\'', "''").replace('\n', r"\n").replace('\r', r"\r"))
}

fn ended() -> Failure {
    let error = Error::new(ErrorCode::Unreachable, "The duckdb program ended before it had answered.");
    Failure::Spent(error.remedy("Try again. If it ends again, check that duckdb itself can read the file."))
}

/// Empty at the end, and without its line break if it was cut.
async fn next_line(from: &mut BufReader<impl AsyncRead + Unpin>, longest: u64) -> Vec<u8> {
    let mut line = Vec::new();
    // A pipe that fails has ended too.
    let _ = from.take(longest).read_until(b'\n', &mut line).await;
    line
}

async fn forward_exceptions(from: ChildStderr, to: mpsc::UnboundedSender<Exception>) {
    let mut from = BufReader::new(from);
    loop {
        let line = next_line(&mut from, LONGEST_ERROR).await;
        if line.is_empty() {
            return;
        }
        if line.starts_with(b"{\"") {
            let cut =
                || Exception { kind: String::new(), message: "DuckDB's error is too long to show.".into() };
            let _ = to.send(serde_json::from_slice(&line).unwrap_or_else(|_| cut()));
        }
    }
}

pub(super) struct Process {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    exceptions: mpsc::UnboundedReceiver<Exception>,
}

impl Process {
    pub fn start(program: &Path) -> Result<Self, Error> {
        let mut command = Command::new(program);
        command.args(["-no-init", "-batch", "-list", "-noheader"]).env("DUCKDB_AGENT_MODE", "0");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // What pip installs is a script that starts the real program.
        #[cfg(unix)]
        command.process_group(0);
        #[cfg(windows)]
        command.creation_flags(0x0800_0000); // CREATE_NO_WINDOW
        let mut child = command
            .spawn()
            .map_err(|cause| lacking(format!("{} could not be run: {cause}.", program.display())))?;
        let (Some(input), Some(output), Some(errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(Error::internal("duckdb has no pipes"));
        };
        let (sender, exceptions) = mpsc::unbounded_channel();
        tokio::spawn(forward_exceptions(errors, sender));
        Ok(Self { child, input, output: BufReader::new(output), exceptions })
    }

    /// Hands on each line that the statements print. Once `take` returns false, the process is of no more use.
    pub async fn run(
        &mut self,
        statements: &str,
        deadline: Instant,
        mut take: impl FnMut(&[u8]) -> Result<bool, Error> + Send,
    ) -> Result<(), Failure> {
        debug_assert!(!statements.contains('\n'));
        let exchange = async {
            // An error skips the rest of its line.
            let lines = format!("{statements}; SELECT 'done';\n.print end\n");
            self.input.write_all(lines.as_bytes()).await.map_err(|_| ended())?;
            let mut is_done = false;
            loop {
                let line = next_line(&mut self.output, LONGEST_ROW).await;
                match line.trim_ascii_end() {
                    _ if line.len() as u64 == LONGEST_ROW => return Err(Failure::Spent(too_large_to_hold())),
                    _ if !line.ends_with(b"\n") => return Err(ended()),
                    b"done" => is_done = true,
                    b"end" if is_done => return Ok(()),
                    b"end" => return Err(self.exceptions.recv().await.map_or_else(ended, Failure::Rejected)),
                    b"" => {}
                    line if take(line).map_err(Failure::Spent)? => {}
                    _ => return Ok(()),
                }
            }
        };
        timeout_at(deadline, exchange).await.unwrap_or_else(|_| Err(Failure::Spent(timed_out())))
    }

    pub async fn execute(&mut self, statements: &str, deadline: Instant) -> Result<(), Failure> {
        self.run(statements, deadline, |_| Ok(true)).await
    }

    /// Adds a query's rows to the grid, as text.
    pub async fn read(&mut self, sql: &str, deadline: Instant, grid: &mut Grid) -> Result<(), Failure> {
        let select =
            format!("SELECT json_array(*COLUMNS(*)) FROM (SELECT COLUMNS(*)::VARCHAR FROM {})", rows_of(sql));
        let add = |line: &[u8]| {
            cells(line)?.iter().for_each(|cell| grid.push_cell(cell.as_deref().map(str::as_bytes)));
            grid.end_row();
            Ok(true)
        };
        self.run(&select, deadline, add).await
    }

    pub async fn grid(&mut self, sql: &str, deadline: Instant) -> Result<Grid, Failure> {
        let mut grid = Grid::default();
        self.read(sql, deadline, &mut grid).await.map(|()| grid)
    }

    fn kill(&mut self) {
        #[cfg(unix)]
        if let Some(group) = self.child.id().and_then(|id| rustix::process::Pid::from_raw(id.cast_signed())) {
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
        let _ = self.child.start_kill();
    }

    /// Returns once a writer can have the file.
    pub async fn end(mut self) {
        self.kill();
        // The output closes with the last process of the group.
        #[cfg(unix)]
        let _ = tokio::io::copy(&mut self.output, &mut tokio::io::sink()).await;
        let _ = self.child.wait().await;
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// A row that was printed as a JSON list of texts. The parser's message is left out, since it could quote one.
pub(super) fn cells(line: &[u8]) -> Result<Vec<Option<String>>, Error> {
    serde_json::from_slice(line).map_err(|_| Error::internal("duckdb printed something other than a row"))
}
