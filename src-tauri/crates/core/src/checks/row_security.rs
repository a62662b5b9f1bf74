//! Row-level security can be turned on after an analysis, and from then on no value may be published.

use tablekeep_domain::{Connection, Result};
use tablekeep_sources::driver;

use super::Listed;
use crate::Workspace;

impl Workspace {
    pub(super) async fn note_row_security(&self, connection: &Connection, listed: &Listed) -> Result<()> {
        // Neither a secured table nor a view has a write marker, which rules out most tables at no cost.
        let (records, live): (Vec<_>, Vec<_>) = (listed.records.iter())
            .map(|(table, place)| (table, &listed.tables[*place]))
            .filter(|(table, live)| table.has_card() && live.write_marker.is_none())
            .unzip();
        if !driver(connection.settings.address.engine).abilities.has_row_security || live.is_empty() {
            return Ok(());
        }
        let details = match listed.source.describe(&live).await {
            Ok(details) => details,
            Err(error) => {
                tracing::warn!(code = ?error.code, "could not look for row-level security");
                return Ok(());
            }
        };
        self.organization.write(|db| {
            for (table, _) in records.iter().zip(details).filter(|(_, details)| details.row_security) {
                self.mark_row_security(db, table.id)?;
            }
            Ok(())
        })
    }
}
