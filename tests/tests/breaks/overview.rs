//! The overview says that nothing is wrong only when nothing is.

use std::sync::Arc;

use tablekeep_core::{Owner, SystemClock};
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::shop;
use tablekeep_tests::on_each_engine;
use tablekeep_tests::workspace::{DB, Workspace};

use crate::define;

on_each_engine!(an_affected_term_waits_for_review_after_the_analysis, a_renamed_table_is_not_missed);

/// Each line's kind and name, without a table's schema.
fn lines(workspace: &Workspace) -> Vec<String> {
    let concerns = Owner::open(&workspace.home(), Arc::new(SystemClock)).unwrap().overview().unwrap();
    let lines = concerns.into_iter().map(|concern| {
        format!("{:?} {}", concern.kind, concern.name.unwrap_or_default().trim_start_matches("public."))
    });
    lines.collect()
}

fn synced(analyst: &Workspace) -> Vec<String> {
    analyst.ok(&["team", "sync"]);
    lines(analyst)
}

fn an_affected_term_waits_for_review_after_the_analysis(engine: Engine) {
    let database = shop(engine);
    let workspace = Workspace::analyzed(&database);
    define(&workspace, "kept", "SUM(amt) WHERE status_code <> 'C'", "orders");
    define(&workspace, "shipped", "SUM(amt) WHERE status_code = 'S'", "orders");
    define(&workspace, "open", "SUM(amt) WHERE status_code NOT IN ('C', 'S')", "orders");
    define(&workspace, "share", "TERM('shipped') / TERM('kept')", "");
    let (analyst, outsider) =
        (workspace.follower_as("sales", "*orders"), workspace.follower_as("stock", "*items"));
    let change = |sql| {
        database.execute(sql);
        workspace.ok(&["check", DB]);
    };

    change("INSERT INTO orders VALUES (900, 5, 'R', 'back')");
    assert_eq!(
        lines(&workspace),
        ["DoubtedTerm kept", "DoubtedTerm shipped", "DoubtedTerm open", "Changed orders"]
    );
    change("DELETE FROM orders WHERE id = 900");
    assert_eq!(lines(&workspace), [""; 0], "the change was undone");

    change("INSERT INTO orders VALUES (900, 5, 'R', 'back')");
    workspace.ok(&["glossary", "edit", "open", "--formula", "SUM(amt) WHERE status_code = 'A'"]);
    assert_eq!(workspace.ok(&["glossary", "confirm", "shipped"]).trim(), "Confirmed shipped.");
    workspace.ok(&["glossary", "edit", "kept", "--owner", "Sales"]);
    workspace.ok(&["check", DB]);
    workspace.ok(&["analyze", DB, "orders"]);
    workspace.ok(&["check", DB, "--fail-on-change"]);
    assert_eq!(lines(&workspace), ["DoubtedTerm kept"]);
    assert!(workspace.ok(&["glossary", "list"]).contains("needs review: It filters on orders."));
    assert_eq!(synced(&analyst), ["DoubtedTerm kept"]);
    assert_eq!(synced(&outsider), [""; 0]);
    assert!(analyst.ok(&["glossary", "list"]).contains("needs review: Your administrator"));
    analyst.fails(&["glossary", "confirm", "kept"]);

    workspace.ok(&["glossary", "confirm", "kept"]);
    assert_eq!(synced(&analyst), [""; 0]);
    assert_eq!(
        workspace.ok(&["glossary", "confirm", "kept"]).trim(),
        "kept has no change that waits for review."
    );
    change("INSERT INTO orders VALUES (901, 5, 'X', 'lost')");
    assert_eq!(lines(&workspace).len(), 4, "a confirmation answers only what came before it");
}

fn a_renamed_table_is_not_missed(engine: Engine) {
    let database = shop(engine);
    let workspace = Workspace::analyzed(&database);
    define(&workspace, "load", "SUM(weight)", "items");
    let analyst = workspace.follower_as("all", "*");
    database.execute("ALTER TABLE items RENAME TO parcels");
    workspace.ok(&["check", DB]);
    if engine != Engine::Postgres {
        assert_eq!(lines(&workspace)[..2], ["PossibleRename items", "BrokenTerm load"]);
        workspace.ok(&["rename", "accept", DB, "items", "parcels"]);
    }
    assert_eq!(lines(&workspace)[0], "UncheckedFormula parcels");
    workspace.ok(&["analyze", DB, "parcels"]);
    workspace.ok(&["cleanup", DB, "--yes"]);
    assert_eq!(lines(&workspace), [""; 0]);
    assert_eq!(synced(&analyst), [""; 0]);
    assert!(!workspace.ok(&["glossary", "list"]).contains("unavailable"));
}

#[test]
fn a_code_that_an_analysis_finds_first_marks_its_terms_through_a_view_and_a_rename() {
    let database = shop(Engine::Sqlite);
    database.execute("CREATE VIEW kept AS SELECT id, amt FROM orders WHERE status_code <> 'C'");
    let workspace = Workspace::analyzed(&database);
    define(&workspace, "sales", "SUM(amt)", "kept");
    define(&workspace, "boxed", "SUM(weight) WHERE kind_cd <> 'BAG'", "items");
    let analyst = workspace.follower_as("viewer", "kept");
    database
        .execute("INSERT INTO orders VALUES (900, 5, 'R', 'back'); INSERT INTO items VALUES (900, 5, 'TIN')");
    workspace.ok(&["analyze", DB, "--all"]);
    assert_eq!(lines(&workspace), ["DoubtedTerm sales", "DoubtedTerm boxed"]);
    assert_eq!(synced(&analyst), ["DoubtedTerm sales"]);

    database.execute("ALTER TABLE items RENAME TO parcels");
    workspace.ok(&["check", DB]);
    workspace.ok(&["rename", "accept", DB, "items", "parcels"]);
    workspace.ok(&["analyze", DB, "parcels"]);
    workspace.ok(&["cleanup", DB, "--yes"]);
    workspace.ok(&["check", DB]);
    assert_eq!(lines(&workspace), ["DoubtedTerm sales", "DoubtedTerm boxed"]);
}

#[test]
fn a_follower_hears_of_a_lost_code_a_lost_table_and_a_failed_check() {
    let database = shop(Engine::Postgres);
    let workspace = Workspace::analyzed(&database);
    define(&workspace, "cancelled", "SUM(amt) WHERE status_code = 'CANCELLED'", "orders");
    define(&workspace, "wages", "SUM(salary)", "payroll");
    let analyst = workspace.follower_as("all", "*");
    assert_eq!(lines(&workspace), ["UnfitTerm cancelled"]);
    assert_eq!(lines(&analyst), ["UnfitTerm cancelled"]);
    workspace.ok(&["glossary", "remove", "cancelled"]);

    database.revoke("payroll");
    workspace.ok(&["check", DB]);
    assert_eq!(synced(&analyst), ["UnfitTerm wages"]);
    database.grant("payroll");
    workspace.ok(&["check", DB]);
    assert_eq!(synced(&analyst), [""; 0]);

    database.execute(&format!(
        "REVOKE CONNECT ON DATABASE {} FROM PUBLIC, {}",
        database.name(),
        database.reader()
    ));
    workspace.fails(&["check", DB]);
    assert_eq!(synced(&analyst), [format!("UnverifiedSource {DB}")]);
}
