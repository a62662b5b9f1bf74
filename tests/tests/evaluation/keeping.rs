use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::shop;
use tablekeep_tests::model_server::Answer;
use tablekeep_tests::workspace::{DB, Workspace};

use crate::{evaluate, prepare, run_sql, script, verdicts};

/// The model's wrong result holds [`COMPUTED`], which is on no card.
const WRONG: (&str, &str, &str) =
    ("Heaviest item?", "SELECT max(weight) FROM items", "SELECT max(weight) * 80801 FROM items");
const COMPUTED: &str = "88881100";

#[test]
fn a_run_leaves_no_conversation_note_or_term() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let model = prepare(&workspace, &[WRONG], 1);
    let replies = vec![
        Answer::tool_call("add_table_note", json!({ "table": "items", "text": "ZQ noted" })),
        Answer::tool_call("propose_term", json!({ "term": "heavy", "definition": "ZQ proposed" })),
        run_sql(WRONG.1),
        Answer::text("ZQ said"),
    ];
    model.set_script(script([(WRONG.0, replies)]));
    assert_eq!(verdicts(&evaluate(&workspace, &[]).1), ["passed"]);
    assert!(model.requests().last().unwrap().tool_results().iter().all(|told| !told.starts_with("Error")));
    for list in [&["conversations", "list"][..], &["review", "notes"], &["review", "list", "--personal"]] {
        assert_eq!(workspace.json(list), json!([]));
    }
    assert!(
        ["ZQ noted", "ZQ proposed", "ZQ said"].iter().all(|text| workspace.files_holding(text).is_empty())
    );
}

#[test]
fn a_miss_is_withheld_and_erased_with_its_table() {
    let erasures: [&[&str]; 3] = [
        &["reset", DB, "items", "--yes"],
        &["edit", DB, "items", "weight", "--personal", "yes"],
        &["connection", "remove", DB, "--yes"],
    ];
    for erasure in erasures {
        let database = shop(Engine::Sqlite);
        let workspace = Workspace::analyzed(&database);
        let _model = prepare(&workspace, &[WRONG], 1);
        let shows_it = || workspace.run(&["evaluate", DB, "--show"]).stdout.contains(COMPUTED);
        evaluate(&workspace, &[]);
        workspace.ok(&["connection", "disable", DB]);
        assert!(!shows_it());
        workspace.ok(&["connection", "enable", DB]);
        assert!(shows_it() && !workspace.files_holding(COMPUTED).is_empty());
        workspace.ok(erasure);
        assert!(!shows_it() && workspace.files_holding(COMPUTED).is_empty(), "{erasure:?}");
    }
}

#[test]
fn an_erasure_during_a_run_reaches_what_it_has_read() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let model = prepare(&workspace, &[WRONG], 1);
    model.hold();
    let running = workspace.spawn(&["evaluate", DB, "--json"]);
    model.release_one();
    model.wait_for_requests(2);
    workspace.ok(&["edit", DB, "items", "weight", "--personal", "yes"]);
    model.release();
    assert!(!running.wait().stdout.contains(COMPUTED) && workspace.files_holding(COMPUTED).is_empty());
}

#[test]
fn a_follower_evaluates_and_a_withdrawal_reaches_its_runs() {
    let database = shop(Engine::Sqlite);
    let admin = Workspace::analyzed(&database);
    let model = prepare(&admin, &[WRONG], 1);
    let analyst = admin.follower_as("all", "*");
    analyst.ok(&["login", DB, "--yes"]);
    analyst.use_model(&model, 1);
    assert_eq!(verdicts(&evaluate(&analyst, &[]).1), ["failed"]);
    assert!(!analyst.files_holding(COMPUTED).is_empty());
    admin.ok(&["reset", DB, "items", "--yes"]);
    assert_eq!(verdicts(&evaluate(&analyst, &["--show"]).1), ["failed"]);
    assert!(analyst.files_holding(COMPUTED).is_empty());
}

#[test]
fn what_is_kept_is_bounded() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let _model = prepare(&workspace, &[("Amounts?", "SELECT amt FROM orders", "SELECT -amt FROM orders")], 1);
    (0..21).for_each(|_| drop(evaluate(&workspace, &[])));
    assert!(workspace.fails(&["evaluate", DB, "--show", "1"]).contains("no evaluation 1"));
    let question = |run| evaluate(&workspace, &["--show", run]).1["questions"][0].clone();
    assert_eq!((&question("2")["verdict"], &question("16")["evidence"]), (&json!("failed"), &json!(null)));
    let missing = &question("17")["evidence"]["missing"];
    assert_eq!((&missing["count"], missing["rows"].as_array().unwrap().len()), (&json!(200), 10));
}

#[test]
fn text_stays_text_in_a_report() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let (question, sql) = ("Is <b>it</b> [so](x)?", "SELECT '<i>|```' AS \"<u>\" FROM items LIMIT 1");
    let model = prepare(&workspace, &[(question, WRONG.1, sql)], 1);
    model.set_script(script([(question, vec![run_sql(sql), Answer::text("<script>go()</script>\n# Yes")])]));
    let report = |name: &str, flags: &[&str]| {
        workspace.ok(&[&["evaluate", DB, "--report", name], flags].concat());
        std::fs::read_to_string(workspace.scratch(name)).unwrap()
    };
    let page = report("r.html", &[]);
    assert!(["<b>", "<i>", "<u>", "<script"].iter().all(|tag| !page.contains(tag)), "{page}");
    assert!(
        page.contains("0 of 1 question answered correctly (0%)") && page.contains("<td>1100</td>"),
        "{page}"
    );
    assert_eq!(report("r.html", &["--show"]), page);
    let markdown = report("r.md", &["--show"]);
    for part in
        [r"Is &lt;b>it&lt;/b> \[so\](x)?", r"| &lt;i>\|\`\`\` |", &format!("````\n{sql}\n````"), r" \# Yes"]
    {
        assert!(markdown.contains(part), "{part} in {markdown}");
    }
}
