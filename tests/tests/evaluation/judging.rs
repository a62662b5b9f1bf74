use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::{rows, shop};
use tablekeep_tests::model_server::{Answer, ModelServer};
use tablekeep_tests::on_each_engine;
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::{DB, Workspace, column};

use crate::{evaluate, prepare, run_sql, script, verdicts, verify};

on_each_engine!(right_answers_pass_in_any_form_and_each_mistake_is_caught);

/// 1,200 sales, of which `shop` and `web` have as many.
fn sales(engine: Engine) -> TestDatabase {
    let database = TestDatabase::new(engine);
    let sale = |n: usize| {
        let channel = ["app", "app", "app", "shop", "shop", "web", "web", "fax"][n % 8];
        format!(
            "{n}, '{channel}', {}.{:02}, '2026-0{}-1{}', 'buyer{n}@example.com'",
            n % 97,
            n % 89,
            n % 3 + 1,
            n % 7
        )
    };
    database.execute(&format!(
        "CREATE TABLE sales (id integer PRIMARY KEY, channel varchar(9), amt numeric(9, 2), sold date, email varchar(40));
         INSERT INTO sales VALUES {}",
        rows(1_200, sale)
    ));
    database
}

fn right_answers_pass_in_any_form_and_each_mistake_is_caught(engine: Engine) {
    let midnight = match engine {
        Engine::Postgres => "date_trunc('day', max(sold))",
        Engine::Mysql => "CAST(max(sold) AS datetime)",
        _ => "max(sold) || ' 00:00:00'",
    };
    let (midnight, by_channel) = (format!("SELECT {midnight} FROM sales"), "FROM sales GROUP BY channel");
    let ranked = |rest: &str| format!("SELECT channel {by_channel} ORDER BY count(*) {rest}");
    // A question, its approved SQL, another right one and a wrong one.
    let cases: [[&str; 4]; 9] = [
        [
            "Revenue by channel?",
            &format!("SELECT channel, sum(amt) AS revenue {by_channel} ORDER BY channel"),
            &format!(
                "SELECT count(*) AS n, round(sum(amt), 2) AS total, channel {by_channel} ORDER BY 2 DESC"
            ),
            "SELECT channel, sum(amt) FROM sales WHERE id > 1 GROUP BY channel",
        ],
        [
            "Average sale?",
            "SELECT avg(amt) FROM sales",
            "SELECT round(sum(amt) / count(*), 2) FROM sales",
            "SELECT round(avg(amt), 2) FROM sales WHERE amt > 0.5",
        ],
        [
            "Share of the web?",
            "SELECT avg(CASE WHEN channel = 'web' THEN 1.0 ELSE 0 END) FROM sales",
            "SELECT count(*) / 1200.0 FROM sales WHERE channel = 'web'",
            "SELECT count(*) / 12.0 FROM sales WHERE channel = 'web'",
        ],
        ["Last day?", "SELECT max(sold) FROM sales", &midnight, "SELECT min(sold) FROM sales"],
        ["Channels, busiest first?", &ranked("DESC"), &ranked("DESC, channel DESC"), &ranked("ASC")],
        ["Two busiest?", &ranked("DESC LIMIT 2"), &ranked("DESC, channel DESC LIMIT 2"), &ranked("LIMIT 2")],
        [
            "Second busiest?",
            &ranked("DESC LIMIT 1 OFFSET 1"),
            &ranked("DESC, channel LIMIT 1 OFFSET 1"),
            &ranked("DESC LIMIT 1"),
        ],
        // To a model, both of these are one row of a mask.
        [
            "Who bought first?",
            "SELECT email FROM sales WHERE id = 1",
            "SELECT email FROM sales ORDER BY id LIMIT 1",
            "SELECT email FROM sales WHERE id = 2",
        ],
        // And these are the same as far as it gets them.
        [
            "All amounts?",
            "SELECT id, amt FROM sales ORDER BY id",
            "SELECT amt, id FROM sales ORDER BY id",
            "SELECT id, CASE WHEN id < 1200 THEN amt END FROM sales ORDER BY id",
        ],
    ];
    let database = sales(engine);
    let workspace = Workspace::analyzed(&database);
    let model =
        prepare(&workspace, &cases.map(|[question, approved, right, _]| (question, approved, right)), 3);
    let (status, right) = evaluate(&workspace, &["--at-least", "100"]);
    assert_eq!(
        (status, &right["passed"], &right["failed"], &right["score"]),
        (0, &json!(9), &json!(0), &json!(100.0)),
        "{right:#}"
    );

    model.set_script(script(cases.map(|[question, .., wrong]| (question.to_owned(), vec![run_sql(wrong)]))));
    let (status, wrong) = evaluate(&workspace, &["--at-least", "1"]);
    assert_eq!((status, verdicts(&wrong)), (3, vec!["failed".to_owned(); 9]), "{wrong:#}");
    let evidence = &wrong["questions"][0]["evidence"];
    assert_eq!([&evidence["approved_sql"], &evidence["model_sql"]], [cases[0][1], cases[0][3]]);
    for side in ["missing", "unexpected"] {
        assert_eq!((&evidence[side]["count"], &evidence[side]["rows"][0][0]), (&json!(1), &json!("app")));
    }
    assert_eq!(wrong["comparisons"][0]["worse"], json!(cases.map(|case| case[0])));
    assert!(!wrong.to_string().contains("@example.com") && workspace.files_holding("buyer2@").is_empty());
}

#[test]
fn the_answer_is_the_query_that_the_model_reported() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let (right, wrong) = (run_sql("SELECT count(id) FROM orders"), run_sql("SELECT count(*) FROM items"));
    let cases = [
        ("Corrected?", vec![wrong.clone(), run_sql("SELEC"), right.clone()], "passed"),
        (
            "Checked afterwards?",
            vec![right.clone(), wrong.clone(), Answer::text("200, of 100 items.")],
            "passed",
        ),
        ("Set aside?", vec![right.clone(), wrong.clone(), Answer::text("It is 100.")], "failed"),
        ("Misreported?", vec![wrong, right.clone(), Answer::text("100, though some say 200.")], "failed"),
        ("Guessed?", vec![Answer::text("200.")], "failed"),
        ("Never ran?", vec![run_sql("SELECT nope FROM orders")], "failed"),
        ("Cut off?", vec![right, Answer::cut_off("It is")], "failed"),
    ];
    cases.iter().for_each(|(question, ..)| verify(&workspace, question, "SELECT count(*) FROM orders"));
    let model =
        ModelServer::scripted(script(cases.clone().map(|(question, replies, _)| (question, replies))));
    workspace.use_model(&model, 2);
    let (status, evaluation) = evaluate(&workspace, &[]);
    assert_eq!((status, verdicts(&evaluation)), (0, cases.map(|case| case.2.to_owned()).into()));
    assert_eq!(evaluation["score"], 28.5);
    assert_eq!(evaluate(&workspace, &["--show", "--at-least", "28.5"]).0, 0);
    assert_eq!(evaluate(&workspace, &["--show", "--at-least", "28.6%"]).0, 3);
}

#[test]
fn what_cannot_be_judged_is_neither_a_pass_nor_a_miss_nor_green() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let (none, sum) = ("SELECT id FROM orders WHERE amt < 0", "SELECT sum(amt) FROM orders WHERE amt < 1");
    let cases = [
        ("Fine?", "SELECT count(*) FROM orders", "SELECT count(id) FROM orders"),
        ("Both empty?", none, "SELECT id FROM orders WHERE id > 9999"),
        ("Both null?", sum, "SELECT max(id) FROM orders WHERE id > 9999"),
        ("The very query?", none, &none.to_lowercase()),
        ("Rows where none are due?", none, "SELECT id FROM orders"),
        ("Column gone?", "SELECT sum(weight) FROM items", "SELECT 1"),
    ];
    let model = prepare(&workspace, &cases, 1);
    database.execute("ALTER TABLE items DROP COLUMN weight");
    for reason in ["The approved query failed", "The question is broken"] {
        let (status, evaluation) = evaluate(&workspace, &["--at-least", "50"]);
        assert_eq!(
            verdicts(&evaluation),
            ["passed", "not_judged", "not_judged", "passed", "failed", "not_judged"]
        );
        assert_eq!((status, &evaluation["not_judged"]), (1, &json!(3)));
        assert!(column(&evaluation["questions"], "reason")[5].starts_with(reason), "{evaluation:#}");
        workspace.ok(&["check", DB]);
    }
    assert!(model.requests().iter().all(|seen| !seen.user().ends_with("Column gone?")));
    assert_eq!(evaluate(&workspace, &["--show", "--at-least", "90"]).0, 3);
}

#[test]
fn a_write_while_the_model_works_is_no_miss() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let model =
        prepare(&workspace, &[("Orders?", "SELECT count(*) FROM orders", "SELECT count(id) FROM orders")], 1);
    model.hold();
    let running = workspace.spawn(&["evaluate", DB, "--json"]);
    model.wait_for_requests(1);
    database.execute("DELETE FROM orders WHERE id = 1");
    model.release();
    assert_eq!(verdicts(&running.wait().json()), ["passed"]);
}

#[test]
fn a_report_has_no_personal_value_and_no_pinned_figure() {
    let database = sales(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let cases = [
        (
            "Sales to buyer7@example.com?",
            "SELECT count(*) FROM sales WHERE email = 'buyer7@example.com'",
            "SELECT 9",
        ),
        ("Sum of ids?", "SELECT sum(id) FROM sales", "SELECT max(id) FROM sales"),
    ];
    let _model = prepare(&workspace, &cases, 1);
    workspace.ok(&["verified", "edit", DB, "2", "--pin"]);
    assert_eq!(verdicts(&evaluate(&workspace, &["--report", "report.md"]).1), ["failed"; 2]);
    let report = std::fs::read_to_string(workspace.scratch("report.md")).unwrap();
    assert!(report.contains("Question 1") && report.contains("Sum of ids"), "{report}");
    assert!(!report.contains("buyer7") && !report.contains("720600"), "{report}");
}
