use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::workspace::{DB, Workspace, column};

use crate::{TOTAL, WEIGHT, add, checked, row, shop};

#[test]
fn what_the_guard_or_the_server_refuses_is_never_saved() {
    let (_database, workspace) = shop(Engine::Sqlite);
    workspace.ok(&[
        "glossary",
        "add",
        "mine",
        "--definition=x",
        "--formula=sum(amt)",
        "--link=db/orders",
        "--personal",
    ]);
    let id = add(&workspace, "Total?", TOTAL);
    for sql in [
        "DELETE FROM orders",
        "SELECT 1; SELECT 2",
        "SELECT * FROM nowhere",
        "SELECT nothing_like_it FROM orders",
        "SELECT load_extension('x')",
        "SELECT TERM('mine') FROM orders",
        " ",
    ] {
        workspace.fails(&["verified", "add", DB, "Bad?", "--sql", sql]);
        workspace.fails(&["verified", "edit", DB, &id, "--sql", sql]);
    }
    workspace.fails(&["verified", "add", DB, " ? ", "--sql", TOTAL]);
    let again = workspace.fails(&["verified", "add", DB, " total ", "--sql", WEIGHT]);
    assert!(again.contains(&format!("question {id} already")), "{again}");
    assert_eq!(column(&workspace.json(&["verified", "list", DB]), "sql"), [TOTAL]);
}

#[test]
fn a_save_shows_the_warnings_and_is_signed_and_logged() {
    let (_database, workspace) = shop(Engine::Sqlite);
    let typo = "SELECT count(*) FROM orders WHERE status_code = 'ZZ'";
    let ran = workspace.run(&["verified", "add", DB, "Open orders?", "--sql", typo]);
    assert!(ran.code == Some(0) && ran.stderr.contains("warning:") && ran.stderr.contains("ZZ"), "{ran:?}");
    workspace.ok(&["verified", "edit", DB, "open orders", "--sql", &typo.replace("ZZ", "A")]);
    workspace.ok(&["verified", "approve", DB, "Open orders?"]);
    let saved = row(&workspace, "Open orders?");
    assert_eq!((&saved["state"], &saved["reason"]), (&json!("verified"), &json!(null)));
    workspace.fails(&["verified", "remove", DB, "Open orders?", "999"]);
    workspace.ok(&["verified", "remove", DB, "Open orders?"]);
    add(&workspace, "Tier of one?", "SELECT tier_cd FROM customers WHERE email = 'buyer7@example.com'");

    let audit = workspace.json(&["audit"]);
    assert_eq!(column(&audit, "action"), ["add", "delete", "approve", "edit", "add"]);
    assert_eq!(
        (&audit[3]["subject"], &audit[3]["before"]["formula"]),
        (&json!("db/Open orders?"), &json!(typo))
    );
    assert_eq!((&saved["approved_by"], &saved["approved_at"]), (&audit[2]["actor"], &audit[2]["at"]));
    assert!(!audit.to_string().contains("buyer7"), "the log cannot be erased");
}

#[test]
fn a_question_on_a_column_that_no_check_has_seen_is_sound() {
    let (database, workspace) = shop(Engine::Postgres);
    add(&workspace, "old", TOTAL);
    database.execute("ALTER TABLE orders RENAME COLUMN amt TO net");
    add(&workspace, "new", "SELECT sum(net) FROM orders");
    assert_eq!(checked(&workspace), "old |");
    database.execute("ALTER TABLE orders DROP COLUMN net");
    assert_eq!(checked(&workspace), "old, new |");
}

#[test]
fn questions_are_in_a_backup_and_go_with_their_connection() {
    let (database, workspace) = shop(Engine::Sqlite);
    workspace.ok(&["verified", "add", DB, "Total?", "--sql", TOTAL, "--pin"]);
    let (backup, restored) = (workspace.scratch("backup.zip").display().to_string(), Workspace::new());
    workspace.ok(&["backup", &backup]);
    restored.ok(&["restore", &backup, "--yes"]);
    assert_eq!(restored.json(&["verified", "list", DB]), workspace.json(&["verified", "list", DB]));
    database.execute("UPDATE orders SET amt = 38 WHERE id = 1");
    assert_eq!(checked(&restored), "| Total?");

    assert!(!workspace.files_holding("186850").is_empty());
    workspace.ok(&["connection", "remove", DB, "--yes"]);
    assert!(workspace.files_holding("186850").is_empty());
    workspace.ok(&["connection", "add", DB, &database.url()]);
    assert_eq!(workspace.json(&["verified", "list", DB]), json!([]));
}
