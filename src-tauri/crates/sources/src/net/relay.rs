//! Hands sqlx, which only dials addresses, a socket that is already open.
//!
//! For PostgreSQL the relay also replaces the startup message. sqlx's sets the time zone to UTC, after which the
//! server's own zone can be neither restored nor read by an ordinary account.

use std::io;
use std::net::Ipv4Addr;

use tablekeep_domain::{Address, Error, Result};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::Socket;

const PROTOCOL_VERSION: u32 = 3 << 16;
const LONGEST_STARTUP: u32 = 10_000;
const BUFFER: usize = 64 * 1024;

/// A loopback port that takes one connection.
pub(super) struct Relay {
    listener: TcpListener,
    pub port: u16,
    /// Proves that a PostgreSQL client is ours: the socket may already be trusted, by certificate or as a peer.
    pub token: String,
}

impl Relay {
    pub async fn bind() -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(Error::internal)?;
        let port = listener.local_addr().map_err(Error::internal)?.port();
        Ok(Self { listener, port, token: uuid::Uuid::new_v4().to_string() })
    }

    /// Waits for the client until the guard is dropped.
    pub fn serve(self, server: Socket) -> DropGuard {
        self.spawn(server, None)
    }

    pub fn serve_postgres(self, server: Socket, address: &Address) -> DropGuard {
        let Address { user, database, .. } = address;
        let settings = format!(
            "user\0{user}\0database\0{database}\0application_name\0tablekeep\0client_encoding\0UTF8\0DateStyle\0ISO\0\0"
        );
        let length = settings.len() as u32 + 8;
        self.spawn(
            server,
            Some([&length.to_be_bytes(), &PROTOCOL_VERSION.to_be_bytes(), settings.as_bytes()].concat()),
        )
    }

    fn spawn(self, mut server: Socket, startup: Option<Vec<u8>>) -> DropGuard {
        let abandoned = CancellationToken::new();
        let guard = abandoned.clone().drop_guard();
        let Self { listener, token, .. } = self;
        tokio::spawn(async move {
            let Some(accepted) = abandoned.run_until_cancelled(listener.accept()).await else {
                return Ok(());
            };
            drop(listener);
            let mut client = accepted?.0;
            client.set_nodelay(true)?;
            if let Some(startup) = startup {
                if !read_startup(&mut client).await?.contains(&token) {
                    return Ok(());
                }
                server.write_all(&startup).await?;
                server.flush().await?;
            }
            let ((from_client, mut to_client), (from_server, mut to_server)) =
                (client.split(), tokio::io::split(server));
            let mut from_server = tokio::io::BufReader::with_capacity(BUFFER, from_server);
            let mut from_client = tokio::io::BufReader::with_capacity(BUFFER, from_client);
            // Either end closing ends both, so that a server that hangs holds nothing here.
            tokio::select! {
                sent = tokio::io::copy_buf(&mut from_client, &mut to_server) => sent.map(drop),
                received = tokio::io::copy_buf(&mut from_server, &mut to_client) => received.map(drop),
            }
        });
        guard
    }
}

async fn read_startup(client: &mut TcpStream) -> io::Result<String> {
    let mut message = vec![0; client.read_u32().await?.clamp(4, LONGEST_STARTUP) as usize - 4];
    client.read_exact(&mut message).await?;
    Ok(String::from_utf8_lossy(&message).into_owned())
}
