use tablekeep_domain::{Engine, ForeignKey, TableKind};

use crate::support::*;

on!([postgres: Postgres, mysql: Mysql, sqlite: Sqlite, duckdb: Duckdb] [
    a_revoked_table_leaves_and_returns,
    check_lists_are_declared_values,
    keys_are_described,
    the_write_marker_moves_with_writes,
]);
// Trino tells of no keys, checks or writes.
on!([trino: Trino] [a_revoked_table_leaves_and_returns]);
on!([postgres_server: Postgres, mysql_server: Mysql] [only_what_can_be_selected_is_listed]);
on!([mysql_views: Mysql, sqlite_views: Sqlite, duckdb_views: Duckdb] [a_view_over_a_dropped_table_is_not_listed]);

async fn a_revoked_table_leaves_and_returns(engine: Engine) {
    let (db, source) =
        database(engine, "CREATE TABLE a (x int); CREATE TABLE b (x int); CREATE VIEW v AS SELECT x FROM a");
    db.revoke("b");
    assert_eq!(names(&source).await, ["a", "v"]);
    db.grant("b");
    assert_eq!(names(&source).await, ["a", "b", "v"]);
    let only =
        source.list_only(&[db.table_name("v"), db.table_name("A"), db.table_name("it's\\")]).await.unwrap();
    // To Trino, another database's view is a table.
    let kind = if engine == Engine::Trino { TableKind::Table } else { TableKind::View };
    assert_eq!(only.tables.iter().map(|table| table.kind).collect::<Vec<_>>(), [kind]);
}

async fn check_lists_are_declared_values(engine: Engine) {
    let (db, mut source) = database(
        engine,
        "CREATE TABLE t (a varchar(9) CHECK (a IN ('Y', 'it''s', '반품')), b int CHECK (b IN (-1, 2)), c char(3),
           d int CHECK (d > 0), e varchar(3) CHECK (e NOT IN ('x', 'y')), CHECK (c IS NULL OR c = 'A' OR c = 'B'))",
    );
    if db.is_mariadb() {
        // It hides constraints from an account whose grants are on single tables.
        assert!(table(&source, "t").await.columns.iter().all(|column| column.declared_values.is_none()));
        db.execute(&format!("GRANT SELECT ON {}.* TO {}", db.name(), db.reader()));
        source = open(&db.url());
    }
    let columns = table(&source, "t").await.columns;
    let declared: Vec<_> = columns.iter().map(|c| c.declared_values.as_ref().map(|v| v.join("|"))).collect();
    assert_eq!(declared, [Some("Y|it's|반품".into()), Some("-1|2".into()), Some("A|B".into()), None, None]);
}

async fn keys_are_described(engine: Engine) {
    let (db, source) = database(
        engine,
        "CREATE TABLE p (a int, b int, PRIMARY KEY (b, a));
         CREATE TABLE c (id int PRIMARY KEY, u int NOT NULL UNIQUE, x int, y int, FOREIGN KEY (y, x) REFERENCES p (b, a))",
    );
    let details = source.describe(&[&table(&source, "p").await, &table(&source, "c").await]).await.unwrap();
    assert_eq!(details[0].primary_key, ["b", "a"]);
    assert_eq!(details[1].unique_keys, [["u"]]);
    assert_eq!(details[1].columns.iter().map(|c| c.not_null).collect::<Vec<_>>(), [true, true, false, false]);
    let (columns, target_columns) = (vec!["y".into(), "x".into()], vec!["b".into(), "a".into()]);
    assert_eq!(details[1].foreign_keys, [ForeignKey { columns, target: db.table_name("p"), target_columns }]);
}

async fn the_write_marker_moves_with_writes(engine: Engine) {
    let (db, source) = database(
        engine,
        "CREATE TABLE t (x int); CREATE VIEW v AS SELECT x FROM t; INSERT INTO t VALUES (1)",
    );
    let marker = async |name| table(&source, name).await.write_marker;
    assert_eq!(marker("v").await, None);
    if on_standby(engine) {
        return assert_eq!(marker("t").await, None);
    }
    eventually("a marker", async || marker("t").await.is_some()).await;
    for write in ["UPDATE t SET x = 2", if engine == Engine::Sqlite { "DELETE FROM t" } else { "TRUNCATE t" }]
    {
        let before = marker("t").await;
        db.execute(write);
        eventually(write, async || marker("t").await.is_none_or(|now| Some(now) != before)).await;
    }
}

async fn only_what_can_be_selected_is_listed(engine: Engine) {
    let (db, source) = database(
        engine,
        "CREATE TABLE log (x int); CREATE TABLE pay (dept int, amount int); INSERT INTO pay VALUES (7, 9)",
    );
    db.revoke("log");
    db.revoke("pay");
    db.execute(&format!("GRANT INSERT ON log TO {0}; GRANT SELECT (dept) ON pay TO {0}", db.reader()));
    assert_eq!(names(&source).await, ["pay"]);
    assert_eq!(source.list().await.unwrap().undetermined, []);
    assert_eq!(sample(&source, "pay", 10).await.unwrap().columns, [[Some("7")].into_iter().collect()]);
}

async fn a_view_over_a_dropped_table_is_not_listed(engine: Engine) {
    let (db, source) =
        database(engine, "CREATE TABLE a (x int); CREATE TABLE b (x int); CREATE VIEW v AS SELECT x FROM b");
    db.execute("DROP TABLE b");
    assert_eq!(names(&source).await, ["a"]);
    assert_eq!(source.list().await.unwrap().undetermined, []);
}

#[tokio::test]
async fn postgres_types_are_the_same_when_one_table_is_listed() {
    let (db, source) = database(
        Engine::Postgres,
        "CREATE TYPE mood AS ENUM ('sad', 'ok', 'glad'); CREATE DOMAIN known AS mood;
         CREATE DOMAIN ynu AS char(1) CHECK (VALUE IN ('Y', 'N', 'U')); CREATE DOMAIN flag AS ynu;
         CREATE DOMAIN numbers AS int[]; CREATE TABLE other (x int);
         CREATE TABLE t (a known, b flag, c numbers, d mood[], e other, f date)",
    );
    let columns = source.list_only(&[db.table_name("t")]).await.unwrap().tables.remove(0).columns;
    assert_eq!(columns, table(&source, "t").await.columns);
    let declared: Vec<_> = columns.into_iter().filter_map(|column| column.declared_values).collect();
    assert_eq!(declared, [["sad", "ok", "glad"], ["Y", "N", "U"]]);
}

#[tokio::test]
async fn postgres_relations_of_every_kind() {
    let (db, source) = database(
        Engine::Postgres,
        "CREATE TYPE mood AS ENUM ('sad', 'ok'); CREATE DOMAIN yn AS char(1) CHECK (VALUE IN ('Y', 'N'));
         CREATE TABLE p (n int, m mood, y yn) PARTITION BY LIST (n); CREATE TABLE p1 PARTITION OF p DEFAULT;
         CREATE MATERIALIZED VIEW empty AS SELECT 1 AS x WITH NO DATA; COMMENT ON COLUMN p.m IS 'feeling';
         CREATE TABLE secured (x int); ALTER TABLE secured ENABLE ROW LEVEL SECURITY;
         CREATE VIEW v AS SELECT x FROM secured; CREATE SCHEMA closed; CREATE TABLE closed.t (x int);
         CREATE FOREIGN DATA WRAPPER w; CREATE SERVER s FOREIGN DATA WRAPPER w; CREATE FOREIGN TABLE far (x int) SERVER s",
    );
    db.execute(&format!("REVOKE USAGE ON SCHEMA closed FROM {}", db.reader()));
    assert_eq!(names(&source).await, ["empty", "far", "p", "secured", "v"]);
    assert_eq!((sample(&source, "empty", 9).await, sample(&source, "far", 9).await), (None, None));
    let before = table(&source, "p").await;
    let declared: Vec<_> =
        before.columns.iter().filter_map(|column| column.declared_values.clone()).collect();
    assert_eq!(declared, [["sad", "ok"], ["Y", "N"]]);
    let details = source.describe(&[&before, &table(&source, "v").await]).await.unwrap();
    assert_eq!(details[0].columns[1].comment.as_deref(), Some("feeling"));
    assert_eq!((details[0].row_security, details[1].row_security), (false, true));

    db.execute("ALTER TABLE p RENAME m TO feeling; INSERT INTO p VALUES (1, 'ok', 'Y')");
    let after = table(&source, "p").await;
    assert_eq!((after.id, after.columns[1].id), (before.id, before.columns[1].id));
    if !on_standby(Engine::Postgres) {
        eventually("a partition's write", async || {
            table(&source, "p").await.write_marker != before.write_marker
        })
        .await;
    }
}

#[tokio::test]
async fn mysql_grants_through_a_role_count() {
    let (db, source) = database(Engine::Mysql, "CREATE TABLE t (e enum('a,b', 'it''s'))");
    db.revoke("t");
    let (role, reader) = (format!("role_{}", db.name()), db.reader());
    let word = if db.is_mariadb() { "FOR" } else { "TO" };
    db.execute(&format!(
        "CREATE ROLE {role}; GRANT SELECT ON t TO {role}; GRANT {role} TO {reader}; SET DEFAULT ROLE {role} {word} {reader}"
    ));
    assert_eq!(table(&source, "t").await.columns[0].declared_values.as_ref().unwrap(), &["a,b", "it's"]);
}

#[tokio::test]
async fn mysql_json_is_known_to_a_reader_of_the_whole_database() {
    let (db, source) = database(Engine::Mysql, "CREATE TABLE t (j json)");
    db.execute(&format!("GRANT SELECT ON {}.* TO {}", db.name(), db.reader()));
    assert_eq!(table(&source, "t").await.columns[0].family, tablekeep_domain::TypeFamily::Json);
}
