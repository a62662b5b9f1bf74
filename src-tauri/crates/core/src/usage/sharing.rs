//! A server that follows a publication tells the administrator its callers' counts. Its owner's own stay with it.

use std::sync::atomic::Ordering;

use tablekeep_domain::Result;
use tablekeep_store::{Count, Measure};
use tablekeep_team::{Follower, Visit};

use super::meter::{warn_of, with_way_out};
use super::removed::Removed;
use super::retention::DAYS_KEPT;
use crate::Workspace;

/// Messages wait in the team's database for as long as the administrator is away, so there are few of them.
const SEND_EVERY_SECONDS: i64 = 15 * 60;
/// Well within the size of one message.
const COUNTS_A_MESSAGE: usize = 1_000;
const LONGEST_SUBJECT: usize = 800;
const SENT_AT: &str = "sent_at";
/// Tells this file's counts from those of another server with the same login.
const ORIGIN: &str = "origin";

impl Workspace {
    pub(crate) fn has_served(&self) -> bool {
        self.meter.has_served.load(Ordering::Relaxed)
    }

    /// Unless `at_once`, only when that is due. What cannot be sent goes the next time.
    pub(crate) async fn send_usage(&self, follower: &Follower<'_>, visit: Visit, at_once: bool) {
        warn_of(self.send(follower, visit, at_once).await);
    }

    async fn send(&self, follower: &Follower<'_>, visit: Visit, at_once: bool) -> Result<()> {
        if !follower.following()?.is_some_and(|copy| copy.in_database) {
            return Ok(());
        }
        let (Some(store), now) = (self.stored_usage()?, self.now().as_second()) else { return Ok(()) };
        let sent_at: Option<i64> = store.read(|db| db.setting(SENT_AT))?;
        if !at_once && sent_at.is_some_and(|at| (0..SEND_EVERY_SECONDS).contains(&(now - at))) {
            return Ok(());
        }
        let unsent = store.read(|db| db.unsent_counts())?;
        if unsent.is_empty() {
            return Ok(());
        }
        let origin = store.write(|db| {
            let origin = db.setting(ORIGIN)?.unwrap_or_else(|| uuid::Uuid::new_v4().to_string());
            db.put_setting(SENT_AT, &now)?;
            db.put_setting(ORIGIN, &origin).map(|()| origin)
        })?;
        follower.send_usage(&origin, unsent.chunks(COUNTS_A_MESSAGE), visit).await?;
        store.write(|db| unsent.iter().try_for_each(|count| db.mark_count_sent(count)))
    }

    /// Anyone with the role can write such a message by hand, so only what a server could have counted is kept.
    pub(crate) fn receive_usage(&self, sender: &str, origin: &str, counts: &[Count]) -> Result<()> {
        // The server's day may be ahead of this machine's.
        let days = self.first_of_last(DAYS_KEPT)..=self.first_of_last(0);
        let plausible = counts.iter().take(COUNTS_A_MESSAGE).filter(|(counter, _)| {
            days.contains(&counter.day)
                && counter.subject.len().max(origin.len()) <= LONGEST_SUBJECT
                && !matches!(counter.measure, Measure::McpCall | Measure::AskCall)
        });
        let origin = format!("{sender} {origin}");
        let store = self.usage_store()?;
        let kept = store.write(|db| {
            let removed = Removed::read(db)?;
            let mut kept = plausible.filter(|(counter, _)| !removed.covers(counter));
            kept.try_for_each(|count| db.put_received_count(&origin, count))
        });
        kept.and_then(|()| self.prune_usage_daily()).map_err(with_way_out)
    }
}
