use serde_json::{Value, json};
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::{release, shop};
use tablekeep_tests::servers::Trino;
use tablekeep_tests::workspace::{DB, column};

use crate::{connected, schema, sent_by, sql};

const CODES: &str =
    "SELECT n AS id, IF(n % 2 = 0, 'AA', 'BB') AS status_cd FROM UNNEST(sequence(1, 40)) t(n)";

#[test]
#[ignore = "needs scripts/trino"]
fn a_catalog_that_fails_changes_nothing_and_stops_no_other() {
    let (database, (own, owner)) =
        (shop(Engine::Trino), schema("memory", &format!("CREATE TABLE parcels AS {CODES}")));
    let (workspace, _) = connected(&format!("{},memory/{own}", database.name()), &[]);
    workspace.ok(&["analyze", DB, "orders", "parcels"]);
    workspace.ok(&[
        "verified",
        "add",
        DB,
        "total",
        "--sql",
        "SELECT sum(amt) FROM orders WHERE id < 9",
        "--pin",
    ]);
    let before = ["items", "orders"].map(|table| workspace.table(table));

    let outage = database.outage();
    owner.execute("INSERT INTO parcels VALUES (41, 'CC')");
    let check = workspace.run(&["check", DB, "--json"]);
    assert_eq!((check.code, &check.json()["verified"]), (Some(1), &json!(false)));
    assert!(
        check.stderr.contains(&format!("catalog \"{}\" could not be listed", database.name())),
        "{check:?}"
    );
    assert_eq!(workspace.table("parcels")["change_summary"], "1 value added to status_cd (CC)");
    assert_eq!(["items", "orders"].map(|table| workspace.table(table)), before);
    assert_eq!(workspace.json(&["verified", "show", DB, "total"])["reason"], Value::Null);
    assert!(workspace.run(&["tables", DB]).stderr.contains(database.name()));
    assert_eq!(sql(&workspace, "SELECT count(*) FROM parcels")["rows"], json!([[41]]));
    assert!(!workspace.fails(&["tool", "sql", DB, "SELECT 1 FROM orders"]).contains("dropped"));
    drop(outage);

    release(&database);
    assert_eq!(workspace.json(&["check", DB])["verified"], json!(true));
    assert_eq!(workspace.table("orders")["state"], "schema_changed");
}

#[test]
#[ignore = "needs scripts/trino"]
fn the_list_follows_the_access_rules() {
    let (own, _) = schema(
        "memory",
        "CREATE TABLE pay AS SELECT 7 AS dept, 9 AS amount; CREATE TABLE secret (x int); COMMENT ON TABLE pay IS 'Wages'",
    );
    let (workspace, user) = connected(&format!("memory/{own}"), &[]);
    Trino::set_hidden(&user, "secret", true);
    let hidden = json!([{ "name": "amount", "allow": false }]);
    Trino::set_rule(
        &json!({ "user": user, "table": "pay", "privileges": ["SELECT"], "columns": hidden }),
        true,
    );
    assert_eq!(column(&workspace.json(&["analyze", DB, "--all"]), "table"), ["pay"]);
    assert_eq!(column(&workspace.json(&["tool", "card", DB, "pay"])["columns"], "name"), ["dept"]);
    assert!(workspace.ok(&["tool", "card", DB, "pay"]).contains("Wages"));

    Trino::set_rule(&json!({ "user": user, "catalog": "system", "privileges": [] }), true);
    assert_eq!(sql(&workspace, "SELECT * FROM pay")["rows"], json!([[7]]));
}

#[test]
#[ignore = "needs scripts/trino"]
fn schemas_of_one_name_in_two_catalogs_stay_apart() {
    let catalogs = [(); 2].map(|()| Trino::new_catalog("memory", &[]));
    // The second catalog is named as the schema is.
    let own = &catalogs[1];
    for catalog in &catalogs {
        Trino::owner().within(catalog, own).execute(&format!(
            "CREATE SCHEMA {own}; CREATE TABLE customers AS SELECT n AS id FROM UNNEST(sequence(1, 9)) t(n);
             CREATE TABLE orders AS SELECT 100 + n AS id, 1 + n % 9 AS customer_id FROM UNNEST(sequence(1, 30)) t(n)"
        ));
    }
    Trino::owner().execute(&format!("CREATE TABLE {own}.default.payroll AS SELECT 1 AS grade"));
    let (workspace, _) = connected(&catalogs.join(","), &[]);
    workspace.ok(&["analyze", DB, "--all"]);
    for catalog in &catalogs {
        let joins = &workspace.json(&["tool", "card", DB, &format!("{catalog}.{own}.orders")])["joins"];
        assert_eq!(
            (column(joins, "catalog"), column(joins, "table")),
            (vec![catalog.clone()], vec!["customers".into()])
        );
    }
    assert!(
        workspace
            .fails(&["tool", "sql", DB, &format!("SELECT 1 FROM {own}.orders")])
            .contains("more than one")
    );
    let summary = workspace.ok(&["summary", DB, "--rebuild"]);
    assert!(catalogs.iter().all(|catalog| summary.contains(&format!("Schema {catalog}.{own}"))), "{summary}");

    let reach = |role: &str, pattern: String| -> Value {
        workspace.ok(&["role", "add", role, "--allow", &format!("{DB}/{pattern}")]);
        workspace.json(&["tool", "tables", DB, "--role", role])
    };
    assert_eq!(column(&reach("schema", format!("{own}.*")), "schema"), vec![own.clone(); 4]);
    assert_eq!(column(&reach("catalog", format!("{own}.*.*")), "catalog"), vec![own.clone(); 3]);
}

#[test]
#[ignore = "needs scripts/trino"]
fn a_check_of_500_unchanged_tables_sends_two_statements_a_catalog() {
    let (own, owner) =
        schema("memory", &format!("CREATE TABLE coded AS {CODES}; CREATE VIEW shown AS SELECT * FROM coded"));
    (2..500)
        .for_each(|number| owner.execute(&format!("CREATE TABLE t{number} (id bigint, status_cd varchar)")));
    let (workspace, user) = connected(&format!("memory/{own},tpch/tiny"), &[]);
    workspace.ok(&["analyze", DB, "coded", "shown", "t2", "t3", "nation"]);
    workspace.ok(&["verified", "add", DB, "codes", "--sql", "SELECT count(*) FROM coded", "--pin"]);
    let check = || sent_by(&user, || drop(workspace.ok(&["check", DB, "--quick"])));
    assert_eq!((check().len(), workspace.states().len()), (4, 508));

    owner.execute("INSERT INTO coded VALUES (41, 'CC'); ALTER TABLE t2 RENAME TO t500");
    assert_eq!(check().len(), 4, "the rows wait for tomorrow");
    assert_eq!(
        [&workspace.table("coded")["state"], &workspace.table("t2")["state"]],
        ["analyzed", "unavailable"]
    );
    workspace.ok(&["connection", "edit", DB, "--values-interval", "1s"]);
    std::thread::sleep(std::time::Duration::from_secs(1));
    assert_eq!(workspace.summary_after_quick_check("coded"), "1 value added to status_cd (CC)");
    let reason = workspace.json(&["verified", "show", DB, "codes"])["reason"].to_string();
    assert!(reason.contains("was 40 and is now 41"), "{reason}");
}

#[test]
#[ignore = "needs scripts/trino"]
fn a_scan_that_fails_is_not_paid_for_again_at_each_check() {
    let view = "CREATE VIEW shown AS SELECT * FROM coded WHERE 1 / (41 - id) >= 0";
    let (own, owner) = schema("memory", &format!("CREATE TABLE coded AS {CODES}; {view}"));
    let (workspace, user) = connected(&format!("memory/{own}"), &["--values-interval", "1s"]);
    workspace.ok(&["analyze", DB, "--all"]);
    owner.execute("INSERT INTO coded VALUES (41, 'CC')");
    assert_eq!(column(&workspace.json(&["check", DB])["unread"], "table"), ["shown"]);
    workspace.ok(&["connection", "edit", DB, "--values-interval", "1d"]);
    assert_eq!(sent_by(&user, || drop(workspace.ok(&["check", DB, "--quick"]))).len(), 2);
}
