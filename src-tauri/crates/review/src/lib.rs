//! Finds what makes a query's number wrong, and holds queries to approved definitions.
//!
//! A rule raises a suspicion from the resolved query and the cards, and confirms it with a small probe of the live
//! data. The probes are SQL handed to a [`Prober`], so nothing here does I/O or can read more than the query could.

mod facts;
mod finding;
mod keys;
mod probe;
mod query;
mod repeats;
mod rules;
mod terms;
mod values;
mod wording;

use std::sync::atomic::AtomicUsize;

use futures::future::BoxFuture;
use jiff::civil::Date;
use serde_json::Value;
use tablekeep_sql::Resolved;

pub use crate::facts::TableFacts;
pub use crate::finding::{Finding, FindingKind, Severity};
pub use crate::probe::{Probed, Prober};
pub use crate::terms::{ColumnUse, Expansion, Followed, Formula, Glossary, Reads, Term, terms_used};
pub use crate::values::{FoundValue, find_values};

/// Past this many parts, a query is not reviewed.
const MOST_PARTS: usize = 20_000;
const MOST_DEPTH: usize = 150;

/// One query, with all that its review may draw on.
pub struct Review<'a> {
    query: &'a Resolved<'a>,
    tables: &'a [TableFacts],
    prober: &'a dyn Prober,
    /// The most rows of one table that a probe may scan.
    scan_budget: u64,
    today: Date,
    /// Reasoning about keys recurses through CTEs, so its work is bounded.
    steps: AtomicUsize,
}

/// What the query returned.
#[derive(Clone, Copy)]
pub struct Outcome<'a> {
    pub rows: &'a [Vec<Value>],
    pub truncated: bool,
}

impl<'a> Review<'a> {
    /// `tables` holds those that the query reads.
    pub fn new(
        query: &'a Resolved<'a>,
        tables: &'a [TableFacts],
        prober: &'a dyn Prober,
        scan_budget: u64,
        today: Date,
    ) -> Self {
        Self { query, tables, prober, scan_budget, today, steps: AtomicUsize::new(0) }
    }

    /// For asking about a query's structure alone.
    fn bare(query: &'a Resolved<'a>) -> Self {
        Self::new(query, &[], &probe::NoProbes, 0, Date::ZERO)
    }

    /// Another query on the same tables.
    fn over<'b>(&'b self, query: &'b Resolved<'b>) -> Review<'b> {
        Review::new(query, self.tables, self.prober, self.scan_budget, self.today)
    }

    /// Warnings first.
    pub fn findings<'f>(&'f self, outcome: Outcome<'f>) -> BoxFuture<'f, Vec<Finding>> {
        Box::pin(self.apply_rules(outcome))
    }

    async fn apply_rules(&self, outcome: Outcome<'_>) -> Vec<Finding> {
        if !self.is_small_enough() {
            return vec![Finding::note(
                FindingKind::NotReviewed,
                "The query is too large to be reviewed.".into(),
            )];
        }
        let mut findings = Vec::new();
        for finding in rules::apply(self, outcome).await {
            if !findings.contains(&finding) {
                findings.push(finding);
            }
        }
        findings.sort_by_key(|finding| finding.severity);
        findings
    }

    fn is_small_enough(&self) -> bool {
        let mut depths = std::collections::HashMap::new();
        self.query.exprs().enumerate().all(|(at, value)| {
            let inner = self.query[value].operands.iter().chain(&self.query[value].controls);
            let depth = 1 + inner.filter_map(|operand| depths.get(operand)).max().unwrap_or(&0);
            depths.insert(value, depth);
            at < MOST_PARTS && depth < MOST_DEPTH
        })
    }
}
