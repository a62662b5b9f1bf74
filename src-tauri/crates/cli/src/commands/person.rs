use clap::{Args, Subcommand};
use serde_json::json;
use tablekeep_core::{PersonRow, Result};

use crate::terminal::{aligned, local_time, or_if_empty, seconds};
use crate::{Context, Exit};

/// Say who may call `tablekeep serve`, and under which role
#[derive(Subcommand)]
pub(crate) enum PersonCommand {
    /// Add a person, and show their token once
    Add {
        #[command(flatten)]
        holder: Holder,
        #[command(flatten)]
        expiry: Expiry,
    },
    /// Give a person another role
    Edit(Holder),
    /// Replace a person's token; their glossary stays
    Renew {
        person: String,
        #[command(flatten)]
        expiry: Expiry,
    },
    /// List the people who have a token
    List,
    /// Withdraw a person's token, and erase their glossary
    Remove { person: String },
}

#[derive(Args)]
pub(crate) struct Holder {
    person: String,
    /// The role whose tables they get
    #[arg(long)]
    role: String,
}

#[derive(Args)]
pub(crate) struct Expiry {
    /// How long the token lasts, such as 90d [default: until it is withdrawn]
    #[arg(long, value_name = "DURATION", value_parser = seconds)]
    expires: Option<u32>,
}

impl PersonCommand {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let issued = match self {
            Self::Add { holder, expiry } => {
                session.administrator()?.add_person(&holder.person, &holder.role, expiry.expires)?
            }
            Self::Renew { person, expiry } => {
                session.administrator()?.renew_person(&person, expiry.expires)?
            }
            Self::Edit(Holder { person, role }) => {
                let person = session.administrator()?.set_person_role(&person, &role)?;
                return out.show(&person, || list(std::slice::from_ref(&person)));
            }
            Self::List => {
                let people = session.people()?;
                return out.show(&people, || {
                    or_if_empty(&people, "No people yet. Add one with `tablekeep person add`.", || {
                        list(&people)
                    })
                });
            }
            Self::Remove { person } => {
                session.remove_person(&person)?;
                return out.show(&json!({ "removed": person }), || format!("Removed {person}."));
            }
        };
        out.note(&format!(
            "This is the token of {}. It is not stored, and cannot be shown again.",
            issued.person.name
        ));
        out.note(&issued.login_notice);
        out.show(&issued, || issued.token.clone())
    }
}

fn list(people: &[PersonRow]) -> String {
    let cells = |person: &PersonRow| {
        let ended = if person.expired { " (expired)" } else { "" };
        let expiry = person.expires_at.map_or("never".to_owned(), |at| local_time(at) + ended);
        [person.name.clone(), person.role.clone(), local_time(person.issued_at), expiry]
    };
    aligned(["PERSON", "ROLE", "TOKEN ISSUED", "EXPIRES"], people.iter().map(cells))
}
