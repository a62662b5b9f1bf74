//! Finds a server that answers and suits, in the order and with the TLS modes that libpq would try.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use secrecy::ExposeSecret;
use tablekeep_domain::{
    Address, ConnectionOptions, Error, ErrorCode, FormSection, Host, Parameters, Result, ServerKind, Tls,
    TlsMode,
};

use super::login::{self, Failure, Login};
use super::ssh::Tunnel;
use super::tap::Tap;
use super::{Connection, Socket, Wire, errors, server};
use crate::{Credentials, driver};

const NO_RULE_ADMITS_THE_CLIENT: &str = "28000";
const STARTING_OR_STOPPING: &str = "57P03";

pub(crate) struct Connector {
    pub wire: Wire,
    /// The address at each of its hosts.
    hosts: Vec<Address>,
    /// The place of the host in use, or none. A cancel must reach the server that runs the query.
    current: AtomicUsize,
    pub options: ConnectionOptions,
    credentials: Credentials,
    tunnel: Tunnel,
    /// The team's database is not read as a source is, and may be older.
    pub is_source: bool,
}

impl Connector {
    pub fn new(
        wire: Wire,
        address: &Address,
        options: &ConnectionOptions,
        credentials: Credentials,
    ) -> Result<Self> {
        check(address)?;
        let Parameters { other_hosts, .. } = &address.parameters;
        let others =
            other_hosts.iter().cloned().map(|Host { host, port }| Address { host, port, ..address.clone() });
        Ok(Self {
            wire,
            hosts: [address.clone()].into_iter().chain(others).collect(),
            current: AtomicUsize::new(usize::MAX),
            options: options.clone(),
            credentials,
            tunnel: Tunnel::default(),
            is_source: true,
        })
    }

    pub fn connect_timeout(&self) -> Duration {
        Duration::from_secs(self.options.connect_timeout_seconds.max(1).into())
    }

    /// Each host's place with the kind of server to ask for there, the host in use first.
    fn candidates(&self) -> Vec<(usize, ServerKind)> {
        let (best, least) = match self.hosts[0].parameters.server_kind {
            ServerKind::PreferStandby => (ServerKind::Standby, ServerKind::Any),
            kind => (kind, kind),
        };
        let (current, places) = (self.current.load(Ordering::Relaxed), 0..self.hosts.len());
        let mut candidates = Vec::from_iter(places.contains(&current).then_some((current, least)));
        for candidate in [best, least].into_iter().flat_map(|kind| places.clone().map(move |at| (at, kind))) {
            if !candidates.contains(&candidate) {
                candidates.push(candidate);
            }
        }
        candidates
    }

    pub async fn connect(&self) -> Result<Connection> {
        let (mut failures, mut down) = (BTreeMap::new(), Vec::new());
        for (at, kind) in self.candidates() {
            if down.contains(&at) {
                continue;
            }
            let (address, limit) = (&self.hosts[at], self.connect_timeout());
            let outcome = tokio::time::timeout(limit, Box::pin(self.reach(address, kind))).await;
            let outcome = outcome.unwrap_or_else(|_| {
                let cause = format!("there was no answer within {} s", limit.as_secs());
                Err(errors::unreachable(&address.host, address.port, cause).into())
            });
            match outcome {
                Ok(Some(connection)) => {
                    self.current.store(at, Ordering::Relaxed);
                    return Ok(connection);
                }
                Ok(None) => failures.insert(at, server::wrong_kind(address, kind)),
                // A server that is up and refuses the login has the last word.
                Err(Failure { error, server_code })
                    if error.code != ErrorCode::Unreachable
                        || server_code.as_ref().is_some_and(|code| code != STARTING_OR_STOPPING) =>
                {
                    return Err(error);
                }
                Err(Failure { error, .. }) => {
                    down.push(at);
                    failures.insert(at, error)
                }
            };
        }
        let all =
            |all: Error, next: Error| Error { message: format!("{} {}", all.message, next.message), ..all };
        Err(failures.into_values().reduce(all).unwrap_or_else(errors::lost))
    }

    /// None from a server of another kind.
    async fn reach(&self, address: &Address, kind: ServerKind) -> Result<Option<Connection>, Failure> {
        let (first, second) = tls_modes(address);
        let mut connection = match (self.attempt(address, first).await, second) {
            (Err(failure), Some(second)) if calls_for(second, &failure, &address.tls) => {
                self.attempt(address, second).await.map_err(|_| failure)?
            }
            (outcome, _) => outcome?,
        };
        let suits = server::settle_in(&mut connection, address, kind, self.is_source).await;
        if suits == Ok(true) {
            return Ok(Some(connection));
        }
        connection.close().await;
        Ok(suits.map(|_| None)?)
    }

    async fn attempt(&self, address: &Address, mode: TlsMode) -> Result<Connection, Failure> {
        let files = &address.tls;
        for file in [&files.ca_file, &files.client_cert, &files.client_key].into_iter().flatten() {
            tokio::fs::File::open(file).await.map_err(|cause| {
                Error::file("read", file, cause).remedy("Check the files in the connection's TLS settings.")
            })?;
        }
        let password = self.credentials.password.as_ref().map_or("", ExposeSecret::expose_secret);
        let tap = &Tap::new(self.wire, address, mode);
        login::log_in(self.socket(address).await?, Login { address, mode, password, tap }).await
    }

    /// Stops the statement of the tapped connection. It needs no login, so a server that is full takes it too.
    pub(super) async fn cancel_on_postgres(&self, tap: &Arc<Tap>) -> Result<()> {
        let (address, mode) = (&tap.route.0, tap.route.1);
        login::cancel(self.socket(address).await?, Login { address, mode, password: "", tap }).await
    }

    async fn socket(&self, address: &Address) -> Result<Socket> {
        let Address { host, port, ssh, .. } = address;
        if let Some(ssh) = ssh {
            return self.tunnel.open(ssh, self.credentials.ssh_secret.as_ref(), host, *port).await;
        }
        let failed = |cause| errors::unreachable(host, *port, cause);
        #[cfg(unix)]
        if address.is_unix_socket() {
            let path = match self.wire {
                Wire::Postgres => format!("{host}/.s.PGSQL.{port}"),
                Wire::Mysql => host.clone(),
            };
            return Ok(Box::new(tokio::net::UnixStream::connect(path).await.map_err(failed)?));
        }
        let socket = tokio::net::TcpStream::connect((host.as_str(), *port)).await.map_err(failed)?;
        socket.set_nodelay(true).map_err(failed)?;
        Ok(Box::new(socket))
    }
}

fn check(address: &Address) -> Result<()> {
    let Address { engine, user, database, tls, parameters, .. } = address;
    if user.is_empty() {
        return Err(Error::invalid("The connection names no user.")
            .remedy("Put the user before the host, as in user@host."));
    }
    if [user, database, &parameters.options, &parameters.application_name]
        .iter()
        .any(|text| text.contains('\0'))
    {
        return Err(Error::invalid("The user, the database or a setting has a NUL character in it."));
    }
    require_whole_identity(tls)?;
    address.session_setting().filter(|_| !driver(*engine).form.has(FormSection::Session)).map_or(
        Ok(()),
        |name| {
            Err(Error::invalid(format!("{} has no setting \"{name}\".", engine.label()))
                .remedy("Take it out."))
        },
    )
}

pub(crate) fn require_whole_identity(tls: &Tls) -> Result<()> {
    if tls.client_cert.is_some() != tls.client_key.is_some() {
        return Err(Error::invalid("A client certificate and its key go together.")
            .remedy("Give both sslcert and sslkey, or neither."));
    }
    Ok(())
}

pub(crate) fn is_local(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

/// The mode to try, and the one to fall back on.
fn tls_modes(address: &Address) -> (TlsMode, Option<TlsMode>) {
    let Address { host, tls, .. } = address;
    match tls.mode.unwrap_or(if is_local(host) { TlsMode::Prefer } else { TlsMode::VerifyFull }) {
        _ if address.is_unix_socket() => (TlsMode::Disable, None),
        TlsMode::Allow => (TlsMode::Disable, Some(TlsMode::Require)),
        TlsMode::Prefer => (TlsMode::Prefer, Some(TlsMode::Disable)),
        TlsMode::Require if tls.ca_file.is_some() => (TlsMode::VerifyCa, None),
        mode => (mode, None),
    }
}

/// A failed handshake or a wrong password is no reason to go on in plain text, unless the host is local and nobody
/// asked for TLS. A server whose rules admit only plain text is one.
fn calls_for(fallback: TlsMode, failure: &Failure, asked: &Tls) -> bool {
    match (fallback, failure.error.code) {
        (TlsMode::Disable, ErrorCode::Tls) => *asked == Tls::default(),
        (TlsMode::Disable, _) => failure.server_code.as_deref() == Some(NO_RULE_ADMITS_THE_CLIENT),
        (_, code) => matches!(code, ErrorCode::Tls | ErrorCode::Authentication),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_host_is_verified_by_default_with_no_fallback() {
        let modes = |url: String| tls_modes(&crate::parse_url(&url).unwrap().0);
        for scheme in ["postgres", "mysql"] {
            for host in ["db.example", "192.0.2.1", "[2001:db8::1]", "localhost.example", "127.0.0.1.example"]
            {
                assert_eq!(modes(format!("{scheme}://u@{host}/d")), (TlsMode::VerifyFull, None), "{host}");
            }
            for host in ["localhost", "LOCALHOST", "127.0.0.1", "[::1]"] {
                assert_eq!(modes(format!("{scheme}://u@{host}/d")).0, TlsMode::Prefer, "{host}");
            }
            assert_eq!(modes(format!("{scheme}://u@db.example/d?sslmode=require")), (TlsMode::Require, None));
        }
    }
}
