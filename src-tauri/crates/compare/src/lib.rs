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

/// A whole result, with its real values.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub rows: &'a [Row],
    /// For each column, whether its type is a number.
    pub numeric: &'a [bool],
    /// The decimal places that its query rounds to, anywhere.
    pub places: &'a [i32],
}

impl Table<'_> {
    fn width(&self) -> usize {
        self.numeric.len()
    }

    /// No rows, or only nulls and zeros: what nearly any wrong filter gives too.
    pub fn is_blank(&self) -> bool {
        let is_blank = |value: &Value| {
            value.is_null() || !value.is_boolean() && cell::Number::of(value).is_some_and(|n| n.value == 0.0)
        };
        self.rows.len() <= 1 && self.rows.iter().flatten().all(is_blank)
    }
}
