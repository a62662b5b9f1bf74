//! An answer in each protocol, whole or streamed. Tool calls come with thinking wherever the protocol has it.

mod anthropic;
mod chat;
mod gemini;
mod ollama;
mod responses;

use std::fmt::Display;

use serde_json::Value;
use tablekeep_model::Protocol;
use tiny_http::{Header, Response, ResponseBox};

use super::{Answer, Dialect, Seen};

const BYTES_PER_TOKEN: usize = 4;
pub const THINKING: &str = "A tool will tell.";

pub fn signature(request: impl Display) -> String {
    format!("signed-{request}")
}

struct Reply {
    text: String,
    /// Id, name and arguments.
    calls: Vec<(String, String, String)>,
    cut_off: bool,
    signature: String,
    input: usize,
    output: usize,
}

/// `context` is the most tokens of a prompt that are counted.
pub fn response(seen: &Seen, answer: Answer, dialect: Dialect, context: usize) -> ResponseBox {
    let (status, mut headers, kind, body) = match answer {
        Answer::Raw { status, headers, body } => (status, headers, "application/json", body),
        Answer::Reply { text, calls, cut_off } => {
            let written = text.len() + calls.iter().map(|call| call.0.len() + call.1.len()).sum::<usize>();
            let calls = calls.into_iter().enumerate();
            let reply = Reply {
                text,
                calls: calls
                    .map(|(n, (name, input))| (format!("call_{}_{n}", seen.index), name, input))
                    .collect(),
                cut_off,
                signature: signature(seen.index),
                input: seen.body.to_string().len().div_ceil(BYTES_PER_TOKEN).min(context),
                output: written.div_ceil(BYTES_PER_TOKEN),
            };
            let (whole, stream) = match seen.protocol() {
                Protocol::ChatCompletions => reply.chat(dialect),
                Protocol::Responses => reply.responses(seen.body["include"].is_array()),
                Protocol::Anthropic => reply.anthropic(),
                Protocol::Gemini => reply.gemini(),
                Protocol::Ollama => reply.ollama(),
            };
            match seen.is_streamed() {
                true => (200, Vec::new(), "text/event-stream", stream),
                false => (200, Vec::new(), "application/json", whole.to_string()),
            }
        }
    };
    // A script's own comes later, and replaces it.
    headers.insert(0, ("content-type".into(), kind.into()));
    let mut response = Response::from_data(body).with_status_code(status);
    for (name, value) in headers {
        response.add_header(Header::from_bytes(name, value).expect("an ASCII header"));
    }
    response.boxed()
}

fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive([' ', ':'])
}

/// Server-sent events, named by their type where they have one.
fn events(frames: impl IntoIterator<Item = Value>) -> String {
    let event = |frame: Value| match frame["type"].as_str() {
        Some(name) => format!("event: {name}\ndata: {frame}\n\n"),
        None => format!("data: {frame}\n\n"),
    };
    frames.into_iter().map(event).collect()
}

fn parsed(arguments: &str) -> Value {
    serde_json::from_str(arguments).unwrap_or_else(|_| arguments.into())
}

impl Reply {
    fn stop(&self, [finished, called, cut_off]: [&'static str; 3]) -> &'static str {
        match (self.cut_off, self.thinks()) {
            (true, _) => cut_off,
            (false, false) => finished,
            (false, true) => called,
        }
    }

    fn thinks(&self) -> bool {
        !self.calls.is_empty()
    }
}
