//! Putting a role's contents in their place.

use std::sync::atomic::{AtomicBool, Ordering};

use secrecy::SecretString;
use tablekeep_domain::{Error, ErrorCode, Result, SecretPlace};
use tablekeep_store::Digests;
use tokio_util::sync::CancellationToken;

use super::{Publication, Publisher};
use crate::database::{Visit, visit};
use crate::file;
use crate::format::{Header, Item, TABLE, checksum, digests};
use crate::place::Place;

const WORKSPACE_ID: &str = "workspace_id";
const WAY_OUT: &str = "Choose another place, or publish with --replace to overwrite it.";

pub(super) struct Delivery<'a> {
    /// Absent the first time.
    pub id: Option<i64>,
    pub role: &'a str,
    pub place: &'a Place,
    pub visit: Visit,
    pub replace: bool,
    pub is_committing: AtomicBool,
}

pub(super) struct Sent {
    header: Header,
    digests: Digests,
    pub tables: usize,
    pub bytes: usize,
}

impl Delivery<'_> {
    /// A stop comes too late once the commit is on its way: it would leave a publication that nobody keeps up to date.
    pub async fn unless_stopped<T>(
        &self,
        stop: &CancellationToken,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let mut work = Box::pin(work);
        match stop.run_until_cancelled(&mut work).await {
            Some(result) => result,
            None if self.is_committing.load(Ordering::SeqCst) => work.await,
            None => Err(Error::stopped()),
        }
    }

    pub fn refuse_another(&self, present: Option<&Header>, workspace: &str) -> Result<()> {
        let whose = match present.filter(|_| !self.replace) {
            Some(header) if header.workspace != workspace => "another workspace's publication",
            Some(header) if header.role != self.role => "the publication",
            _ => return Ok(()),
        };
        let role = present.map_or("", |header| &header.role);
        Err(Error::new(ErrorCode::Occupied, format!("{} holds {whose} for \"{role}\".", self.place))
            .remedy(WAY_OUT))
    }
}

impl Publisher<'_> {
    pub(super) fn workspace_id(&self) -> Result<String> {
        if let Some(id) = self.organization.read(|db| db.setting(WORKSPACE_ID))? {
            return Ok(id);
        }
        let id = uuid::Uuid::new_v4().to_string();
        self.organization.write(|db| db.put_setting(WORKSPACE_ID, &id)).map(|()| id)
    }

    pub(super) async fn deliver(
        &self,
        delivery: &Delivery<'_>,
        password: Option<SecretString>,
    ) -> Result<Sent> {
        let (role, workspace) = (delivery.role, self.workspace_id()?);
        let items = self.host.contents(role)?;
        let digests = digests(&items);
        let checksum_now = checksum(&digests);
        let last =
            delivery.id.map(|id| self.publication(id)).transpose()?.map_or(0, |last| last.header.revision);
        let next = |present: Option<&Header>| Header {
            role: role.to_owned(),
            workspace: workspace.clone(),
            revision: present.map_or(0, |header| header.revision).max(last) + 1,
            published_at: self.now,
            checksum: checksum_now.clone(),
        };
        let automatic = delivery.visit == Visit::Automatic;
        let current = |header: &Header| automatic && header.checksum == checksum_now;
        let (header, bytes) = match delivery.place {
            Place::File(path) => {
                let present = match file::open(path) {
                    Err(foreign) if foreign.code == ErrorCode::InvalidInput && !delivery.replace => {
                        return Err(Error::new(ErrorCode::Occupied, foreign.message).remedy(WAY_OUT));
                    }
                    opened => opened.ok().map(|opened| opened.header),
                };
                delivery.refuse_another(present.as_ref(), &workspace)?;
                match present {
                    Some(header) if current(&header) => (header, 0),
                    present => {
                        let header = next(present.as_ref());
                        file::write(path, &header, &items).map(|bytes| (header, bytes))?
                    }
                }
            }
            Place::Database(address) => {
                visit(address, password, delivery.visit, async |database| {
                    if !automatic {
                        database.set_up().await?;
                    }
                    let present = database.start_update(role).await?;
                    delivery.refuse_another(present.as_ref(), &workspace)?;
                    if let Some(header) = present.clone().filter(current) {
                        return Ok((header, 0));
                    }
                    let mut there =
                        self.organization.read(|db| db.published_digests(delivery.id.unwrap_or(0)))?;
                    if !automatic || present.as_ref().is_none_or(|header| header.checksum != checksum(&there))
                    {
                        there = database.digests(role).await?.into_iter().collect();
                    }
                    let written: Vec<&Item> =
                        items.iter().filter(|item| there.get(&item.key) != Some(&item.digest)).collect();
                    let withdrawn: Vec<&str> =
                        there.keys().filter(|&key| !digests.contains_key(key)).map(String::as_str).collect();
                    let header = next(present.as_ref());
                    database.write_items(&header, &written, &withdrawn).await?;
                    delivery.is_committing.store(true, Ordering::SeqCst);
                    database.finish_update(&header).await?;
                    Ok((header, written.iter().map(|item| item.body.len()).sum()))
                })
                .await?
            }
        };
        let tables = items.iter().filter(|item| item.key.starts_with(TABLE)).count();
        Ok(Sent { header, digests, tables, bytes })
    }

    /// Writes only news, since any write is a reason to look for changes to publish.
    pub(super) fn record(&self, delivery: &Delivery<'_>, password: &SecretPlace, sent: &Sent) -> Result<()> {
        let publication = Publication {
            role: delivery.role.to_owned(),
            place: delivery.place.clone(),
            password: password.clone(),
            header: sent.header.clone(),
            tables: sent.tables,
            problem: None,
            paused: false,
        };
        if self.stored_publications()?.iter().any(|(_, stored)| *stored == publication) {
            return Ok(());
        }
        self.organization.write(|db| {
            let id = db.put_publication(delivery.id, &publication)?;
            if delivery.place.is_database() { db.put_published_digests(id, &sent.digests) } else { Ok(()) }
        })
    }
}
