use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use tablekeep_core::{Owner, Result};

use crate::terminal::{Output, confirm};
use crate::{Context, Exit};

/// Copy the workspace, without its secrets, into one file; safe while it is in use
#[derive(Args)]
pub(crate) struct Backup {
    file: PathBuf,
}

/// Replace all that the workspace holds with a backup
#[derive(Args)]
pub(crate) struct Restore {
    file: PathBuf,
    /// Do not ask
    #[arg(long)]
    yes: bool,
}

impl Backup {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        session.backup(&self.file)?;
        out.show(&json!({ "file": self.file }), || format!("Wrote {}.", self.file.display()))
    }
}

impl Restore {
    pub(super) fn run(self, home: Option<PathBuf>, out: Output) -> Result<Exit> {
        let home = Owner::locate_home(home)?;
        if !self.yes && home.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
            confirm(&format!(
                "This replaces every card, glossary entry and conversation in {}.",
                home.display()
            ))?;
        }
        tablekeep_core::restore(&home, &self.file)?;
        let locked_out = Owner::open_default(Some(home.clone()))?.people_locked_out()?;
        if !locked_out.is_empty() {
            out.warn(&format!(
                "These people cannot call the server until they get a new token or role: {}. See `tablekeep person`.",
                tablekeep_domain::listed(&locked_out, 10)
            ));
        }
        out.show(&json!({ "home": home }), || {
            format!("Restored {} into {}.", self.file.display(), home.display())
        })
    }
}
