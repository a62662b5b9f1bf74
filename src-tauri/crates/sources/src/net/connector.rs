use std::net::IpAddr;
use std::time::Duration;

use secrecy::ExposeSecret;
use sqlx::ConnectOptions;
use sqlx::mysql::{MySqlConnectOptions, MySqlSslMode};
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use tablekeep_domain::{Address, ConnectionOptions, Engine, Error, ErrorCode, Result, TlsMode};

use super::relay::Relay;
use super::ssh::Tunnel;
use super::{Connection, Socket, errors, tls};
use crate::Credentials;

pub(crate) struct Connector {
    address: Address,
    pub options: ConnectionOptions,
    credentials: Credentials,
    tunnel: Tunnel,
}

impl Connector {
    pub fn new(address: &Address, options: &ConnectionOptions, credentials: Credentials) -> Result<Self> {
        if address.user.is_empty() {
            return Err(Error::invalid("The connection names no user.")
                .remedy("Put the user before the host, as in user@host."));
        }
        if [&address.user, &address.database].iter().any(|name| name.contains('\0')) {
            return Err(Error::invalid("The user or the database has a NUL character in its name."));
        }
        if address.tls.client_cert.is_some() != address.tls.client_key.is_some() {
            return Err(Error::invalid("A client certificate and its key go together.")
                .remedy("Give both sslcert and sslkey, or neither."));
        }
        Ok(Self {
            address: address.clone(),
            options: options.clone(),
            credentials,
            tunnel: Tunnel::default(),
        })
    }

    pub fn connect_timeout(&self) -> Duration {
        Duration::from_secs(self.options.connect_timeout_seconds.max(1).into())
    }

    pub async fn connect(&self) -> Result<Connection> {
        let attempts = async {
            let (first, second) = self.tls_modes();
            match (self.attempt(first).await, second) {
                (Err(error), Some(second))
                    if matches!(error.code, ErrorCode::Tls | ErrorCode::Authentication) =>
                {
                    self.attempt(second).await.map_err(|_| error)
                }
                (outcome, _) => outcome,
            }
        };
        let limit = self.connect_timeout();
        tokio::time::timeout(limit, Box::pin(attempts)).await.unwrap_or_else(|_| {
            let cause = format!("there was no answer within {} s", limit.as_secs());
            Err(errors::unreachable(&self.address.host, self.address.port, cause))
        })
    }

    fn is_unix_socket(&self) -> bool {
        self.address.host.starts_with('/')
    }

    /// The mode to try, and the one to fall back on, as libpq does.
    fn tls_modes(&self) -> (TlsMode, Option<TlsMode>) {
        let Address { host, tls, .. } = &self.address;
        let is_local =
            host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        match tls.mode.unwrap_or(if is_local { TlsMode::Prefer } else { TlsMode::VerifyFull }) {
            _ if self.is_unix_socket() => (TlsMode::Disable, None),
            TlsMode::Allow => (TlsMode::Disable, Some(TlsMode::Require)),
            TlsMode::Prefer => (TlsMode::Prefer, Some(TlsMode::Disable)),
            TlsMode::Require if tls.ca_file.is_some() => (TlsMode::VerifyCa, None),
            mode => (mode, None),
        }
    }

    async fn attempt(&self, mode: TlsMode) -> Result<Connection> {
        let files = &self.address.tls;
        for file in [&files.ca_file, &files.client_cert, &files.client_key].into_iter().flatten() {
            tokio::fs::File::open(file).await.map_err(|cause| {
                Error::file("read", file, cause).remedy("Check the files in the connection's TLS settings.")
            })?;
        }
        if self.address.engine == Engine::Postgres {
            self.postgres(mode).await
        } else {
            self.mysql(mode).await
        }
    }

    fn password(&self) -> &str {
        self.credentials.password.as_ref().map_or("", ExposeSecret::expose_secret)
    }

    async fn socket(&self) -> Result<Socket> {
        let Address { host, port, ssh, .. } = &self.address;
        if let Some(ssh) = ssh {
            return self.tunnel.open(ssh, self.credentials.ssh_secret.as_ref(), host, *port).await;
        }
        let failed = |cause| errors::unreachable(host, *port, cause);
        #[cfg(unix)]
        if self.is_unix_socket() {
            let socket = tokio::net::UnixStream::connect(format!("{host}/.s.PGSQL.{port}")).await;
            return Ok(Box::new(socket.map_err(failed)?));
        }
        let socket = tokio::net::TcpStream::connect((host.as_str(), *port)).await.map_err(failed)?;
        socket.set_nodelay(true).map_err(failed)?;
        Ok(Box::new(socket))
    }

    async fn postgres(&self, mode: TlsMode) -> Result<Connection> {
        let server = tls::negotiate_postgres(self.socket().await?, &self.address, mode).await?;
        let relay = Relay::bind().await?;
        // The driver would fill whatever is not set here from the environment.
        let options = relay
            .doorway
            .for_postgres(PgConnectOptions::new_without_pgpass())
            .ssl_mode(PgSslMode::Disable)
            .username(&self.address.user)
            .password(self.password())
            .application_name(&relay.token)
            .statement_cache_capacity(0)
            .disable_statement_logging();
        let _waiting = relay.serve_postgres(server, &self.address);
        options
            .connect()
            .await
            .map(Connection::Postgres)
            .map_err(|error| errors::connecting(&self.address, &error))
    }

    async fn mysql(&self, mode: TlsMode) -> Result<Connection> {
        let Address { host, port, user, database, tls, ssh, .. } = &self.address;
        let mut options = MySqlConnectOptions::new()
            .host(host)
            .port(*port)
            .username(user)
            .database(database)
            .timezone(None)
            .pipes_as_concat(false)
            .no_engine_substitution(false)
            .statement_cache_capacity(0)
            .disable_statement_logging()
            .ssl_mode(match mode {
                TlsMode::Disable => MySqlSslMode::Disabled,
                TlsMode::Allow | TlsMode::Prefer => MySqlSslMode::Preferred,
                TlsMode::Require => MySqlSslMode::Required,
                TlsMode::VerifyCa => MySqlSslMode::VerifyCa,
                TlsMode::VerifyFull => MySqlSslMode::VerifyIdentity,
            });
        if !self.password().is_empty() {
            options = options.password(self.password());
        }
        if let Some(file) = &tls.ca_file {
            options = options.ssl_ca(file);
        }
        if let (Some(certificate), Some(key)) = (&tls.client_cert, &tls.client_key) {
            options = options.ssl_client_cert(certificate).ssl_client_key(key);
        }
        let mut _waiting = None;
        if ssh.is_some() {
            let relay = Relay::bind().await?;
            options = relay.doorway.for_mysql(options).tls_sni_servername(host);
            _waiting = Some(relay.serve(self.socket().await?));
        } else if self.is_unix_socket() {
            options = options.socket(host);
        }
        let failed = |error| errors::connecting(&self.address, &error);
        let mut connection = options.connect().await.map_err(failed)?;
        let version: String =
            sqlx::query_scalar("SELECT VERSION()").fetch_one(&mut connection).await.map_err(failed)?;
        Ok(Connection::Mysql { connection, is_mariadb: version.contains("MariaDB") })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_host_is_verified_by_default_with_no_fallback() {
        let modes = |url: String| {
            let address = crate::parse_url(&url).unwrap().0;
            Connector::new(&address, &ConnectionOptions::default(), Credentials::default())
                .unwrap()
                .tls_modes()
        };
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
