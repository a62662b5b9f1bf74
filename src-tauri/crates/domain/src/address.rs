use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Engine;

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

impl Address {
    pub fn is_unix_socket(&self) -> bool {
        self.host.starts_with('/')
    }

    /// The name of a setting of [`crate::FormSection::Session`] that is in use here.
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
