//! Connection URLs as people paste them.

mod parameters;

use std::path::PathBuf;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use secrecy::SecretString;
use tablekeep_domain::{
    Address, DatabaseLocation, Engine, Error, FormSection, Host, Parameters, Result, ServerKind, Tls,
};

use self::parameters::Parameter;
use crate::{DRIVERS, Driver, driver};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const ESCAPED_IN_PATH: &AsciiSet = &ESCAPED.remove(b'/');
const ESCAPED_IN_CATALOGS: &AsciiSet = &ESCAPED_IN_PATH.remove(b',');

pub struct Url {
    pub address: Address,
    pub password: Option<SecretString>,
    pub connect_timeout_seconds: Option<u32>,
}

/// No part of the text is quoted, since any part of a malformed URL may be the password.
fn malformed(problem: &str) -> Error {
    Error::invalid(format!("The connection URL {problem}."))
        .remedy(format!("Write {}. In a password, write / as %2F, ? as %3F and & as %26.", url_forms()))
}

/// How each engine's URL is written.
pub fn url_forms() -> String {
    any_of(|Driver { form, urls, .. }| {
        Some(match form.location {
            DatabaseLocation::File => format!("{}:PATH", urls.schemes[0]),
            DatabaseLocation::Server { .. } => {
                let database = if form.has(FormSection::Catalogs) { "catalog" } else { "database" };
                format!("{}://user@host:port/{database}", urls.schemes[0])
            }
        })
    })
}

/// Of a file that is named with no scheme: the engine that its extension names, or else SQLite.
fn engine_of_path(path: &str) -> Engine {
    let extension = path.rsplit_once('.').unwrap_or_default().1.to_lowercase();
    let is_named = |Driver { form, urls, .. }: &Driver| {
        matches!(form.location, DatabaseLocation::File) && urls.schemes.contains(&extension.as_str())
    };
    DRIVERS.iter().find(|driver| is_named(driver)).map_or(Engine::Sqlite, |driver| driver.form.engine)
}

/// What the engines give, as in "a, b or c".
fn any_of(name: impl Fn(&Driver) -> Option<String>) -> String {
    let mut names: Vec<_> = DRIVERS.iter().filter_map(|driver| name(driver)).collect();
    let last = names.pop().unwrap_or_default();
    format!("{} or {last}", names.join(", "))
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn absolute(path: &str) -> Result<PathBuf> {
    let in_home = path.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    std::path::absolute(in_home.unwrap_or_else(|| path.into())).map_err(|_| malformed("has an empty path"))
}

/// The address and the password in a URL, for a caller that has no timeout to set.
pub fn parse_url(text: &str) -> Result<(Address, Option<SecretString>)> {
    let Url { address, password, connect_timeout_seconds } = read_url(text)?;
    connect_timeout_seconds
        .map_or(Ok((address, password)), |_| Err(parameters::unsupported("connect_timeout")))
}

/// Reads a URL, or the path of a file.
pub fn read_url(text: &str) -> Result<Url> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || "\"'`“”‘’\u{feff}".contains(c));
    let text = text.strip_prefix("jdbc:").unwrap_or(text);
    let (scheme, rest) = text.split_once(':').unwrap_or(("", text));
    // SQLAlchemy names a driver after a plus sign.
    let product = scheme.split('+').next().unwrap_or_default().to_lowercase();
    let Some(driver) = DRIVERS.iter().find(|driver| driver.urls.schemes.contains(&product.as_str())) else {
        let has_login = rest.contains('@')
            && !rest.starts_with(['/', '\\'])
            && !scheme.contains('/')
            && !scheme.is_empty();
        return if text.contains("://") {
            Err(malformed(&format!(
                "is not for {}",
                any_of(|driver| Some(driver.form.engine.label().into()))
            )))
        } else if has_login || text.contains("password=") {
            let servers = any_of(|driver| match driver.form.location {
                DatabaseLocation::File => None,
                DatabaseLocation::Server { .. } => Some(format!("{}://", driver.urls.schemes[0])),
            });
            Err(malformed(&format!("does not begin with {servers}")))
        } else {
            file(engine_of_path(text), text)
        };
    };
    let engine = driver.form.engine;
    let port = match driver.form.location {
        DatabaseLocation::Server { usual_port } => usual_port,
        DatabaseLocation::File => {
            let with_parameters =
                rest.split_once('?').filter(|(_, after)| after.is_empty() || after.contains('='));
            let (path, after) = with_parameters.unwrap_or((rest, ""));
            parameters::split(after)?.iter().try_for_each(Parameter::check_for_file)?;
            return file(engine, path.strip_prefix("//").map(decode).as_deref().unwrap_or(path));
        }
    };
    let rest = rest.strip_prefix("//").ok_or_else(|| malformed("lacks // before the host"))?;
    let (rest, parameters) = rest.split_once('?').unwrap_or((rest, ""));
    let (login, place) = rest.rsplit_once('@').unwrap_or(("", rest));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (servers, database) = place.split_once('/').unwrap_or((place, ""));
    let parameters = parameters::split(parameters)?;
    let mut other_hosts = hosts(servers, &parameters, port)?;
    let Host { host, port } = other_hosts.remove(0);
    let address = Address {
        host,
        port,
        user: decode(user),
        parameters: Parameters { other_hosts, ..Parameters::default() },
        ..blank_address(engine, decode(database.trim_end_matches('/')))
    };
    let password = (!password.is_empty()).then(|| decode(password).into());
    let mut url = Url { address, password, connect_timeout_seconds: None };
    let names_database = |parameter: &Parameter| matches!(parameter.key.as_str(), "dbname" | "database");
    if url.address.database.is_empty()
        && !parameters.iter().any(|one| names_database(one) && !one.value.is_empty())
    {
        return Err(malformed("names no database"));
    }
    parameters::apply(&mut url, &parameters)?;
    Ok(url)
}

/// At least one. As in libpq, `host=` and `port=` replace what is before the database, and one port serves all.
fn hosts(servers: &str, parameters: &[Parameter], usual_port: u16) -> Result<Vec<Host>> {
    let (mut names, mut ports) = (Vec::new(), Vec::new());
    for server in servers.split(',') {
        let (name, port) = match server.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            Some((name, rest)) => (name, rest.trim_start_matches(':')),
            None => server.split_once(':').unwrap_or((server, "")),
        };
        names.push(decode(name));
        ports.push(port);
    }
    for Parameter { key, value, .. } in parameters.iter().filter(|parameter| !parameter.value.is_empty()) {
        match key.as_str() {
            "host" => names = value.split(',').map(Into::into).collect(),
            "socket" | "unixsocket" => names = vec![value.clone()],
            "port" => ports = value.split(',').collect(),
            _ => {}
        }
    }
    if ports.len() != 1 && ports.len() != names.len() {
        return Err(malformed("has neither one port nor a port for each host"));
    }
    let host = |(host, port): (String, &&str)| {
        let port =
            if port.is_empty() { Some(usual_port) } else { port.parse().ok().filter(|port| *port > 0) };
        let port = port.ok_or_else(|| malformed("has a port that is not a number from 1 to 65535"))?;
        if host.is_empty() { Err(malformed("names no host")) } else { Ok(Host { host, port }) }
    };
    names.into_iter().zip(ports.iter().cycle()).map(host).collect()
}

fn blank_address(engine: Engine, database: String) -> Address {
    let (host, port, user, tls, ssh, parameters) = Default::default();
    Address { engine, host, port, database, user, tls, ssh, parameters }
}

fn file(engine: Engine, path: &str) -> Result<Url> {
    let database = absolute(path)?.to_string_lossy().replacen("//", "/", 1);
    Ok(Url { address: blank_address(engine, database), password: None, connect_timeout_seconds: None })
}

/// The name that a choice is stored under, which is libpq's.
fn word(choice: impl serde::Serialize) -> Option<String> {
    Some(serde_json::to_value(choice).ok()?.as_str()?.to_owned())
}

/// The URL of an address, which [`parse_url`] reads back. An SSH tunnel is no part of it.
pub fn display_url(address: &Address) -> String {
    let Driver { form, urls, .. } = driver(address.engine);
    let scheme = urls.schemes[0];
    match form.location {
        DatabaseLocation::File => return format!("{scheme}:{}", address.database),
        DatabaseLocation::Server { .. } => {}
    }
    let encode = |text: &str| utf8_percent_encode(text, ESCAPED).to_string();
    let login = if address.user.is_empty() { String::new() } else { encode(&address.user) + "@" };
    let Tls { mode, ca_file, client_cert, client_key, channel_binding } = &address.tls;
    let Parameters { other_hosts, server_kind, options, application_name } = &address.parameters;
    let first = Host { host: address.host.clone(), port: address.port };
    let servers = [&first].into_iter().chain(other_hosts).map(|Host { host, port }| {
        let is_ipv6 = host.parse::<std::net::Ipv6Addr>().is_ok();
        if is_ipv6 { format!("[{host}]:{port}") } else { format!("{}:{port}", encode(host)) }
    });
    let servers = servers.collect::<Vec<_>>().join(",");
    let path = |file: &Option<PathBuf>| Some(file.as_ref()?.to_str()?.to_owned());
    let parameters = [
        ("sslmode", word(mode)),
        ("sslrootcert", path(ca_file)),
        ("sslcert", path(client_cert)),
        ("sslkey", path(client_key)),
        ("channel_binding", word(channel_binding)),
        ("target_session_attrs", word(server_kind).filter(|_| *server_kind != ServerKind::Any)),
        ("options", Some(options.clone())),
        ("application_name", Some(application_name.clone())),
    ];
    let parameters = parameters.into_iter().filter_map(|(name, value)| {
        let value = value.filter(|value| !value.is_empty())?;
        Some(format!("{name}={}", utf8_percent_encode(&value, ESCAPED_IN_PATH)))
    });
    let parameters = parameters.collect::<Vec<_>>().join("&");
    let mark = if parameters.is_empty() { "" } else { "?" };
    let escaped = if form.has(FormSection::Catalogs) { ESCAPED_IN_CATALOGS } else { ESCAPED };
    format!(
        "{scheme}://{login}{servers}/{}{mark}{parameters}",
        utf8_percent_encode(&address.database, escaped)
    )
}
