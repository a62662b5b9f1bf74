//! The mark that keeps a table's values from every role.

use tablekeep_cards::LinkFacts;
use tablekeep_domain::{Card, Result, TableId, TableRecord};
use tablekeep_store::{Db, Organization};

use crate::Workspace;

impl Workspace {
    /// Only an analysis takes it off again: the card's values may have been read while it applied.
    pub(crate) fn mark_row_security(&self, db: &Db<'_, Organization>, table: TableId) -> Result<()> {
        if let (Some(before), Some(card)) = (db.table(table)?, db.card(table)?)
            && !card.row_security
        {
            let card = Card { row_security: true, ..card };
            db.put_card(before.id, &card, &LinkFacts::of(&before.name, &card))?;
            let after = TableRecord { card_version: before.card_version + 1, ..before.clone() };
            db.update_table(&before, &after, self.now())?;
        }
        Ok(())
    }
}
