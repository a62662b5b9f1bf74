//! Who may call the team's server, and under which role.

mod callers;
mod restore;
mod sign_on;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use tablekeep_domain::{Error, ErrorCode, Person, Result};
use tablekeep_store::{AuditAction, Db, Organization};
use tablekeep_team::format::{SERVER, sha256};
use ts_rs::TS;
use uuid::Uuid;

pub use self::callers::Identity;
pub(crate) use self::restore::carry_people_over;
pub use self::sign_on::{SignOn, SignOnSettings};
use crate::lookup::role_named;
use crate::role_logins::login_notice;
use crate::{Administrator, Owner, check_name};

/// Tells a person's token from an OpenID provider's, and lets a scanner find one that has leaked.
const TOKEN_PREFIX: &str = "tablekeep_";

operations! { session;
    people() -> Vec<PersonRow> = session.people();
    add_person(name: String, role: String, seconds: Option<u32>) -> IssuedToken =
        session.administrator()?.add_person(&name, &role, seconds);
    renew_person(name: String, seconds: Option<u32>) -> IssuedToken =
        session.administrator()?.renew_person(&name, seconds);
    set_person_role(name: String, role: String) -> PersonRow = session.administrator()?.set_person_role(&name, &role);
    remove_person(name: String) -> () = async { session.remove_person(&name)?; session.deliver_people().await }.await;
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct PersonRow {
    pub name: String,
    pub role: String,
    #[ts(type = "string")]
    pub issued_at: Timestamp,
    #[ts(type = "string | null")]
    pub expires_at: Option<Timestamp>,
    pub expired: bool,
    pub lifetime_seconds: Option<u32>,
}

/// The only time that a token is known.
#[derive(Serialize, TS)]
pub struct IssuedToken {
    pub token: String,
    /// Whose account their queries go through, as a sentence.
    pub login_notice: String,
    #[serde(flatten)]
    pub person: PersonRow,
}

/// It has 244 random bits, so a plain hash of it cannot be searched for.
fn new_token() -> String {
    format!("{TOKEN_PREFIX}{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple())
}

fn no_person(name: &str) -> Error {
    Error::not_found(format!("There is no person named \"{name}\"."))
        .remedy("See them with `tablekeep person list`.")
}

impl Owner {
    pub fn people(&self) -> Result<Vec<PersonRow>> {
        Ok(self
            .organization
            .read(|db| db.people())?
            .into_iter()
            .map(|person| self.person_row(person))
            .collect())
    }

    /// Those whose token has expired, or whose role is gone, as a restore can leave them.
    pub fn people_locked_out(&self) -> Result<Vec<String>> {
        let roles = self.organization.read(|db| db.roles())?;
        let is_locked_out =
            |person: &PersonRow| person.expired || roles.iter().all(|role| role.name != person.role);
        Ok(self.people()?.into_iter().filter(is_locked_out).map(|person| person.name).collect())
    }

    pub fn person(&self, name: &str) -> Result<PersonRow> {
        Ok(self.person_row(self.organization.read(|db| db.person(name))?.ok_or_else(|| no_person(name))?))
    }

    /// Withdraws the token and erases the person's glossary. Of one who signs in at a provider, there is only that.
    pub fn remove_person(&self, name: &str) -> Result<()> {
        let Some(person) = self.organization.read(|db| db.person(name))? else {
            // The calls of one who signed in at a following server are all that this workspace has of them.
            if !self.forget_signed_on(name)? && !self.has_calls_of(name)? {
                return Err(no_person(name));
            }
            self.forget_calls_of(name);
            // The provider decides whether they call again.
            self.count_calls_of(name);
            return Ok(());
        };
        let administrator = self.administrator()?;
        self.organization.write(|db| {
            db.delete_person(&person.name)?;
            administrator.record(db, AuditAction::Delete, &person, "token withdrawn")
        })?;
        self.forget_calls_of(&person.name);
        self.personal.served().remove(&person.id)
    }

    /// Sends a change to the people at once, and fails if a server that follows has not been given it.
    pub async fn deliver_people(&self) -> Result<()> {
        let for_servers =
            || Ok::<_, Error>(self.publications()?.into_iter().filter(|own| own.role == SERVER));
        if for_servers()?.next().is_some() {
            let _kept_with_each_publication = self.sync_team().await;
        }
        for_servers()?.find_map(|own| Some((own.to, own.problem?))).map_or(Ok(()), |(to, problem)| {
            let message = format!(
                "That is saved, but a server that follows {to} goes by the old tokens and roles. {}",
                problem.message
            );
            Err(Error { message, ..problem })
        })
    }

    fn person_row(&self, person: Person) -> PersonRow {
        let expired = person.is_expired(self.now());
        let Person { name, role, issued_at, expires_at, lifetime_seconds, .. } = person;
        PersonRow { name, role, issued_at, expires_at, expired, lifetime_seconds }
    }
}

impl Administrator {
    /// The token lasts for `seconds`, or until it is withdrawn.
    pub fn add_person(&self, name: &str, role: &str, seconds: Option<u32>) -> Result<IssuedToken> {
        let name = check_name("person", name)?;
        self.organization.write(|db| {
            if let Some(Person { name, .. }) = db.person(name)? {
                return Err(Error::new(
                    ErrorCode::Conflict,
                    format!("A person named \"{name}\" exists already."),
                )
                .remedy("Choose another name, or give them a new token with `tablekeep person renew`."));
            }
            let (id, role) = (Uuid::new_v4().simple().to_string(), role_named(db, role)?.name);
            self.count_calls_of(name);
            self.issue(db, AuditAction::Add, (id, name.to_owned(), role), seconds)
        })
    }

    /// The old token stops working, and the person's glossary stays.
    pub fn renew_person(&self, name: &str, seconds: Option<u32>) -> Result<IssuedToken> {
        self.organization.write(|db| {
            let Person { id, name, role, .. } = db.person(name)?.ok_or_else(|| no_person(name))?;
            self.issue(db, AuditAction::Edit, (id, name, role), seconds)
        })
    }

    pub fn set_person_role(&self, name: &str, role: &str) -> Result<PersonRow> {
        self.organization.write(|db| {
            let mut person = db.person(name)?.ok_or_else(|| no_person(name))?;
            let before = std::mem::replace(&mut person.role, role_named(db, role)?.name);
            if before != person.role {
                db.put_person(&person)?;
                self.record(db, AuditAction::Edit, &person, &format!("role {before} → {role}"))?;
            }
            Ok(self.person_row(person))
        })
    }

    fn issue(
        &self,
        db: &Db<'_, Organization>,
        action: AuditAction,
        (id, name, role): (String, String, String),
        seconds: Option<u32>,
    ) -> Result<IssuedToken> {
        let (token, issued_at) = (new_token(), self.now());
        let expires_at = seconds.map(|seconds| issued_at + SignedDuration::from_secs(seconds.into()));
        let person = Person {
            id,
            name,
            role,
            token_hash: sha256(&token),
            issued_at,
            lifetime_seconds: seconds,
            expires_at,
        };
        db.put_person(&person)?;
        let until = expires_at.map(|at| format!(" until {}", at.strftime("%Y-%m-%d %H:%M UTC")));
        let what = format!("new token for the role {}{}", person.role, until.unwrap_or_default());
        self.record(db, action, &person, &what)?;
        Ok(IssuedToken {
            token,
            login_notice: login_notice(db, &person.role)?,
            person: self.person_row(person),
        })
    }

    fn record(
        &self,
        db: &Db<'_, Organization>,
        action: AuditAction,
        person: &Person,
        what: &str,
    ) -> Result<()> {
        db.append_plain_audit(&self.signature(None), action, &format!("person {}: {what}", person.name))
    }
}
