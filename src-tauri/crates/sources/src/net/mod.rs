//! Carries statements to PostgreSQL and MySQL: connecting, TLS, SSH, batching, deadlines and cancelling.

mod admission;
mod certificate;
mod connection;
mod connector;
pub(crate) mod errors;
mod listener;
mod login;
mod lookout;
mod pool;
mod query;
mod relay;
mod server;
mod ssh;
mod tap;
mod tls;
mod warnings;

pub(crate) use connection::Connection;
pub(crate) use connector::{Connector, is_local, require_whole_identity};
pub(crate) use pool::Pool;
pub(crate) use tls::https_configuration;

/// The protocol that a server speaks.
#[derive(Clone, Copy)]
pub(crate) enum Wire {
    Postgres,
    Mysql,
}

trait Duplex: tokio::io::AsyncRead + tokio::io::AsyncWrite + Send + Unpin {}

impl<T: tokio::io::AsyncRead + tokio::io::AsyncWrite + Send + Unpin> Duplex for T {}

type Socket = Box<dyn Duplex>;
