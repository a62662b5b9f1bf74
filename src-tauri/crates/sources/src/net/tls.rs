//! TLS to PostgreSQL, with libpq's meaning of each mode.

use std::sync::{Arc, LazyLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tablekeep_domain::{Address, Result, Tls, TlsMode};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_rustls::{TlsConnector, rustls};

use super::{Socket, errors};

const SSL_REQUEST: [u8; 8] = [0, 0, 0, 8, 0x04, 0xD2, 0x16, 0x2F];

type Cause = Box<dyn std::error::Error + Send + Sync>;

pub(super) async fn negotiate_postgres(
    mut socket: Socket,
    address: &Address,
    mode: TlsMode,
) -> Result<Socket> {
    if mode == TlsMode::Disable {
        return Ok(socket);
    }
    let Address { host, port, .. } = address;
    socket.write_all(&SSL_REQUEST).await.map_err(|cause| errors::unreachable(host, *port, cause))?;
    match socket.read_u8().await {
        Ok(b'S') => handshake(socket, address, mode).await.map_err(|cause| errors::tls(host, cause)),
        Ok(b'N') if mode == TlsMode::Prefer => Ok(socket),
        Ok(b'N') => Err(errors::tls(host, "the server does not offer it")),
        _ => Err(errors::unreachable(host, *port, "it did not answer as PostgreSQL does")),
    }
}

async fn handshake(socket: Socket, address: &Address, mode: TlsMode) -> Result<Socket, Cause> {
    let connector = TlsConnector::from(Arc::new(configuration(&address.tls, mode)?));
    Ok(Box::new(connector.connect(ServerName::try_from(address.host.clone())?, socket).await?))
}

fn configuration(files: &Tls, mode: TlsMode) -> Result<ClientConfig, Cause> {
    static SYSTEM_ROOTS: LazyLock<Vec<CertificateDer>> =
        LazyLock::new(|| rustls_native_certs::load_native_certs().certs);
    let certificates = |file| CertificateDer::pem_file_iter(file)?.collect::<Result<Vec<_>, _>>();
    let trusted = match (mode, &files.ca_file) {
        (TlsMode::VerifyCa | TlsMode::VerifyFull, Some(file)) => Some(certificates(file)?),
        (TlsMode::VerifyCa | TlsMode::VerifyFull, None) => Some(SYSTEM_ROOTS.clone()),
        _ => None,
    };
    #[allow(deprecated, reason = "sqlx uses ring for MySQL, and both engines should negotiate alike")]
    let provider = crypto::ring::default_provider();
    let algorithms = provider.signature_verification_algorithms;
    let verifier = Verifier { trusted, checks_name: mode == TlsMode::VerifyFull, algorithms };
    let builder =
        ClientConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions()?;
    let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
    Ok(match (&files.client_cert, &files.client_key) {
        (Some(chain), Some(key)) => {
            builder.with_client_auth_cert(certificates(chain)?, PrivateKeyDer::from_pem_file(key)?)?
        }
        _ => builder.with_no_client_auth(),
    })
}

#[derive(Debug)]
struct Verifier {
    /// Unset in the modes that only encrypt.
    trusted: Option<Vec<CertificateDer<'static>>>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if let Some(trusted) = &self.trusted {
            let (parsed, mut roots) = (certificate.try_into()?, RootCertStore::empty());
            roots.add_parsable_certificates(trusted.iter().cloned());
            verify_server_cert_signed_by_trust_anchor(
                &parsed,
                &roots,
                intermediates,
                now,
                self.algorithms.all,
            )?;
            if self.checks_name {
                verify_server_name(&parsed, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
