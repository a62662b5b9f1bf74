use rmcp::ServiceExt;
use rmcp::transport::TokioChildProcess;
use serde_json::json;
use tablekeep_tests::servers::Trino;
use tablekeep_tests::workspace::{DB, Workspace, column};

use crate::{connected, schema, sql};

const TABLES: &str = "
    CREATE TABLE customers AS SELECT n AS id,
        CAST(ROW('c' || CAST(n AS varchar) || '@example.com', 'web') AS ROW(email varchar, \"came by\" varchar)) AS details,
        ARRAY[CAST(ROW(n, current_timestamp) AS ROW(size bigint, seen timestamp(3) with time zone))] AS visits
      FROM UNNEST(sequence(1, 20)) t(n);
    CREATE TABLE orders AS SELECT n AS id, 1 + n % 20 AS customer_id, IF(n % 4 = 0, 'NEW', 'PAID') AS status,
        CAST(n AS decimal(10, 2)) AS total, ARRAY['gift', 'bulk'] AS tags
      FROM UNNEST(sequence(1, 400)) t(n);
    CREATE TABLE items AS SELECT n AS id, 1 + n % 400 AS order_id FROM UNNEST(sequence(1, 800)) t(n);
    CREATE VIEW labels AS SELECT id, upper(details.email) AS line FROM customers";

fn through_mcp(workspace: &Workspace, sql: &str) -> String {
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let command = tokio::process::Command::from(workspace.command(&["mcp"]));
        let client = ().serve(TokioChildProcess::new(command).unwrap()).await.unwrap();
        let call = serde_json::from_value(json!({ "name": "run_sql", "arguments": { "sql": sql } })).unwrap();
        client.call_tool(call).await.unwrap().content[0].as_text().unwrap().text.clone()
    })
}

#[test]
#[ignore = "needs scripts/trino"]
fn from_a_first_analysis_to_a_followers_query() {
    let (own, owner) = schema("memory", TABLES);
    let (workspace, _) = connected(&format!("memory/{own}"), &[]);
    let analysis = workspace.run(&["analyze", DB, "--all"]);
    assert!(analysis.code == Some(0) && analysis.stderr.contains("1,240 rows are scanned"), "{analysis:?}");
    let card = workspace.json(&["tool", "card", DB, "orders"]);
    assert_eq!(
        (&card["catalog"], &card["columns"][2]["code_values"]),
        (&json!("memory"), &json!(["NEW", "PAID"]))
    );
    assert_eq!(column(&card["joins"], "table"), ["customers"]);
    assert!(
        workspace.files_holding("@example.com").is_empty()
            && workspace.files_holding("@EXAMPLE.COM").is_empty()
    );
    for personal in
        ["SELECT details.email FROM customers", "SELECT * FROM customers", "SELECT line FROM labels"]
    {
        let result = sql(&workspace, personal).to_string().to_lowercase();
        assert!(result.contains("[masked]") && !result.contains("@example"), "{result}");
    }

    let doubled = sql(&workspace, "SELECT sum(o.total) FROM orders o JOIN items i ON i.order_id = o.id");
    assert!(doubled["warnings"][0].as_str().unwrap().contains("400 rows became 800"), "{doubled}");
    let formula = "sum(total) FILTER (WHERE status = 'PAID')";
    workspace.ok(&[
        "glossary",
        "add",
        "revenue",
        "--definition",
        "Paid.",
        "--formula",
        formula,
        "--link",
        "db/orders",
    ]);
    let revenue = "SELECT TERM('revenue') FROM orders";
    assert_eq!(sql(&workspace, revenue)["rows"], json!([["60000.00"]]));
    let tags =
        format!("SELECT tag, count(*) FROM memory.{own}.orders, UNNEST(tags) t(tag) GROUP BY 1 ORDER BY 1");
    assert!(through_mcp(&workspace, &tags).contains(r#"["bulk",400]"#));

    let analyst = workspace.follower_as("sales", "orders");
    analyst.ok(&["login", DB, "--user", &Trino::new_name("analyst"), "--yes"]);
    assert_eq!(sql(&analyst, revenue)["rows"], json!([["60000.00"]]));
    assert!(analyst.fails(&["tool", "sql", DB, "SELECT 1 FROM items"]).contains("no table named"));

    owner.execute("INSERT INTO orders VALUES (401, 1, 'BACK', 5, NULL)");
    owner.execute("DROP TABLE items; CREATE TABLE items (id bigint, order_id bigint)");
    let check = workspace.json(&["check", DB]);
    assert_eq!(workspace.table("orders")["change_summary"], "1 value added to status (BACK)");
    assert_eq!(column(&check["signalled"], "table"), ["items"], "{check}");
}
