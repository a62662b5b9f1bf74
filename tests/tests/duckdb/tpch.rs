use serde_json::Value;
use tablekeep_domain::Engine;
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::tpch::assert_own_rows_and_no_false_warning;
use tablekeep_tests::workspace::Workspace;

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
    let answered = queries.iter().map(|query| {
        let text = query["query"].as_str().unwrap();
        let own = database.query(text.trim_end().trim_end_matches(';'));
        (query["query_nr"].as_u64().unwrap(), text.to_owned(), own)
    });
    assert_own_rows_and_no_false_warning(&workspace, answered, |cell, own| {
        (cell.as_f64().unwrap() - own.parse::<f64>().unwrap()).abs() < 1e-6
    });
}
