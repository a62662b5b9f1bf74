//! The signals that one reader is told of.

use tablekeep_domain::{Result, Signal, TableRecord};
use tablekeep_store::{Db, Organization};
use tablekeep_team::format::SERVER;

use super::Reach;
use super::audience::once;
use crate::views::{Underlying, ViewSignals};

impl Reach {
    /// A table's own, and for a view those of the tables under it. One that is out of reach is not named.
    pub(crate) fn signals(&self, db: &Db<'_, Organization>, table: &TableRecord) -> Result<Vec<Signal>> {
        let mut signals = table.signals.clone();
        if table.kind.is_view() {
            // A server hands this text to roles that have the view and not the table.
            let is_for_all = self.audience.as_ref().is_some_and(|audience| audience.role.name == SERVER);
            let known = once(&self.view_signals, || ViewSignals::read(db, &self.connection))?;
            for Underlying { table: (id, name), signal, column } in
                known.under(db, &self.connection, &table.name, &[])?
            {
                let message = match self.table(id).filter(|own| own.signals.contains(signal) && !is_for_all) {
                    Some(_) => format!("In {name}, which this view reads: {}", signal.message),
                    None => format!("In a table that this view reads, {}.", signal.kind.label()),
                };
                signals.push(Signal { column, message, ..*signal });
            }
        }
        Ok(signals)
    }
}
