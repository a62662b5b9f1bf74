use serde_json::{Value, json};
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::{rows, shop};
use tablekeep_tests::on_each_engine;
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::{DB, Workspace, column};

on_each_engine!(
    a_deprecation_follows_the_renames_of_both_tables,
    unused_copies_are_suggested_and_never_applied_unasked
);

fn deprecate(workspace: &Workspace, table: &str, other: &str) {
    workspace.ok(&["edit", DB, table, "--deprecated", "yes", "--use-instead", other]);
}

fn deprecation(table: &Value) -> Value {
    json!([table["deprecated"], table["use_instead"]["table"]])
}

/// All that a model is told of `items`.
fn told(workspace: &Workspace, flags: &[&str]) -> String {
    let commands: [&[&str]; 3] = [
        &["tool", "card", DB, "items", "--json"],
        &["tool", "tables", DB],
        &["tool", "sql", DB, "SELECT count(*) FROM items", "--json"],
    ];
    commands.map(|command| workspace.ok(&[command, flags].concat())).concat()
}

#[test]
fn a_deprecated_table_says_so_everywhere_until_that_is_taken_back() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    workspace.ok(&["edit", DB, "items", "--description", "Parcels"]);
    let found = || {
        column(
            &workspace.json(&["tool", "search", DB, "weight of items in parcels, by order"])["tables"],
            "table",
        )
    };
    assert_eq!(found()[0], "items");
    deprecate(&workspace, "items", "ORDERS");
    assert!(found().len() > 1 && found().pop().unwrap() == "items", "{:?}", found());
    workspace.ok(&["analyze", DB, "--all", "--fresh"]);
    let card = workspace.ok(&["tool", "card", DB, "items"]);
    assert!(
        card.contains("This table is deprecated, use orders instead.") && card.contains("Parcels"),
        "{card}"
    );
    assert!(workspace.ok(&["tables", DB]).contains("deprecated, use orders instead"));
    let query = |sql| workspace.json(&["tool", "sql", DB, sql]);
    let result = query("SELECT count(*) FROM orders WHERE id IN (SELECT id FROM items)");
    assert_eq!(column(&result["findings"], "kind"), ["deprecated_table"]);
    assert!(result["warnings"][0].as_str().unwrap().starts_with("items is deprecated. Use orders instead"));
    assert_eq!(query("SELECT count(*) FROM orders")["findings"], json!([]));

    let backup = workspace.scratch("backup").display().to_string();
    workspace.ok(&["backup", &backup]);
    workspace.ok(&["edit", DB, "items", "--deprecated", "no"]);
    assert_eq!(query("SELECT count(*) FROM items")["findings"], json!([]));
    let audit = workspace.json(&["audit"]);
    assert_eq!(column(&audit, "action"), ["keep", "deprecate"]);
    assert_eq!(column(&audit, "subject"), ["db/items", "db/items → orders"]);
    workspace.ok(&["restore", &backup, "--yes"]);
    workspace.ok(&["reset", DB, "items", "--yes"]);
    assert_eq!(deprecation(&workspace.table("items")), json!([true, "orders"]));
}

#[test]
fn a_replacement_that_leads_nowhere_is_refused() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    deprecate(&workspace, "items", "orders");
    deprecate(&workspace, "orders", "payroll");
    for (deprecated, other, why) in [
        ("yes", "payroll", "cannot replace itself"),
        ("yes", "items", "leads back by way of orders, payroll"),
        ("yes", "nothing", "no table named"),
        ("no", "orders", "Only a deprecated table"),
    ] {
        let refusal =
            workspace.fails(&["edit", DB, "payroll", "--deprecated", deprecated, "--use-instead", other]);
        assert!(refusal.contains(why), "{refusal}");
    }
    assert_eq!(workspace.run(&["edit", DB, "payroll", "--use-instead", "orders"]).code, Some(2));
    assert_eq!(deprecation(&workspace.table("payroll")), json!([false, null]));
    assert_eq!(deprecation(&workspace.json(&["tool", "card", DB, "items"])), json!([true, "payroll"]));
}

#[test]
fn the_replacement_is_named_only_to_those_who_can_use_it() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    deprecate(&workspace, "items", "payroll");
    let (narrow, wide) = (workspace.follower_as("narrow", "items"), workspace.follower_as("wide", "*"));
    for follower in [&narrow, &wide] {
        follower.ok(&["login", DB, &database.url()]);
    }
    for text in [told(&workspace, &["--role", "narrow"]), told(&narrow, &[])] {
        assert!(text.contains("deprecated_table") && !text.contains("payroll"), "{text}");
    }
    assert!(narrow.files_holding("payroll").is_empty());
    assert!(told(&wide, &[]).contains("Use payroll instead"));
    assert!(wide.fails(&["edit", DB, "items", "--deprecated", "no"]).contains("administrator"));
    workspace.ok(&["reset", DB, "payroll", "--yes"]);
    for text in [told(&workspace, &[]), told(&wide, &[])] {
        assert!(text.contains("deprecated_table") && !text.contains("payroll"), "{text}");
    }
}

fn a_deprecation_follows_the_renames_of_both_tables(engine: Engine) {
    let database = shop(engine);
    let workspace = Workspace::analyzed(&database);
    deprecate(&workspace, "items", "orders");
    let rename = |from: &str, to: &str| {
        database.execute(&format!("ALTER TABLE {from} RENAME TO {to}"));
        workspace.ok(&["check", DB]);
        if engine != Engine::Postgres {
            workspace.ok(&["rename", "accept", DB, from, to]);
        }
    };
    rename("orders", "sales");
    assert_eq!(deprecation(&workspace.table("items")), json!([true, "sales"]));
    rename("items", "goods");
    assert_eq!(deprecation(&workspace.table("goods")), json!([true, "sales"]));
    database.execute("DROP TABLE goods");
    rename("sales", "goods");
    assert_eq!(deprecation(&workspace.table("goods")), json!([false, null]), "the replacement took the name");
}

fn unused_copies_are_suggested_and_never_applied_unasked(engine: Engine) {
    let database = TestDatabase::new(engine);
    let create = |table: &str, months: std::ops::RangeInclusive<usize>| {
        let (skipped, count) = ((months.start() - 1) * 20, months.count() * 20);
        let row = |n: usize| {
            let n = n + skipped - 1;
            format!("{n}, '2024-{:02}-{:02}', {}", n / 20 + 1, n % 20 + 1, n * 7 % 50)
        };
        database.execute(&format!(
            "CREATE TABLE {table} (id integer PRIMARY KEY, made_on date, amt integer);
             INSERT INTO {table} VALUES {}",
            rows(count, row)
        ));
    };
    for (table, months) in [
        ("orders", 1..=6),
        ("orders_bak2", 1..=2),
        ("orders_20240430", 1..=4),
        ("copy_of_orders", 1..=6),
        ("orders_copy", 1..=5),
        ("events", 1..=3),
        ("events_2024_01", 1..=1),
        ("events_2024_02", 2..=2),
        ("events_20240101", 1..=1),
        ("events_20240201", 2..=2),
        ("claims", 4..=6),
        ("claims_old", 1..=3),
        ("visits", 1..=2),
        ("visits_tmp", 1..=6),
        ("lonely_bak", 1..=2),
    ] {
        create(table, months);
    }
    database.execute("CREATE TABLE visits_copy (shelf integer, barcode varchar(20))");
    let workspace = Workspace::analyzed(&database);
    database.execute("INSERT INTO orders_copy VALUES (500, '2024-06-01', 1)");
    workspace.ok(&["check", DB]);
    let suggested = || column(&workspace.json(&["deprecation", "list", DB]), "table");
    assert_eq!(suggested(), ["copy_of_orders", "orders_20240430", "orders_bak2"]);
    assert!(workspace.run(&["tables", DB]).stderr.contains("Possibly unused copies"));
    assert!(!workspace.ok(&["tables", DB]).contains("deprecated"));

    assert!(
        workspace
            .fails(&["deprecation", "accept", DB, "orders_bak2", "claims_old"])
            .contains("not suggested")
    );
    workspace.ok(&["deprecation", "accept", DB, "orders_bak2"]);
    workspace.ok(&["deprecation", "dismiss", DB, "copy_of_orders"]);
    workspace.ok(&["analyze", DB, "--all", "--fresh"]);
    assert_eq!(suggested(), ["orders_20240430"]);
    assert_eq!(deprecation(&workspace.table("orders_bak2")), json!([true, "orders"]));
    assert_eq!(deprecation(&workspace.table("copy_of_orders")), json!([false, null]));
}
