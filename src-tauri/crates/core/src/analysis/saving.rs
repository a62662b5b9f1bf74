use tablekeep_cards::LinkFacts;
use tablekeep_domain::{Card, ConnectionId, Result, Watch};
use tablekeep_store::{Db, Organization, RunId, RunTableStatus};

use super::first_reading::save_habits;
use super::reading::Subject;
use crate::Workspace;
use crate::tables::edits_as_of;

impl Workspace {
    /// Stores a table's new card or its failure, unless the table was erased meanwhile. Availability is never
    /// touched. True if a list comparison has seen a newer structure than the card's, and has to be repeated.
    pub(super) fn save(
        &self,
        db: &Db<'_, Organization>,
        run: RunId,
        connection: ConnectionId,
        subject: &Subject,
        result: Result<Card>,
    ) -> Result<bool> {
        let id = subject.table.id;
        let status = if result.is_ok() { RunTableStatus::Done } else { RunTableStatus::Failed };
        let (true, Some(before)) = (db.settle_table(run, id, status)?, db.table(id)?) else {
            return Ok(false);
        };
        let mut after = before.clone();
        match result {
            Ok(mut card) => {
                // Read again, since a column may have been flagged while the model was answering.
                let edits = edits_as_of(db, connection, &before.name, &subject.live.outline())?;
                card.enforce(&edits);
                self.move_edits(db, connection, &before.name, &edits)?;
                self.move_joins(db, connection, &before.name, &subject.live.outline())?;
                db.outdate_join_fits(id)?;
                db.put_card(id, &card, &LinkFacts::of(&before.name, &card))?;
                if card.kind.is_view() {
                    db.put_view_definition(id, subject.definition.as_deref())?;
                }
                subject.shared.iter().try_for_each(|answer| answer.save(db, id))?;
                db.count_analysis(connection)?;
                after.analyzed_at = Some(self.now());
                after.card_version += 1;
                after.changes.clear();
                after.failure = None;
                after.watch = Watch::just_read(&subject.live, card.coverage(), self.now());
                db.put_compared_details(id, subject.live.details_digest(after.watch.structure))?;
                after.signals = save_habits(db, connection, subject, &card, &edits, &after)?;
            }
            Err(error) => after.failure = Some(error.to_string()),
        }
        db.update_table(&before, &after, self.now())?;
        Ok(after.watch.structure != before.watch.structure)
    }
}
