//! The search index of one connection and role. It is kept in the store between runs, and only the tables that
//! changed are read again.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tablekeep_domain::{Error, Result, UsableTable};
use tablekeep_search::{Index, Revision, Search};
use tablekeep_store::{Db, IndexKey};

use super::Hit;
use super::documents::Documents;
use super::stamps::{Earlier, Stamps};
use crate::Session;
use crate::reach::Reach;

/// Other calls get the store between batches.
const CARDS_PER_READ: usize = 100;
/// The index of fewer is built in less time than it takes to store it.
const FEWEST_TABLES_KEPT: usize = 100;

/// By connection and role. Each has a lock of its own, so that building one holds up no other.
#[derive(Default)]
pub(crate) struct SearchIndexes(Mutex<HashMap<Key, Arc<Slot>>>);

type Key = (String, Option<String>);

/// An index, and the last reach that it was found to fit.
type Slot = Mutex<Option<(Weak<Reach>, Arc<TableIndex>)>>;

/// Its documents are the tables of a reach, in their order.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct TableIndex {
    stamps: Stamps,
    index: Index,
}

impl Session {
    pub(super) fn search_index(&self, reach: &Arc<Reach>) -> Result<Arc<TableIndex>> {
        let key = (reach.connection.name.clone(), self.role_name().map(str::to_owned));
        let slot = self.search_indexes.0.lock().entry(key).or_default().clone();
        let mut slot = slot.lock();
        // Every write to the store makes a new reach.
        if let Some((_, index)) = slot.as_ref().filter(|(fitted, _)| fitted.as_ptr() == Arc::as_ptr(reach)) {
            return Ok(index.clone());
        }
        let format = format!("{} {}", env!("CARGO_PKG_VERSION"), Index::FORMAT);
        let key = IndexKey { connection: reach.connection.id, role: self.role_name(), format: &format };
        let earlier = match slot.take() {
            Some((_, index)) => index,
            None => {
                // One that cannot be read is as good as none.
                let kept = self.organization.read(|db| db.search_index(key)).unwrap_or_default();
                Arc::new(kept.and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_default())
            }
        };
        let last_erasure = self.last_erasure_before(reach)?;
        let index = match self.revised(&earlier, reach)? {
            Some(revised) => {
                if reach.tables.len() >= FEWEST_TABLES_KEPT
                    && let Some(last_erasure) = last_erasure
                    && let Err(error) = self.keep(key, last_erasure, &revised)
                {
                    tracing::debug!(%error, "the search index was not stored");
                }
                Arc::new(revised)
            }
            None => earlier,
        };
        *slot = Some((Arc::downgrade(reach), index.clone()));
        Ok(index)
    }

    /// `None` if the store was written to since the reach was read, which may then hold something erased.
    fn last_erasure_before(&self, reach: &Arc<Reach>) -> Result<Option<i64>> {
        let last = self.organization.read(|db| db.last_erasure())?;
        let is_current = Arc::ptr_eq(&self.reach(&reach.connection.name)?, reach);
        Ok(last.filter(|_| is_current))
    }

    /// `None` if `earlier` is current.
    fn revised(&self, earlier: &TableIndex, reach: &Reach) -> Result<Option<TableIndex>> {
        let outdated = self.organization.read(|db| {
            let stamps = Stamps::read(db, reach, &earlier.stamps)?;
            if stamps == earlier.stamps {
                return Ok(None);
            }
            let places = stamps.compare(db, reach, &earlier.stamps)?;
            Ok(Some((stamps, places, Documents::new(db, reach)?)))
        })?;
        let Some((mut stamps, places, mut documents)) = outdated else { return Ok(None) };
        let mut revisions = Vec::with_capacity(places.len());
        for (tables, places) in reach.tables.chunks(CARDS_PER_READ).zip(places.chunks(CARDS_PER_READ)) {
            let read = |db: &Db<'_, _>| {
                let revision = |(table, was): (&UsableTable, &Option<Earlier>)| match *was {
                    Some(Earlier { place, is_current: true }) => Ok(Revision::Same(place)),
                    Some(Earlier { place, .. }) => Ok(Revision::Changed(place, documents.read(db, table)?)),
                    None => documents.read(db, table).map(Revision::New),
                };
                tables.iter().zip(places).map(revision).collect()
            };
            revisions.extend::<Vec<_>>(self.organization.read(read)?);
        }
        let later = self.organization.read(|db| Stamps::read(db, reach, &stamps))?;
        stamps.doubt_changes(&later);
        Ok(Some(TableIndex { stamps, index: earlier.index.revised(revisions) }))
    }

    /// A search is answered whether or not this succeeds, and never waits for another writer.
    fn keep(&self, key: IndexKey<'_>, last_erasure: i64, index: &TableIndex) -> Result<()> {
        let bytes = postcard::to_allocvec(index).map_err(Error::internal)?;
        self.organization.write_if_free(|db| db.keep_search_index(key, last_erasure, &bytes))
    }
}

impl TableIndex {
    pub(super) fn search<'a>(
        &self,
        reach: &'a Reach,
        question: &str,
        linked: impl Iterator<Item = &'a UsableTable>,
        limit: usize,
    ) -> Vec<Hit<'a>> {
        let linked: Vec<usize> = linked.filter_map(|table| reach.place(table.id)).collect();
        let hit = |document: usize| {
            let others = self.index.family(document).iter().filter(|other| **other != document);
            Hit { table: &reach.tables[document], alike: others.map(|other| &reach.tables[*other]).collect() }
        };
        self.index.search(Search { question, limit, linked: &linked }).into_iter().map(hit).collect()
    }
}
