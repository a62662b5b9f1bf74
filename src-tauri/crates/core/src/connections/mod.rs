//! Adding, editing, switching and removing connections.

mod form;
mod login;

use serde::Serialize;
use tablekeep_domain::{
    Address, Connection, ConnectionOptions, ConnectionSettings, EngineForm, Error, ErrorCode, Result,
    ServerInfo, TableState,
};
use tablekeep_sources::DRIVERS;
use tablekeep_store::{Db, Organization};
use ts_rs::TS;

pub(crate) use self::form::Draft;
pub use self::form::{ConnectionForm, ParsedUrl, check_name};
pub use self::login::describe_address;
use crate::lookup::connection_named;
use crate::{Administrator, Owner, secrets};

operations! { session;
    connections() -> Vec<ConnectionRow> = session.connections();
    compare_list(connection: String) -> ConnectionRow = session.compare_list(&connection).await;
    login_form(connection: String) -> Address = session.login_form(&connection).map(|form| form.address);
    set_login(connection: String, form: ConnectionForm) -> ConnectionRow = session.set_login(&connection, form).await;
    engines() -> Vec<EngineForm> = Ok(DRIVERS.iter().map(|driver| driver.form).collect());
    default_connection_options() -> ConnectionOptions = Ok(ConnectionOptions::default());
    parse_url(url: String, before: Option<String>) -> ParsedUrl = ParsedUrl::new(&url, before.as_deref());
    test_connection(name: Option<String>, form: ConnectionForm) -> ConnectionTest =
        session.unless_stopped(session.administrator()?.test_connection(name.as_deref(), form)).await;
    add_connection(name: String, form: ConnectionForm) -> ConnectionRow = session.administrator()?.add_connection(&name, form).await;
    edit_connection(name: String, form: ConnectionForm) -> ConnectionRow = session.edit_connection(&name, form).await;
    switch_connection(name: String, enabled: bool) -> ConnectionRow = session.administrator()?.switch_connection(&name, enabled).await;
    remove_connection(name: String) -> () = session.administrator()?.remove_connection(&name).await;
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ConnectionRow {
    #[serde(flatten)]
    pub connection: Connection,
    /// Never holds a password.
    pub url: String,
    pub counts: TableCounts,
}

/// Of the tables that the connection's patterns include.
#[derive(Clone, Copy, Debug, Default, Serialize, TS)]
pub struct TableCounts {
    pub total: u32,
    pub schema_changed: u32,
    pub not_analyzed: u32,
    pub failed: u32,
    pub unavailable: u32,
    /// The first three together, or zero while the connection is off.
    pub needing_action: u32,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ConnectionTest {
    pub server: ServerInfo,
    /// How many the account can read and the patterns include.
    pub tables: usize,
}

fn row(db: &Db<'_, Organization>, connection: Connection) -> Result<ConnectionRow> {
    let mut counts = TableCounts::default();
    for table in
        db.tables(connection.id)?.iter().filter(|table| connection.settings.options.includes(&table.name))
    {
        counts.total += 1;
        counts.needing_action += u32::from(connection.enabled && table.state().needs_action());
        match table.state() {
            TableState::SchemaChanged => counts.schema_changed += 1,
            TableState::NotAnalyzed => counts.not_analyzed += 1,
            TableState::Failed => counts.failed += 1,
            TableState::Unavailable => counts.unavailable += 1,
            TableState::Queued | TableState::Analyzing | TableState::Analyzed => {}
        }
    }
    Ok(ConnectionRow {
        url: tablekeep_sources::display_url(&connection.settings.address),
        connection,
        counts,
    })
}

impl Owner {
    pub fn connections(&self) -> Result<Vec<ConnectionRow>> {
        self.organization
            .read(|db| db.connections()?.into_iter().map(|connection| row(db, connection)).collect())
    }

    pub fn stored_connection(&self, name: &str) -> Result<Connection> {
        self.connection(name)
    }

    /// Compares the list alone. The row says whether that could be done.
    pub async fn compare_list(&self, name: &str) -> Result<ConnectionRow> {
        self.refresh_list(name).await?;
        self.connection_row(name)
    }

    fn connection_row(&self, name: &str) -> Result<ConnectionRow> {
        self.organization.read(|db| row(db, connection_named(db, name)?))
    }

    /// A new address or secret is stored only once it has logged in. Options can be edited offline. In a
    /// follower's copy, only the login can be edited.
    pub async fn edit_connection(&self, name: &str, form: ConnectionForm) -> Result<ConnectionRow> {
        let Connection { settings, published, .. } = self.connection(name)?;
        if published.is_some() && form.options == settings.options {
            return self.edit_login(name, form).await;
        }
        self.administrator()?.edit_settings(name, form).await
    }

    /// Over all connections.
    pub fn needing_action(&self) -> Result<u32> {
        Ok(self.connections()?.iter().map(|row| row.counts.needing_action).sum())
    }
}

impl Administrator {
    /// Stores nothing. With `name`, secrets that the form keeps are those of that connection.
    pub async fn test_connection(&self, name: Option<&str>, form: ConnectionForm) -> Result<ConnectionTest> {
        let stored = name.map(|name| self.connection(name)).transpose()?;
        let draft = Draft::new(form, stored.as_ref().map(|connection| &connection.settings))?;
        let source = draft.open().await?;
        let answers = async { Ok::<_, Error>((source.server().await?, source.list().await?)) }.await;
        source.close().await;
        let (server, listing) = answers?;
        let included = listing.tables.iter().filter(|table| draft.settings.options.includes(&table.name));
        Ok(ConnectionTest { server, tables: included.count() })
    }

    /// Stores the connection only once it has logged in, then compares its list.
    pub async fn add_connection(&self, name: &str, form: ConnectionForm) -> Result<ConnectionRow> {
        let name = check_name("connection", name)?;
        let refuse_taken = |db: &Db<'_, Organization>| match db.connection_named(name)? {
            Some(_) => {
                Err(Error::new(ErrorCode::Conflict, format!("A connection named \"{name}\" exists already."))
                    .remedy("Choose another name, or edit that connection."))
            }
            None => Ok(()),
        };
        self.organization.read(refuse_taken)?;
        let draft = Draft::new(form, None)?;
        let source = draft.open().await?;
        let server = self.unless_stopped(source.server()).await?;
        let commit = || {
            self.refuse_if_stopped()?;
            self.organization.write(|db| {
                refuse_taken(db)?;
                let id = db.insert_connection(name, &draft.settings)?;
                db.put_server(id, &server)?;
                db.mark_check_ended(id, self.now(), false)?;
                self.adopt_waiting_decisions(db, name)?;
                Ok(id)
            })
        };
        let id = secrets::replace(&draft.secrets(), &[], commit).await?;
        self.sources.keep(id, draft.settings, source);
        self.compare_list(name).await
    }

    async fn edit_settings(&self, name: &str, form: ConnectionForm) -> Result<ConnectionRow> {
        let connection = self.connection(name)?;
        let Connection { id, settings: old, .. } = connection.clone();
        let draft = Draft::new(form, Some(&old))?;
        let new = &draft.settings;
        refuse_other_engine(&old.address, &new.address)?;
        let login_changed = *new != ConnectionSettings { options: new.options.clone(), ..old.clone() };
        let mut server = None;
        if login_changed || new.options.time_zone != old.options.time_zone {
            let source = draft.open().await?;
            let answer = async {
                let answer = source.server().await;
                source.close().await;
                answer
            };
            server = Some(self.unless_stopped(answer).await?);
        }
        let commit = || {
            self.refuse_if_stopped()?;
            self.organization.write(|db| {
                if new.address != old.address {
                    crate::analysis::cancel_runs_of(db, name)?;
                }
                if new.options.time_zone != old.options.time_zone {
                    crate::impact::doubt_before_new_zone(db, &connection)?;
                }
                server.iter().try_for_each(|server| db.put_server(id, server))?;
                db.put_connection_settings(id, new)
            })
        };
        secrets::replace(&draft.secrets(), &[&old.password, &old.ssh_secret], commit).await?;
        self.compare_list(name).await
    }

    pub async fn switch_connection(&self, name: &str, enabled: bool) -> Result<ConnectionRow> {
        self.organization.write(|db| {
            if !enabled {
                crate::analysis::cancel_runs_of(db, name)?;
            }
            db.put_connection_enabled(connection_named(db, name)?.id, enabled)
        })?;
        self.compare_list(name).await
    }

    /// Erases its cards as a cleanup would, and its secrets.
    pub async fn remove_connection(&self, name: &str) -> Result<()> {
        let connection = self.connection(name)?;
        let tables = self.organization.read(|db| db.tables(connection.id))?;
        let commit = || {
            self.erase_values(&tables, |db| {
                tablekeep_team::note_withdrawal(db, &connection, &tables, true)?;
                db.delete_connection(connection.id)
            })
        };
        let own_secrets = [&connection.settings.password, &connection.settings.ssh_secret];
        self.dropping_logins(secrets::replace(&[], &own_secrets, commit)).await?;
        self.sources.forget(connection.id);
        Ok(())
    }
}

fn refuse_other_engine(old: &Address, new: &Address) -> Result<()> {
    if old.engine == new.engine {
        return Ok(());
    }
    Err(Error::invalid(format!("This connection's cards describe a {} database.", old.engine.label()))
        .remedy(format!("Add a new connection for {}.", new.engine.label())))
}
