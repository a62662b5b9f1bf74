//! A model behind an HTTP server.

mod adapters;
mod context;
mod explanation;
mod extras;
mod failure;
mod listener;
mod ollama;
mod pace;
mod refusal;
mod ways;
mod wire;

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use reqwest::Url;
use secrecy::{ExposeSecret, SecretString};
use tablekeep_domain::{Error, ErrorCode, Result};
use tokio::time::Instant;
use tracing::instrument::WithSubscriber;
use tracing::subscriber::NoSubscriber;

use self::failure::Failure;
use self::listener::{Listener, MOST_REPLY_BYTES, without_thinking};
use self::ollama::Ollama;
use self::pace::{MOST_WAITS, Pace};
use self::refusal::Refusal;
use self::ways::Ways;
use crate::{Halted, Message, Model, ModelSettings, OnText, Protocol, Provider, Reply, Request};

pub(crate) struct Client {
    http: reqwest::Client,
    genai: genai::Client,
    provider: Provider,
    name: String,
    base: Url,
    key: Option<SecretString>,
    timeout: Duration,
    ways: Mutex<Ways>,
    pace: Pace,
    ollama: Ollama,
}

/// Makes no request. `key` is the only key that is ever sent. Requests through one client share its pace.
pub fn connect(settings: &ModelSettings, key: Option<SecretString>) -> Result<Arc<dyn Model>> {
    settings.validate()?;
    Ok(Arc::new(Client::new(settings, key, MOST_WAITS)?))
}

/// The names that the server offers, in order. The settings need name no model.
pub async fn list_models(settings: &ModelSettings, key: Option<SecretString>) -> Result<Vec<String>> {
    if settings.provider == Provider::Azure {
        return Err(Error::invalid("Azure OpenAI does not list deployments for a key.")
            .remedy("Copy the deployment's name from the Azure portal."));
    }
    let client = Client::new(settings, key, 0)?;
    let mut names =
        client.model_names(settings.protocol()?).await.map_err(|failure| client.explain(&failure))?;
    names.retain(|name| !name.contains(char::is_control));
    names.sort();
    names.dedup();
    Ok(names)
}

#[async_trait]
impl Model for Client {
    async fn reply(&self, request: &Request) -> Result<Reply> {
        self.send(request, &mut Listener::default()).await
    }

    async fn stream(&self, request: &Request, on_text: OnText<'_>) -> Result<Reply> {
        self.send(request, &mut Listener::new(on_text)).await
    }

    fn halt_when(&self, halted: Halted) {
        self.pace.halt_when(halted);
    }
}

impl Client {
    /// It waits for a rate limit to lift at most `most_waits` times in a row.
    pub(crate) fn new(settings: &ModelSettings, key: Option<SecretString>, most_waits: u32) -> Result<Self> {
        let base = settings.base()?;
        let key = key.as_ref().map(|key| key.expose_secret().trim()).filter(|key| !key.is_empty());
        if key.is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(Error::new(
                ErrorCode::ModelAccount,
                "The model's key has a space or a character that no key has.",
            )
            .remedy("Copy the key again and save it in the model settings."));
        }
        let http = crate::http_client(&base)?;
        Ok(Self {
            genai: genai::Client::builder().with_reqwest(http.clone()).build().map_err(Error::internal)?,
            http,
            provider: settings.provider,
            name: settings.name.trim().to_owned(),
            base,
            key: key.map(SecretString::from),
            timeout: Duration::from_secs(settings.timeout_seconds.into()),
            ways: Mutex::new(Ways::new(settings.provider, settings.protocol()?)),
            pace: Pace::new(most_waits),
            ollama: Ollama::default(),
        })
    }

    async fn send(&self, request: &Request, listener: &mut Listener<'_>) -> Result<Reply> {
        let known = *self.ways.lock();
        let (mut ways, mut tries) = (known, 0);
        loop {
            let started = self.pace.turn().await?;
            let protocol = ways.protocol;
            let failure = match self.try_once(request, &mut ways, listener).await {
                Ok(reply) => {
                    self.pace.answered();
                    if ways != known {
                        *self.ways.lock() = ways;
                    }
                    return Ok(reply);
                }
                // Another try would repeat text that the reader already has.
                Err(failure) if listener.has_heard() => return Err(self.explain(&failure)),
                Err(failure) => failure,
            };
            self.pace.go_on()?;
            if ways.protocol != protocol {
                continue;
            }
            tracing::debug!("a model request failed: {}", self.explain(&failure).message);
            if let Failure::Refused { reason: Refusal::RateLimit, retry_after, .. } = failure {
                if !self.pace.slow_down(started, retry_after) {
                    return Err(self.explain(&failure));
                }
            } else if let Some(other) = ways.after(&failure, request, &context::fitted(request, ways.room)) {
                ways = other;
            } else {
                tries += 1;
                let Some(pause) = failure.pause(tries) else {
                    return Err(self.give_up(&failure, request, ways).await);
                };
                self.pace.wait_until(Instant::now() + pause).await?;
            }
        }
    }

    async fn try_once(
        &self,
        request: &Request,
        ways: &mut Ways,
        listener: &mut Listener<'_>,
    ) -> Result<Reply, Failure> {
        if ways.protocol == Protocol::Ollama && ways.room.is_none() {
            ways.room = Some(self.ollama_context().await?.room());
        }
        let sent = context::fitted(request, ways.room);
        let (mut reply, cached) = match ways.protocol {
            Protocol::Ollama => (self.ask_ollama(&sent, ways.format, listener).await?, 0),
            _ => self.ask_adapter(&sent, ways, listener).await?,
        };
        let continued = matches!(sent, Cow::Borrowed(_));
        reply.original.count = context::check_count(&sent, reply.usage.input, cached, continued)?;
        if reply.usage.input == 0 {
            reply.usage.input = sent.estimated_tokens();
        }
        if reply.usage.output == 0 {
            reply.usage.output = reply.to_message().estimated_tokens();
        }
        reply.cut_off |= reply.text.len() > MOST_REPLY_BYTES;
        reply.text.truncate(reply.text.floor_char_boundary(MOST_REPLY_BYTES));
        listener.hear(&reply.text);
        reply.text = without_thinking(&reply.text).to_owned();
        reply.refusal = reply.refusal.map(|reason| self.without_key(&reason));
        reply.cut_off_by = reply.cut_off_by.map(|reason| self.without_key(&reason));
        Ok(reply)
    }

    /// Replies in a schema are asked for many times over. If the same request fails with none of this one's data
    /// in it, every other would fail too.
    async fn give_up(&self, failure: &Failure, request: &Request, mut ways: Ways) -> Error {
        let mut error = self.explain(failure);
        if request.schema.is_none() || error.code == ErrorCode::ModelAccount {
            return error;
        }
        if let Err(cancelled) = self.pace.turn().await {
            return cancelled;
        }
        let bare =
            Request { messages: vec![Message::user("No data. Reply with empty JSON.")], ..request.clone() };
        if let Err(again) = self.try_once(&bare, &mut ways, &mut Listener::default()).await
            && !again.is(Refusal::RateLimit)
            && (again.is_about_size() || !failure.is_about_size())
        {
            error.code = ErrorCode::ModelAccount;
        }
        error
    }

    /// genai logs the bodies of errors, where a server may have echoed the key, so it runs unheard.
    async fn in_time<T>(&self, step: impl Future<Output = T>) -> Result<T, Failure> {
        let unheard = step.with_subscriber(NoSubscriber::default());
        tokio::time::timeout(self.timeout, unheard).await.map_err(|_| Failure::TimedOut)
    }
}
