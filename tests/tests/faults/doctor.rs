use serde_json::Value;
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::shop;
use tablekeep_tests::keyring::Keyring;
use tablekeep_tests::model_server::{Answer, ModelServer};
use tablekeep_tests::workspace::{Workspace, column};

#[test]
fn each_part_is_tried_and_each_problem_has_a_remedy() {
    let (database, server) = (shop(Engine::Postgres), ModelServer::start());
    let mut workspace = Workspace::connected(&database);
    assert_eq!(
        column(&workspace.json(&["doctor"]), "health"),
        ["ok", "note", "ok", "note"],
        "nothing needs a keyring"
    );
    let keyring = Keyring::start();
    workspace.use_keyring(&keyring);
    workspace.use_model(&server, 1);
    assert_eq!(column(&workspace.json(&["doctor"]), "health"), ["ok"; 4]);
    assert_eq!(keyring.entries(), 0);

    let _outage = database.outage();
    server.set_script(|_| Answer::error(401, "no"));
    let ran = workspace.run(&["doctor", "--json"]);
    assert_eq!(
        (ran.code, column(&ran.json(), "health")),
        (Some(1), ["ok", "ok", "problem", "problem"].map(String::from).to_vec())
    );
    assert!(ran.json().as_array().unwrap()[2..].iter().all(|part| part["remedy"] != Value::Null));

    std::fs::write(workspace.home().join("personal.db"), "garbage ".repeat(200)).unwrap();
    assert!(workspace.run(&["doctor"]).stdout.contains("tablekeep restore"));
}
