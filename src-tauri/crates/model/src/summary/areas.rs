//! Sorting tables into subject areas, from their names and joins alone.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use tablekeep_domain::TableName;

use super::TableBrief;

/// Fewer tables than this with one prefix are a coincidence.
const FEWEST_SHARING_A_PREFIX: usize = 3;

pub struct Area<'a> {
    /// Unset for the tables that belong nowhere else.
    pub name: Option<String>,
    /// The most central first.
    pub tables: Vec<&'a TableBrief>,
}

/// For each table, the others that it joins in either direction. Code tables join everything, so they say
/// nothing about subjects and are left out.
pub struct Neighbours<'a>(HashMap<&'a TableName, BTreeSet<&'a TableName>>);

impl<'a> Neighbours<'a> {
    pub fn new(tables: &'a [TableBrief]) -> Self {
        let subjects = || tables.iter().filter(|table| !table.code_table);
        let mut neighbours: HashMap<_, _> = subjects().map(|table| (&table.name, BTreeSet::new())).collect();
        for table in subjects() {
            for target in table.joins_to.iter().filter(|target| **target != table.name) {
                if let Some(of_target) = neighbours.get_mut(target) {
                    of_target.insert(&table.name);
                    neighbours.entry(&table.name).or_default().insert(target);
                }
            }
        }
        Self(neighbours)
    }

    pub fn count(&self, name: &TableName) -> usize {
        self.0.get(name).map_or(0, BTreeSet::len)
    }

    pub fn central_first(&self, tables: &'a [TableBrief]) -> Vec<&'a TableBrief> {
        let mut ranked: Vec<_> = tables.iter().collect();
        ranked.sort_by_key(|table| (Reverse((self.count(&table.name), table.rows)), &table.name));
        ranked
    }

    /// The best-joined of a table and its neighbours.
    fn hub(&self, name: &'a TableName) -> Option<&'a TableName> {
        let around = self.0.get(name).filter(|around| !around.is_empty())?;
        around.iter().copied().chain([name]).max_by_key(|name| (self.count(name), Reverse(*name)))
    }
}

/// The largest first. A table goes by its schema if there are several, else by its prefix, else by its joins.
pub fn areas(tables: &[TableBrief]) -> Vec<Area<'_>> {
    let neighbours = Neighbours::new(tables);
    let several_schemas = tables.iter().any(|table| table.name.namespace() != tables[0].name.namespace());
    let prefixes = prefixes(tables);
    let mut areas: BTreeMap<Option<String>, Vec<&TableBrief>> = BTreeMap::new();
    for table in neighbours.central_first(tables) {
        let schema = table.name.namespace().filter(|_| several_schemas);
        let name = (schema.map(|schema| format!("Schema {schema}")))
            .or_else(|| prefixes.get(&table.name).map(|prefix| format!("{prefix}*")))
            .or_else(|| {
                let mut hub = neighbours.hub(&table.name)?;
                while let Some(better) = neighbours.hub(hub).filter(|better| *better != hub) {
                    hub = better;
                }
                Some(format!("Around {}", hub.table))
            });
        areas.entry(name).or_default().push(table);
    }
    let mut areas: Vec<_> = areas.into_iter().map(|(name, tables)| Area { name, tables }).collect();
    areas.sort_by_key(|area| (area.name.is_none(), Reverse(area.tables.len())));
    areas
}

/// Each table's shortest prefix that sets a group apart: one that nearly all have, such as `tb_`, does not.
/// Empty unless most tables are named this way.
fn prefixes(tables: &[TableBrief]) -> HashMap<&TableName, &str> {
    fn of(table: &TableBrief) -> impl Iterator<Item = &str> {
        table.name.table.match_indices('_').map(|(end, _)| &table.name.table[..=end])
    }
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for prefix in tables.iter().flat_map(of) {
        *counts.entry(prefix).or_default() += 1;
    }
    let sets_apart =
        |prefix: &&str| (FEWEST_SHARING_A_PREFIX..=tables.len() * 4 / 5).contains(&counts[prefix]);
    let found: HashMap<_, _> =
        tables.iter().filter_map(|table| Some((&table.name, of(table).find(sets_apart)?))).collect();
    if found.len() * 2 > tables.len() { found } else { HashMap::new() }
}
