use std::fs;

use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::{PAYROLL_VALUE, shop};
use tablekeep_tests::workspace::{DB, Workspace};

#[test]
fn a_newer_foreign_or_damaged_store_is_refused_untouched() {
    let database = shop(Engine::Sqlite);
    let pragma = |pragma: &'static str| {
        move |file: &std::path::Path| rusqlite::Connection::open(file).unwrap().execute_batch(pragma).unwrap()
    };
    type Spoil<'a> = &'a dyn Fn(&std::path::Path);
    let cases: [(Spoil, &str); 3] = [
        (&pragma("PRAGMA user_version = 999"), "newer version"),
        (&pragma("PRAGMA application_id = 7"), "not a Tablekeep file"),
        (&|file| fs::write(file, "not a database, ".repeat(500)).unwrap(), "damaged"),
    ];
    for (spoil, cause) in cases {
        for name in ["organization.db", "personal.db"] {
            let workspace = Workspace::analyzed(&database);
            let file = workspace.home().join(name);
            spoil(&file);
            let bytes = fs::read(&file).unwrap();
            assert!(workspace.fails(&["check", DB]).contains(cause), "{cause}");
            assert!(fs::read(&file).unwrap() == bytes);
        }
    }
}

#[test]
fn cleanup_removes_the_copy_that_an_upgrade_left() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    fs::copy(
        workspace.home().join("organization.db"),
        workspace.home().join("organization.before-upgrade.db"),
    )
    .unwrap();
    database.revoke("payroll");
    workspace.ok(&["cleanup", DB, "--yes"]);
    assert!(workspace.files_holding(PAYROLL_VALUE).is_empty());
}

#[test]
fn logs_hold_events_and_no_values() {
    let database = shop(Engine::Postgres);
    let workspace = Workspace::analyzed(&database);
    database.execute("INSERT INTO items VALUES (500, 1, 'NEWKIND')");
    workspace.ok(&["check", DB]);
    workspace.fails(&["tool", "sql", DB, "SELECT 'LITERAL', kind_cd::integer FROM items"]);
    let logs = fs::read_dir(workspace.home().join("logs")).unwrap();
    let text: String = logs.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    assert!(text.contains("analyzed") && text.contains("checked"), "{text}");
    assert!(
        [PAYROLL_VALUE, "NEWKIND", "LITERAL", "BAG", "SELECT"].iter().all(|value| !text.contains(value)),
        "{text}"
    );
}
