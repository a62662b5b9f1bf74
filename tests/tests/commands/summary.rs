use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::model_server::Answer;
use tablekeep_tests::workspace::{DB, Workspace};

use crate::models::with_model;
use tablekeep_tests::fixtures::{release, shop};

#[test]
fn the_summary_goes_stale_and_is_never_rebuilt_unasked() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    assert_eq!(workspace.json(&["summary", DB])["text"], "");
    let built = workspace.json(&["summary", DB, "--rebuild"]);
    assert!(built["text"].as_str().unwrap().contains("orders") && built["stale"] == false);

    release(&database);
    workspace.ok(&["check", DB]);
    assert_eq!(workspace.json(&["summary", DB])["stale"], false);
    workspace.ok(&["analyze", DB, "orders"]);
    let stale = workspace.json(&["summary", DB]);
    assert_eq!((&stale["text"], &stale["stale"]), (&built["text"], &json!(true)));
    assert_eq!(workspace.json(&["summary", DB, "--rebuild"])["stale"], false);

    workspace.ok(&["edit", DB, "orders", "--description", "What was sold."]);
    assert_eq!(workspace.json(&["summary", DB])["stale"], true);
}

#[test]
fn a_summary_is_withheld_then_emptied_with_a_table_that_it_drew_on() {
    let database = shop(Engine::Sqlite);
    let (workspace, server) = with_model(&database, 2);
    workspace.ok(&["analyze", DB, "--all", "--no-model"]);
    server.set_script(|_| Answer::text("Pay grades run from QUOTED1."));
    assert!(workspace.ok(&["summary", DB, "--rebuild"]).contains("QUOTED1"));

    database.revoke("payroll");
    workspace.ok(&["check", DB]);
    assert_eq!(workspace.json(&["summary", DB])["withheld"], true);
    workspace.ok(&["cleanup", DB, "--yes"]);
    let emptied = workspace.json(&["summary", DB]);
    assert_eq!((&emptied["text"], &emptied["stale"]), (&json!(""), &json!(true)));
    assert!(workspace.files_holding("QUOTED1").is_empty());
}

#[test]
fn only_usable_cards_go_into_a_summary_and_a_failure_keeps_the_old_one() {
    let database = shop(Engine::Sqlite);
    let (workspace, server) = with_model(&database, 2);
    workspace.ok(&["analyze", DB, "--all", "--no-model"]);
    database.revoke("payroll");
    workspace.ok(&["check", DB]);
    let built = workspace.ok(&["summary", DB, "--rebuild"]);
    let sent = server.requests()[0].user();
    assert!(sent.contains("orders") && !sent.contains("payroll"));
    server.set_script(|_| Answer::error(401, "no"));
    workspace.fails(&["summary", DB, "--rebuild"]);
    assert_eq!(workspace.ok(&["summary", DB]), built);
}
