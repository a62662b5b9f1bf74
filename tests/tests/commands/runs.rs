//! Running an analysis: its queue, cancellation, crashes, and what happens while the model is answering.

use tablekeep_domain::Engine;
use tablekeep_tests::model_server::{Answer, ModelServer};
use tablekeep_tests::servers::wait_until;
use tablekeep_tests::workspace::{DB, Running, Workspace, column};

use crate::models::with_model;
use tablekeep_tests::fixtures::{PAYROLL_VALUE, numbered_tables, shop};

fn states(workspace: &Workspace) -> Vec<String> {
    workspace.states().into_values().collect()
}

fn run_statuses(workspace: &Workspace) -> Vec<String> {
    column(&workspace.json(&["runs", DB]), "status")
}

/// Starts an analysis, and returns once `count` of its tables are with the model.
fn held(workspace: &Workspace, server: &ModelServer, which: &str, count: usize) -> Running {
    let earlier = server.requests().len();
    server.hold();
    let running = workspace.spawn(&["analyze", DB, which, "--json"]);
    server.wait_for_requests(earlier + count);
    running
}

#[test]
fn cancel_restores_waiting_tables_and_lets_the_running_one_end() {
    let database = numbered_tables(Engine::Postgres, 5);
    let (workspace, server) = with_model(&database, 1);
    workspace.ok(&["analyze", DB, "t1", "t2"]);
    server.set_script(|_| Answer::text("no"));
    workspace.fails(&["analyze", DB, "t3"]);
    server.set_script(Answer::valid);
    database.execute("INSERT INTO t2 VALUES (99, 'Z')");
    let before = workspace.json(&["check", DB])["tables"].clone();

    let running = held(&workspace, &server, "--all", 1);
    assert_eq!(states(&workspace), ["analyzing", "queued", "queued", "queued", "queued"]);
    assert_eq!(
        column(&workspace.json(&["tool", "tables", DB]), "table"),
        ["t1", "t2"],
        "queued cards stay usable"
    );
    assert_eq!(workspace.json(&["cancel"])["cancelled"], true);
    assert_eq!(states(&workspace), ["analyzing", "analyzed", "schema_changed", "failed", "not_analyzed"]);
    assert_eq!(run_statuses(&workspace)[0], "cancelling");

    server.release();
    let ran = running.wait();
    assert_eq!((ran.code, ran.json()[0]["state"].as_str()), (Some(1), Some("analyzed")));
    assert_eq!(ran.json().as_array().unwrap()[1..], before.as_array().unwrap()[1..]);
    assert_eq!((server.requests().len(), run_statuses(&workspace)[0].as_str()), (4, "cancelled"));
    assert_eq!(workspace.json(&["cancel"])["cancelled"], false);
}

#[test]
fn ctrl_c_cancels() {
    let database = numbered_tables(Engine::Sqlite, 4);
    let (workspace, server) = with_model(&database, 2);
    let running = held(&workspace, &server, "--all", 2);
    assert_eq!(
        states(&workspace),
        ["analyzing", "analyzing", "queued", "queued"],
        "no more than --parallel at once"
    );
    running.signal("INT");
    wait_until("the run is cancelling", || run_statuses(&workspace)[0] == "cancelling");
    server.release();
    assert_eq!(running.wait().code, Some(1));
    assert_eq!(states(&workspace), ["analyzed", "analyzed", "not_analyzed", "not_analyzed"]);
}

#[test]
fn after_a_crash_finished_cards_stay_and_the_next_request_goes_ahead() {
    let database = numbered_tables(Engine::Mysql, 4);
    let (workspace, server) = with_model(&database, 1);
    let running = held(&workspace, &server, "--all", 1);
    server.release_one();
    server.wait_for_requests(2);
    let waiting = workspace.spawn(&["analyze", DB, "t3"]);
    wait_until("the second request waits", || run_statuses(&workspace) == ["waiting", "running"]);
    running.signal("KILL");
    assert_eq!(running.wait().code, None);
    server.release();
    assert_eq!(waiting.wait().code, Some(0));
    assert_eq!(states(&workspace), ["analyzed", "not_analyzed", "not_analyzed", "analyzed"]);
    assert_eq!(run_statuses(&workspace), ["finished", "interrupted"]);
}

#[test]
fn requests_run_one_at_a_time_in_order_and_pay_once() {
    let database = numbered_tables(Engine::Sqlite, 3);
    let (workspace, server) = with_model(&database, 4);
    let mut requests = vec![held(&workspace, &server, "t2", 1)];
    for which in ["t0", "t1", "--needing-action"] {
        requests.push(workspace.spawn(&["analyze", DB, which]));
        wait_until("the request waits", || run_statuses(&workspace).len() == requests.len());
    }
    assert_eq!(server.requests().len(), 1);
    server.release();
    assert!(requests.into_iter().all(|request| request.wait().code == Some(0)));
    let asked: Vec<String> = server.requests().iter().map(|seen| seen.user()).collect();
    assert_eq!(asked.len(), 3);
    assert!(asked.iter().zip(["t2", "t0", "t1"]).all(|(prompt, table)| prompt.contains(table)), "{asked:?}");
}

#[test]
fn a_column_added_while_the_model_answers_shows_up_in_the_next_check() {
    for checked_meanwhile in [false, true] {
        let database = shop(Engine::Postgres);
        let (workspace, server) = with_model(&database, 1);
        let running = held(&workspace, &server, "items", 1);
        database
            .execute("ALTER TABLE items ADD COLUMN late integer; INSERT INTO items VALUES (500, 1, 'CAN')");
        if checked_meanwhile {
            workspace.ok(&["check", DB]);
        }
        server.release();
        assert_eq!(running.wait().code, Some(0));
        workspace.ok(&["check", DB, "--quick"]);
        assert_eq!(
            workspace.table("items")["change_summary"],
            "1 column added (late); 1 value added to kind_cd (CAN)"
        );
    }
}

#[test]
fn a_table_revoked_while_the_model_answers_does_not_come_back() {
    for ending in ["finish", "cancel", "crash"] {
        let database = numbered_tables(Engine::Postgres, 3);
        let (workspace, server) = with_model(&database, 1);
        workspace.ok(&["analyze", DB, "--all", "--no-model"]);
        let running = held(&workspace, &server, "--all", 1);
        database.revoke("t0");
        database.revoke("t1");
        workspace.ok(&["check", DB]);
        match ending {
            "cancel" => drop(workspace.ok(&["cancel"])),
            "crash" => running.signal("KILL"),
            _ => {}
        }
        server.release();
        running.wait();
        assert_eq!(states(&workspace), ["unavailable", "unavailable", "analyzed"], "{ending}");
        assert!(server.requests().iter().all(|seen| !seen.user().contains("t1")));
    }
}

#[test]
fn a_result_for_a_table_erased_or_flagged_meanwhile_stores_no_value() {
    let erasures: [(&[&str], Option<&str>); 3] = [
        (&["reset", DB, "payroll", "--yes"], Some("not_analyzed")),
        (&["cleanup", DB, "--yes"], None),
        (&["edit", DB, "payroll", "grade_cd", "--personal", "yes"], Some("analyzed")),
    ];
    for (erasure, state) in erasures {
        let database = shop(Engine::Sqlite);
        let (workspace, server) = with_model(&database, 1);
        workspace.ok(&["analyze", DB, "--all"]);
        let running = held(&workspace, &server, "payroll", 1);
        if state.is_none() {
            database.revoke("payroll");
        }
        workspace.ok(erasure);
        server.release();
        running.wait();
        assert_eq!(workspace.table("payroll")["state"].as_str(), state);
        assert!(workspace.files_holding(PAYROLL_VALUE).is_empty(), "{erasure:?}");
    }
}

#[test]
fn tables_altered_or_dropped_while_they_wait_do_not_fail() {
    let database = numbered_tables(Engine::Postgres, 3);
    let (workspace, server) = with_model(&database, 1);
    let running = held(&workspace, &server, "--all", 1);
    database.execute("ALTER TABLE t1 DROP COLUMN status_cd; DROP TABLE t2");
    server.release();
    assert_eq!(running.wait().code, Some(0));
    workspace.ok(&["check", DB, "--fail-on-change"]);
    assert_eq!(states(&workspace), ["analyzed", "analyzed"]);
}

#[test]
fn an_outage_stops_the_run_and_marks_no_table() {
    let database = numbered_tables(Engine::Postgres, 3);
    let (workspace, server) = with_model(&database, 1);
    let running = held(&workspace, &server, "--all", 1);
    let _outage = database.outage();
    server.release();
    assert_eq!(running.wait().code, Some(1));
    assert_eq!(states(&workspace), ["analyzed", "not_analyzed", "not_analyzed"]);
}
