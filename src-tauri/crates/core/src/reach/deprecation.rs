//! A deprecated table's replacement is named only to those who can use it.

use std::collections::HashSet;

use tablekeep_domain::{Edits, Result, TableId, TableRecord, replacements_of, usable};
use tablekeep_store::{Db, Organization};

use super::Reach;

impl Reach {
    /// Where a replacement was deprecated in its turn, the last usable one is named.
    pub(super) fn screen_replacements(
        &self,
        db: &Db<'_, Organization>,
        tables: &mut [TableRecord],
    ) -> Result<()> {
        if tables.iter().all(|table| table.use_instead.is_none()) {
            return Ok(());
        }
        let replacements = db.replacements(self.connection.id)?;
        let role = self.audience.as_ref().map(|audience| &audience.role);
        let named: HashSet<_> = replacements.values().collect();
        let within: HashSet<_> = (tables.iter().filter(|table| named.contains(&table.name)))
            .filter_map(|table| Some(usable(table.clone(), &self.connection, role)?.name.clone()))
            .collect();
        for table in tables.iter_mut().filter(|table| table.use_instead.is_some()) {
            let others = replacements_of(&table.name, &replacements);
            table.use_instead =
                others.filter(|other| **other != table.name && within.contains(*other)).last().cloned();
        }
        Ok(())
    }

    pub(crate) fn screen_replacement(&self, table: TableId, edits: &mut Edits) {
        edits.use_instead = self.table(table).and_then(|table| table.use_instead.clone());
    }
}
