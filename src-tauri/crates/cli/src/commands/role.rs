use clap::{ArgGroup, Args, Subcommand};
use serde::Serialize;
use serde_json::json;
use tablekeep_core::{Owner, Result, SecretInput};
use tablekeep_domain::{Allowance, Role, RoleLogin};

use super::edit::Flag;
use crate::terminal::{aligned, or_if_empty, secret_input};
use crate::{Context, Exit};

/// Name sets of tables; to a role, a table outside it does not exist
#[derive(Subcommand)]
pub(crate) enum RoleCommand {
    /// Add a role
    #[command(mut_arg("allow", |allow| allow.required(true)))]
    Add(Definition),
    /// Replace a role's patterns, or change whether it gets names
    Edit(Definition),
    /// List the roles
    List,
    /// Remove a role
    Remove { role: String },
    /// Give a role its own login to a connection, so that the database's grants and row security apply to it
    Login(Login),
    /// Forget a role's own login to a connection
    Logout { role: String, name: String },
}

#[derive(Args)]
pub(crate) struct Login {
    role: String,
    /// The connection
    name: String,
    /// The role's account on the database
    #[arg(long)]
    user: String,
    /// Read the password from standard input and keep it in the keyring
    #[arg(long, group = "password")]
    password_stdin: bool,
    /// Read the password from this environment variable each time
    #[arg(long, group = "password", value_name = "VAR")]
    password_env: Option<String>,
}

impl Login {
    async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let Self { role, name, user, password_stdin, password_env } = self;
        let password = secret_input("password", password_stdin, password_env)?.unwrap_or(SecretInput::None);
        let tried = out.busy("Connecting", session.set_role_login(&role, &name, &user, password)).await?;
        tried.warnings.iter().for_each(|warning| out.warn(warning));
        out.show(&tried, || {
            format!("Everyone with the role {role} now queries {name} as {}.", tried.login.user)
        })
    }
}

#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    role: Role,
    logins: Vec<RoleLogin>,
}

fn with_logins(session: &Owner, roles: Vec<Role>) -> Result<Vec<Listed>> {
    let all = session.role_logins()?;
    let listed = |role: Role| Listed {
        logins: all.iter().filter(|login| login.role == role.name).cloned().collect(),
        role,
    };
    Ok(roles.into_iter().map(listed).collect())
}

#[derive(Args)]
#[command(group = ArgGroup::new("change").required(true).multiple(true))]
pub(crate) struct Definition {
    role: String,
    /// A connection and its tables, where * matches any run of characters; tried on table and on schema.table
    #[arg(long, group = "change", num_args = 1.., value_name = "NAME/PATTERN")]
    allow: Vec<Allowance>,
    /// Let publications for this role carry sample rows
    #[arg(long, requires = "allow")]
    sample_rows: bool,
    /// Whether MCP and `tool sql` give people's names; auto leaves it to each connection [default: auto]
    #[arg(long, group = "change")]
    show_names: Option<Flag>,
}

impl Definition {
    /// The patterns and `--sample-rows` are replaced together.
    fn over(self, stored: Option<Role>) -> Role {
        let Self { role: name, allow, sample_rows, show_names } = self;
        let show_names = show_names.map_or(stored.as_ref().and_then(|role| role.show_names), Flag::stored);
        match stored.filter(|_| allow.is_empty()) {
            Some(stored) => Role { show_names, ..stored },
            None => Role { name, allow, sample_rows, show_names },
        }
    }
}

impl RoleCommand {
    pub(super) async fn run(self, context: &Context) -> Result<Exit> {
        let Context { session, out } = context;
        let role = match self {
            Self::Add(definition) => session.administrator()?.add_role(definition.over(None))?,
            Self::Edit(definition) => {
                let administrator = session.administrator()?;
                let stored = administrator.stored_role(&definition.role)?;
                administrator.edit_role(definition.over(Some(stored)))?
            }
            Self::List => {
                let roles = with_logins(session, session.roles()?)?;
                return out.show(&roles, || {
                    or_if_empty(&roles, "No roles yet. Add one with `tablekeep role add`.", || list(&roles))
                });
            }
            Self::Remove { role } => {
                session.administrator()?.remove_role(&role).await?;
                return out.show(&json!({ "removed": role }), || format!("Removed {role}."));
            }
            Self::Login(login) => return login.run(context).await,
            Self::Logout { role, name } => {
                session.remove_role_login(&role, &name).await?;
                let text = || format!("{role} now queries {name} through the connection's own account.");
                return out.show(&json!({ "role": role, "connection": name }), text);
            }
        };
        let connections = session.connections()?;
        for allowed in &role.allow {
            if !connections.iter().any(|row| allowed.connection.matches(&row.connection.name)) {
                out.warn(&format!("{allowed} names no connection of this workspace."));
            } else if session.preview_role(&Role { allow: vec![allowed.clone()], ..role.clone() })?.is_empty()
            {
                let is_two_parts =
                    allowed.to_string().ends_with(".*") && !allowed.to_string().ends_with(".*.*");
                let hint = if is_two_parts {
                    format!(" If it names a catalog, write {allowed}.*")
                } else {
                    String::new()
                };
                out.warn(&format!("{allowed} matches no table yet. Letter case counts.{hint}"));
            }
        }
        let listed = with_logins(session, vec![role])?;
        out.show(&listed[0], || list(&listed))
    }
}

fn list(roles: &[Listed]) -> String {
    let cells = |Listed { role, logins }: &Listed| {
        let logins: Vec<String> =
            logins.iter().map(|login| format!("{} on {}", login.user, login.connection)).collect();
        let allowed: Vec<String> = role.allow.iter().map(ToString::to_string).collect();
        [
            role.name.clone(),
            allowed.join(", "),
            if role.sample_rows { "published".to_owned() } else { String::new() },
            role.show_names.map_or("", |shown| if shown { "shown" } else { "masked" }).to_owned(),
            logins.join(", "),
        ]
    };
    aligned(["ROLE", "TABLES", "SAMPLE ROWS", "NAMES", "LOGINS"], roles.iter().map(cells))
}
