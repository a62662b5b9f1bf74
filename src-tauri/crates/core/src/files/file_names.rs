//! Names for files that are safe and distinct on Linux, macOS and Windows.

use tablekeep_glossary::spelling_key;

use super::documents::title_of;
use crate::decisions::Decision;

/// Two of these and a folder stay well within Windows' 260 characters.
const LONGEST_BYTES: usize = 72;
const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "com", "lpt"];

/// Without its extension. Two documents may want the same one.
pub(super) fn wanted_path(decision: &Decision) -> String {
    let (shelf, title) = title_of(decision);
    let parts = decision.connection().into_iter().chain([title.as_str()]).map(safe);
    format!("{}/{}", shelf.folder(), parts.collect::<Vec<_>>().join("/"))
}

/// The same for paths that some file system takes for one.
pub(super) fn folded(path: &str) -> String {
    spelling_key(path)
}

/// Letters, digits and `_` in folded case, with a dot or a dash between runs of them.
fn safe(name: &str) -> String {
    let is_kept = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.');
    let words: Vec<String> = name.split_whitespace().map(spelling_key).collect();
    let runs = words.iter().flat_map(|word| word.split(|c| !is_kept(c))).filter(|run| !run.is_empty());
    let joined = runs.collect::<Vec<_>>().join("-");
    let name = joined[..joined.floor_char_boundary(LONGEST_BYTES)].trim_matches(['.', '-']);
    let stem = name.split('.').next().unwrap_or_default().trim_end_matches(|c: char| c.is_ascii_digit());
    if name.is_empty() || DEVICES.contains(&stem) { format!("_{name}") } else { name.to_owned() }
}
