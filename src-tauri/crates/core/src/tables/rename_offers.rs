//! Offers to treat a new table as one that was renamed, and the answers to them.

use serde::Serialize;
use tablekeep_domain::{Connection, Error, ListedTable, Result, TableName, TableRecord, resolve_table};
use tablekeep_store::{Db, Organization, Rename, RenameStatus};
use ts_rs::TS;

use super::deprecation::replaced_by;
use super::edits::edits_as_of;
use crate::lookup::connection_named;
use crate::{Administrator, Owner, Workspace};

type Tx<'a> = Db<'a, Organization>;

/// A table that looks like one whose name is gone, and what accepting it would copy.
#[derive(Clone, Debug, Serialize, TS)]
pub struct RenameOffer {
    pub from: TableName,
    pub to: TableName,
    /// The columns that are flagged as personal until someone answers.
    pub flagged: Vec<String>,
    pub flags: usize,
    pub descriptions: usize,
    pub notes: usize,
    /// Declared and rejected ones.
    pub joins: usize,
    /// Its own, and those in its favour.
    pub deprecations: usize,
    /// The terms that link to the old name.
    pub terms: Vec<String>,
}

impl Workspace {
    pub(super) fn offer(
        &self,
        db: &Tx<'_>,
        connection: &Connection,
        from: &TableName,
        live: &ListedTable,
    ) -> Result<()> {
        let carried = edits_as_of(db, connection.id, from, &live.outline())?;
        let mut edits = db.edits_named(connection.id, &live.name)?;
        let offered = flagged_by_offers(db, connection, &live.name)?;
        let mut flagged = Vec::new();
        for name in live.columns.iter().map(|column| &column.name) {
            if carried.column(name).personal == Some(true)
                && (edits.column(name).personal.is_none() || offered.contains(name))
            {
                edits.columns.entry(name.clone()).or_default().personal = Some(true);
                flagged.push(name.clone());
            }
        }
        let (from, to) = (from.clone(), live.name.clone());
        self.decide(db, connection, [(&to, edits)], Some(format!("possible rename of {from}")))?;
        db.put_rename(connection.id, &Rename { from, to, status: RenameStatus::Offered, flagged })
    }
}

impl Owner {
    /// The offers that wait for an answer.
    pub fn rename_offers(&self, connection: &str) -> Result<Vec<RenameOffer>> {
        self.organization.read(|db| {
            let connection = connection_named(db, connection)?;
            let mut offers = Vec::new();
            for Rename { from, to, status, flagged } in db.renames(connection.id)? {
                if status != RenameStatus::Offered
                    || !db.table_named(connection.id, &to)?.is_some_and(|table| table.available)
                    || !self.has_decisions(db, &connection, &from)?
                {
                    continue;
                }
                let edits = db.edits_named(connection.id, &from)?;
                let columns = || edits.columns.values();
                offers.push(RenameOffer {
                    flags: columns().filter(|edit| edit.personal.or(edit.code).is_some()).count(),
                    descriptions: columns()
                        .filter_map(|edit| edit.description.as_ref())
                        .chain(&edits.description)
                        .count(),
                    notes: db.notes_named(connection.id, &from)?.len(),
                    joins: db.join_decisions_of(connection.id, &from)?.len(),
                    deprecations: replaced_by(db, connection.id, &from)?.len()
                        + usize::from(edits.deprecated.is_some()),
                    terms: self.terms_linked_to(db, &connection, &from)?,
                    from,
                    to,
                    flagged,
                });
            }
            Ok(offers)
        })
    }
}

impl Administrator {
    /// Copies flags, descriptions, notes, joins and links. A rename that was not offered can be stated in this way too.
    pub fn accept_rename(&self, connection: &str, from: &str, to: &str) -> Result<()> {
        self.answer_rename(connection, from, to, |db, connection, from, to| {
            let layout = db.layout(connection.id, &to.name)?.ok_or_else(|| {
                Error::not_found(format!("The columns of {} are not known yet.", to.name))
                    .remedy("Check the connection first.")
            })?;
            self.copy_decisions(db, connection, from, &to.name, &layout, false)
        })
    }

    /// Takes back the flags that the offer applied.
    pub fn decline_rename(&self, connection: &str, from: &str, to: &str) -> Result<()> {
        self.answer_rename(connection, from, to, |db, connection, from, to| {
            let offer = db.renames(connection.id)?.into_iter().find(|rename| {
                rename.from == *from && rename.to == to.name && rename.status == RenameStatus::Offered
            });
            let mut offer = offer.ok_or_else(|| {
                Error::not_found(format!("No rename of {from} to {} is on offer.", to.name))
                    .remedy("It may have been answered already.")
            })?;
            let flagged = std::mem::take(&mut offer.flagged);
            db.put_rename(connection.id, &Rename { status: RenameStatus::Declined, ..offer })?;
            let (mut edits, offered) = (db.edits(to.id)?, flagged_by_offers(db, connection, &to.name)?);
            for column in flagged.iter().filter(|column| !offered.contains(column)) {
                edits.change_column(column, |edit| edit.personal = None);
            }
            self.decide(db, connection, [(&to.name, edits)], Some(format!("declined rename of {from}")))
        })
    }

    fn answer_rename(
        &self,
        connection: &str,
        from: &str,
        to: &str,
        answer: impl FnOnce(&Tx<'_>, &Connection, &TableName, &TableRecord) -> Result<()>,
    ) -> Result<()> {
        self.organization.write(|db| {
            let connection = connection_named(db, connection)?;
            let mut listed = db.tables(connection.id)?;
            listed.retain(|table| table.available);
            if let Some(table) = listed.iter().find(|table| table.name.to_string() == from) {
                return Err(Error::invalid(format!(
                    "{} is still in the list, so it was not renamed.",
                    table.name
                ))
                .remedy("Give the old name first. If it has just gone, check the connection."));
            }
            let absent = db.absent_tables(connection.id)?;
            let from = resolve_table(from, &absent, |name| name)?;
            answer(db, &connection, from, resolve_table(to, &listed, |table| &table.name)?)
        })?;
        self.organization.finish_erasing()
    }
}

fn flagged_by_offers(db: &Tx<'_>, connection: &Connection, table: &TableName) -> Result<Vec<String>> {
    let renames = db.renames(connection.id)?.into_iter().filter(|rename| rename.to == *table);
    Ok(renames.flat_map(|rename| rename.flagged).collect())
}

/// These columns' flags now have a reason of their own, so that declining an offer leaves them.
pub(crate) fn settle_flags(
    db: &Tx<'_>,
    connection: &Connection,
    table: &TableName,
    is_settled: impl Fn(&str) -> bool,
) -> Result<()> {
    for mut rename in db.renames(connection.id)?.into_iter().filter(|rename| rename.to == *table) {
        rename.flagged.retain(|column| !is_settled(column));
        db.put_rename(connection.id, &rename)?;
    }
    Ok(())
}
