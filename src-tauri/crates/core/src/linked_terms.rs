//! From tables to the organization's terms that link to them.

use std::collections::HashMap;

use tablekeep_domain::{Change, Result, TableName};
use tablekeep_glossary::Entry;
use tablekeep_store::{Db, Organization};

pub(crate) struct LinkedTerms {
    entries: Vec<Entry>,
    /// Places in `entries`, by the table as the link names it.
    places: HashMap<String, Vec<usize>>,
}

impl LinkedTerms {
    pub(crate) fn of_connection(db: &Db<'_, Organization>, connection: &str) -> Result<Self> {
        let terms = db.terms_linked_to_connection(connection)?;
        Ok(Self::new(terms.into_iter().map(|term| term.entry).collect(), connection))
    }

    /// Knows of this one table only.
    pub(crate) fn of_table(db: &Db<'_, Organization>, connection: &str, table: &TableName) -> Result<Self> {
        Ok(Self::new(db.entries_linked_to(connection, table)?, connection))
    }

    fn new(entries: Vec<Entry>, connection: &str) -> Self {
        let mut places: HashMap<String, Vec<usize>> = HashMap::new();
        for (place, entry) in entries.iter().enumerate() {
            for link in entry.links.iter().filter(|link| link.connection == connection) {
                places.entry(link.table.clone()).or_default().push(place);
            }
        }
        Self { entries, places }
    }

    /// Oldest first.
    pub(crate) fn entries(&self, table: &TableName) -> impl Iterator<Item = &Entry> + use<'_> {
        let names = [&table.to_string(), &table.table];
        let mut places: Vec<_> =
            names.into_iter().filter_map(|name| self.places.get(name)).flatten().collect();
        places.sort_unstable();
        places.dedup();
        places.into_iter().map(|&place| &self.entries[place])
    }

    pub(crate) fn terms(&self, table: &TableName) -> Vec<String> {
        self.entries(table).map(|entry| entry.term.clone()).collect()
    }
}

pub(crate) fn lost_columns(changes: &[Change]) -> impl Iterator<Item = &str> {
    changes.iter().filter_map(|change| match change {
        Change::ColumnRemoved { column, .. } | Change::ColumnRenamed { from: column, .. } => {
            Some(column.as_str())
        }
        _ => None,
    })
}
