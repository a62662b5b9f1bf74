use clap::{ArgGroup, Args, Subcommand};
use serde_json::json;
use tablekeep_core::Result;
use tablekeep_domain::{Allowance, Role};

use super::edit::Flag;
use crate::terminal::{aligned, or_if_empty};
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
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let role = match self {
            Self::Add(definition) => session.administrator()?.add_role(definition.over(None))?,
            Self::Edit(definition) => {
                let administrator = session.administrator()?;
                let stored = administrator.stored_role(&definition.role)?;
                administrator.edit_role(definition.over(Some(stored)))?
            }
            Self::List => {
                let roles = session.roles()?;
                return out.show(&roles, || {
                    or_if_empty(&roles, "No roles yet. Add one with `tablekeep role add`.", || list(&roles))
                });
            }
            Self::Remove { role } => {
                session.administrator()?.remove_role(&role)?;
                return out.show(&json!({ "removed": role }), || format!("Removed {role}."));
            }
        };
        let connections = session.connections()?;
        for allowed in &role.allow {
            if !connections.iter().any(|row| allowed.connection.matches(&row.connection.name)) {
                out.warn(&format!("{allowed} names no connection of this workspace."));
            } else if session.preview_role(&Role { allow: vec![allowed.clone()], ..role.clone() })?.is_empty()
            {
                out.warn(&format!("{allowed} matches no table yet. Letter case counts."));
            }
        }
        out.show(&role, || list(std::slice::from_ref(&role)))
    }
}

fn list(roles: &[Role]) -> String {
    let cells = |role: &Role| {
        let allowed: Vec<String> = role.allow.iter().map(ToString::to_string).collect();
        [
            role.name.clone(),
            allowed.join(", "),
            if role.sample_rows { "published".to_owned() } else { String::new() },
            role.show_names.map_or("", |shown| if shown { "shown" } else { "masked" }).to_owned(),
        ]
    };
    aligned(["ROLE", "TABLES", "SAMPLE ROWS", "NAMES"], roles.iter().map(cells))
}
