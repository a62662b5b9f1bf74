//! Keys of several columns, found in another table under the same names.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use tablekeep_domain::Namespace;

use super::candidate::{Candidate, Proof};
use super::facts::LinkFacts;
use super::key_index::KeyIndex;
use super::spelling::{column_prefix, unprefixed};

/// A column that ends more keys than this is not looked up.
const MOST_SHARING: usize = 100;
/// For one set of columns.
const MOST_GUESSES: usize = 2;
const MOST_SETS: usize = 4;

type Key<'a> = (&'a LinkFacts, &'a [String]);

/// By schema and the name of the last column.
pub struct CompoundKeys<'a>(HashMap<(Option<Namespace<'a>>, String), Vec<Key<'a>>>);

fn plain(column: &str, prefix: &str) -> String {
    unprefixed(column, prefix).to_lowercase().replace('_', "")
}

impl<'a> CompoundKeys<'a> {
    pub fn of(tables: &'a [LinkFacts], index: &KeyIndex) -> Self {
        let mut all = HashMap::<_, Vec<_>>::new();
        for table in tables.iter().filter(|table| !table.is_view && table.has_rows()) {
            for key in table.keys() {
                let [_, .., last] = key else { continue };
                let prefix = column_prefix(table);
                // Every table has an `id`, so `(tenant_id, id)` is found by its table's name instead.
                let id = index.id_of(table);
                if key.iter().all(|column| Some(column.as_str()) != id) {
                    all.entry((table.name.namespace(), plain(last, prefix))).or_default().push((table, key));
                }
            }
        }
        all.retain(|_, sharing| sharing.len() <= MOST_SHARING);
        Self(all)
    }

    /// For each set of the table's columns that is another's key, the tables that it may refer to.
    pub fn guesses(&self, table: &'a LinkFacts) -> Vec<Vec<Candidate<'a>>> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let prefix = column_prefix(table);
        let columns: BTreeMap<_, _> =
            table.column_names().map(|column| (plain(column, prefix), column)).collect();
        let keys = columns.keys().filter_map(|name| self.0.get(&(table.name.namespace(), name.clone())));
        let mut by_columns = BTreeMap::<Vec<&str>, Vec<Candidate>>::new();
        for &(target, key) in keys.flatten().filter(|(target, _)| target.name != table.name) {
            let prefix = column_prefix(target);
            let own = key.iter().map(|column| columns.get(&plain(column, prefix)).copied());
            let Some(own) = own.collect::<Option<Vec<_>>>() else { continue };
            let is_declared = table
                .foreign_keys
                .iter()
                .any(|key| own.iter().all(|own| key.columns.iter().any(|column| column == own)));
            // Of two tables with one key, the one with fewer rows or the longer name refers to the other.
            let standing = |table: &LinkFacts| (table.rows, Reverse(table.name.table.len()));
            if is_declared || table.is_key(&own) && standing(table) >= standing(target) {
                continue;
            }
            let pairs = own.iter().copied().zip(key.iter().map(String::as_str));
            let candidate = Candidate::new(table, target, pairs, Proof::NearlyAll);
            let mut set = own;
            set.sort_unstable();
            by_columns.entry(set).or_default().push(candidate);
        }
        let mut sets: Vec<_> = by_columns.into_values().take(MOST_SETS).collect();
        for set in &mut sets {
            set.sort_by_key(|candidate| (Reverse(candidate.target.rows), candidate.target.name.table.len()));
            set.truncate(MOST_GUESSES);
            set.iter_mut().enumerate().for_each(|(rank, candidate)| candidate.rank = rank);
        }
        sets
    }
}
