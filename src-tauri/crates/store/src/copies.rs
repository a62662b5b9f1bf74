//! The places outside a table's own rows where its values can be repeated.

use tablekeep_domain::{Result, TableId, TableName, TableRecord};

use crate::{Db, Organization, Personal, Store};

impl Db<'_, Personal> {
    /// In a conversation or in an evaluation.
    pub fn any_answer_drew_on(&self, tables: &[TableId]) -> Result<bool> {
        Ok(self.any_turn_drew_on(tables)? || self.any_evaluation_drew_on(tables)?)
    }
}

impl Store<Personal> {
    /// Links the entries of one table to another too, for the owner and for everyone who is served.
    pub fn copy_everyones_links(&self, connection: &str, from: &TableName, to: &TableName) -> Result<()> {
        let copy = |store: &Self| store.write(|db| db.copy_links(connection, from, to)).map(drop);
        copy(self).and_then(|()| self.served().for_each(|_, store| copy(store)))
    }

    /// A host's model wrote them, and nothing tells what it had read. So one that names no table goes too.
    fn forget_candidates_about(&self, tables: &[TableRecord]) -> Result<()> {
        let is_erased = |link: &str| {
            let before = |table: &TableRecord| link.strip_suffix(table.name.table.as_str());
            tables.iter().filter_map(before).any(|schema| schema.is_empty() || schema.ends_with('.'))
        };
        let mut doomed = self.read(|db| db.all_candidates())?;
        doomed.retain(|candidate| {
            let links = &candidate.entry.links;
            links.is_empty() || links.iter().any(|link| is_erased(&link.table))
        });
        if tables.is_empty() || doomed.is_empty() {
            return Ok(());
        }
        self.erase(|db| doomed.iter().try_for_each(|candidate| db.delete_candidate(candidate.id)))
    }
}

impl Db<'_, Organization> {
    /// Makes the transaction an erasure, and drops the answers, pins, offers and candidates that drew on these tables.
    /// Answers go before it commits, so that a crash cannot leave them behind. Their questions stay.
    pub fn forget_copies(&self, personal: &Store<Personal>, tables: &[TableRecord]) -> Result<()> {
        self.begin_erasing()?;
        let ids: Vec<TableId> = tables.iter().map(|table| table.id).collect();
        if personal.read(|db| db.any_answer_drew_on(&ids))? {
            personal.erase(|db| {
                db.erase_turns_drawing_on(&ids).and_then(|()| db.erase_evaluations_drawing_on(&ids))
            })?;
        }
        personal.served().for_each(|_, store| store.forget_candidates_about(tables))?;
        self.forget_pins_and_offers(tables)?;
        ids.into_iter().try_for_each(|id| self.delete_candidates_drawing_on(id))
    }
}
