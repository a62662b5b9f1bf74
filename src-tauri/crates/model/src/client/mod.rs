//! A model behind an HTTP server.

mod failure;
mod wire;

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::StreamExt;
use genai::chat::ChatStreamEvent;
use reqwest::Url;
use secrecy::{ExposeSecret, SecretString};
use tablekeep_domain::{Error, ErrorCode, Result};
use tracing::instrument::WithSubscriber;
use tracing::subscriber::NoSubscriber;

use self::failure::Failure;
use crate::{Model, ModelSettings, OnText, Provider, Reply, Request};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A longer reply is cut off there.
const MOST_REPLY_BYTES: usize = 1 << 20;

struct Client {
    http: genai::Client,
    provider: Provider,
    name: String,
    endpoint: Url,
    key: Option<SecretString>,
    timeout: Duration,
}

/// Makes no request. `key` is the only key that is ever sent.
pub fn connect(settings: &ModelSettings, key: Option<SecretString>) -> Result<Arc<dyn Model>> {
    settings.validate()?;
    let endpoint = settings.endpoint()?;
    let key = key.as_ref().map(|key| key.expose_secret().trim()).filter(|key| !key.is_empty());
    if key.is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
        return Err(Error::new(
            ErrorCode::ModelAccount,
            "The model's key has a space or a character that no key has.",
        )
        .remedy("Copy the key again and save it in the model settings."));
    }
    // This fails only when a provider is already installed, which serves as well.
    #[allow(deprecated, reason = "ring is the provider that the database drivers are built with")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    // A redirect would take the key and the prompt to a place that nobody chose.
    let mut builder = reqwest::Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT);
    if is_loopback(&endpoint) {
        builder = builder.no_proxy();
    }
    let http = genai::Client::builder().with_reqwest(builder.build().map_err(Error::internal)?);
    Ok(Arc::new(Client {
        http: http.build().map_err(Error::internal)?,
        provider: settings.provider,
        name: settings.name.trim().to_owned(),
        endpoint,
        key: key.map(SecretString::from),
        timeout: Duration::from_secs(settings.timeout_seconds.into()),
    }))
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

#[async_trait]
impl Model for Client {
    async fn reply(&self, request: &Request) -> Result<Reply> {
        let mut tries = 0;
        loop {
            tries += 1;
            match self.reply_once(request).await {
                Ok(reply) => return Ok(reply),
                Err(failure) => self.wait_or_give_up(failure, tries).await?,
            }
        }
    }

    async fn stream(&self, request: &Request, on_text: OnText<'_>) -> Result<Reply> {
        let mut tries = 0;
        loop {
            tries += 1;
            let mut shown = 0;
            match self.stream_once(request, on_text, &mut shown).await {
                Ok(reply) => return Ok(reply),
                // Another try would repeat text that the reader already has.
                Err(failure) if shown > 0 => return Err(self.explain(&failure)),
                Err(failure) => self.wait_or_give_up(failure, tries).await?,
            }
        }
    }
}

impl Client {
    async fn wait_or_give_up(&self, failure: Failure, tries: u32) -> Result<()> {
        let pause = failure.pause(tries).ok_or_else(|| self.explain(&failure))?;
        tracing::debug!("trying again in {pause:?}: {}", self.explain(&failure).message);
        tokio::time::sleep(pause).await;
        Ok(())
    }

    /// genai logs the bodies of errors, where a server may have echoed the key, so it runs unheard.
    async fn in_time<T>(&self, step: impl Future<Output = T>) -> Result<T, Failure> {
        let unheard = step.with_subscriber(NoSubscriber::default());
        tokio::time::timeout(self.timeout, unheard).await.map_err(|_| Failure::TimedOut)
    }

    async fn reply_once(&self, request: &Request) -> Result<Reply, Failure> {
        let options = self.options(request).with_capture_raw_body(true);
        let call = self.http.exec_chat(self.target(), wire::chat(request), Some(&options));
        let reply = match self.in_time(call).await? {
            Ok(response) => match &response.captured_raw_body {
                Some(body) if !body["error"].is_null() => return Err(Failure::reported(body)),
                _ => wire::reply(response.content, response.stop_reason, &response.usage),
            },
            Err(genai::Error::ChatResponseGeneration { response_body, .. }) => {
                wire::salvage(&response_body).ok_or(Failure::OtherProtocol)?
            }
            Err(error) => return Err(error.into()),
        };
        Ok(finished(reply, request))
    }

    /// `shown` counts the bytes that `on_text` has been given.
    async fn stream_once(
        &self,
        request: &Request,
        on_text: OnText<'_>,
        shown: &mut usize,
    ) -> Result<Reply, Failure> {
        let options = self.options(request).with_capture_usage(true).with_capture_tool_calls(true);
        let call = self.http.exec_chat_stream(self.target(), wire::chat(request), Some(&options));
        let mut events = self.in_time(call).await??.stream;
        let (mut text, mut thinking, mut arguments) = (String::new(), 0, 0);
        let reply = loop {
            match self.in_time(events.next()).await?.transpose()? {
                Some(ChatStreamEvent::Chunk(chunk)) => text.push_str(&chunk.content),
                Some(ChatStreamEvent::ReasoningChunk(chunk)) => thinking += chunk.content.len(),
                Some(ChatStreamEvent::ToolCallChunk(chunk)) => arguments = chunk.tool_call.size(),
                Some(ChatStreamEvent::End(end)) => {
                    let (calls, usage) = (end.captured_content.unwrap_or_default(), end.captured_usage);
                    let ending = wire::reply(calls, end.captured_stop_reason, &usage.unwrap_or_default());
                    break finished(Reply { text, ..ending }, request);
                }
                Some(_) => continue,
                // A server that cannot stream answers with no events at all.
                None if text.len() + thinking + arguments == 0 => break self.reply_once(request).await?,
                None => return Err(Failure::Dropped),
            }
            if text.len() + thinking + arguments > MOST_REPLY_BYTES {
                break finished(Reply { text, cut_off: true, ..Reply::default() }, request);
            }
            show(without_thinking(&text), on_text, shown);
        };
        show(&reply.text, on_text, shown);
        Ok(reply)
    }
}

fn show(text: &str, on_text: OnText<'_>, shown: &mut usize) {
    if let Some(unseen) = text.get(*shown..).filter(|unseen| !unseen.is_empty()) {
        on_text(unseen);
        *shown = text.len();
    }
}

/// What follows a leading `<think>` block. Empty while the text could still be inside one.
fn without_thinking(text: &str) -> &str {
    let text = text.trim_start();
    match text.strip_prefix("<think>") {
        Some(thinking) => thinking.split_once("</think>").map_or("", |(_, answer)| answer.trim_start()),
        None if "<think>".starts_with(text) => "",
        None => text,
    }
}

fn finished(mut reply: Reply, request: &Request) -> Reply {
    if reply.usage.input == 0 {
        reply.usage.input = request.estimated_tokens();
    }
    if reply.usage.output == 0 {
        reply.usage.output = reply.to_message().estimated_tokens();
    }
    reply.cut_off |= reply.text.len() > MOST_REPLY_BYTES;
    reply.text = without_thinking(&reply.text[..reply.text.floor_char_boundary(MOST_REPLY_BYTES)]).to_owned();
    reply
}
