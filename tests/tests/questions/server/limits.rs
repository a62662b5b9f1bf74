use rmcp::model::{CallToolRequest, ClientRequest};
use rmcp::service::PeerRequestOptions;
use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::servers::wait_until;
use tablekeep_tests::workspace::DB;

use super::team;
use crate::support::{Mcp, SLOW, is_running, request};

#[test]
fn a_request_that_is_too_large_or_too_frequent_is_refused_and_others_go_on() {
    let (_database, workspace, [sales, stock]) = team(Engine::Sqlite);
    let served = workspace.serve(&["--requests-per-minute", "5"]);
    let large = " ".repeat(3 << 20);
    assert_eq!(served.http(&sales).send("POST /mcp", &large).status, 413);
    assert_eq!(
        served.http(&sales).with("transfer-encoding", "chunked").send("POST /mcp", &large).status,
        413
    );
    assert_eq!(served.http(&sales).send("POST /mcp", "{not json").status / 100, 4);

    let refused = (0..20).map(|_| served.http(&sales).hello()).find(|reply| reply.status != 200).unwrap();
    assert_eq!(refused.status, 429);
    assert!((1..=12).contains(&refused.header("retry-after").unwrap().parse::<u32>().unwrap()));
    assert_eq!(served.http(&stock).hello().status, 200);
}

#[test]
fn a_host_that_never_ends_its_sessions_loses_the_one_used_longest_ago() {
    let (_database, workspace, [sales, _]) = team(Engine::Sqlite);
    let served = workspace.serve(&[]);
    let [mut used, mut unused] = [(); 2].map(|()| served.http(&sales).in_session());
    for _ in 0..16 {
        assert_eq!([served.http(&sales).hello().status, used.ask("ping", json!({})).status], [200; 2]);
    }
    assert_eq!(unused.ask("ping", json!({})).status, 404);
}

#[test]
fn one_persons_slow_queries_starve_nobody_and_end_with_the_server() {
    let (database, workspace, [sales, stock]) = team(Engine::Postgres);
    workspace.ok(&["connection", "edit", DB, "--statement-timeout", "1h", "--max-connections", "2"]);
    let mut served = workspace.serve(&[]);
    let [greedy, same, other] = [&sales, &sales, &stock].map(|token| Mcp::over_http(&served, token));
    let slow = || {
        let call = CallToolRequest::new(request("run_sql", json!({ "sql": SLOW })));
        let options = PeerRequestOptions::no_options();
        let sent = greedy.client.send_cancellable_request(ClientRequest::CallToolRequest(call), options);
        greedy.runtime.block_on(sent).unwrap()
    };
    let first = slow();
    wait_until("the query starts", || is_running(&database));
    greedy.runtime.block_on(first.cancel(None)).unwrap();
    wait_until("the cancel reaches the database", || !is_running(&database));

    let mut waiting: Vec<_> = (0..8).map(|_| slow()).collect();
    wait_until("a query starts", || is_running(&database));
    assert!(same.call("list_tables", json!({})).unwrap().contains("orders"));
    waiting.extend((0..9).map(|_| slow()));
    wait_until("the calls reach their limit", || {
        same.call("list_tables", json!({})).is_err_and(|refusal| refusal.contains("16 calls in progress"))
    });
    assert!(other.call("run_sql", json!({ "sql": "SELECT count(*) FROM items" })).unwrap().contains("[100]"));

    served.process.end("TERM");
    wait_until("the query stops", || !is_running(&database));
    assert!(!served.output().contains("panic") && !workspace.home().join("organization.db-wal").exists());
}

#[test]
fn a_call_ends_with_its_connection_or_the_server_and_waits_under_no_withdrawn_role() {
    let (database, workspace, [sales, _]) = team(Engine::Postgres);
    workspace.ok(&["connection", "edit", DB, "--statement-timeout", "1h"]);
    let mut served = workspace.serve(&[]);
    let start = |sql: &str| {
        let mut http = served.http(&sales).in_session();
        http.start_call("run_sql", json!({ "sql": sql }));
        http
    };
    let slow = start(SLOW);
    wait_until("the query starts", || is_running(&database));
    let mut waiting = start("SELECT count(*) FROM orders");
    workspace.ok(&["person", "edit", "sales-1", "--role", "stock"]);
    drop(slow);
    let refused = waiting.reply().body;
    assert!(refused.contains(r#""isError":true"#) && refused.contains("orders"), "{refused}");
    wait_until("the query stops", || !is_running(&database));

    workspace.ok(&["person", "edit", "sales-1", "--role", "sales"]);
    let mut slow = start(SLOW);
    wait_until("the query starts", || is_running(&database));
    served.process.end("TERM");
    assert!(slow.reply().body.contains("The server is stopping"));
}
