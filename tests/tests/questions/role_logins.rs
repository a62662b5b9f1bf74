//! A role's own login, on servers whose grants and policies are real.

use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::shop;
use tablekeep_tests::keyring::Keyring;
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::{DB, Workspace, column, files_under};

use crate::support::Mcp;

const PASSWORD: &str = "zq-role-secret-7";

/// A login that reads `items`, and two columns of `orders`.
fn create_login(database: &TestDatabase) -> String {
    let user = format!("sales_{}", database.name());
    let password = if database.engine() == Engine::Postgres { "PASSWORD" } else { "IDENTIFIED BY" };
    database.execute(&format!(
        "CREATE USER {user} {password} '{PASSWORD}';
         GRANT SELECT ON items TO {user}; GRANT SELECT (id, amt) ON orders TO {user}"
    ));
    user
}

fn with_role(database: &TestDatabase) -> Workspace {
    let mut workspace = Workspace::analyzed(database);
    workspace.set_variable("SALES_PASSWORD", PASSWORD);
    workspace.ok(&["role", "add", "sales", "--allow", &format!("{DB}/*")]);
    workspace
}

fn log_in(workspace: &Workspace, user: &str) -> String {
    let ran =
        workspace.run(&["role", "login", "sales", DB, "--user", user, "--password-env", "SALES_PASSWORD"]);
    assert_eq!(ran.code, Some(0), "{ran:?}");
    ran.stderr
}

fn as_sales(sql: &str) -> [&str; 6] {
    ["tool", "sql", DB, sql, "--role", "sales"]
}

#[test]
fn the_grants_stand_behind_the_guard_and_change_no_table() {
    for engine in [Engine::Postgres, Engine::Mysql] {
        let database = shop(engine);
        let (workspace, user) = (with_role(&database), create_login(&database));
        let host = Mcp::start(&workspace, &["--role", "sales"]);
        let query = |sql: &str| host.call("run_sql", json!({ "sql": sql }));
        query("SELECT count(*) FROM payroll").unwrap();
        let before = workspace.json(&["tables", DB]);

        let warnings = log_in(&workspace, &user);
        assert!(warnings.contains("cannot read 1 table") && warnings.contains("payroll"), "{warnings}");
        assert!(query("SELECT count(*) FROM payroll").unwrap_err().contains("login cannot read"));
        assert!(query("SELECT note FROM orders").unwrap_err().contains("no column named"));
        let granted = workspace.json(&as_sales("SELECT * FROM orders WHERE id = 2"));
        assert_eq!((&granted["rows"], &granted["findings"]), (&json!([[2, 74]]), &json!([])));
        assert_eq!(workspace.json(&["tables", DB]), before);
        workspace.ok(&["check", DB, "--fail-on-change"]);
        workspace.ok(&["tool", "sql", DB, "SELECT count(note) FROM orders"]);

        // What a check has proved is still told.
        database.execute("ALTER TABLE orders DROP COLUMN note");
        workspace.ok(&["check", DB]);
        assert!(query("SELECT sum(amt) FROM orders").unwrap().contains("1 column removed (note)."));

        workspace.ok(&["role", "logout", "sales", DB]);
        query("SELECT count(*) FROM payroll").unwrap();
    }
}

#[test]
fn no_statement_of_the_role_goes_through_the_connections_account() {
    for engine in [Engine::Postgres, Engine::Mysql] {
        let database = shop(engine);
        database.execute(
            "CREATE VIEW heavy AS SELECT id, weight FROM items;
             CREATE TABLE brands (id integer PRIMARY KEY, brand_name varchar(40));
             INSERT INTO brands SELECT id, concat('Works number ', id) FROM orders",
        );
        let (workspace, user) = (with_role(&database), create_login(&database));
        database.execute(&format!("GRANT SELECT ON heavy TO {user}; GRANT SELECT ON brands TO {user}"));
        log_in(&workspace, &user);
        let lock = if engine == Engine::Postgres { "NOLOGIN" } else { "ACCOUNT LOCK" };
        database.execute(&format!("ALTER USER {} {lock}", database.reader()));
        workspace.fails(&["tool", "sql", DB, "SELECT count(*) FROM items"]);

        // A join that repeats rows takes probes, a view its definition, and a value that no card has a search.
        let joined = "SELECT sum(a.weight) FROM items a JOIN items b ON a.kind_cd = b.kind_cd";
        let found = &workspace.json(&as_sales(joined))["findings"][0];
        assert!(found["kind"] == "fan_out" && !found.to_string().contains("unconfirmed"), "{found}");
        workspace.ok(&as_sales("SELECT count(*) FROM heavy"));
        database.execute("INSERT INTO brands VALUES (999, 'Zqnew Works')");
        let values = workspace.json(&["tool", "values", DB, "zqnew works", "--role", "sales"]);
        assert_eq!(column(&values, "value")[0], "Zqnew Works");
    }
}

#[test]
fn row_security_gives_the_role_its_own_rows() {
    let database = shop(Engine::Postgres);
    let user = create_login(&database);
    database.execute(&format!(
        "ALTER TABLE items ENABLE ROW LEVEL SECURITY;
         CREATE POLICY everything ON items TO {} USING (true);
         CREATE POLICY bags ON items TO {user} USING (kind_cd = 'BAG')",
        database.reader()
    ));
    let workspace = with_role(&database);
    log_in(&workspace, &user);
    assert_eq!(workspace.json(&as_sales("SELECT DISTINCT kind_cd FROM items"))["rows"], json!([["BAG"]]));
    let told = [
        workspace.ok(&["tool", "card", DB, "items", "--role", "sales"]),
        workspace.json(&["tool", "values", DB, "box", "--role", "sales"]).to_string(),
        workspace.json(&as_sales("SELECT id FROM items WHERE kind_cd = 'box'")).to_string(),
    ];
    assert!(told.iter().all(|text| !text.contains("BOX")), "{told:?}");
    assert!(workspace.ok(&["tool", "values", DB, "box"]).contains("BOX"));
}

#[test]
fn a_login_that_fails_is_not_stored_and_never_falls_back() {
    let database = shop(Engine::Mysql);
    let (mut workspace, user) = (with_role(&database), create_login(&database));
    let login = |role: &str, user: &str| workspace.fails(&["role", "login", role, DB, "--user", user]);
    assert!(login("sales", &user).contains("password"));
    assert!(login("sales", &database.reader()).contains("connection's own account"));
    assert!(login("sales", " ").contains("No user"));
    assert!(login("nobody", &user).contains("no role named"));
    assert!(workspace.fails(&["role", "logout", "sales", DB]).contains("has no login"));
    assert_eq!(workspace.json(&["role", "list"])[0]["logins"], json!([]));

    log_in(&workspace, &user);
    assert!(workspace.ok(&["role", "list"]).contains(&format!("{user} on {DB}")));
    assert!(workspace.ok(&["mcp", "--role", "sales", "--config", "cursor"]).contains("SALES_PASSWORD"));
    workspace.set_variable("SALES_PASSWORD", "changed");
    assert!(workspace.fails(&as_sales("SELECT count(*) FROM items")).contains("password"));
    assert!(workspace.run(&["doctor"]).stdout.contains("for the role sales"));

    let file = shop(Engine::Sqlite);
    assert!(with_role(&file).fails(&["role", "login", "sales", DB, "--user", "x"]).contains("has no logins"));
}

#[test]
fn the_password_stays_in_the_keyring_and_goes_with_its_role_or_connection() {
    let (database, keyring) = (shop(Engine::Mysql), Keyring::start());
    let (mut workspace, user) = (with_role(&database), create_login(&database));
    workspace.use_keyring(&keyring);
    let empty = keyring.entries();
    let store = || {
        let ran = workspace
            .run_with_input(&["role", "login", "sales", DB, "--user", &user, "--password-stdin"], PASSWORD);
        assert_eq!((ran.code, keyring.entries()), (Some(0), empty + 1), "{ran:?}");
    };
    store();
    store();
    workspace.ok(&["role", "edit", "sales", "--allow", &format!("{DB}/items")]);
    workspace.ok(&as_sales("SELECT count(*) FROM items"));
    assert!(workspace.files_holding(PASSWORD).is_empty());

    let (folder, file) = (workspace.scratch("exported"), workspace.scratch("sales.tablekeep"));
    workspace.ok(&["export", folder.to_str().unwrap()]);
    workspace.ok(&["publish", "--role", "sales", "--to", file.to_str().unwrap()]);
    for path in files_under(&folder).into_iter().chain([file]) {
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(!text.contains(&user) && !text.contains(PASSWORD) && !text.contains("keyring"), "{path:?}");
    }
    workspace.ok(&["team", "unpublish", "--role", "sales"]);

    let add_again =
        || workspace.json(&["role", "add", "sales", "--allow", &format!("{DB}/*")])["logins"].clone();
    workspace.ok(&["role", "remove", "sales"]);
    assert_eq!((keyring.entries(), add_again()), (empty, json!([])));
    store();
    workspace.ok(&["export", folder.to_str().unwrap()]);
    files_under(&folder.join("roles")).into_iter().for_each(|path| std::fs::remove_file(path).unwrap());
    workspace.ok(&["apply", folder.to_str().unwrap(), "--prune", "--yes"]);
    assert_eq!((keyring.entries(), add_again()), (empty, json!([])));
    store();
    workspace.ok(&["connection", "remove", DB, "--yes"]);
    assert_eq!(keyring.entries(), empty);
}
