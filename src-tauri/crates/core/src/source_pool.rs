use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tablekeep_domain::{Connection, ConnectionId, ConnectionSettings, Result, RoleLogin};
use tablekeep_sources::{Credentials, Source};

use crate::{Workspace, secrets};

const GOODBYE: Duration = Duration::from_millis(500);

/// By connection, and by role for a role's own login.
type Open = HashMap<(ConnectionId, Option<String>), (ConnectionSettings, Arc<dyn Source>)>;

/// One source per login, replaced when any process changes its settings.
#[derive(Default)]
pub(crate) struct SourcePool(Mutex<Open>);

impl SourcePool {
    /// Through the connection's own account, which is the only one that a check may compare with.
    pub(crate) async fn of(&self, connection: &Connection) -> Result<Arc<dyn Source>> {
        self.through(connection, None).await
    }

    pub(crate) async fn through(
        &self,
        connection: &Connection,
        login: Option<&RoleLogin>,
    ) -> Result<Arc<dyn Source>> {
        connection.require_login()?;
        let own = login.map(|login| login.in_place_of_account(&connection.settings));
        let settings = own.as_ref().unwrap_or(&connection.settings);
        let key = (connection.id, login.map(|login| login.role.clone()));
        let kept = |open: &Open| {
            let current = open.get(&key).filter(|(opened_with, _)| opened_with == settings);
            current.map(|(_, source)| Arc::clone(source))
        };
        if let Some(source) = kept(&self.0.lock()) {
            return Ok(source);
        }
        let credentials = Credentials {
            password: secrets::read(&settings.password).await?,
            ssh_secret: secrets::read(&settings.ssh_secret).await?,
        };
        let source = tablekeep_sources::open(&settings.address, &settings.options, credentials)?;
        // Calls that began together must share one source, or each would have connections of its own.
        let mut open = self.0.lock();
        let source = kept(&open).unwrap_or(source);
        open.insert(key, (settings.clone(), Arc::clone(&source)));
        Ok(source)
    }

    pub(crate) fn keep(&self, id: ConnectionId, settings: ConnectionSettings, source: Arc<dyn Source>) {
        self.0.lock().insert((id, None), (settings, source));
    }

    pub(crate) fn forget(&self, id: ConnectionId) {
        self.0.lock().retain(|(own, _), _| *own != id);
    }

    fn forget_login(&self, role: &str) {
        self.0.lock().retain(|(_, own), _| own.as_deref() != Some(role));
    }

    pub(crate) async fn close(&self) {
        let open = std::mem::take(&mut *self.0.lock());
        let closing = futures::future::join_all(open.values().map(|(_, source)| source.close()));
        let _ = tokio::time::timeout(GOODBYE, closing).await;
    }
}

impl Workspace {
    /// For work that may remove a role or a connection, whose logins' passwords must then leave the keyring.
    pub(crate) async fn dropping_logins<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut gone = self.organization.read(|db| db.role_logins())?;
        let result = work.await;
        if !gone.is_empty() {
            let left = self.organization.read(|db| db.role_logins())?;
            gone.retain(|old| {
                left.iter().all(|login| (&login.role, &login.connection) != (&old.role, &old.connection))
            });
            gone.iter().for_each(|login| self.sources.forget_login(&login.role));
            secrets::replace(&[], &gone.iter().map(|login| &login.password).collect::<Vec<_>>(), || Ok(()))
                .await?;
        }
        result
    }
}
