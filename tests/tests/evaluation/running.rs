use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::shop;
use tablekeep_tests::model_server::{Answer, ModelServer};
use tablekeep_tests::workspace::{DB, Workspace, column};

use crate::{evaluate, prepare, run_sql, script, verdicts, verify};

fn counting(workspace: &Workspace, questions: usize, parallel: u32) -> ModelServer {
    let case = |n| {
        let count = |what| format!("SELECT count({what}) FROM orders WHERE id > {n}");
        (format!("Orders after {n}?"), count("*"), count("id"))
    };
    let cases: Vec<_> = (0..questions).map(case).collect();
    prepare(workspace, &cases.iter().map(|case| (&*case.0, &*case.1, &*case.2)).collect::<Vec<_>>(), parallel)
}

#[test]
fn the_cost_comes_first_and_bad_input_costs_nothing() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    assert!(workspace.fails(&["evaluate", DB]).contains("no verified question"));
    let model = counting(&workspace, 2, 1);
    let guess = workspace.json(&["evaluate", DB, "--dry-run"]);
    assert_eq!((&guess["questions"], &guess["measured"]), (&json!(2), &json!(false)));
    for percent in ["101", "NaN", "many"] {
        assert_eq!(workspace.run(&["evaluate", DB, "--at-least", percent]).code, Some(2));
    }
    std::fs::write(workspace.scratch("mine.md"), "Mine").unwrap();
    for wrong in [&["--report", "r.pdf"][..], &["--report", "mine.md"], &["--model", " "], &["--show"]] {
        workspace.fails(&[&["evaluate", DB], wrong].concat());
    }
    assert!(model.requests().is_empty());

    let ran = workspace.run(&["evaluate", DB, "--json"]);
    assert!(ran.stderr.starts_with("Putting 2 questions to scripted takes about"), "{ran:?}");
    let measured = workspace.json(&["evaluate", DB, "--dry-run"]);
    assert_eq!(measured["measured"], true);
    assert!(
        measured["tokens"]["input"].as_i64().unwrap().abs_diff(ran.json()["input_tokens"].as_i64().unwrap())
            < 2
    );
    workspace.ok(&["model", "clear"]);
    assert!(workspace.fails(&["evaluate", DB]).contains("No model"));
    assert_eq!(evaluate(&workspace, &["--show"]).1["passed"], 2);
}

#[test]
fn a_question_and_its_duplicate_are_hidden_from_every_reply_to_it() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let questions =
        ["What is the total amount of orders?", "Total amount of all orders?", "Average amount of orders?"];
    let approved = [
        "SELECT sum(amt) AS own FROM orders",
        "select SUM(amt) as own from orders",
        "SELECT avg(amt) AS other FROM orders",
    ];
    questions.iter().zip(approved).for_each(|(question, sql)| verify(&workspace, question, sql));
    let search = |question| Answer::tool_call("search_tables", json!({ "question": question }));
    let replies =
        questions.map(|question| (question, vec![search(question), run_sql("SELECT sum(amt) FROM orders")]));
    let model = ModelServer::scripted(script(replies));
    workspace.use_model(&model, 3);
    assert_eq!(verdicts(&evaluate(&workspace, &[]).1), ["passed", "passed", "failed"]);
    for seen in model.requests() {
        let (told, is_average) = (seen.body.to_string().to_lowercase(), seen.user().ends_with(questions[2]));
        assert_eq!(
            (told.contains(") as own"), told.contains(") as other")),
            (is_average, !is_average),
            "{told}"
        );
    }
    workspace.ok(&["ask", DB, questions[0]]);
    assert!(model.requests().last().unwrap().user().contains(approved[0]));
}

#[test]
fn an_outage_stops_the_run_and_judges_nothing() {
    let database = shop(Engine::Postgres);
    let workspace = Workspace::analyzed(&database);
    let model = counting(&workspace, 8, 1);
    let stopped = |asked: usize| {
        let before = model.requests().len();
        let (status, evaluation) = evaluate(&workspace, &["--at-least", "0"]);
        assert_eq!(
            (status, &evaluation["status"], &evaluation["score"]),
            (1, &json!("stopped"), &json!(null))
        );
        assert_eq!(verdicts(&evaluation), ["not_judged"; 8]);
        let mut questions: Vec<_> = model.requests()[before..].iter().map(|seen| seen.user()).collect();
        questions.dedup();
        assert_eq!(questions.len(), asked);
    };
    let outage = database.outage();
    stopped(0);
    drop(outage);
    model.set_script(|_| Answer::error(401, "Incorrect API key"));
    stopped(1);
    model.set_script(|_| Answer::error(500, "Down"));
    stopped(5);
}

#[test]
fn several_are_asked_at_once_and_cancelling_keeps_what_was_judged() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let model = counting(&workspace, 5, 3);
    model.hold();
    let running = workspace.spawn(&["evaluate", DB, "--json", "--at-least", "0"]);
    model.wait_for_requests(3);
    assert!(workspace.fails(&["evaluate", DB]).contains("being evaluated already"));
    assert_eq!(
        (model.requests().len(), workspace.json(&["evaluate", DB, "--cancel"])),
        (3, json!({ "cancelled": true }))
    );
    let ran = running.wait();
    assert_eq!((ran.code, &ran.json()["status"]), (Some(1), &json!("cancelled")));
    assert_eq!(workspace.json(&["evaluate", DB, "--cancel"])["cancelled"], false);

    for (signal, status) in [("INT", "cancelled"), ("KILL", "stopped")] {
        model.release();
        workspace.use_model(&model, 1);
        model.hold();
        let (before, running) = (model.requests().len(), workspace.spawn(&["evaluate", DB]));
        (0..2).for_each(|_| model.release_one());
        model.wait_for_requests(before + 3);
        running.signal(signal);
        running.wait();
        let (code, kept) = evaluate(&workspace, &["--show", "--at-least", "10"]);
        assert_eq!(
            (code, &kept["status"], &kept["passed"], &kept["not_judged"]),
            (1, &json!(status), &json!(1), &json!(4))
        );
    }
}

#[test]
fn a_run_is_compared_with_the_last_of_each_model() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let (orders, items) = ("SELECT count(*) FROM orders", "SELECT count(*) FROM items");
    let model = prepare(
        &workspace,
        &[("Orders?", orders, orders), ("Items?", items, orders), ("Edited?", items, items)],
        2,
    );
    evaluate(&workspace, &[]);
    model.set_script(script(
        ["Orders?", "Items?", "Edited?"].map(|question| (question, vec![run_sql(items)])),
    ));
    workspace.ok(&["verified", "edit", DB, "Edited?", "--sql", orders]);
    let other = evaluate(&workspace, &["--model", "other"]).1;
    assert_eq!(model.requests().last().unwrap().body["model"], "other");
    let compared = &other["comparisons"][0];
    assert_eq!(
        [&compared["better"], &compared["worse"], &compared["in_common"]],
        [&json!(["Items?"]), &json!(["Orders?"]), &json!(2)]
    );

    let text = workspace.ok(&["evaluate", DB]);
    let at = |part: &str| text.find(part).unwrap_or_else(|| panic!("{part} in {text}"));
    assert!(
        at("Compared with scripted") < at("Worse: Orders?")
            && at("Worse: Orders?") < at("Compared with other")
    );
    assert!(at("Failed: Orders?") < at("1 of 3 questions answered correctly (33.3%)"));
    assert_eq!(
        column(&workspace.json(&["evaluate", DB, "--history"]), "model"),
        ["scripted", "other", "scripted"]
    );
    assert_eq!(
        evaluate(&workspace, &["--show", "1"]).1["questions"][2]["question"],
        "Edited? (edited since)"
    );
}
