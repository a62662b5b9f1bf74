use std::path::Path;
use std::sync::Arc;

use tablekeep_core::{Error, ErrorCode, Result};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{self, ServerConfig};

pub(crate) fn acceptor(certificate: &Path, key: &Path) -> Result<TlsAcceptor> {
    let chain = CertificateDer::pem_file_iter(certificate).and_then(Iterator::collect);
    let chain: Vec<_> =
        chain.map_err(|error| Error::file("read a PEM certificate in", certificate, error))?;
    let key =
        PrivateKeyDer::from_pem_file(key).map_err(|error| Error::file("read a PEM key in", key, error))?;
    #[allow(deprecated, reason = "ring is the provider that the database drivers are built with")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key));
    let config = config.map_err(|error| {
        Error::new(ErrorCode::Tls, format!("The certificate and the key cannot be used: {error}."))
            .remedy("Give the server's certificate first, then its chain, and the key that belongs to it.")
    })?;
    Ok(Arc::new(config).into())
}
