use serde_json::json;
use tablekeep_core::{ErrorCode, Owner, ToolReply};
use tablekeep_domain::Engine;
use tablekeep_tests::clock::ScriptedClock;
use tablekeep_tests::workspace::{DB, Workspace, column};

use super::team;
use crate::support::{Mcp, open};

#[test]
fn a_change_of_role_or_token_shows_in_the_next_call_and_in_the_audit_log() {
    let (_database, workspace, [token, _]) = team(Engine::Sqlite);
    let served = workspace.serve(&[]);
    let mut caller = served.http(&token).in_session();
    assert!(caller.call("list_tables", json!({})).body.contains("orders"));
    workspace.ok(&["person", "edit", "sales-1", "--role", "stock"]);
    let tables = caller.call("list_tables", json!({})).body;
    assert!(tables.contains("items") && !tables.contains("orders"), "{tables}");

    let renewed = workspace.ok(&["person", "renew", "sales-1", "--expires", "30d"]).trim().to_owned();
    assert_eq!(caller.call("list_tables", json!({})).status, 401);
    let mut caller = served.http(&renewed).in_session();
    assert_eq!(caller.call("list_tables", json!({})).status, 200);
    assert!(workspace.fails(&["role", "remove", "stock"]).contains("sales-1, stock-1"));
    workspace.ok(&["person", "remove", "sales-1"]);
    assert_eq!(caller.call("list_tables", json!({})).status, 401);

    assert_eq!(column(&workspace.json(&["person", "list"]), "name"), ["stock-1"]);
    let audit = workspace.json(&["audit"]);
    assert_eq!(column(&audit, "action"), ["delete", "edit", "edit", "add", "add"]);
    assert_eq!(audit[2]["subject"], "person sales-1: role sales → stock");
    for token in [token, renewed] {
        assert!(workspace.files_holding(&token).is_empty() && !served.output().contains(&token));
    }
}

#[test]
fn every_bad_token_gets_the_same_refusal() {
    let (_database, workspace, [withdrawn, _]) = team(Engine::Sqlite);
    workspace.ok(&["person", "remove", "sales-1"]);
    let clock = ScriptedClock::new();
    clock.advance_minutes(-61);
    let earlier = Owner::open(&workspace.home(), clock.clone()).unwrap();
    let expired = earlier.administrator().unwrap().add_person("intern", "sales", Some(3600)).unwrap().token;
    let runtime = tokio::runtime::Runtime::new().unwrap();
    clock.advance_minutes(59);
    runtime.block_on(earlier.identify(&expired, None)).unwrap();
    clock.advance_minutes(1);
    assert_eq!(
        runtime.block_on(earlier.identify(&expired, None)).err().unwrap().code,
        ErrorCode::Authentication
    );

    let served = workspace.serve(&[]);
    let wrong = served.http("tablekeep_0000").hello();
    assert_eq!((wrong.status, wrong.body.as_str()), (401, r#"{"error":"A valid token is needed."}"#));
    for token in [&withdrawn, &expired, "a.b.c", &"x".repeat(20_000)] {
        assert_eq!(served.http(token).hello(), wrong);
    }
    let none = served.http("").hello();
    assert_eq!((none.status, none.header("www-authenticate")), (401, Some(r#"Bearer realm="tablekeep""#)));
    assert!(workspace.ok(&["person", "list"]).contains("(expired)"));
    assert_eq!(workspace.json(&["person", "renew", "intern"])["lifetime_seconds"], 3600);
    assert!(workspace.json(&["person", "renew", "intern", "--expires", "never"])["expires_at"].is_null());
}

#[test]
fn bad_input_adds_nobody() {
    let (_database, workspace, _) = team(Engine::Sqlite);
    for (name, role, reason) in [
        ("SALES-1", "sales", "exists already"),
        ("new", "nonesuch", "no role named"),
        ("new", "/server", "no role named"),
        (" ", "sales", "cannot be the name"),
    ] {
        assert!(workspace.fails(&["person", "add", name, "--role", role]).contains(reason), "{reason}");
    }
    assert!(workspace.fails(&["person", "remove", "new"]).contains("no person named"));
    assert_eq!(column(&workspace.json(&["person", "list"]), "name"), ["sales-1", "stock-1"]);
}

#[test]
fn one_persons_session_is_unknown_under_anothers_token() {
    let (_database, workspace, [sales, stock]) = team(Engine::Sqlite);
    let served = workspace.serve(&[]);
    let mut borrowed = served.http(&sales).in_session().with("authorization", &format!("Bearer {stock}"));
    assert_eq!(borrowed.call("list_tables", json!({})).status, 404);
}

#[test]
fn a_candidate_is_its_persons_own_and_erasure_reaches_it() {
    let (_database, workspace, [sales, stock]) = team(Engine::Sqlite);
    workspace.ok(&["glossary", "add", "zqowners", "--definition", "The owner's own.", "--personal"]);
    let served = workspace.serve(&[]);
    let [sales, stock] = [sales, stock].map(|token| Mcp::over_http(&served, &token));
    for (mcp, term, table) in [(&sales, "zqbig", "orders"), (&stock, "zqheavy", "items")] {
        let proposal = json!({ "term": term, "definition": "Over 9.", "tables": [table], "approve": true });
        assert!(mcp.call("propose_term", proposal).unwrap().contains("cannot ask the user"));
        let loaded = mcp.call("lookup_terms", json!({ "question": "zqbig zqheavy zqowners" })).unwrap();
        assert!(loaded.contains("defines no term"), "{loaded}");
        let files = workspace.files_holding(term);
        assert!(
            !files.is_empty() && files.iter().all(|file| file.starts_with(workspace.home().join("people")))
        );
    }
    assert_eq!(workspace.json(&["review", "list", "--personal"]), json!([]));

    workspace.ok(&["reset", DB, "orders", "--yes"]);
    assert!(workspace.files_holding("zqbig").is_empty() && !workspace.files_holding("zqheavy").is_empty());
    workspace.ok(&["person", "remove", "stock-1"]);
    assert!(workspace.files_holding("zqheavy").is_empty());
}

#[test]
fn a_restore_keeps_peoples_stores_and_brings_back_no_token() {
    let (_database, workspace, [withdrawn, kept]) = team(Engine::Sqlite);
    let served = workspace.serve(&[]);
    Mcp::over_http(&served, &withdrawn)
        .call("propose_term", json!({ "term": "zqbig", "definition": "Over 9." }))
        .unwrap();
    let backup = workspace.scratch("backup.zip").display().to_string();
    workspace.ok(&["backup", &backup]);
    workspace.ok(&["person", "remove", "sales-1"]);
    workspace.ok(&["restore", &backup, "--yes"]);
    assert_eq!([withdrawn, kept.clone()].map(|token| served.http(&token).hello().status), [401, 200]);

    let elsewhere = Workspace::new();
    elsewhere.ok(&["restore", &backup, "--yes"]);
    assert!(!elsewhere.files_holding("zqbig").is_empty());
    assert_eq!(elsewhere.serve(&[]).http(&kept).hello().status, 401);
}

#[test]
fn a_persons_own_term_follows_its_table_to_a_new_name() {
    let (database, workspace, [token, _]) = team(Engine::Postgres);
    workspace.ok(&["role", "edit", "sales", "--allow", "db/orders*"]);
    let (app, runtime) = (open(&workspace), tokio::runtime::Runtime::new().unwrap());
    let identity = runtime.block_on(app.identify(&token, None)).unwrap();
    let session = app.session_of(&identity, &app.glossary_of(&identity).unwrap()).unwrap();
    let proposal = json!({ "term": "big order", "definition": "Over 9.", "tables": ["orders"] });
    let reply = runtime.block_on(session.reply_to("propose_term", proposal, &Default::default()));
    let Ok(ToolReply::Ask(approval)) = reply else { panic!("the person was not asked") };
    session.settle(&approval, true).unwrap();
    assert_eq!(session.settle(&approval, true).unwrap_err().code, ErrorCode::Conflict);

    database.execute("ALTER TABLE orders RENAME TO orders_new");
    workspace.ok(&["check", DB]);
    workspace.ok(&["analyze", DB, "orders_new"]);
    assert_eq!(session.match_glossary("big orders").unwrap().entries[0].links[0].name.table, "orders_new");
    assert!(app.match_glossary("big orders").unwrap().entries.is_empty());
}
