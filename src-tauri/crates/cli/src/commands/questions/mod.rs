mod ask;
mod conversations;
mod mcp;
mod notes;
mod tool;
mod verified;

pub(super) use self::tool::result_grid;

use clap::Args;
use tablekeep_core::{CancellationToken, Result, Session};

use crate::terminal::Interrupts;

subcommands! { Commands;
    Ask(ask::Ask),
    #[command(subcommand)]
    Conversations(conversations::Conversations),
    #[command(subcommand)]
    Notes(notes::Notes),
    #[command(subcommand)]
    Tool(tool::Tool),
    #[command(subcommand)]
    Verified(verified::Verified),
    Mcp(mcp::Mcp),
}

#[derive(Args)]
pub(crate) struct Asker {
    /// The connection
    name: String,
    /// Give only what this role may get
    #[arg(long)]
    role: Option<String>,
}

impl Asker {
    fn within(&self, session: &Session) -> Result<Session> {
        session.acting_as(self.role.as_deref())
    }
}

/// Ctrl-C cancels the work and waits for it, so that its query ends on the server too.
async fn until_interrupted<T>(work: impl AsyncFnOnce(&CancellationToken) -> Result<T>) -> Result<T> {
    let mut interrupts = Interrupts::listen()?;
    let cancel = CancellationToken::new();
    let mut work = std::pin::pin!(work(&cancel));
    tokio::select! {
        result = &mut work => return result,
        () = interrupts.next() => cancel.cancel(),
    }
    work.await
}
