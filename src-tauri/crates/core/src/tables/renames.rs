//! Carrying what people decided about a table over to its new name.
//!
//! Decisions belong to the name, since dbt swaps tables by renaming them. They are copied only when the old name is
//! gone: at once where the engine proves the rename, and otherwise on offer, with personal flags applied meanwhile.

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use tablekeep_domain::{
    Connection, Edits, Error, Layout, Likeness, ListedTable, Listing, Note, Result, TableName, TableRecord,
    resolve_table,
};
use tablekeep_store::{Db, Organization, Rename, RenameStatus};
use ts_rs::TS;

use super::deprecation::{end_own_replacement, replaced_by};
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
    /// Part of a list comparison, in which the tables that `arrived` are new or back. Values may be erased, so
    /// the files have to be rewritten after it.
    pub(crate) fn follow_table_renames(
        &self,
        db: &Tx<'_>,
        connection: &Connection,
        listing: &Listing,
        arrived: &[&ListedTable],
    ) -> Result<()> {
        let listed: HashSet<&TableName> =
            listing.tables.iter().map(|table| &table.name).chain(&listing.undetermined).collect();
        let by_id: HashMap<u32, &ListedTable> =
            listing.tables.iter().filter_map(|table| Some((table.id?, table))).collect();
        let earlier = db.renames(connection.id)?;
        for from in db.absent_tables(connection.id)?.iter().filter(|name| !listed.contains(name)) {
            // Where nothing was decided here, a follower may still have notes under this name or an earlier one.
            let decided = self.has_decisions(db, connection, from)?;
            let was_renamed =
                |rename: &Rename| rename.to == *from && rename.status == RenameStatus::Confirmed;
            if !decided && db.table_named(connection.id, from)?.is_none() && !earlier.iter().any(was_renamed)
            {
                db.delete_layout(connection.id, from)?;
                continue;
            }
            let moved = |rename: &Rename| rename.from == *from && rename.status == RenameStatus::Confirmed;
            let Some(layout) = db.layout(connection.id, from)?.filter(|_| !earlier.iter().any(moved)) else {
                continue;
            };
            let old = layout.outline();
            let same = layout.id.and_then(|id| by_id.get(&id));
            if let Some(live) = same.filter(|live| old.likeness(&live.outline()) == Likeness::Proven) {
                self.copy_decisions(db, connection, from, &live.name, &Layout::from(*live), true)?;
                continue;
            }
            for live in arrived.iter().filter(|_| decided) {
                if old.likeness(&live.outline()) != Likeness::Unlike
                    && !earlier.iter().any(|rename| {
                        rename.from == *from && rename.to == live.name && rename.status != RenameStatus::Moved
                    })
                {
                    self.offer(db, connection, from, live)?;
                }
            }
        }
        for back in earlier.into_iter().filter(|rename| listed.contains(&rename.from)) {
            match back.status {
                RenameStatus::Offered | RenameStatus::Declined => db.delete_rename(connection.id, &back)?,
                RenameStatus::Confirmed => {
                    db.put_rename(connection.id, &Rename { status: RenameStatus::Moved, ..back })?
                }
                RenameStatus::Moved => {}
            }
        }
        Ok(())
    }

    pub(super) fn has_decisions(
        &self,
        db: &Tx<'_>,
        connection: &Connection,
        name: &TableName,
    ) -> Result<bool> {
        Ok(db.edits_named(connection.id, name)? != Edits::default()
            || !db.notes_named(connection.id, name)?.is_empty()
            || !db.join_decisions_of(connection.id, name)?.is_empty()
            || !replaced_by(db, connection.id, name)?.is_empty()
            || !self.terms_linked_to(db, connection, name)?.is_empty())
    }

    fn terms_linked_to(&self, db: &Tx<'_>, connection: &Connection, name: &TableName) -> Result<Vec<String>> {
        let mut entries = db.entries_linked_to(&connection.name, name)?;
        entries.extend(self.owner_store.read(|db| db.entries_linked_to(&connection.name, name))?);
        Ok(entries.into_iter().map(|entry| entry.term).collect())
    }

    fn offer(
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

    /// What was decided under the new name stands, except that a proven personal column stays personal.
    fn copy_decisions(
        &self,
        db: &Tx<'_>,
        connection: &Connection,
        from: &TableName,
        to: &TableName,
        layout: &Layout,
        proven: bool,
    ) -> Result<()> {
        let via = format!("rename of {from}");
        let carried = edits_as_of(db, connection.id, from, &layout.outline())?;
        let personal = |column: &str| carried.column(column).personal == Some(true);
        let own = db.edits_named(connection.id, to)?;
        // A table that takes back its former name brings what was decided since.
        let is_back = db.renames(connection.id)?.iter().any(|rename| {
            rename.from == *to && rename.to == *from && rename.status == RenameStatus::Confirmed
        });
        let mut edits = if is_back { carried.clone().or(own) } else { own.or(carried.clone()) };
        for (_, edit) in edits.columns.iter_mut().filter(|(column, _)| proven && personal(column)) {
            edit.personal = Some(true);
        }
        end_own_replacement(to, &mut edits);
        self.decide(db, connection, [(to, edits)], Some(via.clone()))?;
        self.follow_replacement(db, connection.id, (from, to), &via)?;
        settle_flags(db, connection, to, personal)?;
        // A name that the patterns leave out needs only its flags, for the views over it. The rest can wait.
        let table = db.table_named(connection.id, to)?;
        let Some(table) = table.filter(|_| connection.settings.options.includes(to)) else { return Ok(()) };
        self.copy_joins(db, connection.id, (from, to), &layout.outline(), &via)?;
        let own = db.notes(table.id)?;
        for note in db.notes_named(connection.id, from)? {
            if own.iter().all(|own| own.text != note.text) {
                db.put_note(table.id, &Note { id: uuid::Uuid::new_v4().simple().to_string(), ..note })?;
            }
        }
        for (before, after) in db.copy_links(&connection.name, from, to)? {
            db.append_audit(self.now(), &self.account, Some(&via), Some(&before), Some(&after))?;
        }
        self.owner_store.copy_everyones_links(&connection.name, from, to)?;
        db.put_rename(
            connection.id,
            &Rename {
                from: from.clone(),
                to: to.clone(),
                status: RenameStatus::Confirmed,
                flagged: Vec::new(),
            },
        )?;
        self.hide_under_other_names(db, connection, to, &carried)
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
