use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::servers::{Server, TestDatabase};
use tablekeep_tests::workspace::Workspace;

use super::{numbers, sql};
use crate::support::Mcp;

/// The size of each large result. A reader that held one whole would grow by at least this much.
const MEGABYTES: u64 = 100;

/// An expression for a text of this many bytes.
fn text_of(engine: Engine, bytes: &str) -> String {
    match engine {
        Engine::Sqlite => format!("printf('%.*c', {bytes}, 'x')"),
        _ => format!("repeat('x', {bytes})"),
    }
}

fn peak_megabytes(mcp: &Mcp) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", mcp.process_id)).unwrap();
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    kilobytes.trim().trim_end_matches(" kB").parse::<u64>().unwrap() / 1000
}

fn memory_stays_small_whatever_a_query_returns(database: &TestDatabase) {
    let engine = database.engine();
    let kind = if engine == Engine::Mysql { "longtext" } else { "text" };
    database.execute(&format!(
        "CREATE TABLE docs (id integer PRIMARY KEY, body {kind}); CREATE TABLE t AS SELECT n FROM {}",
        numbers(20)
    ));
    let workspace = Workspace::analyzed(database);
    let pieces = MEGABYTES / 2;
    // Piece by piece, which the engines do faster.
    let huge =
        format!("replace({}, 'x', {})", text_of(engine, &format!("{MEGABYTES}00")), text_of(engine, "10000"));
    database.execute(&format!(
        "INSERT INTO docs VALUES (1, 'short'), (2, {}), (3, {huge}), (4, {})",
        text_of(engine, "2000000"),
        text_of(engine, "5000")
    ));
    workspace.ok(&["connection", "edit", super::DB, "--statement-timeout", "5m"]);
    let mcp = Mcp::start(&workspace, &[]);
    mcp.call("run_sql", json!({ "sql": "SELECT count(*) FROM t" })).unwrap();
    let at_rest = peak_megabytes(&mcp);
    let run = |sql: &str| {
        let reply = mcp.call("run_sql", json!({ "sql": sql }));
        let grown = peak_megabytes(&mcp) - at_rest;
        assert!(grown < MEGABYTES * 4 / 5, "{grown} MB more after {sql}");
        reply
    };
    let aggregate = if engine == Engine::Mysql { "group_concat(body)" } else { "string_agg(body, ',')" };
    let copies = vec!["body"; pieces as usize].join(", ");
    for too_large in [
        "SELECT body FROM docs WHERE id = 3".to_owned(),
        format!("SELECT {aggregate} FROM docs, t WHERE id = 2 AND n <= {pieces}"),
        format!("SELECT {copies} FROM docs WHERE id = 2"),
    ] {
        let error = run(&too_large).unwrap_err();
        assert!(
            error.contains("too large to hold") || error.contains("cut the result"),
            "{too_large}: {error}"
        );
    }
    let sorted =
        run(&format!("SELECT substr(body, n) FROM docs, t WHERE id = 2 AND n <= {pieces} ORDER BY n % 7"));
    assert!(
        sorted.is_ok_and(|text| text.contains("the first 20 of more than 20 rows"))
            || engine == Engine::Sqlite
    );

    let reply = run("SELECT id, body FROM docs WHERE id < 3 ORDER BY id + 0").unwrap();
    let says = ["Warning: Values too long", "[1,\"short\"]\n[2,\"[too long: 2000000 bytes]\"]\n2 rows."];
    assert!(says.iter().all(|text| reply.contains(text)), "{reply}");
    let wide = format!("SELECT {} FROM docs, t WHERE id = 4", ["body"; 60].join(", "));
    let reply = run(&wide).unwrap();
    assert!(
        reply.contains("the first 1 of more than 3 rows") && reply.contains("Long values are cut"),
        "{reply}"
    );
    assert!(reply.len() < 30_000);
    let whole = sql(&workspace, "SELECT substr(body, 1, 900000) FROM docs WHERE id = 2");
    assert_eq!(whole["rows"][0][0].as_str().unwrap().len(), 900_000);
}

#[test]
fn memory_stays_small_on_postgres() {
    memory_stays_small_whatever_a_query_returns(&TestDatabase::new(Engine::Postgres));
}

#[test]
fn memory_stays_small_on_mysql() {
    let server =
        Server::private_with(Engine::Mysql, &["--max-allowed-packet=1G", "--default-storage-engine=MyISAM"]);
    memory_stays_small_whatever_a_query_returns(&TestDatabase::on(&server));
}

#[test]
fn memory_stays_small_on_sqlite() {
    memory_stays_small_whatever_a_query_returns(&TestDatabase::new(Engine::Sqlite));
}
