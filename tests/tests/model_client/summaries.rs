use tablekeep_domain::{Engine, ErrorCode, TableName};
use tablekeep_model::{TableBrief, estimate_tokens, plain_summary, summarize};
use tablekeep_tests::model_server::Answer;

use super::*;

fn brief(name: &str, rows: u64, joins_to: &[&str]) -> TableBrief {
    TableBrief {
        name: TableName::new(None, name),
        rows: Some(rows),
        about: None,
        columns: vec!["id".into(), "name".into()],
        code_table: name == "status",
        joins_to: joins_to.iter().map(|target| TableName::new(None, target)).collect(),
    }
}

/// Callers spawn this work on other threads.
fn sendable<T: Send>(work: T) -> T {
    work
}

#[test]
fn the_plain_summary_finds_areas_by_joins() {
    let tables = [
        brief("orders", 3_000, &["customers", "status"]),
        brief("lines", 1_200_000, &["orders"]),
        brief("customers", 600, &[]),
        brief("staff", 40, &["status"]),
        brief("wages", 960, &["staff"]),
        brief("status", 5, &[]),
    ];
    let expected = "A SQLite database with 6 analyzed tables and about 1.2 million rows in all.

Subject areas:
- Around orders (3 tables): orders, lines, customers
- Around staff (2 tables): wages, staff

Central tables:
- orders (joins 2 tables)

Largest: lines (1.2 million rows), orders (3,000 rows), wages (960 rows), customers (600 rows), staff (40 rows).

Code tables, to join for labels: status.";
    assert_eq!(plain_summary(Engine::Sqlite, &tables), expected);
}

#[tokio::test]
async fn thousands_of_tables_are_summarized_in_bounded_parts() {
    let tables: Vec<_> = (0..3_000).map(|n| brief(&format!("tb_m{}_t{n}", n % 30), n, &[])).collect();
    let plain = plain_summary(Engine::Mysql, &tables);
    assert!(plain.contains("- tb_m0_* (100 tables)") && plain.len() < 2_000, "{plain}");

    let server = ModelServer::scripted(|_| Answer::text("요약".repeat(5_000)));
    let model = client(&server, Provider::Openai);
    let (usage, summary) = sendable(summarize(&*model, Engine::Mysql, &tables, "Korean", 4)).await;
    assert!(summary.unwrap().starts_with("요약") && usage.total() > 0);
    let prompts: Vec<String> = server.requests().iter().map(|seen| seen.user()).collect();
    assert!(prompts.iter().all(|prompt| estimate_tokens(prompt) < 7_000));
    assert_eq!(prompts.concat().matches("columns id, name").count(), tables.len());

    server.set_script(|_| Answer::error(401, "Wrong key"));
    let (_, summary) = summarize(&*model, Engine::Mysql, &tables, "Korean", 2).await;
    assert_eq!(summary.unwrap_err().code, ErrorCode::ModelAccount);
    assert!(server.requests().len() <= prompts.len() + 2);
}
