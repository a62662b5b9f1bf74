use std::os::unix::fs::MetadataExt;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use tablekeep_domain::{ConnectionOptions, Engine, ErrorCode};
use tablekeep_sources::{Query, Source};
use tablekeep_tests::servers::{Server, Session, TestDatabase, Trino};
use tokio_util::sync::CancellationToken;

use crate::support::*;

on!([postgres: Postgres, mysql: Mysql, sqlite: Sqlite, duckdb: Duckdb, trino: Trino] [
    results_are_exact_and_capped,
    an_owner_cannot_write,
    a_query_is_stopped_on_the_server,
]);
on!([postgres_server: Postgres, mysql_server: Mysql] [the_servers_own_settings_apply]);

fn with_numbers(engine: Engine) -> TestDatabase {
    database(engine, &format!("CREATE TABLE t AS SELECT n FROM {}", numbers(2000))).0
}

/// No join is too large for it.
fn unbounded(db: &TestDatabase) -> Arc<dyn Source> {
    open_with(&db.url(), &ConnectionOptions { scan_budget: 1 << 50, ..Default::default() })
}

async fn results_are_exact_and_capped(engine: Engine) {
    let db = with_numbers(engine);
    let source = unbounded(&db);
    let result = run(&source, "SELECT 1 AS a, 9007199254740993 AS b, NULL AS c, '가' AS d, 1.10 AS e -- end")
        .await
        .unwrap();
    let decimal = if engine == Engine::Sqlite { json!(1.1) } else { json!("1.10") };
    assert_eq!(json!(result.rows), json!([[1, "9007199254740993", null, "가", decimal]]));
    assert_eq!(result.numeric, [true, true, false, false, true]);
    let math = "SELECT floor(-1.5) + ceil(2) + sqrt(16) + power(2, 3) + ln(1) + mod(7, 4) + log10(100) = 17";
    assert!(matches!(&*run(&source, math).await.unwrap().rows[0][0].to_string(), "1" | "true"));
    if engine == Engine::Mysql {
        db.execute("CREATE TABLE bits (a bit(1), b bit(9)); INSERT INTO bits VALUES (1, 258)");
        assert_eq!(run(&source, "SELECT a, b FROM bits").await.unwrap().rows, [[1, 258]]);
    }
    assert_eq!(run(&source, "SELECT n FROM t WHERE n < 0").await.unwrap().columns, ["n"]);
    assert!(!run(&source, "SELECT n FROM t WHERE n <= 100").await.unwrap().truncated);
    // MySQL's hash join would build billions of rows before it sent the first.
    let hint = if engine == Engine::Mysql { "/*+ NO_BNL() */" } else { "" };
    let endless = run(&source, &format!("SELECT {hint} a.n FROM t a, t b, t c, t d")).await.unwrap();
    assert_eq!((endless.rows.len(), endless.truncated), (100, true));
    let wide = run(&source, &format!("SELECT '{}' AS x FROM t", "x".repeat(3000))).await.unwrap();
    assert_eq!((wide.rows.len(), wide.truncated), (3, true));
    let error = run(&source, "SELECT nope FROM t").await.unwrap_err();
    assert!(error.code == ErrorCode::InvalidInput && error.message.contains("nope"), "{error}");
}

async fn an_owner_cannot_write(engine: Engine) {
    let db = with_numbers(engine);
    let source = open(&db.owner_url());
    for sql in [
        "DELETE FROM t",
        "DELETE FROM t RETURNING n",
        "DROP TABLE t",
        "SELECT 1; DELETE FROM t",
        "SELECT 1; COMMIT; DELETE FROM t",
        "WITH gone AS (DELETE FROM t RETURNING n) SELECT * FROM gone",
        "SET SESSION TRANSACTION READ WRITE",
        "PRAGMA query_only = OFF",
        "ATTACH ':memory:' AS other",
    ] {
        assert!(run(&source, sql).await.is_err(), "{sql}");
    }
    assert_eq!(run(&source, "SELECT count(*) FROM t").await.unwrap().rows, [[2000]]);
}

async fn a_query_is_stopped_on_the_server(engine: Engine) {
    let db = with_numbers(engine);
    let (source, slow) = (unbounded(&db), query("SELECT sum(a.n + b.n + c.n + d.n) FROM t a, t b, t c, t d"));
    // Longer than any wait below, so that only what is being tested can stop it.
    let slow = Query { timeout: Duration::from_secs(3600), ..slow };
    let (reader, running) = (db.reader(), "LIKE 'SELECT sum(%'");
    let is_running = || match engine {
        Engine::Postgres => {
            let on_readers_server = db.url().replace(&reader, "owner");
            let sql = format!(
                "SELECT 1 FROM pg_stat_activity WHERE usename = '{reader}' AND state = 'active' AND query {running}"
            );
            !Session::connect(&on_readers_server).unwrap().query(&sql).is_empty()
        }
        Engine::Mysql => !db
            .query(&format!(
                "SELECT 1 FROM information_schema.processlist WHERE user = '{reader}' AND info {running}"
            ))
            .is_empty(),
        Engine::Trino => Trino::history(&reader)
            .iter()
            .any(|(state, sql)| state == "RUNNING" && sql.starts_with("SELECT sum(")),
        // A running query holds the file's shared lock.
        Engine::Sqlite => {
            let file = rusqlite::Connection::open(db.path()).unwrap();
            file.busy_timeout(Duration::ZERO).and_then(|()| file.execute_batch("BEGIN EXCLUSIVE")).is_err()
        }
        // Trying to write would make the query wait for the file in turn.
        Engine::Duckdb => {
            let inode = format!(":{} ", db.path().metadata().unwrap().ino());
            std::fs::read_to_string("/proc/locks").unwrap().contains(&inode)
        }
    };
    // A server answers a moment before it updates its process list.
    let stopped = || eventually("the query stops", async || !is_running());
    let (never, cancel) = (CancellationToken::new(), CancellationToken::new());
    let brief = Query { timeout: Duration::from_millis(300), ..slow.clone() };
    assert_eq!(source.run_query(&brief, &never).await.unwrap_err().code, ErrorCode::Timeout);
    stopped().await;

    let started = || eventually("the query starts", async || is_running());
    let (outcome, ()) = tokio::join!(source.run_query(&slow, &cancel), async {
        started().await;
        cancel.cancel();
    });
    assert_eq!(outcome.unwrap_err().code, ErrorCode::Cancelled);
    stopped().await;

    tokio::select! {
        outcome = source.run_query(&slow, &never) => panic!("{outcome:?}"),
        () = started() => {}
    }
    stopped().await;
}

async fn the_servers_own_settings_apply(engine: Engine) {
    let (settings, zone, hour) = match engine {
        Engine::Postgres => {
            (&["--timezone=Asia/Seoul"][..], "Asia/Seoul", "SELECT to_char(to_timestamp(0), 'HH24')")
        }
        _ => (
            &["--default-time-zone=+09:00", "--sql-mode=ANSI_QUOTES"][..],
            "+09:00",
            "SELECT DATE_FORMAT(FROM_UNIXTIME(0), '%H')",
        ),
    };
    let db = TestDatabase::on(&Server::private_with(engine, settings));
    let source = open(&db.url());
    assert_eq!(source.server().await.unwrap().time_zone, zone);
    assert_eq!(run(&source, hour).await.unwrap().rows, [["09"]]);
    if engine == Engine::Mysql {
        assert_eq!(run(&source, "SELECT @@sql_mode").await.unwrap().rows, [["ANSI_QUOTES"]]);
    }
    let zoned = |zone: &str| {
        open_with(&db.url(), &ConnectionOptions { time_zone: Some(zone.into()), ..Default::default() })
    };
    assert_eq!(run(&zoned("+03:00"), hour).await.unwrap().rows, [["03"]]);
    let unknown = zoned("Moon/Base");
    for error in [unknown.server().await.unwrap_err(), run(&unknown, hour).await.unwrap_err()] {
        assert_eq!(error.code, ErrorCode::InvalidInput);
        assert!(error.message.contains("the connection's time zone"), "{error}");
    }
    if engine == Engine::Postgres {
        let own_fault = run(&source, "SELECT set_config('TimeZone', 'Moon/Base', true)").await;
        assert_eq!(own_fault.unwrap_err().code, ErrorCode::Query);
    }
}

#[tokio::test]
async fn built_in_functions_come_first() {
    let (db, source) =
        database(Engine::Postgres, "CREATE FUNCTION public.upper(text) RETURNS text RETURN 'other'");
    db.execute(&format!("ALTER ROLE {} SET search_path = public, pg_catalog", db.reader()));
    assert_eq!(
        json!(run(&source, "SELECT upper('a'), true, ARRAY[1]").await.unwrap().rows),
        json!([["A", true, "{1}"]])
    );
}
