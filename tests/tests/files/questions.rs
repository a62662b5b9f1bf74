use serde_json::{Value, json};
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::shop;
use tablekeep_tests::workspace::{DB, Workspace, column};

use crate::{Folder, add, audit};

const TOTAL: &str = "questions/total.yaml";
const APPROVED: &str = "approved_by: finance\napproved_at: 2020-02-03T09:30:00Z\n";

fn question(wording: &str, sql: &str, more: &str) -> String {
    format!("connection: db\nquestion: {wording}\nsql: {sql}\n{more}")
}

fn listed(workspace: &Workspace) -> Value {
    workspace.json(&["verified", "list", DB])
}

fn served(workspace: &Workspace, question: &str) -> Vec<String> {
    column(&workspace.json(&["tool", "search", DB, question])["verified"], "question")
}

#[test]
fn a_question_is_verified_only_once_it_has_run_and_keeps_its_approval() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::connected(&database);
    let folder = Folder::of(&[
        ("questions/a.yaml", &question("Gone total?", "SELECT SUM(gone) FROM orders", "")),
        (TOTAL, &question("Order total?", "SELECT SUM(amt) FROM orders", APPROVED)),
    ]);
    assert!(folder.apply(&workspace, &[])["warnings"][0].as_str().unwrap().starts_with("2 questions"));
    workspace.ok(&["analyze", DB, "items"]);
    assert_eq!(column(&listed(&workspace), "state"), ["needs_review"; 2]);
    assert!(served(&workspace, "Order total?").is_empty());
    workspace.ok(&["analyze", DB, "orders"]);
    let list = listed(&workspace);
    assert_eq!(column(&list, "state"), ["broken", "verified"]);
    assert_eq!(
        json!([list[1]["approved_by"], list[1]["approved_at"]]),
        json!(["finance", "2020-02-03T09:30:00Z"])
    );
    assert_eq!(served(&workspace, "Order total?"), ["Order total?"]);
    assert_eq!(workspace.run(&["check", DB, "--fail-on-break"]).code, Some(3));

    let log = audit(&workspace);
    assert!(folder.steps(&workspace, &["--prune"]).is_empty());
    assert_eq!((audit(&workspace), listed(&workspace)), (log, list));
    folder.remove("questions/a.yaml");
    folder.apply(&workspace, &["--prune"]);
    assert_eq!(workspace.run(&["check", DB, "--fail-on-break"]).code, Some(0));
}

#[test]
fn sql_that_the_guard_refuses_applies_nothing() {
    let database = shop(Engine::Sqlite);
    let (bare, analyzed) = (Workspace::new(), Workspace::analyzed(&database));
    for (workspace, sql) in [
        (&bare, "DELETE FROM orders"),
        (&analyzed, "SELECT 1; DROP TABLE orders"),
        (&analyzed, "SELECT load_extension('x') FROM orders"),
    ] {
        let folder = Folder::of(&[
            (TOTAL, &question("Total?", sql, "")),
            ("terms/a.yaml", "term: a\ndefinition: A.\n"),
        ]);
        let error = workspace.fails(&["apply", folder.path(), "--yes"]);
        assert!(error.contains("questions/total.yaml:3: ") && error.contains("not allowed"), "{error}");
        assert_eq!(audit(workspace), json!([]));
    }
}

#[test]
fn a_later_approval_answers_an_edited_term_but_accepts_no_moved_figure() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let folder = Folder::of(&[
        ("terms/sales.yaml", "term: sales\ndefinition: Old.\nformula: SUM(amt)\nlinks: [db/orders]\n"),
        (
            TOTAL,
            &question("Total?", "SELECT TERM('sales') FROM orders", &format!("pinned: true\n{APPROVED}")),
        ),
    ]);
    let state_after = |file: &str, old: &str, new: &str| {
        folder.edit(file, old, new);
        folder.apply(&workspace, &[]);
        listed(&workspace)[0]["state"].clone()
    };
    assert_eq!(state_after(TOTAL, "2020", "2021"), "verified");
    assert_eq!(state_after("terms/sales.yaml", "Old.", "New."), "needs_review");
    assert_eq!(state_after(TOTAL, "2021", "2022"), "verified");
    database.execute("UPDATE orders SET amt = amt + 1 WHERE id = 1");
    workspace.ok(&["check", DB]);
    assert_eq!(state_after(TOTAL, "2022", "2023"), "needs_review");
    assert_eq!(listed(&workspace)[0]["pin"]["rows"], json!([[743_700]]));

    folder.edit(TOTAL, "TERM('sales')", "SUM(gone)");
    let warnings = folder.apply(&workspace, &["--dry-run"])["warnings"].to_string();
    assert!(
        warnings.contains("approved_at stay") && warnings.contains("total.yaml:3: It looks broken"),
        "{warnings}"
    );
}

#[test]
fn a_question_that_quotes_a_personal_value_is_neither_exported_nor_pruned() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    add(&workspace, "churn", "Left.");
    workspace.ok(&[
        "verified",
        "add",
        DB,
        "Which?",
        "--sql",
        "SELECT id FROM orders WHERE note = 'parcel 7'",
    ]);
    let folder = Folder::exported(&workspace);
    workspace.ok(&["edit", DB, "orders", "note", "--personal", "yes"]);
    assert_eq!(workspace.json(&["export", folder.path()])["private"], 1);
    assert!(folder.texts().values().all(|text| !text.contains("parcel 7")));
    assert!(folder.steps(&workspace, &["--prune", "--yes"]).is_empty());
}

#[test]
fn rewording_keeps_doubts_and_pruning_spares_what_no_export_holds() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let add = |wording, sql, more: &[&str]| {
        workspace.ok(&[&["verified", "add", DB, wording, "--sql", sql], more].concat())
    };
    add("Total", "SELECT sum(amt) FROM orders", &["--pin"]);
    add("Open", "SELECT count(*) FROM orders WHERE status_code <> 'C'", &[]);
    add("Commented", "SELECT count(*) FROM orders -- for pat@example.com", &[]);
    add("Aliased", "SELECT count(*) AS \"pat@example.com\" FROM items", &[]);
    let folder = Folder::exported(&workspace);
    assert!(folder.texts().values().all(|text| !text.contains("pat@")));
    database.execute("UPDATE orders SET amt = amt + 1, status_code = 'Z' WHERE id <= 9");
    workspace.ok(&["check", DB]);
    let before = column(&listed(&workspace), "reason");
    folder.edit("questions/db/total.yaml", "question: Total", "question: The total");
    folder.edit("questions/db/open.yaml", "question: Open", "question: Still open");
    folder.apply(&workspace, &["--prune", "--yes"]);
    let after = listed(&workspace);
    assert_eq!(column(&after, "question"), ["The total", "Still open", "Commented", "Aliased"]);
    assert_eq!(column(&after, "state"), ["needs_review", "needs_review", "verified", "verified"]);
    assert_eq!(column(&after, "reason"), before);
}
