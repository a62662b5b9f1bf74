//! Which keys of a JSON column a card keeps: those that name a field, and that many people's rows share.

use tablekeep_domain::{JsonKey, JsonKeys};

use super::people::{is_given_name, is_korean_name};
use super::values::sensitive;
use crate::names::{Words, among, is_person};
use crate::values::{Node, Profile};

const DOCUMENTS: usize = 100;
const MOST_PATHS: usize = 30;
const LONGEST_KEY: usize = 40;
/// So many keys of one type, none of them in most rows, are a map's.
const SCATTERED_KEYS: usize = 8;

struct Walk<'a> {
    is_shared: &'a dyn Fn(&[usize]) -> bool,
    found: JsonKeys,
}

/// `is_shared` tells whether some rows are enough people's.
pub fn json_keys(column: &str, profile: &Profile, is_shared: &dyn Fn(&[usize]) -> bool) -> Option<JsonKeys> {
    let filled = (0..profile.places.len()).filter_map(|row| Some((row, profile.at(row)?)));
    let (mut root, mut partial) = (Node::default(), false);
    // An odd step, so that rows of two kinds in turn are both seen.
    for (row, document) in filled.step_by((profile.filled / DOCUMENTS) | 1) {
        partial |= !root.add(row, document);
    }
    let mut walk = Walk { is_shared, found: JsonKeys { keys: Vec::new(), partial } };
    walk.visit(String::new(), column, root, false);
    let mut found = walk.found;
    if found.keys.len() > MOST_PATHS {
        found.keys.sort_by_key(|key| key.path.matches('.').count());
        found.keys.truncate(MOST_PATHS);
        found.partial = true;
    }
    (!found.keys.is_empty()).then_some(found)
}

impl Walk<'_> {
    fn visit(&mut self, path: String, name: &str, mut node: Node, holds_data: bool) {
        let (before, types) = (self.found.keys.len(), node.types());
        let inner = |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
        node.fields.retain(|(_, field)| !field.rows.is_empty());
        if holds_data && !node.fields.is_empty() || is_map(name, &node) {
            // Their names are lost in the merge, and may be all that tells.
            let are_maps = node.fields.iter().any(|(key, field)| names_field(key) && is_map(key, field));
            let mut any = Node::default();
            node.fields.into_iter().for_each(|(_, field)| any.merge(field));
            self.visit(inner("*"), "", any, are_maps);
        } else {
            for (key, field) in node.fields {
                if names_field(key) && (self.is_shared)(&field.rows) {
                    self.visit(inner(key), key, field, false);
                } else {
                    self.found.partial = true;
                }
            }
        }
        if let Some(elements) = node.elements.filter(|elements| !elements.rows.is_empty()) {
            self.visit(format!("{path}[]"), "", *elements, false);
        }
        // A path into it says that it is an object or an array.
        let is_scalar_too = types.iter().any(|kind| !among!(kind, "object array null"));
        if !path.is_empty() && (self.found.keys.len() == before || is_scalar_too) {
            self.found.keys.insert(before, JsonKey { path, types });
        }
    }
}

/// A word as a program would choose it, and not an id, an address or a name.
fn names_field(key: &str) -> bool {
    key.len() <= LONGEST_KEY
        && key.trim_start_matches(['_', '$', '@']).starts_with(char::is_alphabetic)
        && key.chars().skip(1).all(|c| c.is_alphanumeric() || "_-".contains(c))
        && key.chars().filter(|c| c.is_numeric()).count() <= 2
        && sensitive(key).is_none()
        && !is_korean_name(key)
        && !key.split(['_', '-']).next().is_some_and(|word| is_given_name(word) && !is_also_a_word(word))
}

fn is_also_a_word(name: &str) -> bool {
    among!(name.to_lowercase(), "mark grace frank jack carol max bill will")
}

/// Whether an object's keys are data, so that even those that look like fields are.
fn is_map(name: &str, node: &Node) -> bool {
    let Some((_, first)) = node.fields.first() else { return false };
    let data = node.fields.iter().filter(|(key, _)| !names_field(key)).count();
    let is_uniform = node.fields.iter().all(|(_, field)| field.is_typed_as(first));
    let is_scattered = node.fields.len() >= SCATTERED_KEYS
        && node.fields.iter().all(|(_, field)| field.rows.len() * 2 < node.rows.len());
    let stems = node.fields.iter().map(|(key, _)| key.trim_end_matches(|c: char| c.is_ascii_digit()));
    let is_numbered = node.fields.len() >= 3 && stems.clone().all(|stem| Some(stem) == stems.clone().next());
    let words = Words::of(name);
    let is_plural = name.ends_with(['s', 'S']) && !name.to_lowercase().ends_with(words.head());
    let is_of_people = is_person(words.head()) || among!(words.head(), "friend follower like vote reaction");
    let is_like_first =
        |own: &Node| own.fields.iter().map(|(key, _)| key).eq(first.fields.iter().map(|(key, _)| key));
    // `approvals` and `splits` have an entry for each of something, which may well be a person.
    let lists_things = is_of_people && (is_plural || words.any(|word| among!(word, "by per")))
        || is_plural
            && !lists_fields(words.head())
            && node.fields.iter().all(|(_, field)| is_like_first(field));
    node.has_more_fields
        || data * 2 > node.fields.len()
        || is_uniform
            && (data > 0 && data * 4 >= node.fields.len() || is_scattered || is_numbered || lists_things)
}

/// Whether several of these are a program's own fields.
fn lists_fields(thing: &str) -> bool {
    among!(
        thing,
        "setting option preference pref flag feature param parameter arg argument attribute attr property prop field \
         detail extra spec dimension metric stat statistic count total amount price rate fee limit tag label header \
         permission capability coordinate coord translation title url link id date timestamp value utm"
    )
}
