//! When counts go: with age, and with their table or term.

use std::collections::HashSet;

use jiff::civil::Date;
use tablekeep_domain::Result;
use tablekeep_store::{Db, Measure, Usage};
use tablekeep_team::format::table_key;

use super::meter::warn_of;
use super::term_key;
use crate::Workspace;

pub(super) const DAYS_KEPT: u16 = 90;
const PRUNED_ON: &str = "pruned_on";

impl Workspace {
    /// The first of so many days that end with today.
    pub(super) fn first_of_last(&self, days: u16) -> Date {
        self.today().saturating_sub(jiff::SignedDuration::from_hours(24 * (i64::from(days) - 1)))
    }

    /// After an erasure. Drops the counts that are too old, and those of tables and terms that are gone.
    pub(crate) fn prune_usage(&self) {
        warn_of(self.prune());
    }

    pub(super) fn prune_usage_daily(&self) -> Result<()> {
        let Some(store) = self.stored_usage()? else { return Ok(()) };
        if store.read(|db| db.setting(PRUNED_ON))? == Some(self.today()) { Ok(()) } else { self.prune() }
    }

    pub(crate) fn erase_usage(&self) {
        warn_of(self.erase_counts(|db| db.delete_counts_before(Date::MAX)));
    }

    fn prune(&self) -> Result<()> {
        self.erase_counts(|db| {
            let (known, mut gone) = (self.known_subjects()?, 0);
            let since = self.first_of_last(DAYS_KEPT);
            for measure in Measure::OF_TABLES.into_iter().chain(Measure::OF_TERMS) {
                let subjects = db.totals(measure, since)?.into_iter().map(|(subject, _)| subject);
                let unknown: Vec<_> = subjects.filter(|subject| !known.contains(subject)).collect();
                gone += db.delete_counts(measure, &unknown)?;
            }
            db.put_setting(PRUNED_ON, &self.today())?;
            Ok(gone + db.delete_counts_before(since)?)
        })
    }

    /// A table that a publication holds back has no card for the time being, and keeps its counts.
    fn known_subjects(&self) -> Result<HashSet<String>> {
        self.organization.read(|db| {
            let mut known: HashSet<_> = db.entries()?.iter().map(|entry| term_key(&entry.term)).collect();
            for connection in db.connections()? {
                let tables = db.tables(connection.id)?;
                let kept = tables.iter().filter(|table| table.has_card() || !table.available);
                known.extend(kept.map(|table| table_key(&connection.name, &table.name)));
            }
            Ok(known)
        })
    }

    /// `delete` says how many rows went. If any did, the file is rewritten.
    pub(super) fn erase_counts(&self, delete: impl FnOnce(&Db<'_, Usage>) -> Result<usize>) -> Result<()> {
        let Some(store) = self.stored_usage()? else { return Ok(()) };
        store.write(|db| if delete(db)? > 0 { db.begin_erasing() } else { Ok(()) })?;
        store.finish_erasing()
    }
}
