//! No file makes `apply` or the reader of questions panic or hang. An input's first byte picks its folder.

#![no_main]

mod shop;

use std::fs;

use shop::{FOLDER, OWNER, RUNTIME, unless_refused};
use tablekeep_core::ApplyRequest;
use tablekeep_glossary::read_questions;

const SHELVES: [&str; 4] = ["terms", "roles", "tables", "questions"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((shelf, text)) = input.split_first() else { return };
    let folder = FOLDER.join("files");
    let shelf = folder.join(SHELVES[usize::from(*shelf) % SHELVES.len()]);
    fs::create_dir_all(&shelf).unwrap();
    fs::write(folder.join("tablekeep.yaml"), "format: 1").unwrap();
    fs::write(shelf.join("a.yaml"), text).unwrap();
    let request = ApplyRequest { folder, dry_run: true, prune: false, overwrite: true, seen: None };
    unless_refused(RUNTIME.block_on(OWNER.administrator().unwrap().apply_files(&request)));
    fs::remove_dir_all(shelf).unwrap();

    for name in ["a.csv", "a.jsonl", "a.yaml"] {
        fs::write(FOLDER.join(name), text).unwrap();
        unless_refused(read_questions(&FOLDER.join(name), None));
    }
});
