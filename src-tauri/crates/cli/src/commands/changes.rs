use clap::Args;
use tablekeep_core::{HistoryRow, Result};

use crate::terminal::{aligned, change_details, local_time, or_if_empty};
use crate::{Context, Exit};

/// Show a connection's history, newest first; works offline
#[derive(Args)]
pub(crate) struct Changes {
    name: String,
    /// Only this many entries
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Also show how views, labels and comments changed
    #[arg(long)]
    diff: bool,
}

impl Changes {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let mut history = session.history(&self.name)?;
        history.truncate(self.limit.unwrap_or(usize::MAX));
        let cells = |entry: &HistoryRow| {
            let summary = [entry.note.clone(), entry.change_summary.clone()]
                .into_iter()
                .flatten()
                .chain(super::tables::affected(&entry.affected_terms));
            let summary = summary.collect::<Vec<_>>().join("; ");
            [local_time(entry.at), entry.name.to_string(), entry.state.label().to_owned(), summary]
        };
        out.show(&history, || {
            or_if_empty(&history, "No history yet.", || {
                let list = aligned(["WHEN", "TABLE", "STATE", "CHANGE"], history.iter().map(cells));
                let details = history.iter().filter(|_| self.diff).filter_map(|entry| {
                    Some(format!(
                        "{}  {}",
                        local_time(entry.at),
                        change_details(&entry.name, &entry.changes)?
                    ))
                });
                [list].into_iter().chain(details).collect::<Vec<_>>().join("\n\n")
            })
        })
    }
}
