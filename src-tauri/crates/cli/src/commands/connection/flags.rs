use std::path::PathBuf;

use clap::Args;
use tablekeep_core::{ConnectionForm, Error, Result, SecretInput};
use tablekeep_domain::{Pattern, SshAuth, SshTunnel, TlsMode};

use crate::terminal::{bytes, seconds, secret_input};

#[derive(Args)]
pub(crate) struct ConnectionFlags {
    /// How often to check in the background [default: 1h]
    #[arg(long, value_parser = seconds, value_name = "TIME")]
    interval: Option<u32>,
    /// Read the password from standard input and keep it in the keyring
    #[arg(long, group = "password")]
    password_stdin: bool,
    /// Read the password from this environment variable each time
    #[arg(long, group = "password", value_name = "VAR")]
    password_env: Option<String>,
    /// Forget the stored password
    #[arg(long, group = "password")]
    no_password: bool,
    /// Only tables that match, as table, schema.table or catalog.schema.table; repeatable, and "" for all
    #[arg(long, value_name = "PATTERN")]
    include: Vec<String>,
    /// Leave out tables that match; repeatable, and "" for none, not even dbt's temporary tables
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
    /// The time zone of queries, and "" for the server's own [default: the server's own]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    time_zone: Option<String>,
    /// The most rows of one table that may be scanned [default: 5000000]
    #[arg(long, value_name = "ROWS")]
    scan_budget: Option<u64>,
    /// On a warehouse: the most bytes that one statement may scan [default: 10GB]
    #[arg(long, value_parser = bytes, value_name = "SIZE")]
    scan_bytes: Option<u64>,
    /// On a warehouse: how often background checks may read a table's rows [default: 24h]
    #[arg(long, value_parser = seconds, value_name = "TIME")]
    values_interval: Option<u32>,
    /// How many connections to open at once; further queries wait their turn [default: 4]
    #[arg(long, value_name = "COUNT")]
    max_connections: Option<u32>,
    /// How long the server may work on one statement [default: 30s]
    #[arg(long, value_parser = seconds, value_name = "TIME")]
    statement_timeout: Option<u32>,
    /// How long to wait for a login [default: 10s]
    #[arg(long, value_parser = seconds, value_name = "TIME")]
    connect_timeout: Option<u32>,
    /// A function that a model's SQL may call besides the built-in ones; repeatable, and "" for none
    #[arg(long, value_name = "NAME")]
    allow_function: Vec<String>,
    /// Whether MCP and `tool sql` give people's names; other personal values stay masked [default: no]
    #[arg(long)]
    show_names: Option<crate::commands::edit::YesNo>,
    /// disable, allow, prefer, require, verify-ca or verify-full [default: verify-full, or prefer for a local host]
    #[arg(long, value_parser = tls_mode, value_name = "MODE", help_heading = "TLS")]
    tls: Option<TlsMode>,
    /// The certificate authority to trust
    #[arg(long, value_name = "FILE", help_heading = "TLS")]
    tls_ca: Option<PathBuf>,
    /// A client certificate
    #[arg(long, value_name = "FILE", requires = "tls_key", help_heading = "TLS")]
    tls_cert: Option<PathBuf>,
    /// The client certificate's key
    #[arg(long, value_name = "FILE", requires = "tls_cert", help_heading = "TLS")]
    tls_key: Option<PathBuf>,
    #[command(flatten)]
    ssh: SshFlags,
}

#[derive(Args)]
#[command(next_help_heading = "SSH tunnel")]
struct SshFlags {
    /// Reach the database through this host, and "" for no tunnel. With no key or password, the agent logs in
    #[arg(long, value_name = "USER@HOST[:PORT]")]
    ssh: Option<String>,
    /// A private key to log in with
    #[arg(long, value_name = "FILE", requires = "ssh")]
    ssh_key: Option<PathBuf>,
    /// Read the SSH password, or the key's passphrase, from standard input (after the database's password)
    #[arg(long, group = "ssh_secret", requires = "ssh")]
    ssh_secret_stdin: bool,
    /// Read it from this environment variable each time
    #[arg(long, group = "ssh_secret", value_name = "VAR", requires = "ssh")]
    ssh_secret_env: Option<String>,
    /// Where the host's key is listed [default: ~/.ssh/known_hosts]
    #[arg(long, value_name = "FILE", requires = "ssh")]
    ssh_known_hosts: Option<PathBuf>,
}

fn tls_mode(text: &str) -> Result<TlsMode, serde_json::Error> {
    serde_json::from_value(text.into())
}

impl ConnectionFlags {
    pub(crate) fn apply(self, mut form: ConnectionForm) -> Result<ConnectionForm> {
        let options = &mut form.options;
        options.interval_seconds = self.interval.unwrap_or(options.interval_seconds);
        options.scan_budget = self.scan_budget.unwrap_or(options.scan_budget);
        options.scan_bytes = self.scan_bytes.unwrap_or(options.scan_bytes);
        options.values_interval_seconds = self.values_interval.unwrap_or(options.values_interval_seconds);
        options.max_connections = self.max_connections.unwrap_or(options.max_connections);
        options.statement_timeout_seconds =
            self.statement_timeout.unwrap_or(options.statement_timeout_seconds);
        options.connect_timeout_seconds = self.connect_timeout.unwrap_or(options.connect_timeout_seconds);
        options.time_zone = self.time_zone.or(options.time_zone.take());
        options.show_names = self.show_names.map_or(options.show_names, bool::from);
        if !self.include.is_empty() {
            options.include = self.include.into_iter().map(Pattern).collect();
        }
        if !self.exclude.is_empty() {
            let defaults = tablekeep_domain::ConnectionOptions::default().exclude;
            let defaults = if self.exclude.iter().any(String::is_empty) { Vec::new() } else { defaults };
            options.exclude = defaults.into_iter().chain(self.exclude.into_iter().map(Pattern)).collect();
        }
        if !self.allow_function.is_empty() {
            options.allowed_functions =
                self.allow_function.into_iter().filter(|name| !name.is_empty()).collect();
        }
        let tls = &mut form.address.tls;
        tls.mode = self.tls.or(tls.mode);
        tls.ca_file = self.tls_ca.or(tls.ca_file.take());
        tls.client_cert = self.tls_cert.or(tls.client_cert.take());
        tls.client_key = self.tls_key.or(tls.client_key.take());
        let password = secret_input("password", self.password_stdin, self.password_env)?;
        form.password = password.or(self.no_password.then_some(SecretInput::None)).unwrap_or(form.password);
        self.ssh.apply(form)
    }
}

impl SshFlags {
    fn apply(self, mut form: ConnectionForm) -> Result<ConnectionForm> {
        let Some(target) = self.ssh else { return Ok(form) };
        let secret = secret_input("SSH password or passphrase", self.ssh_secret_stdin, self.ssh_secret_env)?;
        form.address.ssh = None;
        if !target.is_empty() {
            let url = url::Url::parse(&format!("ssh://{target}")).ok();
            let url =
                url.filter(|url| url.has_host() && !url.username().is_empty() && url.password().is_none());
            let url = url.ok_or_else(|| {
                Error::invalid("That is not an SSH host.").remedy("Write USER@HOST or USER@HOST:PORT.")
            })?;
            form.address.ssh = Some(SshTunnel {
                host: url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned(),
                port: url.port().unwrap_or(22),
                user: target.rsplit_once('@').unwrap_or_default().0.to_owned(),
                auth: match (self.ssh_key, &secret) {
                    (Some(file), _) => SshAuth::Key { file },
                    (None, Some(_)) => SshAuth::Password,
                    (None, None) => SshAuth::Agent,
                },
                known_hosts: self.ssh_known_hosts,
            });
        }
        form.ssh_secret = secret.unwrap_or(SecretInput::None);
        Ok(form)
    }
}
