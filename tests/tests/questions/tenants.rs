//! The same tables in a schema for each tenant.

use serde_json::{Value, json};
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::rows;
use tablekeep_tests::model_server::{Answer, ModelServer};
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::{DB, Workspace, column};

use crate::support::Mcp;

const TENANTS: [&str; 6] = ["acme", "birch", "cobalt", "delta", "ember", "fjord"];

/// Its codes, its comment and the type of a column all have its name in them.
fn add_tenant(database: &TestDatabase, name: &str) {
    database.execute(&format!(
        "CREATE SCHEMA {name}; CREATE TYPE {name}.tier AS ENUM ('{name}_gold');
         CREATE TABLE {name}.customers (id integer PRIMARY KEY, tier {name}.tier);
         CREATE TABLE {name}.orders (id integer PRIMARY KEY, customer_id integer, status_cd text);
         COMMENT ON TABLE {name}.orders IS 'Sold by {name}';
         COMMENT ON COLUMN {name}.orders.status_cd IS 'Stage of delivery';
         INSERT INTO {name}.orders VALUES {}",
        rows(40, |n| format!("{n}, {n}, '{name}_{}'", n % 2))
    ));
}

fn tenants() -> (TestDatabase, Workspace, ModelServer) {
    let database = TestDatabase::new(Engine::Postgres);
    TENANTS.iter().for_each(|name| add_tenant(&database, name));
    let (workspace, model) = (Workspace::connected(&database), ModelServer::start());
    workspace.use_model(&model, 4);
    (database, workspace, model)
}

fn estimate(workspace: &Workspace, which: &str) -> u64 {
    workspace.json(&["analyze", DB, which, "--dry-run"])["tokens"]["input"].as_u64().unwrap()
}

#[test]
fn the_model_is_asked_once_and_told_nothing_of_any_tenant() {
    let (database, workspace, model) = tenants();
    let of_one = estimate(&workspace, "acme.orders") + estimate(&workspace, "acme.customers");
    assert!(of_one > 0 && estimate(&workspace, "--all") == of_one);
    let preview = workspace.json(&["analyze", DB, "--all", "--show-prompts"]);
    let previews = preview.as_array().unwrap().iter();
    let mut previewed: Vec<_> = previews.flat_map(|table| column(&table["prompts"], "user")).collect();

    workspace.ok(&["analyze", DB, "--all"]);
    let mut sent: Vec<_> = model.requests().iter().map(|request| request.user()).collect();
    previewed.sort();
    sent.sort();
    assert!(sent.len() == 2 && sent == previewed && sent[1].contains("Stage of delivery"), "{sent:?}");
    for tenant in TENANTS {
        assert!(!sent.concat().contains(tenant), "{sent:?}");
        let card = workspace.ok(&["tool", "card", DB, &format!("{tenant}.orders")]);
        assert!(card.contains("About customer_id") && card.contains(&format!("{tenant}_1")), "{card}");
    }

    workspace.ok(&["reset", DB, "acme.orders", "--yes"]);
    add_tenant(&database, "garnet");
    workspace.ok(&["check", DB]);
    assert_eq!(estimate(&workspace, "--needing-action"), 0);
    workspace.ok(&["analyze", DB, "--needing-action"]);
    assert_eq!(model.requests().len(), 2);
    assert!(workspace.ok(&["tool", "card", DB, "garnet.orders"]).contains("About customer_id"));

    workspace.ok(&["analyze", DB, "--all", "--fresh"]);
    assert_eq!(model.requests().len(), 4);
    database.execute(
        "ALTER TABLE birch.orders ADD COLUMN fee integer; COMMENT ON COLUMN delta.orders.id IS 'Secret plan'",
    );
    workspace.ok(&["analyze", DB, "--all"]);
    let mut asked: Vec<_> =
        model.requests()[4..].iter().map(|request| request.asked_columns().join(" ")).collect();
    asked.sort();
    assert_eq!(asked, ["customer_id id status_cd", "fee"], "a tenant that differs is described by itself");

    let all = [&TENANTS[..], &["garnet"]].concat().into_iter().map(|tenant| format!("{tenant}.orders"));
    for table in all {
        workspace.ok(&["reset", DB, &table, "--yes"]);
    }
    assert!(workspace.files_holding("About customer_id").is_empty());
}

#[test]
fn a_bad_reply_is_paid_for_once_and_is_not_remembered() {
    let (_database, workspace, model) = tenants();
    model.set_script(|_| Answer::text("No."));
    workspace.fails(&["analyze", DB, "acme.orders"]);
    let of_one = model.requests().len();
    workspace.fails(&["analyze", DB, "--all"]);
    assert_eq!(model.requests().len(), 3 * of_one);
    model.set_script(Answer::valid);
    workspace.ok(&["analyze", DB, "--needing-action"]);
    assert_eq!(model.requests().len(), 3 * of_one + 2);
}

#[test]
fn they_take_one_place_in_a_search_which_names_only_the_tenants_of_the_role() {
    let (_database, workspace, _model) = tenants();
    workspace.ok(&["analyze", DB, "--all"]);
    let search = |question, role: &[&str]| -> Value {
        workspace.json(&[&["tool", "search", DB, question], role].concat())["tables"].clone()
    };
    let found = search("orders", &[]);
    assert_eq!(column(&found, "table"), ["orders", "customers"]);
    assert_eq!(found[0]["also_in"], json!({ "count": 5, "schemas": ["birch", "cobalt", "delta"] }));
    assert_eq!(column(&search("How many orders has Ember?", &[]), "schema"), ["ember", "ember"]);
    let text =
        Mcp::start(&workspace, &[]).call("search_tables", json!({ "question": "fjord orders" })).unwrap();
    assert!(
        text.contains("- fjord.orders") && text.contains("Also in acme, birch, cobalt and 2 more schemas."),
        "{text}"
    );

    workspace.ok(&["role", "add", "one", "--allow", "db/delta.*"]);
    let found = search("orders of acme", &["--role", "one"]);
    assert_eq!(column(&found, "schema"), ["delta", "delta"]);
    assert_eq!(found[0]["also_in"], Value::Null);
}
