use clap::Args;
use tablekeep_core::{AuditRow, Result};
use tablekeep_domain::FlagChange;

use crate::terminal::{aligned, local_time, or_if_empty};
use crate::{Context, Exit};

/// Show every change to the organization's glossary, to column flags, to joins and to people, newest first
#[derive(Args)]
pub(crate) struct Audit {}

impl Audit {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let rows = session.administrator()?.audit()?;
        let cells = |row: &AuditRow| {
            let action =
                row.flags.as_ref().map_or_else(|| format!("{:?}", row.action).to_lowercase(), flagged);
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
                aligned(["WHEN", "WHO", "ACTION", "SUBJECT", "BY WAY OF"], rows.iter().map(cells))
            })
        })
    }
}

/// In the words of `tablekeep edit`.
fn flagged(FlagChange { before, after }: &FlagChange) -> String {
    let word = |flag: Option<bool>| flag.map_or("auto", |is| if is { "yes" } else { "no" });
    let flags = [
        ("personal", before.personal, after.personal),
        ("code", before.code, after.code),
        ("marks-rows", before.marks_rows, after.marks_rows),
    ];
    let changed = flags.into_iter().filter(|(_, before, after)| before != after);
    changed
        .map(|(flag, before, after)| format!("{flag} {} → {}", word(before), word(after)))
        .collect::<Vec<_>>()
        .join(", ")
}
