//! Finding what changed. A check never starts an analysis and never calls a model.

mod absent_codes;
mod billing;
mod codes;
mod details;
mod labels;
mod list;
mod login;
mod questions;
mod report;
mod reworded_views;
mod row_security;
mod screening;
mod signals;
mod values;

use jiff::Timestamp;
use serde::Serialize;
use tablekeep_domain::{Connection, Coverage, Error, Result, TableName, TableState, counted, listed};
use ts_rs::TS;

pub(crate) use self::list::{Listed, require_tables};
pub use self::report::CheckReport;
pub(crate) use self::report::ranked_news;
use crate::{Administrator, RankedChange, Workspace};

operations! { session;
    check_now(connection: String) -> CheckOutcome =
        session.unless_stopped(session.administrator()?.check(&connection, Depth::Full)).await;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Skips the values of tables that were not written to.
    Quick,
    Full,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct CheckOutcome {
    pub verified: bool,
    /// Why the list could not be verified.
    pub reason: Option<String>,
    /// The reason is about some catalogs only, and the rest were checked.
    pub partly_verified: bool,
    #[ts(type = "string | null")]
    pub verified_at: Option<Timestamp>,
    /// The tables whose state or change summary this check altered.
    pub found: Vec<Finding>,
    /// Those that have a new signal.
    pub signalled: Vec<TableName>,
    /// What this check was the first to find, as alerts tell it.
    pub news: Vec<RankedChange>,
    /// Those whose values could not be read, and so may have changed too.
    pub unread: Vec<TableName>,
    /// Those of which only a part was read.
    pub partly_read: Vec<TableName>,
}

impl CheckOutcome {
    pub(crate) fn unverified(reason: &Error, verified_at: Option<Timestamp>) -> Self {
        Self { reason: Some(reason.to_string()), verified_at, ..Self::default() }
    }

    /// What the check cannot vouch for, as in "values not checked in 1 table (orders)".
    pub fn caveat(&self) -> Option<String> {
        let phrase = |(how, tables): (&str, &Vec<TableName>)| {
            let names: Vec<&str> = tables.iter().map(|name| name.table.as_str()).collect();
            let count = counted(names.len(), "table");
            (!names.is_empty()).then(|| format!("values {how} checked in {count} ({})", listed(&names, 3)))
        };
        let phrases = [("not", &self.unread), ("partly", &self.partly_read)].into_iter().filter_map(phrase);
        phrases.reduce(|first, second| format!("{first}; {second}"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Finding {
    #[serde(flatten)]
    pub name: TableName,
    pub state: TableState,
}

impl Workspace {
    /// Compares the list alone. The stored connection says whether that could be done.
    pub(crate) async fn refresh_list(&self, name: &str) -> Result<()> {
        let connection = self.connection(name)?;
        match connection.published {
            Some(_) => self.check_login(&connection).await,
            None => self.verify_list(&connection).await.map(drop),
        }
    }

    pub(crate) async fn check_holding_lock(
        &self,
        connection: &Connection,
        depth: Depth,
    ) -> Result<CheckOutcome> {
        let (mut signalled, mut shortfall) = (Vec::new(), None);
        let earlier_news = self.organization.read(|db| db.latest_news())?;
        let result: Result<Vec<Finding>, Error> = match self.verify_list(connection).await? {
            Ok(mut listed) => {
                self.spare_billed_scans(connection, &mut listed, depth).await?;
                let (now, interval) = (self.now(), connection.settings.options.interval_seconds);
                let found = self.check_values(connection, &listed, |table, live| {
                    let is_due = || table.watch.is_due(live.write_marker.as_deref(), interval, now);
                    depth == Depth::Full || !listed.resting.contains(&table.id) && is_due()
                });
                let found = found.await?;
                listed.note(found);
                self.note_passed_over(&listed)?;
                signalled = self.check_signals(connection, &listed, depth).await?;
                self.check_questions(connection, &listed, depth).await?;
                shortfall = listed.shortfall;
                Ok(listed.found)
            }
            Err(reason) => Err(reason),
        };
        let news = self.organization.read(|db| ranked_news(db, connection, db.news_after(earlier_news)?))?;
        let stored = self.organization.write(|db| {
            db.mark_check_ended(connection.id, self.now(), result.is_ok())?;
            if result.is_ok() {
                db.prune_news(connection.id)?;
            }
            db.connection(connection.id)
        })?;
        let summary = result.as_ref().map(Vec::len).map_err(|error| error.code);
        tracing::info!(connection = connection.name, ?depth, found = ?summary, "checked");
        let verified_at = stored.and_then(|connection| connection.verified_at);
        let found = match result {
            Ok(found) => found,
            Err(reason) => return Ok(CheckOutcome::unverified(&reason, verified_at)),
        };
        let (mut unread, mut partly_read) = (Vec::new(), Vec::new());
        for table in self.organization.read(|db| db.tables_short_of_whole(connection.id))? {
            if connection.settings.options.includes(&table.name) {
                let is_partial = table.watch.coverage == Coverage::Partial;
                if is_partial { &mut partly_read } else { &mut unread }.push(table.name);
            }
        }
        Ok(CheckOutcome {
            verified: shortfall.is_none(),
            partly_verified: shortfall.is_some(),
            reason: shortfall.map(|reason| reason.to_string()),
            verified_at,
            found,
            signalled,
            news,
            unread,
            partly_read,
        })
    }

    /// Otherwise the time of this check would pass for theirs.
    fn note_passed_over(&self, listed: &Listed) -> Result<()> {
        if listed.passed_over.is_empty() {
            return Ok(());
        }
        self.organization.write(|db| {
            for &(id, reason) in &listed.passed_over {
                if let Some(before) = db.table(id)?.filter(|table| table.has_card()) {
                    let mut after = before.clone();
                    after.watch.coverage = Coverage::Unread(reason.to_owned());
                    db.update_table(&before, &after, self.now())?;
                }
            }
            Ok(())
        })
    }
}

impl Administrator {
    pub async fn check(&self, name: &str, depth: Depth) -> Result<CheckOutcome> {
        let id = self.connection(name)?.id;
        let _one_at_a_time = self.locks.take(&check_lock(id)).await?;
        self.check_holding_lock(&self.connection(name)?, depth).await
    }

    /// A check, and every table's state after it.
    pub async fn check_and_report(&self, name: &str, depth: Depth) -> Result<CheckReport> {
        let outcome = self.check(name, depth).await?;
        let (connection, tables) = self.stored_tables(name)?;
        let mut report = self.organization.read(|db| CheckReport::new(db, &connection, &tables, outcome))?;
        self.add_uses(&connection, &mut report.tables, &tables);
        Ok(report)
    }
}

pub(crate) fn check_lock(connection: tablekeep_domain::ConnectionId) -> String {
    format!("check-{connection}")
}
