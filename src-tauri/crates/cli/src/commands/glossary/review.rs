use clap::{Args, Subcommand};
use serde_json::json;
use tablekeep_core::{Candidate, CandidateId, Result};
use tablekeep_domain::counted;

use super::fields::{Fields, Which, brief};
use crate::terminal::{aligned, or_if_empty};
use crate::{Context, Exit};

/// Decide on candidates; none reaches a prompt until it is approved
#[derive(Subcommand)]
pub(crate) enum Review {
    /// List the candidates that wait
    List(Listing),
    /// Change a candidate's fields
    Edit(Edit),
    /// Put candidates into the glossary
    Approve(Approve),
    /// Turn candidates down; their sources will not propose them again
    Reject {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<CandidateId>,
    },
    /// Make a candidate a synonym of the entry that it clashes with, or of another
    Merge {
        id: CandidateId,
        /// The entry to merge it into; by default, the one that it clashes with
        #[arg(long, value_name = "TERM")]
        into: Option<String>,
    },
    /// Take decisions back
    Undo {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<CandidateId>,
    },
    Notes(super::notes::Notes),
}

#[derive(Args)]
pub(crate) struct Listing {
    /// Those that were rejected, which `review undo` puts back
    #[arg(long)]
    rejected: bool,
    #[command(flatten)]
    which: Which,
}

#[derive(Args)]
pub(crate) struct Edit {
    id: CandidateId,
    /// A new term for the candidate
    #[arg(long, value_name = "TERM")]
    rename: Option<String>,
    #[command(flatten)]
    fields: Fields,
}

#[derive(Args)]
pub(crate) struct Approve {
    #[arg(required_unless_present = "all", conflicts_with = "all", value_name = "ID")]
    ids: Vec<CandidateId>,
    /// The whole list
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    which: Which,
}

impl Review {
    pub(super) async fn run(self, context: &Context) -> Result<Exit> {
        let Context { session, out } = context;
        match self {
            Self::Notes(notes) => notes.run(context).await,
            Self::List(Listing { rejected: true, which }) => {
                let candidates = session.rejected_candidates(which.scope())?;
                out.show(&candidates, || {
                    or_if_empty(&candidates, "Nothing was rejected.", || list(&candidates))
                })
            }
            Self::List(Listing { which, .. }) => {
                let candidates = session.candidates(which.scope())?;
                out.show(&candidates, || {
                    or_if_empty(&candidates, "Nothing waits for review.", || list(&candidates))
                })
            }
            Self::Edit(Edit { id, rename, fields }) => {
                session.edit_candidate(id, fields.over(rename, session.candidate(id)?.entry))?;
                let edited = session.candidate(id)?;
                out.show(&edited, || list(std::slice::from_ref(&edited)))
            }
            Self::Approve(Approve { mut ids, all, which }) => {
                if all {
                    ids = session.candidates(which.scope())?.iter().map(|candidate| candidate.id).collect();
                }
                let outcome = session.approve_candidates(&ids)?;
                outcome.refused.iter().for_each(|(_, error)| out.error(error));
                out.show(&outcome, || format!("Approved {}.", counted(outcome.approved.len(), "candidate")))?;
                Ok(if outcome.refused.is_empty() { Exit::Done } else { Exit::Failed })
            }
            Self::Reject { ids } => {
                session.reject_candidates(&ids)?;
                out.show(&json!({ "rejected": ids }), || {
                    format!("Rejected {}.", counted(ids.len(), "candidate"))
                })
            }
            Self::Merge { id, into } => {
                let entry = session.merge_candidate(id, into.as_deref())?;
                out.show(&entry, || format!("Merged into {}.", entry.term))
            }
            Self::Undo { ids } => {
                session.undo_review(&ids)?;
                out.show(&json!({ "undone": ids }), || {
                    format!("Took back {}.", counted(ids.len(), "decision"))
                })
            }
        }
    }
}

fn list(candidates: &[Candidate]) -> String {
    let cells = |Candidate { id, entry, sources, clash, .. }: &Candidate| {
        let source = |source: &tablekeep_core::CandidateSource| match source.name.as_str() {
            "" => "a conversation".to_owned(),
            name => name.to_owned(),
        };
        let sources: Vec<_> = sources.iter().map(source).collect();
        let clash = clash.as_ref().map(|clash| clash.term.clone()).unwrap_or_default();
        [id.to_string(), entry.term.clone(), brief(&entry.definition), sources.join(", "), clash]
    };
    aligned(["ID", "TERM", "DEFINITION", "SOURCE", "CLASHES WITH"], candidates.iter().map(cells))
}
