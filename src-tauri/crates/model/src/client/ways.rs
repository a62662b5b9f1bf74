//! Servers that speak one protocol differ in what they take, and only their refusals tell how.

use super::failure::Failure;
use super::refusal::{Refusal, Topic};
use crate::{Protocol, Provider, Request};

/// How requests are put to this server. A change is kept once a request has succeeded with it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Ways {
    pub protocol: Protocol,
    pub format: Format,
    pub reasoning: Reasoning,
    /// Whether to ask the Responses API for reasoning that can be sent back. Models without any refuse that.
    pub encrypted_reasoning: bool,
    /// The most estimated tokens that a request may have.
    pub room: Option<u64>,
}

/// How a reply in JSON is asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Schema,
    AnyJson,
    PromptOnly,
}

/// Which of the model's messages carry `reasoning_content` in Chat Completions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reasoning {
    WhereGiven,
    Everywhere,
    Nowhere,
}

impl Ways {
    pub fn new(provider: Provider, protocol: Protocol) -> Self {
        let (format, reasoning) = match provider {
            Provider::Deepseek => (Format::AnyJson, Reasoning::Everywhere),
            _ => (Format::Schema, Reasoning::WhereGiven),
        };
        Self { protocol, format, reasoning, encrypted_reasoning: true, room: None }
    }

    /// Another way that may get past this failure. No way comes twice.
    pub fn after(self, failure: &Failure, request: &Request, sent: &Request) -> Option<Self> {
        if failure.is_about_size() {
            let room = Some(sent.estimated_tokens() * 2 / 3);
            let shorter = super::context::fitted(request, room).estimated_tokens() < sent.estimated_tokens();
            return shorter.then_some(Self { room, ..self });
        }
        match self.protocol {
            Protocol::ChatCompletions if failure.is_about(Topic::ResponsesApi) => {
                Some(Self { protocol: Protocol::Responses, ..self })
            }
            _ if !failure.is(Refusal::Request) => None,
            Protocol::ChatCompletions if failure.is_about(Topic::Reasoning) => match self.reasoning {
                Reasoning::WhereGiven => Some(Self { reasoning: Reasoning::Everywhere, ..self }),
                Reasoning::Everywhere => Some(Self { reasoning: Reasoning::Nowhere, ..self }),
                Reasoning::Nowhere => None,
            },
            Protocol::Responses
                if self.encrypted_reasoning && failure.is_about(Topic::EncryptedReasoning) =>
            {
                Some(Self { encrypted_reasoning: false, ..self })
            }
            _ => match (self.format, self.protocol) {
                _ if request.schema.is_none() => None,
                (Format::PromptOnly, _) => None,
                (Format::AnyJson, _) | (Format::Schema, Protocol::Anthropic | Protocol::Gemini) => {
                    Some(Self { format: Format::PromptOnly, ..self })
                }
                (Format::Schema, _) => Some(Self { format: Format::AnyJson, ..self }),
            },
        }
    }
}
