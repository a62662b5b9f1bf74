use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::{release, shop};
use tablekeep_tests::on_each_engine;
use tablekeep_tests::servers::wait_until;
use tablekeep_tests::workspace::{DB, Workspace};

use crate::support::{SLOW, is_running, run_sql, scripted};

on_each_engine!(personal_values_are_masked, drift_and_unknown_codes_are_reported);

fn personal_values_are_masked(engine: Engine) {
    let database = shop(engine);
    let workspace = Workspace::analyzed(&database);
    let rows = |sql: &str| workspace.json(&["tool", "sql", DB, sql])["rows"].clone();
    assert_eq!(rows("SELECT * FROM payroll WHERE salary = 7654001"), json!([[1, "ZQGRADE1", "[masked]"]]));
    assert_eq!(rows("SELECT salary + 1 FROM payroll WHERE id = 1"), json!([["[masked]"]]));
    assert!(rows("SELECT sum(salary) FROM payroll").to_string().contains("459241830"));

    // No check has seen any of this.
    database.execute(
        "ALTER TABLE payroll RENAME COLUMN salary TO x1;
         ALTER TABLE items ADD COLUMN phone varchar(20) DEFAULT 'unlisted';
         ALTER TABLE items ADD COLUMN x2 varchar(40) DEFAULT 'kim@example.com';
         ALTER TABLE items ADD COLUMN x3 varchar(40) DEFAULT 'plain'",
    );
    assert_eq!(rows("SELECT x1 FROM payroll WHERE id = 1"), json!([["[masked]"]]));
    assert_eq!(
        rows("SELECT phone, upper(x2), x3 FROM items WHERE id = 1"),
        json!([["[masked]", "[masked]", "plain"]])
    );
    if engine == Engine::Postgres {
        for (sql, value) in
            [("SELECT (x1 || 'x')::int FROM payroll", "7654"), ("SELECT x2::int FROM items", "kim@")]
        {
            let error = workspace.fails(&["tool", "sql", DB, sql]);
            assert!(error.contains("withheld") && !error.contains(value), "{error}");
        }
    }
}

fn drift_and_unknown_codes_are_reported(engine: Engine) {
    let database = shop(engine);
    let workspace = Workspace::analyzed(&database);
    let warnings = |code: &str| {
        let sql = format!("SELECT count(*) FROM orders WHERE {} = '{code}'", engine.quote("STATUS_CODE"));
        workspace.json(&["tool", "sql", DB, &sql])["warnings"].to_string()
    };
    assert_eq!(warnings("A"), "[]");
    release(&database);
    assert!(warnings("A").contains("1 column added (RETURN_YN)"));
    workspace.ok(&["check", DB]);
    assert!(!warnings("R").contains("not a known value"));
    assert!(warnings("X").contains("Its values are 'A', 'C', 'R', 'S'."), "{}", warnings("X"));
    let long = workspace.json(&["tool", "sql", DB, "SELECT a.id FROM orders a, items b"]);
    assert_eq!((long["rows"].as_array().unwrap().len(), &long["truncated"]), (1000, &json!(true)));
}

#[test]
fn a_timeout_and_a_stop_end_the_query_on_the_server() {
    for engine in [Engine::Postgres, Engine::Mysql] {
        let database = shop(engine);
        let workspace = Workspace::analyzed(&database);
        assert!(workspace.fails(&["tool", "sql", DB, SLOW, "--timeout", "300ms"]).contains("time limit"));
        assert!(!is_running(&database));
        let _model = scripted(&workspace, vec![run_sql(SLOW)]);
        let asking = workspace.spawn(&["ask", DB, "How much?", "--json"]);
        wait_until("the query starts", || is_running(&database));
        asking.signal("INT");
        let turn = asking.wait().json();
        assert_eq!([&turn["status"], &turn["queries"][0]["error"]["code"]], ["stopped", "cancelled"]);
        assert!(!is_running(&database));
    }
}

#[test]
fn a_stray_personal_value_is_masked_and_its_neighbours_are_not() {
    let database = shop(Engine::Sqlite);
    database.execute(
        r#"UPDATE items SET kind_cd = 'kim@example.com' WHERE id = 1;
        UPDATE items SET kind_cd = '{"password":"hunter9","plan":"pro"}' WHERE id = 2"#,
    );
    let workspace = Workspace::analyzed(&database);
    let rows =
        &workspace.json(&["tool", "sql", DB, "SELECT kind_cd FROM items WHERE id <= 3 ORDER BY id"])["rows"];
    assert_eq!([&rows[0][0], &rows[1][0]], ["[masked]", r#"{"password":"[masked]","plan":"pro"}"#]);
    assert_eq!(
        rows[2][0].as_str(),
        database.query("SELECT kind_cd FROM items WHERE id = 3")[0][0].as_deref()
    );
}
