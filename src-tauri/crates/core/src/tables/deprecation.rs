//! Keeping a deprecation true when either of its tables is renamed.

use tablekeep_domain::{ConnectionId, Edits, Result, TableName};
use tablekeep_store::{Db, Organization};

use crate::Workspace;

/// The tables that are deprecated in favour of this one.
pub(super) fn replaced_by(
    db: &Db<'_, Organization>,
    connection: ConnectionId,
    name: &TableName,
) -> Result<Vec<TableName>> {
    let replacements = db.replacements(connection)?.into_iter();
    Ok(replacements.filter(|(_, other)| other == name).map(|(table, _)| table).collect())
}

/// A table that has taken its replacement's name, or given it its own, is the one to use.
pub(super) fn end_own_replacement(name: &TableName, edits: &mut Edits) {
    if edits.use_instead.take_if(|other| other == name).is_some() {
        edits.deprecated = None;
    }
}

impl Workspace {
    pub(super) fn follow_replacement(
        &self,
        db: &Db<'_, Organization>,
        connection: ConnectionId,
        (from, to): (&TableName, &TableName),
        via: &str,
    ) -> Result<()> {
        for table in replaced_by(db, connection, from)? {
            let mut edits = Edits { use_instead: Some(to.clone()), ..db.edits_named(connection, &table)? };
            end_own_replacement(&table, &mut edits);
            db.update_edits(connection, &table, &edits, &self.signature(Some(via.to_owned())))?;
        }
        Ok(())
    }
}
