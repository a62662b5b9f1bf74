use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::{PAYROLL_VALUE, shop};
use tablekeep_tests::workspace::{DB, Workspace, column};

use crate::{Folder, add, audit, decide, definitions};

#[test]
fn each_change_is_audited_once_and_deleted_only_with_prune() {
    let database = shop(Engine::Sqlite);
    let (first, workspace) = (Workspace::analyzed(&database), Workspace::analyzed(&database));
    decide(&first);
    let folder = Folder::exported(&first);
    let planned = folder.steps(&workspace, &["--dry-run"]);
    assert_eq!(audit(&workspace), json!([]));
    assert!(definitions(&workspace).is_empty());
    assert_eq!(folder.steps(&workspace, &[]), planned);
    let log = audit(&workspace);
    assert_eq!(log.as_array().unwrap().len(), planned.len());
    assert!(column(&log, "via").iter().all(|via| via.starts_with("apply of ")));
    assert_eq!(workspace.json(&["join", "list", DB]), first.json(&["join", "list", DB]));
    assert!(folder.steps(&workspace, &["--prune"]).is_empty());

    let empty = Folder::of(&[]);
    assert!(empty.steps(&workspace, &["--yes"]).iter().all(|step| step.starts_with("leave delete")));
    assert_eq!(audit(&workspace), log);
    assert!(empty.steps(&workspace, &["--prune"]).iter().all(|step| step.starts_with("apply delete")));
    assert_eq!(audit(&workspace).as_array().unwrap().len(), planned.len() * 2);
    assert_eq!(Folder::exported(&workspace).texts().len(), 1);
}

#[test]
fn a_personal_flag_erases_stored_values_but_not_in_a_dry_run() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let table = "connection: db\ntable: payroll\ncolumns:\n  grade_cd:\n    personal: true\n";
    let folder = Folder::of(&[("tables/payroll.yaml", table)]);
    folder.apply(&workspace, &["--dry-run"]);
    assert!(workspace.ok(&["card", DB, "payroll"]).contains(PAYROLL_VALUE));
    folder.apply(&workspace, &[]);
    assert!(workspace.files_holding(PAYROLL_VALUE).is_empty());
}

#[test]
fn lifting_a_flag_and_widening_a_role_lead_the_plan() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    decide(&workspace);
    let folder = Folder::exported(&workspace);
    folder.edit("terms/net-revenue.yaml", "Sales.", "All sales.");
    folder.edit("roles/all.yaml", "sample_rows: true\n", "");
    folder.edit("roles/sales.yaml", "db/ord*", "db/orders\n  - db/pay*");
    folder.edit("tables/db/orders.yaml", "    personal: true\n", "");
    let cautions = |flags: &[&str]| column(&folder.apply(&workspace, flags)["steps"], "caution");
    let widens = "Widens the role, which gains db/pay*.";
    assert_eq!(cautions(&["--dry-run"]), [widens, "", "", ""]);
    assert!(cautions(&["--dry-run", "--prune"])[1].starts_with("Lifts the personal flag"));
    let shown = workspace.ok(&["apply", folder.path()]);
    assert!(
        shown.starts_with(&format!("update role sales (roles/sales.yaml:2)\n  !! CAUTION: {widens}")),
        "{shown}"
    );
}

#[test]
fn terms_trade_synonyms_and_a_clash_applies_nothing() {
    let workspace = Workspace::new();
    let term =
        |name: &str, synonym: &str| format!("term: {name}\ndefinition: Text.\nsynonyms: [{synonym}]\n");
    let folder = Folder::of(&[("terms/a.yaml", &term("a", "one")), ("terms/b.yaml", &term("b", "two"))]);
    folder.apply(&workspace, &[]);
    folder.write("terms/a.yaml", term("a", "two"));
    folder.write("roles/r.yaml", "role: r\nallow: [db/*]\n");
    for flags in [["--dry-run"], ["--yes"]] {
        let error = workspace.fails(&[&["apply", folder.path()], flags.as_slice()].concat());
        assert!(error.contains("terms/a.yaml:1: \"two\" already names the entry \"b\""), "{error}");
    }
    assert_eq!(workspace.json(&["role", "list"]), json!([]));
    folder.write("terms/b.yaml", term("b", "one"));
    folder.apply(&workspace, &[]);
    assert_eq!(workspace.json(&["glossary", "list"])[0]["synonyms"], json!(["two"]));
}

#[test]
fn a_published_role_is_not_pruned_and_a_follower_cannot_apply() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    add(&workspace, "churn", "Left.");
    let follower = workspace.follower_as("sales", "orders");
    let empty = Folder::of(&[]);
    assert!(workspace.fails(&["apply", empty.path(), "--prune", "--yes"]).contains("is being published"));
    assert_eq!(definitions(&workspace), ["Left."]);
    assert!(follower.fails(&["apply", empty.path()]).contains("follows a publication"));
}

#[test]
fn a_name_may_lack_its_schema_and_one_that_fits_nothing_is_warned_of() {
    let database = shop(Engine::Postgres);
    let workspace = Workspace::connected(&database);
    let folder = Folder::of(&[
        (
            "tables/a.yaml",
            "connection: db\ntable: orders\ncolumns:\n  note: {personal: true}\n  nott: {code: true}\n",
        ),
        ("tables/b.yaml", "connection: db\ntable: itemz\ndescription: Things.\n"),
        ("term/c.yaml", "term: c\n"),
    ]);
    let plan = folder.apply(&workspace, &[]);
    assert!(column(&plan["steps"], "subject").contains(&"db/public.orders.note".to_owned()), "{plan}");
    let warnings = plan["warnings"].as_array().unwrap();
    let expected = [
        ("tables/a.yaml:5:", "\"note\"?"),
        ("tables/b.yaml:3:", "\"public.items\"?"),
        ("Not read", "term/c.yaml."),
    ];
    assert_eq!(warnings.len(), expected.len(), "{plan}");
    for (warning, (start, end)) in warnings.iter().map(|warning| warning.as_str().unwrap()).zip(expected) {
        assert!(warning.starts_with(start) && warning.ends_with(end), "{warning}");
    }
}

#[test]
fn a_connection_that_is_added_again_gets_its_flags_from_the_files() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::connected(&database);
    workspace.ok(&["edit", DB, "orders", "note", "--personal", "yes"]);
    let folder = Folder::exported(&workspace);
    workspace.ok(&["connection", "remove", DB, "--yes"]);
    workspace.ok(&["connection", "add", DB, &database.url()]);
    assert_eq!(folder.steps(&workspace, &[]), ["apply add db/orders.note"]);
}

#[test]
fn a_replacement_can_be_turned_around_but_not_made_a_circle() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    workspace.ok(&["edit", DB, "orders", "--deprecated", "yes", "--use-instead", "items"]);
    let folder = Folder::exported(&workspace);
    folder.write(
        "tables/db/items.yaml",
        "connection: db\ntable: items\ndeprecated: true\nuse_instead: {table: orders}\n",
    );
    let error = workspace.fails(&["apply", folder.path()]);
    assert!(error.contains("tables/db/items.yaml:3: orders is deprecated itself"), "{error}");
    folder.remove("tables/db/orders.yaml");
    assert_eq!(folder.steps(&workspace, &["--prune"]), ["apply add db/items", "apply delete db/orders"]);
    assert!(folder.steps(&workspace, &["--prune"]).is_empty());
}
