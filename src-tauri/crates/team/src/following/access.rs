//! The roles and people of a server that follows its administrator's workspace.

use tablekeep_domain::Result;

use super::Follower;
use super::copy::{Tx, Update};
use crate::format::{ACCESS, PublishedAccess, SERVER};

/// Empty in any other workspace.
pub fn followed_access(db: &Tx<'_>) -> Result<PublishedAccess> {
    Ok(db.followed_items(ACCESS)?.pop().unwrap_or_default())
}

impl Follower<'_> {
    /// A restore expires tokens. They hold again once the copy is known to be the newest.
    pub(super) fn confirm_access(&self, update: &Update) -> Result<()> {
        if self.organization.read(|db| Ok(db.people()? == followed_access(db)?.people))? {
            return Ok(());
        }
        self.organization.write(|db| self.replace_access(db, update))
    }

    /// Runs after the items are replaced.
    pub(super) fn replace_access(&self, db: &Tx<'_>, update: &Update) -> Result<()> {
        let PublishedAccess { roles, people, .. } = followed_access(db)?;
        for gone in db.roles()?.iter().filter(|old| roles.iter().all(|role| role.name != old.name)) {
            db.delete_role(&gone.name)?;
        }
        roles.iter().try_for_each(|role| db.put_role(role))?;
        // A copy that is lost or left may return, and its people with it.
        let is_final = !update.keeps_answers && update.header.as_ref().is_some_and(|now| now.role == SERVER);
        for earlier in db.people()? {
            db.delete_person(&earlier.name)?;
            if is_final && people.iter().all(|person| person.id != earlier.id) {
                self.personal.served().remove(&earlier.id)?;
            }
        }
        people.iter().try_for_each(|person| db.put_person(person))
    }
}
