use clap::Args;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tablekeep_core::{Error, McpHost, Result};

use super::until_interrupted;
use crate::commands::model::by_name;
use crate::mcp::{Caller, Calls, Tools};
use crate::{Context, Exit};

/// Serve the model's tools over MCP, on standard input and output
#[derive(Args)]
pub(crate) struct Mcp {
    /// Give only what this role may get
    #[arg(long)]
    role: Option<String>,
    /// Print the configuration for a host instead: claude-desktop, claude-code, cursor, vs-code or codex
    #[arg(long, value_name = "HOST", value_parser = by_name::<McpHost>)]
    config: Option<McpHost>,
}

impl Mcp {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let session = session.acting_as(self.role.as_deref())?;
        if let Some(host) = self.config {
            let configuration = session.mcp_configuration(host)?;
            out.note(&format!("Add this to {}.", configuration.file));
            configuration.note.iter().for_each(|note| out.note(note));
            return out.show(&configuration, || configuration.text.clone());
        }
        session.own_role()?;
        let calls = Calls::default();
        let tools = Tools { caller: Caller::Local(session.clone()), calls: calls.clone() };
        // A host starts its servers well before the first question, which reports any failure itself.
        std::thread::spawn(move || session.prepare_tools());
        until_interrupted(async |cancel| {
            let ended = match tools.serve_with_ct(rmcp::transport::stdio(), cancel.clone()).await {
                Ok(running) => running.waiting().await.map(drop).map_err(Error::internal),
                Err(ServerInitializeError::ConnectionClosed(_) | ServerInitializeError::Cancelled) => Ok(()),
                Err(error) => Err(Error::invalid(format!("The MCP session could not start: {error}."))
                    .remedy("Let an MCP host run this command. Settings shows the configuration.")),
            };
            cancel.cancel();
            calls.close().await;
            ended.map(|()| Exit::Done)
        })
        .await
    }
}
