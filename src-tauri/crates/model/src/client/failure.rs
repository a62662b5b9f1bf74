//! Why a request failed, whether to try it again, and what to tell the person.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::HeaderMap;
use secrecy::ExposeSecret;
use serde_json::Value;
use tablekeep_domain::ErrorCode::{ModelAccount, ModelRequest};
use tablekeep_domain::{Error, ErrorCode};

use super::Client;
use crate::prompt::one_line;

const MOST_TRIES: u32 = 5;
/// Enough to ride out a restart, and few enough that a mistyped address is reported soon.
const MOST_CONNECT_TRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// A word that shares this many characters in a row with the key is taken for a part of it.
const KEY_FRAGMENT: usize = 8;

pub(super) enum Failure {
    Refused { reason: Refusal, status: Option<u16>, said: String, retry_after: Option<Duration> },
    Unreachable(String),
    Dropped,
    TimedOut,
    OtherProtocol,
}

#[derive(Clone, Copy)]
pub(super) enum Refusal {
    Key,
    Balance,
    ModelOrUrl,
    Redirect,
    Busy,
    Request,
}

impl Refusal {
    fn of(status: Option<u16>, body: &Value) -> Self {
        let body = body.to_string().to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| body.contains(phrase));
        match status {
            _ if says(&["insufficient_quota", "credit balance", "billing_hard_limit"]) => Self::Balance,
            Some(402) => Self::Balance,
            Some(401 | 403 | 407) => Self::Key,
            Some(404 | 405 | 410 | 501) => Self::ModelOrUrl,
            Some(300..=399) => Self::Redirect,
            Some(408 | 429 | 500..) => Self::Busy,
            _ if says(&["invalid_api_key", "api key not valid", "authentication_error"]) => Self::Key,
            _ if says(&["model_not_found", "invalid model", "not a valid model"]) => Self::ModelOrUrl,
            None if says(&["overloaded", "rate_limit", "server_error", "api_error"]) => Self::Busy,
            _ => Self::Request,
        }
    }

    fn wording(self) -> (ErrorCode, &'static str, &'static str) {
        match self {
            Self::Key => {
                (ModelAccount, "refused the key, or wants one", "Save a valid key in the model settings.")
            }
            Self::Balance => {
                (ModelAccount, "says that the account has no credit left", "Add credit, then try again.")
            }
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
            Self::Request => (
                ModelRequest,
                "refused the request",
                "Check that the model supports it and has enough context.",
            ),
        }
    }
}

impl Failure {
    /// An error inside a reply whose status was a success.
    pub fn reported(body: &Value) -> Self {
        Self::refused(None, body, None)
    }

    fn refused(status: Option<u16>, body: &Value, retry_after: Option<Duration>) -> Self {
        let places = [&body["error"]["message"], &body["error"], &body["message"], &body["detail"]];
        let said = places.into_iter().find_map(Value::as_str).unwrap_or_default().to_owned();
        Self::Refused { reason: Refusal::of(status, body), status, said, retry_after }
    }

    fn of_status(status: reqwest::StatusCode, body: &str, headers: &HeaderMap) -> Self {
        Self::refused(
            Some(status.as_u16()),
            &serde_json::from_str(body).unwrap_or_default(),
            retry_after(headers),
        )
    }

    fn of_transport(error: &(dyn std::error::Error + 'static)) -> Self {
        let causes = || std::iter::successors(Some(error), |cause| cause.source());
        if causes().filter_map(|cause| cause.downcast_ref()).any(reqwest::Error::is_connect) {
            Self::Unreachable(causes().last().unwrap_or(error).to_string())
        } else {
            Self::Dropped
        }
    }

    /// How long to wait after this many tries, or nothing if it is time to give up.
    pub fn pause(&self, tries: u32) -> Option<Duration> {
        let back_off = (FIRST_PAUSE * 2u32.pow(tries - 1)).mul_f64(0.75 + fastrand::f64() / 2.0);
        let (pause, most_tries) = match self {
            Self::Refused { reason: Refusal::Busy, retry_after, .. } => {
                (retry_after.unwrap_or(back_off), MOST_TRIES)
            }
            Self::Dropped => (back_off, MOST_TRIES),
            Self::Unreachable(_) => (back_off, MOST_CONNECT_TRIES),
            _ => return None,
        };
        (tries < most_tries && pause <= LONGEST_PAUSE).then_some(pause)
    }
}

impl From<genai::Error> for Failure {
    fn from(error: genai::Error) -> Self {
        use genai::Error::{ChatResponse, HttpError, WebModelCall, WebStream};
        use genai::webc::Error::{Reqwest, ResponseFailedStatus};
        match error {
            HttpError { status, body, headers, .. }
            | WebModelCall { webc_error: ResponseFailedStatus { status, body, headers }, .. } => {
                Self::of_status(status, &body, &headers)
            }
            WebModelCall { webc_error: Reqwest(error), .. } => Self::of_transport(&error),
            WebStream { error, .. } => match error.downcast::<genai::Error>() {
                Ok(inner) => (*inner).into(),
                Err(error) => Self::of_transport(&*error),
            },
            ChatResponse { body, .. } => Self::reported(&body),
            _ => Self::OtherProtocol,
        }
    }
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get("retry-after")?.to_str().ok()?;
    let seconds = value.parse::<f64>().ok().or_else(|| {
        let until = DateTimeParser::new().parse_timestamp(value).ok()?;
        Some(until.duration_since(Timestamp::now()).as_secs_f64())
    })?;
    Duration::try_from_secs_f64(seconds).ok()
}

impl Client {
    pub(super) fn explain(&self, failure: &Failure) -> Error {
        let (code, what, remedy) = match failure {
            Failure::Refused { reason, status, said, .. } => {
                let (code, what, remedy) = reason.wording();
                let status = status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
                let said = one_line(&self.without_key(said), 300);
                let said = if said.is_empty() { said } else { format!(": \"{said}\"") };
                (code, format!("{what}{status}{said}"), remedy)
            }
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
        let server = format!("{}{}", self.endpoint.origin().ascii_serialization(), self.endpoint.path());
        Error::new(code, format!("The model server at {server} {what}.")).remedy(remedy)
    }

    fn without_key(&self, text: &str) -> String {
        let Some(key) = self.key.as_ref().map(ExposeSecret::expose_secret) else { return text.to_owned() };
        let length = key.len().min(KEY_FRAGMENT);
        let holds_key =
            |word: &str| (0..=key.len() - length).any(|start| word.contains(&key[start..start + length]));
        let words =
            text.split_whitespace().take(300).map(|word| if holds_key(word) { "[key]" } else { word });
        words.collect::<Vec<_>>().join(" ")
    }
}
