use clap::Args;
use serde_json::json;
use tablekeep_core::{RecentNote, Result};

use crate::terminal::{aligned, local_time, or_if_empty};
use crate::{Context, Exit};

/// List the latest notes on all cards; delete a false one, or make a true one a description
#[derive(Args)]
pub(crate) struct Notes {
    /// Delete this note
    #[arg(long, value_name = "ID", conflicts_with_all = ["describe", "column", "text"])]
    delete: Option<String>,
    /// Add this note to its table's description, and remove it
    #[arg(long, value_name = "ID")]
    describe: Option<String>,
    /// To this column's description instead
    #[arg(long, requires = "describe")]
    column: Option<String>,
    /// In these words instead
    #[arg(long, requires = "describe")]
    text: Option<String>,
}

impl Notes {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let administrator = session.administrator()?;
        if let Some(id) = self.delete {
            administrator.delete_note(&id)?;
            return out.show(&json!({ "deleted": id }), || "Deleted the note.".to_owned());
        }
        if let Some(id) = self.describe {
            administrator.describe_with_note(&id, self.column.as_deref(), self.text.as_deref()).await?;
            return out.show(&json!({ "described": id }), || "Made the note a description.".to_owned());
        }
        let notes = administrator.recent_notes()?;
        let rows = notes.iter().cloned().map(|RecentNote { connection, name, note, .. }| {
            [note.id, local_time(note.at), note.author, format!("{connection}/{name}"), note.text]
        });
        out.show(&notes, || {
            or_if_empty(&notes, "No card has a note.", || aligned(["ID", "AT", "BY", "TABLE", "NOTE"], rows))
        })
    }
}
