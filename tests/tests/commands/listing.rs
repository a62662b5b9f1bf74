use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::on_each_engine;
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::{DB, Workspace, column};

use tablekeep_tests::fixtures::shop;

on_each_engine!(a_table_with_no_card_is_forgotten, a_table_that_returns_different_is_marked_at_once);

fn usable(workspace: &Workspace) -> Vec<String> {
    column(&workspace.json(&["tool", "tables", DB]), "table")
}

fn a_table_with_no_card_is_forgotten(engine: Engine) {
    let database = shop(engine);
    let workspace = Workspace::analyzed(&database);
    database.execute("CREATE TABLE fresh (id integer); CREATE TABLE orders__dbt_tmp (id integer)");
    workspace.ok(&["check", DB]);
    assert_eq!(workspace.table("fresh")["state"], "not_analyzed");
    database.execute("DROP TABLE fresh");
    workspace.ok(&["check", DB]);
    assert_eq!(workspace.states().into_keys().collect::<Vec<_>>(), ["items", "orders", "payroll"]);
}

fn a_table_that_returns_different_is_marked_at_once(engine: Engine) {
    let database = shop(engine);
    let workspace = Workspace::analyzed(&database);
    database.execute("INSERT INTO items VALUES (500, 1, 'CAN'); ALTER TABLE items ADD COLUMN size integer");
    database.revoke("items");
    workspace.ok(&["check", DB]);
    database.grant("items");
    workspace.ok(&["connection", "enable", DB]);
    assert_eq!(
        workspace.table("items")["change_summary"],
        "1 column added (size); 1 value added to kind_cd (CAN)"
    );
}

#[test]
fn a_table_that_patterns_leave_out_keeps_its_card() {
    let database = shop(Engine::Postgres);
    let workspace = Workspace::analyzed(&database);
    let card = workspace.json(&["tool", "card", DB, "items"]);
    workspace.ok(&["connection", "edit", DB, "--include", "public.ord*"]);
    assert_eq!(usable(&workspace), ["orders"]);
    assert!(workspace.fails(&["analyze", DB, "items"]).contains("left out"));
    database.revoke("items");
    assert_eq!(workspace.json(&["cleanup", DB, "--yes"]), json!([]));
    database.grant("items");
    workspace.ok(&["connection", "edit", DB, "--include", "nothing-matches"]);
    workspace.ok(&["check", DB, "--fail-on-change"]);
    workspace.ok(&["connection", "edit", DB, "--include", ""]);
    assert_eq!(workspace.json(&["tool", "card", DB, "items"])["analyzed_at"], card["analyzed_at"]);
}

#[test]
fn a_connection_that_is_off_is_not_checked_and_offers_nothing() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    workspace.ok(&["connection", "disable", DB]);
    database.execute("DROP TABLE payroll");
    assert!(workspace.fails(&["check", DB]).contains("is off"));
    assert!(usable(&workspace).is_empty());
    assert_eq!(workspace.table("payroll")["state"], "analyzed");
    workspace.ok(&["connection", "enable", DB]);
    assert_eq!(usable(&workspace), ["items", "orders"]);
}

#[test]
fn a_role_sees_only_its_tables() {
    let database = shop(Engine::Postgres);
    let workspace = Workspace::analyzed(&database);
    workspace.ok(&["role", "add", "sales", "--allow", "db/ord*", "db/public.items"]);
    assert_eq!(
        column(&workspace.json(&["tool", "tables", DB, "--role", "sales"]), "table"),
        ["items", "orders"]
    );
    let refusal = |table| workspace.fails(&["tool", "card", DB, table, "--role", "sales"]).replace(table, "");
    assert_eq!(refusal("payroll"), refusal("absent"));
    assert!(workspace.fails(&["tool", "tables", DB, "--role", "typo"]).contains("no role"));
}

#[test]
fn a_revoked_column_loses_its_values_until_it_is_granted_again() {
    let database = shop(Engine::Postgres);
    let workspace = Workspace::analyzed(&database);
    let card = || {
        workspace.ok(&["check", DB, "--quick"]);
        workspace.ok(&["tool", "card", DB, "items"])
    };
    database.revoke("items");
    database.execute(&format!("GRANT SELECT (id, weight) ON items TO {}", database.reader()));
    assert!(!card().contains("BOX"));
    database.grant("items");
    assert!(card().contains("BOX"));
    assert_eq!(workspace.table("items")["state"], "analyzed");
}

#[test]
fn names_that_differ_in_case_or_schema_stay_apart() {
    let database = TestDatabase::new(Engine::Postgres);
    database.execute(
        r#"CREATE SCHEMA b; CREATE TABLE b.persons (b integer); CREATE TABLE persons (lower integer);
           CREATE TABLE "PERSONS" (upper integer)"#,
    );
    let workspace = Workspace::analyzed(&database);
    let first_column = |table| workspace.json(&["tool", "card", DB, table])["columns"][0]["name"].clone();
    assert_eq!(["PERSONS", "public.persons", "B.Persons"].map(first_column), ["upper", "lower", "b"]);
    assert!(workspace.fails(&["tool", "card", DB, "persons"]).contains("b.persons, public.persons"));
}
