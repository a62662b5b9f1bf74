use clap::Args;
use tablekeep_core::Result;
use tablekeep_domain::counted;

use super::PasswordFlags;
use crate::{Context, Exit};

/// Publish a role's cards and the glossary; later changes go out automatically
#[derive(Args)]
pub(crate) struct Publish {
    /// The role whose tables are published, or /server for what `tablekeep serve` follows
    #[arg(long)]
    role: String,
    /// A file, or the postgres:// URL of the team's database
    #[arg(long, value_name = "FILE | URL")]
    to: String,
    /// Overwrite what another workspace or program put there
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    password: PasswordFlags,
}

impl Publish {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let administrator = session.administrator()?;
        let publishing = administrator.publish(&self.role, &self.to, self.password.read()?, self.replace);
        let published = out.busy("Publishing", publishing).await?;
        if published.tables == 0 {
            out.warn("This role has no usable card. Check its patterns, and analyze its tables.");
        }
        out.show(&published, || {
            format!(
                "Published {} for {} to {}.",
                counted(published.tables, "table"),
                published.role,
                published.to
            )
        })
    }
}
