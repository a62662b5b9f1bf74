//! Figures, values and names in a finding's message.

use tablekeep_domain::shortened;
use tablekeep_sql::{ExprId, RelationId, Source};

use crate::Review;

const LONGEST_SQL: usize = 120;
const LONGEST_VALUE: usize = 60;

/// With commas, and no more decimals than tell two figures apart.
pub(crate) fn figure(number: f64) -> String {
    let text = format!("{:.*}", if number.abs() < 10.0 { 4 } else { 2 }, number.abs());
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let mut out = String::from(if number < 0.0 { "-" } else { "" });
    for (at, digit) in whole.chars().enumerate() {
        out.extend((at > 0 && (whole.len() - at) % 3 == 0).then_some(','));
        out.push(digit);
    }
    let fraction = fraction.trim_end_matches('0');
    if fraction.is_empty() { out } else { format!("{out}.{fraction}") }
}

pub(crate) fn rows(count: f64) -> String {
    format!("{} row{}", figure(count), if count == 1.0 { "" } else { "s" })
}

pub(crate) fn quoted(value: &str) -> String {
    format!("'{}'", shortened(value, LONGEST_VALUE).replace('\'', "''"))
}

impl Review<'_> {
    pub(crate) fn shown(&self, value: ExprId) -> String {
        shortened(&self.sql(value), LONGEST_SQL)
    }

    /// A relation by its table's name, or else by its own.
    pub(crate) fn named(&self, relation: RelationId) -> String {
        match &self.query[relation].source {
            Source::Table(table) => table.table.clone(),
            _ => self.alias(relation).unwrap_or_else(|| "the subquery".to_owned()),
        }
    }
}
