use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::on_each_engine;
use tablekeep_tests::workspace::{DB, Workspace, column};

use tablekeep_tests::fixtures::{PAYROLL_VALUE, release, shop};

on_each_engine!(a_release_from_first_analysis_to_cleanup);

fn a_release_from_first_analysis_to_cleanup(engine: Engine) {
    let database = shop(engine);
    let workspace = Workspace::connected(&database);
    let states = || workspace.states().into_values().collect::<Vec<_>>();
    let usable = || column(&workspace.json(&["tool", "tables", DB]), "table");
    assert_eq!(states(), ["not_analyzed"; 3]);
    assert!(usable().is_empty());

    assert_eq!(column(&workspace.json(&["analyze", DB, "--all"]), "state"), ["analyzed"; 3]);
    let card = workspace.json(&["tool", "card", DB, "orders"]);
    assert_eq!(card["schema"], json!((engine == Engine::Postgres).then_some("public")));
    assert_eq!(card["columns"][2]["code_values"], json!(["A", "C", "S"]));
    assert_eq!(card["columns"][1]["code_values"], json!(null));

    database.execute(
        "INSERT INTO orders VALUES (501, 99999, 'A', 'new'); DELETE FROM items WHERE kind_cd = 'BAG'",
    );
    workspace.ok(&["check", DB, "--fail-on-change"]);
    assert_eq!(states(), ["analyzed"; 3]);

    release(&database);
    let check = workspace.run(&["check", DB, "--fail-on-change", "--json"]);
    assert_eq!(check.code, Some(3));
    assert_eq!(column(&check.json()["tables"], "state"), ["analyzed", "schema_changed", "analyzed"]);
    let summary = "1 column added (RETURN_YN); 1 value added to STATUS_CODE (R)";
    let orders = workspace.table("orders");
    assert_eq!(orders["change_summary"], summary);
    assert_eq!(orders["changes"][0]["kind"], "column_added");
    assert_eq!(
        orders["changes"][1],
        json!({"kind": "values_added", "column": "STATUS_CODE", "values": ["R"]})
    );
    assert!(workspace.ok(&["tool", "card", DB, "orders"]).contains(summary));

    let before = workspace.json(&["tables", DB]);
    let outage = database.outage();
    let check = workspace.run(&["check", DB, "--json"]);
    assert_eq!((check.code, &check.json()["verified"]), (Some(1), &json!(false)));
    assert!(
        check.stderr.contains("could not be verified") && check.stderr.contains("last verified"),
        "{check:?}"
    );
    assert_eq!(workspace.json(&["tables", DB]), before);
    drop(outage);

    ["items", "orders", "payroll"].iter().for_each(|table| database.revoke(table));
    assert!(workspace.fails(&["check", DB]).contains("listed no table"));
    assert_eq!(workspace.json(&["tables", DB]), before);
    ["items", "orders", "payroll"].iter().for_each(|table| database.grant(table));

    assert_eq!(column(&workspace.json(&["analyze", DB, "--needing-action"]), "table"), ["orders"]);
    workspace.ok(&["check", DB, "--fail-on-change"]);
    assert_eq!(workspace.table("orders")["change_summary"], json!(null));

    let payroll = workspace.table("payroll");
    database.revoke("payroll");
    workspace.ok(&["check", DB, "--quick"]);
    assert_eq!(workspace.table("payroll")["state"], "unavailable");
    assert_eq!(usable(), ["items", "orders"]);
    let never_existed = workspace.fails(&["tool", "card", DB, "absent"]).replace("absent", "payroll");
    assert_eq!(workspace.fails(&["tool", "card", DB, "payroll"]), never_existed);
    database.grant("payroll");
    workspace.ok(&["check", DB, "--quick"]);
    assert_eq!(workspace.table("payroll"), payroll);

    database.execute(&format!("INSERT INTO payroll VALUES (99, '{PAYROLL_VALUE}9', 1)"));
    workspace.ok(&["check", DB]);
    database.revoke("payroll");
    assert!(!workspace.files_holding(PAYROLL_VALUE).is_empty());
    workspace.ok(&["cleanup", DB, "--yes"]);
    assert_eq!(states(), ["analyzed"; 2]);
    assert!(workspace.files_holding(PAYROLL_VALUE).is_empty());

    let history = workspace.json(&["changes", DB]);
    let of_orders = history.as_array().unwrap().iter().filter(|entry| entry["table"] == "orders");
    let of_orders: Vec<_> =
        of_orders.map(|entry| (entry["state"].as_str().unwrap(), entry["change_summary"].as_str())).collect();
    assert_eq!(
        of_orders,
        [("analyzed", None), ("schema_changed", Some(summary)), ("analyzed", None), ("not_analyzed", None)]
    );
}

#[test]
fn the_demo_tells_the_story_and_can_be_repeated() {
    let workspace = Workspace::new();
    for _ in 0..2 {
        let story = workspace.ok(&["demo"]);
        assert!(story.contains("1 column added (RETURN_YN); 1 value added to STATUS_CODE (R)"), "{story}");
    }
    let tables = workspace.json(&["demo"]);
    let unavailable = tables.as_array().unwrap().iter().filter(|table| table["state"] != "analyzed");
    assert_eq!(unavailable.map(|table| &table["table"]).collect::<Vec<_>>(), ["PAYROLL"]);
    assert_eq!(column(&workspace.json(&["connection", "list"]), "name"), ["shop"]);
}

#[test]
fn the_demo_leaves_a_real_connection_named_shop_alone() {
    let (database, workspace) = (shop(Engine::Sqlite), Workspace::new());
    workspace.ok(&["connection", "add", "shop", &database.url()]);
    workspace.ok(&["demo"]);
    assert_eq!(column(&workspace.json(&["tables", "shop"]), "table"), ["items", "orders", "payroll"]);
}

#[test]
fn the_history_says_that_a_table_came_back_or_was_cleaned_up() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let latest_after = |sql: &str, command: &[&str]| {
        database.execute(sql);
        workspace.ok(&["check", DB]);
        workspace.ok(command);
        let history = workspace.json(&["changes", DB]);
        history.as_array().unwrap().iter().find(|entry| entry["table"] == "payroll").unwrap()["note"].clone()
    };
    assert!(latest_after("ALTER TABLE payroll RENAME TO away", &["tables", DB]).is_null());
    assert_eq!(latest_after("ALTER TABLE away RENAME TO payroll", &["tables", DB]), "Available again");
    let cleaned = latest_after("DROP TABLE payroll", &["cleanup", DB, "--yes"]);
    assert!(cleaned.as_str().unwrap().starts_with("Cleaned up"));
}
