use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::numbered_tables;
use tablekeep_tests::workspace::{DB, Workspace, binary};

/// No file can grow past `blocks` of 512 bytes, which needs no privileges, unlike a small file system.
fn run_with_room(workspace: &Workspace, blocks: u32, arguments: &[&str]) -> std::process::Output {
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &format!(r#"trap '' XFSZ; ulimit -f {blocks}; exec "$@""#), "sh"]).arg(binary());
    shell.arg("--home").arg(workspace.home()).args(arguments).output().unwrap()
}

#[test]
fn running_out_of_room_loses_nothing_and_marks_no_table() {
    let database = numbered_tables(Engine::Sqlite, 120);
    let workspace = Workspace::connected(&database);
    workspace.ok(&["analyze", DB, "t0"]);
    let mut kept = 1;
    for blocks in [0, 64, 128, 256, 400] {
        let ran = run_with_room(&workspace, blocks, &["analyze", DB, "--needing-action"]);
        let message = String::from_utf8_lossy(&ran.stderr);
        assert!(ran.status.code() == Some(1) && message.contains("space"), "{blocks}: {message}");
        let states = workspace.states();
        assert!(
            states.values().all(|state| state == "analyzed" || state == "not_analyzed"),
            "{blocks}: {states:?}"
        );
        let analyzed = states.values().filter(|state| *state == "analyzed").count();
        assert!(analyzed >= std::mem::replace(&mut kept, analyzed));
    }
    workspace.ok(&["analyze", DB, "--needing-action"]);
    workspace.ok(&["check", DB, "--fail-on-change"]);
    workspace.ok(&["doctor"]);
}
