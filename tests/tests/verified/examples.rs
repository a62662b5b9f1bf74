use std::sync::Arc;

use serde_json::{Value, json};
use tablekeep_core::{Owner, SystemClock};
use tablekeep_domain::Engine;
use tablekeep_tests::model_server::{Answer, ModelServer};
use tablekeep_tests::workspace::{DB, Workspace, column};

use crate::{TOTAL, WEIGHT, add, doubted, examples, row, shop};

const KEPT: &str = "SELECT sum(amt) FROM orders WHERE status_code IN ('A', 'S') AND id <= 100";

/// A turn in which the model runs these queries.
fn ask(workspace: &Workspace, question: &str, queries: &[&str]) -> (Value, ModelServer) {
    let calls = queries.iter().map(|sql| Answer::tool_call("run_sql", json!({ "sql": sql })));
    let model = ModelServer::answering(calls.chain([Answer::text("Here.")]).collect());
    workspace.use_model(&model, 1);
    (workspace.json(&["ask", DB, question]), model)
}

#[test]
fn the_closest_come_first_and_strangers_stay_out() {
    let (_database, workspace) = shop(Engine::Sqlite);
    add(&workspace, "What was the order total in 2025?", TOTAL);
    add(&workspace, "What was the total weight of the items?", WEIGHT);
    add(&workspace, "작년 순매출은 얼마인가요?", KEPT);
    assert_eq!(examples(&workspace, "orders' total for 2026", &[])[0], "What was the order total in 2025?");
    assert_eq!(examples(&workspace, "How much do items weigh? Their weight", &[]).len(), 1);
    assert_eq!(examples(&workspace, "올해 순매출", &[]), ["작년 순매출은 얼마인가요?"]);
    assert!(examples(&workspace, "What was the salary?", &[]).is_empty());
}

#[test]
fn a_role_and_its_followers_get_only_what_they_can_use() {
    let (database, workspace) = shop(Engine::Sqlite);
    add(&workspace, "total of orders", "SELECT sum(amt) FROM orders -- unlike ZQCOMMENT");
    add(&workspace, "total less ZQWAGES", "SELECT sum(amt) - (SELECT sum(salary) FROM payroll) FROM orders");
    let follower = workspace.follower_as("sales", "orders");
    assert_eq!(examples(&workspace, "total", &[]).len(), 2);
    let expected = json!([{"question": "total of orders", "sql": "SELECT sum(amt) FROM orders"}]);
    assert_eq!(workspace.json(&["tool", "search", DB, "total", "--role", "sales"])["verified"], expected);
    assert_eq!(follower.json(&["tool", "search", DB, "total"])["verified"], expected);
    assert!(["ZQWAGES", "ZQCOMMENT"].iter().all(|text| follower.files_holding(text).is_empty()));
    assert_eq!(column(&follower.json(&["verified", "list", DB]), "state"), ["verified"]);
    follower.fails(&["verified", "remove", DB, "total of orders"]);

    database.execute("ALTER TABLE orders DROP COLUMN amt");
    workspace.ok(&["check", DB]);
    follower.ok(&["team", "sync"]);
    assert_eq!(follower.json(&["verified", "list", DB]), json!([]));
}

#[test]
fn no_personal_literal_reaches_a_model() {
    let (_database, workspace) = shop(Engine::Sqlite);
    add(&workspace, "tier by address", "SELECT tier_cd FROM customers WHERE lower(email) LIKE 'buyer7@%'");
    add(&workspace, "tier of buyer7@example.com", "SELECT tier_cd FROM customers WHERE id = 7");
    add(&workspace, "tier addresses", "SELECT email FROM customers WHERE tier_cd = 'GOLD' AND email <> ''");
    add(&workspace, "tier note", "SELECT id FROM orders WHERE note = 'parcel 7'");
    assert_eq!(examples(&workspace, "tier", &[]), ["tier addresses", "tier note"]);
    assert_eq!(
        row(&workspace, "tier by address")["withheld"],
        "It quotes a value of customers.email, which is personal."
    );
    workspace.ok(&["edit", DB, "orders", "note", "--personal", "yes"]);
    assert_eq!(examples(&workspace, "tier", &[]), ["tier addresses"]);
    assert!(workspace.follower_as("all", "*").files_holding("buyer7").is_empty());
    assert_eq!(doubted(&workspace), "|");
}

#[test]
fn an_answer_is_verified_only_with_the_same_sql() {
    let (database, workspace) = shop(Engine::Sqlite);
    add(&workspace, "Early takings?", KEPT);
    let relaid = "select SUM( amt )\nfrom \"orders\" /* kept */ where STATUS_CODE in ('A','S') and id<=100;";
    let (turn, model) = ask(&workspace, "What were the early takings?", &[relaid]);
    assert!(model.requests()[0].user().contains(&format!("Question: Early takings?\nSQL: {KEPT}")));
    assert!(
        model.requests()[1].tool_results()[0].contains("Verified: this is the SQL of \"Early takings?\"")
    );
    assert_eq!(
        (&turn["verified"], &turn["queries"][0]["verified"]["literals"]),
        (&json!("verified"), &json!([]))
    );

    let (turn, _) = ask(&workspace, "And shipped?", &[&KEPT.replace("'A', ", "").replace("100", "50")]);
    assert_eq!(turn["verified"], "adapted");
    let literals = json!([{"from": "'A', 'S'", "to": "'S'"}, {"from": "100", "to": "50"}]);
    assert_eq!(turn["queries"][0]["verified"]["literals"], literals);
    let lowered = KEPT.replace("'A'", "'a'");
    assert_eq!(ask(&workspace, "Takings?", &[&lowered]).0["verified"], "adapted");
    for queries in
        [&[KEPT.replace("<=", "<").as_str()][..], &[&KEPT.replace("sum", "max")], &[KEPT, WEIGHT], &[]]
    {
        assert_eq!(ask(&workspace, "Early takings?", queries).0["verified"], json!(null), "{queries:?}");
    }

    database.execute("INSERT INTO orders VALUES (900, 5, 'R', 'back')");
    workspace.ok(&["check", DB]);
    let (turn, model) = ask(&workspace, "Early takings?", &[KEPT]);
    assert_eq!(turn["queries"][0]["verified"], json!(null));
    assert_eq!(model.requests()[0].user(), "Early takings?");
}

#[test]
fn a_hidden_question_takes_its_rewordings_with_it() {
    let (_database, workspace) = shop(Engine::Sqlite);
    let id = add(&workspace, "early total", TOTAL);
    add(&workspace, "total early on", &TOTAL.to_lowercase());
    add(&workspace, "total weight", WEIGHT);
    let owner = Owner::open(&workspace.home(), Arc::new(SystemClock)).unwrap();
    let found = owner.hiding_question(id.parse().unwrap()).tool_search(DB, "total", 5).unwrap().verified;
    assert_eq!(found.iter().map(|own| own.sql.as_str()).collect::<Vec<_>>(), [WEIGHT]);
    assert_eq!(owner.tool_search(DB, "total", 5).unwrap().verified.len(), 3);
}

#[test]
fn an_answer_waits_for_review_only_once_it_is_offered() {
    let (_database, workspace) = shop(Engine::Sqlite);
    let (turn, _) = ask(&workspace, "Early total?", &["SELECT nope FROM orders", TOTAL]);
    assert_eq!(workspace.json(&["verified", "list", DB]), json!([]));
    for _ in 0..2 {
        workspace.ok(&["verified", "offer", &turn["conversation"].to_string()]);
    }
    assert_eq!(doubted(&workspace), "| Early total?");
    assert!(examples(&workspace, "early total", &[]).is_empty());
    workspace.ok(&["verified", "approve", DB, "Early total?"]);
    assert_eq!(examples(&workspace, "early total", &[]), ["Early total?"]);
    assert_eq!(row(&workspace, "Early total?")["sql"], TOTAL);
}
