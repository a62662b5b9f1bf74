//! Inheritance, bytes that are not text, many columns, and collations that only an application has.

use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::servers::{Server, TestDatabase};

use crate::support::{counts, database, names, open, run, sample, values};

on!([postgres: Postgres, mysql: Mysql, sqlite: Sqlite, duckdb: Duckdb, trino: Trino] [a_table_of_very_many_code_columns_is_read]);

async fn a_table_of_very_many_code_columns_is_read(engine: Engine) {
    // InnoDB allows 1,017 columns.
    let names: Vec<_> =
        (0..if engine == Engine::Mysql { 1000 } else { 1600 }).map(|at| format!("q{at}")).collect();
    let columns = names.iter().map(|name| format!("{name} char(1)")).collect::<Vec<_>>().join(", ");
    let rows =
        ["'y'", "'y'", "'Y'"].map(|cell| format!("({})", vec![cell; names.len()].join(", "))).join(", ");
    let (_db, source) =
        database(engine, &format!("CREATE TABLE survey ({columns}); INSERT INTO survey VALUES {rows}"));
    let read =
        values(&source, "survey", &names.iter().map(String::as_str).collect::<Vec<_>>()).await.unwrap();
    assert!((0..names.len()).all(|set| counts(&read, set) == [("Y", 1), ("y", 2)].into()));
    assert_eq!(sample(&source, "survey", 10).await.unwrap().columns.len(), names.len());
}

#[tokio::test]
async fn a_child_that_adds_no_column_is_part_of_its_parent() {
    let (db, source) = database(
        Engine::Postgres,
        "CREATE TABLE readings (gone int, kind text); CREATE SCHEMA chunks; CREATE SCHEMA _timescaledb_internal;
         CREATE TABLE chunks.one () INHERITS (readings); ALTER TABLE readings DROP gone;
         CREATE TABLE attached (kind text); ALTER TABLE attached INHERIT chunks.one;
         CREATE TABLE _timescaledb_internal.compress_hyper_2_3_chunk (kind text, packed bytea);
         CREATE TABLE alarms (level int) INHERITS (readings); CREATE TABLE alarms_2026 () INHERITS (alarms);
         INSERT INTO chunks.one VALUES ('a'); INSERT INTO attached VALUES ('a'); INSERT INTO alarms_2026 VALUES ('b')",
    );
    assert_eq!(names(&source).await, ["alarms", "readings"]);
    assert!(source.list_only(&[db.table_name("chunks.one")]).await.unwrap().tables.is_empty());
    assert_eq!(
        counts(&values(&source, "readings", &["kind"]).await.unwrap(), 0),
        [("a", 2), ("b", 1)].into()
    );
    db.revoke("alarms");
    db.revoke("chunks.one");
    assert_eq!(names(&source).await, ["alarms_2026", "readings"], "no readable parent shows its level");
    db.revoke("readings");
    assert_eq!(names(&source).await, ["alarms_2026", "attached"]);
}

#[tokio::test]
async fn a_byte_that_is_not_utf8_spoils_only_its_own_character() {
    let server = Server::private(Engine::Postgres);
    server.session().execute(
        "CREATE DATABASE legacy ENCODING 'SQL_ASCII' LC_COLLATE 'C' LC_CTYPE 'C' TEMPLATE template0",
    );
    let mut owner = server.client();
    let tables = r"CREATE TABLE t (name text); COMMENT ON TABLE t IS E'caf\xe9';
                   INSERT INTO t VALUES (E'caf\xe9'), ('서울'), (repeat('가', 300))";
    tablekeep_tests::servers::run(owner.args(["-c", tables, "legacy"]));
    let source = open(&server.owner_url("legacy"));
    let read = values(&source, "t", &["name"]).await.unwrap();
    let found: Vec<_> = counts(&read, 0).into_keys().collect();
    // The server cuts a long text by bytes, and so within a character.
    assert_eq!(found, ["caf\u{fffd}", &("가".repeat(85) + "\u{fffd}"), "서울"]);
    assert_eq!(sample(&source, "t", 10).await.unwrap().columns[0].iter().next(), Some(Some("caf\u{fffd}")));
    let result = run(&source, "SELECT name FROM t WHERE name = '서울' OR name LIKE 'caf%'").await.unwrap();
    assert_eq!(json!(result.rows), json!([["caf\u{fffd}"], ["서울"]]));
}

#[tokio::test]
async fn a_collation_of_the_files_application_gets_a_stand_in() {
    let db = TestDatabase::new(Engine::Sqlite);
    let application = rusqlite::Connection::open(db.path()).unwrap();
    // The indexes of the first and the third are in an order that no stand-in has.
    application.create_collation("LOCALIZED", |a, b| b.cmp(a)).unwrap();
    application.create_collation("plain", |a, b| a.cmp(b)).unwrap();
    application.create_collation("own", |a, b| b.cmp(a)).unwrap();
    application.create_collation("unicase", |a, b| a.cmp(b)).unwrap();
    application
        .execute_batch(
            "CREATE TABLE people (name TEXT COLLATE LOCALIZED, code TEXT COLLATE plain, active INT);
             CREATE TABLE tags (tag TEXT COLLATE unicase UNIQUE); INSERT INTO tags VALUES ('a'), ('b'), ('c');
             CREATE TABLE keys (key TEXT COLLATE own UNIQUE); INSERT INTO keys VALUES ('a'), ('b'), ('c');
             CREATE INDEX by_name ON people (name); CREATE INDEX partial ON people (name) WHERE active = 1;
             INSERT INTO people VALUES ('Zoe', 'z', 1), ('Émile', 'E', 1), ('emile', 'e', 0), ('adam', 'a', 1),
               ('Bea', 'b', 1), ('가', 'g', 1), ('각', 'k', 1)",
        )
        .unwrap();
    let source = open(&db.url());
    for (condition, codes) in [
        ("name = 'EMILE' ORDER BY rowid", "Ee"),
        ("name = 'zoe' AND active = 1", "z"),
        ("name = '가'", "g"),
        ("code = 'a'", "a"),
        ("code = 'e'", "e"),
        ("active = 1 ORDER BY name", "abEzgk"),
    ] {
        let rows = run(&source, &format!("SELECT code FROM people WHERE {condition}")).await.unwrap().rows;
        assert_eq!(rows.iter().map(|row| row[0].as_str().unwrap()).collect::<String>(), codes, "{condition}");
    }
    assert_eq!(run(&source, "SELECT tag FROM tags WHERE tag = 'C'").await.unwrap().rows[0][0], "c");
    let unsound = run(&source, "SELECT key FROM keys WHERE key = 'a'").await.unwrap_err();
    assert!(unsound.message.contains("no such collation"), "{unsound}");
    assert_eq!(counts(&values(&source, "people", &["name"]).await.unwrap(), 0).len(), 7);
}

#[tokio::test]
async fn a_sample_is_spread_over_many_small_partitions() {
    let (_db, source) = database(
        Engine::Postgres,
        "CREATE SCHEMA kinds; CREATE DOMAIN kinds.day AS int;
         CREATE TABLE visits (day kinds.day, seat int, filler char(900)) PARTITION BY LIST (day);
         DO $$ BEGIN FOR day IN 1..200 LOOP
           EXECUTE format('CREATE TABLE visits_%s PARTITION OF visits FOR VALUES IN (%s)', day, day);
         END LOOP; END $$;
         INSERT INTO visits SELECT day, seat, '' FROM generate_series(1, 200) day, generate_series(1, 64) seat;
         ANALYZE visits",
    );
    let sample = sample(&source, "visits", 1_000).await.unwrap();
    let days: std::collections::HashSet<_> = sample.columns[0].iter().flatten().collect();
    assert!(!sample.bunched && days.len() > 150 && days.contains("200"), "{} days", days.len());
}
