//! DuckDB through the real command. The contract suite and the guard's lists cover it too.

mod file;
mod personal;
mod story;
mod tpch;
mod views;

use serde_json::Value;
use tablekeep_tests::workspace::{DB, Workspace};

fn sql(workspace: &Workspace, sql: &str) -> Value {
    workspace.json(&["tool", "sql", DB, sql])
}
