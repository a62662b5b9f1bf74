use serde_json::{Value, json};
use tablekeep_core::{CancellationToken, Owner, Question, Turn};
use tablekeep_domain::Engine;
use tablekeep_tests::model_server::{Answer, ModelServer, Seen};
use tablekeep_tests::on_each_engine;
use tablekeep_tests::workspace::{DB, Workspace};

use super::{SECRETS, SURNAMES, assert_has_none, customers};
use crate::support::{open, run_sql};

on_each_engine!(
    the_person_sees_names_that_the_model_never_gets,
    a_stand_in_is_compared_only_with_its_own_column
);

const EVERYONE: &str = "SELECT full_name, first_name, upper(full_name), email FROM customers ORDER BY id";
const LOST: &str = "[name no longer held]";

/// Writes the cells of the first result for `@00`, `@01` and so on, by row and column.
fn filled(text: &str, seen: &Seen) -> String {
    let first = seen.tool_results().into_iter().next().unwrap_or_default();
    let rows = first.lines().filter_map(|line| serde_json::from_str::<Vec<Value>>(line).ok()).skip(1);
    let mut text = text.to_owned();
    for (row, cells) in rows.enumerate() {
        for (column, cell) in cells.iter().enumerate() {
            text = text.replace(&format!("@{row}{column}"), cell.as_str().unwrap_or_default());
        }
    }
    text
}

/// A model that lists everyone, and then takes these steps: queries, and otherwise answers.
fn model(workspace: &Workspace, steps: &[&str]) -> ModelServer {
    let steps: Vec<String> = [EVERYONE].iter().chain(steps).map(|step| (*step).to_owned()).collect();
    let model =
        ModelServer::scripted(move |seen| match steps.get(seen.index).map(|step| filled(step, seen)) {
            Some(sql) if sql.starts_with("SELECT") => run_sql(&sql),
            text => Answer::text(text.unwrap_or("OK".into())),
        });
    workspace.use_model(&model, 1);
    model
}

fn assert_no_name_left(workspace: &Workspace, model: &ModelServer) {
    for request in model.requests() {
        assert_has_none(&request.body.to_string(), &[&SURNAMES[..], &SECRETS].concat());
    }
    assert!(SURNAMES.iter().all(|name| workspace.files_holding(name).is_empty()));
}

/// One process, as the window is.
struct Asker(Owner, tokio::runtime::Runtime);

impl Asker {
    fn new(workspace: &Workspace) -> Self {
        Self(open(workspace), tokio::runtime::Runtime::new().unwrap())
    }

    fn ask(&self, text: &str, conversation: Option<i64>, role: Option<&str>) -> Turn {
        let question =
            Question { connection: DB.into(), role: role.map(Into::into), conversation, text: text.into() };
        self.1.block_on(self.0.ask(&question, &CancellationToken::new(), &mut |_| {})).unwrap()
    }
}

fn the_person_sees_names_that_the_model_never_gets(engine: Engine) {
    let database = customers(engine);
    let workspace = Workspace::analyzed(&database);
    let top = "SELECT max(full_name), sum(amt) FROM customers c JOIN orders o ON o.customer_id = c.id \
        GROUP BY c.id ORDER BY 2 DESC LIMIT 1";
    let model = model(&workspace, &[top, "**@10** leads, then @00 and @20."]);
    let printed = workspace.ok(&["ask", DB, "Who buys most?"]);
    assert!(
        printed.starts_with("**May O'Zqbrien** leads, then Maria Okafor and Åsa \\*Lindqvist\\*.\n"),
        "{printed}"
    );
    assert!(printed.contains("MARIA OKAFOR") && !printed.contains("Person_"), "{printed}");
    assert_has_none(&printed, &SECRETS);
    let last = model.requests().pop().unwrap();
    assert!(
        last.tool_results()[1].contains(&filled("[\"@10\",", &last)),
        "the same name has the same stand-in"
    );

    let reopened = workspace.json(&["conversations", "show", "1"])["turns"][0].clone();
    assert_eq!(reopened["answer"], format!("**{LOST}** leads, then {LOST} and {LOST}."));
    assert_eq!(
        [&reopened["names_lost"], &reopened["queries"][1]["result"]["rows"][0][0]],
        [&json!(true), &json!(LOST)]
    );
    let expired = filled("SELECT id FROM customers WHERE full_name = '@00'", &last);
    assert!(workspace.fails(&["tool", "sql", DB, &expired]).contains("has expired"));
    model.set_script(move |seen| if seen.index == 3 { run_sql(&expired) } else { Answer::text("OK") });
    let turn = workspace.json(&["ask", DB, "And her id?", "--conversation", "1"]);
    assert!(turn["queries"][0]["error"].to_string().contains("for a new stand-in"), "{turn}");
    assert!(
        !model.requests()[3].tool_results().concat().contains("Person_"),
        "history offers no expired one"
    );
    assert_no_name_left(&workspace, &model);
}

fn a_stand_in_is_compared_only_with_its_own_column(engine: Engine) {
    let database = customers(engine);
    let workspace = Workspace::analyzed(&database);
    let long = format!(
        "SELECT count(CASE WHEN {}full_name = '@00' THEN 1 END) FROM customers",
        "id > 0 AND ".repeat(20)
    );
    let accepted = [
        ("SELECT id FROM customers WHERE full_name = '@10'", json!([[2]])),
        (
            "SELECT count(*) FROM (SELECT full_name AS n FROM customers) c WHERE n IN ('@00', '@20')",
            json!([[2]]),
        ),
        (
            "SELECT (SELECT count(*) FROM customers WHERE '@10' = full_name) FROM orders WHERE id = 1",
            json!([[1]]),
        ),
        ("SELECT id FROM customers WHERE full_name = '@00' AND id = 2", json!([])),
        (&long, json!([[1]])),
    ];
    let refused = [
        "SELECT '@00'",
        "SELECT id FROM customers WHERE full_name LIKE '@00'",
        "SELECT id FROM customers WHERE full_name > '@00'",
        "SELECT id FROM customers WHERE full_name = '@00 '",
        "SELECT id FROM customers WHERE lower(full_name) = lower('@00')",
        "SELECT id FROM customers WHERE first_name = '@00'",
        "SELECT id FROM orders WHERE channel = '@00'",
        "SELECT '@00' FROM customers WHERE full_name = '@00'",
        "SELECT '@00' AS x FROM customers GROUP BY full_name HAVING full_name = x",
        "SELECT id AS @00 FROM customers WHERE full_name = '@00'",
    ];
    let computed = "SELECT id FROM customers WHERE full_name = '@02'";
    let failing = "SELECT id FROM customers WHERE substr(full_name) = 'x' AND full_name = '@00'";
    let session = Asker::new(&workspace);
    let run = |steps: &[&str]| {
        let model = model(&workspace, steps);
        let turn = session.ask("Who?", None, None);
        assert_no_name_left(&workspace, &model);
        assert_eq!(turn.outcome.queries.len(), steps.len() + 1);
        turn.outcome.queries[1..].to_vec()
    };
    for (query, (_, rows)) in run(&accepted.each_ref().map(|(sql, _)| *sql)).iter().zip(&accepted) {
        let result = query.result.as_ref().unwrap_or_else(|| panic!("{query:?}"));
        assert_eq!((&json!(result.rows), &result.warnings), (rows, &vec![]), "{}", query.sql);
    }
    for query in run(&refused) {
        let error = query.error.as_ref().unwrap_or_else(|| panic!("{query:?}")).to_string();
        // Not every engine lets HAVING see an alias.
        assert!(error.contains("write full_name = 'Person_") || query.sql.contains("HAVING"), "{error}");
    }
    let errors: Vec<_> =
        run(&[computed, failing]).into_iter().map(|query| query.error.unwrap().to_string()).collect();
    assert!(errors[0].contains("not a column's own value") && !errors[1].contains("withheld"), "{errors:?}");
    assert!(engine != Engine::Mysql || errors[1].contains("= 'Person_"), "it quotes the query: {errors:?}");
    if engine == Engine::Postgres {
        let cast = run(&["SELECT CAST(full_name AS integer) FROM customers WHERE full_name = '@00'"]);
        assert!(cast[0].error.as_ref().unwrap().message.contains("withheld"));
    }
}

#[test]
fn a_stand_in_that_arrives_in_pieces_is_shown_as_a_name() {
    let database = customers(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let model = ModelServer::scripted(|seen| {
        if seen.index == 0 {
            return run_sql(EVERYONE);
        }
        let respelled = filled("@10", seen).to_uppercase().replace('_', "\\_");
        let text = format!("{}님, {respelled} and one person", filled("@00", seen));
        let deltas = text.chars().map(|c| json!({ "choices": [{ "delta": { "content": c } }] }));
        let end = json!({ "choices": [{ "delta": {}, "finish_reason": "stop" }] });
        let events: String = deltas.chain([end]).map(|event| format!("data: {event}\n\n")).collect();
        Answer::raw(200, events + "data: [DONE]\n\n").header("content-type", "text/event-stream")
    });
    workspace.use_model(&model, 1);
    let printed = workspace.ok(&["ask", DB, "Who?"]);
    assert!(printed.starts_with("Maria Okafor님, May O'Zqbrien and one person\n"), "{printed}");
}

#[test]
fn a_follow_up_keeps_the_stand_ins_and_a_name_typed_into_it_is_not_sent() {
    let database = customers(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let hers = "SELECT id FROM customers WHERE full_name = '@00'";
    let model = model(&workspace, &["@00 and @11.", hers, "@00 is number 1."]);
    let session = Asker::new(&workspace);
    let conversation = session.ask("Who?", None, None).conversation;
    let turn = session.ask("What did maria okafor buy in May?", Some(conversation), None);
    assert_eq!(
        (&*turn.question, &*turn.outcome.answer),
        ("What did Maria Okafor buy in May?", "Maria Okafor is number 1.")
    );
    assert!(model.requests()[2].body.to_string().contains(" buy in May?"));
    assert!(model.requests().iter().all(|seen| !seen.body.to_string().contains("okafor")));
    assert!(workspace.files_holding("okafor").is_empty());
    assert_eq!(turn.outcome.stand_ins.values().collect::<Vec<_>>(), ["Maria Okafor"]);
    let again = json!({ "conversation": conversation, "sql": turn.outcome.queries[0].sql });
    let result = session.1.block_on(session.0.call("run_again", again)).unwrap();
    assert!(result.get().contains(r#""rows":[[1]]"#), "{result}");

    let sql = turn.outcome.queries[0].sql.clone();
    let note = json!({ "table": "customers", "text": filled("@00 is a test.", &model.requests()[1]) });
    model.set_script(move |seen| match seen.index {
        4 => run_sql(&sql),
        5 => Answer::tool_call("add_table_note", &note),
        _ => Answer::text("OK"),
    });
    assert!(session.ask("In another conversation?", None, None).outcome.noted.is_empty());
    let results = model.requests()[6].tool_results();
    assert!(results[0].contains("has expired") && results[1].contains("row's key"), "{results:?}");
    assert_no_name_left(&workspace, &model);
}

#[test]
fn names_go_with_their_table() {
    for withdrawal in
        [&["reset", DB, "customers", "--yes"][..], &["role", "edit", "sales", "--allow", "db/orders"]]
    {
        let database = customers(Engine::Sqlite);
        let workspace = Workspace::analyzed(&database);
        workspace.ok(&["role", "add", "sales", "--allow", "db/*"]);
        let model = model(&workspace, &["It is @00."]);
        let session = Asker::new(&workspace);
        let conversation = session.ask("Who?", None, Some("sales")).conversation;
        let shown = || json!(session.0.conversation(conversation).unwrap()).to_string();
        assert!(shown().contains("It is Maria Okafor."));
        workspace.ok(withdrawal);
        assert_has_none(&shown(), &SURNAMES);

        model.set_script(Answer::valid);
        workspace.ok(&["analyze", DB, "--needing-action"]);
        workspace.ok(&["role", "edit", "sales", "--allow", "db/*"]);
        let sql = filled("SELECT id FROM customers WHERE full_name = '@00'", &model.requests()[1]);
        let next = model.requests().len();
        model.set_script(move |seen| if seen.index == next { run_sql(&sql) } else { Answer::text("OK") });
        let turn = session.ask("Her id?", Some(conversation), Some("sales"));
        assert!(turn.outcome.queries[0].error.as_ref().unwrap().message.contains("has expired"));
    }
}
