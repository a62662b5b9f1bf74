use serde_json::{Value, json};
use tablekeep_domain::Engine;
use tablekeep_tests::on_each_engine;
use tablekeep_tests::workspace::{DB, Workspace};

use super::{SECRETS, SURNAMES, assert_has_none, customers};
use crate::support::{Mcp, run_sql, scripted};

on_each_engine!(names_come_only_once_allowed_and_bring_nothing_else);

const FIRST: &str = "SELECT full_name FROM customers WHERE id = 1";

fn first(workspace: &Workspace, flags: &[&str]) -> Value {
    workspace.json(&[&["tool", "sql", DB, FIRST], flags].concat())["rows"][0][0].clone()
}

fn names_come_only_once_allowed_and_bring_nothing_else(engine: Engine) {
    let database = customers(engine);
    database.execute(
        "CREATE VIEW people AS SELECT id, upper(full_name) AS who, concat(first_name, password) AS nick_name FROM customers;
         CREATE VIEW crowd AS SELECT id, who AS a, nick_name AS last_name FROM people",
    );
    if engine == Engine::Mysql {
        database.execute(&format!("GRANT SHOW VIEW ON {}.* TO {}", database.name(), database.reader()));
    }
    let workspace = Workspace::analyzed(&database);
    let mcp = Mcp::start(&workspace, &[]);
    let run = |sql: &str| mcp.call("run_sql", json!({ "sql": sql })).unwrap();
    let masked = run(FIRST);
    assert!(
        masked.contains("[masked]") && masked.contains("connection edit db --show-names yes"),
        "{masked}"
    );
    assert!(!run("SELECT email FROM customers").contains("show-names"));

    workspace.ok(&["connection", "edit", DB, "--show-names", "yes"]);
    let shown = run(FIRST);
    assert!(shown.contains("Maria Okafor") && !shown.contains("masked"), "{shown}");
    for (sql, name) in [
        ("SELECT * FROM customers", "May O'Zqbrien"),
        ("SELECT concat(first_name, '!'), concat(first_name, password) FROM customers", "Maria!"),
        ("SELECT * FROM people", "MARIA OKAFOR"),
        ("SELECT * FROM crowd", "MARIA OKAFOR"),
        ("SELECT full_name FROM customers UNION SELECT password FROM customers", "[masked]"),
    ] {
        let text = run(sql);
        assert!(text.contains(name), "{sql}: {text}");
        assert_has_none(&text, &SECRETS);
    }
    assert!(workspace.files_holding("Okafor").is_empty());
    workspace.ok(&["connection", "edit", DB, "--show-names", "no"]);
    assert_has_none(&run("SELECT * FROM customers"), &SURNAMES);
}

#[test]
fn a_role_outranks_its_connection_and_its_followers_get_its_word() {
    let database = customers(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let follower = workspace.follower_as("sales", "*");
    follower.ok(&["login", DB, &database.url(), "--show-names", "yes"]);
    assert!(follower.fails(&["connection", "edit", DB, "--show-names", "yes"]).contains("administrator"));
    let hint = workspace.json(&["tool", "sql", DB, FIRST, "--role", "sales"])["names_hint"].to_string();
    assert!(hint.contains("role edit sales --show-names yes"), "{hint}");
    for (connection, role, shown) in
        [("no", "auto", false), ("no", "yes", true), ("yes", "no", false), ("yes", "auto", true)]
    {
        workspace.ok(&["connection", "edit", DB, "--show-names", connection]);
        workspace.ok(&["role", "edit", "sales", "--show-names", role]);
        workspace.ok(&["role", "edit", "sales", "--allow", "db/*"]);
        let expected = if shown { "Maria Okafor" } else { "[masked]" };
        assert_eq!(first(&workspace, &["--role", "sales"]), expected, "{connection} {role}");
        assert_eq!(first(&follower, &[]), expected, "{connection} {role}");
        assert_eq!(first(&workspace, &[]) == "Maria Okafor", connection == "yes");
    }
    assert_eq!(workspace.run(&["role", "add", "other", "--show-names", "yes"]).code, Some(2));
}

#[test]
fn a_turn_gets_stand_ins_even_where_names_are_allowed() {
    let database = customers(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    workspace.ok(&["connection", "edit", DB, "--show-names", "yes"]);
    let model = scripted(&workspace, vec![run_sql(FIRST)]);
    assert!(workspace.ok(&["ask", DB, "Who is first?"]).contains("Maria Okafor"));
    assert_has_none(&model.requests()[1].body.to_string(), &SURNAMES);
    assert!(workspace.files_holding("Okafor").is_empty());
}

#[test]
fn a_roles_word_on_names_travels_in_its_file_with_a_caution() {
    let (first, second) = (Workspace::new(), Workspace::new());
    first.ok(&["role", "add", "sales", "--allow", "db/*", "--show-names", "yes"]);
    second.ok(&["role", "add", "sales", "--allow", "db/*"]);
    let folder = first.scratch("files").display().to_string();
    first.ok(&["export", &folder]);
    assert!(second.ok(&["apply", &folder, "--yes"]).contains("which gains people's names"));
    assert_eq!(second.json(&["role", "list"])[0]["show_names"], true);
}
