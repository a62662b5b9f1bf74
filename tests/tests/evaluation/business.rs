//! Defog's two business databases, with their definitions as terms and their gold SQL as verified questions.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use serde_json::{Value, json};
use tablekeep_domain::Engine;
use tablekeep_tests::model_server::ModelServer;
use tablekeep_tests::samples::sample_path;
use tablekeep_tests::servers::{Session, TestDatabase};
use tablekeep_tests::workspace::Workspace;

use crate::{evaluate, run_sql, script, verdicts, verify};

/// Mistakes that models make. The first that changes a query's rows is planted in it.
const MISTAKES: [(&str, &str); 9] = [
    ("COUNT(DISTINCT ", "COUNT("),
    ("* 100", "* 1"),
    ("LEFT JOIN", "JOIN"),
    ("SELECT DISTINCT", "SELECT"),
    ("AVG(", "SUM("),
    ("SUM(", "MAX("),
    (" >= ", " < "),
    (" IS NULL", " IS NOT NULL"),
    ("COUNT(", "1 + COUNT("),
];

fn scores_a_right_model_in_full_and_catches_each_mistake(name: &str) {
    let database = TestDatabase::new(Engine::Postgres);
    database.load(sample_path(&format!("business/{name}.sql")));
    let workspace = Workspace::analyzed(&database);
    let lines = std::fs::read_to_string(sample_path("business/questions.jsonl")).unwrap();
    let all = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let (mut right, mut wrong, mut terms) = (Vec::new(), Vec::new(), BTreeMap::new());
    let mut server = Session::connect(&database.owner_url()).unwrap();
    for case in all.filter(|case| case["database"] == name) {
        let question = case["question"].as_str().unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
        let (sql, definitions) =
            (case["sql"].as_str().unwrap(), case["definitions"].as_str().unwrap_or_default());
        if let Some((term, definition)) = definitions.split_once(" = ").filter(|(term, _)| term.len() < 30) {
            let term = term.split(" (").next().unwrap();
            if let Entry::Vacant(new) = terms.entry(term.to_owned()) {
                workspace.ok(&["glossary", "add", term, "--definition", definition]);
                new.insert(definition.to_owned());
            }
        }
        verify(&workspace, &question, sql);
        // The server itself says whether a mistake changes the rows.
        let approved = server.query(sql);
        let planted = MISTAKES.iter().map(|(from, to)| sql.replacen(from, to, 1)).find(|other| {
            let (lost, added) =
                (format!("({sql}) EXCEPT ALL ({other})"), format!("({other}) EXCEPT ALL ({sql})"));
            !server.query(&format!("({lost}) UNION ALL ({added})")).is_empty()
        });
        // Some dates are relative to today, and where they find nothing, only the approved query can be judged.
        let is_blank =
            approved.len() <= 1 && format!("{approved:?}").chars().all(|c| !matches!(c, '1'..='9'));
        let retold =
            if is_blank { sql.to_owned() } else { format!("SELECT 'about' AS extra, q.* FROM ({sql}) q") };
        right.push((question.clone(), vec![run_sql(&retold)]));
        wrong.push((
            question,
            vec![run_sql(&planted.filter(|_| !is_blank).unwrap_or("SELECT 'guess'".into()))],
        ));
    }
    let (count, model) = (right.len(), ModelServer::scripted(script(right)));
    workspace.use_model(&model, 4);
    let (status, evaluation) = evaluate(&workspace, &["--at-least", "100"]);
    assert_eq!((status, &evaluation["passed"], count), (0, &json!(26), 26), "{evaluation:#}");
    let told: String = model.requests().iter().map(|seen| seen.user()).collect();
    assert!(terms.values().filter(|definition| told.contains(*definition)).count() >= 4);

    model.set_script(script(wrong));
    let (status, evaluation) = evaluate(&workspace, &["--at-least", "1"]);
    assert_eq!((status, verdicts(&evaluation)), (3, vec!["failed".to_owned(); count]), "{evaluation:#}");
    let questions = evaluation["questions"].as_array().unwrap();
    let planted = questions.iter().filter(|question| {
        let evidence = &question["evidence"];
        evidence["model_sql"] != "SELECT 'guess'"
            && !question["reason"].as_str().unwrap().contains("query failed")
    });
    assert!(planted.count() >= 18, "{evaluation:#}");
}

#[test]
#[cfg_attr(not(samples), ignore = "needs TABLEKEEP_SAMPLES")]
fn the_broker() {
    scores_a_right_model_in_full_and_catches_each_mistake("broker");
}

#[test]
#[cfg_attr(not(samples), ignore = "needs TABLEKEEP_SAMPLES")]
fn the_car_dealership() {
    scores_a_right_model_in_full_and_catches_each_mistake("car_dealership");
}
