//! One request through genai's adapter for the protocol.

use std::sync::Arc;

use futures::StreamExt;
use genai::adapter::AdapterKind;
use genai::chat::{
    CacheControl, ChatOptions, ChatResponseFormat, ChatStreamEvent, ContentPart, FnSink, FrameCtx, JsonSpec,
    MessageContent, RawFrameRef, ReasoningEffort, StopReason,
};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget};
use parking_lot::Mutex;
use secrecy::ExposeSecret;
use serde_json::{Map, Value, json};

use super::extras::Extras;
use super::failure::Failure;
use super::listener::{Listener, MOST_REPLY_BYTES};
use super::ways::{Format, Ways};
use super::{Client, wire};
use crate::{Protocol, Provider, Reply, Request, Usage};

/// Anthropic's protocol requires a limit. genai knows those of Anthropic's own models, and other servers refuse
/// one that their context cannot hold.
const OUTPUT_TOKENS_ELSEWHERE: u32 = 8192;

/// What genai made of a reply.
#[derive(Default)]
struct Parsed {
    content: MessageContent,
    reasoning: Option<String>,
    stop: Option<StopReason>,
    usage: genai::chat::Usage,
}

impl Client {
    fn adapter(&self, protocol: Protocol) -> (AdapterKind, AuthData) {
        let key = self.key.as_ref().map(|key| AuthData::from_single(key.expose_secret()));
        let blank = || AuthData::from_single("");
        match protocol {
            // The one adapter for Chat Completions that needs no key and adds nothing for OpenAI's own models.
            Protocol::ChatCompletions => (AdapterKind::Omlx, key.unwrap_or(AuthData::None)),
            Protocol::Responses => (AdapterKind::OpenAIResp, key.unwrap_or_else(blank)),
            Protocol::Anthropic => (AdapterKind::Anthropic, key.unwrap_or_else(blank)),
            Protocol::Gemini => (AdapterKind::Gemini, key.unwrap_or_else(blank)),
            Protocol::Ollama if key.is_some() => (AdapterKind::OllamaCloud, key.unwrap_or_else(blank)),
            Protocol::Ollama => (AdapterKind::Ollama, AuthData::None),
        }
    }

    fn target(&self, protocol: Protocol) -> ServiceTarget {
        let (adapter, auth) = self.adapter(protocol);
        let name = match protocol {
            Protocol::Gemini => self.name.trim_start_matches("models/"),
            _ => &self.name,
        };
        let endpoint = match self.base.query() {
            // This adapter appends its route to the text. After a `#` it is not sent, and the query stays whole.
            Some(_) if protocol == Protocol::Anthropic => {
                format!("{}#", self.base.as_str().replacen('?', "messages?", 1))
            }
            _ => self.base.to_string(),
        };
        // With its namespace given, a name may hold "::" itself, as those of fine-tuned models do.
        let model = ModelIden::new(adapter, format!("{}::{name}", adapter.as_lower_str()));
        ServiceTarget { endpoint: Endpoint::from_owned(endpoint), auth, model }
    }

    pub(super) async fn model_names(&self, protocol: Protocol) -> Result<Vec<String>, Failure> {
        let ((adapter, auth), mut base) = (self.adapter(protocol), self.base.clone());
        base.set_query(None);
        let server = (Endpoint::from_owned(base.to_string()), auth);
        Ok(self.in_time(self.genai.all_model_names(adapter, server)).await??)
    }

    fn options(&self, request: &Request, ways: Ways) -> ChatOptions {
        let (mut options, mut extra) = (ChatOptions::default(), Map::new());
        let mut schema = request.schema.clone();
        let has_tools = !request.tools.is_empty();
        // genai reads the end of "qwen-max" as an effort unless it is given one. These add nothing to a request.
        let mut no_effort = ReasoningEffort::Budget(0);
        match ways.protocol {
            Protocol::ChatCompletions | Protocol::Ollama => {
                options.capture_reasoning_content = Some(true);
                extra.extend(wire::signed_messages(request).map(|messages| ("messages".into(), messages)));
                // Other makers' models cache unasked.
                if has_tools && self.provider == Provider::Openrouter && self.name.starts_with("anthropic/") {
                    extra.insert("cache_control".into(), json!({ "type": "ephemeral" }));
                }
            }
            Protocol::Responses => {
                // This sends nothing, and leaves OpenAI's automatic cache on.
                options.cache_control = Some(CacheControl::Ephemeral5m);
                if has_tools && ways.encrypted_reasoning {
                    options.capture_reasoning_content = Some(true);
                    // genai would ask for summaries too, which only verified organizations may have.
                    extra.insert("reasoning".into(), Value::Null);
                }
            }
            Protocol::Anthropic | Protocol::Gemini => {
                no_effort = ReasoningEffort::Zero;
                schema.iter_mut().for_each(remove_bounds);
                if ways.protocol == Protocol::Anthropic {
                    options.capture_reasoning_content = Some(true);
                    options.max_tokens =
                        (!self.name.starts_with("claude")).then_some(OUTPUT_TOKENS_ELSEWHERE);
                }
            }
        }
        options.reasoning_effort = ReasoningEffort::from_model_name(&self.name).0.map(|_| no_effort);
        options.response_format = schema.and_then(|schema| match ways.format {
            Format::Schema => Some(JsonSpec::new("reply", schema).into()),
            Format::AnyJson => Some(ChatResponseFormat::JsonMode),
            Format::PromptOnly => None,
        });
        options.with_extra_body(extra.into())
    }

    /// The reply, and how many tokens of the prompt the server says that it had cached.
    pub(super) async fn ask_adapter(
        &self,
        request: &Request,
        ways: &mut Ways,
        listener: &mut Listener<'_>,
    ) -> Result<(Reply, u64), Failure> {
        let extras = Arc::new(Mutex::new(Extras::default()));
        let streamed = match listener.is_listening() {
            true => self.streamed(request, *ways, listener, &extras).await.transpose(),
            false => None,
        };
        let parsed = match streamed {
            Some(parsed) => parsed,
            None => self.whole(request, *ways, &extras).await,
        };
        let extras = std::mem::take(&mut *extras.lock());
        if let Some(error) = &extras.error {
            return Err(Failure::reported(error));
        }
        let parsed = match parsed {
            Err(_) if extras.refusal.is_some() => Parsed::default(),
            // Any JSON at all passes for a reply with nothing in it.
            Ok(Parsed { content, reasoning: None, stop: None, usage })
                if content.is_empty() && usage.prompt_tokens.is_none() && extras.refusal.is_none() =>
            {
                return Err(Failure::OtherProtocol);
            }
            parsed => parsed?,
        };
        // Ollama's /v1 cannot be asked for more context, and drops the oldest messages without a word.
        if extras.from_ollama && self.ollama_context().await.is_ok() {
            ways.protocol = Protocol::Ollama;
        }
        let cached = parsed.usage.prompt_tokens_details.as_ref().and_then(|details| details.cached_tokens);
        Ok((reply(parsed, extras), count(cached)))
    }

    async fn whole(&self, request: &Request, ways: Ways, extras: &Mutex<Extras>) -> Result<Parsed, Failure> {
        let options = self.options(request, ways).with_capture_raw_body(true);
        let call =
            self.genai.exec_chat(self.target(ways.protocol), wire::chat(request, ways), Some(&options));
        let response = self.in_time(call).await?;
        let body = match &response {
            Ok(response) => response.captured_raw_body.as_ref(),
            Err(genai::Error::ChatResponseGeneration { response_body, .. }) => Some(&**response_body),
            Err(_) => None,
        };
        body.into_iter().for_each(|body| extras.lock().read(body));
        let response = response?;
        let (content, reasoning) = (response.content, response.reasoning_content);
        Ok(Parsed { content, reasoning, stop: response.stop_reason, usage: response.usage })
    }

    /// Nothing from a server that cannot stream, which answers with no events at all.
    async fn streamed(
        &self,
        request: &Request,
        ways: Ways,
        listener: &mut Listener<'_>,
        extras: &Arc<Mutex<Extras>>,
    ) -> Result<Option<Parsed>, Failure> {
        let extras = extras.clone();
        let sink = FnSink::new(move |_: &FrameCtx, frame: RawFrameRef<'_>| {
            extras.lock().read(&frame.json().unwrap_or_default());
        });
        let options = (self.options(request, ways).with_raw_frame_sink(sink))
            .with_capture_usage(true)
            .with_capture_content(true)
            .with_capture_tool_calls(true);
        let chat = wire::chat(request, ways);
        let call = self.genai.exec_chat_stream(self.target(ways.protocol), chat, Some(&options));
        let mut events = self.in_time(call).await??.stream;
        let (mut text, mut thinking, mut arguments) = (String::new(), 0, 0);
        loop {
            match self.in_time(events.next()).await?.transpose()? {
                Some(ChatStreamEvent::Chunk(chunk)) => text.push_str(&chunk.content),
                Some(ChatStreamEvent::ReasoningChunk(chunk)) => thinking += chunk.content.len(),
                Some(ChatStreamEvent::ToolCallChunk(chunk)) => arguments = chunk.tool_call.size(),
                // The adapters for these two also report an end when the connection merely closes.
                Some(ChatStreamEvent::End(end))
                    if end.captured_stop_reason.is_some()
                        || !matches!(ways.protocol, Protocol::Responses | Protocol::Gemini) =>
                {
                    return Ok(Some(Parsed {
                        content: end.captured_content.unwrap_or_default(),
                        reasoning: end.captured_reasoning_content,
                        stop: end.captured_stop_reason,
                        usage: end.captured_usage.unwrap_or_default(),
                    }));
                }
                Some(_) => continue,
                None if text.len() + thinking + arguments == 0 => return Ok(None),
                None => return Err(Failure::Dropped),
            }
            if text.len() + thinking + arguments > MOST_REPLY_BYTES {
                let stop = Some(StopReason::MaxTokens(String::new()));
                return Ok(Some(Parsed { content: text.into(), stop, ..Parsed::default() }));
            }
            listener.hear(&text);
        }
    }
}

fn reply(Parsed { mut content, reasoning, stop, usage }: Parsed, extras: Extras) -> Reply {
    extras.restore(&mut content);
    // Thinking that came in a signed form is in the content already.
    if !(content.contains_reasoning_content()
        || content.contains_custom()
        || content.contains_thought_signature())
    {
        content.extend(reasoning.filter(|text| !text.is_empty()).map(ContentPart::ReasoningContent));
    }
    let usage = Usage { input: count(usage.prompt_tokens), output: count(usage.completion_tokens) };
    let reply = wire::reply(content, usage, stop);
    Reply { refusal: extras.refusal.or(reply.refusal), ..reply }
}

fn count(tokens: Option<i32>) -> u64 {
    tokens.and_then(|tokens| tokens.try_into().ok()).unwrap_or(0)
}

/// Anthropic refuses a schema that has them, and Gemini one whose bounds multiply to too many states.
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
