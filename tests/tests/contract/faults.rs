use tablekeep_domain::{ConnectionOptions, Engine, ErrorCode};
use tablekeep_tests::servers::{Server, TestDatabase, free_port};

use crate::support::*;

on!([postgres: Postgres, mysql: Mysql, sqlite: Sqlite, duckdb: Duckdb, trino: Trino] [an_outage_is_an_error_and_then_over]);
on!([postgres_server: Postgres, mysql_server: Mysql] [
    wrong_settings_each_get_a_remedy,
    a_locked_table_times_out_alone,
]);

async fn an_outage_is_an_error_and_then_over(engine: Engine) {
    let server = matches!(engine, Engine::Postgres | Engine::Mysql).then(|| Server::private(engine));
    let db = server.as_ref().map_or_else(|| TestDatabase::new(engine), TestDatabase::on);
    db.execute("CREATE TABLE t (x int)");
    let source = open(&db.url());
    let listed = table(&source, "t").await;
    let outage = db.outage();
    assert!(source.list().await.is_err());
    drop(outage);
    assert_eq!(names(&source).await, ["t"]);
    if let Some(server) = server {
        server.restart();
        assert_eq!(names(&source).await, ["t"]);
        server.kill();
        let reads = source.read_values(&vec![request(&listed, &["x"]); 4500]).await;
        assert_eq!(reads.len(), 4500);
        assert!(
            reads.iter().all(|read| read.as_ref().is_err_and(|error| error.code == ErrorCode::Unreachable))
        );
    }
}

async fn wrong_settings_each_get_a_remedy(engine: Engine) {
    let db = TestDatabase::new(engine);
    let (url, port) = (db.owner_url(), Server::shared(engine).port().to_string());
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let impatient = ConnectionOptions { connect_timeout_seconds: 1, ..ConnectionOptions::default() };
    for (source, code) in [
        (open(&url.replace(&port, &free_port().to_string())), ErrorCode::Unreachable),
        (
            open_with(&url.replace(&port, &silent.local_addr().unwrap().port().to_string()), &impatient),
            ErrorCode::Unreachable,
        ),
        (open(&format!("{url}?user=nobody&password=hunter2")), ErrorCode::Authentication),
        (open(&format!("{url}_missing")), ErrorCode::NotFound),
        (open(&format!("{url}?sslmode=verify-full")), ErrorCode::Tls),
    ] {
        let error = source.list().await.unwrap_err();
        assert!(
            error.code == code && error.remedy.is_some() && !error.to_string().contains("hunter2"),
            "{error:?}"
        );
    }
}

async fn a_locked_table_times_out_alone(engine: Engine) {
    let (db, source) = database(engine, "CREATE TABLE a (x int CHECK (x IN (1, 2))); CREATE TABLE b (x int)");
    let tables = source.list().await.unwrap().tables;
    let mut release = db.session();
    release.execute(if engine == Engine::Postgres { "BEGIN; LOCK a" } else { "LOCK TABLES a WRITE" });
    if on_standby(engine) {
        // The lock reaches the standby with the next commit.
        db.execute("INSERT INTO b VALUES (1)");
    }
    let listing = source.list().await.unwrap();
    if engine == Engine::Postgres {
        // The lock is never released, so a list that waited for it would have failed.
        assert_eq!((listing.undetermined, listing.tables.len()), (vec![db.table_name("a")], 1));
    } else {
        assert_eq!(listing.tables[0].columns, tables[0].columns);
    }
    let reads = source.read_values(&[request(&tables[0], &["x"]), request(&tables[1], &["x"])]).await;
    assert_eq!(reads[0].as_ref().unwrap_err().code, ErrorCode::Timeout);
    assert!(reads[1].is_ok());
}

#[tokio::test]
async fn a_slow_read_times_out() {
    let (db, _) = database(Engine::Postgres, "CREATE VIEW slow AS SELECT pg_sleep(600)::text AS x");
    let source =
        open_with(&db.url(), &ConnectionOptions { statement_timeout_seconds: 3, ..Default::default() });
    assert_eq!(values(&source, "slow", &["x"]).await.unwrap_err().code, ErrorCode::Timeout);
}

#[tokio::test]
async fn a_wrong_file_is_named_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("notes.txt"), "These are notes, not a database.").unwrap();
    for name in ["notes.txt", "missing.db", ""] {
        let error = open(folder.path().join(name).to_str().unwrap()).list().await.unwrap_err();
        assert!(error.message.contains(name) && error.remedy.is_some(), "{error}");
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}
