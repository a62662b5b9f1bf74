//! What the engines share in answering a guarded query.

use serde_json::Value;
use tablekeep_domain::{Error, ErrorCode};

use crate::{Query, QueryResult};

/// The largest integer that every JSON reader holds exactly.
const EXACT_IN_JSON: u64 = (1 << 53) - 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CellKind {
    Boolean,
    Integer,
    /// An integer sent as its bytes.
    Bits,
    Float,
    Decimal,
    Bytes,
    TextOrBytes,
    Text,
}

impl CellKind {
    pub fn is_number(self) -> bool {
        matches!(self, Self::Integer | Self::Bits | Self::Float | Self::Decimal)
    }

    /// `cell` is in the server's text format.
    pub fn value(self, cell: &[u8]) -> Value {
        let text = String::from_utf8_lossy(cell);
        let typed = match self {
            Self::Boolean => Some(Value::Bool(cell == b"t")),
            Self::Integer => {
                text.parse::<i64>().ok().filter(|n| n.unsigned_abs() <= EXACT_IN_JSON).map(Value::from)
            }
            Self::Bits => {
                let number = cell.iter().fold(0u64, |number, byte| number << 8 | u64::from(*byte));
                Some(Self::Integer.value(number.to_string().as_bytes()))
            }
            Self::Float => text.parse().ok().and_then(serde_json::Number::from_f64).map(Value::Number),
            Self::Bytes => Some(format!("0x{}", hex(cell)).into()),
            Self::TextOrBytes if str::from_utf8(cell).is_err() => Some(Self::Bytes.value(cell)),
            Self::Decimal | Self::Text | Self::TextOrBytes => None,
        };
        typed.unwrap_or_else(|| text.into())
    }
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02X}")).collect()
}

/// A result that takes rows until a cap is reached.
pub(crate) struct Capped {
    pub result: QueryResult,
    max_rows: usize,
    bytes_left: usize,
}

impl Capped {
    pub fn new(query: &Query, columns: Vec<String>, numeric: Vec<bool>) -> Self {
        let result = QueryResult { columns, numeric, ..QueryResult::default() };
        Self { result, max_rows: query.max_rows, bytes_left: query.max_bytes }
    }

    /// False when the row did not fit.
    pub fn push(&mut self, row: Vec<Value>) -> bool {
        let bytes: usize = row.iter().map(|cell| cell.as_str().map_or(8, str::len)).sum();
        self.result.truncated = self.result.rows.len() >= self.max_rows || bytes > self.bytes_left;
        if !self.result.truncated {
            self.bytes_left -= bytes;
            self.result.rows.push(row);
        }
        !self.result.truncated
    }
}

pub(crate) fn cancelled() -> Error {
    Error::new(ErrorCode::Cancelled, "The query was cancelled.")
}

pub(crate) fn timed_out() -> Error {
    Error::new(ErrorCode::Timeout, "The statement ran past its time limit and was stopped.")
        .remedy("Read fewer rows, or allow it more time.")
}

pub(crate) fn locked() -> Error {
    Error::new(ErrorCode::Timeout, "Another session holds a lock on the data.")
        .remedy("Try again when its change has finished.")
}

pub(crate) fn not_a_query() -> Error {
    Error::new(ErrorCode::Refused, "Only a query that reads and returns rows can be run.")
}

/// A statement that was rejected before it read any row, so that the message can quote none.
pub(crate) fn unprepared(error: Error) -> Error {
    if error.code == ErrorCode::Query { Error { code: ErrorCode::InvalidInput, ..error } } else { error }
}
