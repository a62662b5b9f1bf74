use clap::{Args, Subcommand};
use serde_json::json;
use tablekeep_core::{Owner, RenameOffer, Result};
use tablekeep_domain::{counted, listed};

use crate::terminal::{Output, aligned, or_if_empty};
use crate::{Context, Exit};

/// Say whether a table was renamed, so that its flags, descriptions, notes, joins and glossary links follow it
#[derive(Subcommand)]
pub(crate) enum Rename {
    /// List the new tables that look like one whose name is gone
    List {
        /// The connection
        name: String,
    },
    /// Copy what was decided under the old name to the new one, whether or not that was offered
    Accept(Names),
    /// Say that they are different tables, which takes back the personal flags applied meanwhile
    Decline(Names),
}

#[derive(Args)]
pub(crate) struct Names {
    /// The connection
    name: String,
    old: String,
    new: String,
}

impl Rename {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        match self {
            Self::List { name } => {
                let offers = session.rename_offers(&name)?;
                let headings = ["OLD NAME", "NEW NAME", "TO COPY", "FLAGGED MEANWHILE"];
                out.show(&offers, || {
                    or_if_empty(&offers, "No rename is on offer.", || {
                        aligned(headings, offers.iter().map(cells))
                    })
                })
            }
            Self::Accept(Names { name, old, new }) => {
                session.administrator()?.accept_rename(&name, &old, &new)?;
                out.show(&json!({ "accepted": true }), || {
                    format!("Copied what was decided about {old} to {new}.")
                })
            }
            Self::Decline(Names { name, old, new }) => {
                session.administrator()?.decline_rename(&name, &old, &new)?;
                out.show(&json!({ "accepted": false }), || format!("{new} takes nothing over from {old}."))
            }
        }
    }
}

fn cells(offer: &RenameOffer) -> [String; 4] {
    let counts = [
        (offer.flags, "flag"),
        (offer.descriptions, "description"),
        (offer.notes, "note"),
        (offer.joins, "join"),
        (offer.deprecations, "deprecation"),
        (offer.terms.len(), "link"),
    ];
    let copied: Vec<_> = counts
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| counted(count, noun))
        .collect();
    [offer.from.to_string(), offer.to.to_string(), copied.join(", "), listed(&offer.flagged, 5)]
}

pub(super) fn warn_of_offers(session: &Owner, out: Output, connection: &str) -> Result<()> {
    let offers = session.rename_offers(connection)?;
    let pairs: Vec<_> = offers.iter().map(|offer| format!("{} to {}", offer.from, offer.to)).collect();
    if !pairs.is_empty() {
        out.warn(&format!("Possibly renamed: {}. Answer with `tablekeep rename`.", listed(&pairs, 5)));
    }
    Ok(())
}
