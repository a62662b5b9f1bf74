//! Verified questions: saving them, their states, their pins, and what a model gets of them.

mod business;
mod examples;
mod import;
mod pins;
mod saving;
mod states;

use serde_json::Value;
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::{fill_shop, rows};
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::{DB, Workspace, column};

const TOTAL: &str = "SELECT sum(amt) AS total FROM orders WHERE id <= 100";
const WEIGHT: &str = "SELECT sum(weight) FROM items";

/// The shop, with `customers`.
fn shop(engine: Engine) -> (TestDatabase, Workspace) {
    let database = TestDatabase::new(engine);
    fill_shop(&database);
    database.execute(&format!(
        "CREATE TABLE customers (id integer PRIMARY KEY, email varchar(60), tier_cd varchar(8));
         INSERT INTO customers VALUES {}",
        rows(60, |n| format!("{n}, 'buyer{n}@example.com', '{}'", ["GOLD", "PLAIN"][n % 2])),
    ));
    let workspace = Workspace::analyzed(&database);
    (database, workspace)
}

/// Returns its id.
#[track_caller]
fn add(workspace: &Workspace, question: &str, sql: &str) -> String {
    workspace.json(&["verified", "add", DB, question, "--sql", sql])["id"].to_string()
}

#[track_caller]
fn row(workspace: &Workspace, question: &str) -> Value {
    workspace.json(&["verified", "show", DB, question])
}

/// The broken questions and those that need review, as in "a, b | c".
#[track_caller]
fn doubted(workspace: &Workspace) -> String {
    let rows = workspace.json(&["verified", "list", DB]);
    let [broken, affected] = ["broken", "needs_review"].map(|state| {
        let own = rows.as_array().unwrap().iter().filter(|row| row["state"] == state);
        own.map(|row| row["question"].as_str().unwrap()).collect::<Vec<_>>().join(", ")
    });
    format!("{broken} | {affected}").trim().to_owned()
}

/// The same after a check, whose report and exit status have to agree.
#[track_caller]
fn checked(workspace: &Workspace) -> String {
    let ran = workspace.run(&["check", DB, "--fail-on-break", "--json"]);
    let (report, rows) = (ran.json(), workspace.json(&["verified", "list", DB]));
    for (field, state) in [("broken", "broken"), ("affected", "needs_review")] {
        let texts = |list: &Value, key: &str, wanted: &str, name: &str| {
            let own = list.as_array().unwrap().iter().filter(|row| row[key] == wanted);
            let mut texts: Vec<_> = own.map(|row| format!("{} {}", row[name], row["reason"])).collect();
            texts.sort();
            texts
        };
        assert_eq!(
            texts(&report[field], "kind", "question", "name"),
            texts(&rows, "state", state, "question")
        );
    }
    assert_eq!(ran.code, Some(if report["broken"][0].is_null() { 0 } else { 3 }), "{ran:?}");
    doubted(workspace)
}

#[track_caller]
fn examples(workspace: &Workspace, text: &str, more: &[&str]) -> Vec<String> {
    column(&workspace.json(&[&["tool", "search", DB, text], more].concat())["verified"], "question")
}
