//! What a model can ask for: in a turn, on the command line and over MCP.

mod card;
mod definitions;
mod hosts;
mod listing;
mod notes;
mod search;
mod served;
mod sql;
mod stand_ins;
mod trace;
mod trial;
mod verified;

use serde_json::Value;
use tablekeep_domain::{Error, Result, UsableTable};
use tablekeep_model::{ToolCall, ToolDefinition};
use tokio_util::sync::CancellationToken;

pub use self::card::{ToolCard, ToolColumn};
pub use self::definitions::ToolSpec;
pub use self::hosts::{McpConfiguration, McpHost};
pub use self::listing::mcp_instructions;
pub(crate) use self::listing::{HOW_TO_ANSWER, engine_and_zone};
pub(crate) use self::notes::NOTE_CHARS;
pub(crate) use self::search::SearchIndexes;
pub use self::search::{DEFAULT_SEARCH_LIMIT, FoundTable, OtherSchemas, ToolSearch};
pub use self::served::{ToolReply, queries_a_source, served_tools};
pub(crate) use self::sql::result_text;
pub use self::sql::{Rows, SqlRequest, SqlResult};
pub(crate) use self::stand_ins::{NAME_LOST, NameSource, Naming, StandIns, stand_ins_in, with_replaced};
pub use self::trace::{QueryRun, StaleCard};
pub(crate) use self::trace::{Stamp, Stamps, Trace};
pub use self::trial::FormulaTrial;
pub(crate) use self::verified::QuestionIndexes;
pub use self::verified::{ChangedLiteral, Example, MatchKind, VerifiedMatch, examples_block};
use crate::Session;
use crate::reach::Reach;
use crate::{Entry, TableRef};
use tablekeep_domain::Note;

operations! { session;
    try_formula(entry: Entry) -> FormulaTrial = session.try_formula(&entry).await;
    put_note(connection: String, table: TableRef, id: Option<String>, text: String) -> Note =
        session.put_note(&connection, &table, id.as_deref(), &text);
    remove_note(connection: String, table: TableRef, id: String) -> () = session.remove_note(&connection, &table, &id);
    mcp_configuration(host: McpHost, role: Option<String>) -> McpConfiguration =
        session.acting_as(role.as_deref())?.mcp_configuration(host);
}

/// What a tool runs with.
pub(crate) struct Caller<'a> {
    pub(crate) session: &'a Session,
    /// May be left out where the role reaches only one.
    pub(crate) connection: Option<&'a str>,
    /// The person's own words, where the product has them.
    pub(crate) said: Option<&'a str>,
    pub(crate) cancel: &'a CancellationToken,
}

impl Caller<'_> {
    pub(crate) async fn run(&self, call: &ToolCall, trace: &mut Trace) -> Result<String> {
        let reply = self.run_uncounted(call, trace).await;
        self.session.count_call(self.said.is_some(), std::mem::take(&mut trace.used));
        reply
    }
}

/// The tools of a turn, whose connection is given.
pub(crate) fn turn_tools() -> Vec<ToolDefinition> {
    definitions::specs().into_iter().map(|spec| spec.definition).collect()
}

/// The same tools for an MCP host, which also says which connection it means.
pub fn mcp_tools() -> Vec<ToolSpec> {
    let mut specs = definitions::specs();
    for spec in &mut specs {
        if let Some(rules) = hosts::rules_for(&spec.definition.name) {
            spec.definition.description += &format!(" {rules}");
        }
        spec.definition.parameters["properties"]["connection"] = serde_json::json!({
            "type": "string",
            "description": "The connection's name. It may be left out when there is only one.",
        });
    }
    specs
}

impl Session {
    /// Runs one of [`mcp_tools`]. An error is worded for the model too.
    pub async fn call_tool(
        &self,
        name: &str,
        arguments: Value,
        cancel: &CancellationToken,
    ) -> Result<String> {
        let call = ToolCall { id: String::new(), name: name.to_owned(), arguments };
        let connection = match &call.arguments["connection"] {
            Value::Null => None,
            Value::String(name) => Some(name.as_str()).filter(|name| !name.is_empty()),
            _ => return Err(Error::invalid("The argument \"connection\" must be a name.")),
        };
        let session = &self.with_allowed_names();
        Caller { session, connection, said: None, cancel }.run(&call, &mut Trace::default()).await
    }
}

/// Cards quote the names that SQL has to quote, and models pass them back that way.
fn resolve_as_written<'a>(reach: &'a Reach, written: &str) -> Result<&'a UsableTable> {
    reach
        .resolve(written)
        .or_else(|error| reach.resolve(&written.trim().replace(['"', '`'], "")).or(Err(error)))
}

/// A name or a summary from a database cannot start a line of its own.
fn one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ")
}
