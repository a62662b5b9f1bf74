//! Ollama's own API. genai's adapter for it can ask for neither a context size nor a schema.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use genai::chat::{ContentPart, MessageContent, StopReason, ToolCall};
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::failure::Failure;
use super::listener::{Listener, MOST_REPLY_BYTES};
use super::refusal::Refusal;
use super::ways::Format;
use super::{Client, wire};
use crate::{Message, Provider, Reply, Request, Usage};

/// Ollama loads the model again for each new size, so sizes start with room to spare and then double.
const FIRST_CONTEXT: u64 = 8192;
const FIRST_CONTEXT_WITH_TOOLS: u64 = 16384;
/// A context takes memory, so past this old tool results are left out before it grows.
const MODEST_CONTEXT: u64 = 32768;
const CONTEXT_IF_UNKNOWN: u64 = 131_072;
const ROOM_FOR_REPLY: u64 = 2048;

#[derive(Default)]
pub(super) struct Ollama {
    context: OnceCell<Context>,
    /// The largest context asked for so far.
    asked: AtomicU64,
}

#[derive(Clone, Copy)]
pub(super) struct Context {
    /// What the model was trained for.
    most: u64,
    /// What its Modelfile sets, or 0.
    chosen: u64,
}

impl Context {
    /// In estimated tokens, which may be a fifth too few.
    pub fn room(self) -> u64 {
        self.chosen.max(MODEST_CONTEXT).min(self.most).saturating_sub(ROOM_FOR_REPLY) * 4 / 5
    }

    fn needed_for(self, request: &Request) -> u64 {
        let first = if request.tools.is_empty() { FIRST_CONTEXT } else { FIRST_CONTEXT_WITH_TOOLS };
        let needed = request.estimated_tokens() * 5 / 4 + ROOM_FOR_REPLY;
        let size = if needed <= self.chosen { self.chosen } else { needed.next_power_of_two().max(first) };
        size.min(self.most)
    }
}

impl Client {
    async fn post_to_ollama(&self, route: &str, body: &Value) -> Result<reqwest::Response, Failure> {
        let mut url = self.base.clone();
        url.set_path(&format!("{}api/{route}", Provider::Ollama.folder(self.base.path())));
        let mut request = self.http.post(url).json(body);
        if let Some(key) = &self.key {
            request = request.bearer_auth(key.expose_secret());
        }
        let response = self.in_time(request.send()).await??;
        if response.status().is_success() {
            return Ok(response);
        }
        let (status, headers) = (response.status(), response.headers().clone());
        Err(Failure::of_status(status, &self.in_time(response.text()).await??, &headers))
    }

    pub(super) async fn ollama_context(&self) -> Result<Context, Failure> {
        let show = || async {
            let response = self.post_to_ollama("show", &json!({ "model": self.name })).await?;
            let shown: Value = self.in_time(response.json()).await??;
            let info = &shown["model_info"];
            let family = info["general.architecture"].as_str().unwrap_or_default();
            let mut parameters = shown["parameters"].as_str().unwrap_or_default().lines();
            let chosen = parameters.find_map(|line| line.strip_prefix("num_ctx")?.trim().parse().ok());
            let most = info[format!("{family}.context_length")].as_u64().filter(|most| *most > 0);
            Ok(Context { most: most.unwrap_or(CONTEXT_IF_UNKNOWN), chosen: chosen.unwrap_or(0) })
        };
        self.ollama.context.get_or_try_init(show).await.copied()
    }

    pub(super) async fn ask_ollama(
        &self,
        request: &Request,
        format: Format,
        listener: &mut Listener<'_>,
    ) -> Result<Reply, Failure> {
        let context = self.ollama_context().await?;
        let mut body = body(&self.name, request, format, listener.is_listening());
        let mut size = context.needed_for(request);
        loop {
            size = size.max(self.ollama.asked.fetch_max(size, Relaxed));
            body["options"] = json!({ "num_ctx": size });
            match self.post_to_ollama("chat", &body).await {
                Err(failure) if failure.is(Refusal::TooLong) && size < context.most => {
                    size = context.most.min(size * 2);
                }
                response => return self.read_ollama(response?, listener).await,
            }
        }
    }

    /// A stream is a line of JSON for each piece, and a whole reply is one such line.
    async fn read_ollama(
        &self,
        mut response: reqwest::Response,
        listener: &mut Listener<'_>,
    ) -> Result<Reply, Failure> {
        let (mut unread, mut pieces) = (Vec::new(), Pieces::default());
        loop {
            unread.extend(self.in_time(response.chunk()).await??.ok_or(Failure::Dropped)?);
            let mut values = serde_json::Deserializer::from_slice(&unread).into_iter::<Value>();
            for piece in values.by_ref() {
                let piece = match piece {
                    Ok(piece) if !piece["error"].is_null() => return Err(Failure::reported(&piece)),
                    Ok(piece) if piece["done"].is_boolean() => piece,
                    Err(error) if error.is_eof() => break,
                    _ => return Err(Failure::OtherProtocol),
                };
                pieces.add(&piece["message"]);
                if piece["done"] == true {
                    let count = |name: &str| piece[name].as_u64().unwrap_or(0);
                    let usage = Usage { input: count("prompt_eval_count"), output: count("eval_count") };
                    let stop = piece["done_reason"].as_str().map(|reason| reason.to_owned().into());
                    return Ok(pieces.into_reply(usage, stop));
                }
            }
            let read = values.byte_offset();
            unread.drain(..read);
            if unread.len() + pieces.text.len() + pieces.thinking.len() > MOST_REPLY_BYTES {
                return Ok(pieces.into_reply(Usage::default(), Some(StopReason::MaxTokens(String::new()))));
            }
            listener.hear(&pieces.text);
        }
    }
}

#[derive(Default)]
struct Pieces {
    text: String,
    thinking: String,
    calls: Vec<ToolCall>,
}

impl Pieces {
    fn add(&mut self, message: &Value) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        self.text += &text(&message["content"]);
        self.thinking += &text(&message["thinking"]);
        for call in message["tool_calls"].as_array().into_iter().flatten() {
            self.calls.push(ToolCall {
                call_id: format!("call_{}", self.calls.len()),
                fn_name: text(&call["function"]["name"]),
                fn_arguments: call["function"]["arguments"].clone(),
                thought_signatures: None,
            });
        }
    }

    fn into_reply(self, usage: Usage, stop: Option<StopReason>) -> Reply {
        let mut content = MessageContent::from_text(self.text);
        content
            .extend(Some(self.thinking).filter(|text| !text.is_empty()).map(ContentPart::ReasoningContent));
        content.extend(self.calls.into_iter().map(ContentPart::ToolCall));
        wire::reply(content, usage, stop)
    }
}

fn body(name: &str, request: &Request, format: Format, stream: bool) -> Value {
    let mut messages = vec![json!({ "role": "system", "content": request.system })];
    let mut round: &[crate::ToolCall] = &[];
    for message in &request.messages {
        messages.push(match message {
            Message::User { text } => json!({ "role": "user", "content": text }),
            Message::Assistant { text, tool_calls, original } => {
                round = tool_calls;
                let said = wire::said(text, tool_calls, original);
                let thinking = said.joined_reasoning_content();
                let calls = said.into_tool_calls().into_iter();
                let calls = calls.map(|call| json!({ "function": { "name": call.fn_name, "arguments": call.fn_arguments } }));
                json!({ "role": "assistant", "content": text, "thinking": thinking, "tool_calls": calls.collect::<Value>() })
            }
            Message::ToolResult { call_id, text } => {
                let tool = round.iter().find(|call| call.id == *call_id).map(|call| &call.name);
                json!({ "role": "tool", "tool_name": tool, "content": text })
            }
        });
    }
    let tools: Value =
        request.tools.iter().map(|tool| json!({ "type": "function", "function": tool })).collect();
    let format = request.schema.as_ref().and_then(|schema| match format {
        Format::Schema => Some(schema.clone()),
        Format::AnyJson => Some("json".into()),
        Format::PromptOnly => None,
    });
    // Without the last two, Ollama makes room by dropping the oldest text, and does not say so.
    json!({
        "model": name, "messages": messages, "tools": tools, "format": format, "stream": stream,
        "truncate": false, "shift": false,
    })
}
