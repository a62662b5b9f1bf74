//! Views whose query changes, and views that are only written another way.

use tablekeep_domain::Engine;
use tablekeep_sql::{is_same_view, view_diff};
use tablekeep_tests::fixtures::rows;
use tablekeep_tests::on_each_engine;
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::{DB, Workspace};

on_each_engine!(a_new_filter_marks_a_view_and_only_the_owner_sees_it, a_rename_under_a_view_is_no_change);

const PAID: &str = "SELECT id, amt FROM orders WHERE status IN ('paid', 'sent') AND amt > 0";

fn orders(engine: Engine) -> TestDatabase {
    let database = TestDatabase::new(engine);
    database.execute(&format!(
        "CREATE TABLE orders (id integer PRIMARY KEY, amt integer, tax integer, status varchar(30));
         INSERT INTO orders VALUES {}; CREATE TABLE zqblocked (id integer); CREATE VIEW paid AS {PAID}",
        rows(60, |n| format!("{n}, {}, {n}, '{}'", n * 7, ["paid", "sent", "void"][n % 3]))
    ));
    if engine == Engine::Mysql {
        database.execute(&format!("GRANT SHOW VIEW ON {}.* TO {}", database.name(), database.reader()));
    }
    database
}

fn redefine(database: &TestDatabase, query: &str) {
    database.execute(&match database.engine() {
        Engine::Sqlite => format!("DROP VIEW paid; CREATE VIEW paid AS {query}"),
        _ => format!("CREATE OR REPLACE VIEW paid AS {query}"),
    });
}

fn a_new_filter_marks_a_view_and_only_the_owner_sees_it(engine: Engine) {
    let database = orders(engine);
    let workspace = Workspace::analyzed(&database);
    let summary = || workspace.summary_after_quick_check("paid");
    redefine(
        &database,
        "select o.id,\n o.amt /* gross */ from orders o\n where (status in ('paid','sent')) and (o.amt>0)",
    );
    assert_eq!(summary(), "");

    let narrower = format!("{PAID} AND status <> 'zq@example.com' AND id NOT IN (SELECT id FROM zqblocked)");
    redefine(&database, &narrower);
    assert_eq!(summary(), "view redefined");
    let change = &workspace.table("paid")["changes"][0];
    let diff = change["diff"].as_str().unwrap();
    assert_eq!(change["kind"], "view_redefined");
    assert!(diff.lines().any(|line| line.starts_with("+ ") && line.contains("zqblocked")), "{diff}");
    assert!(diff.contains("'[email address]'"), "{diff}");
    for command in [&["check", DB][..], &["card", DB, "paid"], &["changes", DB, "--diff"]] {
        assert!(diff.lines().all(|line| workspace.ok(command).contains(line)), "{command:?}");
    }
    for tool in
        [&["card", DB, "paid"][..], &["search", DB, "paid"], &["sql", DB, "SELECT count(*) FROM paid"]]
    {
        let told = workspace.ok(&[&["tool"], tool, &["--json"]].concat());
        assert!(
            told.contains("view redefined") && !told.contains("FROM zq") && !told.contains("diff"),
            "{told}"
        );
    }
    let analyst = workspace.follower_as("sales", "paid");
    assert_eq!(analyst.table("paid")["change_summary"], "view redefined");
    assert!(analyst.files_holding("zqblocked").is_empty());

    redefine(&database, PAID);
    assert_eq!(summary(), "");
    redefine(&database, &PAID.replace("amt FROM", "tax AS amt FROM"));
    assert_eq!(summary(), "view redefined");
    workspace.ok(&["analyze", DB, "--needing-action"]);
    assert_eq!(summary(), "");
    redefine(&database, PAID);
    assert_eq!(summary(), "view redefined");
}

fn a_rename_under_a_view_is_no_change(engine: Engine) {
    let database = orders(engine);
    let workspace = Workspace::analyzed(&database);
    let renamed = PAID.replace("status", "state");
    database.execute("ALTER TABLE orders RENAME COLUMN status TO state");
    if engine != Engine::Mysql {
        assert_eq!(workspace.summary_after_quick_check("paid"), "");
    }
    redefine(&database, &renamed);
    assert_eq!(workspace.summary_after_quick_check("paid"), "");
    workspace.ok(&["analyze", DB, "orders"]);
    database.execute("ALTER TABLE orders RENAME TO sales");
    redefine(&database, &renamed.replace("orders", "sales"));
    assert_eq!(workspace.summary_after_quick_check("paid"), "");
}

#[test]
fn a_definition_that_was_hidden_is_adopted_when_it_can_be_read() {
    let database = orders(Engine::Mysql);
    let show = |verb: &str, to: &str| {
        database.execute(&format!("{verb} SHOW VIEW ON {}.* {to} {}", database.name(), database.reader()));
    };
    show("REVOKE", "FROM");
    let workspace = Workspace::analyzed(&database);
    show("GRANT", "TO");
    assert_eq!(workspace.summary_after_quick_check("paid"), "");
    redefine(&database, &PAID.replace("> 0", "> 9"));
    assert_eq!(workspace.summary_after_quick_check("paid"), "view redefined");
    show("REVOKE", "FROM");
    assert_eq!(workspace.summary_after_quick_check("paid"), "view redefined");
}

#[test]
fn only_another_query_is_another_view() {
    let [postgres, sqlite] = [Engine::Postgres, Engine::Sqlite].map(tablekeep_sources::dialect);
    for (dialect, before, after, is_same) in [
        (
            sqlite,
            "CREATE VIEW v AS SELECT a FROM t WHERE b != 1",
            r#"create view "v" as select [A] from `t` where b<>1;"#,
            true,
        ),
        (
            sqlite,
            "SELECT x.a FROM t x JOIN u y ON x.a = y.a",
            "SELECT t.a a FROM t INNER JOIN u ON (t.a = u.a)",
            true,
        ),
        (
            sqlite,
            "SELECT x.a FROM t x JOIN u y ON x.a = y.a",
            "SELECT y.a FROM t x JOIN u y ON x.a = y.a",
            false,
        ),
        (sqlite, "SELECT x.a FROM t x JOIN u y USING (k)", "SELECT x.a FROM u x JOIN t y USING (k)", false),
        (sqlite, "SELECT a FROM t JOIN u USING (k)", "SELECT a FROM t LEFT JOIN u USING (k)", false),
        (sqlite, "SELECT a FROM t WHERE b OR c AND d", "SELECT a FROM t WHERE (b OR c) AND d", false),
        (sqlite, "SELECT a - b - c n FROM t", "SELECT a - (b - c) n FROM t", false),
        (sqlite, "SELECT a FROM t WHERE b = 'paid'", "SELECT a FROM t WHERE b = 'PAID'", false),
        (sqlite, "SELECT a FROM t WHERE b = 'a b'", "SELECT a FROM t WHERE b = 'a  b'", false),
        (sqlite, r#"SELECT a FROM t WHERE b = "paid""#, r#"SELECT a FROM t WHERE b = "PAID""#, false),
        (sqlite, "SELECT a FROM t UNION SELECT a FROM u", "SELECT a FROM t UNION ALL SELECT a FROM u", false),
        (sqlite, "SELECT a FROM t INDEXED BY i WHERE ?? 1", "select a\nfrom t indexed by i where ?? 1", true),
        (postgres, "SELECT o.a FROM s.o", "SELECT a FROM s.o", true),
        (postgres, "SELECT o.a FROM s.o", "SELECT o.a FROM old.o", false),
        (postgres, r#"SELECT "A" AS n FROM o"#, "SELECT a AS n FROM o", false),
        (postgres, "SELECT 1 WHERE a::text < b::text", "SELECT 1 WHERE a < b", false),
        (
            postgres,
            "SELECT 1 WHERE ((s)::text = ANY ((ARRAY['A'::character varying])::text[]))",
            "SELECT 1 WHERE ((s)::text = ANY (ARRAY[('A'::character varying)::text]))",
            true,
        ),
    ] {
        assert_eq!(is_same_view(before, after, dialect, &[]), is_same, "{before}\n{after}");
        assert!(is_same || view_diff(before, after, dialect, str::to_owned).contains("+ "), "{before}");
    }
    assert_eq!(
        view_diff(
            "CREATE VIEW v AS SELECT a, b, c, coalesce(d, 0) FROM t WHERE e = 1 AND f = 2",
            "select a, b, c, COALESCE(d, 0)\nfrom t where e = 1 and f = 3",
            sqlite,
            str::to_owned
        ),
        "  …\n  from t\n  where e = 1\n- AND f = 2\n+ and f = 3"
    );
}
