//! Requests and replies in genai's terms.

use genai::adapter::AdapterKind;
use genai::chat::{
    CacheControl, ChatMessage, ChatOptions, ChatRequest, ChatRole, ContentPart, JsonSpec, MessageContent,
    StopReason, Tool, ToolResponse,
};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget};
use secrecy::ExposeSecret;
use serde_json::{Value, json};

use super::Client;
use crate::{Message, Provider, Reply, Request, ToolCall, Usage};

/// Anthropic requires a limit. Others get none unasked, because vLLM refuses one that its context cannot hold.
const ANTHROPIC_OUTPUT_TOKENS: u32 = 8192;

impl Client {
    pub(super) fn target(&self) -> ServiceTarget {
        let key = self.key.as_ref().map(ExposeSecret::expose_secret);
        let (adapter, headers) = match self.provider {
            Provider::Openai => {
                (AdapterKind::OpenAI, vec![("authorization", key.map(|key| format!("Bearer {key}")))])
            }
            Provider::Anthropic => (
                AdapterKind::Anthropic,
                vec![("x-api-key", key.map(str::to_owned)), ("anthropic-version", Some("2023-06-01".into()))],
            ),
        };
        let headers: Vec<_> = headers.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        ServiceTarget {
            endpoint: Endpoint::from_owned(self.endpoint.to_string()),
            auth: AuthData::RequestOverride { url: self.endpoint.to_string(), headers: headers.into() },
            // genai would read the end of "qwen-max" as a reasoning effort. The real name goes in the options.
            model: ModelIden::new(adapter, format!("{}-", self.name)),
        }
    }

    pub(super) fn options(&self, request: &Request) -> ChatOptions {
        let mut options = ChatOptions::default().with_extra_body(json!({ "model": self.name }));
        let mut schema = request.schema.clone();
        options.max_tokens = request.max_output_tokens;
        // For OpenAI this sends nothing, and keeps genai from turning the automatic cache off.
        options.cache_control = Some(CacheControl::Ephemeral5m);
        if self.provider == Provider::Anthropic {
            options.max_tokens.get_or_insert(ANTHROPIC_OUTPUT_TOKENS);
            schema.iter_mut().for_each(remove_bounds);
        }
        options.response_format = schema.map(|schema| JsonSpec::new("reply", schema).into());
        options
    }
}

/// Anthropic refuses a schema that has them.
fn remove_bounds(schema: &mut Value) {
    const BOUNDS: [&str; 6] = ["minLength", "maxLength", "minItems", "maxItems", "minimum", "maximum"];
    match schema {
        Value::Object(fields) => {
            fields.retain(|name, value| !(value.is_number() && BOUNDS.contains(&name.as_str())));
            fields.values_mut().for_each(remove_bounds);
        }
        Value::Array(items) => items.iter_mut().for_each(remove_bounds),
        _ => {}
    }
}

pub(super) fn chat(request: &Request) -> ChatRequest {
    let system = Some(request.system.clone()).filter(|system| !system.is_empty());
    let mut chat = ChatRequest { system, ..ChatRequest::default() };
    for message in &request.messages {
        match message {
            Message::User { text } => chat.messages.push(ChatMessage::user(text)),
            Message::Assistant { text, tool_calls } => {
                let text = (!text.trim().is_empty()).then(|| ContentPart::Text(text.clone()));
                let content: MessageContent =
                    text.into_iter().chain(tool_calls.iter().map(past_call)).collect();
                if !content.is_empty() {
                    chat.messages.push(ChatMessage::assistant(content));
                }
            }
            Message::ToolResult { call_id, text } => {
                let result = ToolResponse::new(call_id, text);
                match chat.messages.last_mut() {
                    // Anthropic wants the results of one round in one message.
                    Some(last) if matches!(last.role, ChatRole::Tool) => last.content.push(result),
                    _ => chat.messages.push(result.into()),
                }
            }
        }
    }
    let tools = request.tools.iter().map(|tool| {
        Tool::new(tool.name.clone()).with_description(&tool.description).with_schema(tool.parameters.clone())
    });
    chat.tools = (!request.tools.is_empty()).then(|| tools.collect());
    chat
}

fn past_call(call: &ToolCall) -> ContentPart {
    ContentPart::ToolCall(genai::chat::ToolCall {
        call_id: call.id.clone(),
        fn_name: call.name.clone(),
        // Servers refuse a conversation that holds malformed arguments.
        fn_arguments: if call.arguments.is_object() { call.arguments.clone() } else { json!({}) },
        thought_signatures: None,
    })
}

pub(super) fn reply(content: MessageContent, stop: Option<StopReason>, usage: &genai::chat::Usage) -> Reply {
    let count = |tokens: Option<i32>| tokens.and_then(|tokens| tokens.try_into().ok()).unwrap_or(0);
    let text = content.texts().concat();
    let calls = content.into_tool_calls().into_iter();
    Reply {
        text,
        tool_calls: calls.map(|call| tool_call(call.call_id, call.fn_name, call.fn_arguments)).collect(),
        usage: Usage { input: count(usage.prompt_tokens), output: count(usage.completion_tokens) },
        cut_off: matches!(stop, Some(StopReason::MaxTokens(_) | StopReason::ContentFilter(_))),
    }
}

/// Reads a whole OpenAI reply that genai gave up on because of one malformed tool call.
pub(super) fn salvage(body: &Value) -> Option<Reply> {
    let choice = &body["choices"][0];
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let count = |name: &str| body["usage"][name].as_u64().unwrap_or(0);
    let calls = choice["message"]["tool_calls"].as_array()?.iter().enumerate().map(|(index, call)| {
        let id = call["id"].as_str().map_or_else(|| format!("call_{index}"), str::to_owned);
        tool_call(id, text(&call["function"]["name"]), call["function"]["arguments"].clone())
    });
    Some(Reply {
        text: text(&choice["message"]["content"]),
        tool_calls: calls.collect(),
        usage: Usage { input: count("prompt_tokens"), output: count("completion_tokens") },
        cut_off: choice["finish_reason"] == "length",
    })
}

fn tool_call(id: String, name: String, arguments: Value) -> ToolCall {
    let arguments = match arguments {
        Value::Null => json!({}),
        Value::String(text) if text.trim().is_empty() => json!({}),
        Value::String(text) => serde_json::from_str(&text).unwrap_or(Value::String(text)),
        parsed => parsed,
    };
    ToolCall { id, name, arguments }
}
