//! What the engines share in answering a guarded query.

use serde_json::Value;
use tablekeep_domain::{Error, ErrorCode};

use crate::{Query, QueryResult};

/// The largest integer that every JSON reader holds exactly.
const EXACT_IN_JSON: u64 = (1 << 53) - 1;
const LEAST_CELL_BYTES: usize = 8;
/// A cell takes some 70 bytes of memory besides its text.
const MOST_CELLS: usize = 1_000_000;
/// Each still has to be sent whole.
const MOST_OVERSIZED_ROWS: usize = 20;
const LEFT_OUT: &str = "Values too long for the result are left out, and show as [too long: N bytes]. \
    Select a part with substr.";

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

    /// About the size of `value`'s result, and never so little that empty cells could pile up for free.
    fn size(self, cell: &[u8]) -> usize {
        let is_hex = self == Self::Bytes || (self == Self::TextOrBytes && !is_text(cell));
        match self {
            Self::Boolean | Self::Integer | Self::Bits | Self::Float => LEAST_CELL_BYTES,
            _ => (cell.len() * if is_hex { 2 } else { 1 }).max(LEAST_CELL_BYTES),
        }
    }

    /// `cell` is in the server's text format.
    fn value(self, cell: &[u8]) -> Value {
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
            Self::Bytes => Some(format!("0x{}", hex::encode_upper(cell)).into()),
            Self::TextOrBytes if !is_text(cell) => Some(Self::Bytes.value(cell)),
            Self::Decimal | Self::Text | Self::TextOrBytes => None,
        };
        typed.unwrap_or_else(|| text.into())
    }
}

/// A binary key can be valid UTF-8 by chance, or by being mostly zeros.
fn is_text(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).is_ok()
        && !bytes.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
}

/// A value in the server's text format, or null.
pub(crate) type Cell<'a> = Option<(CellKind, &'a [u8])>;

/// A result that takes rows until a cap is reached. It always takes the first.
pub(crate) struct Capped {
    pub result: QueryResult,
    max_rows: usize,
    max_bytes: usize,
    bytes: usize,
}

impl Capped {
    pub fn new(query: &Query, columns: Vec<String>, numeric: Vec<bool>) -> Self {
        let max_rows = query.max_rows.min(MOST_CELLS / columns.len().max(1));
        let result = QueryResult { columns, numeric, ..QueryResult::default() };
        Self { result, max_rows, max_bytes: query.max_bytes, bytes: 0 }
    }

    /// False when the row did not fit.
    ///
    /// A row that is larger than a whole result loses its long values. None of their text is kept, since half a
    /// document could not be searched for personal fields.
    pub fn push(&mut self, row: &[Cell<'_>]) -> bool {
        let size = |cell: &Cell<'_>| cell.map_or(LEAST_CELL_BYTES, |(kind, bytes)| kind.size(bytes));
        let fits_whole = row.iter().map(size).sum::<usize>() <= self.max_bytes;
        let longest =
            if fits_whole { usize::MAX } else { (self.max_bytes / row.len()).max(LEAST_CELL_BYTES) };
        self.bytes += row.iter().map(size).filter(|size| *size <= longest).sum::<usize>();
        self.bytes += if fits_whole { 0 } else { self.max_bytes / MOST_OVERSIZED_ROWS };
        let result = &mut self.result;
        result.truncated =
            result.rows.len() >= self.max_rows || (self.bytes > self.max_bytes && !result.rows.is_empty());
        if result.truncated {
            return false;
        }
        let value = |cell: &Cell<'_>| match *cell {
            None => Value::Null,
            Some((_, bytes)) if size(cell) > longest => format!("[too long: {} bytes]", bytes.len()).into(),
            Some((kind, bytes)) => kind.value(bytes),
        };
        result.rows.push(row.iter().map(value).collect());
        if !fits_whole && result.warnings.is_empty() {
            result.warnings.push(LEFT_OUT.into());
        }
        true
    }
}

pub fn cancelled() -> Error {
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
