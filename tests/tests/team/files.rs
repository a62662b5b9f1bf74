use std::fs;

use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::{PAYROLL_VALUE, release, shop};
use tablekeep_tests::model_server::{Answer, ModelServer};
use tablekeep_tests::servers::wait_until;
use tablekeep_tests::workspace::{DB, Workspace};

use crate::{add_role, assert_holds_none, follower, publish_file, usable};

#[test]
fn a_file_is_updated_and_picked_up_unasked_and_a_lost_table_is_erased() {
    let source = shop(Engine::Sqlite);
    let admin = Workspace::analyzed(&source);
    add_role(&admin, "all", "*");
    let analyst = follower(&publish_file(&admin, "all"));
    release(&source);
    admin.ok(&["check", DB]);
    assert_eq!(analyst.table("orders")["state"], "schema_changed");
    assert_eq!(analyst.json(&["changes", DB]), admin.json(&["changes", DB]));

    assert!(!analyst.files_holding(PAYROLL_VALUE).is_empty());
    let watching = analyst.spawn(&["watch"]);
    source.revoke("payroll");
    admin.ok(&["check", DB]);
    wait_until("the erasure", || analyst.files_holding(PAYROLL_VALUE).is_empty());
    watching.signal("INT");
    assert_eq!(usable(&analyst), ["items", "orders"]);
}

#[test]
fn a_bad_file_is_refused_by_its_cause_and_the_copy_stays() {
    let source = shop(Engine::Sqlite);
    let admin = Workspace::analyzed(&source);
    add_role(&admin, "sales", "orders");
    let file = publish_file(&admin, "sales");
    let (analyst, good) = (follower(&file), fs::read_to_string(&file).unwrap());
    for (bad, cause) in [
        (good[..good.len() - 9].to_owned(), "truncated"),
        (good[..30].to_owned(), "truncated"),
        (String::new(), "truncated"),
        ("id,name\n".to_owned(), "not a Tablekeep publication"),
        (good.replacen("publication 2", "publication 3", 1), "newer format"),
        (good.replacen("orders", "orderz", 1), "checksum"),
    ] {
        fs::write(&file, bad).unwrap();
        let refusal = analyst.fails(&["follow", &file]);
        assert!(refusal.contains(cause), "{refusal}");
        assert_eq!(usable(&analyst), ["orders"]);
    }
}

#[test]
fn nobody_overwrites_what_is_not_theirs() {
    let source = shop(Engine::Sqlite);
    let [admin, other] = [(); 2].map(|()| Workspace::analyzed(&source));
    add_role(&admin, "sales", "orders");
    add_role(&other, "sales", "items");
    let file = publish_file(&admin, "sales");
    assert!(other.fails(&["publish", "--role", "sales", "--to", &file]).contains("another workspace"));
    assert!(other.fails(&["follow", &file]).contains("--home"));
    let analyst = follower(&file);
    for command in [
        &["analyze", DB, "--all"][..],
        &["check", DB],
        &["reset", DB, "orders", "--yes"],
        &["connection", "remove", DB],
        &["connection", "edit", DB, "--interval", "5m"],
        &["role", "add", "mine", "--allow", "*/*"],
        &["summary", DB, "--rebuild"],
        &["glossary", "add", "revenue", "--definition", "Mine"],
        &["audit"],
    ] {
        assert!(analyst.fails(command).contains("follows a publication"), "{command:?}");
    }
    analyst.ok(&["unfollow", "--yes"]);
    assert_holds_none(&analyst, &["STATUS_CODE"]);
}

#[test]
fn values_go_out_only_where_they_may() {
    let source = shop(Engine::Postgres);
    source.execute("CREATE VIEW grades AS SELECT id, grade_cd FROM payroll");
    let admin = Workspace::analyzed(&source);
    add_role(&admin, "all", "*");
    source.execute(&format!(
        "INSERT INTO payroll VALUES (99, '{PAYROLL_VALUE}9', 1); UPDATE items SET kind_cd = 'ZQCRATE'"
    ));
    admin.ok(&["check", DB]);
    // Both after the analysis, so that the cards and the history hold the values.
    source.execute(
        "ALTER TABLE payroll ENABLE ROW LEVEL SECURITY; CREATE POLICY every ON payroll USING (true);
         ALTER TABLE items DROP COLUMN kind_cd",
    );
    let file = publish_file(&admin, "all");
    let text = fs::read_to_string(&file).unwrap();
    for withheld in [PAYROLL_VALUE, "ZQCRATE", "BOX", "\"samples\":[\"", &format!("\"{}\"", source.reader())]
    {
        assert!(!text.contains(withheld), "{withheld}");
    }
    assert_eq!(usable(&follower(&file)), ["grades", "items", "orders", "payroll"]);
    admin.ok(&["role", "edit", "all", "--allow", "*/*", "--sample-rows"]);
    let text = fs::read_to_string(&file).unwrap();
    assert!(text.contains("\"samples\":[\"") && !text.contains(PAYROLL_VALUE));
}

#[test]
fn what_a_model_wrote_carries_no_outside_label_or_table_name() {
    let (source, model) = (shop(Engine::Sqlite), ModelServer::start());
    source.execute(
        "CREATE TABLE kind_code (kind_cd varchar(10) PRIMARY KEY, kind_nm varchar(30));
         INSERT INTO kind_code VALUES ('BOX', 'Zq carton'), ('BAG', 'Zq sack')",
    );
    let admin = Workspace::analyzed(&source);
    admin.use_model(&model, 1);
    let columns = serde_json::json!({"id": "Key", "weight": "Grams", "kind_cd": "BOX is a Zq carton"});
    let reply = serde_json::json!({"columns": columns, "meaning": "Goods packed by staff on the payroll", "search_words": []});
    model.set_script(move |_| Answer::text(reply.to_string()));
    admin.ok(&["analyze", DB, "items"]);
    assert!(admin.ok(&["tool", "card", DB, "items"]).contains("Zq sack"));
    add_role(&admin, "stock", "items");
    let analyst = follower(&publish_file(&admin, "stock"));
    assert!(analyst.ok(&["tool", "card", DB, "items"]).contains("Grams"));
    assert_holds_none(&analyst, &["Zq carton", "Zq sack", "kind_code", "payroll"]);
}

#[test]
fn a_restored_workspace_publishes_nothing_until_it_is_told_to() {
    let source = shop(Engine::Sqlite);
    let admin = Workspace::analyzed(&source);
    add_role(&admin, "sales", "*");
    let analyst = follower(&publish_file(&admin, "sales"));
    admin.ok(&["backup", "wide.zip"]);
    admin.ok(&["role", "edit", "sales", "--allow", &format!("{DB}/orders")]);
    admin.ok(&["restore", "wide.zip", "--yes"]);
    assert!(admin.run(&["glossary", "add", "tax", "--definition", "Levy"]).stderr.contains("paused"));
    assert_eq!(usable(&analyst), ["orders"]);
    publish_file(&admin, "sales");
    assert_eq!(usable(&analyst), ["items", "orders", "payroll"]);
}

#[test]
fn a_column_in_another_roles_table_is_not_called_missing() {
    let source = shop(Engine::Sqlite);
    let admin = Workspace::analyzed(&source);
    let (items, payroll) = (format!("{DB}/items"), format!("{DB}/payroll"));
    let formula = "sum(weight) + sum(salary)";
    admin.ok(&[
        "glossary",
        "add",
        "load",
        "--definition=All",
        "--formula",
        formula,
        "--link",
        &items,
        "--link",
        &payroll,
    ]);
    add_role(&admin, "sales", "items");
    let analyst = follower(&publish_file(&admin, "sales"));
    assert!(!analyst.ok(&["glossary", "match", "load"]).contains("missing"));
    source.execute("ALTER TABLE items DROP COLUMN weight");
    admin.ok(&["analyze", DB, "items"]);
    assert!(analyst.ok(&["glossary", "match", "load"]).contains("missing from the linked tables: weight"));
}

#[test]
fn a_file_that_was_moved_away_is_a_problem_until_it_is_written_again() {
    let source = shop(Engine::Sqlite);
    let admin = Workspace::analyzed(&source);
    add_role(&admin, "all", "*");
    let file = publish_file(&admin, "all");
    let owner =
        tablekeep_core::Owner::open(&admin.home(), std::sync::Arc::new(tablekeep_core::SystemClock)).unwrap();
    let problem = || owner.publications().unwrap().remove(0).problem.map(|problem| problem.message);
    fs::remove_file(&file).unwrap();
    assert_eq!(problem().as_deref(), Some("The file is no longer there."));
    admin.ok(&["team", "sync"]);
    assert_eq!(problem(), None);
}
