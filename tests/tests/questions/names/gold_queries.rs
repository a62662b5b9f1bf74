//! How many right answers to public questions still have a mask in them.

use serde_json::{Value, json};
use tablekeep_domain::Engine;
use tablekeep_tests::samples::sample_path;
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::{DB, Workspace};

use crate::support::Mcp;

/// In percent, with names masked and with names shown. `url` gives a database's address by its name.
fn masked_shares(file: &str, is_gold: fn(&Value) -> bool, mut url: impl FnMut(&str) -> String) -> [f64; 2] {
    let text = std::fs::read_to_string(sample_path(file)).unwrap();
    let mut queries: Vec<Value> =
        text.lines().map(|line| serde_json::from_str(line).unwrap()).filter(is_gold).collect();
    queries.sort_by_key(|query| query["database"].to_string());
    let mut masked = [0, 0];
    for own in queries.chunk_by(|a, b| a["database"] == b["database"]) {
        let workspace = Workspace::new();
        workspace.ok(&["connection", "add", DB, &url(own[0]["database"].as_str().unwrap())]);
        workspace.ok(&["analyze", DB, "--all"]);
        let (mcp, mut left) = (Mcp::start(&workspace, &[]), own.to_vec());
        for (count, shown) in masked.iter_mut().zip(["no", "yes"]) {
            workspace.ok(&["connection", "edit", DB, "--show-names", shown]);
            left.retain(|query| {
                mcp.call("run_sql", json!({ "sql": query["sql"] })).unwrap().contains("[masked]")
            });
            *count += left.len();
        }
        left.iter().for_each(|query| println!("still masked: {}", query["sql"]));
    }
    println!("{file}: {} masked, and {} with names shown, of {}", masked[0], masked[1], queries.len());
    masked.map(|count| 100.0 * count as f64 / queries.len() as f64)
}

#[test]
#[cfg_attr(not(samples), ignore = "needs TABLEKEEP_SAMPLES")]
fn few_of_spiders_answers_are_masked_once_names_are_shown() {
    let folder = tempfile::tempdir().unwrap();
    let is_gold = |query: &Value| query["system"] == "gold" && query["database"] != "acme";
    let [masked, shown] = masked_shares("sql-review/queries.jsonl", is_gold, |name| {
        let copy = folder.path().join(name);
        std::fs::write(&copy, std::fs::read(sample_path(&format!("sql-review/{name}.sqlite"))).unwrap())
            .unwrap();
        copy.display().to_string()
    });
    assert!(shown < masked / 3.0, "{shown} against {masked}");
}

#[test]
#[cfg_attr(not(samples), ignore = "needs TABLEKEEP_SAMPLES")]
fn few_of_defogs_answers_are_masked_once_names_are_shown() {
    let mut databases = Vec::new();
    let [masked, shown] = masked_shares(
        "business/questions.jsonl",
        |_| true,
        |name| {
            let database = TestDatabase::new(Engine::Postgres);
            database.load(sample_path(&format!("business/{name}.sql")));
            let url = database.url();
            databases.push(database);
            url
        },
    );
    assert!(shown < masked / 3.0, "{shown} against {masked}");
}
