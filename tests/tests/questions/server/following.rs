use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::servers::{TestDatabase, wait_until};
use tablekeep_tests::workspace::{DB, Workspace};

use super::team;
use crate::support::Mcp;

#[test]
fn people_reach_the_server_and_no_other_follower() {
    let (_database, workspace, [sales, stock]) = team(Engine::Sqlite);
    let server = workspace.following_server();
    assert!(server.files_holding("payroll").is_empty(), "no role has it");
    let analyst = workspace.follower_as("all", "*");
    assert!(analyst.files_holding("sales-1").is_empty() && !server.files_holding("sales-1").is_empty());
    assert!(analyst.fails(&["serve"]).contains("publish --role /server"));
    assert!(server.fails(&["person", "add", "other", "--role", "sales"]).contains("administrator"));
    assert!(server.fails(&["person", "remove", "sales-1"]).contains("administrator"));

    let served = server.serve(&[]);
    let proposal = json!({ "term": "zqbig", "definition": "Over 9." });
    Mcp::over_http(&served, &sales).call("propose_term", proposal).unwrap();
    assert!(!server.files_holding("zqbig").is_empty() && workspace.files_holding("zqbig").is_empty());
    workspace.ok(&["person", "remove", "sales-1"]);
    wait_until("the withdrawal arrives", || served.http(&sales).hello().status == 401);
    assert!(server.files_holding("zqbig").is_empty());

    assert_eq!(served.http(&stock).hello().status, 200);
    let (backup, replacement) = (server.scratch("backup.zip").display().to_string(), Workspace::new());
    server.ok(&["backup", &backup]);
    replacement.ok(&["restore", &backup, "--yes"]);
    assert_eq!(replacement.serve(&[]).http(&stock).hello().status, 200);
    server.ok(&["unfollow", "--yes"]);
    assert_eq!(served.http(&stock).hello().status, 401);
}

#[test]
fn a_server_follows_the_teams_database_and_gives_each_role_only_its_own() {
    let (database, workspace, [sales, _]) = team(Engine::Postgres);
    database.execute(
        "CREATE TABLE items_new (id integer); COMMENT ON TABLE orders IS 'See items, items_new and payroll'",
    );
    workspace.ok(&["check", DB]);
    workspace.ok(&["analyze", DB, "orders"]);
    workspace.ok(&["role", "edit", "stock", "--allow", "db/items*"]);
    let (place, server) = (TestDatabase::new(Engine::Postgres), Workspace::new());
    workspace.ok(&["publish", "--role", "/server", "--to", &place.owner_url()]);
    workspace.ok(&["team", "grant", &place.reader(), "--role", "/server"]);
    server.ok(&["follow", &place.url()]);

    let served = server.serve(&[]);
    let mcp = Mcp::over_http(&served, &sales);
    let card = mcp.call("get_table_card", json!({ "table": "orders" })).unwrap();
    assert!(card.contains("See [withheld], [withheld] and [withheld]"), "{card}");
    mcp.call("add_table_note", json!({ "table": "orders", "text": "Includes zebras." })).unwrap();
    server.ok(&["team", "sync"]);
    assert!(workspace.ok(&["tool", "card", DB, "orders"]).contains("Includes zebras."));
}

#[test]
fn a_views_signal_names_no_table_of_another_role() {
    let (database, workspace, [sales, _]) = team(Engine::Postgres);
    database.execute(
        "CREATE TABLE items_moved (id integer PRIMARY KEY); INSERT INTO items_moved SELECT generate_series(1, 5000);
         CREATE VIEW orders_moved AS SELECT id FROM items_moved; ANALYZE items_moved",
    );
    for (role, tables) in [("sales", "db/orders*"), ("stock", "db/items*")] {
        workspace.ok(&["role", "edit", role, "--allow", tables]);
    }
    workspace.ok(&["check", DB]);
    workspace.ok(&["analyze", DB, "--needing-action"]);
    workspace.ok(&["check", DB]);
    database.execute("TRUNCATE items_moved");
    workspace.ok(&["check", DB]);
    for workspace in [&workspace.following_server(), &workspace] {
        let served = workspace.serve(&[]);
        let card = Mcp::over_http(&served, &sales)
            .call("get_table_card", json!({ "table": "orders_moved" }))
            .unwrap();
        assert!(card.contains("In a table that this view reads") && !card.contains("items"), "{card}");
    }
}

#[test]
fn a_withdrawal_that_cannot_be_published_fails() {
    let (_database, workspace, _) = team(Engine::Sqlite);
    let _server = workspace.following_server();
    workspace.ok(&["backup", "backup.zip"]);
    workspace.ok(&["restore", "backup.zip", "--yes"]);
    assert!(workspace.fails(&["person", "remove", "sales-1"]).contains("goes by the old tokens"));
    let (backup, elsewhere) = (workspace.scratch("backup.zip").display().to_string(), Workspace::new());
    assert!(elsewhere.run(&["restore", &backup, "--yes"]).stderr.contains("sales-1, stock-1"));
}
