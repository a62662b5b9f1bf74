use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::{release, shop};
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::{DB, Workspace, column};

use crate::sql;

const MODELS: &str = "CREATE SCHEMA marts;
    CREATE TABLE marts.parcels AS SELECT n AS parcel_id, n % 200 + 1 AS order_id, ['red', 'big'] AS tags,
      {'email': 'p' || n || '@example.com', 'floor': n % 9} AS drop_off, {'width': n % 7, 'box': {'fee': 2}} AS size,
      ['q' || n || '@example.com'] AS x1, (n * 1.25)::decimal(9, 2) AS fee FROM range(1, 601) t(n);
    CREATE VIEW marts.grades AS FROM source.main.payroll SELECT * EXCLUDE (id) RENAME (salary AS x2)";

#[test]
fn a_dbt_project_from_first_analysis_to_a_follower() {
    let database = shop(Engine::Duckdb);
    database.execute(MODELS);
    let workspace = Workspace::analyzed(&database);
    assert_eq!(workspace.states().into_values().collect::<Vec<_>>(), ["analyzed"; 5]);
    let card = workspace.json(&["tool", "card", DB, "orders"]);
    assert_eq!(
        (&card["schema"], &card["columns"][2]["code_values"]),
        (&json!("main"), &json!(["A", "C", "S"]))
    );
    let parcels = workspace.ok(&["tool", "card", DB, "parcels"]);
    assert!(parcels.contains("orders.id"), "{parcels}");
    assert!(
        workspace.files_holding("@example.com").is_empty() && workspace.files_holding("7654001").is_empty()
    );

    let first = |text: &str| sql(&workspace, text)["rows"][0].clone();
    assert_eq!(
        first("FROM parcels ORDER BY parcel_id"),
        json!([1, 2, r#"["red","big"]"#, "[masked]", r#"{"width":1,"box":{"fee":2}}"#, "[masked]", "1.25"])
    );
    assert_eq!(
        first("SELECT size.width, drop_off.email, x1[1], p, unnest(tags) FROM parcels p WHERE parcel_id = 3"),
        json!([3, "[masked]", "[masked]", "[masked]", "red"])
    );
    assert_eq!(first("FROM grades ORDER BY x2"), json!(["ZQGRADE1", "[masked]"]));
    let spread = "SELECT b FROM (SELECT unnest({'a': 1, 'b': salary}), 1 FROM payroll) t(a, b)";
    assert!(!workspace.fails(&["tool", "sql", DB, spread]).contains("7654"));
    let error = workspace.fails(&["tool", "sql", DB, "SELECT drop_off.email::int FROM parcels"]);
    assert!(error.contains("withheld") && !error.contains("@example"), "{error}");

    let kinds = |text: &str| column(&sql(&workspace, text)["findings"], "kind");
    let joined = "FROM orders o JOIN parcels p ON p.order_id = o.id";
    assert_eq!(kinds(&format!("{joined} SELECT STATUS_CODE, sum(amt) GROUP BY ALL")), ["fan_out"]);
    let latest = "QUALIFY row_number() OVER (PARTITION BY order_id ORDER BY parcel_id DESC) = 1";
    for right in [
        format!("SELECT sum(amt) FROM orders o JOIN (FROM parcels {latest}) p ON p.order_id = o.id"),
        format!("SELECT sum(amt) FROM (SELECT amt {joined} {latest})"),
        format!("{joined} SELECT STATUS_CODE, sum(fee) GROUP BY ALL ORDER BY ALL"),
    ] {
        assert_eq!(kinds(&right), [""; 0], "{right}");
    }
    let unknown =
        sql(&workspace, "FROM orders SELECT count(*) WHERE STATUS_CODE = 'X'")["warnings"].to_string();
    assert!(unknown.contains("Its values are 'A', 'C', 'S'."), "{unknown}");
    let crossed = "SELECT sum(a.fee + b.fee + c.fee + d.fee) FROM parcels a, parcels b, parcels c, parcels d";
    assert!(workspace.fails(&["tool", "sql", DB, crossed]).contains("was not run"));

    let (formula, link) = ("SUM(amt) WHERE STATUS_CODE <> 'C'", format!("--link={DB}/orders"));
    workspace.ok(&[
        "glossary",
        "add",
        "kept amount",
        "--definition",
        "Not cancelled.",
        "--formula",
        formula,
        &link,
    ]);
    let result = sql(&workspace, "FROM orders SELECT TERM('kept amount')");
    let truth = &database.query("SELECT sum(amt) FROM orders WHERE STATUS_CODE <> 'C'")[0][0];
    assert_eq!(Some(result["rows"][0][0].to_string()), *truth);
    let link = format!("--link={DB}/marts.parcels");
    workspace.ok(&[
        "glossary",
        "add",
        "widest",
        "--definition",
        "Of all.",
        "--formula",
        "MAX(size.width + p.SIZE.box.fee)",
        &link,
    ]);
    assert_eq!(first("SELECT TERM('widest') FROM parcels, (SELECT {'width': 99} AS size)"), json!([8]));
    assert_eq!(workspace.json(&["glossary", "list"])[1]["problems"], json!([]));

    workspace.ok(&["check", DB, "--fail-on-change"]);
    release(&database);
    assert_eq!(workspace.run(&["check", DB, "--fail-on-change"]).code, Some(3));
    let summary = "1 column added (RETURN_YN); 1 value added to STATUS_CODE (R)";
    assert_eq!(workspace.table("orders")["change_summary"], summary);

    let analyst = workspace.follower_as("analyst", "orders");
    analyst.ok(&["login", DB]);
    assert_eq!(sql(&analyst, "FROM orders SELECT count(*)")["rows"], json!([[201]]));
    assert!(analyst.fails(&["tool", "sql", DB, "FROM payroll"]).contains("no table named"));
}

#[test]
fn a_found_key_stands_for_a_declared_one_and_hides_no_second_load() {
    let database = TestDatabase::new(Engine::Duckdb);
    database.execute(
        "CREATE TABLE stores AS SELECT n AS id, 'Branch ' || least(n, 29) AS name FROM range(1, 31) t(n);
         CREATE TABLE orders AS SELECT n AS id, 1 + n % 30 AS store_id, n AS total FROM range(1, 301) t(n)",
    );
    let workspace = Workspace::analyzed(&database);
    let kinds = |text: &str| column(&sql(&workspace, text)["findings"], "kind");
    let joined = "FROM orders o JOIN (FROM stores) s ON s.id = o.store_id SELECT sum(total)";
    assert_eq!(kinds(joined), [""; 0]);
    let by_name = "FROM orders o JOIN stores s ON s.id = o.store_id SELECT s.name, sum(total) GROUP BY ALL";
    assert_eq!(kinds(by_name), ["shared_name"]);
    database.execute("INSERT INTO stores FROM stores");
    assert_eq!(kinds(joined), ["fan_out"]);
}

#[test]
fn a_large_table_that_is_rebuilt_in_another_order_has_not_changed() {
    let database = shop(Engine::Duckdb);
    let build = |order: &str| {
        database.execute(&format!(
            "CREATE OR REPLACE TABLE scans AS SELECT n AS id, n % 200 + 1 AS order_id, ['in', 'out'][n % 2 + 1] AS kind_cd,
               n % 97 + n // 10000 AS amount FROM range(1, 250001) t(n) ORDER BY {order}"
        ))
    };
    build("n");
    let workspace = Workspace::analyzed(&database);
    let card = workspace.ok(&["tool", "card", DB, "scans"]);
    assert!(card.contains("orders.id") && card.contains("out"), "{card}");
    build("kind_cd, amount DESC");
    workspace.ok(&["check", DB, "--fail-on-change"]);
    assert_eq!(workspace.table("scans")["signals"], json!([]));
    database.execute("DELETE FROM scans WHERE id % 2 = 0");
    workspace.ok(&["check", DB]);
    assert_eq!(column(&workspace.table("scans")["signals"], "kind"), ["rows_lost"]);
}
