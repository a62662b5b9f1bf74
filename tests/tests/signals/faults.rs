//! Each fault, planted right after the first analysis.

use tablekeep_domain::Engine;
use tablekeep_tests::on_each_engine;
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::{DB, Workspace, column};

use crate::support::*;

on_each_engine!(
    each_fault_is_signalled_at_once_and_until_it_is_mended,
    an_accepted_state_is_the_usual_one,
    a_second_load_shows_under_a_key_of_date_and_id,
    a_stopped_load_shows_though_nothing_writes,
    a_table_over_the_scan_budget_has_signals_too,
);

#[test]
fn duckdb_has_the_same_signals() {
    each_fault_is_signalled_at_once_and_until_it_is_mended(Engine::Duckdb);
    a_table_over_the_scan_budget_has_signals_too(Engine::Duckdb);
}

const TABLES: [&str; 11] = [
    "cents",
    "doubled",
    "doubled_keyless",
    "emptied",
    "filled",
    "nulled",
    "recent",
    "reloaded",
    "sound",
    "thinned",
    "unfilled",
];

const SIGNALS: [(&str, &str); 11] = [
    ("cents", "scale_changed amount"),
    ("doubled", "rows_duplicated"),
    ("doubled_keyless", "rows_duplicated"),
    ("emptied", "rows_lost"),
    ("filled", "column_filled coupon_id"),
    ("nulled", "column_emptied store_id"),
    ("recent", "rows_lost"),
    ("recent", "load_stopped"),
    ("reloaded", "rows_duplicated"),
    ("thinned", "rows_lost"),
    ("unfilled", "column_emptied store_id"),
];

fn faulty(engine: Engine) -> (TestDatabase, Workspace) {
    let database = TestDatabase::new(engine);
    loaded(&database, &TABLES);
    let workspace = Workspace::analyzed(&database);
    let (yesterday, today) = (date(today() - 1), date(today()));
    database.execute(&format!(
        "{} {}
         INSERT INTO doubled SELECT id + 1000000, {CONTENT} FROM doubled;
         INSERT INTO doubled_keyless SELECT * FROM doubled_keyless;
         DELETE FROM emptied;
         UPDATE filled SET coupon_id = store_id WHERE created_at >= '{today}';
         UPDATE nulled SET store_id = NULL;
         DELETE FROM recent WHERE created_at >= '{}';
         INSERT INTO reloaded SELECT id + 1000000, {CONTENT} FROM reloaded WHERE created_at >= '{yesterday}';
         DELETE FROM thinned WHERE id % 4 = 0;
         UPDATE unfilled SET store_id = NULL WHERE created_at >= '{today}'",
        ["filled", "sound", "unfilled"].map(|table| load(table, last(1), 1.0)).concat(),
        load("cents", last(1), 100.0),
        date(*last(61).start()),
    ));
    (database, workspace)
}

fn each_fault_is_signalled_at_once_and_until_it_is_mended(engine: Engine) {
    let (database, workspace) = faulty(engine);
    assert_eq!(checked(&workspace), expected(&SIGNALS));
    assert!(workspace.states().values().all(|state| state == "analyzed"));
    let said = workspace.ok(&["check", DB, "--fail-on-change"]);
    assert!(
        said.contains("The table was emptied: it had 2,400 rows") && !said.contains("No changes"),
        "{said}"
    );
    assert!(said.contains("amount changed scale: recent values are about 100 times larger"), "{said}");
    assert_eq!(workspace.json(&["tables", DB, "--needing-action"]), serde_json::json!([]));

    workspace.ok(&["analyze", DB, "--all"]);
    assert_eq!(signals_in(&workspace.json(&["tables", DB])), expected(&SIGNALS), "an analysis mends nothing");
    assert_eq!(checked(&workspace), expected(&SIGNALS));

    let restore = |table: &str| format!("DELETE FROM {table}; {}", load(table, last(201), 1.0));
    database.execute(&TABLES.map(restore).concat());
    assert_eq!(checked(&workspace), Signals::new());
}

fn an_accepted_state_is_the_usual_one(engine: Engine) {
    let (database, workspace) = faulty(engine);
    workspace.ok(&["check", DB]);
    assert!(
        workspace.fails(&["signal", "accept", DB, "sound", "rows_lost"]).contains("has no rows_lost signal")
    );
    assert!(
        workspace
            .fails(&["signal", "accept", DB, "cents", "scale_changed", "--column", "id"])
            .contains("\"id\"")
    );
    let listed = workspace.json(&["signal", "list", DB]);
    for (table, kind) in column(&listed, "table").iter().zip(column(&listed, "kind")) {
        workspace.ok(&["signal", "accept", DB, table, &kind]);
    }
    assert_eq!(signals_in(&workspace.json(&["tables", DB])), Signals::new());
    let audit = workspace.json(&["audit"]);
    assert_eq!(column(&audit, "action"), ["accept"; SIGNALS.len()]);
    assert!(column(&audit, "subject").iter().any(|subject| subject.ends_with("cents.amount")), "{audit}");
    assert_eq!(checked(&workspace), Signals::new());

    let tomorrow = [today() + 1];
    database.execute(&format!(
        "{} {} UPDATE unfilled SET store_id = NULL WHERE created_at >= '{}'",
        load("cents", tomorrow, 100.0),
        load("unfilled", tomorrow, 1.0),
        date(today())
    ));
    assert_eq!(checked(&workspace), Signals::new());
    database.execute(&(load("cents", [today() + 2], 1.0) + "DELETE FROM thinned WHERE id % 4 = 1"));
    assert_eq!(checked(&workspace), expected(&[("cents", "scale_changed amount"), ("thinned", "rows_lost")]));
}

fn a_stopped_load_shows_though_nothing_writes(engine: Engine) {
    let (database, start) = (TestDatabase::new(engine), today() - 1);
    loaded(&database, &["orders"]);
    database.execute(&(create("orders_2019", true) + &load("orders_2019", 17_900..18_000, 1.0)));
    let timeline = Timeline::start(&database, start, 12);
    assert_eq!(timeline.signals_at(start + 1, 12), Signals::new());
    for day in [3, 4, 30] {
        assert_eq!(timeline.signals_at(start + day, 12), expected(&[("orders", "load_stopped")]));
    }
    let message = &timeline.tables_at(start + 30, 13)[0].summary.signals[0].message;
    assert!(
        message.contains(&format!("created_at is {}", date(start))) && message.contains("every day"),
        "{message}"
    );
    database.execute(&load("orders", start + 1..=start + 31, 1.0));
    // A day on, the scan of its codes counts the table whether or not its write counters have moved yet.
    assert_eq!(timeline.signals_at(start + 31, 14), Signals::new());
}

fn a_table_over_the_scan_budget_has_signals_too(engine: Engine) {
    let (database, workspace) = (TestDatabase::new(engine), Workspace::new());
    let tables = ["cents", "emptied", "nulled", "recent", "reloaded", "updated"];
    loaded(&database, &tables);
    if engine == Engine::Mysql {
        database.execute(&format!("ANALYZE TABLE {}", tables.join(", ")));
    }
    workspace.ok(&["connection", "add", DB, &database.url(), "--scan-budget", "500"]);
    workspace.ok(&["analyze", DB, "--all"]);
    assert_eq!(workspace.table("cents")["coverage"], "partial");
    assert_eq!(checked(&workspace), Signals::new());
    database.execute(&format!(
        "{} DELETE FROM emptied; UPDATE nulled SET store_id = NULL; DELETE FROM recent WHERE created_at >= '{}';
         INSERT INTO reloaded SELECT id + 1000000, {CONTENT} FROM reloaded WHERE created_at >= '{}';
         UPDATE updated SET store_id = store_id + 1",
        load("cents", last(1), 100.0),
        date(today() - 10),
        date(today() - 2),
    ));
    let signals = [
        ("cents", "scale_changed amount"),
        ("emptied", "rows_lost"),
        ("nulled", "column_emptied store_id"),
        ("recent", "load_stopped"),
        ("reloaded", "rows_duplicated"),
    ];
    assert_eq!(checked(&workspace), expected(&signals));
}

#[test]
fn a_fault_stays_a_signal_while_sound_rows_follow_it() {
    let (database, start) = (TestDatabase::new(Engine::Sqlite), today() - 1);
    let tables = ["cents", "gap", "nulled", "reloaded", "thinned"];
    loaded(&database, &tables);
    let timeline = Timeline::start(&database, start, 12);
    database.execute(&format!(
        "UPDATE cents SET amount = amount * 100 WHERE created_at >= '{0}'; DELETE FROM gap WHERE created_at >= '{0}';
         INSERT INTO reloaded SELECT id + 100, {CONTENT} FROM reloaded WHERE created_at >= '{0}';
         UPDATE nulled SET store_id = NULL; DELETE FROM thinned WHERE id % 6 = 0",
        date(start - 3)
    ));
    assert_eq!(timeline.signals_at(start, 13).len(), tables.len());
    let signals = [
        ("cents", "scale_changed amount"),
        ("gap", "rows_lost"),
        ("nulled", "column_emptied store_id"),
        ("reloaded", "rows_duplicated"),
        ("thinned", "rows_lost"),
    ];
    // The copies have taken the keys of the days between.
    for day in start + 10..start + 60 {
        database.execute(&tables.map(|table| load(table, [day], 1.0)).concat());
        assert_eq!(timeline.signals_at(day, 12), expected(&signals), "after {} days", day - start);
    }
}

#[test]
fn a_fault_that_comes_a_row_at_a_time_is_not_learned() {
    let database = TestDatabase::new(Engine::Sqlite);
    loaded(&database, &["orders"]);
    let timeline = Timeline::start(&database, today(), 0);
    let mut signals = Signals::new();
    for hour in 1..=10 {
        let (id, day) = (today() * ROWS_A_DAY + hour, date(today()));
        database.execute(&format!(
            "INSERT INTO orders VALUES ({id}, 'new', {}, NULL, NULL, '{day} {hour:02}:00:00')",
            3_900 + hour
        ));
        signals = timeline.signals_at(today(), hour);
        assert!(hour > 3 || signals.is_empty(), "{signals:?}");
    }
    assert_eq!(
        signals,
        expected(&[("orders", "scale_changed amount"), ("orders", "column_emptied store_id")])
    );
}

fn a_second_load_shows_under_a_key_of_date_and_id(engine: Engine) {
    let database = TestDatabase::new(engine);
    database.execute(&format!(
        "CREATE TABLE payments (payment_id integer, status varchar(8), amount decimal(14,2), store_id integer,
           coupon_id integer, created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
           PRIMARY KEY (created_at, payment_id)); {}",
        load("payments", today() - 200..today(), 1.0)
    ));
    let workspace = Workspace::analyzed(&database);
    database.execute(&load("payments", last(1), 1.0));
    assert_eq!(checked(&workspace), Signals::new());
    database.execute(&format!(
        "INSERT INTO payments SELECT payment_id + 1000000, {CONTENT} FROM payments WHERE created_at >= '{}'",
        date(today() - 1)
    ));
    assert_eq!(checked(&workspace), expected(&[("payments", "rows_duplicated")]));
    database.execute("DELETE FROM payments WHERE payment_id > 1000000");
    assert_eq!(checked(&workspace), Signals::new());
}
