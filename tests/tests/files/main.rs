//! `export` and `apply`, through the real command.

mod applying;
mod edits_since;
mod exporting;
mod mistakes;
mod questions;
mod recipe;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde_json::Value;
use tablekeep_tests::workspace::{DB, Workspace, column, files_under};

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn exported(workspace: &Workspace) -> Self {
        let folder = Self::new();
        workspace.ok(&["export", folder.path()]);
        folder
    }

    fn of(files: &[(&str, &str)]) -> Self {
        let folder = Self::new();
        folder.write("tablekeep.yaml", "format: 1\n");
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    /// As another checkout would be.
    fn copy(&self) -> Self {
        let copy = Self::new();
        self.texts().iter().for_each(|(name, text)| copy.write(name, text));
        copy
    }

    fn path(&self) -> &str {
        self.0.path().to_str().unwrap()
    }

    fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.file(name).parent().unwrap()).unwrap();
        fs::write(self.file(name), content).unwrap();
    }

    #[track_caller]
    fn edit(&self, name: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.file(name)).unwrap();
        assert!(text.contains(old), "{text}");
        self.write(name, text.replace(old, new));
    }

    fn remove(&self, name: &str) {
        fs::remove_file(self.file(name)).unwrap();
    }

    fn texts(&self) -> BTreeMap<String, String> {
        let name = |path: &PathBuf| path.strip_prefix(self.0.path()).unwrap().display().to_string();
        files_under(self.0.path())
            .iter()
            .map(|path| (name(path), fs::read_to_string(path).unwrap()))
            .collect()
    }

    #[track_caller]
    fn apply(&self, workspace: &Workspace, flags: &[&str]) -> Value {
        workspace.json(&[&["apply", self.path()], flags].concat())
    }

    /// Each as "outcome action subject".
    #[track_caller]
    fn steps(&self, workspace: &Workspace, flags: &[&str]) -> Vec<String> {
        let steps = &self.apply(workspace, flags)["steps"];
        let [outcomes, actions, subjects] =
            ["outcome", "action", "subject"].map(|field| column(steps, field));
        (0..outcomes.len()).map(|at| format!("{} {} {}", outcomes[at], actions[at], subjects[at])).collect()
    }
}

fn add(workspace: &Workspace, term: &str, definition: &str) {
    workspace.ok(&["glossary", "add", "--definition", definition, "--", term]);
}

fn redefine(workspace: &Workspace, term: &str, definition: &str) {
    workspace.ok(&["glossary", "edit", term, "--definition", definition]);
}

fn definitions(workspace: &Workspace) -> Vec<String> {
    column(&workspace.json(&["glossary", "list"]), "definition")
}

fn audit(workspace: &Workspace) -> Value {
    workspace.json(&["audit"])
}

/// One decision of each kind, about the tables of `fixtures::shop`.
fn decide(workspace: &Workspace) {
    let (link, allowed) = (format!("{DB}/orders"), format!("{DB}/ord*"));
    let commands: [&[&str]; 12] = [
        &["glossary", "add", "net revenue", "--definition", "Sales.", "--formula", "SUM(amt)\nWHERE amt > 0"],
        &["glossary", "edit", "net revenue", "--synonym", "NR", "--link", &link, "--owner", "Finance"],
        &["glossary", "add", "mine", "--definition", "PRIVATE", "--personal"],
        &["edit", DB, "orders", "--description", "One row per order.\nNever deleted."],
        &["edit", DB, "orders", "note", "--personal", "yes", "--description", "Free text."],
        &["edit", DB, "items", "kind_cd", "--code", "no"],
        &["edit", DB, "payroll", "--deprecated", "yes", "--use-instead", "items"],
        &["edit", DB, "items", "--deprecated", "no"],
        &["join", "add", DB, "orders.amt", "items.id"],
        &["join", "reject", DB, "payroll.id", "items.id"],
        &["role", "add", "sales", "--allow", &allowed],
        &["role", "add", "all", "--allow", "*/*", "--sample-rows"],
    ];
    for command in commands {
        workspace.ok(command);
    }
}
