//! TLS to either server, with libpq's meaning of each mode.

use std::sync::{Arc, LazyLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{
    CertificateDer, PrivateKeyDer, ServerName, SignatureVerificationAlgorithm, UnixTime,
};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tablekeep_domain::{Address, Result, TlsMode};
use tokio_rustls::{TlsConnector, rustls};

use super::certificate::{AsSigned, Certificate};
use super::{Socket, Wire, errors};

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Whether to go on with TLS, once the server has said whether it offers it.
pub(super) fn is_agreed(address: &Address, mode: TlsMode, is_offered: bool) -> Result<bool> {
    match mode {
        TlsMode::Disable => Ok(false),
        TlsMode::Prefer => Ok(is_offered),
        _ if is_offered => Ok(true),
        _ => Err(errors::tls(&address.host, "the server does not offer it").remedy(
            "Turn on TLS on the server, or use an SSH tunnel. To connect unencrypted, change the \
             connection's TLS setting, or put sslmode=disable in the URL.",
        )),
    }
}

/// Gives the encrypted socket and the server's certificate.
pub(super) async fn encrypt(
    socket: Socket,
    wire: Wire,
    address: &Address,
    mode: TlsMode,
) -> Result<(Socket, CertificateDer<'static>)> {
    let handshake = async {
        let connector = TlsConnector::from(Arc::new(configuration(wire, address, mode)?));
        let socket = connector.connect(ServerName::try_from(address.host.clone())?, socket).await?;
        let chain = socket.get_ref().1.peer_certificates().unwrap_or_default();
        let certificate = chain.first().ok_or("the server sent no certificate")?.clone();
        Ok::<(Socket, _), Cause>((Box::new(socket), certificate))
    };
    handshake.await.map_err(|cause| errors::tls(&address.host, cause))
}

/// As on PostgreSQL, a CA file takes the place of the system's authorities.
pub(crate) fn https_configuration(address: &Address, mode: TlsMode) -> Result<ClientConfig> {
    configuration(Wire::Postgres, address, mode).map_err(|cause| errors::tls(&address.host, cause))
}

fn configuration(wire: Wire, address: &Address, mode: TlsMode) -> Result<ClientConfig, Cause> {
    static SYSTEM_ROOTS: LazyLock<Vec<CertificateDer>> =
        LazyLock::new(|| rustls_native_certs::load_native_certs().certs);
    let files = &address.tls;
    let certificates = |file| CertificateDer::pem_file_iter(file)?.collect::<Result<Vec<_>, _>>();
    let trusted = match (mode, &files.ca_file) {
        (TlsMode::VerifyCa | TlsMode::VerifyFull, Some(file)) => Some(match wire {
            Wire::Postgres => certificates(file)?,
            Wire::Mysql => [certificates(file)?, SYSTEM_ROOTS.clone()].concat(),
        }),
        (TlsMode::VerifyCa | TlsMode::VerifyFull, None) => Some(SYSTEM_ROOTS.clone()),
        _ => None,
    };
    #[allow(deprecated, reason = "ring is the provider that the other libraries already bring")]
    let provider = Arc::new(crypto::ring::default_provider());
    let algorithms = provider.signature_verification_algorithms;
    let verifier = Verifier { trusted, checks_name: mode == TlsMode::VerifyFull, algorithms };
    let builder =
        ClientConfig::builder_with_provider(Arc::clone(&provider)).with_safe_default_protocol_versions()?;
    let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
    let (Some(chain), Some(key)) = (&files.client_cert, &files.client_key) else {
        return Ok(builder.with_no_client_auth());
    };
    let chain = certificates(chain)?;
    let own = bare(chain.first().ok_or("the client certificate's file holds no certificate")?)?;
    let mut identity = CertifiedKey::from_der(vec![own], PrivateKeyDer::from_pem_file(key)?, &provider)?;
    identity.cert = chain;
    Ok(builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity))))
}

fn malformed(_: der::Error) -> rustls::Error {
    CertificateError::BadEncoding.into()
}

fn bare(certificate: &[u8]) -> Result<CertificateDer<'static>, rustls::Error> {
    Certificate::parse(certificate).and_then(|certificate| certificate.bare()).map_err(malformed)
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
            let restated = Certificate::parse(certificate)
                .and_then(|certificate| certificate.for_server(&name.to_str()))
                .map_err(malformed)?;
            let algorithms: Vec<_> =
                self.algorithms.all.iter().map(|one| AsSigned(*one, &restated)).collect();
            let algorithms: Vec<_> =
                algorithms.iter().map(|one| one as &dyn SignatureVerificationAlgorithm).collect();
            let (parsed, mut roots) = ((&restated.certificate).try_into()?, RootCertStore::empty());
            roots.add_parsable_certificates(trusted.iter().cloned());
            verify_server_cert_signed_by_trust_anchor(&parsed, &roots, intermediates, now, &algorithms)?;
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
        crypto::verify_tls12_signature(message, &bare(certificate)?, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, &bare(certificate)?, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
