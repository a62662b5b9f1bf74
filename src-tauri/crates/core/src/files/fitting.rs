//! Fitting the names in files to the tables that the workspace has listed.
//!
//! A decision outlives its table and may come before it, so a name that fits nothing is kept, with a warning.

use std::collections::{BTreeSet, HashMap};

use tablekeep_domain::{ConnectionId, Result, TableName, TableRecord, linked_table};
use tablekeep_store::{Db, Organization};

use super::folder::{File, Place};
use super::yaml::nearest;
use crate::curation::stored_column_names;
use crate::decisions::{About, Decision};
use crate::glossary::LinkTargets;

struct Listed {
    id: ConnectionId,
    tables: Vec<TableRecord>,
    places: HashMap<TableName, usize>,
}

/// Gives the warnings.
pub(super) fn fit_names(db: &Db<'_, Organization>, files: &mut [File]) -> Result<Vec<String>> {
    let (mut connections, targets) = (HashMap::new(), LinkTargets::read(db)?);
    for connection in db.connections()? {
        let tables = db.tables(connection.id)?;
        let places = tables.iter().enumerate().map(|(at, table)| (table.name.clone(), at)).collect();
        connections.insert(connection.name, Listed { id: connection.id, tables, places });
    }
    let (mut warnings, mut absent) = (Vec::new(), BTreeSet::new());
    for File { path, decisions, .. } in files {
        let mut said = BTreeSet::new();
        for (line, decision) in decisions.iter_mut().flatten() {
            absent.extend(
                decision.connection().filter(|name| !connections.contains_key(*name)).map(str::to_owned),
            );
            let mut misfits = Vec::new();
            match decision {
                Decision::Term(entry) => {
                    let known = entry.links.iter().filter(|link| connections.contains_key(&link.connection));
                    let loose = known.filter(|link| targets.table(link).is_none());
                    misfits.extend(loose.map(|link| format!("The link {link} names no listed table.")));
                }
                Decision::Table { connection, table, about } => {
                    if let Some(listed) = connections.get(connection) {
                        listed.fit(db, table, about, &mut misfits)?;
                    }
                }
                Decision::Role(_) | Decision::Question { .. } => {}
            }
            misfits.retain(|misfit| said.insert(misfit.clone()));
            warnings.extend(misfits.iter().map(|misfit| format!("{}: {misfit}", Place(path, *line))));
        }
    }
    let absent = absent.into_iter().map(|name| {
        format!(
            "There is no connection named \"{name}\", so what the files say of it waits until one is added. \
             Apply again then, to have its names checked."
        )
    });
    Ok(absent.chain(warnings).collect())
}

impl Listed {
    fn fit(
        &self,
        db: &Db<'_, Organization>,
        table: &mut TableName,
        about: &mut About,
        misfits: &mut Vec<String>,
    ) -> Result<()> {
        match about {
            About::Column(column, _) => self.fit_end(db, table, std::slice::from_mut(column), misfits),
            About::Join { path, .. } => {
                for (table, columns) in path.ends_mut() {
                    self.fit_end(db, table, columns, misfits)?;
                }
                table.clone_from(&path.table);
                Ok(())
            }
            About::Deprecation { use_instead, .. } => [table]
                .into_iter()
                .chain(use_instead)
                .try_for_each(|name| self.fit_end(db, name, &mut [], misfits)),
            About::Description(_) => self.fit_end(db, table, &mut [], misfits),
        }
    }

    /// As a link does, a name may leave out its schema, but never slides to another letter case.
    fn find(&self, name: &TableName) -> Option<&TableRecord> {
        let exact = self.places.get(name).map(|&at| &self.tables[at]);
        exact.or_else(|| linked_table(&name.to_string(), &self.tables, |table| &table.name))
    }

    fn fit_end(
        &self,
        db: &Db<'_, Organization>,
        name: &mut TableName,
        columns: &mut [String],
        misfits: &mut Vec<String>,
    ) -> Result<()> {
        let hint =
            |near: Option<&str>| near.map(|near| format!(" Did you mean \"{near}\"?")).unwrap_or_default();
        let Some(table) = self.find(name) else {
            let near = nearest(&name.table, self.tables.iter().map(|table| table.name.table.as_str()));
            let near = self.tables.iter().find(|table| Some(table.name.table.as_str()) == near);
            let near = near.map(|table| table.name.to_string());
            misfits.push(format!(
                "No table {name} is listed, so this has no effect yet.{}",
                hint(near.as_deref())
            ));
            return Ok(());
        };
        name.clone_from(&table.name);
        if columns.is_empty() {
            return Ok(());
        }
        let names = stored_column_names(db, self.id, table)?;
        for column in columns {
            // Only an exact name counts: the files may also hold a column that is gone, in another letter case.
            match names.iter().find(|(name, _)| *name == *column) {
                Some((_, kept_under)) => column.clone_from(kept_under),
                None => misfits.push(format!(
                    "{name} has no column \"{column}\", so this has no effect yet.{}",
                    hint(nearest(column, names.iter().map(|(name, _)| name.as_str())))
                )),
            }
        }
        Ok(())
    }
}
