use clap::Args;
use tablekeep_core::{AuditRow, Result};

use crate::terminal::{aligned, local_time, or_if_empty};
use crate::{Context, Exit};

/// Show every change to the organization's glossary, newest first
#[derive(Args)]
pub(crate) struct Audit {}

impl Audit {
    pub(super) async fn run(self, Context { app, out }: &Context) -> Result<Exit> {
        let rows = app.audit()?;
        let cells = |row: &AuditRow| {
            let action = format!("{:?}", row.action).to_lowercase();
            [
                local_time(row.at),
                row.actor.clone(),
                action,
                row.subject.clone(),
                row.via.clone().unwrap_or_default(),
            ]
        };
        out.show(&rows, || {
            or_if_empty(&rows, "No changes yet.", || {
                aligned(["WHEN", "WHO", "ACTION", "TERM", "BY WAY OF"], rows.iter().map(cells))
            })
        })
    }
}
