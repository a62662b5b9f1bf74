use tablekeep_domain::{ConnectionOptions, Engine};
use tablekeep_tests::servers::TestDatabase;

use crate::support::*;

on!([postgres: Postgres, mysql: Mysql, sqlite: Sqlite, duckdb: Duckdb] [a_table_over_the_budget_is_not_scanned]);

const ROWS: u32 = 100_000;

fn budget(scan_budget: u64) -> ConnectionOptions {
    ConnectionOptions { scan_budget, ..ConnectionOptions::default() }
}

/// The rows read from `big` by the server's own count, where it keeps one that a test can see.
async fn rows_read(db: &TestDatabase) -> Option<u32> {
    let name = db.name();
    let sql = match db.engine() {
        Engine::Postgres if db.url().replace(&db.reader(), "owner") == db.owner_url() => {
            // A session reports its counts when it ends.
            let others = format!(
                "SELECT 1 FROM pg_stat_activity WHERE datname = '{name}' AND pid <> pg_backend_pid()"
            );
            eventually("sessions end", async || db.query(&others).is_empty()).await;
            "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_user_tables WHERE relname = 'big'".into()
        }
        Engine::Mysql if std::env::var_os("TABLEKEEP_TEST_MYSQLD").is_some() => format!(
            "SELECT count_fetch FROM performance_schema.table_io_waits_summary_by_table
             WHERE object_schema = '{name}' AND object_name = 'big'"
        ),
        Engine::Mysql => format!(
            "SELECT rows_read FROM information_schema.table_statistics WHERE table_schema = '{name}' AND table_name = 'big'"
        ),
        _ => return None,
    };
    Some(db.query(&sql)[0][0].as_ref().unwrap().parse().unwrap())
}

async fn a_table_over_the_budget_is_not_scanned(engine: Engine) {
    let never_analyzed = if engine == Engine::Postgres { "WITH (autovacuum_enabled = false)" } else { "" };
    let (db, _) = database(
        engine,
        &format!(
            "CREATE TABLE big (id int PRIMARY KEY, plain varchar(9), indexed varchar(9)) {never_analyzed};
             CREATE INDEX by_code ON big (indexed);
             INSERT INTO big SELECT n, CASE WHEN n = {ROWS} THEN 'new' ELSE 'usual' END,
               CASE WHEN n = 43210 THEN 'rare' ELSE 'usual' END FROM {} ORDER BY n;
             CREATE VIEW costly AS SELECT plain, count(*) AS n FROM big WHERE plain LIKE '%w' GROUP BY plain;
             CREATE TABLE small (x int); INSERT INTO small VALUES (1); CREATE VIEW cheap AS SELECT x FROM small",
            numbers(ROWS)
        ),
    );
    let (before, source) = (rows_read(&db).await, open_with(&db.url(), &budget(10_000)));
    let read = values(&source, "big", &["plain", "indexed"]).await.unwrap();
    assert_eq!(read.scanned_rows(), None);
    assert!(counts(&read, 0).contains_key("new"), "{read:?}");
    // DuckDB's indexes cannot list their values.
    assert!(counts(&read, 1).contains_key("rare") || engine == Engine::Duckdb, "{read:?}");
    assert!(sample(&source, "big", 500).await.unwrap().table_rows.unwrap().count > u64::from(ROWS / 2));
    assert_eq!(sample(&source, "costly", 500).await, None);
    assert_eq!(values(&source, "costly", &["plain"]).await.unwrap().scanned_rows(), None);
    assert_eq!(values(&source, "cheap", &["x"]).await.unwrap().scanned_rows(), Some(1));
    source.close().await;
    if let Some((before, after)) = before.zip(rows_read(&db).await) {
        assert!((1..ROWS / 4).contains(&(after - before)), "{} rows were read", after - before);
    }
}

#[tokio::test]
async fn postgres_finds_new_rows_without_a_key_and_old_values_in_statistics() {
    let (db, _) = database(
        Engine::Postgres,
        "CREATE TABLE t (c char(4)); INSERT INTO t SELECT CASE WHEN n BETWEEN 9001 AND 9003 THEN 'old' ELSE 'a' END
           FROM generate_series(1, 20000) n; ANALYZE t; INSERT INTO t VALUES ('new')",
    );
    let read = values(&open_with(&db.url(), &budget(1000)), "t", &["c"]).await.unwrap();
    assert_eq!(
        (read.scanned_rows(), counts(&read, 0).into_keys().collect()),
        (None, vec!["a", "new", "old"])
    );
}

#[tokio::test]
async fn myisam_has_a_smaller_budget() {
    let (db, _) =
        database(Engine::Mysql, &format!("CREATE TABLE t ENGINE = MyISAM SELECT n FROM {}", numbers(1000)));
    assert_eq!(
        values(&open_with(&db.url(), &budget(10_000)), "t", &["n"]).await.unwrap().scanned_rows(),
        None
    );
}
