//! Carrying what people decided about a table over to its new name.
//!
//! Decisions belong to the name, since dbt swaps tables by renaming them. They are copied only when the old name is
//! gone: at once where the engine proves the rename, and otherwise on offer, with personal flags applied meanwhile.

use std::collections::{HashMap, HashSet};

use tablekeep_domain::{Connection, Edits, Layout, Likeness, ListedTable, Listing, Note, Result, TableName};
use tablekeep_store::{Db, Organization, Rename, RenameStatus};

use super::deprecation::{end_own_replacement, replaced_by};
use super::edits::edits_as_of;
use super::rename_offers::settle_flags;
use crate::Workspace;

type Tx<'a> = Db<'a, Organization>;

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

    pub(super) fn terms_linked_to(
        &self,
        db: &Tx<'_>,
        connection: &Connection,
        name: &TableName,
    ) -> Result<Vec<String>> {
        let mut entries = db.entries_linked_to(&connection.name, name)?;
        entries.extend(self.owner_store.read(|db| db.entries_linked_to(&connection.name, name))?);
        Ok(entries.into_iter().map(|entry| entry.term).collect())
    }

    /// What was decided under the new name stands, except that a proven personal column stays personal.
    pub(super) fn copy_decisions(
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
        db.copy_term_doubts(connection.id, from, table.id)?;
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
