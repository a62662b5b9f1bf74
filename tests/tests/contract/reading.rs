use std::collections::HashSet;

use tablekeep_domain::Engine;
use tablekeep_sources::{CELL_CHARS, SetRequest, ValuesRequest, dialect};

use crate::support::*;

on!([postgres: Postgres, mysql: Mysql, sqlite: Sqlite, duckdb: Duckdb, trino: Trino] [
    values_that_differ_in_any_byte_stay_apart,
    any_name_and_type_can_be_read,
    a_large_sample_is_spread_and_holds_the_newest_row,
    many_combinations_are_counted_exactly,
    one_failure_is_its_own,
]);

async fn values_that_differ_in_any_byte_stay_apart(engine: Engine) {
    let folding = if matches!(engine, Engine::Sqlite | Engine::Duckdb) { "COLLATE NOCASE" } else { "" };
    let (_db, source) = database(
        engine,
        &format!(
            "CREATE TABLE t (v varchar(5) {folding}, c char(4));
         INSERT INTO t VALUES ('a', 'x'), ('a', 'x'), ('A', 'x'), ('a ', 'y'), ('', 'y'), (NULL, 'y')"
        ),
    );
    let read = values(&source, "t", &["v", "c"]).await.unwrap();
    assert_eq!(read.scanned_rows(), Some(6));
    assert_eq!(counts(&read, 0), [("a", 2), ("A", 1), ("a ", 1), ("", 1), ("NULL", 1)].into());
    assert_eq!(counts(&read, 1), [("x", 3), ("y", 3)].into());
    let sets = vec![SetRequest { columns: vec!["c".into(), "v".into()], limit: 4 }];
    let pairs = source
        .read_values(&[ValuesRequest { table: &table(&source, "t").await, sets }])
        .await
        .remove(0)
        .unwrap();
    assert_eq!((pairs.sets()[0].values.len(), pairs.sets()[0].overflowed), (4, true));
    assert_eq!(values(&source, "t", &[]).await.unwrap().scanned_rows(), Some(6));
}

async fn any_name_and_type_can_be_read(engine: Engine) {
    let (long, cut) = (format!("'{}'", "가".repeat(300)), "가".repeat(CELL_CHARS));
    let mut cases = vec![("text", long.as_str(), cut.as_str()), ("date", "'2024-02-29'", "2024-02-29")];
    cases.extend(match engine {
        Engine::Postgres => vec![
            ("bool", "true", "true"),
            ("json", "'{\"a\": 1}'", "{\"a\": 1}"),
            ("int[]", "'{1,2}'", "{1,2}"),
            ("point", "'(1,2)'", ""),
            ("bit(3)", "B'101'", "101"),
            ("bytea", "'\\xff'", ""),
            ("numeric(5,2)", "1.5", "1.50"),
        ],
        Engine::Mysql => vec![
            ("json", "'{\"a\": 1}'", "{\"a\": 1}"),
            ("geometry", "POINT(1, 2)", ""),
            ("bit(3)", "b'101'", "5"),
            ("datetime", "'0000-00-00'", "0000-00-00 00:00:00"),
            ("varchar(5) CHARACTER SET euckr", "'한'", "한"),
            ("bigint unsigned", "18446744073709551615", "18446744073709551615"),
        ],
        Engine::Trino => vec![
            ("bool", "true", "true"),
            ("json", "'{\"a\": 1}'", "{\"a\":1}"),
            ("bytea", "'\\xff'", ""),
            ("numeric(5,2)", "1.5", "1.50"),
            ("float8", "12345678.5", "12345678.5"),
            ("bigint", "9007199254740993", "9007199254740993"),
            ("timestamp", "'2024-02-29 10:00:00.123456'", "2024-02-29 10:00:00.123456"),
        ],
        Engine::Duckdb => vec![
            ("bool", "true", "true"),
            ("json", "'{\"a\": 1}'", "{\"a\": 1}"),
            ("int[]", "[1, 2]", "[1,2]"),
            ("struct(a text)", "{'a': 'x'}", "{\"a\":\"x\"}"),
            ("blob", "'\\xFF'", ""),
            ("decimal(5,2)", "1.5", "1.50"),
            ("uhugeint", "18446744073709551616", "18446744073709551616"),
            ("text", "'a' || chr(0) || chr(10) || 'end'", "a\0\nend"),
        ],
        Engine::Sqlite => {
            vec![
                ("text", "CAST(x'61ff' AS text)", "a\u{fffd}"),
                ("", "x'00'", "[binary]"),
                ("int", "'n/a'", "n/a"),
            ]
        }
    });
    let name = "주문 \"a`b'; ?";
    let columns: Vec<_> = (0..cases.len()).map(|at| format!("{name}{at}")).collect();
    let definitions: Vec<_> = columns
        .iter()
        .zip(&cases)
        .map(|(c, case)| format!("{} {}", dialect(engine).quote(c), case.0))
        .collect();
    let (quoted, row) =
        (dialect(engine).quote(name), cases.iter().map(|case| case.1).collect::<Vec<_>>().join(","));
    let lenient = if engine == Engine::Mysql { "SET sql_mode = '';" } else { "" };
    let (_db, source) = database(
        engine,
        &format!(
            "{lenient} CREATE TABLE {quoted} ({}); INSERT INTO {quoted} VALUES ({row})",
            definitions.join(",")
        ),
    );
    let sampled = sample(&source, name, 10).await.unwrap();
    let read = values(&source, name, &columns.iter().map(String::as_str).collect::<Vec<_>>()).await.unwrap();
    for (at, (data_type, _, text)) in cases.into_iter().enumerate() {
        assert_eq!(sampled.columns[at].iter().collect::<Vec<_>>(), [Some(text)], "{data_type}");
        assert_eq!(counts(&read, at), [(text, 1)].into(), "{data_type}");
    }
    assert!(sampled.whole);
    assert_eq!(
        source.describe(&[&table(&source, name).await]).await.unwrap()[0].columns.len(),
        columns.len()
    );
}

async fn a_large_sample_is_spread_and_holds_the_newest_row(engine: Engine) {
    let rows = numbers(9000);
    let (db, source) = database(
        engine,
        &format!("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t SELECT n FROM {rows} ORDER BY n"),
    );
    let sampled = sample(&source, "t", 1000).await.unwrap();
    let ids: HashSet<u32> = sampled.columns[0].iter().map(|id| id.unwrap().parse().unwrap()).collect();
    assert_eq!(ids.len(), sampled.columns[0].len());
    assert!((700..1500).contains(&ids.len()) && !sampled.whole, "{}", ids.len());
    assert!(ids.contains(&9000) || engine == Engine::Trino, "only its rows have no order");
    assert!((0..9).all(|part| ids.iter().any(|id| id / 1000 == part)));
    assert_eq!(
        sample(&open(&db.url()), "t", 1000).await.as_ref(),
        Some(&sampled),
        "the same rows every time"
    );
    let few = sample(&source, "t", 100).await;
    assert_eq!(sample(&open(&db.url()), "t", 100).await, few);
    assert!(sample(&source, "t", 9000).await.unwrap().whole);
}

async fn many_combinations_are_counted_exactly(engine: Engine) {
    let columns = "n % 7 AS a, n % 11 AS b, n % 13 AS c, n % 17 AS d, n % 19 AS e, n AS id";
    let (db, source) =
        database(engine, &format!("CREATE TABLE t AS SELECT {columns} FROM {}", numbers(56_000)));
    db.execute(if engine == Engine::Mysql { "ANALYZE TABLE t" } else { "ANALYZE t" });
    let read = values(&source, "t", &["a", "b", "c", "d", "e", "id"]).await.unwrap();
    assert_eq!(
        (read.scanned_rows(), counts(&read, 0)["3"], counts(&read, 4).len()),
        (Some(56_000), 8000, 19)
    );
    assert_eq!((read.sets()[4].overflowed, read.sets()[5].overflowed), (false, true));
}

async fn one_failure_is_its_own(engine: Engine) {
    let create = (0..12).map(|n| format!("CREATE TABLE t{n:02} (x int); INSERT INTO t{n:02} VALUES ({n});"));
    let (db, source) = database(engine, &create.collect::<String>());
    let tables = source.list().await.unwrap().tables;
    db.execute("DROP TABLE t05");
    let reads =
        source.read_values(&tables.iter().map(|table| request(table, &["x"])).collect::<Vec<_>>()).await;
    for (n, read) in reads.iter().enumerate() {
        match read {
            Ok(read) => assert_eq!(counts(read, 0), [(n.to_string().as_str(), 1)].into()),
            Err(error) => assert_eq!(n, 5, "{error}"),
        }
    }
    assert!(reads[5].is_err());
}

#[tokio::test]
async fn a_failed_read_quotes_no_value() {
    let sql =
        "CREATE TABLE t (x text); INSERT INTO t VALUES ('secret'); CREATE VIEW v AS SELECT x::int FROM t";
    let (_db, source) = database(Engine::Postgres, sql);
    assert!(!values(&source, "v", &["x"]).await.unwrap_err().to_string().contains("secret"));
}

#[tokio::test]
async fn sqlite_special_tables_and_logs() {
    let (db, source) = database(
        Engine::Sqlite,
        "PRAGMA journal_mode = WAL; CREATE VIRTUAL TABLE f USING fts5(body); INSERT INTO f VALUES ('hello');
         CREATE TABLE w (k text PRIMARY KEY) WITHOUT ROWID; INSERT INTO w VALUES ('a'), ('b'), ('c'), ('d')",
    );
    assert_eq!(names(&source).await, ["f", "w"]);
    assert_eq!(run(&source, "SELECT body FROM f WHERE f MATCH 'hello'").await.unwrap().rows, [["hello"]]);
    assert!(sample(&source, "w", 2).await.unwrap().columns[0].iter().any(|key| key == Some("d")));
    assert_eq!(std::fs::read_dir(db.path().parent().unwrap()).unwrap().count(), 1);

    let (before, mut writer) = (table(&source, "w").await.write_marker, db.session());
    writer.execute("INSERT INTO w VALUES ('e')");
    assert!(table(&source, "w").await.write_marker.is_none_or(|now| Some(now) != before));
    assert_eq!(values(&source, "w", &["k"]).await.unwrap().scanned_rows(), Some(5));
    drop(writer);

    let (other, _) = database(Engine::Sqlite, "CREATE TABLE replaced (x)");
    std::fs::rename(other.path(), db.path()).unwrap();
    assert_eq!(names(&source).await, ["replaced"]);
}

#[tokio::test]
async fn postgres_gives_a_value_the_same_text_in_a_sample_and_in_a_set() {
    let values = [
        "-7::int8",
        "1.50::numeric(9,2)",
        "1e300::numeric",
        "0.1::real",
        "'-0'::float8",
        "'a '::varchar(9)",
        "repeat('가', 300)::varchar(300)",
        "'a'::char(4)",
        "true",
        "'2026-03-01'::date",
        "'10:00+09'::timetz",
        "'2026-03-01 10:00:00.5+09'::timestamptz",
        "gen_random_uuid()",
    ];
    let names: Vec<_> = (0..values.len()).map(|at| format!("c{at}")).collect();
    let create = format!("CREATE TABLE t ({}) AS SELECT {}", names.join(", "), values.join(", "));
    let (_db, source) = database(Engine::Postgres, &create);
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let read = crate::support::values(&source, "t", &names).await.unwrap();
    for (at, cells) in sample(&source, "t", 9).await.unwrap().columns.iter().enumerate() {
        assert_eq!(cells.iter().next().unwrap(), counts(&read, at).into_keys().next(), "{}", values[at]);
    }
}

#[tokio::test]
async fn thousands_of_tables_are_answered_in_order() {
    let (_db, source) = database(Engine::Sqlite, "CREATE TABLE a AS SELECT 1 AS x; CREATE TABLE b (x int)");
    let tables = source.list().await.unwrap().tables;
    let is_empty = |at: usize| at.is_multiple_of(7);
    let requests: Vec<_> = (0..4500).map(|at| request(&tables[usize::from(is_empty(at))], &["x"])).collect();
    let reads = source.read_values(&requests).await;
    let empty: Vec<_> = reads.into_iter().map(|read| read.unwrap().scanned_rows() == Some(0)).collect();
    assert_eq!(empty, (0..4500).map(is_empty).collect::<Vec<_>>());
}
