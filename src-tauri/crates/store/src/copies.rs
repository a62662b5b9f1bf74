//! The places outside a table's own rows where its values can be repeated.

use tablekeep_domain::{Result, TableId, TableRecord};

use crate::{Db, Organization, Personal, Store};

impl Db<'_, Personal> {
    /// In a conversation or in an evaluation.
    pub fn any_answer_drew_on(&self, tables: &[TableId]) -> Result<bool> {
        Ok(self.any_turn_drew_on(tables)? || self.any_evaluation_drew_on(tables)?)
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
        self.forget_pins_and_offers(tables)?;
        ids.into_iter().try_for_each(|id| self.delete_candidates_drawing_on(id))
    }
}
