//! Deleted rows, old versions and snapshots are warned of only where they change the result.

use serde_json::Value;
use tablekeep_domain::Engine;
use tablekeep_tests::on_each_engine;
use tablekeep_tests::servers::{TestDatabase, cases};
use tablekeep_tests::workspace::{DB, Workspace};

use crate::stores::{define, finding};

on_each_engine!(and_warehouses: rows_that_do_not_count_are_warned_of_where_they_change_the_result);

const KINDS: [&str; 6] = [
    "deleted_rows_included",
    "old_versions_included",
    "snapshot_summed",
    "nulls_dropped",
    "shared_name",
    "deprecated_table",
];

/// Sales 5 and 10 and shop 3 are deleted, item 1 has an old version, and two accounts have three days' balances.
fn analyzed(engine: Engine) -> (TestDatabase, Workspace) {
    let sale = |n: usize| {
        let deleted = if n.is_multiple_of(5) { "'2024-02-01'" } else { "NULL" };
        format!("({n}, {}, {}, {}, {deleted})", 1 + n % 3, 1 + n % 2, n * 10)
    };
    let database = TestDatabase::new(engine);
    database.execute(&format!(
        "CREATE TABLE shops (id int PRIMARY KEY, region varchar(10), del_yn char(1));
         CREATE TABLE items (sk int PRIMARY KEY, item_id int, price int, valid_from date, valid_to date);
         CREATE TABLE sales (id int PRIMARY KEY, shop_id int, item_sk int, total int, deleted_at date,
             FOREIGN KEY (shop_id) REFERENCES shops (id), FOREIGN KEY (item_sk) REFERENCES items (sk));
         CREATE TABLE balances (account_id int, as_of date, balance int, deposits int, PRIMARY KEY (account_id, as_of));
         CREATE TABLE sale_items (sale_id int, line_no int, qty int, PRIMARY KEY (sale_id, line_no));
         CREATE TABLE customers (id int PRIMARY KEY, full_name varchar(30));
         CREATE TABLE claims (id int PRIMARY KEY, customer_id int, cost int, is_deleted boolean);
         CREATE VIEW all_sales AS SELECT id, total FROM sales;
         CREATE VIEW live_sales AS SELECT id, total FROM sales WHERE deleted_at IS NULL;
         CREATE VIEW top_sales AS SELECT total FROM live_sales WHERE total > 50;
         INSERT INTO sale_items VALUES (1, 1, 1), (1, 2, 2), (5, 1, 4);
         INSERT INTO customers VALUES (1, 'Mary Stone'), (2, 'Mary Stone'), (3, 'John Marsh');
         INSERT INTO claims VALUES (1, 1, 1, false), (2, 2, 2, NULL), (3, 3, 4, true), (4, 3, 8, false);
         INSERT INTO shops VALUES (1, 'north', 'N'), (2, 'south', 'N'), (3, 'south', 'Y');
         INSERT INTO items VALUES (1, 1, 5, '2023-01-01', '2024-01-01'), (2, 1, 7, '2024-01-01', NULL), (3, 2, 9, '2023-01-01', NULL);
         INSERT INTO sales VALUES {};
         INSERT INTO balances VALUES (1, '2024-03-01', 100, 1), (1, '2024-03-02', 110, 10), (1, '2024-03-03', 120, 10),
             (2, '2024-03-01', 50, 2), (2, '2024-03-02', 50, 0)",
        (1..=10).map(sale).collect::<Vec<_>>().join(", ")
    ));
    let workspace = Workspace::analyzed(&database);
    (database, workspace)
}

/// The finding of these kinds, after its severity.
fn verdict(result: &Value) -> String {
    let found =
        KINDS.iter().filter_map(|kind| Some((kind, finding(result, kind)?))).map(|(kind, message)| {
            let is_warning = result["warnings"].as_array().unwrap().iter().any(|warning| warning == message);
            format!("{} {kind}: {message}", if is_warning { "warning" } else { "note" })
        });
    found.reduce(|one, other| one + &other).unwrap_or_else(|| "quiet".into())
}

/// A case is the start of its verdict, some of its words, and the SQL.
fn rows_that_do_not_count_are_warned_of_where_they_change_the_result(engine: Engine) {
    let ((_database, workspace), mut failures) = (analyzed(engine), Vec::new());
    for case in cases(include_str!("row_facts.txt"), engine) {
        let [start, words, sql] = case.splitn(3, " | ").collect::<Vec<_>>()[..] else { panic!("{case}") };
        let verdict = verdict(&workspace.json(&["tool", "sql", DB, sql]));
        let is_right = verdict.starts_with(start) && (words == "-" || verdict.contains(words));
        failures.extend((!is_right).then(|| format!("{case}\n    {verdict}")));
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn a_term_in_play_decides_which_rows_count() {
    let (_database, workspace) = analyzed(Engine::Sqlite);
    define(&workspace, "bookings", "SUM(total)", &["sales"]);
    define(&workspace, "big sale", "total > 20", &["sales"]);
    let asked = |sql, question| verdict(&workspace.json(&["tool", "sql", DB, sql, "--question", question]));
    assert_eq!(asked("SELECT TERM('bookings') FROM sales", "How much?"), "quiet");
    assert_eq!(asked("SELECT sum(total) FROM sales", "What are our bookings?"), "quiet");
    assert!(asked("SELECT sum(total) FROM sales", "How much?").starts_with("warning"));
    assert!(asked("SELECT count(*) FROM sales WHERE TERM('big sale')", "How many?").starts_with("warning"));
}

#[test]
fn rows_deleted_since_the_analysis_are_noticed_in_a_large_table() {
    let database = TestDatabase::new(Engine::Sqlite);
    database.execute(
        "CREATE TABLE sales (id integer PRIMARY KEY, deleted_at datetime);
         WITH RECURSIVE n (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < 20000)
         INSERT INTO sales SELECT id, NULL FROM n",
    );
    let workspace = Workspace::analyzed(&database);
    let count = || verdict(&workspace.json(&["tool", "sql", DB, "SELECT count(*) FROM sales"]));
    assert_eq!(count(), "quiet");
    database.execute("UPDATE sales SET deleted_at = '2024-03-01 10:00:00' WHERE id = 7");
    assert!(count().contains("19,999 in place of 20,000"), "{}", count());
}

#[test]
fn an_administrator_overrules_what_marks_the_rows() {
    let (_database, workspace) = analyzed(Engine::Sqlite);
    let asked = |workspace: &Workspace, sql| verdict(&workspace.json(&["tool", "sql", DB, sql]));
    for (table, column, sql) in [
        ("sales", "deleted_at", "SELECT sum(total) FROM sales"),
        ("balances", "balance", "SELECT sum(balance) FROM balances"),
    ] {
        workspace.ok(&["edit", DB, table, column, "--marks-rows", "no"]);
        workspace.ok(&["analyze", DB, table]);
        assert_eq!(asked(&workspace, sql), "quiet");
    }
    let follower = workspace.follower_as("all", "*");
    assert!(!follower.ok(&["tool", "card", DB, "sales"]).contains("Deleted rows"));
    assert!(workspace.ok(&["audit"]).contains("marks-rows auto → no"));
    workspace.ok(&["export", "files"]);
    workspace.ok(&["edit", DB, "sales", "deleted_at", "--marks-rows", "auto"]);
    assert!(asked(&workspace, "SELECT sum(total) FROM sales").starts_with("warning"));
    workspace.ok(&["apply", "files", "--yes"]);
    assert_eq!(asked(&workspace, "SELECT sum(total) FROM sales"), "quiet");
}

#[test]
fn a_view_of_a_deprecated_table_is_warned_of_unless_it_replaces_it() {
    let (_database, workspace) = analyzed(Engine::Sqlite);
    let asked =
        |view| verdict(&workspace.json(&["tool", "sql", DB, &format!("SELECT sum(total) FROM {view}")]));
    workspace.ok(&["edit", DB, "sales", "--deprecated", "yes"]);
    assert!(asked("top_sales").contains("top_sales reads sales, which is deprecated"));
    workspace.ok(&["edit", DB, "sales", "--deprecated", "yes", "--use-instead", "live_sales"]);
    assert_eq!([asked("live_sales"), asked("top_sales")], ["quiet", "quiet"]);
}
