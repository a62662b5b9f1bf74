//! Glossaries, review lists, imports and minutes, through the real command.

mod entries;
mod finding;
mod importing;
mod links;
mod notes;
mod review;

use tablekeep_tests::workspace::{Workspace, column};

fn add(workspace: &Workspace, term: &str, definition: &str, more: &[&str]) {
    workspace.ok(&[&["glossary", "add", term, "--definition", definition], more].concat());
}

/// Writes a file beside the workspace, and gives its path.
fn file(workspace: &Workspace, name: &str, text: &str) -> String {
    let path = workspace.scratch(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, text).unwrap();
    path.display().to_string()
}

fn terms(workspace: &Workspace, command: &[&str]) -> Vec<String> {
    column(&workspace.json(command), "term")
}

fn loaded(workspace: &Workspace, question: &str) -> Vec<String> {
    column(&workspace.json(&["glossary", "match", question])["entries"], "term")
}

/// The id of the candidate with this term, on the organization's list.
fn candidate(workspace: &Workspace, term: &str) -> String {
    let list = workspace.json(&["review", "list"]);
    list.as_array().unwrap().iter().find(|candidate| candidate["term"] == term).unwrap()["id"].to_string()
}
