//! Why a server refused a request, from its status and its words.

use std::time::Duration;

use serde_json::Value;

use super::pace::LONGEST_WAIT;

// Codes where a provider has one, and its words where it has none.
const NO_CREDIT: &[&str] = &[
    "insufficient_quota",
    "billing_hard_limit",
    "billing_error",
    "enforced_spend_limit_reached",
    "credit balance",
    "api usage limits",
];
const TOO_LONG: &[&str] = &[
    "context_length_exceeded",
    "exceed_context_size_error",
    "context length",
    "context window",
    "prompt is too long",
    "input token count",
];
const NO_TOOLS: &[&str] = &["not support tools", "support tool use", "--enable-auto-tool-choice", "--jinja"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Refusal {
    Key,
    Balance,
    /// A limit that will not lift within minutes.
    Quota,
    RateLimit,
    ModelOrUrl,
    Redirect,
    Busy,
    TooLong,
    /// One request that is larger than a minute's allowance.
    OverAllowance,
    NoTools,
    Request,
}

/// What a refusal mentions that could be asked for in another way. No server has a code for these.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Topic {
    ResponsesApi,
    Reasoning,
    EncryptedReasoning,
}

impl Topic {
    pub(super) fn all_in(said: &str) -> Vec<Self> {
        let words = [
            (Self::ResponsesApi, "/v1/responses"),
            (Self::Reasoning, "reasoning_content"),
            (Self::EncryptedReasoning, "encrypted"),
        ];
        let said = said.to_lowercase();
        words.into_iter().filter_map(|(topic, word)| said.contains(word).then_some(topic)).collect()
    }
}

impl Refusal {
    pub(super) fn of(status: Option<u16>, error: &Value, retry_after: Option<Duration>) -> Self {
        let text = error.to_string().to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
        match status {
            _ if says(NO_CREDIT) => Self::Balance,
            _ if retry_after.is_some_and(|wait| wait > LONGEST_WAIT) => Self::Quota,
            Some(402) => Self::Balance,
            Some(429) if says(&["request too large"]) => Self::OverAllowance,
            Some(413) if says(&["tokens per min"]) => Self::OverAllowance,
            Some(429) if says(&["perday", "per day", "per-day"]) => Self::Quota,
            Some(429) => Self::RateLimit,
            // Anthropic's limit on new schemas is reported as a bad request.
            _ if says(&["compilation rate limit"]) => Self::RateLimit,
            Some(413) => Self::TooLong,
            _ if says(TOO_LONG) => Self::TooLong,
            _ if says(NO_TOOLS) => Self::NoTools,
            _ if says(&["response_format", "json_schema", "flagged_input"]) => Self::Request,
            Some(401 | 403 | 407) => Self::Key,
            Some(404 | 405 | 410 | 501) => Self::ModelOrUrl,
            Some(300..=399) => Self::Redirect,
            Some(408 | 500..) => Self::Busy,
            _ if says(&[
                "invalid_api_key",
                "api_key_invalid",
                "api key not valid",
                "authentication_error",
            ]) =>
            {
                Self::Key
            }
            _ if says(&["model_not_found", "invalid model", "not a valid model"]) => Self::ModelOrUrl,
            None if says(&["rate_limit"]) => Self::RateLimit,
            None if says(&["overloaded", "server_error", "api_error"]) => Self::Busy,
            _ => Self::Request,
        }
    }
}
