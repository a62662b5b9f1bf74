//! What must hold of the 22 queries of TPC-H on any engine.

use serde_json::Value;

use crate::servers::Rows;
use crate::workspace::{DB, Workspace};

/// Each query comes with its number, and with the rows that the engine's own client gets for it.
pub fn assert_own_rows_and_no_false_warning(
    workspace: &Workspace,
    queries: impl Iterator<Item = (u64, String, Rows)>,
    is_same_number: fn(&serde_json::Number, &str) -> bool,
) {
    let mut warnings = Vec::new();
    for (number, sql, own) in queries {
        let result = workspace.json(&["tool", "sql", DB, &sql]);
        let rows = result["rows"].as_array().unwrap();
        assert_eq!(rows.len(), own.len().min(1000), "query {number}");
        for (cell, own) in rows.iter().flat_map(|row| row.as_array().unwrap()).zip(own.iter().flatten()) {
            let is_same = match cell {
                Value::Number(cell) => own.as_deref().is_some_and(|own| is_same_number(cell, own)),
                _ => cell == "[masked]" || cell.as_str() == own.as_deref(),
            };
            assert!(is_same, "query {number}: {cell}, not {own:?}");
        }
        warnings.extend(
            result["warnings"].as_array().unwrap().iter().map(|warning| format!("{number}: {warning}")),
        );
    }
    // It is true: at this scale, that filter leaves nobody out.
    assert_eq!(
        warnings,
        [r#"16: "No row of supplier has supplier.s_comment LIKE '%Customer%Complaints%'.""#]
    );
}
