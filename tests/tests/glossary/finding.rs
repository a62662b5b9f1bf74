use serde_json::{Value, json};
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::{PAYROLL_VALUE, shop};
use tablekeep_tests::model_server::{Answer, ModelServer};
use tablekeep_tests::workspace::{DB, Workspace, column};

use crate::{candidate, file, terms};

fn found(terms: Value) -> Answer {
    Answer::text(json!({ "terms": terms }).to_string())
}

#[test]
fn quotes_and_links_are_checked_and_duplicates_merged() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    database.revoke("payroll");
    workspace.ok(&["check", DB]);
    let server = ModelServer::scripted(|_| {
        found(json!([
            { "term": "refund", "definition": "Money back.", "quote": "a refund has amt &lt; 0", "tables": ["orders", "payroll", "nowhere"] },
            { "term": "invented", "definition": "No.", "quote": "Nobody wrote this." },
        ]))
    });
    workspace.use_model(&server, 2);
    file(&workspace, "docs/a.md", "A refund has\namt < 0.");
    file(&workspace, "docs/b.txt", "Again: a refund has amt < 0.");
    file(&workspace, "docs/c.pdf", "damaged");
    let report = workspace.json(&["glossary", "find-terms", "docs", "--connection", DB]);
    assert!(report["failures"][0].as_str().unwrap().contains("c.pdf"));
    assert!(server.requests().iter().all(|request| !request.user().contains("payroll")));
    let list = workspace.json(&["review", "list"]);
    assert_eq!(column(&list, "term"), ["refund"]);
    assert_eq!(column(&list[0]["links"], "table"), ["orders"]);
    assert_eq!(column(&list[0]["sources"], "passage"), ["a refund has amt < 0"; 2]);

    workspace.ok(&["review", "reject", &candidate(&workspace, "refund")]);
    workspace.ok(&["glossary", "find-terms", "docs"]);
    assert!(terms(&workspace, &["review", "list"]).is_empty());
}

#[test]
fn erasing_a_table_erases_what_candidates_quote_from_it() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let server = ModelServer::scripted(|_| {
        found(json!([{ "term": "grade", "definition": PAYROLL_VALUE, "quote": PAYROLL_VALUE }]))
    });
    workspace.use_model(&server, 2);
    assert_eq!(workspace.json(&["glossary", "find-terms", "--connection", DB])["added"], 1);
    workspace.ok(&["reset", DB, "payroll", "--yes"]);
    assert!(workspace.files_holding(PAYROLL_VALUE).is_empty());
}

#[test]
fn a_wrong_key_or_a_cancel_stops_the_search() {
    let workspace = Workspace::new();
    (0..5).for_each(|n| drop(file(&workspace, &format!("docs/{n}.txt"), "Words.")));
    let server = ModelServer::scripted(|_| Answer::error(401, "no"));
    workspace.use_model(&server, 1);
    workspace.fails(&["glossary", "find-terms", "docs"]);
    assert_eq!(server.requests().len(), 1);

    server.hold();
    let running = workspace.spawn(&["glossary", "find-terms", "docs", "--json"]);
    server.wait_for_requests(2);
    running.signal("INT");
    let ran = running.wait();
    server.release();
    assert_eq!((ran.code, &ran.json()["cancelled"], server.requests().len()), (Some(1), &json!(true), 2));
}
