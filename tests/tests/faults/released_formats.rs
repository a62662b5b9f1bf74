//! Whatever was stored with a released version opens, whole, in this one.

use std::path::Path;

use serde_json::Value;
use tablekeep_tests::workspace::Workspace;

fn schema(workspace: &Workspace, file: &str) -> Vec<String> {
    let store = rusqlite::Connection::open(workspace.home().join(file)).unwrap();
    let mut objects = store.prepare("SELECT sql FROM sqlite_schema WHERE sql NOTNULL ORDER BY name").unwrap();
    objects.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// A later version may add fields, and lines to a card's text.
fn holds(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) => {
            expected.iter().all(|(key, value)| actual.get(key).is_some_and(|own| holds(own, value)))
        }
        (Value::Array(actual), Value::Array(expected)) => {
            actual.len() == expected.len()
                && actual.iter().zip(expected).all(|(own, value)| holds(own, value))
        }
        (Value::String(actual), Value::String(expected)) if expected.contains('\n') => {
            let mut lines = actual.lines();
            expected.lines().all(|line| lines.any(|own| own == line))
        }
        _ => actual == expected,
    }
}

#[test]
fn every_released_format_opens_whole() {
    let stores = Path::new(env!("CARGO_MANIFEST_DIR")).join("stores");
    let backups = std::fs::read_dir(stores).unwrap().map(|entry| entry.unwrap().path());
    let backups: Vec<_> = backups.filter(|path| path.extension().is_some_and(|kind| kind == "zip")).collect();
    assert!(!backups.is_empty());
    let fresh = Workspace::new();
    fresh.ok(&["connection", "list"]);
    for backup in backups {
        let workspace = Workspace::new();
        workspace.ok(&["restore", backup.to_str().unwrap(), "--yes"]);
        let answers: Value =
            serde_json::from_slice(&std::fs::read(backup.with_extension("json")).unwrap()).unwrap();
        for (command, expected) in answers.as_object().unwrap() {
            let actual = workspace.json(&command.split(' ').collect::<Vec<_>>());
            assert!(holds(&actual, expected), "{backup:?}: {command}:\n{actual}\nnot\n{expected}");
        }
        for file in ["organization.db", "personal.db"] {
            assert_eq!(schema(&workspace, file), schema(&fresh, file), "{backup:?} lacks a migration");
        }
    }
}

fn released(file: &str) -> String {
    format!("{}/stores/{file}", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn a_publication_of_format_1_is_followed() {
    let analyst = Workspace::new();
    assert_eq!(analyst.json(&["follow", &released("format-1.tablekeep")])["tables"], 2);
    let card = analyst.ok(&["tool", "card", "shop", "orders"]);
    for part in ["One row per order", "With tax", "Shipped", "Test orders have id 1", "return_yn", "순매출"]
    {
        assert!(card.contains(part), "{card}");
    }
}

#[test]
fn a_publication_of_format_2_is_followed() {
    let analyst = Workspace::new();
    assert_eq!(analyst.json(&["follow", &released("format-2.tablekeep")])["tables"], 3);
    let card = analyst.ok(&["tool", "card", "shop", "orders"]);
    for part in ["Test orders have id 1", "amount changed scale", "순매출"] {
        assert!(card.contains(part), "{card}");
    }
    let questions = analyst.json(&["verified", "list", "shop"]);
    assert_eq!(questions[0]["question"], "How many of the first orders are there?");
}

#[test]
fn a_table_that_was_renamed_before_the_upgrade_is_recognized() {
    let workspace = Workspace::new();
    workspace.ok(&["restore", &released("format-1.zip"), "--yes"]);
    let source = workspace.scratch("shop.db");
    let create = "CREATE TABLE sales (id INTEGER, status_code TEXT, amount REAL, email TEXT, memo TEXT)";
    rusqlite::Connection::open(&source).unwrap().execute_batch(create).unwrap();
    workspace.ok(&["connection", "edit", "shop", source.to_str().unwrap()]);
    let offer = &workspace.json(&["rename", "list", "shop"])[0];
    let expected =
        serde_json::json!({"from": {"table": "orders"}, "descriptions": 2, "notes": 1, "terms": ["순매출"]});
    assert!(holds(offer, &expected), "{offer}");
}
