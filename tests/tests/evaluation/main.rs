//! Evaluations, through the real command with a scripted model.

mod business;
mod judging;
mod keeping;
mod running;

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tablekeep_tests::model_server::{Answer, ModelServer, Seen};
use tablekeep_tests::workspace::{DB, Workspace, column};

fn verify(workspace: &Workspace, question: &str, sql: &str) {
    workspace.ok(&["verified", "add", DB, question, "--sql", sql]);
}

fn run_sql(sql: &str) -> Answer {
    Answer::tool_call("run_sql", json!({ "sql": sql }))
}

/// For each question it gives these replies in turn, and then says "See the result."
fn script<Text: Into<String>>(
    replies: impl IntoIterator<Item = (Text, Vec<Answer>)>,
) -> impl Fn(&Seen) -> Answer + Send + Sync + 'static {
    let replies: BTreeMap<String, _> =
        replies.into_iter().map(|(question, own)| (question.into(), own)).collect();
    move |seen| {
        let own = &replies[seen.user().lines().last().unwrap()];
        own.get(seen.tool_results().len()).cloned().unwrap_or_else(|| Answer::text("See the result."))
    }
}

/// Each case is a question, its approved SQL and the model's.
fn prepare(workspace: &Workspace, cases: &[(&str, &str, &str)], parallel: u32) -> ModelServer {
    cases.iter().for_each(|(question, approved, _)| verify(workspace, question, approved));
    let replies: Vec<_> =
        cases.iter().map(|(question, _, sql)| (question.to_string(), vec![run_sql(sql)])).collect();
    let model = ModelServer::scripted(script(replies));
    workspace.use_model(&model, parallel);
    model
}

/// The exit status and the JSON.
fn evaluate(workspace: &Workspace, flags: &[&str]) -> (i32, Value) {
    let ran = workspace.run(&[&["evaluate", DB, "--json"], flags].concat());
    (ran.code.unwrap(), ran.json())
}

fn verdicts(evaluation: &Value) -> Vec<String> {
    column(&evaluation["questions"], "verdict")
}
