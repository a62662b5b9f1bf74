//! SSH tunnels. A source's connections share one session, which ends with the last of them.

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use russh::client::{self, Handle};
use russh::keys::agent::client::AgentClient;
use russh::keys::known_hosts::known_host_keys_path;
use russh::keys::{HashAlg, PrivateKeyWithHashAlg, PublicKey, PublicKeyOrCertificate, load_secret_key};
use secrecy::{ExposeSecret, SecretString};
use tablekeep_domain::{Error, ErrorCode, Result, SshAuth, SshTunnel};

use super::{Socket, errors};

#[derive(Default)]
pub(super) struct Tunnel(tokio::sync::Mutex<Weak<Handle<HostCheck>>>);

impl Tunnel {
    pub async fn open(
        &self,
        ssh: &SshTunnel,
        secret: Option<&SecretString>,
        host: &str,
        port: u16,
    ) -> Result<Socket> {
        let mut shared = self.0.lock().await;
        let session = match shared.upgrade().filter(|session| !session.is_closed()) {
            Some(session) => session,
            None => Arc::new(log_in(ssh, secret.map(ExposeSecret::expose_secret)).await?),
        };
        *shared = Arc::downgrade(&session);
        drop(shared);
        let channel = session.channel_open_direct_tcpip(host, port.into(), "127.0.0.1", 0).await;
        let unreached =
            |cause| errors::unreachable(host, port, format!("{} could not reach it ({cause})", ssh.host));
        let mut channel = channel.map_err(unreached)?.into_stream();
        let (near, mut far) = tokio::io::duplex(64 * 1024);
        tokio::spawn(async move {
            let _session = session;
            tokio::io::copy_bidirectional(&mut far, &mut channel).await
        });
        Ok(Box::new(near))
    }
}

/// Holds the keys that known_hosts records for the host.
struct HostCheck(Vec<PublicKey>);

enum Failure {
    /// The fingerprint of a key that is not recorded.
    HostKey(String),
    Other(russh::Error),
}

impl From<russh::Error> for Failure {
    fn from(error: russh::Error) -> Self {
        Self::Other(error)
    }
}

impl std::fmt::Debug for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the SSH connection failed")
    }
}

impl client::Handler for HostCheck {
    type Error = Failure;

    async fn check_server_key(&mut self, offered: &PublicKeyOrCertificate) -> Result<bool, Failure> {
        let PublicKeyOrCertificate::PublicKey { key, .. } = offered else { return Ok(false) };
        let is_known = self.0.iter().any(|known| known.key_data() == key.key_data());
        if is_known { Ok(true) } else { Err(Failure::HostKey(key.fingerprint(HashAlg::Sha256).to_string())) }
    }
}

fn refused(message: String, remedy: impl Into<String>) -> Error {
    Error::new(ErrorCode::Authentication, message).remedy(remedy)
}

async fn connect(ssh: &SshTunnel) -> Result<Handle<HostCheck>> {
    let SshTunnel { host, port, user, .. } = ssh;
    let default_file = || std::env::home_dir().unwrap_or_default().join(".ssh/known_hosts");
    let file: PathBuf = ssh.known_hosts.clone().unwrap_or_else(default_file);
    let known =
        known_host_keys_path(host, *port, &file).map_err(|cause| Error::file("read", &file, cause))?;
    let known: Vec<_> = known.into_iter().map(|(_, key)| key).collect();
    let mut config = client::Config::default();
    config.nodelay = true;
    config.keepalive_interval = Some(Duration::from_secs(15));
    // A server has a key of each type, and must be asked for one that is recorded.
    let family = std::mem::discriminant::<russh::keys::Algorithm>;
    config
        .preferred
        .key
        .to_mut()
        .sort_by_key(|kind| !known.iter().any(|key| family(&key.algorithm()) == family(kind)));
    let (is_new, file) = (known.is_empty(), file.display());
    client::connect(config.into(), (host.as_str(), *port), HostCheck(known)).await.map_err(|failure| match failure {
        Failure::HostKey(key) if is_new => refused(
            format!("The SSH host {host} is not in {file}. Its key is {key}."),
            format!("Connect once with `ssh -p {port} {user}@{host}`, and accept the key if it is the right one."),
        ),
        Failure::HostKey(key) => refused(
            format!("The key of the SSH host {host} has changed to {key}, so someone may be intercepting it."),
            format!("If its administrator confirms the new key, replace the host's entry in {file}."),
        ),
        Failure::Other(cause) => errors::unreachable(host, *port, format!("SSH failed ({cause})")),
    })
}

async fn log_in(ssh: &SshTunnel, secret: Option<&str>) -> Result<Handle<HostCheck>> {
    let mut session = connect(ssh).await?;
    let lost = |cause| errors::unreachable(&ssh.host, ssh.port, cause);
    let hash = session.best_supported_rsa_hash().await.map_err(lost)?.flatten();
    let accepted = match &ssh.auth {
        SshAuth::Password => session
            .authenticate_password(&ssh.user, secret.unwrap_or_default())
            .await
            .map_err(lost)?
            .success(),
        SshAuth::Key { file } => {
            let key = load_secret_key(file, secret).map_err(|cause| {
                let message = format!("Could not use the SSH key {}: {cause}.", file.display());
                refused(message, "Check that the file is a private key, and check its passphrase.")
            })?;
            let key = PrivateKeyWithHashAlg::new(key.into(), hash);
            session.authenticate_publickey(&ssh.user, key).await.map_err(lost)?.success()
        }
        SshAuth::Agent => with_agent(&mut session, &ssh.user, hash).await.map_err(|cause| {
            refused(
                format!("Could not use the SSH agent: {cause}."),
                "Start ssh-agent and add your key with ssh-add.",
            )
        })?,
    };
    let message = format!("The SSH host {} refused the login of \"{}\".", ssh.host, ssh.user);
    accepted
        .then_some(session)
        .ok_or_else(|| refused(message, "Check the SSH user, and the key or password."))
}

async fn with_agent(
    session: &mut Handle<HostCheck>,
    user: &str,
    hash: Option<HashAlg>,
) -> Result<bool, Box<dyn std::error::Error + Send + Sync>> {
    #[cfg(unix)]
    let mut agent = AgentClient::connect_env().await?;
    #[cfg(windows)]
    let mut agent = AgentClient::connect_named_pipe(r"\\.\pipe\openssh-ssh-agent").await?;
    for identity in agent.request_identities().await? {
        let key = identity.public_key().into_owned();
        let hash = hash.filter(|_| key.algorithm().is_rsa());
        if session.authenticate_publickey_with(user, key, hash, &mut agent).await?.success() {
            return Ok(true);
        }
    }
    Ok(false)
}
