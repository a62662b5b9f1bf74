//! A public set of business questions, and a great many made-up ones.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::shop;
use tablekeep_tests::samples::sample_path;
use tablekeep_tests::servers::{Proxy, Server, TestDatabase};
use tablekeep_tests::workspace::{DB, Workspace, column, files_under};

use crate::{TOTAL, checked, doubted, examples, row};

/// With each question that has definitions, those as a term.
fn loaded(name: &str) -> (TestDatabase, Workspace, Vec<Value>) {
    let (database, file) = (TestDatabase::new(Engine::Postgres), sample_path("business/questions.jsonl"));
    database.load(sample_path(&format!("business/{name}.sql")));
    let workspace = Workspace::analyzed(&database);
    let lines = std::fs::read_to_string(file).unwrap();
    let all = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let questions: Vec<_> = all.filter(|question| question["database"] == name).collect();
    let mut terms = HashSet::new();
    for definition in questions.iter().filter_map(|question| question["definitions"].as_str()) {
        let term = definition.split([' ', '=']).next().unwrap();
        if term.chars().filter(char::is_ascii_uppercase).count() > 1 && terms.insert(term) {
            workspace.ok(&["glossary", "add", term, "--definition", definition]);
        }
    }
    std::fs::write(workspace.scratch("q.json"), json!(questions).to_string()).unwrap();
    workspace.ok(&["verified", "import", DB, "q.json"]);
    assert_eq!(
        column(&workspace.json(&["verified", "list", DB]), "state"),
        vec!["verified"; questions.len()]
    );
    (database, workspace, questions)
}

fn those(questions: &[Value], is_chosen: impl Fn(&str) -> bool) -> String {
    let chosen =
        questions.iter().filter(|question| is_chosen(&question["sql"].as_str().unwrap().to_lowercase()));
    let texts =
        chosen.map(|question| question["question"].as_str().unwrap().split_whitespace().collect::<Vec<_>>());
    let texts: Vec<_> = texts.map(|words| words.join(" ")).collect();
    assert!(!texts.is_empty());
    texts.join(", ")
}

#[test]
#[cfg_attr(not(samples), ignore = "needs TABLEKEEP_SAMPLES")]
fn a_renamed_column_breaks_exactly_the_questions_that_use_it() {
    for (name, columns) in [
        ("broker", ["sbtransaction.sbtxamount", "sbcustomer.sbcustcountry", "sbticker.sbtickerid"]),
        ("car_dealership", ["sales.sale_price", "sales.salesperson_id", "payments_received.payment_method"]),
    ] {
        let (database, workspace, questions) = loaded(name);
        for (table, column) in columns.map(|column| column.split_once('.').unwrap()) {
            database.execute(&format!("ALTER TABLE {table} RENAME COLUMN {column} TO renamed"));
            // The server says which no longer run.
            let fails = |sql: &str| {
                let own = questions
                    .iter()
                    .filter_map(|own| own["sql"].as_str())
                    .find(|own| own.to_lowercase() == sql);
                sql.contains(column) && workspace.run(&["tool", "sql", DB, own.unwrap()]).code == Some(1)
            };
            assert_eq!(checked(&workspace), format!("{} |", those(&questions, fails)), "{column}");
            database.execute(&format!("ALTER TABLE {table} RENAME COLUMN renamed TO {column}"));
            assert_eq!(checked(&workspace), "|");
        }
    }
}

#[test]
#[cfg_attr(not(samples), ignore = "needs TABLEKEEP_SAMPLES")]
fn a_new_code_an_edited_term_and_a_changed_old_row_each_reach_their_questions() {
    let (database, workspace, questions) = loaded("broker");
    for listed in workspace.json(&["verified", "list", DB]).as_array().unwrap() {
        let (question, sql) =
            (listed["question"].as_str().unwrap(), listed["sql"].as_str().unwrap().to_lowercase());
        let quotes_people =
            sql.contains("sbcustemail like") || sql.contains("sbcustemail ilike") || sql.contains("'j%'");
        let is_first = examples(&workspace, question, &[]).first().is_some_and(|first| first == question);
        assert_eq!(is_first, !quotes_people, "{listed}");
    }
    let period = questions[1]["question"].as_str().unwrap();
    let closed =
        "SELECT sum(sbTxAmount) AS amount FROM sbTransaction WHERE sbTxDateTime::date = '2023-04-01'";
    workspace.ok(&["verified", "edit", DB, period, "--pin"]);
    workspace.ok(&["verified", "add", DB, "first day", "--sql", closed, "--pin"]);
    let before = database.query(closed)[0][0].clone().unwrap();
    database.execute("UPDATE sbTransaction SET sbTxAmount = sbTxAmount + 0.01 WHERE sbTxId = 'TX001'");
    assert_eq!(checked(&workspace), "| first day");
    let moved = format!("amount was {before} and is now {}.", database.query(closed)[0][0].clone().unwrap());
    assert_eq!(row(&workspace, "first day")["reason"], format!("Its pinned result moved: {moved}"));
    workspace.ok(&["verified", "approve", DB, "first day"]);

    workspace.ok(&["glossary", "edit", "TAC", "--definition", "Active customers."]);
    let asks_tac =
        questions.iter().filter_map(|own| own["question"].as_str()).find(|own| own.contains("TAC"));
    assert_eq!(doubted(&workspace), format!("| {}", asks_tac.unwrap()));
    workspace.ok(&["verified", "approve", DB, asks_tac.unwrap()]);

    database.execute("UPDATE sbTransaction SET sbTxType = 'short' WHERE sbTxId = 'TX002'");
    let filters = |sql: &str| sql.contains("sbtxtype = '") || sql.contains("sbtxtype in");
    assert_eq!(checked(&workspace), format!("| {}", those(&questions, filters)));
}

#[test]
#[cfg_attr(not(samples), ignore = "needs TABLEKEEP_SAMPLES")]
fn exported_and_applied_to_an_empty_workspace_they_export_the_same_bytes() {
    let exported = |workspace: &Workspace| {
        workspace.ok(&["export", "files"]);
        let folder = workspace.scratch("files");
        let read =
            |path: PathBuf| (path.strip_prefix(&folder).unwrap().to_owned(), std::fs::read(&path).unwrap());
        files_under(&folder).into_iter().map(read).collect::<BTreeMap<_, _>>()
    };
    let ((_database, workspace, questions), empty) = (loaded("broker"), Workspace::new());
    let first = exported(&workspace);
    assert!(first.len() > questions.len() / 2, "{:?}", first.keys());
    empty.ok(&["apply", workspace.scratch("files").to_str().unwrap()]);
    assert_eq!(exported(&empty), first);
}

#[test]
fn a_quiet_check_runs_none_of_five_thousand() {
    let database = shop(Engine::Postgres);
    let (proxy, workspace) =
        (Proxy::start(Server::shared(Engine::Postgres).port(), Duration::ZERO), Workspace::new());
    workspace.ok(&["connection", "add", DB, &proxy.url(&database.url())]);
    workspace.ok(&["analyze", DB, "--all"]);
    workspace.ok(&["verified", "add", DB, "first", "--sql", "SELECT sum(weight) AS zq_first FROM items"]);
    // Saving each would run it, which is not what is tested.
    let store = rusqlite::Connection::open(workspace.home().join("organization.db")).unwrap();
    let copies = "WITH RECURSIVE n (i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < 4999)
        INSERT INTO questions SELECT NULL, connection_id, 'copy' || i, 0, NULL,
            json_set(question, '$.draft.question', 'copy ' || i) FROM n, questions";
    store.execute(copies, []).unwrap();
    workspace.ok(&["verified", "add", DB, "pinned", "--sql", &TOTAL.replace("total", "zq_pinned"), "--pin"]);
    let runs = |arguments: &[&str]| {
        let sent = proxy.record(|| drop(workspace.ok(arguments))).concat();
        ["zq_first", "zq_pinned"].map(|name| String::from_utf8_lossy(&sent).contains(name))
    };
    // The counters of the tables' first rows can arrive late.
    let mut quick = std::iter::repeat_with(|| runs(&["check", DB, "--quick"]));
    assert!(quick.by_ref().take(3).any(|ran| ran == [false, false]));
    assert_eq!(quick.next(), Some([false, false]));
    assert_eq!(runs(&["check", DB]), [false, true]);

    database.execute("ALTER TABLE orders DROP COLUMN amt");
    assert_eq!(runs(&["check", DB, "--quick"]), [false, false]);
    let states = column(&workspace.json(&["verified", "list", DB]), "state");
    assert_eq!((states.len(), states.iter().filter(|state| *state == "broken").count()), (5_000, 1));
}
