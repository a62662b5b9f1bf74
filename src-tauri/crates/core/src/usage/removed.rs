//! A person's calls go with the person, even those that a server has yet to write or to send.

use std::collections::BTreeMap;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use tablekeep_domain::Result;
use tablekeep_store::{Counter, Db, Measure, Usage};
use tablekeep_team::format::key;

use super::meter::warn_of;
use super::retention::DAYS_KEPT;
use crate::Workspace;

const REMOVED: &str = "removed";

/// By a digest of each name, the day on which that person was removed.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Removed(BTreeMap<String, Date>);

impl Removed {
    pub(super) fn read(db: &Db<'_, Usage>) -> Result<Self> {
        Ok(db.setting(REMOVED)?.unwrap_or_default())
    }

    pub(super) fn covers(&self, counter: &Counter) -> bool {
        counter.measure == Measure::ServerCall
            && self.0.get(&key("", &counter.subject)).is_some_and(|day| counter.day <= *day)
    }
}

impl Workspace {
    pub(crate) fn has_calls_of(&self, person: &str) -> Result<bool> {
        let Some(store) = self.stored_usage()? else { return Ok(false) };
        Ok(store.read(|db| db.total(Measure::ServerCall, person, self.first_of_last(DAYS_KEPT)))? > 0)
    }

    pub(crate) fn forget_calls_of(&self, person: &str) {
        let forget = |db: &Db<'_, Usage>| {
            let mut removed = Removed::read(db)?;
            removed.0.retain(|_, day| *day >= self.first_of_last(DAYS_KEPT));
            removed.0.insert(key("", person), self.today());
            db.put_setting(REMOVED, &removed)?;
            db.delete_counts(Measure::ServerCall, &[person.to_owned()])
        };
        warn_of(self.usage_store().and_then(|_| self.erase_counts(forget)));
    }

    /// For a name that is given out, which may be one that was removed today.
    pub(crate) fn count_calls_of(&self, person: &str) {
        let resume = || {
            let Some(store) = self.stored_usage()? else { return Ok(()) };
            store.write(|db| {
                let mut removed = Removed::read(db)?;
                removed.0.remove(&key("", person)).map_or(Ok(()), |_| db.put_setting(REMOVED, &removed))
            })
        };
        warn_of(resume());
    }
}
