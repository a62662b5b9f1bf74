//! A literal is called unknown only when the server itself finds no value equal to it.

use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::{rows, shop};
use tablekeep_tests::on_each_engine;
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::{DB, Workspace};

on_each_engine!(the_server_decides_what_equals_a_code, a_code_newer_than_the_last_check_is_not_unknown);

/// The rows that pass the test, and whether the result calls a value unknown.
pub fn count(workspace: &Workspace, table: &str, test: &str) -> (u64, bool) {
    let result = workspace.json(&["tool", "sql", DB, &format!("SELECT count(*) FROM {table} WHERE {test}")]);
    (result["rows"][0][0].as_u64().unwrap(), result["warnings"].to_string().contains("not a known value"))
}

fn the_server_decides_what_equals_a_code(engine: Engine) {
    let (setup, caseless, loose, exact, like_cafe) = match engine {
        Engine::Postgres => (
            "CREATE EXTENSION citext;
             CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false);",
            "citext",
            "text COLLATE loose",
            "text",
            "cafe",
        ),
        Engine::Mysql => (
            "",
            "varchar(9) CHARACTER SET latin1",
            "varchar(9) COLLATE utf8mb4_general_ci",
            "varchar(9) COLLATE utf8mb4_bin",
            "cafe",
        ),
        _ => ("", "text COLLATE NOCASE", "text COLLATE RTRIM", "text", "café  "),
    };
    let database = TestDatabase::new(engine);
    database.execute(&format!(
        "{setup} CREATE TABLE t (status {caseless}, shop_type {loose}, kind {exact}, grade_cd numeric(3,1));
         INSERT INTO t VALUES {}",
        rows(60, |n| ["'Paid', 'café', 'Box', 1", "'New', 'bar', 'Bag', 2"][n % 2].into())
    ));
    let workspace = Workspace::analyzed(&database);
    let like_cafe = format!("shop_type = '{like_cafe}'");
    let equal = ["status = 'PAID'", &like_cafe, "grade_cd = '1'", "grade_cd = '1.00'", "grade_cd IN (1.000)"];
    for test in equal {
        assert_eq!(count(&workspace, "t", test), (30, false), "{test}");
    }
    for test in ["status = 'Sent'", "shop_type = 'it''s'", "kind = 'BOX'", "grade_cd = '3'", "grade_cd = -1"]
    {
        assert_eq!(count(&workspace, "t", test), (0, true), "{test}");
    }
    assert_eq!(count(&workspace, "t", "status IN ('PAID', 'Sent')"), (30, true));

    database.execute("DELETE FROM t WHERE kind = 'Box'");
    for test in equal {
        assert_eq!(count(&workspace, "t", test), (0, false), "{test}: a known value needs no rows");
    }
}

fn a_code_newer_than_the_last_check_is_not_unknown(engine: Engine) {
    let database = shop(engine);
    let workspace = Workspace::analyzed(&database);
    assert_eq!(count(&workspace, "items", "kind_cd = 'CAN'"), (0, true));
    database.execute("INSERT INTO items VALUES (500, 1, 'CAN')");
    assert_eq!(count(&workspace, "items", "kind_cd = 'CAN'"), (1, false));
}
