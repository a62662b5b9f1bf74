use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::workspace::{DB, Workspace};

use tablekeep_tests::fixtures::shop;

#[test]
fn wrong_usage_exits_with_2() {
    let workspace = Workspace::new();
    for arguments in [
        &["analyze", DB][..],
        &["analyze", DB, "t", "--all"],
        &["connection", "add", DB, "x", "--interval", "5"],
        &["nope"],
    ] {
        let ran = workspace.run(arguments);
        assert_eq!((ran.code, ran.stdout.as_str()), (Some(2), ""), "{arguments:?}");
    }
}

#[test]
fn json_and_home_are_accepted_anywhere() {
    let workspace = Workspace::new();
    let other = workspace.scratch("other/nested");
    let ran = workspace.run(&["--json", "connection", "--home", other.to_str().unwrap(), "list"]);
    assert_eq!(ran.json(), json!([]));
    assert!(other.join("organization.db").exists() && !workspace.home().exists());
}

#[test]
fn text_from_a_database_cannot_command_the_terminal() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    database
        .execute("CREATE TABLE \"a\u{1b}[2Jb\" (id integer); INSERT INTO items VALUES (500, 1, '\u{1b}[1m')");
    for arguments in [&["check", DB][..], &["changes", DB], &["tool", "card", DB, "items"]] {
        assert!(!workspace.ok(arguments).contains('\u{1b}'), "{arguments:?}");
    }
}

#[test]
fn several_processes_can_create_a_workspace_at_once() {
    let workspace = Workspace::new();
    let started: Vec<_> = (0..8).map(|_| workspace.spawn(&["connection", "list"])).collect();
    for ran in started.into_iter().map(|running| running.wait()) {
        assert_eq!(ran.code, Some(0), "{ran:?}");
    }
}
