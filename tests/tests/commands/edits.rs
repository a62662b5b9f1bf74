use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::on_each_engine;
use tablekeep_tests::workspace::{DB, Workspace};

use tablekeep_tests::fixtures::{PAYROLL_VALUE, shop};

on_each_engine!(edits_survive_reanalysis_and_renames, a_personal_column_stays_so_under_a_harmless_name);

fn a_personal_column_stays_so_under_a_harmless_name(engine: Engine) {
    let database = shop(engine);
    let workspace = Workspace::analyzed(&database);
    database.execute("ALTER TABLE payroll RENAME COLUMN salary TO x1");
    for _ in 0..2 {
        workspace.ok(&["analyze", DB, "payroll", "--fresh"]);
        assert!(workspace.files_holding("76540").is_empty());
    }
}

#[test]
fn values_that_an_analysis_finds_personal_leave_the_history_too() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    database.execute("UPDATE items SET kind_cd = iif(id % 2, 'Maria Okafor', 'John Moyo')");
    workspace.ok(&["check", DB]);
    workspace.ok(&["analyze", DB, "items"]);
    assert!(workspace.files_holding("Okafor").is_empty());
}

fn edits_survive_reanalysis_and_renames(engine: Engine) {
    let database = shop(engine);
    let workspace = Workspace::analyzed(&database);
    workspace.ok(&["edit", DB, "items", "--description", "What we ship"]);
    workspace.ok(&["edit", DB, "items", "weight", "--description", "In grams"]);
    workspace.ok(&["edit", DB, "items", "KIND_CD", "--personal", "yes"]);
    database.execute(
        "ALTER TABLE items RENAME COLUMN weight TO mass; ALTER TABLE items RENAME COLUMN kind_cd TO sort_cd",
    );
    if engine == Engine::Postgres {
        database.execute("ALTER TABLE items ALTER mass TYPE text");
    }
    workspace.ok(&["analyze", DB, "items", "--fresh"]);
    let card = workspace.ok(&["tool", "card", DB, "items"]);
    assert!(card.contains("What we ship"), "{card}");
    assert!(card.lines().any(|line| line.contains("mass") && line.contains("In grams")), "{card}");
    assert!(workspace.files_holding("BOX").is_empty());
}

#[test]
fn flagging_a_column_personal_erases_its_values_at_once() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    assert!(workspace.files_holding("76540").is_empty(), "pay is personal from the start");
    database.execute(&format!("INSERT INTO payroll VALUES (99, '{PAYROLL_VALUE}9', 1)"));
    workspace.ok(&["check", DB]);
    workspace.ok(&["edit", DB, "payroll", "grade_cd", "--personal", "yes"]);
    assert!(workspace.files_holding(PAYROLL_VALUE).is_empty());
    workspace.ok(&["check", DB, "--fail-on-change"]);
    assert!(workspace.files_holding(PAYROLL_VALUE).is_empty());
}

#[test]
fn a_column_can_be_flagged_before_it_is_ever_read() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::connected(&database);
    assert!(
        workspace
            .fails(&["edit", DB, "payroll", "grde", "--personal", "yes"])
            .contains("id, grade_cd, salary")
    );
    workspace.ok(&["edit", DB, "payroll", "grade_cd", "--personal", "yes"]);
    workspace.ok(&["analyze", DB, "--all"]);
    assert!(workspace.files_holding(PAYROLL_VALUE).is_empty());
}

#[test]
fn taking_back_not_personal_hides_the_values_again() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    assert_eq!(
        workspace.json(&["edit", DB, "payroll", "salary", "--personal", "no"])["needs_analysis"],
        true
    );
    workspace.ok(&["analyze", DB, "payroll"]);
    assert!(workspace.ok(&["tool", "card", DB, "payroll"]).contains("76540"));
    workspace.ok(&["edit", DB, "payroll", "salary", "--personal", "auto"]);
    assert!(workspace.files_holding("76540").is_empty());
}

#[test]
fn the_code_flag_decides_what_checks_watch() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    workspace.ok(&["edit", DB, "items", "weight", "--code", "yes"]);
    workspace.ok(&["analyze", DB, "items"]);
    database.execute("INSERT INTO items VALUES (500, 3, 'CAN')");
    workspace.ok(&["check", DB]);
    workspace.ok(&["edit", DB, "items", "kind_cd", "--code", "no"]);
    for _ in 0..2 {
        assert_eq!(
            workspace.table("items")["changes"],
            json!([{"kind": "values_added", "column": "weight", "values": ["3"]}])
        );
        workspace.ok(&["check", DB]);
    }
}
