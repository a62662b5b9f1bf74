//! What changes break, in a database and in its staging copy, and the alerts that say so.

mod alerts;
mod impact;
mod overview;
mod questions;
mod staging;
mod webhook;

use serde_json::Value;
use tablekeep_tests::workspace::{DB, Workspace, column};

/// `tables` are parted by spaces.
fn define(workspace: &Workspace, term: &str, formula: &str, tables: &str) {
    let links: Vec<_> = tables.split_whitespace().map(|table| format!("--link={DB}/{table}")).collect();
    let mut arguments =
        vec!["glossary", "add", term, "--definition=A figure.", "--formula", formula, "--owner=Finance"];
    arguments.extend(links.iter().map(String::as_str));
    workspace.ok(&arguments);
}

/// The names of the broken terms and of the affected ones, as in "a, b | c". The exit status has to agree.
#[track_caller]
fn verdicts(workspace: &Workspace, more: &[&str]) -> (String, Value) {
    let ran = workspace.run(&[&["check", DB, "--fail-on-break", "--json"], more].concat());
    let report = ran.json();
    let [broken, affected] = ["broken", "affected"].map(|field| column(&report[field], "name").join(", "));
    assert_eq!(ran.code, Some(if broken.is_empty() { 0 } else { 3 }), "{ran:?}");
    (format!("{broken} | {affected}").trim().to_owned(), report)
}
