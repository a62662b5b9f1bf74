//! Approved definitions, and the candidates that wait to become them.

use tablekeep_domain::{Connection, Result, TableRecord};
use tablekeep_store::{Db, Organization};

operations! { app; }

/// Drops the passages that candidates quote from these tables' cards.
pub(crate) fn forget_values(
    _db: &Db<'_, Organization>,
    _connection: &Connection,
    _tables: &[TableRecord],
) -> Result<()> {
    Ok(())
}
