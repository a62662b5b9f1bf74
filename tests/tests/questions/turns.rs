use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::{PAYROLL_VALUE, shop};
use tablekeep_tests::model_server::{Answer, ModelServer};
use tablekeep_tests::workspace::{DB, Workspace, column};

use crate::support::{define, open, open_card, run_sql, scripted};

#[test]
fn a_turn_goes_from_revenue_to_the_right_number_on_the_sample_shop() {
    let workspace = Workspace::new();
    let path = workspace.scratch("shop.sqlite");
    tablekeep_shop::create(&path).unwrap();
    workspace.ok(&["connection", "add", DB, path.to_str().unwrap()]);
    workspace.ok(&["analyze", DB, "--all"]);
    define(&workspace, "revenue", "sum(CASE WHEN STATUS_CODE <> 'C' THEN AMT END)", &["ORDERS"]);
    tablekeep_shop::apply_release(&path).unwrap();
    // This model knows only what it is sent.
    let model = ModelServer::scripted(|seen| {
        let user = seen.user();
        let field = |label: &str| user.lines().find_map(|line| line.strip_prefix(label)).unwrap();
        let table = field("Linked tables: ").split(' ').next().unwrap();
        let sql = format!("SELECT CAST(round({} * 100) AS integer) FROM {table}", field("Formula: "));
        match seen.tool_results().last() {
            None => open_card(table),
            Some(card) if card.starts_with("Table") => run_sql(&sql),
            Some(result) if seen.index == 2 && result.contains("column added (RETURN_YN)") => {
                run_sql(&format!("{sql} WHERE RETURN_YN = 'N'"))
            }
            Some(result) => Answer::text(result.lines().rev().nth(1).unwrap()),
        }
    });
    workspace.use_model(&model, 1);
    let turn = workspace.json(&["ask", DB, "What is our revenue?"]);
    let truth =
        "SELECT sum(CAST(round(AMT * 100) AS integer)) FROM ORDERS WHERE STATUS_CODE NOT IN ('C', 'R')";
    let cents: i64 =
        rusqlite::Connection::open(&path).unwrap().query_row(truth, [], |row| row.get(0)).unwrap();
    assert_eq!(turn["answer"], format!("[{cents}]"));
    assert_eq!(column(&turn["definitions"], "term"), ["revenue"]);
    assert_eq!(column(&turn["stale"], "table"), ["ORDERS"]);
    assert_eq!(turn["queries"].as_array().unwrap().len(), 2);
}

#[test]
fn the_block_sits_before_the_question_and_the_system_prompt_outlasts_an_edit() {
    let database = shop(Engine::Postgres);
    let workspace = Workspace::analyzed(&database);
    let model = scripted(&workspace, vec![]);
    workspace.ok(&["ask", DB, "Revenue?"]);
    define(&workspace, "revenue", "sum(amt)", &["orders"]);
    workspace.ok(&["ask", DB, "Revenue?"]);
    let [before, after] = &model.requests()[..] else { panic!("two requests") };
    assert_eq!(before.user(), "Revenue?");
    assert!(after.user().starts_with("<glossary>") && after.user().ends_with("</glossary>\n\nRevenue?"));
    assert_eq!((before.system(), &before.body["tools"]), (after.system(), &after.body["tools"]));
    assert!(after.system().contains("PostgreSQL") && after.system().contains("time zone"));
}

#[test]
fn mistakes_go_back_to_the_model_and_the_rounds_are_bounded() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let mistakes = vec![
        Answer::tool_call("run_sql", "{oops"),
        Answer::tool_call("fly", "{}"),
        run_sql("SELEC"),
        open_card("x"),
    ];
    let model = scripted(&workspace, mistakes);
    assert_eq!(workspace.json(&["ask", DB, "How many?"])["answer"], "OK");
    let results = model.requests()[4].tool_results();
    for (result, cause) in results.iter().zip(["not valid", "no tool named", "one SELECT", "no table named"])
    {
        assert!(result.starts_with("Error: ") && result.contains(cause), "{result}");
    }
    model.set_script(|_| open_card("orders"));
    assert!(workspace.fails(&["ask", DB, "How many?"]).contains("after 16 rounds"));
    assert_eq!(model.requests().len(), 5 + 17);
}

#[test]
fn a_follow_up_recalls_results_until_a_column_goes_and_cleanup_erases_them() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let said = || Answer::text(format!("Most have {PAYROLL_VALUE}1."));
    let answers =
        vec![run_sql("SELECT * FROM payroll"), said(), said(), open_card("items"), Answer::text("Kept.")];
    let model = scripted(&workspace, answers);
    workspace.ok(&["ask", DB, "Which grades?"]);
    workspace.ok(&["ask", DB, "Say it again", "--conversation", "1"]);
    workspace.ok(&["ask", DB, "Which items?"]);
    assert!(
        model.requests()[2].tool_results()[0].contains(&format!("[1,\"{PAYROLL_VALUE}1\",\"[masked]\"]"))
    );
    assert!(workspace.files_holding("7654001").is_empty());
    database.execute("ALTER TABLE payroll DROP COLUMN grade_cd");
    workspace.ok(&["check", DB]);
    workspace.ok(&["ask", DB, "And now?", "--conversation", "1"]);
    assert!(!model.requests()[5].body.to_string().contains(PAYROLL_VALUE));

    database.execute("DROP TABLE payroll");
    workspace.ok(&["cleanup", DB, "--yes"]);
    assert!(workspace.files_holding(PAYROLL_VALUE).is_empty());
    let statuses = |id| column(&workspace.json(&["conversations", "show", id])["turns"], "status");
    assert_eq!([statuses("1"), statuses("2")].concat(), ["erased", "erased", "answered", "answered"]);
    workspace.ok(&["conversations", "delete", "1", "--yes"]);
    assert!(workspace.files_holding("Which grades?").is_empty());
    assert_eq!(column(&workspace.json(&["conversations", "list"]), "title"), ["Which items?"]);
}

#[test]
fn an_answer_that_arrives_after_a_reset_is_not_stored() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let model = scripted(&workspace, vec![open_card("payroll"), Answer::text(PAYROLL_VALUE)]);
    model.hold();
    model.release_one();
    let asking = workspace.spawn(&["ask", DB, "Which grades?", "--json"]);
    model.wait_for_requests(2);
    workspace.ok(&["reset", DB, "payroll", "--yes"]);
    model.release();
    assert_eq!(asking.wait().json()["status"], "erased");
    assert!(workspace.files_holding(PAYROLL_VALUE).is_empty());
}

#[test]
fn with_no_model_a_question_gives_its_block_and_its_tables() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    define(&workspace, "순매출", "sum(amt)", &["orders"]);
    let ran = workspace.run(&["ask", DB, "순매출은?"]);
    assert!(ran.stdout.contains("Term: 순매출") && ran.stdout.contains("Tables found:\n  orders"), "{ran:?}");
    assert!(ran.stderr.contains("tablekeep model set"));
    std::fs::write(workspace.scratch("lines"), "\u{FEFF}weight\r\n\r\n순매출을\r\n").unwrap();
    let lines = workspace.ok(&["tool", "search", DB, "--lines", "lines", "--limit", "1", "--json"]);
    let first =
        |line| column(&serde_json::from_str::<serde_json::Value>(line).unwrap()["tables"], "table").concat();
    assert_eq!(lines.lines().map(first).collect::<Vec<_>>(), ["items", "", "orders"]);
}

#[tokio::test]
async fn an_exported_cell_cannot_become_a_formula() {
    let workspace = Workspace::new();
    let path = workspace.scratch("result.csv");
    let result = json!({
        "columns": ["=a", "b"], "rows": [["@SUM(1)", "-12.50"], ["\t=1", null], ["-1+2", -3], ["가,나", true]],
        "truncated": false, "warnings": [], "numeric": [false, true], "personal": [false, false], "masked": false,
    });
    open(&workspace).call("export_result", json!({ "result": result, "path": path })).await.unwrap();
    let expected = "\u{FEFF}'=a,b\n'@SUM(1),-12.50\n'\t=1,\n'-1+2,-3\n\"가,나\",true\n";
    assert_eq!(std::fs::read_to_string(path).unwrap(), expected);
}

#[test]
fn a_turn_that_runs_through_a_restore_leaves_the_turn_that_gets_its_id_alone() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let slow = scripted(&workspace, vec![Answer::text("The first answer.")]);
    let backup = workspace.scratch("backup").display().to_string();
    workspace.ok(&["backup", &backup]);
    slow.hold();
    let first = workspace.spawn(&["ask", DB, "First?"]);
    slow.wait_for_requests(1);
    workspace.ok(&["restore", &backup, "--yes"]);
    let _quick = scripted(&workspace, vec![Answer::text("The second answer.")]);
    workspace.ok(&["ask", DB, "Second?"]);
    slow.release();
    assert_eq!(first.wait().code, Some(1));
    let turns = open(&workspace).conversation(1).unwrap().turns;
    let stored: Vec<_> = turns.iter().map(|turn| (turn.id, &*turn.question, &*turn.outcome.answer)).collect();
    assert_eq!(stored, [(1, "Second?", "The second answer.")]);
}

#[test]
fn a_role_that_does_not_reach_the_connection_is_named_as_the_reason() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    workspace.ok(&["role", "add", "hr", "--allow", "staff/*"]);
    for name in [DB, "absent"] {
        let refusal = workspace.fails(&["ask", name, "Orders?", "--role", "hr"]);
        assert!(
            refusal.contains(&format!("The role \"hr\" reaches no connection named \"{name}\".")),
            "{refusal}"
        );
    }
}
