//! What is counted of local MCP and Ask, and what is not.

use std::path::PathBuf;

use serde_json::{Value, json};
use tablekeep_core::Owner;
use tablekeep_domain::Engine;
use tablekeep_tests::clock::ScriptedClock;
use tablekeep_tests::fixtures::{release, shop};
use tablekeep_tests::model_server::Answer;
use tablekeep_tests::servers::wait_until;
use tablekeep_tests::workspace::{DB, Workspace, column};

use crate::support::{Mcp, define, open, open_card, run_sql, scripted};

/// A host makes these calls and leaves.
fn call(workspace: &Workspace, calls: &[(&str, Value)]) {
    let host = Mcp::start(workspace, &[]);
    calls.iter().for_each(|(tool, arguments)| drop(host.call(tool, arguments.clone())));
    host.runtime.block_on(host.client.cancel()).unwrap();
}

fn card(table: &str) -> (&'static str, Value) {
    ("get_table_card", json!({ "table": table }))
}

fn query(sql: &str, question: &str) -> (&'static str, Value) {
    ("run_sql", json!({ "sql": sql, "question": question }))
}

/// Some fields of each row of one of the report's lists.
pub fn rows(usage: &Value, list: &str, fields: &[&str]) -> Value {
    let row = |row: &Value| fields.iter().map(|field| row[field].clone()).collect::<Value>();
    usage[list].as_array().unwrap().iter().map(row).collect()
}

fn counts_file(workspace: &Workspace) -> PathBuf {
    workspace.home().join("usage.db")
}

fn stored_rows(workspace: &Workspace, measure: &str) -> i64 {
    let file = rusqlite::Connection::open(counts_file(workspace)).unwrap();
    file.query_row("SELECT count(*) FROM counts WHERE measure = ?", [measure], |row| row.get(0)).unwrap()
}

#[test]
fn calls_are_counted_and_nothing_that_was_said_is_kept() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    define(&workspace, "takings", "SUM(amt) WHERE STATUS_CODE <> 'C'", &["orders"]);
    let link = format!("{DB}/items");
    workspace.ok(&[
        "glossary",
        "add",
        "zqmine",
        "--definition=Mine.",
        "--formula=SUM(weight)",
        "--link",
        &link,
        "--personal",
    ]);
    release(&database);
    workspace.ok(&["check", DB]);
    call(
        &workspace,
        &[
            ("search_tables", json!({ "question": "takings and zqmine of zqquestion" })),
            ("lookup_terms", json!({ "question": "takings" })),
            card("orders"),
            card("items"),
            query("SELECT TERM('takings') FROM orders", "takings"),
            query("SELECT sum(amt) AS zqalias FROM orders", "takings"),
            query("SELECT TERM('zqmine') FROM items", "zqmine"),
            query("SELECT zqcolumn FROM items", ""),
            query("DELETE FROM items", ""),
            query("DROP TABLE items", ""),
        ],
    );
    let usage = workspace.json(&["usage"]);
    assert_eq!(rows(&usage, "people", &["calls", "server", "mcp", "ask"]), json!([[10, 0, 10, 0]]));
    assert_eq!((usage["days"].as_array().unwrap().len(), &usage["days"][29]["calls"]), (30, &json!(10)));
    assert_eq!(
        rows(&usage, "tables", &["table", "cards_read", "queries"]),
        json!([["orders", 1, 2], ["items", 1, 1]])
    );
    assert_eq!(
        rows(&usage, "stale_cards", &["table", "stale_uses", "state"]),
        json!([["orders", 3, "schema_changed"]])
    );
    assert_eq!(
        rows(&usage, "terms", &["term", "loaded", "followed", "not_followed"]),
        json!([["takings", 2, 1, 1]])
    );
    assert_eq!(
        rows(&usage, "findings", &["kind", "queries"]),
        json!([["table_changed", 2], ["definition_not_followed", 1]])
    );
    assert_eq!(rows(&usage, "refusals", &["reason", "queries"]), json!([["guard", 2], ["unknown_name", 1]]));
    assert_eq!([stored_rows(&workspace, "term_loaded"), stored_rows(&workspace, "followed")], [1, 1]);
    for text in ["zqmine", "zqquestion", "zqalias", "zqcolumn", "takings", "orders"] {
        assert!(!workspace.files_holding(text).contains(&counts_file(&workspace)), "{text}");
    }
    let text = workspace.ok(&["usage"]);
    assert!(
        text.starts_with("10 calls in the last 30 days.") && text.contains("Not allowed by the guard"),
        "{text}"
    );
    assert!(workspace.fails(&["usage", "--days", "91"]).contains("kept for 90 days"));
}

#[test]
fn ask_counts_and_neither_an_evaluation_nor_a_tool_command_does() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    define(&workspace, "takings", "SUM(amt)", &["orders"]);
    let sql = "SELECT sum(amt) FROM orders";
    let turn = [open_card("orders"), run_sql(sql), Answer::text("That much.")];
    let _model = scripted(&workspace, [turn.clone(), turn].concat());
    workspace.ok(&["verified", "add", DB, "What are the takings?", "--sql", sql]);
    assert_eq!(workspace.json(&["evaluate", DB])["passed"], 1);
    workspace.ok(&["tool", "sql", DB, sql]);
    assert!(workspace.ok(&["usage"]).starts_with("No calls") && !counts_file(&workspace).exists());

    workspace.ok(&["ask", DB, "What are the takings?"]);
    let usage = workspace.json(&["usage"]);
    assert_eq!(rows(&usage, "people", &["calls", "ask"]), json!([[3, 3]]));
    assert_eq!(rows(&usage, "terms", &["loaded", "followed"]), json!([[1, 1]]));
}

#[test]
fn counts_are_written_while_a_host_stays_and_move_no_revision() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let (app, host) = (open(&workspace), Mcp::start(&workspace, &[]));
    // The first search stores its index.
    host.call("search_tables", json!({ "question": "orders" })).unwrap();
    wait_until("the first call is counted", || app.usage(30).unwrap().calls == 1);
    let revision = app.revision().unwrap();
    host.call("get_table_card", card("orders").1).unwrap();
    wait_until("the second call is counted", || app.usage(30).unwrap().calls == 2);
    assert_eq!(app.revision().unwrap(), revision);
}

#[test]
fn the_most_used_tables_come_first_among_those_needing_action() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    call(&workspace, &[card("payroll"), card("payroll"), query("SELECT count(*) FROM orders", "")]);
    ["items", "orders", "payroll"]
        .iter()
        .for_each(|table| database.execute(&format!("ALTER TABLE {table} ADD extra integer")));
    workspace.ok(&["check", DB]);
    let tables = json!({ "list": workspace.json(&["tables", DB, "--needing-action"]) });
    assert_eq!(
        rows(&tables, "list", &["table", "uses"]),
        json!([["payroll", 2], ["orders", 1], ["items", 0]])
    );

    std::fs::write(counts_file(&workspace), "garbage ".repeat(200)).unwrap();
    assert!(workspace.fails(&["usage"]).contains("delete usage.db"));
    assert_eq!(
        column(&workspace.json(&["tables", DB, "--needing-action"]), "table"),
        ["items", "orders", "payroll"]
    );
    workspace.ok(&["reset", DB, "items", "--yes"]);
    Mcp::start(&workspace, &[]).call("get_table_card", card("orders").1).unwrap();
}

#[test]
fn a_tables_counts_go_with_its_card_here_and_on_a_follower() {
    let database = shop(Engine::Sqlite);
    let admin = Workspace::analyzed(&database);
    let analyst = admin.follower_as("all", "*");
    for workspace in [&admin, &analyst] {
        call(workspace, &[card("items"), card("orders"), card("payroll")]);
        assert_eq!(column(&workspace.json(&["usage"])["tables"], "table"), ["items", "orders", "payroll"]);
    }
    admin.ok(&["reset", DB, "items", "--yes"]);
    database.revoke("payroll");
    admin.ok(&["cleanup", DB, "--yes"]);
    analyst.ok(&["team", "sync"]);
    assert_eq!([&admin, &analyst].map(|workspace| stored_rows(workspace, "card_read")), [1, 1]);
    admin.ok(&["analyze", DB, "items"]);
    assert_eq!(column(&admin.json(&["usage"])["tables"], "table"), ["orders"]);

    analyst.ok(&["unfollow", "--yes"]);
    assert_eq!(analyst.json(&["usage"])["calls"], 0);
    admin.ok(&["connection", "remove", DB, "--yes"]);
    assert_eq!((stored_rows(&admin, "card_read"), stored_rows(&admin, "mcp_call")), (0, 1));
}

#[tokio::test]
async fn counts_are_kept_for_ninety_days() {
    let (workspace, clock) = (Workspace::new(), ScriptedClock::new());
    let app = Owner::open(&workspace.home(), clock.clone()).unwrap();
    app.call_tool("lookup_terms", json!({ "question": "x" }), &Default::default()).await.unwrap();
    // A day either way, for a change of the clocks.
    clock.advance_minutes(88 * 24 * 60);
    assert_eq!([30, 90].map(|days| app.usage(days).unwrap().calls), [0, 1]);
    clock.advance_minutes(3 * 24 * 60);
    assert_eq!((app.usage(90).unwrap().calls, stored_rows(&workspace, "mcp_call")), (0, 0));
}
