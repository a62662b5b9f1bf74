//! Trino's plan gives each step's rows, or "NaN" where a connector has no statistics.

use serde_json::Value;

use super::{Estimate, Shape};

pub(crate) fn estimate(json: &str, shape: Shape) -> Estimate {
    let plan: Value = serde_json::from_str(json).unwrap_or_default();
    let mut steps: Vec<_> = plan.as_object().into_iter().flat_map(|fragments| fragments.values()).collect();
    let (mut estimate, mut collects) = (Estimate::default(), false);
    while let Some(step) = steps.pop() {
        let name = step["name"].as_str().unwrap_or_default();
        // A step that scans and filters has a figure for each, the scan's first.
        let rows = step["estimates"][0]["outputRowCount"].as_f64().unwrap_or(0.0);
        if name.contains("Scan") {
            estimate.add_input(rows);
        } else if name.ends_with("Join") {
            estimate.add_join(rows);
        }
        collects |= ["Sort", "TopN", "Aggregate", "Window"].iter().any(|way| name.contains(way));
        steps.extend(step["children"].as_array().into_iter().flatten());
    }
    if shape.is_limited && !collects { Estimate::default() } else { estimate }
}
