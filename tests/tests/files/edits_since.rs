//! The three-way comparison of the files, the workspace and what they last agreed on.

use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::shop;
use tablekeep_tests::workspace::{DB, Workspace};

use crate::{Folder, add, audit, definitions, redefine};

const CHURN: &str = "terms/churn.yaml";

fn exported() -> (Workspace, Folder) {
    let workspace = Workspace::new();
    add(&workspace, "churn", "One.");
    add(&workspace, "other", "Other.");
    let folder = Folder::exported(&workspace);
    (workspace, folder)
}

#[test]
fn edits_in_the_files_apply_time_after_time_in_any_workspace_and_checkout() {
    let ((own, folder), other) = (exported(), Workspace::new());
    folder.apply(&other, &[]);
    for (old, new) in [("One.", "Two."), ("Two.", "Three."), ("Three.", "One.")] {
        folder.edit(CHURN, old, new);
        for workspace in [&own, &other] {
            assert_eq!(folder.copy().steps(workspace, &[]), ["apply update churn"]);
            assert_eq!(definitions(workspace)[0], new);
        }
    }
    redefine(&own, "churn", "Four.");
    own.ok(&["export", folder.path()]);
    folder.edit(CHURN, "Four.", "Five.");
    for workspace in [&own, &other] {
        assert_eq!(folder.steps(workspace, &[]), ["apply update churn"]);
    }
}

#[test]
fn an_edit_on_both_sides_stops_everything_until_yes() {
    let ((own, folder), other) = (exported(), Workspace::new());
    folder.apply(&other, &[]);
    folder.edit(CHURN, "One.", "Theirs.");
    folder.edit("terms/other.yaml", "Other.", "Changed.");
    for workspace in [&own, &other] {
        redefine(workspace, "churn", "Ours.");
        let log = audit(workspace);
        let ran = workspace.run(&["apply", folder.path()]);
        assert_eq!(ran.code, Some(1));
        assert!(ran.stdout.starts_with("CONFLICT term churn") && ran.stderr.contains("--yes"), "{ran:?}");
        assert_eq!(audit(workspace), log);
        assert_eq!(folder.steps(workspace, &["--yes"]), ["overwrite update churn", "apply update other"]);
        assert_eq!(definitions(workspace), ["Theirs.", "Changed."]);
    }
}

#[test]
fn an_edit_a_deletion_and_an_addition_in_the_workspace_stay_until_yes() {
    let (workspace, folder) = exported();
    redefine(&workspace, "churn", "Ours.");
    workspace.ok(&["glossary", "remove", "other"]);
    add(&workspace, "new", "New.");
    for _ in 0..2 {
        assert_eq!(
            folder.steps(&workspace, &["--prune"]),
            ["keep update churn", "keep delete new", "keep add other"]
        );
        assert_eq!(definitions(&workspace), ["Ours.", "New."]);
    }
    assert!(workspace.run(&["apply", folder.path()]).stderr.contains("The files lack 2 edits"));
    folder.apply(&workspace, &["--prune", "--yes"]);
    assert_eq!(definitions(&workspace), ["One.", "Other."]);
}

#[test]
fn an_edit_on_one_side_and_a_deletion_on_the_other_conflict() {
    let (workspace, folder) = exported();
    redefine(&workspace, "churn", "Ours.");
    folder.remove(CHURN);
    workspace.ok(&["glossary", "remove", "other"]);
    folder.edit("terms/other.yaml", "Other.", "Changed.");
    assert_eq!(
        folder.steps(&workspace, &["--prune", "--dry-run"]),
        ["conflict delete churn", "conflict add other"]
    );
}

#[test]
fn an_edit_that_was_exported_elsewhere_is_not_undone_by_older_files() {
    let (workspace, main) = exported();
    redefine(&workspace, "churn", "Ours.");
    add(&workspace, "new", "New.");
    let branch = Folder::exported(&workspace);
    for old in [&main, &main.copy()] {
        assert_eq!(old.steps(&workspace, &["--prune"]), ["keep update churn", "keep delete new"]);
    }
    let before = main.texts();
    main.edit(CHURN, "One.", "Theirs.");
    assert_eq!(main.steps(&workspace, &["--dry-run"])[0], "conflict update churn");
    let merged = branch.copy();
    branch.write(CHURN, &before[CHURN]);
    assert_eq!(branch.steps(&workspace, &["--dry-run"]), ["conflict update churn"]);

    assert!(merged.steps(&workspace, &[]).is_empty());
    merged.edit(CHURN, "Ours.", "One.");
    assert_eq!(merged.copy().steps(&workspace, &[]), ["apply update churn"]);
}

#[test]
fn a_workspace_that_never_saw_the_files_keeps_its_own_definition() {
    let ((_, folder), other) = (exported(), Workspace::new());
    add(&other, "Churn", "Ours.");
    assert!(other.fails(&["apply", folder.path()]).contains("would overwrite 1 edit"));
    assert_eq!(definitions(&other), ["Ours."]);
}

#[test]
fn edits_to_different_things_about_one_column_both_stand() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    workspace.ok(&["edit", DB, "orders", "note", "--description", "Old."]);
    let folder = Folder::exported(&workspace);
    workspace.ok(&["edit", DB, "orders", "note", "--personal", "yes"]);
    folder.edit("tables/db/orders.yaml", "Old.", "New.");
    folder.apply(&workspace, &["--prune"]);
    assert!(
        Folder::exported(&workspace).texts()["tables/db/orders.yaml"].ends_with("New.\n    personal: true\n")
    );
}
