//! What a guarded query may cost the server and this process.

pub(crate) mod duckdb;
pub(crate) mod mysql;
pub(crate) mod postgres;
mod queue;
mod shape;
pub(crate) mod sqlite;
pub(crate) mod trino;

use std::time::Duration;

pub(crate) use queue::{Place, Queue};
pub(crate) use shape::Shape;
use tablekeep_domain::{ConnectionOptions, Error, ErrorCode, Result};

/// How many times the scan budget, and its largest input, a join may go through.
const JOIN_FACTOR: f64 = 100.0;
const TEMPORARY_BYTES_PER_ROW: u64 = 200;
const LEAST_TEMPORARY_BYTES: u64 = 256_000_000;

/// What stands in for a number of rows that a planner only guesses, so that no query is refused over a guess.
const FEW_ROWS: f64 = 10.0;

/// How long a writer may wait for a query. Applications commonly give up after five seconds.
pub(crate) const WRITERS_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub scan_rows: u64,
}

/// What a plan says about a query's joins. The default is that of a query with none.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Estimate {
    /// The combinations of rows that the costliest join goes through.
    join_rows: f64,
    largest_input: f64,
}

impl Estimate {
    fn add_input(&mut self, rows: f64) {
        self.largest_input = self.largest_input.max(rows);
    }

    fn add_join(&mut self, rows: f64) {
        self.join_rows = self.join_rows.max(rows);
    }
}

impl Budget {
    pub fn of(options: &ConnectionOptions) -> Self {
        Self { scan_rows: options.scan_budget }
    }

    /// The one decision to run a query or to refuse it, on any engine.
    pub fn admit(self, Estimate { join_rows, largest_input }: Estimate) -> Result<()> {
        if join_rows <= JOIN_FACTOR * largest_input.max(self.scan_rows as f64).max(FEW_ROWS) {
            return Ok(());
        }
        let [join, input, budget] = [join_rows, largest_input, self.scan_rows as f64].map(roughly);
        let message = format!(
            "The query was not run: a join in it is estimated at {join} rows, over {JOIN_FACTOR} times both the \
             scan budget ({budget} rows) and its largest input ({input} rows)."
        );
        Err(Error::new(ErrorCode::Refused, message)
            .remedy("Give each join a condition on a key, or filter or aggregate each side before joining."))
    }

    pub fn temporary_bytes(self) -> u64 {
        self.scan_rows.saturating_mul(TEMPORARY_BYTES_PER_ROW).max(LEAST_TEMPORARY_BYTES)
    }
}

/// As in "950", "1.5 million" or "40 billion".
fn roughly(number: f64) -> String {
    let units = [(1e12, " trillion"), (1e9, " billion"), (1e6, " million")];
    match units.into_iter().find(|(unit, _)| number >= *unit) {
        _ if number >= 1e15 => format!("{number:.0e}"),
        Some((unit, name)) => format!("{}{name}", (number / unit * 10.0).round() / 10.0),
        None => format!("{number:.0}"),
    }
}

pub(crate) fn too_much_temporary_space() -> Error {
    Error::new(ErrorCode::TooLarge, "The query was stopped, because it needed too much temporary disk space.")
        .remedy("Filter or aggregate before joining and sorting, and sort fewer or shorter columns.")
}

pub(crate) fn too_large_to_hold() -> Error {
    Error::new(ErrorCode::TooLarge, "The query was stopped, because a value or a row is too large to hold.")
        .remedy("Select fewer columns, or the size of a long value (octet_length), or aggregate fewer rows into one.")
}

pub(crate) fn gave_way() -> Error {
    Error::new(ErrorCode::Timeout, "The query was stopped, because it kept another session from writing.")
        .remedy("Read fewer rows, or try again when less is being written.")
}
