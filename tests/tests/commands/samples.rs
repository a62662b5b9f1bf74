//! Public databases, from the folder that `TABLEKEEP_SAMPLES` names.

use std::path::PathBuf;

use tablekeep_domain::Engine;
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::{DB, Workspace};

fn analyzes_and_checks_clean(engine: Engine, scripts: &[&str], tables: usize) {
    let Some(samples) = std::env::var_os("TABLEKEEP_SAMPLES").map(PathBuf::from) else {
        return eprintln!("skipped: TABLEKEEP_SAMPLES is not set");
    };
    let database = TestDatabase::new(engine);
    scripts.iter().for_each(|script| database.load(samples.join("databases").join(script)));
    let workspace = Workspace::analyzed(&database);
    let check = workspace.json(&["check", DB, "--fail-on-change"]);
    let checked = check["tables"].as_array().unwrap();
    assert_eq!(checked.len(), tables);
    assert!(
        checked.iter().all(|table| table["state"] == "analyzed" && table["values_not_checked"].is_null())
    );
}

#[test]
fn chinook() {
    analyzes_and_checks_clean(Engine::Sqlite, &["chinook/Chinook_Sqlite.sql"], 11);
}

#[test]
fn pagila() {
    analyzes_and_checks_clean(Engine::Postgres, &["pagila/pagila-schema.sql", "pagila/pagila-data.sql"], 23);
}

#[test]
fn sakila() {
    analyzes_and_checks_clean(
        Engine::Mysql,
        &["sakila/sakila-mv-schema.sql", "sakila/sakila-mv-data.sql"],
        23,
    );
}

#[test]
fn egovframe() {
    analyzes_and_checks_clean(
        Engine::Postgres,
        &["egovframe/com_DDL_postgres.sql", "egovframe/com_DML_postgres.sql"],
        183,
    );
}
