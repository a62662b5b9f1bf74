use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Address, ConnectionSettings, Error, Pattern, SecretPlace, TableName};

/// A named set of tables. To a role, a table outside it does not exist.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Role {
    pub name: String,
    pub allow: Vec<Allowance>,
    /// Whether a publication for this role carries sample rows.
    pub sample_rows: bool,
    /// Whether an MCP host gets people's names. Unset leaves that to each connection.
    #[serde(default)]
    pub show_names: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Allowance {
    pub connection: Pattern,
    pub tables: Pattern,
}

/// The account through which one role queries one connection. It is never exported or published.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct RoleLogin {
    pub role: String,
    pub connection: String,
    pub user: String,
    pub password: SecretPlace,
}

impl RoleLogin {
    /// The way to the server stays the connection's, with its TLS files and its tunnel.
    pub fn in_place_of_account(&self, settings: &ConnectionSettings) -> ConnectionSettings {
        let address = Address { user: self.user.clone(), ..settings.address.clone() };
        ConnectionSettings { address, password: self.password.clone(), ..settings.clone() }
    }
}

impl Role {
    pub fn reaches(&self, connection: &str) -> bool {
        self.allow.iter().any(|allowed| allowed.connection.matches(connection))
    }

    pub fn allows(&self, connection: &str, table: &TableName) -> bool {
        self.allow
            .iter()
            .any(|allowed| allowed.connection.matches(connection) && allowed.tables.matches_table(table))
    }
}

impl FromStr for Allowance {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.split_once('/') {
            Some((connection, tables)) if !connection.is_empty() && !tables.is_empty() => {
                Ok(Self { connection: Pattern(connection.into()), tables: Pattern(tables.into()) })
            }
            _ => Err(Error::invalid(format!("\"{text}\" does not name a connection and its tables."))
                .remedy("Write CONNECTION/PATTERN, as in shop/ORDER*.")),
        }
    }
}

impl fmt::Display for Allowance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.connection.0, self.tables.0)
    }
}
