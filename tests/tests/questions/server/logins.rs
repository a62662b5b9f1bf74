//! What a served role may read with a login of its own, and without one.

use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::servers::{TestDatabase, wait_until};
use tablekeep_tests::workspace::{DB, Workspace};

use crate::support::{Mcp, define};

const NO_LOGIN: &str = "your role has no database login of its own";

fn customers(engine: Engine) -> (TestDatabase, Workspace) {
    let database = TestDatabase::new(engine);
    let rows = |row: fn(usize) -> String| {
        (1..=90).map(|n| format!("({n}, {})", row(n))).collect::<Vec<_>>().join(", ")
    };
    database.execute(&format!(
        "CREATE TABLE customers (id integer PRIMARY KEY, email varchar(60), region_cd varchar(10), del_yn char(1));
         INSERT INTO customers VALUES {};
         CREATE TABLE attrs (id integer PRIMARY KEY, user_id integer, meta_key varchar(20), meta_value varchar(60));
         INSERT INTO attrs VALUES {};
         CREATE VIEW contacts AS SELECT id, lower(email) AS handle, region_cd FROM customers",
        rows(|n| format!("'buyer{n}@example.com', '{}', '{}'", ["ZQNORTH", "SOUTH"][n % 2], if n % 9 == 0 { 'Y' } else { 'N' })),
        rows(|n| format!("{}, {}", n / 6, if n % 6 == 0 { format!("'last_name', 'Zq{n}'") } else { "'theme', 'dark'".into() })),
    ));
    let workspace = Workspace::analyzed(&database);
    workspace.ok(&["role", "add", "sales", "--allow", "db/*"]);
    (database, workspace)
}

fn query(host: &Mcp, sql: &str) -> Result<String, String> {
    host.call("run_sql", json!({ "sql": sql }))
}

#[test]
fn without_a_login_no_personal_column_can_be_named() {
    for engine in [Engine::Postgres, Engine::Mysql, Engine::Sqlite, Engine::Duckdb] {
        let (database, workspace) = customers(engine);
        define(&workspace, "mailable", "COUNT(*) WHERE email LIKE '%@%'", &["customers"]);
        let (token, served) = (workspace.add_person("seller", "sales"), workspace.serve(&[]));
        let host = Mcp::over_http(&served, &token);
        let mut refused = vec![
            "SELECT email FROM customers",
            "SELECT * FROM customers",
            "SELECT c.* FROM customers c",
            "SELECT count(email) FROM customers",
            "SELECT id FROM customers WHERE email LIKE 'b%'",
            "SELECT id FROM customers ORDER BY email",
            "SELECT count(*) FROM customers GROUP BY email",
            "SELECT rank() OVER w FROM customers WINDOW w AS (ORDER BY email)",
            "SELECT count(*) FROM customers a JOIN customers b USING (email)",
            "SELECT a.id FROM customers a NATURAL JOIN customers b",
            "SELECT id FROM (SELECT * FROM customers) c",
            "WITH c (a, b) AS (SELECT id, email FROM customers) SELECT a FROM c",
            "SELECT 1 WHERE EXISTS (SELECT 1 FROM customers WHERE email > 'c')",
            "SELECT region_cd FROM customers UNION SELECT email FROM customers",
            "SELECT id FROM contacts WHERE handle LIKE 'b%'",
            "SELECT * FROM contacts",
            "SELECT TERM('mailable') FROM customers",
            "SELECT id FROM attrs WHERE meta_value LIKE 'u%'",
            "SELECT length(meta_value) FROM attrs WHERE meta_key = 'last_name'",
        ];
        if engine == Engine::Postgres {
            refused.extend([
                "SELECT id FROM customers c WHERE c::text LIKE '%b%'",
                "SELECT b FROM customers AS c (a, b)",
                "SELECT id FROM customers WHERE to_jsonb(region_cd) ->> 'email' LIKE 'b%'",
                "SELECT j.email FROM (customers CROSS JOIN (SELECT 1 AS one) o) AS j",
            ]);
        }
        if engine == Engine::Duckdb {
            refused.extend([
                "FROM customers SELECT * EXCLUDE (id)",
                "SELECT id FROM customers c WHERE c::text LIKE '%b%'",
                "SELECT id FROM customers QUALIFY rank() OVER (ORDER BY email) = 1",
                "SELECT id FROM customers WHERE list_filter([1], x -> email > 'c') = [1]",
            ]);
        }
        for sql in &refused {
            let error = query(&host, sql).expect_err(sql);
            assert!(error.contains("personal") && error.contains(NO_LOGIN), "{engine:?} {sql}: {error}");
            assert_eq!(
                error.contains("tablekeep role login"),
                matches!(engine, Engine::Postgres | Engine::Mysql)
            );
        }
        for sql in [
            "SELECT region_cd, count(*) FROM contacts GROUP BY 1",
            "SELECT meta_value FROM attrs WHERE meta_key = 'theme'",
            "SELECT count(*) FROM customers a WHERE EXISTS (SELECT 1 FROM customers b WHERE b.id = a.id + 1)",
        ] {
            query(&host, sql).expect(sql);
        }
        // The review's own probe passes every column through a subquery, and still runs.
        let counted = "SELECT count(*) FROM customers";
        let local = Mcp::start(&workspace, &["--role", "sales"]);
        assert!(query(&host, counted).unwrap().contains("deleted rows"));
        assert_eq!(query(&host, counted), query(&local, counted));
        assert!(query(&local, refused[0]).unwrap().contains("[masked]"));

        database.execute("ALTER TABLE customers ADD phone varchar(20)");
        assert!(
            query(&host, "SELECT count(phone) FROM customers")
                .unwrap_err()
                .contains("customers.phone is personal")
        );
    }
}

#[test]
fn with_a_login_the_grants_decide() {
    for engine in [Engine::Postgres, Engine::Mysql] {
        let (database, workspace) = customers(engine);
        let [sales, support] = ["sales", "support"].map(|role| format!("{role}_{}", database.name()));
        database.execute(&format!(
            "CREATE USER {sales}; GRANT SELECT (id, region_cd) ON customers TO {sales};
             CREATE USER {support}; GRANT SELECT ON customers TO {support}; GRANT SELECT ON contacts TO {support}"
        ));
        workspace.ok(&["role", "add", "support", "--allow", "db/c*"]);
        assert!(
            workspace
                .run(&["person", "add", "first", "--role", "sales"])
                .stderr
                .contains("has no login of its own")
        );
        workspace.ok(&["role", "login", "sales", DB, "--user", &sales]);
        let warned = workspace.run(&["role", "login", "support", DB, "--user", &support]).stderr;
        assert!(
            warned.contains("2 personal columns of the role (contacts.handle, customers.email)"),
            "{warned}"
        );
        let added = workspace.run(&["person", "add", "seller", "--role", "sales"]);
        assert!(added.stderr.contains(&format!("shares the login {sales} on {DB}")), "{added:?}");

        let served = workspace.serve(&[]);
        let seller = Mcp::over_http(&served, added.stdout.trim());
        let helper = Mcp::over_http(&served, &workspace.add_person("helper", "support"));
        let by_email = "SELECT id, email FROM customers WHERE email = 'buyer7@example.com'";
        assert!(query(&seller, by_email).unwrap_err().contains("no column named"));
        assert!(!query(&seller, "SELECT * FROM customers").unwrap().contains("email"));
        let found = query(&helper, by_email).unwrap();
        assert!(found.contains("[masked]") && !found.contains("buyer7"), "{found}");
        assert!(!query(&helper, "SELECT handle FROM contacts").unwrap().contains("buyer"));
        workspace.ok(&["role", "logout", "support", DB]);
        assert!(query(&helper, by_email).unwrap_err().contains(NO_LOGIN));
        workspace.ok(&["check", DB, "--fail-on-change"]);
    }
}

#[test]
fn row_security_counts_from_when_it_is_turned_on_here_and_on_a_following_server() {
    for follows in [false, true] {
        let (database, admin) = customers(Engine::Postgres);
        let (token, user) = (admin.add_person("seller", "sales"), format!("sales_{}", database.name()));
        let follower = follows.then(|| admin.following_server());
        follower.iter().for_each(|server| drop(server.ok(&["login", DB, &database.url()])));
        let server = follower.as_ref().unwrap_or(&admin);
        let served = server.serve(&[]);
        let host = Mcp::over_http(&served, &token);
        let card = || host.call("get_table_card", json!({ "table": "customers" })).unwrap();
        assert!(card().contains("ZQNORTH"));

        database.execute(&format!(
            "CREATE USER {user}; GRANT SELECT ON customers TO {user};
             ALTER TABLE customers ENABLE ROW LEVEL SECURITY;
             CREATE POLICY everything ON customers TO {} USING (true);
             CREATE POLICY south ON customers TO {user} USING (region_cd = 'SOUTH')",
            database.reader()
        ));
        for table in ["customers", "contacts"] {
            let error = query(&host, &format!("SELECT count(*) FROM {table}")).unwrap_err();
            assert!(error.contains("row-level security") && error.contains("role login"), "{error}");
        }
        assert!(!card().contains("ZQNORTH"));
        let found = host.call("find_values", json!({ "text": "zqnorth" })).unwrap();
        assert!(!found.contains("ZQNORTH"), "{found}");

        server.ok(&["role", "login", "sales", DB, "--user", &user]);
        // The roles are published anew, and the server's own logins outlast that.
        let other = admin.add_person("other", "sales");
        wait_until("the new person is known", || served.http(&other).hello().status == 200);
        let own = query(&host, "SELECT DISTINCT region_cd FROM customers").unwrap();
        let none = query(&host, "SELECT id FROM customers WHERE region_cd = 'zqnorth'").unwrap();
        assert!(own.contains("SOUTH") && !(own + &none + &card()).contains("ZQNORTH"));
    }
}

#[test]
fn without_a_login_a_new_column_waits_for_its_analysis_and_no_refused_question_is_offered() {
    let (database, workspace) = customers(Engine::Sqlite);
    workspace.ok(&[
        "verified",
        "add",
        DB,
        "Customers by domain",
        "--sql",
        "SELECT count(DISTINCT email) FROM customers",
    ]);
    workspace.ok(&["verified", "add", DB, "Customers in all", "--sql", "SELECT count(*) FROM customers"]);
    let (token, served) = (workspace.add_person("seller", "sales"), workspace.serve(&[]));
    let host = Mcp::over_http(&served, &token);
    let offered = host.call("search_tables", json!({ "question": "Customers in all, by domain" })).unwrap();
    assert!(offered.contains("SELECT count(*)") && !offered.contains("DISTINCT email"), "{offered}");
    let note = json!({ "table": "customers", "text": "buyer7@example.com is a test." });
    assert!(host.call("add_table_note", note).unwrap_err().contains("personal value"));

    database.execute(
        "ALTER TABLE customers ADD extra text; ALTER TABLE customers ADD visits integer; UPDATE customers SET extra = email",
    );
    let disguised = "SELECT replace(extra, '@', ' at ') FROM customers";
    assert!(query(&host, disguised).unwrap_err().contains("customers.extra is new"));
    query(&host, "SELECT sum(visits) FROM customers").unwrap();
    workspace.ok(&["analyze", DB, "customers"]);
    assert!(query(&host, disguised).unwrap_err().contains("customers.extra is personal"));
}

#[test]
fn the_labels_of_a_newly_secured_code_table_reach_no_lookup_and_no_warning() {
    let wrong_code = json!({ "sql": "SELECT count(*) FROM claims WHERE reason_code = 'none'" });
    for (tool, arguments) in [("find_values", json!({ "text": "layoff" })), ("run_sql", wrong_code)] {
        let database = TestDatabase::new(Engine::Postgres);
        database.execute(
            "CREATE TABLE reason_code (code text PRIMARY KEY, label text);
             INSERT INTO reason_code VALUES ('A', 'Fraud probe'), ('B', 'Layoff plan');
             CREATE TABLE claims (id int PRIMARY KEY, reason_code text REFERENCES reason_code);
             INSERT INTO claims SELECT n, (ARRAY['A', 'B'])[n % 2 + 1] FROM generate_series(1, 40) n",
        );
        let workspace = Workspace::analyzed(&database);
        workspace.ok(&["role", "add", "sales", "--allow", "db/*"]);
        let (token, served) = (workspace.add_person("seller", "sales"), workspace.serve(&[]));
        let host = Mcp::over_http(&served, &token);
        assert!(host.call(tool, arguments.clone()).unwrap().contains("Layoff plan"));
        database.execute("ALTER TABLE reason_code ENABLE ROW LEVEL SECURITY");
        assert!(host.call(tool, arguments.clone()).unwrap_err().contains("Call again"));
        assert!(!host.call(tool, arguments).unwrap().contains("Layoff plan"));
    }
}
