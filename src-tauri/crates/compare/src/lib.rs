//! Tells whether an answer has the rows of an approved query, with no I/O.
//!
//! Each pair of an approved column and one of the answer's is reduced to keys, which are equal where the values mean
//! the same. Rows are then compared as multisets of keys, within the groups that the approved order leaves open.

mod cell;
mod difference;
mod keys;
mod matching;
mod order;
mod quoting;
mod rounding;

use serde_json::Value;

pub use crate::difference::{Difference, difference};
pub use crate::matching::{Expected, Match};
pub use crate::order::Order;
pub use crate::quoting::drawn_from;
pub use crate::rounding::rounded_places;

pub type Row = Vec<Value>;

/// Engines give these to a column with no alias, and people to any figure.
const UNCHOSEN_NAMES: [&str; 12] =
    ["count", "sum", "avg", "min", "max", "round", "coalesce", "case", "numeric", "cnt", "total", "value"];

/// A whole result, with its real values.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub rows: &'a [Row],
    /// For each column, whether its type is a number.
    pub numeric: &'a [bool],
    /// For each column, the decimal places that its query may round it to.
    pub places: &'a [Vec<i32>],
    pub names: &'a [String],
}

impl Table<'_> {
    fn width(&self) -> usize {
        self.numeric.len()
    }

    /// The other's figure that has the name of this one's. That is what a reader takes for it, whatever stands beside it.
    fn namesake(&self, place: usize, other: Table<'_>) -> Option<usize> {
        let name = self.names.get(place).filter(|_| self.numeric[place])?.to_lowercase();
        let mut alike =
            (0..other.names.len()).filter(|at| other.numeric[*at] && other.names[*at].to_lowercase() == name);
        let is_chosen = name.chars().count() > 2
            && !name.contains(['(', '?'])
            && !UNCHOSEN_NAMES.contains(&name.as_str());
        alike.next().filter(|_| is_chosen && !name.starts_with("_col") && alike.next().is_none())
    }

    /// No rows, or only nulls and zeros: what nearly any wrong filter gives too.
    pub fn is_blank(&self) -> bool {
        let is_blank = |value: &Value| {
            value.is_null() || !value.is_boolean() && cell::Number::of(value).is_some_and(|n| n.value == 0.0)
        };
        self.rows.len() <= 1 && self.rows.iter().flatten().all(is_blank)
    }
}
