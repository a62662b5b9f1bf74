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
        /// How long the token lasts, such as 90d
        #[arg(long, value_name = "DURATION | never", default_value = "never", value_parser = lifetime)]
        expires: Lifetime,
    },
    /// Give a person another role
    Edit(Holder),
    /// Replace a person's token; their glossary stays
    Renew {
        person: String,
        /// How long the new token lasts [default: as long as the old one was meant to]
        #[arg(long, value_name = "DURATION | never", value_parser = lifetime)]
        expires: Option<Lifetime>,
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

/// In seconds, or until the token is withdrawn.
#[derive(Clone)]
pub(crate) struct Lifetime(Option<u32>);

fn lifetime(text: &str) -> Result<Lifetime, String> {
    (text != "never").then(|| seconds(text)).transpose().map(Lifetime)
}

impl PersonCommand {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let issued = match self {
            Self::Add { holder, expires } => {
                session.administrator()?.add_person(&holder.person, &holder.role, expires.0)?
            }
            Self::Renew { person, expires } => {
                let before = session.person(&person)?.lifetime_seconds;
                session.administrator()?.renew_person(&person, expires.map_or(before, |given| given.0))?
            }
            Self::Edit(Holder { person, role }) => {
                let person = session.administrator()?.set_person_role(&person, &role)?;
                session.deliver_people().await?;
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
                session.deliver_people().await?;
                return out.show(&json!({ "removed": person }), || format!("Removed {person}."));
            }
        };
        out.note(&format!(
            "This is the token of {}. It is not stored, and cannot be shown again.",
            issued.person.name
        ));
        out.note(&issued.login_notice);
        let shown = out.show(&issued, || issued.token.clone())?;
        session.deliver_people().await.map(|()| shown)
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
