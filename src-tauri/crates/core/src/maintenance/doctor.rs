//! Tries each thing that the product depends on, and says how to mend what fails.

use serde::Serialize;
use tablekeep_domain::{Connection, Error, Result, RoleLogin, SecretPlace, counted};
use ts_rs::TS;

use crate::{Owner, SecretInput, secrets};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Ok,
    /// Not in use, or not working where nothing needs it.
    Note,
    Problem,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Diagnosis {
    pub subject: String,
    pub health: Health,
    pub message: String,
    pub remedy: Option<String>,
}

impl Diagnosis {
    fn of(subject: &str, result: Result<String>) -> Self {
        match result {
            Ok(message) => Self { subject: subject.to_owned(), health: Health::Ok, message, remedy: None },
            Err(error) => Self {
                subject: subject.to_owned(),
                health: Health::Problem,
                message: error.message,
                remedy: error.remedy,
            },
        }
    }

    fn note(subject: &str, message: &str, remedy: &str) -> Self {
        Self {
            health: Health::Note,
            remedy: Some(remedy.to_owned()),
            ..Self::of(subject, Ok(message.to_owned()))
        }
    }
}

/// Takes the attempt to open the workspace, since that is one of the things that can fail.
pub async fn diagnose(workspace: Result<Owner>) -> Vec<Diagnosis> {
    let sound = workspace.and_then(|owner| {
        owner.organization.verify()?;
        owner.personal.verify()?;
        Ok((
            owner.organization.read(|db| db.connections())?,
            owner.role_logins()?,
            owner.model_settings()?,
            owner,
        ))
    });
    let (connections, logins, model, owner) = match sound {
        Ok(parts) => parts,
        Err(error) => return vec![Diagnosis::of("Workspace", Err(error)), keyring(false).await],
    };
    let places = connections
        .iter()
        .flat_map(|connection| [&connection.settings.password, &connection.settings.ssh_secret]);
    let needs_keyring = places
        .chain(logins.iter().map(|login| &login.password))
        .chain(model.iter().map(|model| &model.key))
        .any(|place| matches!(place, SecretPlace::Keyring { .. }));
    let model = async {
        let Some(model) = &model else {
            return Diagnosis::note(
                "Model",
                "None is configured.",
                "Cards and checks need none. To add one: `tablekeep model set`.",
            );
        };
        let verdict = owner.test_model(model, SecretInput::Keep).await.and_then(|trial| trial.verdict());
        Diagnosis::of("Model", verdict.map(|verdict| format!("{} answered. {verdict}", model.name)))
    };
    let mut accounts = Vec::new();
    for connection in &connections {
        let own = logins.iter().filter(|login| connection.enabled && login.connection == connection.name);
        accounts
            .extend([None].into_iter().chain(own.map(Some)).map(|login| source(&owner, connection, login)));
    }
    let sources = futures::future::join_all(accounts);
    let (keyring, sources, model) = tokio::join!(keyring(needs_keyring), sources, model);
    let workspace = Diagnosis::of("Workspace", Ok(format!("{} is sound.", owner.home().display())));
    [workspace, keyring].into_iter().chain(sources).chain([model]).collect()
}

async fn keyring(needed: bool) -> Diagnosis {
    let diagnosis = Diagnosis::of(
        "Keyring",
        secrets::try_keyring().await.map(|()| "It saves and deletes secrets.".to_owned()),
    );
    match diagnosis.health {
        Health::Problem if !needed => Diagnosis { health: Health::Note, ..diagnosis },
        _ => diagnosis,
    }
}

async fn source(owner: &Owner, connection: &Connection, login: Option<&RoleLogin>) -> Diagnosis {
    let role = login.map(|login| format!(" for the role {}", login.role)).unwrap_or_default();
    let subject = format!("Connection {}{role}", connection.name);
    if !connection.enabled {
        return Diagnosis::note(&subject, "It is off.", "Turn it on with `tablekeep connection enable`.");
    }
    let answer = async {
        let source = owner.sources.through(connection, login).await?;
        let (server, listing) = (source.server().await?, source.list().await?);
        if listing.tables.is_empty() {
            return Err(Error::not_found("The account can read no table.")
                .remedy("Grant it SELECT on the tables to keep."));
        }
        Ok(format!("{} answered, with {}.", server.version, counted(listing.tables.len(), "readable table")))
    };
    Diagnosis::of(&subject, answer.await)
}
