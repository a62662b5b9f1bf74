//! DuckDB's plan.

use serde_json::Value;

use super::{Estimate, FEW_ROWS};

/// The joins that compare each row with every other.
const OF_EVERY_PAIR: [&str; 3] = ["CROSS_PRODUCT", "NESTED_LOOP_JOIN", "BLOCKWISE_NL_JOIN"];

pub(crate) struct Plan(Value);

impl Plan {
    /// A plan too deep to parse, at some sixty levels, estimates nothing.
    pub fn read(json: &str) -> Self {
        Self(serde_json::from_str(json).unwrap_or_default())
    }

    fn nodes(&self) -> Vec<&Value> {
        let (mut due, mut nodes) = (vec![&self.0[0]], Vec::new());
        while let Some(node) = due.pop() {
            due.extend(children(node));
            nodes.push(node);
        }
        nodes
    }

    /// The tables that it scans, as SQL names them.
    pub fn tables(&self) -> impl Iterator<Item = &str> {
        self.nodes().into_iter().filter_map(|node| node["extra_info"]["Table"].as_str())
    }

    /// It has to see every row before it gives the first.
    pub fn gathers(&self) -> bool {
        let gathering = ["ORDER_BY", "TOP_N", "GROUP_BY", "AGGREGATE", "WINDOW"];
        self.nodes().iter().any(|node| gathering.iter().any(|word| name(node).contains(word)))
    }

    pub fn estimate(&self) -> Estimate {
        let mut estimate = Estimate::default();
        rows(&self.0[0], &mut estimate);
        estimate
    }

    /// The rows that it gives, and the most that any of its steps goes through.
    pub fn size(&self) -> (u64, u64) {
        let mut estimate = Estimate::default();
        let given = rows(&self.0[0], &mut estimate);
        (given as u64, given.max(estimate.join_rows).max(estimate.largest_input) as u64)
    }
}

fn name(node: &Value) -> &str {
    node["name"].as_str().unwrap_or_default()
}

fn children(node: &Value) -> impl Iterator<Item = &Value> {
    node["children"].as_array().into_iter().flatten()
}

fn rows(node: &Value, estimate: &mut Estimate) -> f64 {
    let inputs: Vec<_> = children(node).map(|child| rows(child, estimate)).collect();
    let planned =
        node["extra_info"]["Estimated Cardinality"].as_str().and_then(|rows| rows.parse::<f64>().ok());
    let name = name(node);
    match inputs[..] {
        [] if name.contains("CTE") || name.contains("DELIM") => planned.unwrap_or(FEW_ROWS),
        [] => {
            estimate.add_input(planned.unwrap_or(FEW_ROWS));
            planned.unwrap_or(FEW_ROWS)
        }
        _ if name == "UNGROUPED_AGGREGATE" => 1.0,
        [left, right] if OF_EVERY_PAIR.contains(&name) => {
            let is_inner = node["extra_info"]["Join Type"]
                .as_str()
                .is_none_or(|kind| !["SEMI", "ANTI", "MARK"].iter().any(|early| kind.contains(early)));
            estimate.add_join(if is_inner { left * right } else { left });
            planned.unwrap_or(left * right).min(left * right.max(1.0))
        }
        [left, right] if name.ends_with("JOIN") && !name.contains("DELIM") => {
            let rows = planned.unwrap_or(left.max(right)).min(left.max(1.0) * right.max(1.0));
            estimate.add_join(rows);
            rows
        }
        // A step over one input may be planned at more rows than that input was found to have.
        [only] if !name.contains("UNNEST") => planned.map_or(only, |planned| planned.min(only)),
        _ => planned.unwrap_or_else(|| inputs.iter().sum()),
    }
}
