//! A question's result, kept so that a check can tell when it moves.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{TableId, counted};

/// A server may add the same floating-point numbers in another order.
const FLOAT_NOISE: f64 = 1e-12;
const DIFFERENCES_TOLD: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    pub columns: Vec<String>,
    pub pinned: PinnedRows,
    /// The latest result, while it is another.
    pub moved: Option<PinnedRows>,
    /// Why the latest check could not run it.
    pub failure: Option<String>,
    /// Those whose values it holds, which includes the tables under its views.
    pub tables: Vec<TableId>,
    /// Their write markers from just before it last ran. Absent where one cannot be trusted.
    pub markers: Option<String>,
    pub ran_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PinnedRows {
    pub rows: Vec<Vec<Value>>,
    pub at: Timestamp,
}

impl PinnedRows {
    /// In any order.
    pub fn has_rows(&self, rows: &[Vec<Value>]) -> bool {
        let (gone, new) = unmatched(&self.rows, rows);
        gone.is_empty() && new.is_empty()
    }
}

impl Pin {
    /// Takes in a new result. True if the pin has moved to figures that it did not have before.
    pub fn see(&mut self, now: PinnedRows) -> bool {
        let is_known = self.moved.as_ref().is_some_and(|moved| moved.has_rows(&now.rows));
        (self.failure, self.ran_at) = (None, now.at);
        if !is_known {
            self.moved = (!self.pinned.has_rows(&now.rows)).then_some(now);
        }
        !is_known && self.moved.is_some()
    }

    /// With both numbers, as in "revenue for 2025-03 was 1200 and is now 1250".
    pub fn movement(&self) -> Option<String> {
        let (gone, mut new) = unmatched(&self.pinned.rows, &self.moved.as_ref()?.rows);
        let mut told = Vec::new();
        for was in gone {
            let alike = |row: &&Vec<Value>| was.iter().zip(*row).filter(|(a, b)| is_same(a, b)).count();
            let is_pair = |row: &&Vec<Value>| {
                self.pinned.rows.len() == 1
                    || was.first().zip(row.first()).is_some_and(|(a, b)| is_same(a, b))
            };
            let places = (0..new.len()).filter(|place| is_pair(&new[*place]));
            match places.max_by_key(|place| alike(&new[*place])) {
                Some(place) => told.extend(self.differences(was, new.remove(place))),
                None => told.push(format!("the row ({}) is gone", cells(was.iter()))),
            }
        }
        told.extend(new.into_iter().map(|row| format!("the row ({}) is new", cells(row.iter()))));
        let more = told.len().saturating_sub(DIFFERENCES_TOLD);
        told.truncate(DIFFERENCES_TOLD);
        told.extend((more > 0).then(|| format!("and {}", counted(more, "more difference"))));
        Some(told.join("; "))
    }

    fn differences(&self, was: &[Value], now: &[Value]) -> Vec<String> {
        let shared = was.iter().zip(now).take_while(|(a, b)| is_same(a, b)).count();
        let row = match shared > 0 && self.pinned.rows.len() > 1 {
            true => format!(" for {}", cells(was[..shared].iter())),
            false => String::new(),
        };
        let moved = self.columns.iter().zip(was.iter().zip(now)).filter(|(_, (a, b))| !is_same(a, b));
        let mut told: Vec<_> = moved
            .map(|(column, (a, b))| format!("{column}{row} was {} and is now {}", cell(a), cell(b)))
            .collect();
        told.extend((was.len() != now.len()).then(|| format!("it has {}", counted(now.len(), "column"))));
        told
    }
}

type Rows<'a> = Vec<&'a Vec<Value>>;

/// The rows of each side that the other lacks.
fn unmatched<'a>(was: &'a [Vec<Value>], now: &'a [Vec<Value>]) -> (Rows<'a>, Rows<'a>) {
    let (mut gone, mut new): (Rows, Rows) = (Vec::new(), now.iter().collect());
    for row in was {
        let is_equal = |other: &&Vec<Value>| {
            row.len() == other.len() && row.iter().zip(*other).all(|(a, b)| is_same(a, b))
        };
        match new.iter().position(is_equal) {
            Some(place) => drop(new.remove(place)),
            None => gone.push(row),
        }
    }
    (gone, new)
}

fn is_same(a: &Value, b: &Value) -> bool {
    let floats = a.as_f64().zip(b.as_f64()).filter(|_| a.is_f64() || b.is_f64());
    a == b || floats.is_some_and(|(a, b)| (a - b).abs() <= a.abs().max(b.abs()) * FLOAT_NOISE)
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => "NULL".to_owned(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn cells<'a>(row: impl Iterator<Item = &'a Value>) -> String {
    row.map(cell).collect::<Vec<_>>().join(", ")
}
