//! Holding the verified questions and the terms to what was found.

use std::collections::HashSet;

use tablekeep_domain::{Connection, Pin, Result, TableId};

use super::billing::is_too_soon;
use super::{Depth, Listed};
use crate::Workspace;
use crate::impact::{Assessment, settle_questions, settle_terms};
use crate::pins::tables_behind;

impl Workspace {
    pub(crate) fn mark_definitions(&self, connection: &Connection) -> Result<()> {
        let (id, is_own) = (connection.id, connection.published.is_none());
        if self.organization.read(|db| db.has_questions(id))? {
            self.organization.write(|db| settle_questions(db, connection))?;
        }
        if is_own && self.organization.read(|db| db.may_doubt_terms(id))? {
            self.organization.write(|db| settle_terms(db, connection))?;
        }
        Ok(())
    }

    /// The last step of a check.
    pub(super) async fn check_questions(
        &self,
        connection: &Connection,
        listed: &Listed,
        depth: Depth,
    ) -> Result<()> {
        self.mark_definitions(connection)?;
        let compared: HashSet<_> = listed.records.iter().map(|(table, _)| table.id).collect();
        let waits = |pin: &Pin| {
            depth == Depth::Quick && is_too_soon(connection, pin.ran_at, self.now())
                || listed.shortfall.is_some() && !pin.tables.iter().all(|table| compared.contains(table))
        };
        self.check_pins(connection, &listed.records, &listed.tables, depth == Depth::Full, waits).await
    }

    /// An analysis takes new codes onto a card with no word of them, so the definitions hear of them first.
    pub(crate) async fn check_questions_before_analysis(
        &self,
        connection: &Connection,
        listed: &Listed,
        tables: &[TableId],
    ) -> Result<()> {
        let asked_of = self.organization.read(|db| {
            let questions = db.questions(connection.id)?;
            let used = questions.iter().flat_map(|question| &question.basis.tables);
            let names: HashSet<_> = used.map(|used| &used.name).collect();
            let chosen: HashSet<_> = tables.iter().collect();
            let records = listed.records.iter().map(|(table, _)| table);
            let read = records.filter(|table| names.contains(&table.name)).cloned().collect();
            let behind = tables_behind(db, connection.id, read)?.into_iter().map(|(table, _)| table.id);
            let mut due: HashSet<_> = behind.filter(|id| chosen.contains(id)).collect();
            let stored = db.tables(connection.id)?;
            let carded: Vec<_> =
                stored.iter().filter(|table| table.has_card() && chosen.contains(&table.id)).collect();
            if !carded.is_empty() {
                let names = carded.iter().map(|table| &table.name);
                let filtered = Assessment::new(db, connection, &stored)?.filtered_columns(names)?;
                due.extend(
                    carded.iter().zip(filtered).filter(|(_, own)| !own.is_empty()).map(|(table, _)| table.id),
                );
            }
            Ok(due)
        })?;
        self.check_values(connection, listed, |table, _| asked_of.contains(&table.id)).await?;
        self.mark_definitions(connection)
    }
}
