//! Telling which tables' documents have changed, without reading their cards.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use tablekeep_domain::{Result, TableId, UsableTable};
use tablekeep_store::{Db, Organization, stamp_of};

use crate::linked_terms::LinkedTerms;
use crate::reach::Reach;

/// Stands for all that the documents of a reach are made from.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Stamps {
    glossary: Option<i64>,
    /// Under a role, each table of the workspace by its own name, with a stamp of its full name and of whether
    /// the role has it. Prose loses the names of those that it has not.
    names: Vec<(String, u64)>,
    /// In the order of the reach.
    tables: Vec<TableStamp>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct TableStamp {
    id: TableId,
    name: u64,
    /// `None` where it is not known what the document was made from.
    contents: Option<u64>,
    terms: u64,
}

/// Where the earlier index has a table.
#[derive(Clone, Copy)]
pub(super) struct Earlier {
    pub place: usize,
    pub is_current: bool,
}

impl Stamps {
    /// `earlier` spares reading the glossary where that has not changed.
    pub fn read(db: &Db<'_, Organization>, reach: &Reach, earlier: &Self) -> Result<Self> {
        let stored = db.table_stamps(reach.connection.id)?;
        let sample_rows = reach.audience.as_ref().map(|audience| audience.role.sample_rows);
        let own = |table: &UsableTable| {
            // A card is read with its changes applied.
            let changes: Vec<_> =
                table.changes.iter().map(|change| serde_json::to_string(change).ok()).collect();
            stamp_of((stored.get(&table.id), changes, sample_rows))
        };
        let mut contents: Vec<u64> = reach.tables.iter().map(own).collect();
        for join in db.join_stamps()? {
            let Some(place) = reach.place(join.table) else { continue };
            let target = reach.table(join.target);
            let labels = join.lends_labels.then(|| (stored.get(&join.target), target.map(own)));
            let stamp = stamp_of((join.stamp, target.map(|target| target.id), labels));
            contents[place] = contents[place].wrapping_add(stamp);
        }
        let tables = reach.tables.iter().zip(contents).map(|(table, contents)| TableStamp {
            id: table.id,
            name: stamp_of(&table.name),
            contents: Some(contents),
            terms: 0,
        });
        let (mut tables, glossary): (Vec<_>, _) = (tables.collect(), db.glossary_version()?);
        let named = |table: &TableStamp| (table.id, table.name);
        if glossary == earlier.glossary && tables.iter().map(named).eq(earlier.tables.iter().map(named)) {
            tables.iter_mut().zip(&earlier.tables).for_each(|(now, was)| now.terms = was.terms);
        } else {
            let terms = LinkedTerms::of_connection(db, &reach.connection.name)?;
            let stamps = reach.tables.iter().map(|table| stamp_of(terms.terms(&table.name)));
            tables.iter_mut().zip(stamps).for_each(|(now, stamp)| now.terms = stamp);
        }
        let mut names = Vec::new();
        if let Some(audience) = &reach.audience {
            for (side, tables) in audience.boundary(db)?.iter().enumerate() {
                names.extend(tables.iter().map(|name| (name.table.clone(), stamp_of((name, side)))));
            }
        }
        Ok(Self { glossary, names, tables })
    }

    /// For each table of the reach.
    pub fn compare(
        &self,
        db: &Db<'_, Organization>,
        reach: &Reach,
        earlier: &Self,
    ) -> Result<Vec<Option<Earlier>>> {
        let mut reworded = HashSet::new();
        if self.names != earlier.names && !earlier.tables.is_empty() {
            let [now, was] = [self, earlier].map(|stamps| stamps.names.iter().collect::<HashSet<_>>());
            let moved = now.symmetric_difference(&was).map(|(name, _)| name.as_str());
            reworded.extend(reach.tables_mentioning(db, moved)?);
        }
        let places: HashMap<_, _> =
            earlier.tables.iter().zip(0..).map(|(table, at)| (table.id, at)).collect();
        let compared = self.tables.iter().map(|table| {
            let place: usize = *places.get(&table.id)?;
            Some(Earlier {
                place,
                is_current: earlier.tables[place] == *table && !reworded.contains(&table.id),
            })
        });
        Ok(compared.collect())
    }

    /// A table that was written to while the documents were read may have been read before that or after it.
    pub fn doubt_changes(&mut self, later: &Self) {
        for (table, _) in self.tables.iter_mut().zip(&later.tables).filter(|(was, now)| **was != **now) {
            table.contents = None;
        }
    }
}
