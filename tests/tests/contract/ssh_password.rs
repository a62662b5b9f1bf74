//! Password login, against an SSH server inside the test: sshd would need a real account's password.

use std::sync::Arc;

use russh::keys::PrivateKey;
use russh::keys::ssh_key::private::Ed25519Keypair;
use russh::server::{Auth, ChannelOpenHandle, Config, Handler, Msg, Session};
use tablekeep_domain::{Address, Engine, ErrorCode, SshAuth, SshTunnel};
use tablekeep_tests::servers::TestDatabase;
use tokio::net::{TcpListener, TcpStream};

use crate::remote::count_tables;

on!([postgres: Postgres, mysql: Mysql] [a_tunnel_logs_in_with_a_password]);

const PASSWORD: &str = "open sesame 열려라";

struct Forwarder;

impl Handler for Forwarder {
    type Error = russh::Error;

    async fn auth_password(&mut self, user: &str, password: &str) -> Result<Auth, Self::Error> {
        Ok(if (user, password) == ("jump", PASSWORD) { Auth::Accept } else { Auth::reject() })
    }

    async fn channel_open_direct_tcpip(
        &mut self,
        channel: russh::Channel<Msg>,
        host: &str,
        port: u32,
        _: &str,
        _: u32,
        reply: ChannelOpenHandle,
        _: &mut Session,
    ) -> Result<(), Self::Error> {
        let mut database = TcpStream::connect((host, port as u16)).await?;
        tokio::spawn(async move {
            reply.accept().await;
            tokio::io::copy_bidirectional(&mut channel.into_stream(), &mut database).await
        });
        Ok(())
    }
}

async fn a_tunnel_logs_in_with_a_password(engine: Engine) {
    let db = TestDatabase::new(engine);
    db.execute("CREATE TABLE t (x int)");
    let key = PrivateKey::from(Ed25519Keypair::from_seed(&[7; 32]));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (port, known_hosts) =
        (listener.local_addr().unwrap().port(), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&known_hosts, format!("[127.0.0.1]:{port} {}", key.public_key().to_openssh().unwrap()))
        .unwrap();
    let mut config = Config::default();
    config.keys.push(key);
    let config = Arc::new(config);
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            russh::server::run_stream(Arc::clone(&config), client, Forwarder).await.unwrap();
        }
    });
    let ssh = Some(SshTunnel {
        host: "127.0.0.1".into(),
        port,
        user: "jump".into(),
        auth: SshAuth::Password,
        known_hosts: Some(known_hosts.path().into()),
    });
    let address = Address { ssh, ..tablekeep_sources::parse_url(&db.url()).unwrap().0 };
    assert_eq!(count_tables(&address, Some(PASSWORD)).await, Ok(1));
    let error = count_tables(&address, Some("hunter2")).await.unwrap_err();
    assert!(error.code == ErrorCode::Authentication && !error.to_string().contains("hunter2"), "{error}");
}
