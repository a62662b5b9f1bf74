//! The team's server: MCP over streamable HTTP.

mod address;
mod guests;
mod routes;
mod tls;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tablekeep_core::{CancellationToken, Owner, SignOn};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;

pub(crate) use self::address::{Address, origin, public_url};
pub(crate) use self::guests::{Guests, Limits};
pub(crate) use self::tls::acceptor;

const MOST_CONNECTIONS: usize = 4_096;
/// Also for the files of each person's store.
const FILES_WANTED: u64 = 65_536;
const LARGEST_HEAD: usize = 64 << 10;
const HANDSHAKE: Duration = Duration::from_secs(10);
/// Until a request's head has come. It is longer than a proxy keeps an idle connection.
const IDLE: Duration = Duration::from_secs(75);
/// What calls in progress get to finish when the server stops.
const GRACE: Duration = Duration::from_secs(5);
/// For those that did not, to tell their callers.
const LAST_WORDS: Duration = Duration::from_secs(1);
const SWEEP: Duration = Duration::from_secs(10);

pub(crate) struct Server {
    pub(crate) owner: Owner,
    pub(crate) address: Address,
    pub(crate) tls: Option<TlsAcceptor>,
    pub(crate) sign_on: Option<SignOn>,
    /// What a host should ask the OpenID provider for.
    pub(crate) scopes: Vec<String>,
    pub(crate) guests: Guests,
}

impl Server {
    /// Returns once no query of a caller is left on any database.
    pub(crate) async fn run(self, listener: TcpListener, stop: CancellationToken) {
        let _as_many_as_allowed = rlimit::increase_nofile_limit(FILES_WANTED);
        let (server, mut connections) = (Arc::new(self), JoinSet::new());
        let mut sweeps = tokio::time::interval(SWEEP);
        loop {
            tokio::select! {
                () = stop.cancelled() => break,
                Some(_) = connections.join_next() => {}
                _ = sweeps.tick() => server.guests.sweep(&server.owner),
                accepted = listener.accept(), if connections.len() < MOST_CONNECTIONS => match accepted {
                    Ok((stream, _)) => drop(connections.spawn(server.clone().connect(stream, stop.clone()))),
                    Err(error) => {
                        tracing::warn!(kind = ?error.kind(), "could not accept a connection");
                        tokio::time::sleep(Duration::from_millis(100)).await;
                    }
                },
            }
        }
        drop(listener);
        for patience in [GRACE, LAST_WORDS] {
            let ended = async { while connections.join_next().await.is_some() {} };
            let _ = tokio::time::timeout(patience, ended).await;
            server.guests.stopping.cancel();
        }
        server.guests.close().await;
    }

    async fn connect(self: Arc<Self>, stream: TcpStream, stop: CancellationToken) {
        // A reply is written in several small pieces.
        let _ = stream.set_nodelay(true);
        let Some(tls) = &self.tls else { return self.converse(stream, stop).await };
        let handshake = tokio::time::timeout(HANDSHAKE, tls.accept(stream));
        if let Some(Ok(Ok(stream))) = stop.run_until_cancelled(handshake).await {
            self.converse(stream, stop).await;
        }
    }

    async fn converse(self: Arc<Self>, stream: impl AsyncRead + AsyncWrite + Unpin, stop: CancellationToken) {
        let service = service_fn(move |request| {
            let server = self.clone();
            async move { Ok::<_, Infallible>(server.respond(request).await) }
        });
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(IDLE).max_buf_size(LARGEST_HEAD);
        let mut connection = std::pin::pin!(builder.serve_connection(TokioIo::new(stream), service));
        if stop.run_until_cancelled(connection.as_mut()).await.is_none() {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    }
}
