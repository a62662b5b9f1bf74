//! Analysis with a model.

use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::keyring::Keyring;
use tablekeep_tests::model_server::{Answer, ModelServer};
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::{DB, Workspace, column};

use tablekeep_tests::fixtures::{numbered_tables, release, shop};

pub fn with_model(database: &TestDatabase, parallel: u32) -> (Workspace, ModelServer) {
    let (workspace, server) = (Workspace::connected(database), ModelServer::start());
    workspace.use_model(&server, parallel);
    (workspace, server)
}

#[test]
fn only_what_changed_goes_to_the_model_and_a_check_sends_nothing() {
    let database = shop(Engine::Postgres);
    let (workspace, server) = with_model(&database, 2);
    workspace.ok(&["analyze", DB, "--all"]);
    release(&database);
    workspace.ok(&["check", DB]);
    workspace.ok(&["check", DB, "--quick"]);
    assert_eq!(server.requests().len(), 3);

    workspace.ok(&["analyze", DB, "--needing-action"]);
    let asked = || server.requests().last().unwrap().asked_columns();
    assert_eq!((server.requests().len(), asked()), (4, vec!["STATUS_CODE".into(), "RETURN_YN".into()]));
    let card = workspace.ok(&["tool", "card", DB, "orders"]);
    assert!(card.contains("About amt") && card.contains("About RETURN_YN"), "{card}");

    workspace.ok(&["analyze", DB, "orders"]);
    assert_eq!(asked().len(), 5, "an unchanged table starts afresh");
    database.execute("ALTER TABLE orders ADD COLUMN fee integer");
    workspace.ok(&["analyze", DB, "orders", "--fresh"]);
    assert_eq!(asked().len(), 6);
}

#[test]
fn the_preview_is_exactly_what_is_sent_and_tokens_are_kept_per_run() {
    let database = shop(Engine::Mysql);
    let (workspace, server) = with_model(&database, 1);
    let estimate = workspace.json(&["analyze", DB, "--all", "--dry-run"]);
    assert_eq!(column(&estimate["tables"], "table"), ["items", "orders", "payroll"]);
    let preview = workspace.json(&["analyze", DB, "--all", "--show-prompts"]);
    assert!(server.requests().is_empty() && workspace.table("items")["state"] == "not_analyzed");

    workspace.ok(&["analyze", DB, "--all"]);
    for (sent, preview) in server.requests().iter().zip(preview.as_array().unwrap()) {
        let prompt = &preview["prompts"][0];
        assert_eq!(
            (json!(sent.system()), json!(sent.user())),
            (prompt["system"].clone(), prompt["user"].clone())
        );
        assert!(!sent.body.to_string().contains("76540"), "pay is never sent");
    }
    let used = workspace.json(&["runs", DB])[0]["input_tokens"].as_f64().unwrap();
    assert!(
        (0.3..3.0).contains(&(estimate["tokens"]["input"].as_f64().unwrap() / used)),
        "{estimate} for {used}"
    );
}

#[test]
fn an_unusable_reply_fails_the_table_and_keeps_its_card_and_summary() {
    let database = shop(Engine::Sqlite);
    let (workspace, server) = with_model(&database, 1);
    workspace.ok(&["analyze", DB, "--all"]);
    release(&database);
    workspace.ok(&["check", DB]);
    let before = workspace.json(&["tool", "card", DB, "orders"]);
    let other_columns = json!({"table": "x", "search_words": [], "columns": {"invented": "y"}}).to_string();
    for (answer, reason) in [
        (Answer::cut_off("{\"ta"), "cut off"),
        (Answer::text("Sure!"), "JSON"),
        (Answer::text(""), "empty"),
        (Answer::text(other_columns), "column"),
    ] {
        server.set_script(move |_| answer.clone());
        workspace.fails(&["analyze", DB, "--needing-action"]);
        let (row, card) = (workspace.table("orders"), workspace.json(&["tool", "card", DB, "orders"]));
        assert!(row["state"] == "failed" && row["failure"].as_str().unwrap().contains(reason), "{row}");
        assert_eq!(
            (&card["change_summary"], &card["columns"]),
            (&before["change_summary"], &before["columns"])
        );
    }
    server.set_script(Answer::valid);
    assert_eq!(column(&workspace.json(&["analyze", DB, "--needing-action"]), "state"), ["analyzed"]);
    assert!(workspace.ok(&["changes", DB]).contains("cut off"));
    workspace.ok(&["reset", DB, "orders", "--yes"]);
    assert!(!workspace.ok(&["changes", DB]).contains("cut off"));
}

#[test]
fn a_wrong_key_stops_the_request_and_fails_no_table() {
    let database = numbered_tables(Engine::Sqlite, 20);
    let (workspace, server) = with_model(&database, 2);
    server.set_script(|_| Answer::error(401, "Incorrect API key provided"));
    assert!(workspace.fails(&["analyze", DB, "--all"]).contains("key"));
    assert!(server.requests().len() <= 2);
    assert!(workspace.states().values().all(|state| state == "not_analyzed"));
    assert_eq!(workspace.json(&["runs", DB])[0]["status"], "stopped");
}

#[test]
fn a_key_lives_in_the_keyring_and_goes_only_to_its_own_server() {
    let (mut workspace, keyring) = (Workspace::new(), Keyring::start());
    let (first, second) = (ModelServer::start(), ModelServer::start());
    workspace.use_keyring(&keyring);
    let set =
        ["model", "set", "--provider", "openai", "--name", "m", "--base-url", &first.url(), "--key-stdin"];
    assert_eq!(workspace.run_with_input(&set, "sk-hunter2\n").code, Some(0));
    let with_slash = format!("{}/", first.url());
    workspace.ok(&["model", "set", "--provider", "openai", "--name", "m", "--base-url", &with_slash]);
    workspace.ok(&["model", "test"]);
    assert_eq!(first.requests()[0].headers["authorization"], "Bearer sk-hunter2");
    assert!(
        !workspace.ok(&["model", "show", "--json"]).contains("hunter2")
            && workspace.files_holding("hunter2").is_empty()
    );

    assert_eq!(workspace.ok(&["model", "list", "--base-url", &second.url()]), "other\nscripted\n");
    workspace.use_model(&second, 8);
    workspace.ok(&["model", "test"]);
    assert!(!format!("{:?}", second.requests()).contains("hunter2"));
    assert_eq!(keyring.entries(), 0);
    assert_eq!(workspace.json(&["model", "clear"]), json!(null));
}

#[test]
fn descriptions_are_asked_for_in_the_chosen_language_over_either_protocol() {
    let database = shop(Engine::Sqlite);
    let (workspace, server) = (Workspace::connected(&database), ModelServer::start());
    for provider in ["openai", "anthropic"] {
        workspace.ok(&[
            "model",
            "set",
            "--provider",
            provider,
            "--name",
            "m",
            "--base-url",
            &server.url(),
            "--language",
            "Korean",
        ]);
        workspace.ok(&["analyze", DB, "items"]);
        let sent = server.requests().pop().unwrap();
        assert!(sent.system().contains("Korean") && sent.is_anthropic() == (provider == "anthropic"));
    }
}
