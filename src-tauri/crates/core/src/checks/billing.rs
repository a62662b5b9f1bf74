//! Where scans are billed and no counter tells of a write, rows are read by the calendar.

use jiff::Timestamp;
use tablekeep_domain::{Connection, FormSection, Result, TableRecord};
use tablekeep_sources::driver;

use super::{Depth, Listed};
use crate::Workspace;

fn is_billed(connection: &Connection) -> bool {
    driver(connection.settings.address.engine).form.has(FormSection::Billing)
}

/// Whether a background check must not yet repeat a scan of that time.
pub(super) fn is_too_soon(connection: &Connection, scanned_at: Timestamp, now: Timestamp) -> bool {
    let rest = 0..i64::from(connection.settings.options.values_interval_seconds);
    is_billed(connection) && rest.contains(&(now.as_second() - scanned_at.as_second()))
}

impl Workspace {
    /// Lets the tables rest that were read lately. The others get their snapshot for a write marker, and one
    /// whose snapshot is still the same counts as read.
    pub(super) async fn spare_billed_scans(
        &self,
        connection: &Connection,
        listed: &mut Listed,
        depth: Depth,
    ) -> Result<()> {
        if !is_billed(connection) {
            return Ok(());
        }
        let now = self.now();
        let is_recent = |at: &Timestamp| is_too_soon(connection, *at, now);
        let mut due = Vec::new();
        for (at, (table, _)) in listed.records.iter().enumerate().filter(|(_, (table, _))| table.has_card()) {
            // A read that failed part of the way was billed too.
            let scans = [table.watch.values_read_at, table.watch.timed_out_at];
            if depth == Depth::Quick && scans.iter().flatten().any(is_recent) {
                listed.resting.insert(table.id);
            } else if table.watch.coverage.why_unread().is_none() {
                due.push(at);
            }
        }
        let live: Vec<_> = due.iter().map(|at| &listed.tables[listed.records[*at].1]).collect();
        let (snapshots, mut unwritten) = (listed.source.snapshots(&live).await, Vec::new());
        for (at, snapshot) in due.into_iter().zip(snapshots) {
            let (table, place) = &listed.records[at];
            unwritten.extend((snapshot.is_some() && snapshot == table.watch.write_marker).then_some(at));
            listed.tables[*place].write_marker = snapshot;
        }
        if unwritten.is_empty() {
            return Ok(());
        }
        self.organization.write(|db| {
            for at in unwritten {
                let table: &mut TableRecord = &mut listed.records[at].0;
                if let Some(before) = db.table(table.id)?.filter(|stored| stored.is_still(table)) {
                    let mut after = before.clone();
                    (after.watch.values_read_at, table.watch.values_read_at) = (Some(now), Some(now));
                    db.update_table(&before, &after, now)?;
                }
            }
            Ok(())
        })
    }
}
