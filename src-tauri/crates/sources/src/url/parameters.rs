//! What follows `?` in a URL. Each parameter takes effect, or asks for what holds anyway, or is refused by name.

use serde_json::Value;
use tablekeep_domain::{ChannelBinding, Error, FormSection, Result, ServerKind, TlsMode};

use super::{Url, absolute, decode, malformed};
use crate::driver;

const LONGEST_TIMEOUT_SECONDS: u32 = 600;

/// MySQL's names for the modes that libpq names otherwise.
const MYSQL_MODES: [(&str, TlsMode); 4] = [
    ("disabled", TlsMode::Disable),
    ("preferred", TlsMode::Prefer),
    ("required", TlsMode::Require),
    ("verify-identity", TlsMode::VerifyFull),
];

/// Parameters, with the values under which they ask for what Tablekeep does anyway.
const ALREADY_SO: [(&str, &[&str]); 13] = [
    ("allowpublickeyretrieval", &["true"]),
    ("characterencoding", &["utf8", "utf-8"]),
    ("charset", &["utf8", "utf8mb4"]),
    ("clientencoding", &["utf8", "utf-8"]),
    ("gssencmode", &["disable"]),
    ("loadbalancehosts", &["disable", "false"]),
    ("pgbouncer", &["true"]),
    ("readonly", &["true"]),
    ("sslcompression", &["0"]),
    ("sslminprotocolversion", &["tlsv1", "tlsv1.1", "tlsv1.2"]),
    ("sslnegotiation", &["postgres"]),
    ("sslsni", &["1"]),
    ("useunicode", &["true", "yes"]),
];

pub(super) struct Parameter {
    /// As typed.
    name: String,
    /// Without the letter case and separators in which drivers differ.
    pub key: String,
    pub value: String,
}

pub(super) fn split(text: &str) -> Result<Vec<Parameter>> {
    let mut parameters = Vec::<Parameter>::new();
    for pair in text.split('&').filter(|pair| !pair.is_empty()) {
        let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
        let name = decode(name);
        // Anything else may be the rest of a password, and so is not quoted.
        let is_name =
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
        let has_value = pair.contains('=');
        if !is_name
            || (!has_value
                && parameters.iter().any(|before| matches!(&*before.key, "password" | "accesstoken")))
        {
            return Err(malformed("has something after ? that is not name=value"));
        }
        if !has_value {
            return Err(malformed(&format!("gives \"{name}\" no value")));
        }
        parameters.push(Parameter {
            key: name.to_lowercase().replace(['-', '_'], ""),
            name,
            value: decode(value),
        });
    }
    Ok(parameters)
}

pub(super) fn unsupported(name: &str) -> Error {
    Error::invalid(format!("The connection URL sets \"{name}\", which is not supported."))
        .remedy("Take it out of the URL.")
}

impl Parameter {
    fn word(&self) -> String {
        self.value.to_lowercase().replace('_', "-")
    }

    fn other_value(&self, known: &str) -> Error {
        Error::invalid(format!("The connection URL gives \"{}\" a value that is not supported.", self.name))
            .remedy(format!("Use {known}."))
    }

    /// A choice by the name that it is stored under, which is libpq's.
    fn choice<T: serde::de::DeserializeOwned>(&self, known: &str) -> Result<T> {
        serde_json::from_value(Value::String(self.word())).map_err(|_| self.other_value(known))
    }

    fn unsupported(&self) -> Error {
        let instead = match self.key.as_str() {
            "timezone" | "servertimezone" | "connectiontimezone" => {
                "set the connection's time zone (--time-zone)"
            }
            "schema" | "currentschema" | "searchpath" => {
                "choose tables with a pattern (--include 'SCHEMA.*')"
            }
            "statementtimeout" | "sockettimeout" => "set the statement timeout (--statement-timeout)",
            "requiressl"
            | "verifyservercertificate"
            | "sslaccept"
            | "sslfactory"
            | "sslverification"
            | "trustservercertificate" => "choose with sslmode=",
            _ => return unsupported(&self.name),
        };
        unsupported(&self.name).remedy(format!("Take it out of the URL, and {instead}."))
    }

    pub fn check_for_file(&self) -> Result<()> {
        match (self.key.as_str(), self.word().as_str()) {
            ("mode", "ro") | ("uri", "true") => Ok(()),
            ("mode", _) => Err(self.other_value("ro, or leave it out: the file is only read")),
            _ => Err(self.unsupported()),
        }
    }
}

/// The hosts and ports are the caller's to apply.
pub(super) fn apply(url: &mut Url, parameters: &[Parameter]) -> Result<()> {
    let Url { address, password, connect_timeout_seconds } = url;
    let driver = driver(address.engine);
    let has_session = driver.form.has(FormSection::Session);
    // What drivers' switches for TLS ask for, unless sslmode says more.
    let mut implied_mode = None;
    let mut trusts_system = false;
    for parameter in parameters.iter().filter(|parameter| !parameter.value.is_empty()) {
        let (value, word) = (parameter.value.clone(), parameter.word());
        match parameter.key.as_str() {
            "host" | "socket" | "unixsocket" | "port" => {}
            "user" | "username" => address.user = value,
            "password" => *password = Some(value.into()),
            "accesstoken" if driver.form.has(FormSection::Catalogs) => *password = Some(value.into()),
            "dbname" | "database" => address.database = value,
            "connecttimeout" => {
                let amount: u32 = value.parse().map_err(|_| parameter.other_value("a whole number"))?;
                let in_milliseconds =
                    driver.urls.jdbc_counts_milliseconds && parameter.name == "connectTimeout";
                *connect_timeout_seconds = Some(match amount {
                    // It asks for no limit.
                    0 => LONGEST_TIMEOUT_SECONDS,
                    _ if in_milliseconds => amount.div_ceil(1000),
                    _ => amount,
                });
            }
            "sslmode" => {
                address.tls.mode = Some(match MYSQL_MODES.iter().find(|(name, _)| *name == word) {
                    Some((_, mode)) => *mode,
                    None => parameter.choice("disable, allow, prefer, require, verify-ca or verify-full")?,
                });
            }
            "ssl" | "usessl" | "tls" => {
                implied_mode = Some(match word.as_str() {
                    "true" | "1" => TlsMode::VerifyFull,
                    "false" | "0" => TlsMode::Disable,
                    _ => return Err(parameter.other_value("true or false, or choose with sslmode=")),
                });
            }
            "sslaccept" if word == "strict" => implied_mode = Some(TlsMode::VerifyFull),
            "sslrootcert" if value == "system" => trusts_system = true,
            "sslrootcert" | "sslca" => address.tls.ca_file = Some(absolute(&value)?),
            "sslcert" => address.tls.client_cert = Some(absolute(&value)?),
            "sslkey" => address.tls.client_key = Some(absolute(&value)?),
            "channelbinding" if has_session => {
                address.tls.channel_binding =
                    Some(parameter.choice::<ChannelBinding>("disable, prefer or require")?);
            }
            "targetsessionattrs" if has_session => {
                address.parameters.server_kind = parameter
                    .choice::<ServerKind>("any, primary, standby, prefer-standby, read-write or read-only")?;
            }
            "options" if has_session => address.parameters.options = value,
            "applicationname" if has_session => address.parameters.application_name = value,
            key => match ALREADY_SO.iter().find(|(known, _)| *known == key) {
                Some((_, values)) if values.contains(&word.as_str()) => {}
                Some((_, values)) => {
                    return Err(parameter.other_value(&format!("{}, or leave it out", values[0])));
                }
                None => return Err(parameter.unsupported()),
            },
        }
    }
    let mode = &mut address.tls.mode;
    let may_be_plain = |mode| matches!(mode, TlsMode::Disable | TlsMode::Allow | TlsMode::Prefer);
    if mode.zip(implied_mode).is_some_and(|(mode, implied)| may_be_plain(mode) != may_be_plain(implied)) {
        return Err(Error::invalid("The connection URL's sslmode contradicts its other setting for TLS.")
            .remedy("Keep only sslmode."));
    }
    // Anyone can get a certificate from a public authority, so libpq too then insists on the host's name.
    *mode = mode.or(implied_mode).or(trusts_system.then_some(TlsMode::VerifyFull));
    if trusts_system && *mode != Some(TlsMode::VerifyFull) {
        return Err(Error::invalid("sslrootcert=system goes only with sslmode=verify-full.")
            .remedy("Use that mode, or take sslrootcert out of the URL."));
    }
    Ok(())
}
