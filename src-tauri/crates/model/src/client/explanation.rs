//! What to tell the person about a request that failed.

use secrecy::ExposeSecret;
use tablekeep_domain::ErrorCode::{ModelAccount, ModelRequest, TooLarge};
use tablekeep_domain::{Error, ErrorCode};

use super::Client;
use super::failure::Failure;
use super::refusal::Refusal;
use crate::prompt::one_line;

/// A word that shares this many characters in a row with the key is taken for a part of it.
const KEY_FRAGMENT: usize = 8;
const MORE_CONTEXT: &str = "Give the model a context of 16,384 tokens or more: -c for llama.cpp, \
    --max-model-len for vLLM, and for Ollama the provider ollama. Or ask for less at once.";

impl Refusal {
    fn wording(self) -> (ErrorCode, &'static str, &'static str) {
        match self {
            Self::Key => {
                (ModelAccount, "refused the key, or wants one", "Save a valid key in the model settings.")
            }
            Self::Balance => (
                ModelAccount,
                "says that the account has no credit left, or has reached its spend cap",
                "Add credit or raise the cap, then try again.",
            ),
            Self::Quota | Self::RateLimit => (
                ModelAccount,
                "takes no more requests for now",
                "Try again later, or raise the account's limits.",
            ),
            Self::ModelOrUrl => (
                ModelAccount,
                "does not know this model or URL",
                "Check the model's name and the base URL, which often ends in /v1.",
            ),
            Self::Redirect => {
                (ModelAccount, "redirects elsewhere", "Set the base URL to the address that it redirects to.")
            }
            Self::Busy => {
                (ModelRequest, "is busy or failing", "Try again later, or with fewer tables at once.")
            }
            Self::TooLong => (TooLarge, "says that the prompt is too long", MORE_CONTEXT),
            Self::OverAllowance => (
                TooLarge,
                "says that one request is more than the account may use in a minute",
                "Raise the account's limit on tokens per minute, or choose a model for which it is higher.",
            ),
            Self::NoTools => (
                ModelAccount,
                "cannot give this model tools, which Ask needs",
                "Choose a model that has tools. Start vLLM with --enable-auto-tool-choice and \
                 --tool-call-parser, and llama.cpp with --jinja.",
            ),
            Self::Request => (
                ModelRequest,
                "refused the request",
                "Check that the model supports it, or choose another model.",
            ),
        }
    }
}

impl Client {
    pub(super) fn explain(&self, failure: &Failure) -> Error {
        let (code, what, remedy) = match failure {
            Failure::Refused { reason, status, said, .. } => {
                let (code, what, remedy) = reason.wording();
                let status = status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
                let said = one_line(&self.without_key(said), 400);
                let said = if said.is_empty() { said } else { format!(": \"{said}\"") };
                (code, format!("{what}{status}{said}"), remedy)
            }
            Failure::PromptCut { counted } => (
                TooLarge,
                format!("read only {counted} tokens of a longer prompt, so the model did not see all of it"),
                MORE_CONTEXT,
            ),
            Failure::Unreachable(cause) => (
                ModelAccount,
                format!("could not be reached: {cause}"),
                "Check that it is running and that the base URL is right.",
            ),
            Failure::Dropped => {
                (ModelRequest, "closed the connection before it had answered".into(), "Try again.")
            }
            Failure::TimedOut => (
                ModelRequest,
                format!("did not answer within {} s", self.timeout.as_secs()),
                "Raise the model's timeout, or work on fewer tables at once.",
            ),
            Failure::OtherProtocol => (
                ModelRequest,
                "answered with something that is not a model's reply".into(),
                "Check the provider and the base URL.",
            ),
        };
        let server = format!("{}{}", self.base.origin().ascii_serialization(), self.base.path());
        Error::new(code, format!("The model server at {server} {what}.")).remedy(remedy)
    }

    pub(super) fn without_key(&self, text: &str) -> String {
        let Some(key) = self.key.as_ref().map(ExposeSecret::expose_secret) else { return text.to_owned() };
        let length = key.len().min(KEY_FRAGMENT);
        let holds_key =
            |word: &str| (0..=key.len() - length).any(|start| word.contains(&key[start..start + length]));
        let words =
            text.split_whitespace().take(300).map(|word| if holds_key(word) { "[key]" } else { word });
        words.collect::<Vec<_>>().join(" ")
    }
}
