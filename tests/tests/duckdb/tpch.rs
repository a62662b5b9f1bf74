use serde_json::Value;
use tablekeep_domain::Engine;
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::Workspace;

use crate::sql;

#[test]
#[cfg_attr(not(tpch), ignore = "needs TABLEKEEP_TEST_TPCH, a folder made by scripts/tpch")]
fn each_query_gives_the_engines_own_rows_and_no_false_warning() {
    let folder = std::path::PathBuf::from(std::env::var_os("TABLEKEEP_TEST_TPCH").unwrap());
    let database = TestDatabase::new(Engine::Duckdb);
    std::fs::copy(folder.join("tpch.duckdb"), database.path()).unwrap();
    let workspace = Workspace::analyzed(&database);
    let queries: Vec<Value> =
        serde_json::from_slice(&std::fs::read(folder.join("queries.json")).unwrap()).unwrap();
    assert_eq!(queries.len(), 22);
    let mut warnings = Vec::new();
    for query in queries {
        let (number, text) = (&query["query_nr"], query["query"].as_str().unwrap());
        let (result, own) = (sql(&workspace, text), database.query(text.trim_end().trim_end_matches(';')));
        let rows = result["rows"].as_array().unwrap();
        assert_eq!(rows.len(), own.len().min(1000), "query {number}");
        for (cell, own) in rows.iter().flat_map(|row| row.as_array().unwrap()).zip(own.iter().flatten()) {
            let is_same = match (cell, own) {
                (Value::Number(cell), Some(own)) => {
                    (cell.as_f64().unwrap() - own.parse::<f64>().unwrap()).abs() < 1e-6
                }
                _ => cell == "[masked]" || cell.as_str() == own.as_deref(),
            };
            assert!(is_same, "query {number}: {cell}, not {own:?}");
        }
        warnings.extend(
            result["warnings"].as_array().unwrap().iter().map(|warning| format!("{number}: {warning}")),
        );
    }
    // It is true: at this scale, that filter leaves nobody out.
    assert_eq!(
        warnings,
        [r#"16: "No row of supplier has supplier.s_comment LIKE '%Customer%Complaints%'.""#]
    );
}
