//! Other words for what a question's word means.
//!
//! In the lists, the words of a line stand for each other. Where it has a colon, those before it stand for those after.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::words::stem;

const LISTS: [&str; 2] = [include_str!("meanings/english.txt"), include_str!("meanings/korean.txt")];

/// In English, for a stem or a Korean noun.
pub fn meanings_of(root: &str) -> &'static [&'static str] {
    static MEANINGS: LazyLock<HashMap<String, Vec<&str>>> = LazyLock::new(|| {
        let mut meanings = HashMap::<_, Vec<_>>::new();
        for line in LISTS.iter().flat_map(|list| list.lines()) {
            let (words, others) = line.split_once(": ").unwrap_or((line, line));
            for word in words.split(' ') {
                meanings
                    .entry(stem(word))
                    .or_default()
                    .extend(others.split(' ').filter(|other| *other != word));
            }
        }
        meanings
    });
    MEANINGS.get(root).map_or(&[], Vec::as_slice)
}
