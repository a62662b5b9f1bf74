use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::shop;
use tablekeep_tests::workspace::{DB, Workspace};

use crate::webhook::Webhook;

#[test]
fn alerts_name_the_questions_and_hold_no_figure() {
    let database = shop(Engine::Sqlite);
    let mut workspace = Workspace::analyzed(&database);
    let webhook = Webhook::added(&mut workspace, "HOOK", &[]);
    workspace.ok(&[
        "verified",
        "add",
        DB,
        "Early total?",
        "--sql",
        "SELECT sum(amt) FROM orders WHERE id <= 100",
        "--pin",
    ]);
    workspace.ok(&[
        "verified",
        "add",
        DB,
        "Weight for buyer7@example.com?",
        "--sql",
        "SELECT sum(weight) FROM items",
    ]);
    let told = || {
        workspace.ok(&["check", DB]);
        serde_json::Value::from(webhook.take()).to_string()
    };
    database.execute("UPDATE orders SET amt = 38 WHERE id = 1");
    let message = told();
    assert!(
        message.contains("orders: a pinned result moved") && message.contains("Early total?"),
        "{message}"
    );
    assert!(!message.contains("18685"), "{message}");
    database.execute("UPDATE orders SET amt = 39 WHERE id = 1");
    assert_eq!(told(), "[]");

    database.execute("ALTER TABLE items DROP COLUMN weight");
    let message = told();
    assert!(message.contains("1 definition broken") && message.contains("It uses items.weight"), "{message}");
    assert!(!message.contains("buyer7"), "{message}");
}
