//! An administrator's publications. After the first time, each is brought up to date automatically.

mod delivery;
mod restored;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tablekeep_domain::{Error, ErrorCode, Result, SecretPlace};
use tablekeep_store::{Db, Locks, Organization, Store};
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use self::delivery::Delivery;
pub use self::restored::{hold_back_forgotten, note_withdrawal};
use super::database::{TeamDatabase, Visit, visit};
use super::format::{Header, Item};
use super::messages::Message;
use super::place::Place;
use crate::secrets::{self, SecretInput};

/// One at a time across processes, or an older state could be published over a newer one.
const LOCK: &str = "publish";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Publication {
    role: String,
    place: Place,
    password: SecretPlace,
    header: Header,
    tables: usize,
    /// Why the latest update did not go out.
    problem: Option<Error>,
    /// It came back from a backup, and waits to be published by hand.
    paused: bool,
}

/// A backup may allow a role what has since been withdrawn, and the workspace that it came from may still publish.
pub fn pause_publications(db: &Db<'_, Organization>) -> Result<()> {
    let reason = Error::new(ErrorCode::Conflict, "Publishing is paused, since the workspace was restored from a backup.")
        .remedy("Check the role's tables and that no other workspace publishes there. Then publish again, or unpublish.");
    restored::note_restore(db)?;
    db.publications()?.into_iter().try_for_each(|(id, publication)| {
        db.put_publication(
            Some(id),
            &Publication { paused: true, problem: Some(reason.clone()), ..publication },
        )
        .map(drop)
    })
}

/// A publication with a problem is sent at the next chance, whether or not anything has changed.
pub(super) fn send_again(db: &Db<'_, Organization>, reason: &Error) -> Result<()> {
    db.publications::<Publication>()?.into_iter().try_for_each(|(id, mut publication)| {
        publication.problem.get_or_insert_with(|| reason.clone());
        db.put_publication(Some(id), &publication).map(drop)
    })
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct PublicationRow {
    pub id: i64,
    pub role: String,
    pub to: String,
    pub in_database: bool,
    pub tables: usize,
    #[ts(type = "string")]
    pub published_at: Timestamp,
    pub problem: Option<Error>,
    /// After a restore, until it is published by hand.
    pub paused: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Published {
    pub role: String,
    pub to: String,
    pub tables: usize,
    /// How much was sent or written this time.
    pub bytes: usize,
}

pub fn publications(db: &Db<'_, Organization>) -> Result<Vec<PublicationRow>> {
    let row = |(id, Publication { role, place, header, tables, problem, paused, .. })| {
        let (to, in_database, published_at) = (place.to_string(), place.is_database(), header.published_at);
        let problem = problem.or_else(|| missing_file(&place));
        PublicationRow { id, role, to, in_database, tables, published_at, problem, paused }
    };
    Ok(db.publications()?.into_iter().map(row).collect())
}

fn missing_file(place: &Place) -> Option<Error> {
    matches!(place, Place::File(path) if !path.exists()).then(|| {
        Error::new(ErrorCode::File, "The file is no longer there.").remedy(
            "The next update writes it again. If it has a new place, publish there and stop this one.",
        )
    })
}

/// The workspace's side of publishing: what a role may have, and what to do with what its followers send.
pub trait Host: Sync {
    fn contents(&self, role: &str) -> Result<Vec<Item>>;
    fn receive(&self, role: &str, sender: &str, message: Message) -> Result<()>;
}

/// A workspace, for one step of publishing.
pub struct Publisher<'a> {
    pub organization: &'a Store<Organization>,
    pub locks: &'a Locks,
    pub host: &'a dyn Host,
    pub now: Timestamp,
    pub stop: &'a CancellationToken,
}

impl Publisher<'_> {
    fn stored_publications(&self) -> Result<Vec<(i64, Publication)>> {
        self.organization.read(|db| db.publications())
    }

    fn publication(&self, id: i64) -> Result<Publication> {
        let found = self.stored_publications()?.into_iter().find(|(stored, _)| *stored == id);
        Ok(found.ok_or_else(|| Error::not_found("That publication no longer exists."))?.1)
    }

    /// Updates every publication that needs it. One's failure stops no other; the first is returned.
    pub async fn update_publications(&self, visit: Visit, changed: bool) -> Result<()> {
        let _one_at_a_time = self.locks.take(LOCK).await?;
        let mut outcome = Ok(());
        for (id, publication) in self.stored_publications()? {
            let Publication { role, place, password, .. } = &publication;
            let delivery =
                Delivery { id: Some(id), role, place, visit, replace: false, is_committing: false.into() };
            let updated = async {
                publication.problem.clone().filter(|_| publication.paused).map_or(Ok(()), Err)?;
                if changed || publication.problem.is_some() {
                    let sent = self.deliver(&delivery, secrets::read(password).await?).await?;
                    self.record(&delivery, password, &sent)?;
                }
                self.receive_messages(&delivery, password).await
            };
            if let Err(error) = updated.await {
                if publication.problem.as_ref() != Some(&error) {
                    let failed = Publication { problem: Some(error.clone()), ..self.publication(id)? };
                    self.organization.write(|db| db.put_publication(Some(id), &failed))?;
                }
                let message = format!("The publication for \"{role}\" is not up to date. {}", error.message);
                outcome = outcome.and(Err(Error { message, ..error }));
            }
        }
        outcome
    }

    async fn receive_messages(&self, delivery: &Delivery<'_>, password: &SecretPlace) -> Result<()> {
        let Place::Database(address) = delivery.place else { return Ok(()) };
        let (role, workspace) = (delivery.role, self.workspace_id()?);
        visit(address, secrets::read(password).await?, delivery.visit, async |database| {
            let messages = database.inbox(role).await?;
            if !messages.is_empty() {
                delivery.refuse_another(database.start_update(role).await?.as_ref(), &workspace)?;
                database.abandon_update().await?;
            }
            for (id, sender, body) in messages {
                // Anyone with the role can write to the inbox by hand, so what is not valid is dropped.
                let received =
                    serde_json::from_str(&body).map(|message| self.host.receive(role, &sender, message));
                if let Ok(Err(error)) = received
                    && error.code.is_of_workspace()
                {
                    return Err(error);
                }
                database.discard_message(id).await?;
            }
            Ok(())
        })
        .await
    }

    /// With `withdraw`, a database's followers lose their copies. A file stays where it is.
    pub async fn unpublish(&self, id: i64, withdraw: bool) -> Result<()> {
        let _one_at_a_time = self.locks.take(LOCK).await?;
        let (publication, workspace) = (self.publication(id)?, self.workspace_id()?);
        if withdraw && publication.place.is_database() {
            self.manage(id, async |database, role| match database.start_update(role).await? {
                Some(header) if header.workspace == workspace => database.withdraw(role).await,
                _ => Ok(()),
            })
            .await?;
        }
        let unused =
            only_user(&self.stored_publications()?, &publication.password).then_some(&publication.password);
        secrets::replace(&[], unused.as_slice(), || self.organization.write(|db| db.delete_publication(id)))
            .await
    }

    pub async fn readers(&self, id: i64) -> Result<Vec<String>> {
        self.manage(id, async |database, role| database.readers(role).await).await
    }

    pub async fn set_reader(&self, id: i64, login: &str, granted: bool) -> Result<()> {
        self.manage(id, async |database, role| match granted {
            true => database.grant(role, login.trim()).await,
            false => database.revoke(role, login.trim()).await,
        })
        .await
    }

    async fn manage<T>(
        &self,
        id: i64,
        work: impl AsyncFnOnce(&mut TeamDatabase, &str) -> Result<T>,
    ) -> Result<T> {
        let Publication { role, place: Place::Database(address), password, .. } = self.publication(id)?
        else {
            return Err(Error::invalid("A file has no logins: whoever can open it can read it."));
        };
        let password = secrets::read(&password).await?;
        visit(&address, password, Visit::Asked, async |database| work(database, &role).await).await
    }

    /// `replace` overwrites what another workspace or another program put there.
    pub async fn publish(
        &self,
        role: &str,
        to: &str,
        password: SecretInput,
        replace: bool,
    ) -> Result<Published> {
        let lock = self.stop.run_until_cancelled(self.locks.take(LOCK)).await;
        let _one_at_a_time = lock.ok_or_else(Error::stopped)??;
        let stored = self.stored_publications()?;
        let (place, password) = Place::with_password(to, password, |place| {
            stored.iter().find(|(_, other)| other.place == *place).map(|(_, other)| other.password.clone())
        })?;
        // A file holds one role, so publishing to it ends whichever publication had it.
        let same = |other: &Publication| other.place == place && (other.role == role || !place.is_database());
        let earlier = stored.iter().find(|(_, other)| same(other));
        let id = earlier.map(|(id, _)| *id);
        let delivery =
            Delivery { id, role, place: &place, visit: Visit::Asked, replace, is_committing: false.into() };
        let sending = async {
            if earlier.is_some_and(|(_, earlier)| earlier.paused) {
                self.recall_published(&delivery, password.value().await?).await?;
            }
            self.deliver(&delivery, password.value().await?).await
        };
        let sent = delivery.unless_stopped(self.stop, sending).await?;
        let unused = earlier.map(|(_, old)| &old.password).filter(|old| only_user(&stored, old));
        let commit = || self.record(&delivery, &password.place, &sent);
        secrets::replace(&[&password], unused.as_slice(), commit).await?;
        self.stop.run_until_cancelled(self.receive_messages(&delivery, &password.place)).await.transpose()?;
        Ok(Published { role: role.to_owned(), to: place.to_string(), tables: sent.tables, bytes: sent.bytes })
    }

    /// Creates the schema ahead of the first publication, which would otherwise do so.
    pub async fn set_up_team_database(&self, url: &str, password: SecretInput) -> Result<()> {
        let (Place::Database(address), password) = Place::with_password(url, password, |_| None)? else {
            return Err(Error::invalid("That is not a postgres:// URL."));
        };
        visit(&address, password.value().await?, Visit::Asked, async |database| database.set_up().await).await
    }
}

/// Publications in one database share its password.
fn only_user(publications: &[(i64, Publication)], password: &SecretPlace) -> bool {
    publications.iter().filter(|(_, other)| other.password == *password).count() == 1
}
