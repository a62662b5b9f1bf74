use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Address, Error, ErrorCode, Pattern, Result, TableName};

/// Where a secret is kept. The secret itself is never part of any stored type.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum SecretPlace {
    #[default]
    None,
    Keyring {
        entry: String,
    },
    Environment {
        variable: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ConnectionOptions {
    pub interval_seconds: u32,
    /// Empty means every table.
    pub include: Vec<Pattern>,
    pub exclude: Vec<Pattern>,
    /// Unset means the server's own.
    pub time_zone: Option<String>,
    pub connect_timeout_seconds: u32,
    pub statement_timeout_seconds: u32,
    /// The most that one process opens at once. Further statements queue.
    pub max_connections: u32,
    /// The most rows of one table that may be scanned.
    pub scan_budget: u64,
    /// Where scans are billed: the most bytes that one statement may scan.
    pub scan_bytes: u64,
    /// Where scans are billed: how long background checks leave a table's rows alone.
    pub values_interval_seconds: u32,
    /// Functions that a model's SQL may call besides the built-in harmless ones.
    pub allowed_functions: Vec<String>,
    /// Whether an MCP host gets people's names, unless its role says otherwise.
    pub show_names: bool,
}

impl Default for ConnectionOptions {
    fn default() -> Self {
        Self {
            interval_seconds: 3600,
            include: Vec::new(),
            exclude: ["*__dbt_tmp", "*__dbt_backup"].map(|pattern| Pattern(pattern.into())).into(),
            time_zone: None,
            connect_timeout_seconds: 10,
            statement_timeout_seconds: 30,
            max_connections: 4,
            scan_budget: 5_000_000,
            scan_bytes: 10_000_000_000,
            values_interval_seconds: 24 * 3600,
            allowed_functions: Vec::new(),
            show_names: false,
        }
    }
}

impl ConnectionOptions {
    pub fn includes(&self, name: &TableName) -> bool {
        let matches = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches_table(name));
        (self.include.is_empty() || matches(&self.include)) && !matches(&self.exclude)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ServerInfo {
    /// As in "PostgreSQL 15.4" or "MariaDB 10.11.6".
    pub version: String,
    /// The zone in which queries run.
    pub time_zone: String,
}

/// What an administrator sets. A change to any of it needs a new session with the server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ConnectionSettings {
    pub address: Address,
    pub options: ConnectionOptions,
    pub password: SecretPlace,
    /// The SSH password, or the key's passphrase.
    pub ssh_secret: SecretPlace,
}

pub type ConnectionId = i64;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Connection {
    pub id: ConnectionId,
    pub name: String,
    #[serde(flatten)]
    pub settings: ConnectionSettings,
    pub enabled: bool,
    pub server: Option<ServerInfo>,
    /// When the list was last compared.
    #[ts(type = "string | null")]
    pub verified_at: Option<Timestamp>,
    /// Why the latest comparison did not happen.
    pub unverified: Option<Error>,
    /// When a check last went through.
    #[ts(type = "string | null")]
    pub checked_at: Option<Timestamp>,
    /// When a check last ended, either way.
    #[ts(type = "string | null")]
    pub attempted_at: Option<Timestamp>,
    /// Set in a follower's copy, whose `settings` hold the analyst's own login.
    pub published: Option<PublishedSource>,
}

/// Where a publication says that a source is. Nothing is sent there until the analyst has agreed to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct PublishedSource {
    pub address: Address,
    /// What the publication said when the analyst entered their login.
    pub confirmed: Option<Address>,
}

impl Connection {
    /// Refuses a followed source that has no login, or that has moved since its login was entered.
    pub fn require_login(&self) -> Result<()> {
        let name = &self.name;
        match &self.published {
            Some(PublishedSource { confirmed: None, .. }) => {
                Err(Error::new(ErrorCode::Authentication, format!("You have no login for \"{name}\" yet."))
                    .remedy(format!("Enter your own on its screen, or with `tablekeep login {name}`.")))
            }
            Some(PublishedSource { address, confirmed: Some(confirmed) }) if address != confirmed => {
                let message = format!("The address of \"{name}\" has changed, so your login was not sent.");
                Err(Error::new(ErrorCode::Refused, message)
                    .remedy(format!("Confirm the new one on its screen, or with `tablekeep login {name}`.")))
            }
            _ => Ok(()),
        }
    }
}
