use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::on_each_engine;
use tablekeep_tests::workspace::{DB, Workspace};

use crate::{TOTAL, checked, doubted, examples, row, shop};

on_each_engine!(and_warehouses: a_changed_old_row_trips_the_pin_until_the_new_figure_is_accepted);

fn pin(workspace: &Workspace, question: &str, sql: &str) {
    workspace.ok(&["verified", "add", DB, question, "--sql", sql, "--pin"]);
}

fn reason(workspace: &Workspace, question: &str) -> String {
    row(workspace, question)["reason"].as_str().unwrap_or_default().to_owned()
}

fn a_changed_old_row_trips_the_pin_until_the_new_figure_is_accepted(engine: Engine) {
    let (database, workspace) = shop(engine);
    pin(&workspace, "total", TOTAL);
    database.execute("INSERT INTO orders VALUES (900, 5, 'A', 'later')");
    assert_eq!(checked(&workspace), "|");
    let set = |amount: u32| database.execute(&format!("UPDATE orders SET amt = {amount} WHERE id = 1"));
    set(38);
    assert_eq!(checked(&workspace), "| total");
    assert_eq!(reason(&workspace, "total"), "Its pinned result moved: total was 186850 and is now 186851.");
    assert!(workspace.ok(&["check", DB]).contains("total was 186850 and is now 186851"));
    assert!(examples(&workspace, "total", &[]).is_empty());
    set(37);
    assert_eq!(checked(&workspace), "|");

    set(39);
    workspace.fails(&["verified", "approve", DB, "total"]);
    assert!(reason(&workspace, "total").ends_with("is now 186852."), "nobody had seen that figure");
    workspace.ok(&["verified", "edit", DB, "total", "--question", "sum"]);
    assert_eq!(doubted(&workspace), "| sum", "a new wording accepts no figure");
    workspace.ok(&["verified", "approve", DB, "sum"]);
    assert_eq!(checked(&workspace), "|");
    assert_eq!(row(&workspace, "sum")["pin"]["rows"].to_string().replace('"', ""), "[[186852]]");
}

#[test]
fn a_background_check_sees_a_write_under_a_view_and_names_the_row() {
    let (database, workspace) = shop(Engine::Sqlite);
    database.execute("CREATE VIEW early AS SELECT status_code AS state, amt FROM orders WHERE id <= 6");
    workspace.ok(&["analyze", DB, "--needing-action"]);
    pin(&workspace, "by state", "SELECT state, sum(amt) AS total FROM early GROUP BY 1");
    database.execute("UPDATE orders SET amt = 100 WHERE id = 3; DELETE FROM orders WHERE id IN (1, 4)");
    workspace.ok(&["check", DB, "--quick"]);
    let reason = reason(&workspace, "by state");
    assert!(
        reason.ends_with("moved: total for A was 333 and is now 322; the row (C, 185) is gone."),
        "{reason}"
    );
}

#[test]
fn a_pin_is_refused_over_the_clock_personal_columns_and_row_security() {
    let (database, workspace) = shop(Engine::Postgres);
    database.execute(
        "CREATE TABLE days (day date, n integer); INSERT INTO days VALUES ('2020-01-01', 1);
         CREATE VIEW lately AS SELECT n FROM days WHERE day > now() - interval '9 days';
         CREATE VIEW pay AS SELECT salary FROM payroll;
         ALTER TABLE payroll ENABLE ROW LEVEL SECURITY; CREATE POLICY everyone ON payroll USING (true)",
    );
    workspace.ok(&["analyze", DB, "--all"]);
    for (sql, why) in [
        ("SELECT sum(n) FROM days WHERE day < CURRENT_DATE", "the clock"),
        ("SELECT sum(n) FROM days WHERE day < 'today'", "the clock"),
        ("SELECT max(age(day)) FROM days", "the clock"),
        ("SELECT sum(n) FROM lately", "the clock"),
        ("SELECT * FROM customers", "personal"),
        ("SELECT count(*) FROM customers WHERE email LIKE 'b%'", "personal"),
        ("SELECT count(*) FROM payroll", "row-level security"),
        ("SELECT count(*) FROM pay", "row-level security"),
        ("SELECT a.id FROM orders a, items b", "too long"),
    ] {
        let refusal = workspace.fails(&["verified", "add", DB, "q", "--sql", sql, "--pin"]);
        assert!(refusal.contains("cannot be pinned") && refusal.contains(why), "{sql}: {refusal}");
    }
    assert_eq!(workspace.json(&["verified", "list", DB]), json!([]));
    pin(&workspace, "ages", "SELECT max(age(DATE '2021-01-01', day)) FROM days");
    pin(&workspace, "tiers", "SELECT tier_cd, count(*) FROM customers GROUP BY 1");

    pin(&workspace, "total", TOTAL);
    database.execute(
        "ALTER TABLE orders ENABLE ROW LEVEL SECURITY; CREATE POLICY everyone ON orders USING (true)",
    );
    assert_eq!(checked(&workspace), "| total");
    assert!(workspace.files_holding("186850").is_empty());
}

#[test]
fn figures_reach_no_follower_and_go_with_an_erasure() {
    let (_database, workspace) = shop(Engine::Sqlite);
    pin(&workspace, "total", TOTAL);
    let follower = workspace.follower_as("sales", "orders");
    assert_eq!(examples(&follower, "total", &[]), ["total"]);
    assert!(follower.files_holding("186850").is_empty());

    workspace.ok(&["reset", DB, "orders", "--yes"]);
    assert!(workspace.files_holding("186850").is_empty());
    workspace.ok(&["analyze", DB, "orders"]);
    assert!(reason(&workspace, "total").contains("was erased"), "the guard does not lapse in silence");
    workspace.ok(&["verified", "approve", DB, "total"]);
    workspace.ok(&["edit", DB, "orders", "amt", "--personal", "yes"]);
    assert!(workspace.files_holding("186850").is_empty());
    workspace.fails(&["verified", "approve", DB, "total"]);
    workspace.ok(&["verified", "edit", DB, "total", "--unpin"]);
    assert_eq!(doubted(&workspace), "|");
}

#[test]
fn what_would_move_by_chance_is_not_pinned() {
    let (_database, workspace) = shop(Engine::Sqlite);
    for (sql, why) in [
        ("SELECT id FROM customers ORDER BY tier_cd LIMIT 3", "rows that tie"),
        ("SELECT id FROM customers LIMIT 3", "rows that tie"),
        ("SELECT id FROM customers ORDER BY random() LIMIT 1", "through random"),
        ("SELECT group_concat(tier_cd) FROM customers", "through group_concat"),
    ] {
        let refusal = workspace.fails(&["verified", "add", DB, "some", "--sql", sql, "--pin"]);
        assert!(refusal.contains(why), "{sql}: {refusal}");
    }
    pin(&workspace, "first", "SELECT id FROM customers ORDER BY tier_cd, id LIMIT 3");
    pin(&workspace, "tier", "SELECT tier_cd FROM customers ORDER BY tier_cd LIMIT 1");
}
