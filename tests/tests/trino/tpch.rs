//! The queries are those that Trino's own generator ships.

use std::process::Command;

use serde_json::Value;
use tablekeep_tests::servers::{Trino, run};
use tablekeep_tests::workspace::DB;

use crate::{connected, sql};

fn query(number: u32) -> String {
    let prefix = std::env::var("TABLEKEEP_TRINO_PREFIX").unwrap();
    let (jar, file) = (
        format!("{prefix}/opt/trino-server/plugin/tpch/tpch-1.2.jar"),
        format!("io/trino/tpch/queries/q{number}.sql"),
    );
    let text = run(Command::new("unzip").args(["-p", &jar, &file]));
    let text = text.split_once('\n').unwrap().1.trim().trim_end_matches(';');
    // One of them first makes a view.
    match text.strip_prefix("CREATE OR REPLACE VIEW revenue AS").and_then(|rest| rest.split_once(';')) {
        Some((view, query)) => format!("WITH revenue AS ({view}) {query}"),
        None => text.to_owned(),
    }
}

#[test]
#[ignore = "needs scripts/trino"]
fn each_query_gives_the_engines_own_rows_and_no_false_warning() {
    let (workspace, _) = connected("tpch/tiny", &[]);
    workspace.ok(&["analyze", DB, "--all"]);
    let mut warnings = Vec::new();
    for number in 1..=22 {
        let text = query(number);
        let (result, own) = (sql(&workspace, &text), Trino::owner().within("tpch", "tiny").query(&text));
        let rows = result["rows"].as_array().unwrap();
        assert_eq!(rows.len(), own.len(), "query {number}");
        for (cell, own) in rows.iter().flat_map(|row| row.as_array().unwrap()).zip(own.iter().flatten()) {
            let is_same = match cell {
                Value::Number(cell) => Some(cell.to_string()) == *own,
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
