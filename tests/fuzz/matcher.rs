//! The first line is a question, and each other line a term.

#![no_main]

use tablekeep_glossary::{Entry, Glossaries};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut lines = text.lines();
    let question = lines.next().unwrap_or_default();
    let entry =
        |term: &str| Entry { term: term.into(), definition: "d".into(), ..Entry::default() }.tidied().ok();
    let glossaries = Glossaries::new(lines.filter_map(entry).collect(), Vec::new());
    let highlighted: String = glossaries.segments(question).into_iter().map(|segment| segment.text).collect();
    assert_eq!(highlighted, question);
    assert!(glossaries.load(question, 2).entries.len() <= 2);
});
