//! A connection's settings as someone enters them.

use std::ops::RangeInclusive;
use std::sync::Arc;

use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use tablekeep_domain::{
    Address, ConnectionOptions, ConnectionSettings, DatabaseLocation, Error, FormSection, Result,
    SecretPlace, SshAuth, Tls,
};
use tablekeep_sources::{Credentials, Source, Url, driver, read_url};
use ts_rs::TS;

use crate::SecretInput;
use crate::secrets::PendingSecret;

const LONGEST_NAME: usize = 100;
const MOST_SCAN_BYTES: u64 = 10_u64.pow(15);
const DAY: u32 = 24 * 60 * 60;

#[derive(Clone, Debug, Deserialize, TS)]
pub struct ConnectionForm {
    pub address: Address,
    pub options: ConnectionOptions,
    pub password: SecretInput,
    pub ssh_secret: SecretInput,
}

impl ConnectionForm {
    pub fn from_url(url: &str) -> Result<Self> {
        Ok(Self::at(read_url(url)?, ConnectionOptions::default()))
    }

    fn at(Url { address, password, connect_timeout_seconds }: Url, mut options: ConnectionOptions) -> Self {
        options.connect_timeout_seconds = connect_timeout_seconds.unwrap_or(options.connect_timeout_seconds);
        let password = password.map_or(SecretInput::Keep, |value| SecretInput::Value { value });
        Self { address, options, password, ssh_secret: SecretInput::Keep }
    }

    /// The same form at another URL. What a URL does not say, such as the tunnel or the password, stays as it was.
    pub fn moved_to(self, url: &str) -> Result<Self> {
        let Self { mut address, options, password, .. } = Self::at(read_url(url)?, self.options);
        if address.tls == Tls::default() && address.host == self.address.host {
            address.tls = self.address.tls;
        }
        if address.user.is_empty() {
            address.user = self.address.user;
        }
        address.ssh = self.address.ssh;
        let password = if matches!(password, SecretInput::Keep) { self.password } else { password };
        Ok(Self { address, options, password, ssh_secret: self.ssh_secret })
    }

    /// A form that changes nothing.
    pub fn from_settings(settings: ConnectionSettings) -> Self {
        let ConnectionSettings { address, options, .. } = settings;
        Self { address, options, password: SecretInput::Keep, ssh_secret: SecretInput::Keep }
    }
}

/// The password stays out of the reply: the form sends the URL back as an `in_url` secret.
#[derive(Clone, Debug, Serialize, TS)]
pub struct ParsedUrl {
    pub address: Address,
    pub has_password: bool,
    /// Whether the URL that was typed before had the same one.
    pub has_same_password: bool,
    pub connect_timeout_seconds: Option<u32>,
}

impl ParsedUrl {
    pub(super) fn new(url: &str, before: Option<&str>) -> Result<Self> {
        let Url { address, password, connect_timeout_seconds } = read_url(url)?;
        let before = before.and_then(|before| read_url(before).ok()?.password);
        let is_same = |(new, old): (&SecretString, SecretString)| new.expose_secret() == old.expose_secret();
        let has_same_password = password.as_ref().zip(before).is_some_and(is_same);
        Ok(Self { address, has_password: password.is_some(), has_same_password, connect_timeout_seconds })
    }
}

/// A checked form, of which nothing is stored yet.
pub(crate) struct Draft {
    pub(crate) settings: ConnectionSettings,
    password: PendingSecret,
    ssh_secret: PendingSecret,
}

impl Draft {
    pub(crate) fn new(form: ConnectionForm, stored: Option<&ConnectionSettings>) -> Result<Self> {
        let ConnectionForm { address, options, password, ssh_secret } = form;
        let (address, options) = (tidy_address(address)?, tidy_options(options)?);
        let engine = driver(address.engine).form;
        if !engine.has(FormSection::TimeZone) && options.time_zone.is_some() {
            let message = format!("{} has no time zone setting.", address.engine.label());
            return Err(Error::invalid(message).remedy("Leave the time zone empty."));
        }
        let billing = |options: &ConnectionOptions| (options.scan_bytes, options.values_interval_seconds);
        if !engine.has(FormSection::Billing) && billing(&options) != billing(&ConnectionOptions::default()) {
            let message =
                format!("{} has no byte budget and no interval for values.", address.engine.label());
            return Err(
                Error::invalid(message).remedy("Use the scan budget in rows, and the check interval.")
            );
        }
        let unless = |unused, input| if unused { SecretInput::None } else { input };
        let password = PendingSecret::new(
            unless(matches!(engine.location, DatabaseLocation::File), password),
            stored.map_or(&SecretPlace::None, |stored| &stored.password),
        )?;
        let ssh_secret = PendingSecret::new(
            unless(address.ssh.is_none(), ssh_secret),
            stored.map_or(&SecretPlace::None, |stored| &stored.ssh_secret),
        )?;
        let settings = ConnectionSettings {
            address,
            options,
            password: password.place.clone(),
            ssh_secret: ssh_secret.place.clone(),
        };
        Ok(Self { settings, password, ssh_secret })
    }

    pub(crate) fn secrets(&self) -> [&PendingSecret; 2] {
        [&self.password, &self.ssh_secret]
    }

    pub(crate) async fn open(&self) -> Result<Arc<dyn Source>> {
        let credentials = Credentials {
            password: self.password.value().await?,
            ssh_secret: self.ssh_secret.value().await?,
        };
        tablekeep_sources::open(&self.settings.address, &self.settings.options, credentials)
    }
}

/// For connections and roles, whose names stand in `NAME/PATTERN` and on command lines.
pub fn check_name<'a>(kind: &str, name: &'a str) -> Result<&'a str> {
    let name = name.trim();
    let forbidden = |c: char| c.is_control() || matches!(c, '/' | '*');
    if (1..=LONGEST_NAME).contains(&name.chars().count()) && !name.contains(forbidden) {
        return Ok(name);
    }
    // The text is not repeated: with the arguments swapped, it is a URL with a password in it.
    Err(Error::invalid(format!("That cannot be the name of a {kind}."))
        .remedy(format!("Use 1 to {LONGEST_NAME} characters, with no / or *.")))
}

fn tidy_address(mut address: Address) -> Result<Address> {
    address.host = address.host.trim().to_owned();
    for other in &mut address.parameters.other_hosts {
        other.host = other.host.trim().to_owned();
    }
    // Stored paths must mean the same from any working folder.
    let absolute =
        |path: &std::path::Path| std::path::absolute(path).map_err(|error| Error::file("find", path, error));
    match driver(address.engine).form.location {
        DatabaseLocation::File if address.database.trim().is_empty() => {
            let message = format!("No {} file is named.", address.engine.label());
            return Err(Error::invalid(message).remedy("Choose the database's file."));
        }
        DatabaseLocation::File => {
            address.database = absolute(address.database.as_ref())?.to_string_lossy().into_owned();
        }
        DatabaseLocation::Server { .. } => {
            let others = &address.parameters.other_hosts;
            if address.host.is_empty() || others.iter().any(|other| other.host.is_empty()) {
                return Err(Error::invalid("No host is named.").remedy("Enter the server's name or address."));
            }
        }
    }
    let mut paths = vec![&mut address.tls.ca_file, &mut address.tls.client_cert, &mut address.tls.client_key];
    let mut key_file = None;
    if let Some(ssh) = &mut address.ssh {
        paths.push(&mut ssh.known_hosts);
        if let SshAuth::Key { file } = &mut ssh.auth {
            key_file = Some(file);
        }
    }
    for path in paths.into_iter().flatten().chain(key_file) {
        *path = absolute(path)?;
    }
    Ok(address)
}

fn tidy_options(mut options: ConnectionOptions) -> Result<ConnectionOptions> {
    let within =
        |what: &str, seconds: u32, range: RangeInclusive<u32>, most: &str| match range.contains(&seconds) {
            true => Ok(()),
            false => Err(Error::invalid(format!("The {what} is out of range."))
                .remedy(format!("Use 1 second to {most}."))),
        };
    within("check interval", options.interval_seconds, 1..=366 * DAY, "a year")?;
    within("interval for values", options.values_interval_seconds, 1..=366 * DAY, "a year")?;
    if !(1..=MOST_SCAN_BYTES).contains(&options.scan_bytes) {
        return Err(Error::invalid("The byte budget is out of range.").remedy("Use 1 byte to 1,000 TB."));
    }
    within("connect timeout", options.connect_timeout_seconds, 1..=600, "10 minutes")?;
    within("statement timeout", options.statement_timeout_seconds, 1..=DAY, "a day")?;
    if !(1..=32).contains(&options.max_connections) {
        return Err(Error::invalid("The number of connections is out of range.").remedy("Use 1 to 32."));
    }
    for patterns in [&mut options.include, &mut options.exclude] {
        patterns.retain(|pattern| !pattern.0.trim().is_empty());
    }
    options.time_zone = options.time_zone.map(|zone| plain_zone(zone.trim())).filter(|zone| !zone.is_empty());
    Ok(options)
}

/// People mean east by "UTC+9". PostgreSQL would read it as west, and MySQL not at all.
fn plain_zone(zone: &str) -> String {
    let offset = zone.to_ascii_uppercase().replace(' ', "");
    let offset = offset.trim_start_matches("UTC").trim_start_matches("GMT");
    let Some((sign @ ("+" | "-"), time)) = offset.split_at_checked(1) else { return zone.to_owned() };
    let (hours, minutes) =
        time.split_once(':').or(time.split_at_checked(2).filter(|_| time.len() == 4)).unwrap_or((time, "00"));
    format!("{sign}{hours:0>2}:{minutes}")
}
