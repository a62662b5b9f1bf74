//! Erasure, after which a table's values are in no byte of the workspace.

use tablekeep_domain::{Connection, Result, TableName, TableRecord, TableState, Watch};
use tablekeep_store::{Db, Organization};

use super::edits_as_of;
use crate::Workspace;
use crate::impact::doubt_before_erasure;

const CLEANED_UP: &str = "Cleaned up: its card and values are erased";

impl Workspace {
    pub(crate) fn erase_cards(
        &self,
        connection: &Connection,
        tables: &[TableRecord],
        still_applies: impl Fn(&TableRecord) -> bool,
    ) -> Result<Vec<TableName>> {
        if tables.is_empty() {
            return Ok(Vec::new());
        }
        self.erase_values(tables, |db| {
            let mut erased = Vec::new();
            for table in tables {
                erased.extend(db.table(table.id)?.filter(&still_applies));
            }
            doubt_before_erasure(db, connection, &erased)?;
            erased.iter().try_for_each(|table| self.erase_card(db, connection, table))?;
            tablekeep_team::note_withdrawal(db, connection, &erased, false)?;
            let (ids, names): (Vec<_>, Vec<_>) =
                erased.into_iter().map(|table| (table.id, table.name)).unzip();
            db.empty_summary_drawing_on(&ids)?;
            tracing::info!(connection = connection.name, tables = ids.len(), "erased cards");
            Ok(names)
        })
    }

    fn erase_card(
        &self,
        db: &Db<'_, Organization>,
        connection: &Connection,
        table: &TableRecord,
    ) -> Result<()> {
        // Without the card, flags and joins have to be under the names that were last listed.
        let edits = match db.layout(connection.id, &table.name)? {
            Some(layout) => {
                self.move_joins(db, connection.id, &table.name, &layout.outline())?;
                edits_as_of(db, connection.id, &table.name, &layout.outline())?
            }
            None => db.edits(table.id)?,
        };
        self.move_edits(db, connection.id, &table.name, &edits.flags_only())?;
        db.redact_history(table.id, Vec::clear)?;
        db.leave_runs(table.id)?;
        db.delete_notes(table.id)?;
        db.delete_card(table.id)?;
        if !table.available {
            if !self.has_decisions(db, connection, &table.name)? {
                db.delete_layout(connection.id, &table.name)?;
            }
            db.append_history(table.id, self.now(), TableState::Unavailable, &[], Some(CLEANED_UP))?;
            return db.delete_table(table.id);
        }
        let blank = TableRecord {
            analyzed_at: None,
            card_version: table.card_version + 1,
            changes: Vec::new(),
            signals: Vec::new(),
            failure: None,
            watch: Watch { structure: table.watch.structure, ..Watch::default() },
            ..table.clone()
        };
        db.update_table(table, &blank, self.now()).map(drop)
    }

    /// The one way to erase values of these tables: it drops every copy that other features hold, runs
    /// `write`, and rewrites the files.
    pub(crate) fn erase_values<T>(
        &self,
        tables: &[TableRecord],
        write: impl FnOnce(&Db<'_, Organization>) -> Result<T>,
    ) -> Result<T> {
        let erased = self.organization.erase(|db| {
            db.forget_copies(&self.owner_store, tables)?;
            write(db)
        });
        erased.inspect(|_| self.prune_usage())
    }
}
