//! What an analysis would scan, on an engine that bills for that.

use serde::Serialize;
use tablekeep_domain::{FormSection, Result};
use tablekeep_sources::{ScanSize, driver};
use ts_rs::TS;

use super::AnalysisRequest;
use crate::Administrator;

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct ScanEstimate {
    /// Of the tables within the budget, by their statistics. An analysis goes over each a few times.
    pub rows: u64,
    pub bytes: u64,
    /// How many tables are over the budget, so that a part is read or nothing.
    pub over_budget: usize,
    /// How many have no statistics, and are not in the figures.
    pub unknown: usize,
}

impl Administrator {
    /// Asks the planner, and reads no row. `None` where scans are not billed.
    pub async fn estimate_scans(&self, request: &AnalysisRequest) -> Result<Option<ScanEstimate>> {
        if !driver(self.connection(&request.connection)?.settings.address.engine)
            .form
            .has(FormSection::Billing)
        {
            return Ok(None);
        }
        let (connection, stored) = self.stored_tables(&request.connection)?;
        let names: Vec<_> =
            request.tables.pick(&connection, &stored)?.iter().map(|table| table.name.clone()).collect();
        let mut estimate = ScanEstimate::default();
        for size in self.sources.of(&connection).await?.scan_sizes(&names).await {
            match size {
                ScanSize::Whole { rows, bytes } => {
                    estimate.rows += rows;
                    estimate.bytes += bytes;
                }
                ScanSize::OverBudget => estimate.over_budget += 1,
                ScanSize::Unknown => estimate.unknown += 1,
            }
        }
        Ok(Some(estimate))
    }
}
