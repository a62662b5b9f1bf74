//! The file and the program that reads it.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use serde_json::json;
use tablekeep_domain::{ConnectionOptions, Engine};
use tablekeep_sources::{Credentials, Query, duckdb_program, open, parse_url};
use tablekeep_tests::fixtures::{numbered_tables, shop};
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::{DB, Workspace};
use tokio_util::sync::CancellationToken;

use crate::sql;

/// Makes a shell script the workspace's `duckdb`.
fn use_script(workspace: &mut Workspace, script: &str) {
    let path = workspace.scratch("duckdb").display().to_string();
    std::fs::write(&path, format!("#!/bin/sh\n{script}\n")).unwrap();
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
    workspace.set_variable("TABLEKEEP_DUCKDB", &path);
}

#[test]
fn a_file_that_a_writer_holds_is_not_verified() {
    let database = shop(Engine::Duckdb);
    let workspace = Workspace::analyzed(&database);
    let (before, writer) = (workspace.json(&["tables", DB]), database.session());
    let check = workspace.run(&["check", DB, "--json"]);
    assert_eq!((check.code, &check.json()["verified"]), (Some(1), &json!(false)));
    assert!(check.stderr.contains("open for writing"), "{check:?}");
    assert_eq!(workspace.json(&["tables", DB]), before);
    drop(writer);
    workspace.ok(&["check", DB, "--fail-on-change"]);
}

#[tokio::test]
async fn a_write_that_is_only_in_the_log_is_seen_and_left_there() {
    let database = shop(Engine::Duckdb);
    let source =
        open(&parse_url(&database.url()).unwrap().0, &ConnectionOptions::default(), Credentials::default());
    let source = source.unwrap();
    let marker = async || source.list().await.unwrap().tables.remove(0).write_marker;
    let (before, bytes) = (marker().await, std::fs::read(database.path()).unwrap());
    database.execute("PRAGMA disable_checkpoint_on_shutdown; UPDATE items SET weight = 0");
    assert!(before.is_some() && marker().await != before);
    let sql = "SELECT max(weight) FROM items".into();
    let query = Query { sql, timeout: Duration::from_secs(60), max_rows: 1, max_bytes: 100 };
    assert_eq!(source.run_query(&query, &CancellationToken::new()).await.unwrap().rows, [[0]]);
    assert!(
        std::fs::read(database.path()).unwrap() == bytes && database.path().with_extension("db.wal").exists()
    );
}

#[tokio::test]
async fn without_the_guard_a_query_still_reaches_nothing_else() {
    let database = shop(Engine::Duckdb);
    let other = database.path().with_file_name("other.csv").display().to_string();
    std::fs::write(&other, "a\n1\n").unwrap();
    database.execute(&format!("CREATE VIEW outside AS FROM '{other}'; CREATE MACRO upper(x) AS 'other'"));
    let options = ConnectionOptions { time_zone: Some("+09:00".into()), ..Default::default() };
    let source = open(&parse_url(&database.url()).unwrap().0, &options, Credentials::default()).unwrap();
    let run = async |sql: &str| {
        let query = Query { sql: sql.into(), timeout: Duration::from_secs(60), max_rows: 9, max_bytes: 9999 };
        source.run_query(&query, &CancellationToken::new()).await.map(|result| json!(result.rows))
    };
    assert_eq!(source.list().await.unwrap().tables.len(), 3);
    for sql in [
        "FROM outside",
        &format!("FROM read_text('{other}')"),
        &format!("COPY items TO '{other}'"),
        &format!("SELECT 1;\n.output {other}\nSELECT 2"),
        "SELECT getenv('HOME')",
        "SET enable_external_access = true",
    ] {
        assert!(run(sql).await.is_err(), "{sql}");
    }
    assert_eq!(std::fs::read_to_string(&other).unwrap(), "a\n1\n");
    let settings =
        "SELECT current_setting('lock_configuration'), current_setting('autoload_known_extensions')";
    assert_eq!(run(settings).await, Ok(json!([[true, false]])));
    assert_eq!(
        run("SELECT upper('a'), hour(to_timestamp(0)), 'a;\n.quit\n', 0.1::float, 'nan'::double, '\\xFF'::blob, NULL::int[]").await,
        Ok(json!([["A", 9, "a;\n.quit\n", 0.1, "nan", "0xFF", null]]))
    );
}

#[test]
fn any_path_is_read_and_the_users_own_settings_are_not() {
    let (database, workspace) = (TestDatabase::new(Engine::Duckdb), Workspace::new());
    database.execute(
        "CREATE SCHEMA sales; CREATE TABLE sales.t AS SELECT 7 AS n; CREATE TABLE u AS SELECT 1 AS n",
    );
    std::fs::write(workspace.scratch(".duckdbrc"), "SET integer_division = true;\n.mode box\n").unwrap();
    // The file has the name of one of its schemas.
    let path = workspace.scratch("it's a\n.quit\n폴더").join("sales.duckdb");
    std::fs::create_dir(path.parent().unwrap()).unwrap();
    std::fs::copy(database.path(), &path).unwrap();
    workspace.ok(&["connection", "add", DB, path.to_str().unwrap()]);
    workspace.ok(&["analyze", DB, "--all"]);
    assert_eq!(sql(&workspace, "SELECT t.n / 2 FROM sales.t, sales.main.u")["rows"], json!([[3.5]]));
    assert_eq!(std::fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn a_missing_or_old_program_and_a_wrong_file_each_get_a_remedy() {
    let (database, mut workspace) = (TestDatabase::new(Engine::Duckdb), Workspace::new());
    let sqlite = TestDatabase::new(Engine::Sqlite);
    let wrong = workspace.fails(&["connection", "add", DB, &sqlite.url().replace("sqlite:", "duckdb:")]);
    assert!(wrong.contains("Choose a DuckDB database"), "{wrong}");
    workspace.set_variable("TABLEKEEP_DUCKDB", "/no/such/duckdb");
    assert!(workspace.fails(&["connection", "add", DB, &database.url()]).contains("duckdb-cli"));
    use_script(&mut workspace, "echo 'unknown option: -no-init' >&2; exit 1");
    let old = workspace.fails(&["connection", "add", DB, &database.url()]);
    assert!(old.contains("is not DuckDB 1.5 or later") && old.contains("duckdb-cli"), "{old}");
}

#[test]
fn more_tables_start_no_more_processes() {
    let starts = |tables| {
        let (database, mut workspace) = (numbered_tables(Engine::Duckdb, tables), Workspace::new());
        let log = workspace.scratch("starts");
        use_script(
            &mut workspace,
            &format!("echo >> '{}'; '{}' \"$@\"", log.display(), duckdb_program().unwrap().display()),
        );
        workspace.ok(&["connection", "add", DB, &database.url()]);
        workspace.ok(&["analyze", DB, "--all"]);
        workspace.ok(&["check", DB, "--fail-on-change"]);
        // The script's own child has let the file go too.
        database.execute("DELETE FROM t0");
        std::fs::read(log).unwrap().len()
    };
    let (few, many) = (starts(4), starts(60));
    assert!(many <= few * 2, "{few} and {many}");
}
