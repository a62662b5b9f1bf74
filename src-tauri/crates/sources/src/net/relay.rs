//! Hands sqlx, which only dials addresses, a socket that is already open.
//!
//! For PostgreSQL the relay also replaces the startup message. sqlx's sets the time zone to UTC, after which the
//! server's own zone can be neither restored nor read by an ordinary account.

use std::io;

use tablekeep_domain::{Address, Result};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader, copy_buf, split};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::Socket;
use super::doorway::Doorway;

const PROTOCOL_VERSION: u32 = 3 << 16;
const LONGEST_STARTUP: u32 = 10_000;
const BUFFER: usize = 64 * 1024;

/// Takes one connection.
pub(super) struct Relay {
    pub doorway: Doorway,
    /// Proves that a PostgreSQL client is ours: the socket may already be trusted, by certificate or as a peer.
    pub token: String,
}

impl Relay {
    pub async fn bind() -> Result<Self> {
        Ok(Self { doorway: Doorway::open().await?, token: uuid::Uuid::new_v4().to_string() })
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

    /// Keeps listening after a stranger, who could otherwise take over the address and be sent the password.
    async fn own_client(self, expects_token: bool) -> io::Result<Socket> {
        loop {
            let mut client = self.doorway.accept().await?;
            if !expects_token || read_startup(&mut client).await.is_ok_and(|text| text.contains(&self.token))
            {
                return Ok(client);
            }
        }
    }

    fn spawn(self, mut server: Socket, startup: Option<Vec<u8>>) -> DropGuard {
        let abandoned = CancellationToken::new();
        let guard = abandoned.clone().drop_guard();
        tokio::spawn(async move {
            let Some(client) = abandoned.run_until_cancelled(self.own_client(startup.is_some())).await else {
                return Ok(());
            };
            let (from_client, mut to_client) = split(client?);
            if let Some(startup) = startup {
                server.write_all(&startup).await?;
                server.flush().await?;
            }
            let (from_server, mut to_server) = split(server);
            let mut from_server = BufReader::with_capacity(BUFFER, from_server);
            let mut from_client = BufReader::with_capacity(BUFFER, from_client);
            // Either end closing ends both, so that a server that hangs holds nothing here.
            tokio::select! {
                sent = copy_buf(&mut from_client, &mut to_server) => sent.map(drop),
                received = copy_buf(&mut from_server, &mut to_client) => received.map(drop),
            }
        });
        guard
    }
}

async fn read_startup(client: &mut (impl AsyncRead + Unpin)) -> io::Result<String> {
    let mut message = vec![0; client.read_u32().await?.clamp(4, LONGEST_STARTUP) as usize - 4];
    client.read_exact(&mut message).await?;
    Ok(String::from_utf8_lossy(&message).into_owned())
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use tokio::net::UnixStream;

    use super::*;

    #[tokio::test]
    async fn only_our_own_client_reaches_the_server() {
        let relay = Relay::bind().await.unwrap();
        let (path, token) = (relay.doorway.path(), relay.token.clone());
        let folder = path.parent().unwrap();
        assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
        let (near, mut server) = tokio::io::duplex(1024);
        let _waiting = relay.spawn(Box::new(near), Some(b"startup ".into()));
        let connect = async |token: &str, then: &str| {
            let mut client = UnixStream::connect(&path).await.unwrap();
            let length = (token.len() as u32 + 4).to_be_bytes();
            client.write_all(&[&length, token.as_bytes(), then.as_bytes()].concat()).await.unwrap();
            client
        };
        assert!(connect("a guess", "theirs").await.read_u8().await.is_err());
        drop(connect(&token, "ours").await);
        let mut received = String::new();
        server.read_to_string(&mut received).await.unwrap();
        assert_eq!((received.as_str(), folder.exists()), ("startup ours", false));
    }
}
