//! Asking a person through their host, by MCP's elicitation. No argument of a tool can stand for the answer.

use std::collections::VecDeque;
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::RoleServer;
use rmcp::model::{CallToolRequestParams, ElicitRequest, InputRequest, InputRequiredResult, ServerRequest};
use rmcp::service::{PeerRequestOptions, RequestContext};
use serde_json::{Value, json};
use tablekeep_core::{Approval, Error, Result};

const PATIENCE: Duration = Duration::from_secs(600);
const MOST_OPEN: usize = 16;
const FIELD: &str = "approve";
pub(super) const NO_ANSWER: &str =
    "The user did not answer, so their glossary is as it was. Propose it again to ask again.";
const CANNOT_ASK: &str = "This host cannot ask the user for approval, so their glossary is as it was. Tell them to state \
    the term again in a host that supports MCP's elicitation.";

pub(super) enum Asked {
    Answered(Approval, bool),
    /// The host asks, then repeats the call with the answer.
    Later(InputRequiredResult),
    Unanswered(&'static str),
}

/// One person's open questions, each under the random handle that their host was given.
#[derive(Default)]
pub(crate) struct Asking(Mutex<VecDeque<(String, Approval)>>);

/// The field has no default, since some hosts accept a form that needs nothing by themselves.
fn form(approval: &Approval) -> Result<ElicitRequest> {
    let schema = json!({
        "type": "object",
        "properties": { FIELD: { "type": "boolean", "title": "Yes, change my glossary" } },
        "required": [FIELD],
    });
    let params = json!({ "mode": "form", "message": approval.question, "requestedSchema": schema });
    serde_json::from_value(params).map(ElicitRequest::new).map_err(Error::internal)
}

fn read(approval: Approval, answer: &Value) -> Asked {
    match (answer["action"].as_str(), answer["content"][FIELD].as_bool()) {
        (Some("accept"), Some(is_approved)) => Asked::Answered(approval, is_approved),
        (Some("decline"), _) => Asked::Answered(approval, false),
        _ => Asked::Unanswered(NO_ANSWER),
    }
}

impl Asking {
    pub(super) async fn ask(
        &self,
        approval: Approval,
        context: &RequestContext<RoleServer>,
    ) -> Result<Asked> {
        let capability = context.client_capabilities().and_then(|all| all.elicitation);
        if !capability.is_some_and(|elicitation| elicitation.supports_form()) {
            return Ok(Asked::Unanswered(CANNOT_ASK));
        }
        let form = form(&approval)?;
        // The protocol's versions without a handshake have no requests from the server either.
        if context.protocol_version().is_some_and(|version| !version.has_initialize()) {
            let handle = uuid::Uuid::new_v4().to_string();
            let mut open = self.0.lock();
            open.truncate(MOST_OPEN - 1);
            open.push_front((handle.clone(), approval));
            let requests = [(FIELD.to_owned(), InputRequest::Elicitation(form))];
            return Ok(Asked::Later(InputRequiredResult::new(Some(requests.into()), Some(handle))));
        }
        let mut options = PeerRequestOptions::no_options();
        options.timeout = Some(PATIENCE);
        let answer = async {
            let sent =
                context.peer.send_request_with_option(ServerRequest::ElicitRequest(form), options).await;
            serde_json::to_value(sent.ok()?.await_response().await.ok()?).ok()
        };
        Ok(read(approval, &context.ct.run_until_cancelled(answer).await.flatten().unwrap_or_default()))
    }

    /// `None` unless the call is repeated after [`Asked::Later`].
    pub(super) fn answer_in(&self, request: &CallToolRequestParams) -> Option<Asked> {
        let handle = request.request_state.as_ref()?;
        let mut open = self.0.lock();
        let place = open.iter().position(|(known, _)| known == handle)?;
        let answer = request.input_responses.as_ref().and_then(|answers| answers.get(FIELD));
        Some(read(open.remove(place)?.1, answer.unwrap_or(&Value::Null)))
    }
}
