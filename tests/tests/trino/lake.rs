//! Hive, Iceberg and Delta Lake, each with its metastore in files, and requiring a filter on every partitioned table.

use serde_json::json;
use tablekeep_tests::servers::Trino;
use tablekeep_tests::workspace::{DB, Workspace};

use crate::{connected, schema, sent_by, sql};

const EVENTS: &str = "SELECT n AS id, IF(n > 60, 'NEW', 'OLD') || CAST(n % 2 AS varchar) AS kind_cd, \
    date_add('day', (n - 1) / 30, DATE '2024-01-01') AS logged FROM UNNEST(sequence(1, 90)) t(n)";

fn catalog(connector: &str, metastore: (&str, &str)) -> String {
    let folder = format!("file://{}", Trino::file(&Trino::new_name("lake")).display());
    let prefix = connector.trim_end_matches("_lake");
    let (required, security) =
        (format!("{prefix}.query-partition-filter-required"), format!("{prefix}.security"));
    let open = if connector == "hive" { "allow-all" } else { "ALLOW_ALL" };
    Trino::new_catalog(
        connector,
        &[metastore, ("hive.metastore.catalog.dir", &folder), (&required, "true"), (&security, open)],
    )
}

fn assert_reads_the_newest_partition(workspace: &Workspace, table: &str) {
    let card = workspace.json(&["tool", "card", DB, table]);
    assert_eq!(card["columns"][1]["code_values"], json!(["NEW0", "NEW1"]), "{card}");
    assert_eq!(workspace.table(table)["coverage"], "partial");
    let unfiltered = workspace.fails(&["tool", "sql", DB, &format!("SELECT count(id) FROM {table}")]);
    assert!(unfiltered.contains("Filter required") && unfiltered.contains("logged"), "{unfiltered}");
    let old = sql(
        workspace,
        &format!("SELECT count(*) FROM {table} WHERE logged = DATE '2024-01-01' AND kind_cd = 'OLD1'"),
    );
    assert_eq!((&old["rows"], &old["warnings"]), (&json!([[15]]), &json!([])));
}

#[test]
#[ignore = "needs scripts/trino"]
fn hive_is_read_by_partition_and_within_the_byte_budget() {
    let hive = catalog("hive", ("hive.metastore", "file"));
    let (own, _) = schema(
        &hive,
        &format!(
            "CREATE TABLE events WITH (partitioned_by = ARRAY['logged']) AS {EVENTS};
             CREATE VIEW all_events AS SELECT * FROM events; CREATE TABLE orders AS SELECT * FROM tpch.tiny.orders"
        ),
    );
    let (workspace, user) = connected(&format!("{hive}/{own}"), &["--scan-bytes", "1MB"]);
    let estimate = workspace.json(&["analyze", DB, "--all", "--dry-run"]);
    assert_eq!(estimate["scans"], json!({ "rows": 0, "bytes": 0, "over_budget": 3, "unknown": 0 }));
    let sent = sent_by(&user, || drop(workspace.ok(&["analyze", DB, "--all"])));
    let reads: Vec<_> =
        sent.iter().filter(|sql| sql.contains("\"orders\"") && !sql.starts_with("EXPLAIN")).collect();
    assert!(!reads.is_empty() && reads.iter().all(|sql| sql.contains("\"orders\" LIMIT")), "{reads:?}");
    assert_reads_the_newest_partition(&workspace, "events");
    assert_eq!(workspace.table("all_events")["coverage"], "unread");

    Trino::owner().within(&hive, &own).execute(
        "CREATE TABLE monthly WITH (partitioned_by = ARRAY['month']) AS
         SELECT n AS id, IF(n > 60, 'NEW', 'OLD') || CAST(n % 2 AS varchar) AS kind_cd, IF(n > 60, '12', '9') AS month
         FROM UNNEST(sequence(1, 90)) t(n)",
    );
    workspace.ok(&["analyze", DB, "--needing-action"]);
    assert_eq!(
        workspace.json(&["tool", "card", DB, "monthly"])["columns"][1]["code_values"],
        json!(["NEW0", "NEW1"])
    );

    workspace.ok(&["connection", "edit", DB, "--scan-bytes", "1kB"]);
    let slow = "SELECT max(a.o_comment || b.o_comment) FROM orders a, orders b";
    assert!(workspace.fails(&["tool", "sql", DB, slow]).contains("byte budget"));
}

#[test]
#[ignore = "needs scripts/trino"]
fn iceberg_is_scanned_again_only_after_a_new_snapshot() {
    let iceberg = catalog("iceberg", ("iceberg.catalog.type", "TESTING_FILE_METASTORE"));
    let (own, owner) = schema(
        &iceberg,
        &format!(
            "CREATE TABLE events WITH (partitioning = ARRAY['day(logged)']) AS {EVENTS}; CREATE TABLE plain AS {EVENTS};
             CREATE MATERIALIZED VIEW kinds AS SELECT DISTINCT kind_cd FROM plain"
        ),
    );
    let (workspace, user) = connected(&format!("{iceberg}/{own}"), &["--values-interval", "1s"]);
    workspace.ok(&["analyze", DB, "--all"]);
    assert_reads_the_newest_partition(&workspace, "events");
    assert_eq!(workspace.table("kinds")["kind"], "materialized_view");

    assert_scans_only_after(&workspace, &user, || {
        owner.execute("INSERT INTO plain VALUES (91, 'LATE', DATE '2024-01-04')")
    });
}

#[test]
#[ignore = "needs scripts/trino"]
fn delta_lake_is_scanned_again_after_a_rebuild_with_the_same_version() {
    let delta = catalog("delta_lake", ("hive.metastore", "file"));
    let (own, owner) = schema(
        &delta,
        &format!(
            "CREATE TABLE events WITH (partitioned_by = ARRAY['logged']) AS {EVENTS}; CREATE TABLE plain AS {EVENTS}"
        ),
    );
    let (workspace, user) = connected(&format!("{delta}/{own}"), &["--values-interval", "1s"]);
    workspace.ok(&["analyze", DB, "--all"]);
    assert_eq!(workspace.table("events")["coverage"], "unread", "this version lists no partitions");
    let rebuild = format!(
        "DROP TABLE plain; CREATE TABLE plain AS {EVENTS} UNION ALL SELECT 91, 'LATE', DATE '2024-01-04'"
    );
    assert_scans_only_after(&workspace, &user, || owner.execute(&rebuild));
}

/// `write` adds the code `LATE` to `plain`.
fn assert_scans_only_after(workspace: &Workspace, user: &str, write: impl FnOnce()) {
    let scans_plain = || {
        std::thread::sleep(std::time::Duration::from_secs(1));
        let sent = sent_by(user, || drop(workspace.ok(&["check", DB, "--quick"])));
        sent.iter().any(|sql| sql.contains("\"plain\""))
    };
    assert_eq!([scans_plain(), scans_plain()], [true, false]);
    write();
    assert!(scans_plain());
    assert_eq!(workspace.table("plain")["change_summary"], "1 value added to kind_cd (LATE)");
}
