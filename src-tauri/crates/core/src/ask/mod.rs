//! Questions, answered by a model with the tools.

use tablekeep_domain::{Connection, Result, TableRecord};

use crate::App;

operations! { app; }

/// Erases what conversations keep of these tables.
pub(crate) fn forget_values(_app: &App, _connection: &Connection, _tables: &[TableRecord]) -> Result<()> {
    Ok(())
}
