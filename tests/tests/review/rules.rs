//! Each mistake is found with its figures, and right queries are left in peace.

use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::on_each_engine;
use tablekeep_tests::servers::cases;
use tablekeep_tests::workspace::{DB, Workspace};

use crate::stores::{Stores, finding};

on_each_engine!(and_warehouses: mistakes_are_found_and_right_queries_pass_in_silence);

/// The stores with their people and invoices. People 1 and 2 share a name, and invoices 1 and 2 an amount.
fn with_invoices(engine: Engine) -> Stores {
    let mut stores = Stores::new(engine);
    let moment = if matches!(engine, Engine::Postgres | Engine::Trino) { "timestamp" } else { "datetime" };
    let invoice = |n: usize| {
        let (state, reason) =
            (["paid", "unpaid", "void"][n % 3], ["'late'", "'fraud'", "'late'", "NULL"][n % 4]);
        let (tags, issued) = (["gift", "gift, bulk", "bulk"][n % 3], format!("202304{n:02} 09:30:00"));
        format!(
            "({n}, {}, '{state}', {reason}, '{tags}', {}, '{issued}', '2024-01-{n:02} 09:30:00', '2024-02-{n:02} 08:00:00')",
            1 + n % 4,
            n.max(2) * 10
        )
    };
    stores.database.execute(&format!(
        "CREATE TABLE people (id int PRIMARY KEY, first_name varchar(20) NOT NULL, last_name varchar(20) NOT NULL);
         CREATE TABLE staffing (store_id int, person_id int, role varchar(10), PRIMARY KEY (store_id, person_id, role),
             FOREIGN KEY (store_id) REFERENCES stores (id), FOREIGN KEY (person_id) REFERENCES people (id));
         CREATE TABLE gift_orders (order_id int PRIMARY KEY, FOREIGN KEY (order_id) REFERENCES orders (id));
         CREATE TABLE invoices (id int PRIMARY KEY, person_id int NOT NULL, state varchar(10) NOT NULL, reason varchar(10),
             category varchar(20) NOT NULL, amount decimal(10, 2) NOT NULL, issued varchar(20) NOT NULL,
             due_at {moment} NOT NULL, paid_at {moment} NOT NULL, FOREIGN KEY (person_id) REFERENCES people (id));
         INSERT INTO people VALUES (1, 'Ann', 'Lee'), (2, 'Ann', 'Lee'), (3, 'Bo', 'Lee'), (4, 'Cy', 'Roy');
         INSERT INTO staffing VALUES (1, 1, 'MGR'), (1, 2, 'CLK'), (2, 1, 'MGR'), (2, 3, 'CLK');
         INSERT INTO gift_orders VALUES (1), (2), (3);
         INSERT INTO invoices VALUES {}",
        (1..=24).map(invoice).collect::<Vec<_>>().join(", ")
    ));
    stores.workspace = Workspace::analyzed(&stores.database);
    stores
}

/// A wrong case is its finding's kind, with `note` after it unless it is a warning, some of its words, and the SQL.
fn mistakes_are_found_and_right_queries_pass_in_silence(engine: Engine) {
    let (stores, mut failures) = (with_invoices(engine), Vec::new());
    let reviewed = |sql: &str| match stores.workspace.run(&["tool", "sql", DB, sql, "--json"]) {
        ran if ran.code == Some(0) => ran.json(),
        ran => json!({ "findings": [{ "error": ran.stderr }] }),
    };
    for case in cases(include_str!("wrong.txt"), engine) {
        let [kind, words, sql] = case.splitn(3, " | ").collect::<Vec<_>>()[..] else { panic!("{case}") };
        let (kind, is_note) = kind.strip_suffix(" note").map_or((kind, false), |kind| (kind, true));
        let result = reviewed(sql);
        let message = finding(&result, kind).filter(|message| message.contains(words));
        let is_warning =
            message.is_some_and(|message| result["warnings"].as_array().unwrap().contains(&json!(message)));
        if message.is_none() || is_warning == is_note {
            failures.push(format!("{case}\n    {}", result["findings"]));
        }
    }
    for sql in cases(include_str!("right.txt"), engine) {
        let findings = &reviewed(sql)["findings"];
        failures.extend((*findings != json!([])).then(|| format!("{sql}\n    {findings}")));
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn a_probe_over_the_budget_is_skipped_and_the_finding_says_so() {
    let stores = Stores::new(Engine::Sqlite);
    stores.workspace.ok(&["connection", "edit", DB, "--scan-budget", "100"]);
    let result = stores.sql("SELECT sum(o.total) FROM orders o JOIN items i ON i.order_id = o.id", &[]);
    assert!(finding(&result, "fan_out").unwrap().contains("unconfirmed"), "{result}");
}

#[test]
fn a_finding_reveals_no_masked_value() {
    let stores = Stores::new(Engine::Sqlite);
    for sql in [
        "SELECT id FROM stores WHERE owner_email = 'on@example.com'",
        "SELECT id FROM stores WHERE name = 'ONE@example.com'",
    ] {
        let result = stores.sql(sql, &[]);
        assert!(
            finding(&result, "no_such_value").is_some() && !result.to_string().contains("one@"),
            "{result}"
        );
    }
}

#[test]
fn a_finding_names_no_table_outside_the_role() {
    let stores = Stores::new(Engine::Sqlite);
    stores.workspace.ok(&["role", "add", "sales", "--allow", "db/items", "--allow", "db/stores"]);
    let result =
        stores.sql("SELECT count(*) FROM items i JOIN stores s ON s.id = i.order_id", &["--role", "sales"]);
    assert!(!result["findings"].to_string().contains("orders"), "{result}");
}
