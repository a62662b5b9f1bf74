//! An analyst's copy of a publication, kept as ordinary rows so that every reader of cards works on it unchanged.

mod access;
mod copy;
mod unreadable;
mod withdrawal;

use jiff::Timestamp;
use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use tablekeep_domain::{Error, ErrorCode, Result, SecretPlace, TableId};
use tablekeep_store::{Db, Locks, Organization, Personal, Store};
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

pub use self::access::followed_access;
use self::copy::Update;
pub use self::unreadable::hide_unreadable;
use super::database::{Seen, TeamDatabase, Visit, visit};
use super::file;
use super::format::{Header, TABLE, damaged};
use super::place::Place;
use crate::secrets::{self, SecretInput};

const LOCK: &str = "follow";
const FOLLOWING: &str = "following";
/// In the personal file, where a write does not empty the caches of cards.
const CONTACT: &str = "team_contact";

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Following {
    pub place: Place,
    pub password: SecretPlace,
    pub role: String,
    /// Of the copy. Absent once the role is lost.
    header: Option<Header>,
}

impl Following {
    fn workspace(&self) -> Option<&String> {
        self.header.as_ref().map(|header| &header.workspace)
    }

    /// Whether a note that was written while following this was meant for the team behind `now`.
    fn shares_notes_with(&self, now: &Self) -> bool {
        self.place == now.place || (self.place.is_database() && self.workspace() == now.workspace())
    }
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Contact {
    at: Option<Timestamp>,
    problem: Option<Error>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct CopyStatus {
    pub from: String,
    pub in_database: bool,
    pub role: String,
    #[ts(type = "string | null")]
    pub published_at: Option<Timestamp>,
    /// When the copy was last known to be the newest at its place.
    #[ts(type = "string | null")]
    pub synced_at: Option<Timestamp>,
    pub problem: Option<Error>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Synced {
    pub role: String,
    pub tables: usize,
    /// Of the items that were fetched this time.
    pub bytes: usize,
}

fn lost_role(role: &str) -> Error {
    Error::new(ErrorCode::PermissionDenied, format!("This login does not have the role \"{role}\"."))
        .remedy("Ask the administrator to grant it with `tablekeep team grant`.")
}

pub fn is_follower(db: &Db<'_, Organization>) -> Result<bool> {
    Ok(db.setting::<Following>(FOLLOWING)?.is_some())
}

/// A workspace, for one step of following a publication.
pub struct Follower<'a> {
    pub organization: &'a Store<Organization>,
    pub personal: &'a Store<Personal>,
    pub locks: &'a Locks,
    pub now: Timestamp,
    pub stop: &'a CancellationToken,
}

impl Follower<'_> {
    pub(super) fn followed(&self) -> Result<Option<Following>> {
        self.organization.read(|db| db.setting(FOLLOWING))
    }

    pub fn following(&self) -> Result<Option<CopyStatus>> {
        let Contact { at, problem } = self.contact()?;
        Ok(self.followed()?.map(|Following { place, role, header, .. }| CopyStatus {
            from: place.to_string(),
            in_database: place.is_database(),
            role,
            published_at: header.map(|header| header.published_at),
            synced_at: at,
            problem,
        }))
    }

    /// The ids of a table's notes whose text is on this machine only.
    pub fn local_notes(&self, table: TableId) -> Result<Vec<String>> {
        let Some(following) = self.followed()? else { return Ok(Vec::new()) };
        self.organization.read(|db| {
            let mut ids = db.local_notes(table)?;
            if !following.place.is_database() {
                ids.extend(
                    db.unsent_notes()?.into_iter().filter(|note| note.table_id == table).map(|note| note.id),
                );
            }
            Ok(ids)
        })
    }

    pub async fn follow(&self, from: &str, role: Option<String>, password: SecretInput) -> Result<Synced> {
        let lock = self.stop.run_until_cancelled(self.locks.take(LOCK)).await;
        let _one_at_a_time = lock.ok_or_else(Error::stopped)??;
        let earlier = self.followed()?;
        if earlier.is_none() {
            self.organization.read(copy::refuse_own_work)?;
        }
        let same = |place: &Place| earlier.as_ref().filter(|earlier| earlier.place == *place);
        let (place, password) =
            Place::with_password(from, password, |place| Some(same(place)?.password.clone()))?;
        let known = same(&place).filter(|known| role.as_ref().is_none_or(|role| *role == known.role));
        let fetching = self.fetch(&place, password.value().await?, role.as_deref(), known, Visit::Asked);
        let mut update = self.stop.run_until_cancelled(fetching).await.ok_or_else(Error::stopped)??;
        let header = update.header.clone().ok_or_else(damaged)?;
        let bytes = update.written.iter().map(|item| item.body.len()).sum();
        let role = header.role.clone();
        let following =
            Following { place, password: password.place.clone(), role: role.clone(), header: Some(header) };
        update.keeps_answers = (earlier.as_ref()).is_some_and(|earlier| {
            earlier.place != following.place && earlier.workspace() != following.workspace()
        });
        let old = earlier.as_ref().map(|earlier| &earlier.password);
        let orphans =
            secrets::replace(&[&password], old.as_slice(), || self.apply(update, Some(&following))).await?;
        delete_secrets(orphans).await?;
        self.note_contact(None)?;
        let digests = self.organization.read(|db| db.followed_digests())?;
        Ok(Synced { role, tables: digests.keys().filter(|key| key.starts_with(TABLE)).count(), bytes })
    }

    /// Erases the copy and the logins. Conversations, with their answers, and the personal glossary stay.
    pub async fn unfollow(&self) -> Result<()> {
        let _one_at_a_time = self.locks.take(LOCK).await?;
        let following =
            self.followed()?.ok_or_else(|| Error::not_found("This workspace follows no publication."))?;
        let orphans = secrets::replace(&[], &[&following.password], || {
            self.apply(Update { keeps_answers: true, ..self.erasure()? }, None)
        })
        .await?;
        delete_secrets(orphans).await
    }

    pub async fn update_copy(&self, visit: Visit) -> Result<()> {
        let _one_at_a_time = self.locks.take(LOCK).await?;
        let Some(known) = self.followed()? else { return Ok(()) };
        let updated = async {
            let password = secrets::read(&known.password).await?;
            let update = self.fetch(&known.place, password, Some(&known.role), Some(&known), visit).await?;
            if update.header == known.header && update.written.is_empty() && update.withdrawn.is_empty() {
                return self.confirm_access(&update).map(|()| Vec::new());
            }
            let header = update.header.clone();
            self.apply(update, Some(&Following { header, ..known.clone() }))
        };
        let (orphans, problem) =
            updated.await.map_or_else(|error| (Vec::new(), Some(error)), |gone| (gone, None));
        delete_secrets(orphans).await?;
        self.note_contact(problem.clone())?;
        problem.map_or(Ok(()), Err)
    }

    /// `known` is set where this place is followed already. Only a lost role changes anything here.
    async fn fetch(
        &self,
        place: &Place,
        password: Option<SecretString>,
        role: Option<&str>,
        known: Option<&Following>,
        kind: Visit,
    ) -> Result<Update> {
        let held = known.and_then(|known| known.header.as_ref());
        match place {
            Place::File(path) => {
                let opened = file::open(path)?;
                let header = opened.header.clone();
                let held = held.filter(|_| kind == Visit::Automatic);
                if held == Some(&header) {
                    return Ok(Update::nothing(header));
                }
                if role.is_some_and(|role| role != header.role)
                    || held.is_some_and(|held| {
                        held.workspace != header.workspace || held.revision > header.revision
                    })
                {
                    let message = format!(
                        "{place} holds an older or a different publication, for \"{}\".",
                        header.role
                    );
                    return Err(
                        Error::new(ErrorCode::Conflict, message).remedy("To take it, follow it again.")
                    );
                }
                self.whole(header, opened.items()?)
            }
            Place::Database(address) => {
                visit(address, password, kind, async |database| {
                    let role = match (role, known) {
                        (Some(role), _) => role.to_owned(),
                        (None, None) => database.only_role().await?,
                        (None, Some(known)) => {
                            database.only_role().await.unwrap_or_else(|_| known.role.clone())
                        }
                    };
                    let known = known.filter(|known| known.role == role);
                    let Seen::Published(header) = database.start_reading(&role).await? else {
                        if let Some(known) = known.filter(|known| known.header.is_some()) {
                            let lost = Following { header: None, ..known.clone() };
                            delete_secrets(self.apply(self.erasure()?, Some(&lost))?).await?;
                        }
                        return Err(lost_role(&role));
                    };
                    let update = self.read_update(database, header, known.and(held)).await?;
                    database.stop_reading().await?;
                    // A server that takes no writes, such as a standby, can still be followed.
                    if known.is_some() && self.send_notes(database, &role).await.is_err() {
                        tracing::warn!("notes could not be sent, and will be tried again");
                    }
                    Ok(update)
                })
                .await
            }
        }
    }

    async fn read_update(
        &self,
        database: &mut TeamDatabase,
        header: Header,
        held: Option<&Header>,
    ) -> Result<Update> {
        if let Some(held) = held {
            if held.checksum == header.checksum {
                return Ok(Update::nothing(header));
            }
            let (written, withdrawn) = database.items_since(&header.role, held.revision).await?;
            // After a restore or a takeover the revisions do not follow on, and everything is read.
            if let Some(update) = self.partial(header.clone(), written, withdrawn)? {
                return Ok(update);
            }
        }
        let (items, _) = database.items_since(&header.role, 0).await?;
        self.whole(header, items)
    }

    fn contact(&self) -> Result<Contact> {
        Ok(self.personal.read(|db| db.setting(CONTACT))?.unwrap_or_default())
    }

    /// To the minute, since every write makes an open window read again.
    fn note_contact(&self, problem: Option<Error>) -> Result<()> {
        let (before, now) = (self.contact()?, self.now);
        let recent = before.at.is_some_and(|at| (0..60).contains(&(now.as_second() - at.as_second())));
        let after = Contact { at: if problem.is_some() || recent { before.at } else { Some(now) }, problem };
        if after == before { Ok(()) } else { self.personal.write(|db| db.put_setting(CONTACT, &after)) }
    }
}

/// Those of sources that are gone.
async fn delete_secrets(orphans: Vec<SecretPlace>) -> Result<()> {
    secrets::replace(&[], &orphans.iter().collect::<Vec<_>>(), || Ok(())).await
}
