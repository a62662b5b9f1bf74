//! The window's slow operations, stopped as the window stops them.

use std::net::TcpListener;

use serde_json::{Value, json};
use tablekeep_domain::{Engine, ErrorCode};
use tablekeep_tests::fixtures::shop;
use tablekeep_tests::workspace::{DB, Workspace};

use crate::support::{SLOW, open, scripted};

/// Stops the call once `is_under_way` has returned.
fn assert_stops(
    workspace: &Workspace,
    operation: &str,
    arguments: Value,
    is_under_way: impl FnOnce() + Send,
) {
    let (owner, runtime) = (open(workspace), tokio::runtime::Runtime::new().unwrap());
    let ended = std::thread::scope(|scope| {
        scope.spawn(|| {
            is_under_way();
            runtime.block_on(owner.call("stop_call", json!({ "ticket": 1 }))).unwrap();
        });
        runtime.block_on(owner.call_with(Some(1), operation, arguments))
    });
    assert_eq!(ended.map(drop).map_err(|error| error.code), Err(ErrorCode::Cancelled), "{operation}");
}

#[test]
fn a_slow_query_is_stopped_and_no_question_is_saved() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let conversation = workspace.run(&["ask", DB, "Orders?", "--json"]).json()["conversation"].clone();
    let draft = json!({ "question": "How many?", "sql": SLOW, "pinned": false });
    let path = workspace.scratch("questions.json");
    std::fs::write(&path, json!([draft]).to_string()).unwrap();
    let request = json!({ "connection": DB, "path": path, "update": false, "dry_run": false });
    for (operation, arguments) in [
        ("run_again", json!({ "conversation": conversation, "sql": SLOW })),
        ("try_question", json!({ "connection": DB, "draft": draft })),
        ("add_question", json!({ "connection": DB, "draft": draft })),
        ("import_questions", json!({ "request": request })),
    ] {
        assert_stops(&workspace, operation, arguments, || {});
    }
    assert!(open(&workspace).verified_questions(DB).unwrap().is_empty());
}

#[test]
fn waiting_for_a_model_is_stopped() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let model = scripted(&workspace, vec![]);
    model.hold();
    let path = workspace.scratch("meeting.txt");
    std::fs::write(&path, "Sales are up.").unwrap();
    assert_stops(&workspace, "write_minutes", json!({ "path": path }), || model.wait_for_requests(1));
    assert_stops(&workspace, "rebuild_summary", json!({ "connection": DB }), || model.wait_for_requests(2));
    assert_eq!(workspace.json(&["summary", DB])["text"], "");
}

#[test]
fn a_connection_that_is_stopped_while_it_logs_in_is_not_added() {
    let workspace = Workspace::new();
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgres://me@{}/shop", silent.local_addr().unwrap());
    let form = tablekeep_core::ConnectionForm::from_url(&url).unwrap();
    let none = json!({ "kind": "none" });
    let form =
        json!({ "address": form.address, "options": form.options, "password": none, "ssh_secret": none });
    let mut held = None;
    assert_stops(&workspace, "add_connection", json!({ "name": DB, "form": form }), || {
        held = silent.accept().ok()
    });
    assert!(open(&workspace).connections().unwrap().is_empty());
}

#[test]
fn waiting_for_a_teams_database_is_stopped_and_changes_nothing() {
    let database = shop(Engine::Sqlite);
    let (admin, analyst) = (Workspace::analyzed(&database), Workspace::new());
    admin.ok(&["role", "add", "sales", "--allow", &format!("{DB}/*")]);
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgres://me@{}/team", silent.local_addr().unwrap());
    let (none, mut held) = (json!({ "kind": "none" }), Vec::new());

    let arguments = json!({ "role": "sales", "to": url, "password": none, "replace": false });
    assert_stops(&admin, "publish", arguments, || held.push(silent.accept()));
    assert!(open(&admin).publications().unwrap().is_empty());

    assert_stops(&analyst, "follow", json!({ "from": url, "password": none }), || held.push(silent.accept()));
    assert!(open(&analyst).following().unwrap().is_none());
}

#[test]
fn a_sync_that_waits_for_another_process_is_stopped_and_leaves_no_problem() {
    let analyst = Workspace::new();
    analyst.ok(&["follow", concat!(env!("CARGO_MANIFEST_DIR"), "/stores/format-1.tablekeep")]);
    let lock = std::fs::File::open(analyst.home().join("locks/follow")).unwrap();
    lock.lock().unwrap();
    assert_stops(&analyst, "sync_team", json!({}), || {});
    assert_eq!(open(&analyst).following().unwrap().unwrap().problem, None);
}
