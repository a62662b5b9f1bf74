//! The manual's recipe for CI, run as it is written.

use std::process::Command;

use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::shop;
use tablekeep_tests::model_server::{Answer, ModelServer};
use tablekeep_tests::workspace::binary;

use crate::Folder;

const MANUAL: &str = include_str!("../../../docs/files.md");

#[test]
fn the_recipe_passes_from_nothing_and_fails_on_a_break_or_a_low_score() {
    let (database, staging) = (shop(Engine::Postgres), shop(Engine::Postgres));
    let repository = Folder::new();
    let question = |sql| format!("connection: shop\nquestion: What is the total?\nsql: {sql}\n");
    repository.write("definitions/tablekeep.yaml", "format: 1\n");
    let model = ModelServer::scripted(|seen| match seen.tool_results().len() {
        0 => Answer::tool_call("run_sql", json!({ "sql": "SELECT SUM(amt) FROM orders" })),
        _ => Answer::text("See the result."),
    });
    let recipe = MANUAL.split("```sh\n").nth(1).unwrap().split("```").next().unwrap();
    let path = format!("{}:{}", binary().parent().unwrap().display(), std::env::var("PATH").unwrap());
    let run = |sql| {
        repository.write("definitions/questions/total.yaml", question(sql));
        let mut shell = Command::new("sh");
        shell.args(["-exc", recipe]).current_dir(repository.path()).env_clear();
        shell.envs([("PATH", path.as_str()), ("TMPDIR", repository.path()), ("MODEL", "scripted")]);
        shell.envs([
            ("DATABASE_URL", database.url()),
            ("STAGING_URL", staging.url()),
            ("MODEL_URL", model.url()),
        ]);
        let output = shell
            .envs(["DATABASE_PASSWORD", "STAGING_PASSWORD", "MODEL_KEY"].map(|name| (name, "unused")))
            .output()
            .unwrap();
        let trace = String::from_utf8(output.stderr).unwrap();
        let last = trace.lines().rev().find_map(|line| line.strip_prefix("+ tablekeep ")?.split(' ').next());
        format!("{} {}", last.unwrap(), output.status.code().unwrap())
    };
    assert_eq!(run("SELECT SUM(amt) FROM orders"), "evaluate 0");
    assert_eq!(run("SELECT SUM(weight) FROM items"), "evaluate 3");
    assert_eq!(run("SELECT SUM(gone) FROM orders"), "check 3");
    repository.write(
        "definitions/terms/typo.yaml",
        "term: typo\ndefinition: All.\nformula: SUM(atm)\nlinks: [shop/orders]\n",
    );
    assert_eq!(run("SELECT SUM(amt) FROM orders"), "glossary 3");
    repository.remove("definitions/terms/typo.yaml");
    staging.execute("ALTER TABLE orders RENAME COLUMN amt TO amount");
    assert_eq!(run("SELECT SUM(amt) FROM orders"), "check 3");
}
