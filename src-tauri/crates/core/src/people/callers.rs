//! From a request's token to a session.

use std::sync::Arc;

use tablekeep_domain::{Error, ErrorCode, Result};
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
    pub(super) is_signed_on: bool,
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
            owner.organization.read(|db| {
                let identity = match signed_on {
                    Some(identity) => identity,
                    None => {
                        let person =
                            db.person_with_token(&hash)?.filter(|person| !person.is_expired(owner.now()));
                        let person = person.ok_or_else(bad_token)?;
                        Identity { id: person.id, name: person.name, role: person.role, is_signed_on: false }
                    }
                };
                db.role(&identity.role)?.map(|_| identity).ok_or_else(no_role)
            })
        };
        tokio::task::spawn_blocking(look_up).await.map_err(Error::internal)?
    }

    /// Creates it on a person's first call.
    pub fn glossary_of(&self, identity: &Identity) -> Result<OwnGlossary> {
        let store = self.personal.served().open(&identity.id)?;
        if identity.is_signed_on {
            store.write(|db| db.put_setting(SIGNED_ON_AS, &identity.name))?;
        }
        Ok(OwnGlossary { store: Arc::new(store), cache: Arc::default() })
    }

    /// False once the person has been removed.
    pub fn has_glossary_of(&self, id: &str) -> bool {
        self.personal.served().has(id)
    }

    pub fn session_of(&self, identity: &Identity, own: &OwnGlossary) -> Session {
        self.serving(&identity.name, &identity.role, own)
    }

    /// Whether anyone had that name.
    pub(super) fn forget_signed_on(&self, name: &str) -> Result<bool> {
        let (stores, mut ids) = (self.personal.served(), Vec::new());
        stores.for_each(|id, store| {
            let known: Option<String> = store.read(|db| db.setting(SIGNED_ON_AS))?;
            ids.extend(known.filter(|known| known == name).map(|_| id.to_owned()));
            Ok(())
        })?;
        ids.iter().try_for_each(|id| stores.remove(id)).map(|()| !ids.is_empty())
    }
}
