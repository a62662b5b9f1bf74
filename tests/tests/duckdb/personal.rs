//! Personal values within maps, structs and documents, and what a pin or a formula makes of DuckDB's functions.

use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::{DB, Workspace};

use crate::sql;

fn analyzed() -> (TestDatabase, Workspace) {
    let database = TestDatabase::new(Engine::Duckdb);
    database.execute(
        "CREATE TABLE t AS SELECT n AS id, MAP {'theme': 'dark', 'password': 'hunter'} AS cfg, MAP {'size': 'big'} AS plain,
           to_json({'theme': 'dark', 'password': 'hunter'}) AS doc, {'customer': {'name': 'Okafor'}, 'n': 1} AS s,
           {'name': 'Okafor'} AS buyer, {'product': {'name': 'Lamp'}} AS item, [n, 2] AS sizes, DATE '2024-01-01' AS day
         FROM range(60) t(n)",
    );
    let workspace = Workspace::analyzed(&database);
    (database, workspace)
}

#[test]
fn a_value_stays_masked_without_its_key_or_its_outer_field() {
    let (_database, workspace) = analyzed();
    for text in [
        "SELECT unnest(map_values(cfg)) FROM t",
        "SELECT e FROM t, unnest(map_entries(cfg)) x(e)",
        "SELECT doc ->> '$.*' FROM t",
        "SELECT j.key AS k, j.value AS v FROM t, json_each(doc) j",
        "SELECT s FROM t",
        "SELECT s.customer.name FROM t",
        "SELECT buyer.name FROM t",
    ] {
        let result = sql(&workspace, text).to_string();
        assert!(
            result.contains("[masked]") && !result.contains("hunter") && !result.contains("Okafor"),
            "{text}: {result}"
        );
    }
    let shown = sql(&workspace, "SELECT map_values(plain)[1], doc ->> 'theme', item.product.name FROM t");
    assert_eq!(shown["rows"][0], json!(["big", "dark", "Lamp"]));
}

#[test]
fn a_pin_knows_the_clock_and_a_formula_knows_lambdas() {
    let (_database, workspace) = analyzed();
    for text in
        ["SELECT count(*) FROM t WHERE day > ago(INTERVAL 400 DAY)", "SELECT approx_quantile(id, 0.5) FROM t"]
    {
        assert!(
            workspace
                .fails(&["verified", "add", DB, "q", "--sql", text, "--pin"])
                .contains("cannot be pinned")
        );
    }
    let formula = "--formula=sum(len(list_filter(sizes, lambda x: x > 57)))";
    workspace.ok(&["glossary", "add", "large", "--definition=Over 57.", formula, "--link=db/t"]);
    let term = &workspace.json(&["glossary", "list"])[0];
    assert_eq!((&term["unchecked"], &term["problems"]), (&json!(false), &json!([])));
}
