//! What the tools do differently for a caller of the team's server.

use serde_json::Value;
use tablekeep_domain::{Error, ErrorCode, Result};
use tokio_util::sync::CancellationToken;

use super::{ToolSpec, mcp_tools};
use crate::{Approval, Session};

const PROPOSE: &str = "propose_term";

pub enum ToolReply {
    Text(String),
    /// The host asks its user, and the answer goes to [`Session::settle`].
    Ask(Approval),
}

/// The tools of [`mcp_tools`], with the way to take a term back.
pub fn served_tools() -> Vec<ToolSpec> {
    let mut specs = mcp_tools();
    for spec in specs.iter_mut().filter(|spec| spec.definition.name == PROPOSE) {
        spec.definition.description += " The host asks them at once. To change one of their own terms, propose \
            it again. To remove one, propose it with an empty definition.";
    }
    specs
}

/// Whether a call may hold one of a source's few connections.
pub fn queries_a_source(tool: &str) -> bool {
    matches!(tool, "run_sql" | "find_values")
}

impl Session {
    /// As [`Session::call_tool`], except that a served person is asked about what was proposed for their glossary.
    pub async fn reply_to(
        &self,
        name: &str,
        arguments: Value,
        cancel: &CancellationToken,
    ) -> Result<ToolReply> {
        let proposed = arguments["term"].as_str().filter(|_| name == PROPOSE && self.person.is_some());
        let Some(term) = proposed.map(str::to_owned) else {
            return self.call_tool(name, arguments, cancel).await.map(ToolReply::Text);
        };
        if arguments["definition"].as_str().is_some_and(|text| text.trim().is_empty()) {
            return self.removal_of(&term).map(ToolReply::Ask);
        }
        if self.organization.read(|db| db.term_spelled(&term))?.is_some() {
            let message =
                "The organization's glossary defines that term, and a person's own entry would never load.";
            return Err(Error::new(ErrorCode::Conflict, message).remedy("Propose it under another name."));
        }
        let text = self.call_tool(name, arguments, cancel).await?;
        Ok(self.approval_of(&term)?.map_or(ToolReply::Text(text), ToolReply::Ask))
    }
}
