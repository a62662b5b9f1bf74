use std::ops::Deref;

use crate::{Connection, Role, TableRecord};

/// A table that a model may be told about. Only [`usable`] makes one, so code that takes it cannot skip the rule.
#[derive(Clone, Debug)]
pub struct UsableTable(TableRecord);

impl Deref for UsableTable {
    type Target = TableRecord;

    fn deref(&self) -> &TableRecord {
        &self.0
    }
}

/// The one rule behind every route to a model.
pub fn usable(table: TableRecord, connection: &Connection, role: Option<&Role>) -> Option<UsableTable> {
    let allowed = connection.enabled
        && table.available
        && table.has_card()
        && connection.settings.options.includes(&table.name)
        && role.is_none_or(|role| role.allows(&connection.name, &table.name));
    allowed.then_some(UsableTable(table))
}
