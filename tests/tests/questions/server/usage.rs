//! The counts of a server's callers, and their way to the administrator.

use serde_json::{Value, json};
use tablekeep_domain::Engine;
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::{DB, Workspace, column};

use super::team;
use crate::support::Mcp;
use crate::usage::rows;

/// Each reads a card, and the server is stopped at once.
fn serve_cards(workspace: &Workspace, readers: &[(&str, &str)]) {
    let mut served = workspace.serve(&[]);
    for (token, table) in readers {
        Mcp::over_http(&served, token).call("get_table_card", json!({ "table": table })).unwrap();
    }
    served.process.end("TERM");
}

fn people(workspace: &Workspace) -> Value {
    rows(&workspace.json(&["usage"]), "people", &["person", "calls", "server"])
}

#[test]
fn calls_are_counted_by_person_up_to_a_clean_stop_and_go_with_the_person() {
    let (_database, workspace, [sales, stock]) = team(Engine::Sqlite);
    serve_cards(&workspace, &[(&sales, "orders"), (&stock, "items"), (&stock, "items")]);
    assert_eq!(people(&workspace), json!([["stock-1", 2, 2], ["sales-1", 1, 1]]));

    workspace.ok(&["edit", DB, "items", "weight", "--personal", "yes"]);
    let mut served = workspace.serve(&[]);
    Mcp::over_http(&served, &stock).call("run_sql", json!({ "sql": "SELECT * FROM items" })).unwrap_err();
    // While the server still holds that call in memory.
    workspace.ok(&["person", "remove", "stock-1"]);
    served.process.end("TERM");
    let usage = workspace.json(&["usage"]);
    assert_eq!(rows(&usage, "refusals", &["reason", "queries"]), json!([["personal_column", 1]]));
    assert_eq!(rows(&usage, "tables", &["table", "cards_read"]), json!([["items", 2], ["orders", 1]]));
    assert_eq!(people(&workspace), json!([["sales-1", 1, 1]]));
    assert!(!workspace.files_holding("stock-1").contains(&workspace.home().join("usage.db")));

    serve_cards(&workspace, &[(&workspace.add_person("stock-1", "stock"), "items")]);
    assert_eq!(people(&workspace), json!([["sales-1", 1, 1], ["stock-1", 1, 1]]));
}

#[test]
fn a_following_server_sends_its_callers_counts_and_no_others() {
    let (database, admin, [sales, stock]) = team(Engine::Sqlite);
    let (place, server) = (TestDatabase::new(Engine::Postgres), Workspace::new());
    admin.ok(&["publish", "--role", "/server", "--to", &place.owner_url()]);
    admin.ok(&["team", "grant", &place.reader(), "--role", "/server"]);
    server.ok(&["follow", &place.url()]);
    let own = Mcp::start(&server, &[]);
    own.call("get_table_card", json!({ "table": "items" })).unwrap();
    own.runtime.block_on(own.client.cancel()).unwrap();
    serve_cards(&server, &[(&sales, "orders"), (&stock, "items")]);
    serve_cards(&server, &[(&sales, "orders")]);
    // The same messages again, as after a reply that was lost.
    place.execute(
        "INSERT INTO tablekeep.inbox (role, sender, body) SELECT role, sender, body FROM tablekeep.inbox",
    );
    admin.ok(&["team", "sync"]);
    assert_eq!(people(&admin), json!([["sales-1", 2, 2], ["stock-1", 1, 1]]));
    assert_eq!(server.json(&["usage"])["calls"], 4);

    database.execute("ALTER TABLE items ADD extra integer; ALTER TABLE orders ADD extra integer");
    admin.ok(&["check", DB]);
    let tables = admin.json(&["tables", DB, "--needing-action"]);
    assert_eq!(
        (column(&tables, "table"), &tables[1]["uses"]),
        (vec!["orders".to_owned(), "items".to_owned()], &json!(1))
    );

    admin.ok(&["person", "remove", "stock-1"]);
    server.ok(&["team", "sync"]);
    for workspace in [&admin, &server] {
        assert!(!column(&workspace.json(&["usage"])["people"], "person").contains(&"stock-1".to_owned()));
    }
}
