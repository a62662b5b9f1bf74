//! Where a cluster is, how to prove who asks, and which of its catalogs are meant.

use std::collections::BTreeMap;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use reqwest::Url;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use tablekeep_domain::{Address, ConnectionOptions, Error, ErrorCode, Result, Tls, TlsMode};

use crate::net::{is_local, require_whole_identity};

/// Each catalog with its schemas. None means all of them.
pub(super) type Catalogs = BTreeMap<String, Vec<String>>;

/// Reads `lake`, `lake/sales` or `lake/sales,lake/hr,crm`. Trino's names are all in lower case.
pub(super) fn catalogs(database: &str) -> Result<Catalogs> {
    let (mut catalogs, mut whole) = (Catalogs::new(), Vec::new());
    for item in database.to_lowercase().split(',') {
        match item.split('/').map(str::trim).collect::<Vec<_>>()[..] {
            ["system", ..] | [_, "information_schema" | "system"] => {
                return Err(Error::new(
                    ErrorCode::Refused,
                    "Trino's own catalog and schemas cannot be connected.",
                )
                .remedy("They show other people's queries and tables. Name a catalog that holds data."));
            }
            [catalog] if !catalog.is_empty() => whole.push((catalog.to_owned(), Vec::new())),
            [catalog, schema] if !catalog.is_empty() && !schema.is_empty() => {
                catalogs.entry(catalog.into()).or_default().push(schema.into());
            }
            _ => {
                return Err(Error::invalid("That does not name Trino's catalogs.")
                    .remedy("Write catalog or catalog/schema, with commas between several."));
            }
        }
    }
    catalogs.extend(whole);
    Ok(catalogs)
}

pub(super) fn refuse_other_settings(address: &Address) -> Result<()> {
    require_whole_identity(&address.tls)?;
    let others = [
        ("an SSH tunnel", address.ssh.is_some()),
        ("several hosts", !address.parameters.other_hosts.is_empty()),
        ("a Unix socket", address.is_unix_socket()),
    ];
    let other = others.into_iter().find_map(|(name, is_set)| is_set.then_some(name));
    other.or(address.session_setting()).map_or(Ok(()), |name| {
        Err(Error::invalid(format!("A connection to Trino cannot have {name}.")).remedy("Take it out."))
    })
}

/// A port speaks either HTTP or HTTPS, so there is nothing to negotiate.
pub(super) fn tls_mode(address: &Address, has_secret: bool) -> Result<TlsMode> {
    let unset = match is_local(&address.host) {
        true if has_secret || address.tls != Tls::default() => TlsMode::Require,
        true => TlsMode::Disable,
        false => TlsMode::VerifyFull,
    };
    match address.tls.mode.unwrap_or(unset) {
        TlsMode::Disable if has_secret => {
            Err(Error::new(ErrorCode::Tls, "A password or a token is sent to Trino only with TLS.")
                .remedy("Use the cluster's HTTPS port with TLS on, or connect without one."))
        }
        TlsMode::Allow | TlsMode::Prefer => Err(Error::invalid("A port of Trino either has TLS or not.")
            .remedy("Choose disable, require, verify-ca or verify-full.")),
        TlsMode::Require if address.tls.ca_file.is_some() => Ok(TlsMode::VerifyCa),
        mode => Ok(mode),
    }
}

pub(super) fn origin(Address { host, port, .. }: &Address, mode: TlsMode) -> Result<Url> {
    let scheme = if mode == TlsMode::Disable { "http" } else { "https" };
    let host = if host.contains(':') { format!("[{host}]") } else { host.clone() };
    // With one of these, the rest of the name could be read as another host.
    let url = Url::parse(&format!("{scheme}://{host}:{port}"))
        .ok()
        .filter(|_| !host.contains(['@', '/', '\\', '?', '#']));
    url.ok_or_else(|| {
        Error::invalid("That is not the name of a host.").remedy("Enter its name or address alone.")
    })
}

/// The header of a JSON Web Token is a JSON object, which begins the same in every one.
fn is_web_token(secret: &str) -> bool {
    secret.starts_with("eyJ") && secret.split('.').count() == 3
}

pub(super) fn headers(
    address: &Address,
    options: &ConnectionOptions,
    secret: Option<&SecretString>,
) -> Result<HeaderMap> {
    let value = |what: &str, text: &str| {
        HeaderValue::from_str(text)
            .map_err(|_| Error::invalid(format!("The {what} has a control character in it.")))
    };
    let (user, mut headers) = (&address.user, HeaderMap::new());
    // The session's own, as with any other client.
    if let [(catalog, schemas)] = Vec::from_iter(&catalogs(&address.database)?)[..] {
        headers.insert("x-trino-catalog", value("catalog", catalog)?);
        if let [schema] = &schemas[..] {
            headers.insert("x-trino-schema", value("schema", schema)?);
        }
    }
    headers.insert("x-trino-source", HeaderValue::from_static("tablekeep"));
    // Without it, times are cut to milliseconds.
    headers.insert("x-trino-client-capabilities", HeaderValue::from_static("PARAMETRIC_DATETIME"));
    if let Some(zone) = &options.time_zone {
        headers.insert("x-trino-time-zone", value("time zone", zone)?);
    }
    if !user.is_empty() {
        headers.insert("x-trino-user", value("user", user)?);
    }
    let proof = match secret.map(ExposeSecret::expose_secret) {
        Some(token) if user.is_empty() || is_web_token(token) => format!("Bearer {token}"),
        Some(password) => format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}"))),
        None if user.is_empty() => {
            return Err(Error::invalid("The connection names no user.")
                .remedy("Put the user before the host, as in user@host, or give a token."));
        }
        None => return Ok(headers),
    };
    let mut proof = value("token", &proof)?;
    proof.set_sensitive(true);
    headers.insert(AUTHORIZATION, proof);
    Ok(headers)
}
