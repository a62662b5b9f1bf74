//! The names that the server answers to. A web page can reach loopback too, under a name of its own.

use std::net::SocketAddr;

use tablekeep_core::{Error, ErrorCode, Result};
use tablekeep_model::is_loopback;
use url::Url;

pub(super) const MCP: &str = "/mcp";
pub(super) const METADATA: &str = "/.well-known/oauth-protected-resource";

pub(crate) struct Address {
    /// Of the MCP endpoint, as callers reach it.
    pub(crate) url: Url,
    origins: Vec<String>,
}

/// For `value_parser`.
pub(crate) fn public_url(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).ok().filter(|url| {
        let is_safe = url.scheme() == "https" || url.scheme() == "http" && is_loopback(url);
        is_safe && matches!(url.path(), "/" | MCP) && url.username().is_empty() && url.password().is_none()
    });
    url.and_then(|url| url.join(MCP).ok())
        .ok_or_else(|| "give it as https://HOST or https://HOST:PORT".to_owned())
}

/// For `value_parser`: as a browser writes it.
pub(crate) fn origin(text: &str) -> Result<String, String> {
    let origin = Url::parse(text).map(|url| url.origin()).ok().filter(|origin| origin.is_tuple());
    origin.map(|origin| origin.ascii_serialization()).ok_or_else(|| "give it as https://HOST".to_owned())
}

impl Address {
    /// Refuses, before anything listens, an address on which tokens would cross a network unencrypted.
    pub(crate) fn check(listen: SocketAddr, url: Option<&Url>, has_tls: bool, has_proxy: bool) -> Result<()> {
        if !listen.ip().is_loopback() && !has_tls && !has_proxy {
            let message = format!("{} is not a loopback address, so it needs TLS.", listen.ip());
            return Err(Error::new(ErrorCode::Refused, message).remedy(
                "Give --tls-cert and --tls-key, or --behind-tls-proxy if a proxy in front provides it.",
            ));
        }
        if url.is_none() && (has_proxy || listen.ip().is_unspecified()) {
            return Err(Error::invalid("The server does not know the name that callers reach it by.")
                .remedy("Give it with --url, as in --url https://tablekeep.example.com."));
        }
        Ok(())
    }

    pub(crate) fn new(
        bound: SocketAddr,
        url: Option<Url>,
        has_tls: bool,
        mut origins: Vec<String>,
    ) -> Result<Self> {
        let own = || Url::parse(&format!("{}://{bound}{MCP}", if has_tls { "https" } else { "http" }));
        let url = url.map_or_else(own, Ok).map_err(Error::internal)?;
        origins.push(url.origin().ascii_serialization());
        Ok(Self { url, origins })
    }

    /// On any port, which a proxy or a tunnel may change.
    pub(super) fn has_host(&self, header: &str) -> bool {
        let named = Url::parse(&format!("http://{header}")).ok().filter(|_| !header.contains(['@', '/']));
        named.is_some_and(|named| is_loopback(&named) || named.host() == self.url.host())
    }

    pub(super) fn allows_origin(&self, header: &[u8]) -> bool {
        self.origins.iter().any(|origin| origin.as_bytes() == header)
    }

    pub(super) fn metadata_url(&self) -> String {
        format!("{}{METADATA}{MCP}", self.url.origin().ascii_serialization())
    }
}
