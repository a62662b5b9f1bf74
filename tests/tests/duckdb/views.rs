//! Views in DuckDB's own syntax.

use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::{DB, Workspace};

use crate::sql;

fn with_views(views: &[&str]) -> (TestDatabase, Workspace) {
    let database = TestDatabase::new(Engine::Duckdb);
    let views = views.iter().enumerate().map(|(at, view)| format!("CREATE VIEW v{at} AS {view};"));
    database.execute(&format!(
        "CREATE TABLE u AS SELECT n AS id, ['Okafor', 'Zqbrien'][n % 2 + 1] AS last_name, ['a', 'b'][n % 2 + 1] AS plan,
           1 AS c, 2 AS d, 3 AS e, 4 AS f FROM range(60) t(n); {}",
        views.collect::<String>()
    ));
    let workspace = Workspace::analyzed(&database);
    (database, workspace)
}

#[test]
fn syntax_that_the_guard_refuses_unmasks_nothing() {
    let views = [
        "SELECT id, [x FOR x IN [last_name]] AS a, plan || '!' AS shown FROM u",
        "SELECT id, last_name.upper() AS a FROM u",
        "SELECT id, u.to_json() AS a FROM u",
        "SELECT id, COLUMNS('last.*') AS a FROM u",
        "SELECT #1, #2 AS plan FROM u",
        "SELECT * LIKE 'last%' FROM u",
        "SELECT last_name AS a FROM u USING SAMPLE 50",
        "PIVOT (SELECT id, plan, last_name FROM u) ON plan IN ('a') USING max(last_name)",
        "UNPIVOT (SELECT id, plan, last_name FROM u) ON last_name, plan INTO NAME k VALUE a",
        "FROM query_table('u') t(a, b)",
    ];
    let (_database, workspace) = with_views(&views);
    for (at, view) in views.iter().enumerate() {
        let result = sql(&workspace, &format!("FROM v{at}")).to_string().to_lowercase();
        assert!(result.contains("[masked]") && !result.contains("okafor"), "{view}: {result}");
    }
    assert!(["Okafor", "OKAFOR"].iter().all(|name| workspace.files_holding(name).is_empty()));
    assert_eq!(sql(&workspace, "FROM v0 ORDER BY id")["rows"][0], json!([0, "[masked]", "a!"]));
    assert_eq!(sql(&workspace, "FROM v3 ORDER BY id")["rows"][0], json!([0, "[masked]"]));
}

#[test]
fn a_write_redefines_no_view() {
    let (database, workspace) = with_views(&[
        "SELECT * EXCLUDE (c, d, last_name) REPLACE (concat(plan, ', (') AS plan, 7 AS id) RENAME (e AS g, f AS h) FROM u",
        "SELECT COLUMNS(* EXCLUDE (c, d, e, last_name)) FROM u",
    ]);
    for id in 60..63 {
        database.execute(&format!("INSERT INTO u VALUES ({id}, 'Okafor', 'a', 1, 2, 3, 4); CHECKPOINT"));
        workspace.ok(&["check", DB, "--fail-on-change"]);
    }
    database.execute(
        "CREATE OR REPLACE VIEW v1 AS SELECT COLUMNS(* EXCLUDE (c, d, e, last_name)) FROM u WHERE id > 1",
    );
    assert_eq!(workspace.run(&["check", DB, "--fail-on-change"]).code, Some(3));
}
