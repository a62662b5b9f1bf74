//! Tablekeep is killed at random moments.

use std::time::Instant;

use fastrand::Rng;
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::{PAYROLL_VALUE, fill_shop, numbered_tables, release};
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::{DB, Workspace, column};

/// Each of the five tests makes this many.
const KILLS: usize = 40;

/// Runs `command` to its end once, to learn how long it lives. Then kills it again and again within that span,
/// each time after `prepare`, and tells `verify` whether it had been acknowledged.
fn kill_repeatedly(
    workspace: &Workspace,
    command: &[&str],
    mut prepare: impl FnMut(usize),
    mut verify: impl FnMut(usize, bool),
) {
    prepare(0);
    let started = Instant::now();
    workspace.ok(command);
    let mut lifetime = started.elapsed();
    verify(0, true);
    let (mut rng, mut kills) = (Rng::with_seed(command.len() as u64), 0);
    for round in 1.. {
        prepare(round);
        let mut child = workspace.command(command).spawn().unwrap();
        let delay = lifetime.mul_f64(rng.f64());
        std::thread::sleep(delay);
        child.kill().unwrap();
        let ended = child.wait_with_output().unwrap();
        assert!(matches!(ended.status.code(), None | Some(0)), "{ended:?}");
        verify(round, ended.status.success());
        match ended.status.code() {
            None => kills += 1,
            // The first run was slowed by something else, so aim earlier.
            Some(_) => lifetime = (lifetime + delay) / 2,
        }
        if kills == KILLS {
            break;
        }
    }
    assert_eq!(workspace.run(&["doctor", "--json"]).json()[0]["health"], "ok");
}

fn analyzed() -> (TestDatabase, Workspace) {
    let database = numbered_tables(Engine::Sqlite, 30);
    fill_shop(&database);
    let workspace = Workspace::analyzed(&database);
    (database, workspace)
}

#[test]
fn during_checks() {
    let (database, workspace) = analyzed();
    release(&database);
    let prepare = |round| database.execute(&format!("ALTER TABLE items ADD COLUMN c{round} integer"));
    kill_repeatedly(&workspace, &["check", DB], prepare, |round, acknowledged| {
        let tables = workspace.json(&["tables", DB]);
        let marked: Vec<_> =
            tables.as_array().unwrap().iter().filter(|table| table["state"] != "analyzed").collect();
        assert_eq!(marked.iter().map(|table| &table["table"]).collect::<Vec<_>>(), ["items", "orders"]);
        assert!(!acknowledged || marked[0]["changes"].as_array().unwrap().len() == round + 1);
        let history = workspace.json(&["changes", DB]);
        let latest = history.as_array().unwrap().iter().find(|entry| entry["table"] == "items").unwrap();
        assert_eq!(latest["changes"], marked[0]["changes"], "a change commits with its history");
    });
}

#[test]
fn during_analyses() {
    let (_database, workspace) = analyzed();
    let prepare = |_| drop(workspace.ok(&["reset", DB, "items", "t9", "--yes"]));
    kill_repeatedly(&workspace, &["analyze", DB, "--all"], prepare, |_, acknowledged| {
        for (table, state) in workspace.states() {
            let was_reset = table == "items" || table == "t9";
            assert!(
                state == "analyzed" || (state == "not_analyzed" && was_reset && !acknowledged),
                "{table}: {state}"
            );
        }
    });
    workspace.ok(&["analyze", DB, "--needing-action"]);
    workspace.ok(&["check", DB, "--fail-on-change"]);
}

#[test]
fn during_imports() {
    let workspace = Workspace::new();
    let prepare = |round| {
        let rows: String = (0..25).map(|n| format!("term {round} number {n},Definition {n}\n")).collect();
        std::fs::write(workspace.scratch("terms.csv"), format!("term,definition\n{rows}")).unwrap();
    };
    let mut terms = 0;
    kill_repeatedly(
        &workspace,
        &["glossary", "import", "terms.csv", "--approve"],
        prepare,
        |_, acknowledged| {
            let now = workspace.json(&["glossary", "list"]).as_array().unwrap().len();
            assert!(now == terms + 25 || (now == terms && !acknowledged), "all rows or none");
            terms = now;
        },
    );
    assert_eq!(workspace.json(&["audit"]).as_array().unwrap().len(), terms);
}

#[test]
fn during_cleanup() {
    let (database, workspace) = analyzed();
    let prepare = |round| {
        if round > 0 {
            database.grant("payroll");
            workspace.ok(&["analyze", DB, "payroll"]);
        }
        database.revoke("payroll");
    };
    kill_repeatedly(&workspace, &["cleanup", DB, "--yes"], prepare, |_, acknowledged| {
        let mut states = workspace.states();
        match states.remove("payroll") {
            Some(_) => assert!(!acknowledged),
            None => {
                assert!(workspace.files_holding(PAYROLL_VALUE).is_empty(), "the next start finishes erasing")
            }
        }
        assert!(states.len() == 32 && states.values().all(|state| state == "analyzed"));
    });
}

#[test]
fn during_publishing() {
    let ((_database, workspace), analyst) = (analyzed(), Workspace::new());
    workspace.ok(&["role", "add", "all", "--allow", "db/*"]);
    let file = workspace.scratch("cards.tablekeep");
    let file = file.to_str().unwrap();
    kill_repeatedly(
        &workspace,
        &["publish", "--role", "all", "--to", file],
        |_| {},
        |_, _| {
            analyst.ok(&["follow", file]);
            assert_eq!(column(&analyst.json(&["tables", DB]), "state"), ["analyzed"; 33]);
        },
    );
}
