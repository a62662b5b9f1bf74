//! Finds the key that a column is plainly named for, which makes a join even with no rows.

use std::collections::HashMap;

use tablekeep_domain::Namespace;

use super::facts::{ColumnFacts, LinkFacts};
use super::guesses::is_foreign;
use crate::names::{Words, among, is_kind, is_person};

/// How well a table answers to a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// Its key has that name, though the table is called something else.
    SameKey,
    /// The name is the table's, and the column is only presumed to be its key.
    Presumed,
    Owner,
}

#[derive(Clone, Copy)]
struct Target<'a> {
    claim: Claim,
    /// None when two tables have an equal claim.
    key: Option<(&'a LinkFacts, &'a ColumnFacts)>,
}

/// By schema and name. Every key is also entered under no schema.
pub struct Keys<'a>(HashMap<Option<Namespace<'a>>, HashMap<String, Target<'a>>>);

impl<'a> Keys<'a> {
    pub fn of(tables: &'a [LinkFacts]) -> Self {
        let mut keys = Self(HashMap::new());
        for table in tables.iter().filter(|table| !table.is_view) {
            let subject = Words::subject(&table.name);
            for column in table.columns.iter().filter(|column| column.unique || table.primary_key.is_empty())
            {
                if table.foreign_keys.iter().any(|key| key.columns == [column.name.as_str()]) {
                    continue;
                }
                let words = Words::of(&column.name);
                let stem = words.stem();
                let is_primary = table.primary_key == [column.name.as_str()];
                let has_ending = stem.len() < words.len();
                if has_ending && (stem.is_empty() || subject.ends_with(stem)) {
                    let claim = if column.unique { Claim::Owner } else { Claim::Presumed };
                    keys.enter(format!("{} {}", subject.join(" "), words.head()), claim, table, column);
                    if !stem.is_empty() && stem.len() < subject.len() && column.unique {
                        keys.enter(words.join(" "), Claim::SameKey, table, column);
                    }
                } else if is_primary && is_named_for(table, column, &words) {
                    keys.enter(words.join(" "), Claim::SameKey, table, column);
                }
            }
        }
        keys
    }

    fn enter(&mut self, name: String, claim: Claim, table: &'a LinkFacts, column: &'a ColumnFacts) {
        let target = Target { claim, key: Some((table, column)) };
        for schema in table.name.namespace().map(Some).into_iter().chain([None]) {
            let names = self.0.entry(schema).or_default();
            match names.get_mut(&name) {
                Some(held) if held.claim == claim => held.key = None,
                Some(held) if held.claim > claim => {}
                _ => drop(names.insert(name.clone(), target)),
            }
        }
    }

    pub fn target(
        &self,
        table: &'a LinkFacts,
        subject: &Words,
        column: &ColumnFacts,
        words: &Words,
    ) -> Option<(&'a LinkFacts, &'a str)> {
        if is_foreign(words) {
            return None;
        }
        let find = |name: &[String]| {
            let name = name.join(" ");
            [table.name.namespace(), None].iter().find_map(|schema| self.0.get(schema)?.get(&name).copied())
        };
        // `orders.status_id` means an order status before any other, and `billing_address_id` an address.
        let own_kind = || {
            words
                .stem()
                .last()
                .is_some_and(|word| is_kind(word))
                .then(|| find(&[&subject[..], words].concat()))?
        };
        let exact = || find(words).filter(|found| found.claim > Claim::SameKey || !column.unique);
        let qualified = || {
            let is_parent = words.first().is_some_and(|first| first == "parent");
            let mut endings = (1..words.len().saturating_sub(1)).filter_map(|from| find(&words[from..]));
            // The key `student_course_id` is its own table's, and no course's.
            let is_own_key = table.primary_key == [column.name.as_str()];
            endings.find(|found| !is_own_key && (found.claim > Claim::SameKey || is_parent))
        };
        let (target, key) = match own_kind().or_else(exact).or_else(qualified) {
            Some(found) => found.key?,
            None => (table, own_key(table, subject, words)?),
        };
        let is_itself = target.name == table.name && (key.name == column.name || column.unique);
        (!is_itself && key.class() == column.class() && key.overlaps(column)).then_some((target, &key.name))
    }
}

/// `parent_id`, or a person's `manager_id`, refers to the table's own key.
fn own_key<'a>(table: &'a LinkFacts, subject: &Words, words: &Words) -> Option<&'a ColumnFacts> {
    let ([stem], [key]) = (words.stem(), &table.primary_key[..]) else { return None };
    let refers = stem == "parent" || is_person(subject.head()) && among!(stem, "manager supervisor");
    table.column(key).filter(|_| refers && words.len() == 2)
}

/// Whether a primary key is the table's own, not another's that it has one row for, as `avatar (user_id)` has.
fn is_named_for(table: &LinkFacts, key: &ColumnFacts, words: &Words) -> bool {
    match words.stem() {
        [] => false,
        stem if stem.len() == words.len() => among!(words.head(), "sku isbn ean upc"),
        [_] => {
            // An abbreviation keeps its letters in order: `WH_CD` is the key of `WAREHOUSE`.
            let (table, key) = (table.name.table.to_lowercase(), key.name.to_lowercase());
            let first = key.split_once('_').map_or(words[0].as_str(), |(first, _)| first);
            let mut letters = table.chars();
            first.chars().all(|letter| letters.any(|next| next == letter))
        }
        _ => true,
    }
}
