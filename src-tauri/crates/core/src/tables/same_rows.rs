//! A personal flag protects rows, so it reaches every name under which they are or were kept.

use std::collections::{BTreeSet, HashMap, HashSet};

use tablekeep_domain::{
    Connection, Edits, Layout, Likeness, ListedTable, Listing, Outline, Result, TableName,
};
use tablekeep_store::{Db, Organization, Rename, RenameStatus};

use super::edits::{card_named, edits_as_of};
use super::rename_offers::settle_flags;
use crate::Workspace;

type Tx<'a> = Db<'a, Organization>;

impl Workspace {
    /// For rows that leave a name which stays in use. It runs before the layouts of the `reshaped` tables are
    /// replaced. True if any rows moved, so that values may have been erased.
    pub(crate) fn follow_moved_rows(
        &self,
        db: &Tx<'_>,
        connection: &Connection,
        listing: &Listing,
        reshaped: &[&ListedTable],
    ) -> Result<bool> {
        let included =
            listing.tables.iter().filter(|table| connection.settings.options.includes(&table.name));
        let by_id: HashMap<u32, &ListedTable> =
            included.filter_map(|table| Some((table.id?, table))).collect();
        let mut any = false;
        for from in reshaped {
            if let Some(was) = db.layout(connection.id, &from.name)?.filter(|was| was.id != from.id)
                && let Some(to) = was.id.and_then(|id| by_id.get(&id))
                && was.outline().likeness(&to.outline()) == Likeness::Proven
            {
                self.carry_flags(db, connection, &from.name, to, true)?;
                let (from, to) = (from.name.clone(), to.name.clone());
                let status = RenameStatus::Moved;
                db.put_rename(connection.id, &Rename { from, to, status, flagged: Vec::new() })?;
                any = true;
            }
        }
        Ok(any)
    }

    /// A new table with the very columns of a flagged one may be its copy, its archive or its detached partition.
    /// A view is left to its lineage, and a table whose name is gone to the renames.
    pub(crate) fn flag_copies(
        &self,
        db: &Tx<'_>,
        connection: &Connection,
        listing: &Listing,
        new: &[&ListedTable],
    ) -> Result<()> {
        let edited = if new.is_empty() { Vec::new() } else { db.edited_tables(connection.id)? };
        if edited.is_empty() {
            return Ok(());
        }
        let mut renamed = HashSet::new();
        for name in db.absent_tables(connection.id)? {
            renamed.extend(db.layout(connection.id, &name)?.and_then(|layout| layout.id));
        }
        let mut by_columns: HashMap<_, Vec<&ListedTable>> = HashMap::new();
        for table in new {
            if !table.kind.is_view() && table.id.is_none_or(|id| !renamed.contains(&id)) {
                by_columns.entry(column_names(&table.outline())).or_default().push(table);
            }
        }
        let live: HashMap<_, _> = listing.tables.iter().map(|table| (&table.name, table)).collect();
        for from in edited.iter().filter(|name| live.contains_key(name) || listing.is_silent_on(name)) {
            let seen = db.layout(connection.id, from)?;
            let outlines = seen.iter().map(Layout::outline).chain(live.get(from).map(|now| now.outline()));
            let shapes: BTreeSet<_> = outlines.map(|outline| column_names(&outline)).collect();
            for to in shapes.iter().filter_map(|shape| by_columns.get(shape)).flatten() {
                if to.name != *from {
                    self.carry_flags(db, connection, from, to, false)?;
                }
            }
        }
        Ok(())
    }

    /// Without proof, what was decided under the other name stands.
    fn carry_flags(
        &self,
        db: &Tx<'_>,
        connection: &Connection,
        from: &TableName,
        to: &ListedTable,
        proven: bool,
    ) -> Result<()> {
        let carried = edits_as_of(db, connection.id, from, &to.outline())?;
        let personal = |column: &str| carried.column(column).personal == Some(true);
        let mut edits = db.edits_named(connection.id, &to.name)?;
        for column in to.columns.iter().filter(|column| personal(&column.name)) {
            edits.change_column(&column.name, |edit| {
                edit.personal = edit.personal.filter(|_| !proven).or(Some(true));
            });
        }
        let via = format!("{} of {from}", if proven { "rows" } else { "columns" });
        self.decide(db, connection, [(&to.name, edits)], Some(via))?;
        settle_flags(db, connection, &to.name, personal)
    }

    /// Repeats, under the table's other names, each change from `before` that hides a column.
    pub(crate) fn hide_under_other_names(
        &self,
        db: &Tx<'_>,
        connection: &Connection,
        name: &TableName,
        before: &Edits,
    ) -> Result<()> {
        let now = db.edits_named(connection.id, name)?;
        let hidden: Vec<_> = before.flag_changes(&now).filter(|(_, change)| change.hides()).collect();
        if hidden.is_empty() {
            return Ok(());
        }
        let Some(seen) = db.layout(connection.id, name)? else { return Ok(()) };
        let (card, mut renames) = (card_named(db, connection.id, name)?, db.renames(connection.id)?);
        renames.retain(|rename| matches!(rename.status, RenameStatus::Confirmed | RenameStatus::Moved));
        let both_ways =
            renames.iter().flat_map(|rename| [(&rename.from, &rename.to), (&rename.to, &rename.from)]);
        for other in reached(name, &both_ways.collect::<Vec<_>>()) {
            let (its_card, its_layout) =
                (card_named(db, connection.id, other)?, db.layout(connection.id, other)?);
            // Flags are kept under the card's names.
            let outline = its_card.as_ref().map(|card| card.outline());
            let Some(outline) = outline.or(its_layout.as_ref().map(Layout::outline)) else { continue };
            let is_reused = renames.iter().any(|rename| {
                rename.status == RenameStatus::Moved && (rename.from == *other || rename.from == *name)
            });
            if is_reused && seen.outline().likeness(&outline) == Likeness::Unlike {
                continue;
            }
            let mut edits = db.edits_named(connection.id, other)?;
            for (column, change) in &hidden {
                let mut marked = Edits::default();
                marked.change_column(column, |edit| edit.personal = Some(true));
                let marked = marked.follow_renames(card.as_ref(), Some(&seen), &outline);
                for same in
                    outline.columns.iter().filter(|own| marked.column(own.name).personal == Some(true))
                {
                    edits.change_column(same.name, |edit| {
                        edit.personal = edit.personal.filter(|is| *is).or(change.after.personal);
                    });
                }
            }
            self.decide(db, connection, [(other, edits)], Some(format!("rows of {name}")))?;
        }
        Ok(())
    }
}

fn column_names(table: &Outline<'_>) -> BTreeSet<String> {
    table.columns.iter().map(|column| column.name.to_lowercase()).collect()
}

/// The other names to which any number of these steps lead.
pub(crate) fn reached<'a>(start: &TableName, steps: &[(&'a TableName, &'a TableName)]) -> Vec<&'a TableName> {
    let mut found: Vec<&TableName> = Vec::new();
    while let Some((_, next)) = steps
        .iter()
        .find(|(from, to)| (*from == start || found.contains(from)) && *to != start && !found.contains(to))
    {
        found.push(next);
    }
    found
}
