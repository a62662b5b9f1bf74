use tablekeep_domain::Engine;
use tablekeep_sources::dialect;
use tablekeep_tests::fixtures::fill_shop;
use tablekeep_tests::on_each_engine;
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::{DB, column};

use crate::{TOTAL, WEIGHT, add, checked, doubted, examples, row, shop};

on_each_engine!(and_warehouses: a_lost_column_breaks_its_questions_until_they_are_mended, a_new_code_asks_for_one_approval);

fn a_lost_column_breaks_its_questions_until_they_are_mended(engine: Engine) {
    let (database, workspace) = shop(engine);
    add(&workspace, "total", TOTAL);
    add(&workspace, "largest", "SELECT max(amt) FROM (SELECT * FROM orders) AS o");
    add(&workspace, "count", "SELECT count(*) AS amt FROM (SELECT * FROM orders) AS o");
    add(&workspace, "weight", WEIGHT);
    assert_eq!(examples(&workspace, "total", &[]), ["total"]);
    database.execute("ALTER TABLE orders RENAME COLUMN amt TO amount");
    assert_eq!(checked(&workspace), "total, largest |");
    assert!(row(&workspace, "total")["reason"].as_str().unwrap().starts_with("It uses orders.amt, which "));
    assert!(examples(&workspace, "total", &[]).is_empty());
    workspace.fails(&["verified", "approve", DB, "total"]);

    workspace.ok(&["reset", DB, "orders", "--yes"]);
    workspace.ok(&["analyze", DB, "orders"]);
    assert_eq!(checked(&workspace), "total, largest |", "a new card mends no query");
    workspace.ok(&["verified", "edit", DB, "total", "--sql", &TOTAL.replace("amt", "amount")]);
    assert_eq!(checked(&workspace), "largest |");
    database.revoke("items");
    assert_eq!(checked(&workspace), "largest, weight |");
    database.grant("items");
    assert_eq!(checked(&workspace), "largest |");
    assert_eq!(examples(&workspace, "weight", &[]), ["weight"]);
}

fn a_new_code_asks_for_one_approval(engine: Engine) {
    let (database, workspace) = shop(engine);
    let status = dialect(engine).quote("STATUS_CODE");
    let filtered = |condition: &str| format!("SELECT sum(amt) FROM orders WHERE {status} {condition}");
    add(&workspace, "kept", &filtered("<> 'C'"));
    add(&workspace, "shipped", &filtered("= 'S'"));
    add(&workspace, "foreseen", &filtered("NOT IN ('C', 'R', 'X')"));
    add(&workspace, "each", &format!("SELECT {status}, count(*) FROM orders GROUP BY 1"));
    database.execute("INSERT INTO orders VALUES (900, 5, 'R', 'back')");
    assert_eq!(checked(&workspace), "| kept, shipped");
    assert!(examples(&workspace, "kept", &[]).is_empty());
    workspace.ok(&["verified", "approve", DB, "shipped"]);
    assert_eq!(checked(&workspace), "| kept");
    workspace.ok(&["analyze", DB, "orders"]);
    assert_eq!(checked(&workspace), "| kept", "an analysis approves nothing");
    workspace.ok(&["verified", "approve", DB, "kept"]);

    database.execute("INSERT INTO orders VALUES (901, 5, 'X', 'odd')");
    workspace.ok(&["analyze", DB, "orders"]);
    assert_eq!(doubted(&workspace), "| kept, shipped", "the analysis met the code before any check");
}

#[test]
fn a_change_that_is_undone_and_a_signal_that_ends_leave_no_doubt() {
    let (database, workspace) = shop(Engine::Postgres);
    add(&workspace, "total", TOTAL);
    add(&workspace, "count", "SELECT count(*) FROM orders");
    database.execute("ALTER TABLE orders ALTER COLUMN amt TYPE numeric(12, 2)");
    assert_eq!(checked(&workspace), "| total");
    database.execute("ALTER TABLE orders ALTER COLUMN amt TYPE integer");
    assert_eq!(checked(&workspace), "|");
    database.execute("UPDATE orders SET amt = NULL");
    assert_eq!(checked(&workspace), "| total");
    assert_eq!(row(&workspace, "total")["reason"], "It uses orders.amt, which is no longer filled.");
    workspace.ok(&["signal", "accept", DB, "orders", "column_emptied"]);
    assert_eq!(doubted(&workspace), "|");
}

#[test]
fn an_edited_definition_reaches_the_questions_that_mention_or_call_it() {
    let (database, workspace) = shop(Engine::Sqlite);
    workspace.ok(&[
        "glossary",
        "add",
        "sales",
        "--definition=All.",
        "--formula=sum(amt)",
        "--link=db/orders",
    ]);
    workspace.ok(&[
        "glossary",
        "add",
        "basket",
        "--definition=Mean.",
        "--formula=TERM('sales') / count(*)",
        "--link=db/orders",
    ]);
    add(&workspace, "our sales", "SELECT sum(amt) FROM orders");
    add(&workspace, "mean", "SELECT TERM('basket') FROM orders");
    add(&workspace, "weight", WEIGHT);
    workspace.ok(&["glossary", "edit", "sales", "--synonym=takings", "--owner=Finance"]);
    assert_eq!(doubted(&workspace), "|");
    workspace.ok(&["glossary", "edit", "sales", "--definition=All, before tax."]);
    assert_eq!(doubted(&workspace), "| our sales, mean");
    assert!(examples(&workspace, "our sales", &[]).is_empty());
    workspace.ok(&["verified", "approve", DB, "our sales", "mean"]);

    database.execute("ALTER TABLE orders RENAME COLUMN amt TO net");
    assert_eq!(checked(&workspace), "our sales, mean |");
    workspace.ok(&["glossary", "edit", "sales", "--formula=sum(net)"]);
    assert_eq!(checked(&workspace), "our sales | mean");
    workspace.ok(&["glossary", "remove", "basket"]);
    assert_eq!(checked(&workspace), "our sales, mean |");
}

#[test]
fn a_deprecated_or_renamed_table_is_named() {
    let (database, workspace) = shop(Engine::Postgres);
    add(&workspace, "total", TOTAL);
    add(&workspace, "weight", WEIGHT);
    workspace.ok(&["edit", DB, "orders", "--deprecated", "yes"]);
    assert_eq!(row(&workspace, "total")["reason"], "It reads orders, which is deprecated.");
    assert!(examples(&workspace, "total", &[]).is_empty());
    workspace.ok(&["verified", "approve", DB, "total"]);
    database.execute("ALTER TABLE items RENAME TO goods");
    assert_eq!(checked(&workspace), "weight |");
    assert!(
        row(&workspace, "weight")["reason"].as_str().unwrap().ends_with("That table is now public.goods.")
    );
    workspace.ok(&["cleanup", DB, "--yes"]);
    assert_eq!(checked(&workspace), "weight |");
}

#[test]
fn a_change_reaches_a_question_through_a_view() {
    let (database, workspace) = shop(Engine::Sqlite);
    database.execute("CREATE VIEW kept AS SELECT id, amt FROM orders WHERE status_code IN ('A', 'S')");
    workspace.ok(&["analyze", DB, "--needing-action"]);
    add(&workspace, "kept", "SELECT sum(amt) FROM kept");
    database.execute("INSERT INTO orders VALUES (900, 5, 'R', 'back')");
    workspace.ok(&["analyze", DB, "--all"]);
    assert_eq!(checked(&workspace), "| kept");
}

#[test]
fn staging_fails_on_a_question_that_it_would_break() {
    let ((_production, workspace), staging) = (shop(Engine::Sqlite), TestDatabase::new(Engine::Sqlite));
    add(&workspace, "total", TOTAL);
    add(&workspace, "weight", WEIGHT);
    fill_shop(&staging);
    let against = ["check", DB, "--against", &staging.url(), "--fail-on-break"];
    workspace.ok(&against);
    staging.execute("ALTER TABLE orders DROP COLUMN amt");
    let ran = workspace.run(&[&against[..], &["--json"]].concat());
    assert_eq!((ran.code, column(&ran.json()["broken"], "name")), (Some(3), vec!["total".to_owned()]));
    assert!(workspace.run(&against).stdout.contains("Breaks the question \"total\". It uses orders.amt"));
    assert_eq!(doubted(&workspace), "|");
}

#[test]
fn a_change_behind_an_erased_card_or_a_new_time_zone_is_not_missed() {
    let (database, workspace) = shop(Engine::Postgres);
    database
        .execute("CREATE TABLE visits (at timestamptz); INSERT INTO visits VALUES ('2025-01-31 20:00+00')");
    workspace.ok(&["check", DB]);
    workspace.ok(&["analyze", DB, "visits"]);
    add(&workspace, "plain", "SELECT count(*) FROM customers WHERE tier_cd <> 'GOLD'");
    add(&workspace, "all", "SELECT count(id) FROM customers");
    add(&workspace, "weight", WEIGHT);
    add(&workspace, "january", "SELECT count(*) FROM visits WHERE at < '2025-02-01'");
    let read_anew = || {
        workspace.ok(&["reset", DB, "customers", "items", "--yes"]);
        workspace.ok(&["analyze", DB, "customers", "items"]);
        doubted(&workspace)
    };
    assert_eq!(read_anew(), "|");
    database.execute(
        "UPDATE customers SET tier_cd = 'STAFF' WHERE id < 9; ALTER TABLE items ALTER weight TYPE text",
    );
    assert_eq!(read_anew(), "| plain, weight");
    assert_eq!(read_anew(), "| plain, weight");
    workspace.ok(&["connection", "edit", DB, "--time-zone", "Pacific/Auckland"]);
    assert_eq!(checked(&workspace), "| plain, weight, january");
}
