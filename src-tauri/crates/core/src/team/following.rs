//! The analyst's side. Whenever the copy may have changed, the logins are tried against it.

use std::collections::BTreeSet;

use tablekeep_domain::{QuestionDraft, Result};
use tablekeep_team::{CopyStatus, Follower, Synced, Visit};

use crate::{Owner, SecretInput, TableRef};

impl Owner {
    pub(super) fn follower(&self) -> Follower<'_> {
        let (organization, personal) = (&self.organization, &*self.personal);
        Follower { organization, personal, locks: &self.locks, now: self.now(), stop: &self.stop }
    }

    pub fn following(&self) -> Result<Option<CopyStatus>> {
        self.follower().following()
    }

    pub async fn follow(&self, from: &str, role: Option<String>, password: SecretInput) -> Result<Synced> {
        let synced = self.changing_copy(self.follower().follow(from, role, password)).await?;
        // The copy is in place, so a stop only leaves the logins to the next sync.
        self.stop.run_until_cancelled(self.check_logins(Visit::Asked)).await.transpose()?;
        Ok(synced)
    }

    pub async fn unfollow(&self) -> Result<()> {
        self.changing_copy(self.follower().unfollow()).await.inspect(|()| self.erase_usage())
    }

    /// What leaves the copy takes its logins and its counts with it.
    async fn changing_copy<T>(&self, change: impl Future<Output = Result<T>>) -> Result<T> {
        let names = || -> Result<BTreeSet<String>> {
            Ok(self.organization.read(|db| db.people())?.into_iter().map(|person| person.name).collect())
        };
        let (before, earlier) = (self.organization.revision()?, names()?);
        let changed = self.dropping_logins(Box::pin(change)).await;
        if self.organization.revision()? != before {
            let present = names()?;
            earlier.difference(&present).for_each(|gone| self.forget_calls_of(gone));
            present.difference(&earlier).for_each(|new| self.count_calls_of(new));
            self.prune_usage();
        }
        changed
    }

    pub(super) async fn update_copy(&self, visit: Visit) -> Result<()> {
        let updated = self.changing_copy(self.follower().update_copy(visit)).await;
        if updated.is_ok() {
            self.send_usage(&self.follower(), visit, visit == Visit::Asked).await;
        }
        self.check_logins(visit).await.and(updated)
    }

    /// The ids of a table's notes whose text is on this machine only.
    pub fn local_notes(&self, connection: &str, table: &TableRef) -> Result<Vec<String>> {
        if !self.is_follower()? {
            return Ok(Vec::new());
        }
        self.follower().local_notes(table.find(&self.stored_tables(connection)?.1)?.id)
    }

    pub async fn suggest_to_organization(&self, term: &str) -> Result<()> {
        self.follower().suggest_to_organization(term).await
    }

    /// Puts it on the organization's review list, which for a follower is in the administrator's workspace.
    pub async fn offer_question(&self, connection: &str, draft: &QuestionDraft) -> Result<()> {
        if !self.is_follower()? {
            return self.take_offer(connection, draft, &self.who);
        }
        let draft = self.offered(connection, draft, &self.who)?.draft;
        self.follower().offer_question(connection, draft).await
    }
}
