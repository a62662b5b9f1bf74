use std::collections::HashSet;

use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::{PAYROLL_VALUE, shop};
use tablekeep_tests::workspace::{DB, Workspace, column};

use crate::{Folder, add, decide, definitions, redefine};

#[test]
fn an_export_applied_to_an_empty_workspace_exports_the_same_bytes() {
    for engine in [Engine::Sqlite, Engine::Postgres] {
        let database = shop(engine);
        let first = Workspace::analyzed(&database);
        decide(&first);
        first.ok(&[
            "verified",
            "add",
            DB,
            "What is the total?",
            "--sql",
            "SELECT SUM(amt)\nFROM orders",
            "--pin",
        ]);
        first.ok(&["verified", "add", DB, "Net revenue?", "--sql", "SELECT TERM('net revenue') FROM orders"]);
        let folder = Folder::exported(&first);
        let texts = folder.texts();
        let (pinned_total, all) = ("743700", texts.values().cloned().collect::<String>());
        assert!(["PRIVATE", PAYROLL_VALUE, pinned_total].iter().all(|secret| !all.contains(secret)));
        let workspaces = [Workspace::new(), Workspace::connected(&database), Workspace::analyzed(&database)];
        for workspace in &workspaces {
            assert_eq!(folder.apply(workspace, &[])["applied"], true);
            assert_eq!(Folder::exported(workspace).texts(), texts);
        }
        let late = &workspaces[0];
        late.ok(&["connection", "add", DB, &database.url()]);
        late.ok(&["analyze", DB, "--all"]);
        assert_eq!(Folder::exported(late).texts(), texts);
        assert!(late.files_holding("parcel ").is_empty(), "the flag came before the analysis");
        assert!(late.ok(&["card", DB, "orders"]).contains("One row per order."));
        assert_eq!(column(&late.json(&["verified", "list", DB]), "state"), ["verified"; 2]);
        assert_eq!(folder.apply(late, &[])["steps"], json!([]));
    }
}

#[test]
fn the_files_read_as_documented() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    decide(&workspace);
    let texts = Folder::exported(&workspace).texts();
    let body = |name: &str| texts[name].split_once('\n').unwrap().1;
    assert_eq!(
        body("terms/net-revenue.yaml"),
        "term: net revenue\ndefinition: Sales.\nformula: |-\n  SUM(amt)\n  WHERE amt > 0\nsynonyms:\n  - NR\n\
         links:\n  - db/orders\nowner: Finance\n"
    );
    assert_eq!(
        body("tables/db/orders.yaml"),
        "connection: db\ntable: orders\ndescription: |-\n  One row per order.\n  Never deleted.\n\
         columns:\n  note:\n    description: Free text.\n    personal: true\n\
         joins:\n  - columns:\n      - amt\n    to_table: items\n    to_columns:\n      - id\n"
    );
    assert_eq!(body("roles/sales.yaml"), "role: sales\nallow:\n  - db/ord*\n");
}

#[test]
fn awkward_texts_come_back_whole_under_safe_and_distinct_names() {
    let long = "가".repeat(150);
    let awkward = [
        "no",
        "010",
        "1e3",
        "0x1F",
        "1_000",
        ".inf",
        "null",
        "~",
        "true",
        "<<",
        "2027-01-02",
        "1:30",
        "a: b",
        "a #b",
        "- x",
        "*x",
        "&x",
        "!x",
        "{x}",
        "[x]",
        "'x",
        "\"x",
        "|",
        "---",
        "=======",
        "../../up",
        "a/b",
        "a\\b",
        "A?B",
        "CON",
        "nul.txt",
        "com1",
        "..",
        ".git",
        "x.",
        "Straße",
        "STRASSE",
        "é",
        "e\u{301}",
        "순매출",
        "😀",
        &long,
    ];
    let multiline =
        ["a\n\n  b\n\tc", "a \nb", "x\n---\n<<<<<<< y\n# z", "a\r\nb", "a\u{85}b\u{2028}c", "a\u{7}b"];
    let folder = Folder::of(&[]);
    for (at, name) in awkward.iter().enumerate() {
        let column = json!({ (*name): { "description": name, "personal": true } });
        let description = multiline[at % multiline.len()];
        let table =
            json!({ "connection": "NUL", "table": name, "description": description, "columns": column });
        folder.write(
            &format!("tables/{at}.yaml"),
            table.to_string().replace('\u{85}', "\\N").replace('\u{2028}', "\\L"),
        );
    }
    let (first, second) = (Workspace::new(), Workspace::new());
    assert_eq!(folder.steps(&first, &[]).len(), awkward.len() * 3);
    let exported = Folder::exported(&first);
    exported.apply(&second, &[]);
    assert!(folder.steps(&second, &["--prune"]).is_empty());
    let names: HashSet<String> = exported.texts().keys().map(|name| name.to_uppercase()).collect();
    assert_eq!(names.len(), awkward.len() + 1);
    for name in names.iter().filter_map(|name| name.strip_prefix("TABLES/_NUL/")) {
        assert!(name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c)) && name.len() < 100, "{name}");
        assert!(!["", "CON", "NUL", "COM1"].contains(&name.split('.').next().unwrap()), "{name}");
    }
    assert_eq!(names.iter().filter(|name| name.starts_with("TABLES/_NUL/")).count(), awkward.len());
}

#[test]
fn another_export_removes_what_is_gone_and_leaves_all_else() {
    let workspace = Workspace::new();
    ["gone", "noted", "edited"].into_iter().for_each(|term| add(&workspace, term, "Old."));
    let folder = Folder::exported(&workspace);
    folder.edit("terms/noted.yaml", "definition", "# Agreed in March.\ndefinition");
    folder.write("terms/money/By Hand.yml", "term: by hand\ndefinition: Old.\n");
    folder.apply(&workspace, &[]);
    let foreign = [
        ("README.md", "Ours."),
        ("ci.yaml", "on: push"),
        ("terms/new.yaml", "some: other tool"),
        ("terms/draft.yaml", "term: draft\ndefinition: Not applied yet.\n"),
    ];
    foreign.iter().for_each(|(name, text)| folder.write(name, text));
    workspace.ok(&["glossary", "remove", "gone"]);
    ["edited", "by hand"].into_iter().for_each(|term| redefine(&workspace, term, "New."));
    add(&workspace, "new", "New.");
    let done = workspace.json(&["export", folder.path()]);
    assert_eq!(done["removed"], json!(["terms/gone.yaml"]));
    let written = done["written"].as_array().unwrap();
    assert_eq!(written[..2], ["terms/edited.yaml", "terms/money/By Hand.yml"]);
    assert!(written.len() == 3 && written[2].as_str().unwrap().starts_with("terms/new--"), "{done}");
    let texts = folder.texts();
    assert!(foreign.iter().all(|(name, text)| texts[*name] == *text));
    assert!(texts["terms/noted.yaml"].contains("# Agreed in March."));
    assert_eq!(workspace.json(&["export", folder.path()])["written"], json!([]));
}

#[test]
fn an_export_gives_up_edits_that_were_never_applied_only_on_request() {
    let workspace = Workspace::new();
    add(&workspace, "churn", "Left.");
    let folder = Folder::exported(&workspace);
    let clean = folder.texts();
    for (old, new) in [("Left.", "Resigned."), ("definition", "defnition")] {
        folder.edit("terms/churn.yaml", old, new);
        let edited = folder.texts();
        assert!(workspace.fails(&["export", folder.path()]).contains("terms/churn.yaml"));
        assert_eq!(folder.texts(), edited);
        workspace.ok(&["export", folder.path(), "--replace"]);
        assert_eq!(folder.texts(), clean);
    }
    assert_eq!(definitions(&workspace), ["Left."]);
}
