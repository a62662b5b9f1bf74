//! Stored things by name, and what to say when they are not there.

use tablekeep_domain::{Connection, Error, Result, Role, TableRecord, listed};
use tablekeep_store::{Db, Organization};
use tablekeep_team::format::{CONNECTION, PublishedConnection, key};

use crate::Workspace;

impl Workspace {
    pub(crate) fn connection(&self, name: &str) -> Result<Connection> {
        self.organization.read(|db| connection_named(db, name))
    }

    pub(crate) fn role(&self, name: &str) -> Result<Role> {
        self.organization.read(|db| role_named(db, name))
    }

    pub(crate) fn stored_tables(&self, connection: &str) -> Result<(Connection, Vec<TableRecord>)> {
        self.organization.read(|db| {
            let connection = connection_named(db, connection)?;
            let tables = db.tables(connection.id)?;
            Ok((connection, tables))
        })
    }

    pub(crate) fn is_follower(&self) -> Result<bool> {
        self.organization.read(tablekeep_team::is_follower)
    }
}

pub(crate) fn connection_named(db: &Db<'_, Organization>, name: &str) -> Result<Connection> {
    match db.connection_named(name)? {
        Some(connection) => Ok(connection),
        None => {
            let names: Vec<String> =
                db.connections()?.into_iter().map(|connection| connection.name).collect();
            Err(no_connection(name).remedy(match names.is_empty() {
                true => "Add one with `tablekeep connection add`.".to_owned(),
                false => format!("Choose one of: {}.", listed(&names, 20)),
            }))
        }
    }
}

pub(crate) fn no_connection(name: &str) -> Error {
    Error::not_found(format!("There is no connection named \"{name}\"."))
}

/// The same whether or not the connection exists, which the role must not learn.
pub(crate) fn not_reached(role: &Role, name: &str) -> Error {
    Error::not_found(format!("The role \"{}\" reaches no connection named \"{name}\".", role.name))
}

pub(crate) fn role_named(db: &Db<'_, Organization>, name: &str) -> Result<Role> {
    db.role(name)?.ok_or_else(|| {
        Error::not_found(format!("There is no role named \"{name}\"."))
            .remedy("See them with `tablekeep role list`.")
    })
}

pub(crate) fn table_gone() -> Error {
    Error::not_found("That table is no longer in the list.")
}

/// What a follower's publication says of the connection.
pub(crate) fn as_published(
    db: &Db<'_, Organization>,
    connection: &Connection,
) -> Result<Option<PublishedConnection>> {
    db.followed_item(&key(CONNECTION, &connection.name))
}
