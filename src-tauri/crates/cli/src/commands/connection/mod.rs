mod flags;

use clap::Subcommand;
use serde_json::json;
use tablekeep_core::{ConnectionForm, ConnectionRow, Result};
use tablekeep_domain::counted;

pub(super) use self::flags::ConnectionFlags;
use crate::terminal::{aligned, confirm, is_interactive, local_time, or_if_empty};
use crate::{Context, Exit};

/// Add, list, edit, test, switch and remove database connections
#[derive(Subcommand)]
pub(crate) enum Connection {
    /// Connect to a database and list its tables
    Add {
        name: String,
        #[arg(help = format!("{}. A file's path alone will do", tablekeep_core::url_forms()))]
        url: String,
        #[command(flatten)]
        flags: ConnectionFlags,
    },
    /// List the connections, with how many tables need action
    List,
    /// Change a connection; whatever is not given stays as it is
    Edit {
        name: String,
        /// A new address
        #[arg(conflicts_with = "url_flag")]
        url: Option<String>,
        /// The same, as a flag
        #[arg(long = "url", value_name = "URL")]
        url_flag: Option<String>,
        #[command(flatten)]
        flags: ConnectionFlags,
    },
    /// Log in and count the readable tables, changing nothing
    Test { name: String },
    /// Turn a connection on, and compare its list
    Enable { name: String },
    /// Turn a connection off: it is not checked, and offers nothing to a model
    Disable { name: String },
    /// Remove a connection with its cards, flags, history, stored secrets and the answers that drew on it
    Remove {
        name: String,
        /// Do not ask on a terminal
        #[arg(long)]
        yes: bool,
    },
}

impl Connection {
    pub(super) async fn run(self, context: &Context) -> Result<Exit> {
        let Context { session, out } = context;
        match self {
            Self::Add { name, url, flags } => {
                let form = flags.apply(ConnectionForm::from_url(&url)?)?;
                show(
                    context,
                    "Added",
                    &out.busy("Connecting", session.administrator()?.add_connection(&name, form)).await?,
                )
            }
            Self::List => list(context),
            Self::Edit { name, url, url_flag, flags } => {
                let mut form = ConnectionForm::from_settings(session.stored_connection(&name)?.settings);
                if let Some(url) = url.or(url_flag) {
                    form = form.moved_to(&url)?;
                }
                show(
                    context,
                    "Saved",
                    &out.busy("Connecting", session.edit_connection(&name, flags.apply(form)?)).await?,
                )
            }
            Self::Test { name } => {
                let form = ConnectionForm::from_settings(session.stored_connection(&name)?.settings);
                let test = out
                    .busy("Connecting", session.administrator()?.test_connection(Some(&name), form))
                    .await?;
                out.show(&test, || {
                    let (server, tables) = (&test.server, counted(test.tables, "readable table"));
                    format!("Connected to {}: {tables}, time zone {}.", server.version, server.time_zone)
                })
            }
            Self::Enable { name } => show(
                context,
                "Turned on",
                &out.busy("Connecting", session.administrator()?.switch_connection(&name, true)).await?,
            ),
            Self::Disable { name } => {
                show(context, "Turned off", &session.administrator()?.switch_connection(&name, false).await?)
            }
            Self::Remove { name, yes } => {
                session.stored_connection(&name)?;
                if !yes && is_interactive() {
                    confirm(&format!(
                        "This permanently deletes the cards, flags, notes and history of \"{name}\", and the answers that \
                         drew on it."
                    ))?;
                }
                session.administrator()?.remove_connection(&name).await?;
                out.show(&json!({ "removed": name }), || format!("Removed {name}."))
            }
        }
    }
}

fn show(Context { out, .. }: &Context, done: &str, row: &ConnectionRow) -> Result<Exit> {
    super::tables::warn_if_unverified(*out, &row.connection);
    out.show(row, || {
        let name = &row.connection.name;
        let headline =
            format!("{done} {name} ({}): {}.", row.url, counted(row.counts.total as usize, "table"));
        match row.counts.needing_action {
            0 => headline,
            count => format!("{headline}\n{}", super::tables::next_step(name, count as usize)),
        }
    })
}

fn list(Context { session, out }: &Context) -> Result<Exit> {
    let rows = session.connections()?;
    let cells = |ConnectionRow { connection, url, counts }: &ConnectionRow| {
        let status = match (connection.enabled, &connection.unverified) {
            (false, _) => "off",
            (true, Some(_)) => "not verified",
            (true, None) => "on",
        };
        let verified = connection.verified_at.map_or_else(|| "never".to_owned(), local_time);
        [
            connection.name.clone(),
            status.to_owned(),
            counts.total.to_string(),
            counts.needing_action.to_string(),
            verified,
            url.clone(),
        ]
    };
    out.show(&rows, || {
        or_if_empty(
            &rows,
            "No connections yet. Add one with `tablekeep connection add`, or try `tablekeep demo`.",
            || {
                aligned(
                    ["NAME", "STATUS", "TABLES", "NEED ACTION", "VERIFIED", "ADDRESS"],
                    rows.iter().map(cells),
                )
            },
        )
    })
}
