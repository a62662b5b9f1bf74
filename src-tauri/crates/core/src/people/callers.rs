//! From a request's token to a session.

use std::sync::Arc;

use tablekeep_domain::{Error, ErrorCode, Person, Result};
use tablekeep_store::{Db, Organization};
use tablekeep_team::format::sha256;
use tokio::sync::Semaphore;

use super::{SignOn, TOKEN_PREFIX};
use crate::{OwnGlossary, Owner, Session};

/// In the store of one who signs in at a provider, of whom the workspace has no other record.
const SIGNED_ON_AS: &str = "signed_on_as";

/// Tokens are looked up on one connection, and a burst of requests must not each wait for it on a thread.
static LOOKING_UP: Semaphore = Semaphore::const_new(2);

/// A caller whose token was good a moment ago. Only a token makes one.
#[derive(Clone)]
pub struct Identity {
    pub(super) id: String,
    pub(super) name: String,
    pub(super) role: String,
    /// Absent for one who signed in at a provider.
    pub(super) token_hash: Option<String>,
}

impl Identity {
    /// The same for each of one person's tokens.
    pub fn id(&self) -> &str {
        &self.id
    }
}

/// One error for every fault of a token, so that its holder learns nothing.
pub(super) fn bad_token() -> Error {
    Error::new(ErrorCode::Authentication, "A valid token is needed.")
}

pub(super) fn no_role() -> Error {
    Error::new(ErrorCode::PermissionDenied, "This account has no role in Tablekeep.")
        .remedy("Ask the administrator for one.")
}

fn with_role(db: &Db<'_, Organization>, identity: Identity) -> Result<Identity> {
    db.role(&identity.role)?.map(|_| identity).ok_or_else(no_role)
}

impl Owner {
    /// As the workspace is at this moment. It fails with `Authentication` or `PermissionDenied`.
    pub async fn identify(&self, token: &str, sign_on: Option<&SignOn>) -> Result<Identity> {
        let signed_on = match sign_on.filter(|_| !token.starts_with(TOKEN_PREFIX)) {
            Some(sign_on) => Some(sign_on.verify(token).await?),
            None => None,
        };
        let (owner, hash) = (self.clone(), sha256(token));
        let turn = LOOKING_UP.acquire().await.map_err(Error::internal)?;
        let look_up = move || {
            let _turn = turn;
            owner.organization.read(|db| match signed_on {
                // Usage and notes go by the name.
                Some(own) if db.person(&own.name)?.is_some() => {
                    with_role(db, Identity { name: format!("{} (single sign-on)", own.name), ..own })
                }
                Some(own) => with_role(db, own),
                None => owner.holder_of(db, hash),
            })
        };
        tokio::task::spawn_blocking(look_up).await.map_err(Error::internal)?
    }

    fn holder_of(&self, db: &Db<'_, Organization>, hash: String) -> Result<Identity> {
        let person = db.person_with_token(&hash)?.filter(|person| !person.is_expired(self.now()));
        let Person { id, name, role, .. } = person.ok_or_else(bad_token)?;
        with_role(db, Identity { id, name, role, token_hash: Some(hash) })
    }

    /// Creates it on a person's first call.
    pub fn glossary_of(&self, identity: &Identity) -> Result<OwnGlossary> {
        let store = self.personal.served().open(&identity.id)?;
        if identity.token_hash.is_none() {
            store.write(|db| db.put_setting(SIGNED_ON_AS, &identity.name))?;
        }
        Ok(OwnGlossary { store: Arc::new(store), cache: Arc::default() })
    }

    /// False once the person has been removed.
    pub fn has_glossary_of(&self, id: &str) -> bool {
        self.personal.served().has(id)
    }

    /// Looks the person up again, since a call may have waited long for its turn.
    pub fn session_of(&self, identity: &Identity, own: &OwnGlossary) -> Result<Session> {
        let now = self.organization.read(|db| match identity.token_hash.clone() {
            Some(hash) => self.holder_of(db, hash),
            None => with_role(db, identity.clone()),
        })?;
        Ok(self.serving(&now.name, &now.role, own))
    }

    /// Whether anyone had that name.
    pub(super) fn forget_signed_on(&self, name: &str) -> Result<bool> {
        let (stores, mut ids) = (self.personal.served(), Vec::new());
        stores.for_each(|id, store| {
            let known: Option<String> = store.read(|db| db.setting(SIGNED_ON_AS))?;
            ids.extend(
                known.filter(|known| known.to_lowercase() == name.to_lowercase()).map(|_| id.to_owned()),
            );
            Ok(())
        })?;
        ids.iter().try_for_each(|id| stores.remove(id)).map(|()| !ids.is_empty())
    }
}
