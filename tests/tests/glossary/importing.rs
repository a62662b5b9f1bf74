use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::shop;
use tablekeep_tests::workspace::{DB, Workspace, column};

use crate::{add, candidate, file, terms};

#[test]
fn bad_rows_are_reported_by_number_while_the_others_import_once() {
    let workspace = Workspace::new();
    add(&workspace, "ARR", "Ours.", &[]);
    let text = "Term;Definition;Status\r\ngood;Fine.;\r\narr;Theirs.;\r\nblank;;\r\nsoon;Maybe.;Draft\r\nold;Gone.;Retired\r\n";
    let path = file(&workspace, "terms.csv", text);
    let preview = workspace.json(&["glossary", "import", &path, "--approve", "--dry-run"]);
    assert_eq!(column(&preview["rows"], "outcome"), ["approved", "problem", "problem", "candidate"]);
    assert_eq!(preview["retired"], 1);
    assert_eq!(terms(&workspace, &["glossary", "list"]), ["ARR"]);
    for _ in 0..2 {
        let ran = workspace.run(&["glossary", "import", &path, "--approve"]);
        assert!(
            ran.stderr.contains("Row 3") && ran.stderr.contains("Row 4") && !ran.stderr.contains("Row 2"),
            "{ran:?}"
        );
        assert_eq!(terms(&workspace, &["glossary", "list"]), ["ARR", "good"]);
        assert_eq!(terms(&workspace, &["review", "list"]), ["soon"]);
    }
}

#[test]
fn approving_a_file_takes_its_candidates_off_the_list() {
    let workspace = Workspace::new();
    let path = file(&workspace, "terms.csv", "term,definition\nchurn,Left.\n");
    workspace.ok(&["glossary", "import", &path]);
    workspace.ok(&["glossary", "import", &path, "--approve"]);
    assert_eq!(terms(&workspace, &["glossary", "list"]), ["churn"]);
    assert!(terms(&workspace, &["review", "list"]).is_empty());
}

#[test]
fn an_export_imports_again_unchanged() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let path = file(
        &workspace,
        "terms.csv",
        "term,definition,formula,tables\n순매출,=less,SUM(amt),analytics.ORDERS\n",
    );
    workspace.ok(&["glossary", "import", &path, "--approve"]);
    let listed = workspace.json(&["glossary", "list"]);
    assert_eq!(
        listed[0]["links"],
        json!([{ "connection": DB, "schema": null, "table": "orders", "active": true }])
    );
    for name in ["out.csv", "out.xlsx", "out.yaml"] {
        let (other, path) = (Workspace::connected(&database), workspace.scratch(name).display().to_string());
        workspace.ok(&["glossary", "export", &path]);
        other.ok(&["glossary", "import", &path, "--approve"]);
        assert_eq!(other.json(&["glossary", "list"]), listed, "{name}");
    }
}

#[test]
fn dbt_descriptions_fill_only_what_nobody_described() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let import = |description: &str| {
        let model = json!({ "resource_type": "model", "name": "orders", "alias": "orders", "schema": "analytics",
            "description": description, "columns": { "AMT": { "name": "AMT", "description": "Before tax." } } });
        let manifest = json!({ "metadata": { "dbt_schema_version": "manifest/v12.json" }, "nodes": { "model.shop.orders": model }, "metrics": {} });
        let path = file(&workspace, "manifest.json", &manifest.to_string());
        workspace.json(&["glossary", "import", &path, "--fill-cards"])["cards_filled"].clone()
    };
    assert_eq!([import("One per order."), import("Other words.")], [1, 0]);
    let card = workspace.ok(&["card", DB, "orders"]);
    assert!(card.contains("One per order.") && card.contains("Before tax."), "{card}");
}

fn import_churn(workspace: &Workspace, name: &str, definition: &str) -> Vec<String> {
    workspace.ok(&[
        "glossary",
        "import",
        &file(workspace, name, &format!("term,definition\nchurn,{definition}\n")),
    ]);
    column(&workspace.json(&["review", "list"]), "definition")
}

#[test]
fn an_import_corrects_only_its_own_files_unedited_candidate() {
    let workspace = Workspace::new();
    assert_eq!(import_churn(&workspace, "fix.csv", "Lefft."), ["Lefft."]);
    assert_eq!(import_churn(&workspace, "fix.csv", "Left."), ["Left."]);
    assert_eq!(import_churn(&workspace, "hr/fix.csv", "Resigned."), ["Left.", "Resigned."]);
    assert_eq!(import_churn(&workspace, "moved/fix.csv", "Left."), ["Left.", "Resigned."]);
    workspace.ok(&["review", "edit", &candidate(&workspace, "churn"), "--definition", "Edited."]);
    assert_eq!(import_churn(&workspace, "fix.csv", "Left."), ["Edited.", "Resigned."]);
    assert_eq!(import_churn(&workspace, "fix.csv", "Gone."), ["Edited.", "Resigned.", "Gone."]);
}

#[test]
fn a_rejected_row_is_listed_and_comes_back_only_when_corrected() {
    let workspace = Workspace::new();
    import_churn(&workspace, "fix.csv", "Wrong.");
    workspace.ok(&["review", "reject", &candidate(&workspace, "churn")]);
    assert!(import_churn(&workspace, "fix.csv", "Wrong.").is_empty());
    assert_eq!(import_churn(&workspace, "fix.csv", "Right."), ["Right."]);
    assert_eq!(column(&workspace.json(&["review", "list", "--rejected"]), "definition"), ["Wrong."]);
}

#[test]
fn an_export_or_report_replaces_its_own_kind_and_anything_else_only_on_request() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    add(&workspace, "churn", "Left.", &[]);
    let (export, report) = (["glossary", "export"].as_slice(), ["report", DB, "--to"].as_slice());
    for (command, name) in
        [(export, "a.csv"), (export, "a.xlsx"), (export, "a.yaml"), (report, "a.html"), (report, "a.md")]
    {
        let mine = "Term,Definition\nmine,A week of work.\n";
        let path = file(&workspace, name, mine);
        let command = [command, &[path.as_str()]].concat();
        assert!(workspace.fails(&command).contains("--replace"), "{name}");
        assert_eq!(std::fs::read_to_string(&path).unwrap(), mine);
        workspace.ok(&[command.as_slice(), &["--replace"]].concat());
        assert_ne!(std::fs::read(&path).unwrap(), mine.as_bytes());
        workspace.ok(&command);
        file(&workspace, name, "");
        workspace.ok(&command);
    }
}

#[test]
fn changed_rows_fail_an_import_until_update_takes_them() {
    let workspace = Workspace::new();
    add(&workspace, "churn", "Lefft.", &["--formula", "COUNT(*)", "--synonym", "loss", "--owner", "Sales"]);
    add(&workspace, "ARR", "Yearly.", &["--synonym", "run rate"]);
    let text = "term,definition,synonyms,status\nchurn,Left.,,\nARR,Yearly.,run rate,\nnew,New.,,\n";
    let path = file(&workspace, "terms.csv", text);
    let error = workspace.fails(&["glossary", "import", &path]);
    assert!(error.contains("1 changed row left out") && error.contains("--update"), "{error}");
    let import = |flags: &[&str]| {
        column(
            &workspace.json(&[&["glossary", "import", &path, "--update"], flags].concat())["rows"],
            "outcome",
        )
    };
    let churn = || workspace.json(&["glossary", "list"])[1].clone();
    assert_eq!(import(&["--dry-run"]), ["updated", "unchanged", "candidate"]);
    assert_eq!(churn()["definition"], "Lefft.");
    assert_eq!(import(&[]), ["updated", "unchanged", "candidate"]);
    let fields = ["definition", "formula", "synonyms", "owner"].map(|field| churn()[field].clone());
    assert_eq!(json!(fields), json!(["Left.", "COUNT(*)", [], "Sales"]));
    assert_eq!(workspace.json(&["audit"])[0]["via"], "import of terms.csv");
    assert_eq!(import(&[])[0], "unchanged");

    for row in ["churn,Gone.,,Draft", "churn,Gone.,run rate,", "run rate,Gone.,,"] {
        file(&workspace, "terms.csv", &format!("term,definition,synonyms,status\n{row}\n"));
        workspace.fails(&["glossary", "import", &path, "--update", "--approve"]);
        assert_eq!(column(&workspace.json(&["glossary", "list"]), "definition"), ["Yearly.", "Left."]);
    }
}

#[test]
fn a_mistyped_table_is_warned_of_by_its_row_and_another_databases_tables_once() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    let warnings = |rows: &str| {
        let path = file(&workspace, "terms.csv", &format!("term,definition,table\n{rows}"));
        workspace.run(&["glossary", "import", &path, "--dry-run"]).stderr
    };
    let mistyped = warnings(&format!("sales,Sold.,{DB}/orders\nbasket,One order.,{DB}/ORDRS\n"));
    assert!(
        mistyped.contains("Row 3") && mistyped.contains("ORDRS") && !mistyped.contains("Row 2"),
        "{mistyped}"
    );
    let foreign = warnings("age,In years.,patients\nward,Where.,stays\n");
    assert!(foreign.contains("None of the tables") && !foreign.contains("Row"), "{foreign}");
}
