use std::net::IpAddr;
use std::time::Duration;

pub use reqwest::Url;
use tablekeep_domain::{Error, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A client for one server. It follows no redirect, which would take a secret to a place that nobody chose.
pub fn http_client(server: &Url) -> Result<reqwest::Client> {
    // This fails only when a provider is already installed, which serves as well.
    #[allow(deprecated, reason = "ring is the provider that the database drivers are built with")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = reqwest::Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT);
    if is_loopback(server) { builder.no_proxy() } else { builder }.build().map_err(Error::internal)
}

pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}
