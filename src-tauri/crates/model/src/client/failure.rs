//! How a request failed, and whether to try it again.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::HeaderMap;
use serde_json::Value;

use super::pace::back_off;
use super::refusal::{Refusal, Topic};

const MOST_TRIES: u32 = 5;
/// Enough to ride out a restart, and few enough that a mistyped address is reported soon.
const MOST_CONNECT_TRIES: u32 = 3;

pub(super) enum Failure {
    Refused {
        reason: Refusal,
        status: Option<u16>,
        said: String,
        topics: Vec<Topic>,
        retry_after: Option<Duration>,
    },
    /// The server answered from fewer tokens than it was sent.
    PromptCut {
        counted: u64,
    },
    Unreachable(String),
    Dropped,
    TimedOut,
    OtherProtocol,
}

/// The error in a body. Gemini wraps it in an array, and some servers do not wrap it at all.
fn unwrapped(body: &Value) -> &Value {
    let body = body.get(0).unwrap_or(body);
    body.get("error").filter(|error| !error.is_null()).unwrap_or(body)
}

fn cause(error: &Value) -> String {
    let places = [&error["message"], &error["detail"], &error["detail"][0]["msg"], error];
    let own = places.into_iter().find_map(Value::as_str).unwrap_or_default();
    // OpenRouter's own message says only that another provider failed.
    match &error["metadata"]["raw"] {
        Value::Null => own.to_owned(),
        raw => {
            let parsed = raw.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
            format!("{own}: {}", cause(unwrapped(parsed.as_ref().unwrap_or(raw))))
        }
    }
}

impl Failure {
    /// An error inside a reply whose status was a success.
    pub fn reported(body: &Value) -> Self {
        let status = unwrapped(body)["code"].as_u64().filter(|code| (400..600).contains(code));
        Self::refused(status.map(|status| status as u16), body, None)
    }

    fn refused(status: Option<u16>, body: &Value, retry_after: Option<Duration>) -> Self {
        let error = unwrapped(body);
        let retry_after = retry_after.or_else(|| retry_delay(error));
        let said = cause(error);
        Self::Refused {
            reason: Refusal::of(status, error, retry_after),
            status,
            topics: Topic::all_in(&said),
            said,
            retry_after,
        }
    }

    pub fn of_status(status: reqwest::StatusCode, body: &str, headers: &HeaderMap) -> Self {
        let plain_text = || if body.trim_start().starts_with('<') { Value::Null } else { body.into() };
        let body = serde_json::from_str(body).unwrap_or_else(|_| plain_text());
        Self::refused(Some(status.as_u16()), &body, retry_after(headers))
    }

    fn of_transport(error: &(dyn std::error::Error + 'static)) -> Self {
        let causes = || std::iter::successors(Some(error), |cause| cause.source());
        if causes().filter_map(|cause| cause.downcast_ref()).any(reqwest::Error::is_connect) {
            Self::Unreachable(causes().last().unwrap_or(error).to_string())
        } else {
            Self::Dropped
        }
    }

    pub fn is(&self, refusal: Refusal) -> bool {
        matches!(self, Self::Refused { reason, .. } if *reason == refusal)
    }

    pub fn is_about_size(&self) -> bool {
        self.is(Refusal::TooLong) || self.is(Refusal::OverAllowance) || matches!(self, Self::PromptCut { .. })
    }

    pub fn is_about(&self, topic: Topic) -> bool {
        matches!(self, Self::Refused { topics, .. } if topics.contains(&topic))
    }

    /// How long to wait after this many tries, or nothing if it is time to give up.
    pub fn pause(&self, tries: u32) -> Option<Duration> {
        let (asked, most_tries) = match self {
            Self::Refused { reason: Refusal::Busy, retry_after, .. } => (*retry_after, MOST_TRIES),
            Self::Dropped => (None, MOST_TRIES),
            Self::Unreachable(_) => (None, MOST_CONNECT_TRIES),
            _ => return None,
        };
        (tries < most_tries).then(|| asked.unwrap_or(back_off(tries).mul_f64(0.75 + fastrand::f64() / 2.0)))
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        if error.is_decode() { Self::OtherProtocol } else { Self::of_transport(&error) }
    }
}

impl From<genai::Error> for Failure {
    fn from(error: genai::Error) -> Self {
        use genai::Error::{ChatResponse, HttpError, WebAdapterCall, WebModelCall, WebStream};
        use genai::webc::Error::{Reqwest, ResponseFailedStatus};
        match error {
            HttpError { status, body, headers, .. } => Self::of_status(status, &body, &headers),
            WebModelCall { webc_error, .. } | WebAdapterCall { webc_error, .. } => match webc_error {
                ResponseFailedStatus { status, body, headers } => Self::of_status(status, &body, &headers),
                Reqwest(error) => Self::of_transport(&error),
                _ => Self::OtherProtocol,
            },
            WebStream { error, .. } => match error.downcast::<genai::Error>() {
                Ok(inner) => (*inner).into(),
                Err(error) => Self::of_transport(&*error),
            },
            ChatResponse { body, .. } => Self::reported(&body),
            _ => Self::OtherProtocol,
        }
    }
}

/// Gemini gives the wait in the body.
fn retry_delay(error: &Value) -> Option<Duration> {
    let delay = error["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get("retry-after")?.to_str().ok()?;
    let seconds = value.parse::<f64>().ok().or_else(|| {
        let until = DateTimeParser::new().parse_timestamp(value).ok()?;
        Some(until.duration_since(Timestamp::now()).as_secs_f64())
    })?;
    Duration::try_from_secs_f64(seconds).ok()
}
