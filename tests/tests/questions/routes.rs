//! No route to a model shows a table that is not usable.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::rows;
use tablekeep_tests::model_server::Answer;
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::{DB, Workspace};

use crate::support::{Mcp, define, open_card, scripted};

/// Every hidden name, value and note holds this.
const SECRET: &str = "zq";
const HIDDEN: [&str; 3] = ["zq_gone", "zq_barred", "zq_dark"];
const NEVER: &str = "nonesuch";
const QUESTION: &str = "revenue of orders by grade and tier";

/// The calls that try each tool on one table. A new tool has to be added here.
fn attempts(table: &str) -> Vec<(&'static str, Value)> {
    vec![
        ("list_tables", json!({})),
        ("search_tables", json!({ "question": QUESTION })),
        ("lookup_terms", json!({ "question": QUESTION })),
        ("get_table_card", json!({ "table": "orders" })),
        ("get_table_card", json!({ "table": table })),
        ("run_sql", json!({ "sql": format!("SELECT * FROM {table}") })),
        ("run_sql", json!({ "sql": format!("SELECT id FROM orders WHERE EXISTS (SELECT 1 FROM {table})") })),
        ("find_values", json!({ "text": "grade first" })),
        ("find_values", json!({ "text": "grade first", "table": table })),
        ("add_table_note", json!({ "table": table, "text": "A note." })),
        ("propose_term", json!({ "term": "churn", "definition": "Lost.", "tables": [table] })),
    ]
}

fn replies(mcp: &Mcp, table: &str) -> Vec<String> {
    let reply = |(tool, arguments)| format!("{:?}", mcp.call(tool, arguments)).replace(table, NEVER);
    attempts(table).into_iter().map(reply).collect()
}

fn assert_off_is_unknown(mcp: &Mcp) {
    for (tool, mut arguments) in attempts("zq_dark") {
        arguments["connection"] = "zq_off".into();
        let reply = format!("{:?}", mcp.call(tool, arguments.clone()));
        arguments["connection"] = NEVER.into();
        assert_eq!(reply.replace("zq_off", NEVER), format!("{:?}", mcp.call(tool, arguments)));
    }
}

fn code_table(name: &str) -> String {
    format!(
        "CREATE TABLE {name} (code varchar(4) PRIMARY KEY, label varchar(30));
         INSERT INTO {name} VALUES ('A', 'zq grade first'), ('B', 'zq tier second');"
    )
}

#[track_caller]
fn assert_no_trace(text: &str) {
    assert!(!text.to_lowercase().contains(SECRET), "{text}");
}

#[test]
fn no_route_shows_an_unavailable_table_one_outside_the_role_or_a_connection_that_is_off() {
    let (database, dark) = (TestDatabase::new(Engine::Postgres), TestDatabase::new(Engine::Sqlite));
    dark.execute(&code_table("zq_dark"));
    database.execute(&format!(
        "{}{} CREATE TABLE orders (id integer PRIMARY KEY, grade_cd varchar(4) REFERENCES zq_gone,
             tier_cd varchar(4) REFERENCES zq_barred);
         INSERT INTO orders VALUES {}",
        code_table("zq_gone"),
        code_table("zq_barred"),
        rows(60, |n| format!("{n}, '{0}', '{0}'", ["A", "B"][n % 2])),
    ));
    let workspace = Workspace::analyzed(&database);
    workspace.ok(&["connection", "add", "zq_off", &dark.url()]);
    workspace.ok(&["analyze", "zq_off", "--all"]);
    workspace.ok(&["summary", DB, "--rebuild"]);
    workspace.ok(&["tool", "note", DB, "zq_gone", "zq revenue note"]);
    define(&workspace, "revenue", "count(id)", &["orders", "zq_gone", "zq_barred"]);
    workspace.ok(&[
        "role",
        "add",
        "sales",
        "--allow",
        "db/orders",
        "--allow",
        "db/zq_gone",
        "--allow",
        "zq_off/*",
    ]);
    let role = ["--role", "sales"];
    workspace.ok(&["role", "add", "audit", "--allow", "db/zq_barred"]);
    let tokens = ["sales", "audit"].map(|role| workspace.add_person(&format!("{role}-1"), role));
    let following = workspace.following_server();
    following.ok(&["login", DB, &database.url(), "--yes"]);
    let servers = [&workspace, &following].map(|workspace| workspace.serve(&[]));
    let callers =
        servers.each_ref().map(|server| tokens.each_ref().map(|token| Mcp::over_http(server, token)));
    for [sales, _] in &callers {
        let found = sales.call("search_tables", json!({ "connection": DB, "question": QUESTION })).unwrap();
        assert!(found.contains("- public.zq_gone"), "{found}");
    }

    // The server and the conversation begin while two of the three can still be seen.
    let mcp = Mcp::start(&workspace, &role);
    assert!(mcp.call("list_tables", json!({})).unwrap().contains("zq_off"));
    let found = mcp.call("search_tables", json!({ "connection": DB, "question": QUESTION })).unwrap();
    assert!(found.contains("- public.zq_gone"), "{found}");
    let _earlier = scripted(&workspace, vec![open_card("zq_gone"), Answer::text("It holds zq grade first.")]);
    workspace.ok(&[&["ask", DB, QUESTION], &role[..]].concat());
    database.revoke("zq_gone");
    workspace.ok(&["check", DB]);
    workspace.ok(&["connection", "disable", "zq_off"]);

    let covered: BTreeSet<String> = attempts(NEVER).into_iter().map(|(tool, _)| tool.to_owned()).collect();
    assert_eq!(covered, mcp.tools().into_iter().collect());
    let over_mcp = |table: &str| replies(&mcp, table);
    let by_command = |table: &str| {
        let sql = format!("SELECT * FROM {table}");
        let commands: [&[&str]; 6] = [
            &["tables", DB],
            &["search", DB, QUESTION],
            &["card", DB, "orders"],
            &["card", DB, table],
            &["sql", DB, &sql],
            &["note", DB, table, "A note."],
        ];
        commands.map(|command| {
            format!("{:?}", workspace.run(&[&["tool"], command, &role, &["--json"]].concat()))
                .replace(table, NEVER)
        })
    };
    let never = (over_mcp(NEVER), by_command(NEVER));
    assert!(never.0[1].contains("Term: revenue") && never.0[1].contains("- public.orders"), "{never:?}");
    assert_no_trace(&format!("{never:?}"));
    for table in HIDDEN {
        assert_eq!((over_mcp(table), by_command(table)), never);
    }
    assert_off_is_unknown(&mcp);
    following.ok(&["team", "sync"]);
    for [sales, audit] in &callers {
        assert_eq!(covered, sales.tools().into_iter().collect());
        std::thread::scope(|both| {
            both.spawn(|| {
                let never = replies(audit, NEVER);
                assert!(
                    never[0].contains("zq_barred") && !never[..3].concat().contains("public.orders"),
                    "{never:?}"
                );
                for table in ["zq_gone", "zq_dark"] {
                    assert_eq!(replies(audit, table), never);
                }
                let own = audit.call("run_sql", json!({ "sql": "SELECT code FROM zq_barred" })).unwrap();
                assert!(own.contains("2 rows"), "{own}");
                audit.call("run_sql", json!({ "sql": "SELECT id FROM orders" })).unwrap_err();
            });
            let never = replies(sales, NEVER);
            assert!(never[1].contains("Term: revenue") && never[1].contains("- public.orders"), "{never:?}");
            assert_no_trace(&never.concat());
            for table in HIDDEN {
                assert_eq!(replies(sales, table), never);
            }
            assert_off_is_unknown(sales);
        });
        assert_eq!(
            replies(sales, NEVER)[2],
            never.0[2],
            "a served role gets the same definitions and warnings"
        );
    }
    assert_no_trace(&workspace.ok(&["tool", "search", "zq_off", "grade", "--json"]));

    for table in HIDDEN {
        let calls = attempts(table).into_iter().map(|(tool, arguments)| Answer::tool_call(tool, arguments));
        let model = scripted(&workspace, calls.collect());
        workspace.ok(&[&["ask", DB, QUESTION, "--conversation", "1"], &role[..]].concat());
        let requests = model.requests();
        assert_no_trace(&requests[0].body.to_string());
        assert_no_trace(&requests.last().unwrap().tool_results().concat().replace(table, NEVER));
        let tools = requests[0].body["tools"].as_array().unwrap().iter();
        assert_eq!(
            covered,
            tools.map(|tool| tool["function"]["name"].as_str().unwrap().to_owned()).collect()
        );
    }
}
