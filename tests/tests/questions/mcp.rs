use rmcp::model::{CallToolRequest, ClientRequest};
use rmcp::service::PeerRequestOptions;
use serde_json::json;
use tablekeep_core::GlossaryScope;
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::{numbered_tables, release, shop};
use tablekeep_tests::servers::wait_until;
use tablekeep_tests::workspace::{DB, Workspace};

use crate::support::{Mcp, SLOW, define, is_running, open, request};

#[test]
fn the_sdks_client_lists_and_calls_every_tool() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    define(&workspace, "revenue", "sum(amt)", &["orders"]);
    let mcp = Mcp::start(&workspace, &[]);
    let calls = [
        ("search_tables", json!({ "question": "revenue?" }), "</glossary>\nConnection db (SQLite"),
        ("lookup_terms", json!({ "question": "revenue?" }), "Formula: sum(amt)"),
        ("list_tables", json!({ "connection": DB }), "items\norders\npayroll"),
        ("get_table_card", json!({ "table": "\"orders\"" }), "link here: \"revenue\""),
        (
            "run_sql",
            json!({ "sql": "SELECT sum(amt) AS total FROM orders" }),
            "[\"total\"]\n[743700]\n1 row.",
        ),
        ("add_table_note", json!({ "table": "items", "text": "Includes zebras." }), "card of items"),
        ("propose_term", json!({ "term": "big order", "definition": "Over 5,000." }), "personal review list"),
    ];
    assert_eq!(mcp.tools(), calls.each_ref().map(|(tool, ..)| *tool));
    for (tool, arguments, expected) in calls {
        let reply = mcp.call(tool, arguments).unwrap();
        assert!(reply.contains(expected), "{reply}");
    }
    let app = open(&workspace);
    assert_eq!(
        [GlossaryScope::Personal, GlossaryScope::Organization].map(|list| app.candidate_count(list).unwrap()),
        [1, 0]
    );
    assert!(mcp.call("run_sql", json!({ "query": "SELECT 1" })).unwrap_err().contains("missing field `sql`"));
    assert!(mcp.call("run_sql", json!({ "sql": "DELETE FROM orders" })).unwrap_err().contains("not allowed"));
}

#[test]
fn a_running_server_sees_a_change_in_its_next_call() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let mcp = Mcp::start(&workspace, &[]);
    let search = |question: &str| mcp.call("search_tables", json!({ "question": question })).unwrap();
    assert!(search("zebra").contains("no table matches"));
    let note = workspace.json(&["tool", "note", DB, "items", "Includes zebras."]);
    assert!(search("zebra").contains("- items"));
    workspace.ok(&["notes", "edit", DB, "items", note["id"].as_str().unwrap(), "Includes llamas."]);
    assert!(search("llama").contains("- items") && !search("zebra").contains("- items"));
    release(&database);
    database.revoke("items");
    workspace.ok(&["check", DB]);
    assert!(search("orders").contains("Schema changed: 1 column added (RETURN_YN)"));
    assert!(!search("llama items").contains("- items"));
}

#[test]
fn names_come_in_pages_and_several_connections_need_a_choice() {
    let database = numbered_tables(Engine::Sqlite, 201);
    let workspace = Workspace::analyzed(&database);
    let mcp = Mcp::start(&workspace, &[]);
    assert!(mcp.call("list_tables", json!({ "page": 2 })).unwrap().ends_with("page 2 of 2.\nt99"));
    workspace.ok(&["connection", "add", "other", &database.url()]);
    assert!(mcp.call("list_tables", json!({})).unwrap().contains("Connection other"));
    assert!(mcp.call("get_table_card", json!({ "table": "t1" })).unwrap_err().contains("one of: db, other"));
}

#[test]
fn a_slow_query_blocks_no_other_call_and_a_cancellation_reaches_the_server() {
    let database = shop(Engine::Postgres);
    let workspace = Workspace::analyzed(&database);
    let app = open(&workspace);
    let patience = app.connection(DB).unwrap().settings.options.statement_timeout_seconds;
    let mcp = Mcp::start(&workspace, &[]);
    let call =
        ClientRequest::CallToolRequest(CallToolRequest::new(request("run_sql", json!({ "sql": SLOW }))));
    let started = std::time::Instant::now();
    let slow =
        mcp.runtime.block_on(mcp.client.send_cancellable_request(call, PeerRequestOptions::no_options()));
    wait_until("the query starts", || is_running(&database));
    assert!(mcp.call("run_sql", json!({ "sql": "SELECT count(*) FROM items" })).unwrap().contains("[100]"));
    assert!(is_running(&database));
    mcp.runtime.block_on(slow.unwrap().cancel(None)).unwrap();
    wait_until("the query stops", || !is_running(&database));
    assert!(started.elapsed().as_secs() < patience.into(), "it was the timeout that stopped it");
}
