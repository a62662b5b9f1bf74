//! Passwords and keys, which live in the OS keyring or the environment and nowhere else.

use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Deserializer};
use tablekeep_domain::{Error, ErrorCode, Result, SecretPlace};
use ts_rs::TS;

const SERVICE: &str = "tablekeep";
/// A locked keyring waits for someone to answer its prompt, and on a server nobody will. The Keychain asks even
/// when unlocked, for each program and after each upgrade, and fails at once where it cannot show the prompt.
const KEYRING_TIMEOUT: Duration = Duration::from_secs(if cfg!(target_os = "macos") { 180 } else { 9 });

/// A secret on its way in. It cannot be serialized, so it cannot find its way out again.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum SecretInput {
    /// Whatever is stored already.
    #[default]
    Keep,
    None,
    Value {
        #[serde(deserialize_with = "secret")]
        #[ts(type = "string")]
        value: SecretString,
    },
    /// The password inside a pasted URL.
    InUrl {
        #[serde(deserialize_with = "secret")]
        #[ts(type = "string")]
        url: SecretString,
    },
    Environment {
        variable: String,
    },
}

fn secret<'de, D: Deserializer<'de>>(deserializer: D) -> Result<SecretString, D::Error> {
    String::deserialize(deserializer).map(Into::into)
}

/// Where a secret will be kept, and the value that still has to be put there.
pub struct PendingSecret {
    pub place: SecretPlace,
    unsaved: Option<SecretString>,
}

impl PendingSecret {
    pub fn new(input: SecretInput, stored: &SecretPlace) -> Result<Self> {
        let existing = |place| Ok(Self { place, unsaved: None });
        let value = match input {
            SecretInput::Keep => return existing(stored.clone()),
            SecretInput::Environment { variable } => return existing(environment_place(variable)?),
            SecretInput::None => None,
            SecretInput::Value { value } => Some(value),
            SecretInput::InUrl { url } => tablekeep_sources::parse_url(url.expose_secret())?.1,
        };
        match value.filter(|value| !value.expose_secret().is_empty()) {
            // A new entry each time, so that a failed edit leaves the old secret where it was.
            Some(value) => Ok(Self {
                place: SecretPlace::Keyring { entry: uuid::Uuid::new_v4().to_string() },
                unsaved: Some(value),
            }),
            None => existing(SecretPlace::None),
        }
    }

    pub async fn value(&self) -> Result<Option<SecretString>> {
        match &self.unsaved {
            Some(value) => Ok(Some(value.clone())),
            None => read(&self.place).await,
        }
    }
}

/// Saves the new secrets, then runs `commit`. Whichever secrets nothing refers to afterwards are deleted.
pub async fn replace<T>(
    pending: &[&PendingSecret],
    old: &[&SecretPlace],
    commit: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let mut saved = Vec::new();
    let result = async {
        for secret in pending {
            if let (SecretPlace::Keyring { entry }, Some(value)) = (&secret.place, secret.unsaved.clone()) {
                with_entry(entry, move |entry| entry.set_password(value.expose_secret())).await?;
                saved.push(&secret.place);
            }
        }
        commit()
    }
    .await;
    let replaced = old.iter().copied().filter(|&place| pending.iter().all(|secret| secret.place != *place));
    for place in if result.is_ok() { replaced.collect() } else { saved } {
        if let SecretPlace::Keyring { entry } = place
            && with_entry(entry, |entry| entry.delete_credential()).await.is_err()
        {
            tracing::warn!(entry, "an unused keyring entry could not be deleted");
        }
    }
    result
}

pub async fn read(place: &SecretPlace) -> Result<Option<SecretString>> {
    let value = match place {
        SecretPlace::None => return Ok(None),
        SecretPlace::Keyring { entry } => with_entry(entry, |entry| entry.get_password()).await?,
        SecretPlace::Environment { variable } => std::env::var(variable).map_err(|_| {
            Error::new(ErrorCode::Authentication, format!("The environment variable {variable} is not set."))
                .remedy("Set it before starting Tablekeep, or store the secret in the keyring instead.")
        })?,
    };
    Ok(Some(value.into()))
}

/// As after a restore on another machine. A keyring that cannot be asked is an error.
pub async fn is_missing(entry: &str) -> Result<bool> {
    with_entry(entry, |entry| match entry.get_password() {
        Err(keyring::Error::NoEntry) => Ok(true),
        found => found.map(|_| false),
    })
    .await
}

/// Saves a throwaway secret and deletes it again.
pub async fn try_keyring() -> Result<()> {
    with_entry("self-test", |entry| entry.set_password("self-test").and_then(|()| entry.delete_credential()))
        .await
}

fn environment_place(variable: String) -> Result<SecretPlace> {
    let is_name = variable.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && variable.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    // The text is not repeated, since the usual mistake is to give the secret itself.
    is_name.then_some(SecretPlace::Environment { variable }).ok_or_else(|| {
        Error::invalid("That is not the name of an environment variable.")
            .remedy("Give the name alone, such as SHOP_PASSWORD, with no $ before it.")
    })
}

/// On a thread of its own: the library blocks, and a runtime would wait for a blocking task before exiting.
async fn with_entry<T: Send + 'static>(
    entry: &str,
    action: impl FnOnce(keyring::Entry) -> keyring::Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = tokio::sync::oneshot::channel();
    let entry = entry.to_owned();
    std::thread::spawn(move || {
        sender.send(keyring::Entry::new(SERVICE, &entry).and_then(action).map_err(explain))
    });
    match tokio::time::timeout(KEYRING_TIMEOUT, receiver).await {
        Ok(result) => result.map_err(Error::internal)?,
        Err(_) => {
            Err(keyring_error("The keyring did not answer, so it is probably locked.".into(), "Unlock it"))
        }
    }
}

fn explain(error: keyring::Error) -> Error {
    match (error, keyring::Entry::store_status()) {
        (keyring::Error::NoEntry, _) => {
            keyring_error("The keyring no longer holds this secret.".into(), "Enter it again")
        }
        (_, Err(cause)) => keyring_error(
            format!("No keyring is available ({cause})."),
            "Start one, such as GNOME Keyring or KWallet, and restart Tablekeep",
        ),
        (error, Ok(())) => keyring_error(format!("The keyring is locked or refused ({error})."), "Unlock it"),
    }
}

fn keyring_error(message: String, remedy: &str) -> Error {
    Error::new(ErrorCode::Keyring, message).remedy(format!(
        "{remedy}, or keep the secret in an environment variable (in the command, --password-env, --key-env or --url-env)."
    ))
}
