//! A role's own login to a source, so that the database's grants and row security stand behind the guard.

use std::collections::HashMap;

use serde::Serialize;
use tablekeep_domain::{
    Connection, DatabaseLocation, Error, ErrorCode, Listing, Result, Role, RoleLogin, SecretPlace, counted,
    listed, usable,
};
use tablekeep_sources::driver;
use tablekeep_store::{AuditAction, Db, Organization};
use ts_rs::TS;

use crate::checks::require_tables;
use crate::connections::Draft;
use crate::lookup::role_named;
use crate::privacy::privacy_of;
use crate::{ConnectionForm, Owner, SecretInput, secrets};

const MOST_NAMED: usize = 5;

operations! { session;
    role_logins() -> Vec<RoleLogin> = session.role_logins();
    set_role_login(role: String, connection: String, user: String, password: SecretInput) -> TriedLogin =
        session.set_role_login(&role, &connection, &user, password).await;
    remove_role_login(role: String, connection: String) -> () = session.remove_role_login(&role, &connection).await;
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct TriedLogin {
    #[serde(flatten)]
    pub login: RoleLogin,
    /// Where the login's grants differ from what the role is meant to get.
    pub warnings: Vec<String>,
}

impl Owner {
    pub fn role_logins(&self) -> Result<Vec<RoleLogin>> {
        self.organization.read(|db| db.role_logins())
    }

    /// It is stored once it has logged in. A publication carries no login, so a server that follows one has them entered on it.
    pub async fn set_role_login(
        &self,
        role: &str,
        connection: &str,
        user: &str,
        password: SecretInput,
    ) -> Result<TriedLogin> {
        let (connection, user) = (self.connection(connection)?, user.trim().to_owned());
        let (definition, old) =
            self.organization.read(|db| Ok((role_named(db, role)?, db.role_login(role, connection.id)?)))?;
        refuse_unfit(&connection, &definition, &user)?;
        let (role, password_place) = (role.to_owned(), old.map_or(SecretPlace::None, |old| old.password));
        let before = RoleLogin { role, connection: connection.name.clone(), user, password: password_place };
        let settings = before.in_place_of_account(&connection.settings);
        let form = ConnectionForm { password, ..ConnectionForm::from_settings(settings.clone()) };
        let draft = Draft::new(form, Some(&settings))?;
        let source = draft.open().await?;
        let listing = source.list().await;
        source.close().await;
        let listing = listing?;
        require_tables(&listing)?;
        let login = RoleLogin { password: draft.settings.password.clone(), ..before.clone() };
        let commit = || {
            self.organization.write(|db| {
                role_named(db, &login.role)?;
                db.put_role_login(connection.id, &login)?;
                self.record_login(db, AuditAction::Edit, &login)
            })
        };
        secrets::replace(&draft.secrets(), &[&before.password], commit).await?;
        let warnings = self.organization.read(|db| misfits(db, &connection, &definition, &listing))?;
        Ok(TriedLogin { login, warnings })
    }

    pub async fn remove_role_login(&self, role: &str, connection: &str) -> Result<()> {
        let id = self.connection(connection)?.id;
        let login = self.organization.read(|db| db.role_login(role, id))?.ok_or_else(|| {
            Error::not_found(format!("The role \"{role}\" has no login to \"{connection}\"."))
        })?;
        let commit = || {
            self.organization.write(|db| {
                db.delete_role_login(role, id)?;
                self.record_login(db, AuditAction::Delete, &login)
            })
        };
        secrets::replace(&[], &[&login.password], commit).await
    }

    fn record_login(&self, db: &Db<'_, Organization>, action: AuditAction, login: &RoleLogin) -> Result<()> {
        let subject = format!("role {}: login {} on {}", login.role, login.user, login.connection);
        db.append_plain_audit(&self.signature(None), action, &subject)
    }
}

/// For whoever gives a person this role.
pub(crate) fn login_notice(db: &Db<'_, Organization>, role: &str) -> Result<String> {
    let own = db.role_logins()?.into_iter().filter(|login| login.role == role);
    let own: Vec<_> = own.map(|login| format!("{} on {}", login.user, login.connection)).collect();
    Ok(match own.is_empty() {
        true => format!(
            "The role {role} has no login of its own here, so its people share the connection's account, and cannot \
             name a personal column or read a table under row-level security."
        ),
        false => format!(
            "Everyone with the role {role} shares the login {}, so the database cannot tell them apart.",
            own.join(" and ")
        ),
    })
}

fn refuse_unfit(connection: &Connection, role: &Role, user: &str) -> Result<()> {
    let (name, address) = (&connection.name, &connection.settings.address);
    if matches!(driver(address.engine).form.location, DatabaseLocation::File) {
        return Err(Error::invalid(format!("A {} file has no logins.", address.engine.label())));
    }
    if user.is_empty() {
        return Err(Error::invalid("No user is named.").remedy("Enter the role's account on the database."));
    }
    if !role.reaches(name) {
        return Err(Error::invalid(format!("The role \"{}\" has no tables of \"{name}\".", role.name))
            .remedy("Allow it some first."));
    }
    if user == address.user {
        let message = format!("\"{user}\" is the connection's own account, which reads for every role.");
        return Err(Error::new(ErrorCode::Refused, message)
            .remedy("Create a login that is granted only what this role may read."));
    }
    connection.require_login()
}

fn misfits(
    db: &Db<'_, Organization>,
    connection: &Connection,
    role: &Role,
    listing: &Listing,
) -> Result<Vec<String>> {
    let live: HashMap<_, _> = listing.tables.iter().map(|table| (&table.name, table)).collect();
    let (mut unreadable, mut personal, mut secured) = (Vec::new(), Vec::new(), Vec::new());
    for table in
        db.tables(connection.id)?.into_iter().filter_map(|table| usable(table, connection, Some(role)))
    {
        let Some(live) = live.get(&table.name) else {
            unreadable.push(table.name.to_string());
            continue;
        };
        secured.extend(db.is_under_row_security(table.id)?.then(|| table.name.to_string()));
        let privacy = privacy_of(db, &table)?;
        let granted = live.columns.iter().filter(|column| privacy.get(&column.name) == Some(&true));
        personal.extend(granted.map(|column| format!("{}.{}", table.name.table, column.name)));
    }
    let warning = |(names, verb, noun, so): (Vec<String>, &str, &str, &str)| {
        let (count, listed) = (counted(names.len(), noun), listed(&names, MOST_NAMED));
        (!names.is_empty()).then(|| format!("This login {verb} {count} of the role ({listed}). {so}"))
    };
    let kinds = [
        (
            unreadable,
            "cannot read",
            "table",
            "The role still gets the cards, so narrow its patterns or grant more.",
        ),
        (
            personal,
            "can read",
            "personal column",
            "Results are masked, but only a withheld grant stops a determined query.",
        ),
        (
            secured,
            "can read",
            "secured table",
            "Make sure that it is not their owner, a superuser or BYPASSRLS, whom no policy holds.",
        ),
    ];
    Ok(kinds.into_iter().filter_map(warning).collect())
}
