//! An answer in each protocol, whole or streamed.

use serde_json::{Value, json};
use tiny_http::{Header, Response, ResponseBox};

use super::{Answer, Seen};

const BYTES_PER_TOKEN: usize = 4;

struct Reply {
    text: String,
    /// Id, name and arguments.
    calls: Vec<(String, String, String)>,
    cut_off: bool,
    input: usize,
    output: usize,
}

pub fn response(seen: &Seen, answer: Answer) -> ResponseBox {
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
                input: seen.body.to_string().len().div_ceil(BYTES_PER_TOKEN),
                output: written.div_ceil(BYTES_PER_TOKEN),
            };
            let (kind, body) = match (seen.is_anthropic(), seen.body["stream"] == true) {
                (false, false) => ("application/json", reply.openai().to_string()),
                (false, true) => ("text/event-stream", reply.openai_stream()),
                (true, false) => ("application/json", reply.anthropic().to_string()),
                (true, true) => ("text/event-stream", reply.anthropic_stream()),
            };
            (200, Vec::new(), kind, body)
        }
    };
    headers.push(("content-type".into(), kind.into()));
    let mut response = Response::from_data(body).with_status_code(status);
    for (name, value) in headers {
        response.add_header(Header::from_bytes(name, value).expect("an ASCII header"));
    }
    response.boxed()
}

fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive([' ', ':'])
}

impl Reply {
    fn stop(&self, [finished, called, cut_off]: [&'static str; 3]) -> &'static str {
        match (self.cut_off, self.calls.is_empty()) {
            (true, _) => cut_off,
            (false, true) => finished,
            (false, false) => called,
        }
    }

    fn openai(&self) -> Value {
        let calls = self.calls.iter().map(|(id, name, arguments)| {
            json!({ "id": id, "type": "function", "function": { "name": name, "arguments": arguments } })
        });
        json!({
            "choices": [{
                "message": { "role": "assistant", "content": self.text, "tool_calls": calls.collect::<Value>() },
                "finish_reason": self.stop(["stop", "tool_calls", "length"]),
            }],
            "usage": { "prompt_tokens": self.input, "completion_tokens": self.output },
        })
    }

    fn openai_stream(&self) -> String {
        let mut deltas: Vec<Value> = pieces(&self.text).map(|piece| json!({ "content": piece })).collect();
        for (index, (id, name, arguments)) in self.calls.iter().enumerate() {
            let opening =
                json!({ "index": index, "id": id, "type": "function", "function": { "name": name } });
            let rest =
                pieces(arguments).map(|piece| json!({ "index": index, "function": { "arguments": piece } }));
            deltas.extend([opening].into_iter().chain(rest).map(|call| json!({ "tool_calls": [call] })));
        }
        let whole = self.openai();
        let ending = [
            json!({ "choices": [{ "delta": {}, "finish_reason": whole["choices"][0]["finish_reason"] }] }),
            json!({ "choices": [], "usage": whole["usage"] }),
        ];
        let chunks = deltas.into_iter().map(|delta| json!({ "choices": [{ "delta": delta }] })).chain(ending);
        chunks.map(|chunk| format!("data: {chunk}\n\n")).chain(["data: [DONE]\n\n".into()]).collect()
    }

    fn anthropic(&self) -> Value {
        let text = (!self.text.is_empty()).then(|| json!({ "type": "text", "text": self.text }));
        let calls = self.calls.iter().map(|(id, name, arguments)| {
            let input = serde_json::from_str(arguments).unwrap_or_else(|_| json!(arguments));
            json!({ "type": "tool_use", "id": id, "name": name, "input": input })
        });
        json!({
            "type": "message",
            "role": "assistant",
            "content": text.into_iter().chain(calls).collect::<Value>(),
            "stop_reason": self.stop(["end_turn", "tool_use", "max_tokens"]),
            "usage": { "input_tokens": self.input, "output_tokens": self.output },
        })
    }

    fn anthropic_stream(&self) -> String {
        let text = (json!({ "type": "text", "text": "" }), "text_delta", "text", &self.text);
        let calls = self.calls.iter().map(|(id, name, arguments)| {
            let block = json!({ "type": "tool_use", "id": id, "name": name, "input": {} });
            (block, "input_json_delta", "partial_json", arguments)
        });
        let mut events =
            vec![json!({ "type": "message_start", "message": { "usage": { "input_tokens": self.input } } })];
        for (index, (block, kind, field, content)) in [text].into_iter().chain(calls).enumerate() {
            events.push(json!({ "type": "content_block_start", "index": index, "content_block": block }));
            events.extend(pieces(content).map(|piece| {
                json!({ "type": "content_block_delta", "index": index, "delta": { "type": kind, field: piece } })
            }));
            events.push(json!({ "type": "content_block_stop", "index": index }));
        }
        let delta = json!({ "stop_reason": self.anthropic()["stop_reason"] });
        events.push(
            json!({ "type": "message_delta", "delta": delta, "usage": { "output_tokens": self.output } }),
        );
        events.push(json!({ "type": "message_stop" }));
        events
            .iter()
            .map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap()))
            .collect()
    }
}
