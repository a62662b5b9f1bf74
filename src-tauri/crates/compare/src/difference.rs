//! Which rows to show of two results that do not match.

use std::cmp::Reverse;

use crate::Table;
use crate::keys::{Column, Keys, unmatched};

/// Rows and columns are given by their places.
#[derive(Debug, PartialEq, Eq)]
pub struct Difference {
    /// Approved rows that the answer lacks.
    pub missing: Vec<usize>,
    /// Rows of the answer that are not approved.
    pub unexpected: Vec<usize>,
    /// Approved columns for which the answer has none left.
    pub lacking: Vec<usize>,
}

/// Pairs namesakes, then the columns that share the most values. With nothing missing or unexpected, only the order differs.
pub fn difference(approved: Table<'_>, answer: Table<'_>) -> Difference {
    let (own, offered) = (Column::all(approved), Column::all(answer));
    let mut pairs = Vec::new();
    for (place, column) in own.iter().enumerate() {
        for (other_place, other) in offered.iter().enumerate() {
            let keys = Keys::of(column, other);
            let shared = keys.approved.len() - unmatched(&keys.approved, &keys.answer).len();
            let other_kind = approved.numeric[place] != answer.numeric[other_place];
            let other_name = approved.namesake(place, answer) != Some(other_place);
            pairs.push((
                (other_name, Reverse(shared), other_kind, place.abs_diff(other_place)),
                place,
                other_place,
            ));
        }
    }
    pairs.sort();
    let mut keys = Keys::alike(approved.rows.len(), answer.rows.len());
    let (mut lacking, mut taken): (Vec<_>, _) = ((0..own.len()).collect(), Vec::new());
    for (_, place, other_place) in pairs {
        if lacking.contains(&place) && !taken.contains(&other_place) {
            lacking.retain(|left| *left != place);
            taken.push(other_place);
            keys = keys.and(&Keys::of(&own[place], &offered[other_place]));
        }
    }
    Difference {
        missing: unmatched(&keys.approved, &keys.answer),
        unexpected: unmatched(&keys.answer, &keys.approved),
        lacking,
    }
}
