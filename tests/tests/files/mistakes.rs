use serde_json::json;
use tablekeep_tests::workspace::Workspace;

use crate::{Folder, audit};

const GOOD: &str = "term: churn\ndefinition: |\n  Left,\n  for good.\n";

#[test]
fn each_mistake_is_reported_with_its_file_and_line_and_nothing_is_applied() {
    let table = |rest: &str| format!("connection: db\ntable: t\n{rest}");
    let cases = [
        ("terms", "term: a\ndefinition: one: two\n".into(), 2, "not valid YAML"),
        ("terms", "term: a\ndefnition: Text.\n".into(), 2, "Did you mean \"definition\"?"),
        ("terms", "term:\u{A0}a\n".into(), 1, "non-breaking space"),
        ("terms", "term: a\ndefinition: One.\ndefinition: Two.\n".into(), 3, "given twice"),
        ("terms", "term: a\ndefinition: Text.\nsynonyms: b\n".into(), 3, "has to be a list"),
        ("terms", "term: a\ndefinition: [b]\n".into(), 2, "a single value"),
        ("terms", "definition: Text.\nterm: 010\n".into(), 2, "Write \"010\""),
        ("terms", "term: a\n<<<<<<< HEAD\ndefinition: x\n=======\n>>>>>>> b\n".into(), 2, "merge conflict"),
        ("terms", "\nterm: a\n".into(), 2, "has no definition"),
        ("terms", "# Empty.\n".into(), 1, "is empty"),
        ("terms", "term: a\ndefinition: x\n---\nterm: b\n".into(), 0, "second document"),
        ("terms", "term: a\ndefinition: x\nlinks:\n  - orders\n".into(), 4, "names no connection"),
        ("terms", "term: CHURN\ndefinition: Again.\n".into(), 1, "also at terms/a.yaml:1"),
        ("roles", "role: a\nallow:\n  - db/a\n  - orders\n".into(), 4, "CONNECTION/PATTERN"),
        ("tables", table("columns:\n  a:\n    personal: no\n"), 5, "neither true nor false"),
        ("tables", table("columns:\n  a:\n    personal:\n"), 5, "neither true nor false"),
        ("tables", table("columns:\n  a:\n    personnel: true\n"), 5, "Did you mean \"personal\"?"),
        ("tables", table("columns:\n  a: {code: true}\n  a: {personal: true}\n"), 5, "given twice"),
        ("tables", table("joins:\n  - {columns: [a, b], to_table: u, to_columns: [a]}\n"), 4, "same number"),
        ("tables", table(&format!("description: {}\n", "x".repeat(10_001))), 3, "too long"),
    ];
    let (workspace, folder) = (Workspace::new(), Folder::of(&[("terms/a.yaml", GOOD)]));
    for (at, (shelf, text, ..)) in cases.iter().enumerate() {
        folder.write(&format!("{shelf}/z{at}.yaml"), text);
    }
    let error = workspace.fails(&["apply", folder.path(), "--yes"]);
    for (at, (shelf, _, line, words)) in cases.iter().enumerate() {
        let place =
            format!("{shelf}/z{at}.yaml:{}", if *line > 0 { format!("{line}: ") } else { String::new() });
        assert!(
            error.lines().any(|line| line.contains(&place) && line.contains(words)),
            "{place}{words}\n{error}"
        );
    }
    assert_eq!(audit(&workspace), json!([]));
    let huge = Folder::of(&[("terms/a.yaml", &"#".repeat(9 << 20))]);
    assert!(
        workspace
            .fails(&["apply", huge.path()])
            .contains("terms/a.yaml:1: The file is past the limit of 8 MB")
    );
}

#[test]
fn a_folder_that_is_no_export_or_of_a_later_format_is_refused() {
    let (workspace, folder) = (Workspace::new(), Folder::new());
    assert!(workspace.fails(&["apply", folder.path(), "--prune", "--yes"]).contains("tablekeep.yaml"));
    folder.write("tablekeep.yaml", "format: 2\n");
    assert!(workspace.fails(&["apply", folder.path()]).contains("Upgrade Tablekeep"));
}

#[test]
fn a_byte_order_mark_and_windows_line_ends_change_nothing() {
    let (workspace, folder) = (Workspace::new(), Folder::of(&[("terms/a.yaml", GOOD)]));
    folder.apply(&workspace, &[]);
    let windows = format!("\u{FEFF}{}", GOOD.replace('\n', "\r\n"));
    for bytes in [windows.encode_utf16().flat_map(u16::to_le_bytes).collect(), windows.into_bytes()] {
        folder.write("terms/a.yaml", bytes);
        assert!(folder.steps(&workspace, &["--prune"]).is_empty());
        assert_eq!(workspace.json(&["export", folder.path()])["written"], json!([]));
    }
}
