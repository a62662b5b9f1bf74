use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::{PAYROLL_VALUE, shop};
use tablekeep_tests::model_server::{Answer, ModelServer};
use tablekeep_tests::servers::{Session, TestDatabase};
use tablekeep_tests::workspace::{DB, Workspace, column};

use crate::{add_role, assert_holds_none, follower, usable};

/// `sales` has orders and `people` has the payroll, which orders refer to.
struct Team {
    source: TestDatabase,
    database: TestDatabase,
    admin: Workspace,
    sales: Workspace,
    people: Workspace,
}

fn login(database: &TestDatabase, role: &str) -> String {
    format!("{role}_{}", database.name())
}

fn url(database: &TestDatabase, role: &str) -> String {
    database.url().replacen(&format!("//{}", database.reader()), &format!("//{}", login(database, role)), 1)
}

fn team() -> Team {
    let (source, database) = (shop(Engine::Postgres), TestDatabase::new(Engine::Postgres));
    source.execute(
        "ALTER TABLE orders ADD clerk_id integer REFERENCES payroll;
         COMMENT ON COLUMN orders.clerk_id IS 'See payroll.id'",
    );
    let admin = Workspace::analyzed(&source);
    admin.ok(&["summary", DB, "--rebuild"]);
    admin.ok(&[
        "glossary",
        "add",
        "headcount",
        "--definition",
        "People employed",
        "--link",
        &format!("{DB}/payroll"),
    ]);
    admin.ok(&["glossary", "add", "ZQBOSS", "--definition", "The administrator's own", "--personal"]);
    let [sales, people] = [("sales", "orders"), ("people", "payroll")].map(|(role, tables)| {
        add_role(&admin, role, tables);
        admin.ok(&["publish", "--role", role, "--to", &database.owner_url()]);
        database.execute(&format!("CREATE USER {}", login(&database, role)));
        admin.ok(&["team", "grant", &login(&database, role), "--role", role]);
        follower(&url(&database, role))
    });
    Team { source, database, admin, sales, people }
}

#[test]
fn neither_an_analysts_files_nor_their_sql_reach_another_role() {
    let Team { database, sales, people, source: _source, .. } = team();
    assert_eq!([usable(&sales), usable(&people)], [["orders"], ["payroll"]]);
    assert_holds_none(&sales, &["payroll", PAYROLL_VALUE, "grade_cd", "kind_cd", "ZQBOSS"]);
    assert_holds_none(&people, &["orders", "STATUS_CODE", "clerk_id", "kind_cd", "ZQBOSS"]);
    assert_eq!(column(&sales.json(&["glossary", "list"]), "term"), ["headcount"]);
    assert_eq!(people.json(&["glossary", "list"])[0]["links"][0]["active"], true);
    assert!(sales.fails(&["glossary", "add", "mine", "--definition", "x"]).contains("follows a publication"));

    let mut session = Session::connect(&url(&database, "sales")).unwrap();
    for table in ["items", "publications", "readers"] {
        assert_eq!(
            session.query(&format!("SELECT DISTINCT role FROM tablekeep.{table}")),
            [[Some("sales".to_owned())]]
        );
    }
    for statement in [
        "UPDATE tablekeep.items SET body = NULL",
        "DELETE FROM tablekeep.items",
        "TRUNCATE tablekeep.items",
        "INSERT INTO tablekeep.items VALUES ('sales', 'g', 9, '{}')",
        "UPDATE tablekeep.readers SET role = 'people'",
        "PERFORM FROM tablekeep.inbox",
        "INSERT INTO tablekeep.inbox (role, body) VALUES ('people', '')",
        "INSERT INTO tablekeep.inbox (role, sender, body) VALUES ('sales', 'someone', '')",
    ] {
        session.execute(&format!(
            "DO $$ BEGIN {statement}; RAISE 'allowed'; EXCEPTION WHEN insufficient_privilege THEN NULL; END $$"
        ));
    }
}

#[test]
fn only_what_its_owner_sent_reaches_the_administrator() {
    let Team { database, admin, sales, source: _source, .. } = team();
    for term in ["ZQKEPT", "ZQSENT"] {
        sales.ok(&["glossary", "add", term, "--definition", "Mine", "--personal"]);
    }
    sales.ok(&["suggest", "ZQSENT"]);
    sales.ok(&["team", "sync"]);
    assert!(database.query("SELECT 1 FROM tablekeep.inbox WHERE body ~ 'ZQKEPT'").is_empty());
    assert_eq!(column(&admin.json(&["review", "list"]), "term"), ["ZQSENT"]);
    assert_holds_none(&admin, &["ZQKEPT"]);
}

#[test]
fn an_analysts_question_is_reviewed_only_once_sent_and_comes_back_verified() {
    let Team { database, admin, sales, people, source } = team();
    let sql = "SELECT sum(amt) FROM orders";
    let model = ModelServer::scripted(move |seen| match seen.tool_results().is_empty() {
        true => Answer::tool_call("run_sql", serde_json::json!({ "sql": sql })),
        false => Answer::text("Here."),
    });
    sales.use_model(&model, 1);
    sales.ok(&["login", DB, "--user", &source.reader()]);
    let [_, sent] = ["ZQKEPT?", "ZQSENT?"].map(|question| sales.json(&["ask", DB, question]));
    sales.ok(&["verified", "offer", &sent["conversation"].to_string()]);
    admin.ok(&["team", "sync"]);
    let waiting = admin.json(&["verified", "list", DB]);
    assert_eq!(
        ["question", "sql", "state"].map(|field| column(&waiting, field)),
        [["ZQSENT?"], [sql], ["needs_review"]]
    );
    assert_eq!(waiting[0]["offered_by"], login(&database, "sales"));
    assert_holds_none(&admin, &["ZQKEPT"]);
    assert!(column(&sales.json(&["verified", "list", DB]), "question").is_empty());

    admin.ok(&["verified", "approve", DB, "ZQSENT?"]);
    assert_eq!(sales.json(&["ask", DB, "Takings?"])["verified"], "verified");
    people.ok(&["team", "sync"]);
    assert_holds_none(&people, &["ZQSENT"]);
}

#[test]
fn notes_go_both_ways_and_wait_out_an_outage() {
    let Team { database, admin, sales, people, source: _source } = team();
    let limit =
        |most| database.execute(&format!("ALTER ROLE {} CONNECTION LIMIT {most}", login(&database, "sales")));
    limit(0);
    sales.ok(&["tool", "note", DB, "orders", "ZQFROMSALES"]);
    limit(-1);
    admin.ok(&["tool", "note", DB, "orders", "ZQFROMADMIN"]);
    for workspace in [&sales, &admin, &sales] {
        let card = workspace.ok(&["card", DB, "orders"]);
        assert_eq!(["ZQFROMSALES", "ZQFROMADMIN"].map(|note| card.matches(note).count()), [1, 1], "{card}");
    }
    people.ok(&["team", "sync"]);
    assert_holds_none(&people, &["ZQFROM"]);
}

#[test]
fn an_update_carries_one_table_and_a_lost_one_is_erased() {
    let Team { source, database, admin, sales, people } = team();
    admin.ok(&["role", "edit", "sales", "--allow", "*/*"]);
    let whole = sales.json(&["follow", &url(&database, "sales")])["bytes"].as_u64().unwrap();
    admin.ok(&["edit", DB, "items", "kind_cd", "--personal", "yes"]);
    let one = sales.json(&["follow", &url(&database, "sales")])["bytes"].as_u64().unwrap();
    assert!(one > 0 && one < whole / 2, "{one} of {whole}");
    assert_holds_none(&sales, &["BOX"]);
    source.revoke("payroll");
    admin.ok(&["check", DB]);
    assert!(usable(&people).is_empty());
    assert_holds_none(&people, &[PAYROLL_VALUE]);
}

#[test]
fn only_a_plainly_lost_role_loses_the_copy() {
    let Team { source, database, admin, sales, people } = team();
    let other = Workspace::analyzed(&source);
    add_role(&other, "sales", "items");
    assert!(
        other
            .fails(&["publish", "--role", "sales", "--to", &database.owner_url()])
            .contains("another workspace")
    );
    database.execute("DELETE FROM tablekeep.publications WHERE role = 'sales'");
    sales.fails(&["team", "sync"]);
    assert_eq!(usable(&sales), ["orders"]);
    admin.ok(&["team", "revoke", &login(&database, "people"), "--role", "people"]);
    assert!(people.fails(&["team", "sync"]).contains("does not have the role"));
    assert_holds_none(&people, &[PAYROLL_VALUE, "headcount"]);
    admin.ok(&["team", "grant", &login(&database, "people"), "--role", "people"]);
    assert_eq!(usable(&people), ["payroll"]);
}
