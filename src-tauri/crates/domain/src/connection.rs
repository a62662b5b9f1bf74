use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Error, ErrorCode, Pattern, Result, TableName};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Postgres,
    /// MySQL and MariaDB.
    Mysql,
    Sqlite,
    Duckdb,
    Trino,
}

impl Engine {
    pub fn label(self) -> &'static str {
        match self {
            Self::Postgres => "PostgreSQL",
            Self::Mysql => "MySQL",
            Self::Sqlite => "SQLite",
            Self::Duckdb => "DuckDB",
            Self::Trino => "Trino",
        }
    }
}

/// What a connection to an engine is made of, and so what its form shows.
#[derive(Clone, Copy, Debug, Serialize, TS)]
pub struct EngineForm {
    pub engine: Engine,
    /// Names every product that the engine stands for.
    pub title: &'static str,
    pub location: DatabaseLocation,
    pub sections: &'static [FormSection],
}

#[derive(Clone, Copy, Debug, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum DatabaseLocation {
    /// A path, with no login.
    File,
    /// A host, a database and a login.
    Server { usual_port: u16 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FormSection {
    TimeZone,
    Tls,
    Ssh,
    /// Other hosts to fall back on.
    Failover,
    /// The kind of server, channel binding, session options and the application's name.
    Session,
    /// The database is one or more catalogs, and the password may be a token.
    Catalogs,
    /// Scans are billed, so bytes have a budget and values are read seldom.
    Billing,
}

impl EngineForm {
    pub fn has(&self, section: FormSection) -> bool {
        self.sections.contains(&section)
    }
}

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

/// libpq's modes, on every engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum TlsMode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Tls {
    /// Unset means `verify-full`, or `prefer` for a local host.
    pub mode: Option<TlsMode>,
    pub ca_file: Option<PathBuf>,
    pub client_cert: Option<PathBuf>,
    pub client_key: Option<PathBuf>,
    /// PostgreSQL only. Unset means `disable`.
    pub channel_binding: Option<ChannelBinding>,
}

/// Whether a password login must prove that nobody stands between the two ends of its TLS session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ChannelBinding {
    Disable,
    Prefer,
    Require,
}

/// libpq's `target_session_attrs`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ServerKind {
    #[default]
    Any,
    Primary,
    Standby,
    PreferStandby,
    ReadWrite,
    ReadOnly,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Host {
    pub host: String,
    pub port: u16,
}

/// The rarer parts of a URL. All but the hosts are PostgreSQL's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Parameters {
    /// Tried in order when the first host is down or of the wrong kind.
    pub other_hosts: Vec<Host>,
    pub server_kind: ServerKind,
    /// The server's command-line options for the session, as in `-c search_path=sales`.
    pub options: String,
    /// Empty means "tablekeep".
    pub application_name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum SshAuth {
    Agent,
    Key { file: PathBuf },
    Password,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct SshTunnel {
    pub host: String,
    pub port: u16,
    pub user: String,
    pub auth: SshAuth,
    /// Unset means `~/.ssh/known_hosts`.
    pub known_hosts: Option<PathBuf>,
}

/// Where a database is and whom to log in as.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Address {
    pub engine: Engine,
    /// A host name, or the absolute path of a Unix socket (its folder, for PostgreSQL). Empty for SQLite.
    pub host: String,
    pub port: u16,
    /// The database's name, or the absolute path of a SQLite file.
    pub database: String,
    pub user: String,
    #[serde(default)]
    pub tls: Tls,
    #[serde(default)]
    pub ssh: Option<SshTunnel>,
    #[serde(default)]
    pub parameters: Parameters,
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

impl Address {
    pub fn is_unix_socket(&self) -> bool {
        self.host.starts_with('/')
    }

    /// The name of a setting of [`FormSection::Session`] that is in use here.
    pub fn session_setting(&self) -> Option<&'static str> {
        let Parameters { server_kind, options, application_name, .. } = &self.parameters;
        let settings = [
            ("channel_binding", self.tls.channel_binding.is_some()),
            ("target_session_attrs", *server_kind != ServerKind::Any),
            ("options", !options.is_empty()),
            ("application_name", !application_name.is_empty()),
        ];
        settings.into_iter().find_map(|(name, is_set)| is_set.then_some(name))
    }

    /// The way to the server, with nothing of anyone's login or local files.
    #[must_use]
    pub fn without_login(&self) -> Self {
        let tunnel = |ssh: &SshTunnel| SshTunnel {
            user: String::new(),
            auth: SshAuth::Agent,
            known_hosts: None,
            ..ssh.clone()
        };
        // With a CA file, `require` verifies the certificate, and must not come to mean less.
        let verifies = self.tls.mode == Some(TlsMode::Require) && self.tls.ca_file.is_some();
        let mode = if verifies { Some(TlsMode::VerifyCa) } else { self.tls.mode };
        let (tls, ssh) = (Tls { mode, ..Tls::default() }, self.ssh.as_ref().map(tunnel));
        Self { user: String::new(), tls, ssh, ..self.clone() }
    }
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
