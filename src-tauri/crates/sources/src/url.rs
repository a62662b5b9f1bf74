//! Connection URLs as people paste them.

use std::path::PathBuf;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use secrecy::SecretString;
use tablekeep_domain::{Address, Engine, Error, Result, Tls, TlsMode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const ESCAPED_IN_PATH: &AsciiSet = &ESCAPED.remove(b'/');

/// Each mode by libpq's name and by MySQL's.
const MODES: [(TlsMode, &str, &str); 6] = [
    (TlsMode::Disable, "disable", "disabled"),
    (TlsMode::Allow, "allow", "allow"),
    (TlsMode::Prefer, "prefer", "preferred"),
    (TlsMode::Require, "require", "required"),
    (TlsMode::VerifyCa, "verify-ca", "verify-ca"),
    (TlsMode::VerifyFull, "verify-full", "verify-identity"),
];

/// No part of the text is quoted, since any part of a malformed URL may be the password.
fn malformed(problem: &str) -> Error {
    Error::invalid(format!("The connection URL {problem}.")).remedy(
        "Write postgres://user@host:port/database, mysql://user@host:port/database or the path of a SQLite \
         file. In a password, write / as %2F and ? as %3F.",
    )
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn absolute(path: &str) -> Result<PathBuf> {
    let in_home = path.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    std::path::absolute(in_home.unwrap_or_else(|| path.into())).map_err(|_| malformed("has an empty path"))
}

/// Splits a URL, or the path of a SQLite file, into an address and the password in it.
pub fn parse_url(text: &str) -> Result<(Address, Option<SecretString>)> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || "\"'`“”‘’\u{feff}".contains(c));
    let text = text.strip_prefix("jdbc:").unwrap_or(text);
    let (scheme, rest) = text.split_once(':').unwrap_or(("", text));
    // SQLAlchemy names a driver after a plus sign.
    let (engine, port) = match scheme.to_lowercase().split('+').next().unwrap_or_default() {
        "postgres" | "postgresql" => (Engine::Postgres, 5432),
        "mysql" | "mariadb" => (Engine::Mysql, 3306),
        "sqlite" | "sqlite3" | "file" => {
            let path = rest.strip_prefix("//").map(|url| decode(url.split('?').next().unwrap_or(url)));
            return sqlite(path.as_deref().unwrap_or(rest));
        }
        _ if text.contains("://") => return Err(malformed("is not for PostgreSQL, MySQL or SQLite")),
        _ if text.contains("password=")
            || (rest.contains('@')
                && !rest.starts_with(['/', '\\'])
                && !scheme.contains('/')
                && !scheme.is_empty()) =>
        {
            return Err(malformed("does not begin with postgres:// or mysql://"));
        }
        _ => return sqlite(text),
    };
    let rest = rest.strip_prefix("//").ok_or_else(|| malformed("lacks // before the host"))?;
    let (rest, parameters) = rest.split_once('?').unwrap_or((rest, ""));
    let (login, place) = rest.rsplit_once('@').unwrap_or(("", rest));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (server, database) = place.split_once('/').unwrap_or((place, ""));
    let (host, typed_port) = match server.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((host, rest)) => (host, rest.trim_start_matches(':')),
        None => server.split_once(':').unwrap_or((server, "")),
    };
    let (host, database, user) = (decode(host), decode(database.trim_end_matches('/')), decode(user));
    let mut address = Address { engine, host, port, database, user, tls: Tls::default(), ssh: None };
    let mut password = decode(password);
    set_parameter(&mut address, "port", typed_port.into())?;
    for (name, value) in parameters.split('&').filter_map(|pair| pair.split_once('=')) {
        match name.to_lowercase().replace(['-', '_'], "").as_str() {
            "password" => password = decode(value),
            name => set_parameter(&mut address, name, decode(value))?,
        }
    }
    for (part, name) in [(&address.host, "host"), (&address.database, "database")] {
        if part.is_empty() {
            return Err(malformed(&format!("names no {name}")));
        }
    }
    Ok((address, (!password.is_empty()).then(|| password.into())))
}

fn set_parameter(address: &mut Address, name: &str, value: String) -> Result<()> {
    match name {
        _ if value.is_empty() => {}
        "host" | "socket" | "unixsocket" => address.host = value,
        "user" => address.user = value,
        "dbname" => address.database = value,
        "port" => {
            let port = value.parse().ok().filter(|port| *port > 0);
            address.port =
                port.ok_or_else(|| malformed("has a port that is not a number from 1 to 65535"))?;
        }
        "sslmode" => {
            let typed = value.to_lowercase().replace('_', "-");
            let mode = MODES.iter().find(|(_, libpq, mysql)| typed == *libpq || typed == *mysql);
            let unknown = Error::invalid("The connection URL has an unknown sslmode.")
                .remedy("Use disable, allow, prefer, require, verify-ca or verify-full.");
            address.tls.mode = Some(mode.ok_or(unknown)?.0);
        }
        "sslrootcert" if value == "system" => address.tls.ca_file = None,
        "sslrootcert" | "sslca" => address.tls.ca_file = Some(absolute(&value)?),
        "sslcert" => address.tls.client_cert = Some(absolute(&value)?),
        "sslkey" => address.tls.client_key = Some(absolute(&value)?),
        // Other programs' settings, such as a pool's size.
        _ => {}
    }
    Ok(())
}

fn sqlite(path: &str) -> Result<(Address, Option<SecretString>)> {
    let database = absolute(path)?.to_string_lossy().replacen("//", "/", 1);
    let (host, user) = Default::default();
    Ok((
        Address { engine: Engine::Sqlite, host, port: 0, database, user, tls: Tls::default(), ssh: None },
        None,
    ))
}

/// The URL of an address, which [`parse_url`] reads back. An SSH tunnel is no part of it.
pub fn display_url(address: &Address) -> String {
    let scheme = match address.engine {
        Engine::Postgres => "postgres",
        Engine::Mysql => "mysql",
        Engine::Sqlite => return format!("sqlite:{}", address.database),
    };
    let encode = |text| utf8_percent_encode(text, ESCAPED).to_string();
    let login = if address.user.is_empty() { String::new() } else { encode(&address.user) + "@" };
    let is_ipv6 = address.host.parse::<std::net::Ipv6Addr>().is_ok();
    let host = if is_ipv6 { format!("[{}]", address.host) } else { encode(&address.host) };
    let Tls { mode, ca_file, client_cert, client_key } = &address.tls;
    let mode =
        MODES.iter().filter(|known| Some(known.0) == *mode).map(|known| format!("sslmode={}", known.1));
    let files = [("sslrootcert", ca_file), ("sslcert", client_cert), ("sslkey", client_key)];
    let files = files.into_iter().filter_map(|(name, file)| {
        Some(format!("{name}={}", utf8_percent_encode(file.as_ref()?.to_str()?, ESCAPED_IN_PATH)))
    });
    let parameters = mode.chain(files).collect::<Vec<_>>().join("&");
    let mark = if parameters.is_empty() { "" } else { "?" };
    format!("{scheme}://{login}{host}:{}/{}{mark}{parameters}", address.port, encode(&address.database))
}
