//! Comparing what the account can read now with the stored tables.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use tablekeep_domain::{
    Cause, Connection, Error, ErrorCode, ListedTable, Listing, Observations, Result, TableId, TableName,
    TableRecord, TableState,
};
use tablekeep_sources::Source;
use tablekeep_store::{Db, Organization};

use super::Finding;
use super::signals::Counts;
use crate::Workspace;

/// A verified list, already applied to the stored tables.
pub(crate) struct Listed {
    pub(crate) source: Arc<dyn Source>,
    pub(crate) tables: Vec<ListedTable>,
    /// The stored record of each included table as the comparison left it, with its place in `tables`.
    pub(crate) records: Vec<(TableRecord, usize)>,
    pub(super) found: Vec<Finding>,
    /// The rows of each table that has been scanned for its codes since.
    counts: Mutex<Counts>,
    /// Stored tables that could not be compared, each with the reason.
    pub(super) passed_over: Vec<(TableId, &'static str)>,
    /// Why some catalogs are left out.
    pub(super) shortfall: Option<Error>,
    /// The tables whose rows this check leaves alone, because a scan is billed.
    pub(super) resting: HashSet<TableId>,
}

impl Listed {
    pub(super) fn counts(&self) -> MutexGuard<'_, Counts> {
        self.counts.lock()
    }

    /// A later finding about a table replaces the earlier one.
    pub(super) fn note(&mut self, later: Vec<Finding>) {
        let names: HashSet<&TableName> = later.iter().map(|finding| &finding.name).collect();
        self.found.retain(|finding| !names.contains(&finding.name));
        self.found.extend(later);
    }
}

#[derive(Default)]
struct Comparison {
    records: Vec<(TableRecord, usize)>,
    found: Vec<Finding>,
    returned: HashSet<TableId>,
    passed_over: Vec<(TableId, &'static str)>,
    /// A name came, went or lost its rows to another, so that flags may have moved and erased values.
    turned_over: bool,
    /// The tables that went or have another structure, either of which may be a rename.
    altered: Vec<TableName>,
}

impl Workspace {
    /// The inner error says why the list could not be verified, in which case no table has changed.
    pub(crate) async fn verify_list(&self, connection: &Connection) -> Result<Result<Listed>> {
        if !connection.enabled {
            let off =
                Error::new(ErrorCode::Refused, format!("The connection \"{}\" is off.", connection.name));
            return Ok(Err(off.remedy("Turn it on first.")));
        }
        // Held until the list is applied, or an older list could undo a newer one.
        let in_order = self.locks.take(&format!("list-{}", connection.id)).await?;
        let (source, listing) = match self.fetch_list(connection).await {
            Ok(fetched) => fetched,
            Err(reason) => {
                self.organization.write(|db| db.mark_unverified(connection.id, &reason))?;
                return Ok(Err(reason));
            }
        };
        let comparison = self.organization.write(|db| {
            let stored = db.connection(connection.id)?;
            let unedited =
                stored.is_some_and(|stored| stored.enabled && stored.settings == connection.settings);
            unedited.then(|| compare(self, db, connection, &listing)).transpose()
        })?;
        drop(in_order);
        let Some(Comparison { records, found, returned, passed_over, turned_over, altered }) = comparison
        else {
            let edited =
                Error::new(ErrorCode::Conflict, "The connection was changed while its tables were listed.");
            return Ok(Err(edited.remedy("Try again.")));
        };
        if turned_over {
            self.organization.finish_erasing()?;
        }
        let (shortfall, tables, (counts, resting)) =
            (listing.shortfall(), listing.tables, Default::default());
        let mut listed = Listed { source, tables, records, found, passed_over, shortfall, counts, resting };
        self.check_details(connection, &mut listed).await?;
        self.follow_reworded_views(connection, &listed, &altered).await?;
        let found = self.check_values(connection, &listed, |table, _| returned.contains(&table.id)).await?;
        listed.note(found);
        self.note_row_security(connection, &listed).await?;
        self.mark_definitions(connection)?;
        Ok(Ok(listed))
    }

    pub(crate) async fn fetch_list(&self, connection: &Connection) -> Result<(Arc<dyn Source>, Listing)> {
        let source = self.sources.of(connection).await?;
        let listing = source.list().await?;
        require_tables(&listing)?;
        Ok((source, listing))
    }
}

/// A restart or a wrong account is far likelier than a database that lost every table.
pub(crate) fn require_tables(listing: &Listing) -> Result<()> {
    if listing.tables.is_empty() {
        return Err(Error::not_found("The database listed no table that this account can read.")
            .remedy("Check the database's name, and that the account has SELECT on its tables."));
    }
    Ok(())
}

fn compare(
    workspace: &Workspace,
    db: &Db<'_, Organization>,
    connection: &Connection,
    listing: &Listing,
) -> Result<Comparison> {
    let (options, now, mut arrived) = (&connection.settings.options, workspace.now(), Vec::new());
    let mut unseen: HashMap<&TableName, usize> =
        listing.tables.iter().enumerate().map(|(place, table)| (&table.name, place)).collect();
    let (mut comparison, mut reshaped, mut added) = (Comparison::default(), Vec::new(), Vec::new());
    for before in db.tables(connection.id)? {
        let place = unseen.remove(&before.name);
        let included = options.includes(&before.name);
        if listing.is_in_failed_catalog(&before.name) {
            continue;
        }
        if place.is_none() && listing.undetermined.contains(&before.name) {
            comparison
                .passed_over
                .push((before.id, "Its columns could not be read. It was locked, being altered or broken."));
            continue;
        }
        if before.available && place.is_none() {
            comparison.turned_over = true;
            comparison.altered.push(before.name.clone());
        }
        arrived.extend(place.filter(|_| !before.available).map(|place| &listing.tables[place]));
        if !before.has_card() && (place.is_none() || !included) {
            db.append_news(before.id, now, Cause::Unavailable)?;
            db.delete_table(before.id)?;
            continue;
        }
        let mut after = TableRecord { available: place.is_some(), ..before.clone() };
        if place.is_some() && !included {
            comparison.passed_over.push((before.id, "The patterns left it out of the latest check."));
        }
        let place = place.filter(|_| included);
        if let Some(place) = place {
            compare_structure(db, &mut after, &listing.tables[place])?;
            if after.watch.structure != before.watch.structure {
                reshaped.push(&listing.tables[place]);
            }
        }
        if db.update_table(&before, &after, now)? && included {
            comparison.found.push(Finding { name: after.name.clone(), state: after.settled_state() });
        }
        if after.available && !before.available {
            comparison.returned.insert(after.id);
        }
        comparison.records.extend(place.map(|place| (after, place)));
    }
    let new = listing.tables.iter().enumerate().filter(|(_, table)| unseen.contains_key(&table.name));
    for (place, table) in new.filter(|(_, table)| options.includes(&table.name)) {
        added.push(table);
        let id = db.insert_table(connection.id, table, now)?;
        comparison.records.extend(db.table(id)?.map(|record| (record, place)));
        comparison.found.push(Finding { name: table.name.clone(), state: TableState::NotAnalyzed });
    }
    comparison.altered.extend(reshaped.iter().map(|table| table.name.clone()));
    arrived.extend(&added);
    reshaped.extend(&added);
    workspace.flag_copies(db, connection, listing, &added)?;
    comparison.turned_over |= workspace.follow_moved_rows(db, connection, listing, &reshaped)?;
    reshaped.iter().try_for_each(|table| workspace.note_layout(db, connection.id, table))?;
    comparison.turned_over |= !arrived.is_empty();
    if comparison.turned_over {
        workspace.follow_table_renames(db, connection, listing, &arrived)?;
    }
    let shortfall = listing.shortfall();
    // The time stands for every catalog. Only a first one is set regardless, since news is kept from then on.
    if shortfall.is_none() || connection.verified_at.is_none() {
        db.mark_verified(connection.id, now)?;
    }
    shortfall.iter().try_for_each(|reason| db.mark_unverified(connection.id, reason))?;
    Ok(comparison)
}

fn compare_structure(db: &Db<'_, Organization>, table: &mut TableRecord, live: &ListedTable) -> Result<()> {
    table.kind = live.kind;
    let structure = live.structure_digest();
    if structure == table.watch.structure {
        return Ok(());
    }
    table.column_count = live.columns.len() as u32;
    table.watch.structure = structure;
    // Rewriting a table, or getting a column back, can bring new values without moving its counters.
    table.watch.write_marker = None;
    if let Some(baseline) = db.baseline(table.id)? {
        table.changes = baseline.changes(live, &Observations::new(), &table.changes);
    }
    Ok(())
}
