//! Trino's own types and sizes on cards and in results.

use tablekeep_tests::workspace::DB;

use crate::{connected, schema, sql};

#[test]
#[ignore = "needs scripts/trino"]
fn nested_values_stay_masked_and_a_zoned_time_is_a_time() {
    let (own, _) = schema(
        "memory",
        "CREATE TABLE t AS SELECT n AS id, MAP(ARRAY['theme', 'password'], ARRAY['dark', 'hunter']) AS cfg,
           JSON '{\"password\": \"hunter\"}' AS doc, CAST(ROW(ROW('Okafor')) AS ROW(customer ROW(name varchar))) AS s
         FROM UNNEST(sequence(1, 60)) t(n);
         CREATE TABLE orders AS SELECT n AS id, date_add('hour', n, TIMESTAMP '2024-01-01 00:30:00.000 Asia/Seoul') AS placed_at
         FROM UNNEST(sequence(1, 60)) t(n)",
    );
    let (workspace, _) = connected(&format!("memory/{own}"), &[]);
    workspace.ok(&["analyze", DB, "--all"]);
    for text in [
        "SELECT k, v FROM t CROSS JOIN UNNEST(cfg) x(k, v)",
        "SELECT map_values(cfg), map_entries(cfg) FROM t",
        "SELECT k, v FROM t CROSS JOIN UNNEST(CAST(doc AS map(varchar, varchar))) x(k, v)",
        "SELECT s.customer.name FROM t",
    ] {
        let result = sql(&workspace, text).to_string();
        assert!(
            result.contains("[masked]") && !result.contains("hunter") && !result.contains("Okafor"),
            "{text}: {result}"
        );
    }
    let card = workspace.ok(&["tool", "card", DB, "orders"]);
    assert!(card.contains("2024-01-01 01:30") && card.contains("(id, placed_at)"), "{card}");
    for text in ["SELECT shuffle(ARRAY[id]) FROM t", "SELECT approx_percentile(id, 0.5) FROM t"] {
        assert!(
            workspace
                .fails(&["verified", "add", DB, "q", "--sql", text, "--pin"])
                .contains("cannot be pinned")
        );
    }
}

#[test]
#[ignore = "needs scripts/trino"]
fn a_huge_table_without_statistics_is_read_in_part() {
    let (workspace, _) = connected("tpch/sf100", &["--include", "orders", "--scan-budget", "1000"]);
    assert!(workspace.ok(&["analyze", DB, "--all", "--dry-run"]).contains("size of the scans is unknown"));
    workspace.ok(&["analyze", DB, "--all"]);
    assert_eq!(workspace.table("orders")["coverage"], "partial");
}
