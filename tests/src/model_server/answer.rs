//! What a script sees and what it can answer.

use std::collections::BTreeMap;

use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Seen {
    /// Counts from 0 in order of arrival.
    pub index: usize,
    pub path: String,
    /// By lower-case name.
    pub headers: BTreeMap<String, String>,
    pub body: Value,
}

#[derive(Clone, Debug)]
pub enum Answer {
    /// Each call is a tool's name and the text of its arguments.
    Reply {
        text: String,
        calls: Vec<(String, String)>,
        cut_off: bool,
    },
    Raw {
        status: u16,
        headers: Vec<(String, String)>,
        body: String,
    },
}

/// A message's content is a string or a list of blocks.
fn text_of(content: &Value) -> String {
    match content {
        Value::Array(blocks) => blocks.iter().map(|block| text_of(&block["text"])).collect(),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}

impl Seen {
    pub fn is_anthropic(&self) -> bool {
        self.path.ends_with("/messages")
    }

    fn contents<'a>(&'a self, role: &'a str) -> impl Iterator<Item = &'a Value> {
        let messages = self.body["messages"].as_array().into_iter().flatten();
        messages.filter(move |message| message["role"] == role).map(|message| &message["content"])
    }

    pub fn system(&self) -> String {
        text_of(self.contents("system").next().unwrap_or(&self.body["system"]))
    }

    /// The last thing that the user said.
    pub fn user(&self) -> String {
        self.contents("user").map(text_of).filter(|text| !text.is_empty()).last().unwrap_or_default()
    }

    /// Every tool result in the conversation, oldest first.
    pub fn tool_results(&self) -> Vec<String> {
        let blocks = self.contents("user").filter_map(Value::as_array).flatten();
        let anthropic = blocks.filter(|block| block["type"] == "tool_result").map(|block| &block["content"]);
        self.contents("tool").chain(anthropic).map(text_of).collect()
    }

    pub fn schema(&self) -> Option<&Value> {
        ["/response_format/json_schema/schema", "/output_config/format/schema"]
            .into_iter()
            .find_map(|place| self.body.pointer(place))
    }

    /// The columns that a request to describe a table asks about.
    pub fn asked_columns(&self) -> Vec<String> {
        let columns =
            self.schema().and_then(|schema| schema["properties"]["columns"]["properties"].as_object());
        columns.into_iter().flat_map(|columns| columns.keys().cloned()).collect()
    }
}

impl Answer {
    /// An instance of the request's schema, in which the text of field `X` is "About X". Without one, "OK".
    pub fn valid(seen: &Seen) -> Self {
        Self::text(seen.schema().map_or("OK".into(), |schema| instance(schema, schema, "it").to_string()))
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::Reply { text: text.into(), calls: Vec::new(), cut_off: false }
    }

    pub fn cut_off(text: impl Into<String>) -> Self {
        Self::Reply { text: text.into(), calls: Vec::new(), cut_off: true }
    }

    /// `arguments` is a JSON value, or any text to play a malformed call.
    pub fn tool_call(name: &str, arguments: impl ToString) -> Self {
        Self::Reply { text: String::new(), calls: vec![(name.into(), arguments.to_string())], cut_off: false }
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::raw(status, json!({ "error": { "message": message } }))
    }

    /// Sent as it is, even to a streaming request.
    pub fn raw(status: u16, body: impl ToString) -> Self {
        Self::Raw { status, headers: Vec::new(), body: body.to_string() }
    }

    #[must_use]
    pub fn header(mut self, name: &str, value: &str) -> Self {
        let Self::Raw { headers, .. } = &mut self else { panic!("only errors and raw answers take headers") };
        headers.push((name.into(), value.into()));
        self
    }
}

fn instance(schema: &Value, root: &Value, field: &str) -> Value {
    let target = schema["$ref"].as_str().and_then(|reference| root.pointer(reference.strip_prefix('#')?));
    if let Some(inner) = target.or(schema.pointer("/anyOf/0")) {
        return instance(inner, root, field);
    }
    if let Some(fixed) = schema.get("const").or(schema.pointer("/enum/0")) {
        return fixed.clone();
    }
    match schema["type"].as_str().or(schema["type"][0].as_str()) {
        Some("object") => (schema["properties"].as_object().into_iter().flatten())
            .map(|(name, property)| (name.clone(), instance(property, root, name)))
            .collect(),
        Some("array") => {
            vec![instance(&schema["items"], root, field); schema["minItems"].as_u64().unwrap_or(1) as usize]
                .into()
        }
        Some("string") => {
            let longest = schema["maxLength"].as_u64().map_or(usize::MAX, |longest| longest as usize);
            format!("About {field}").chars().take(longest).collect::<String>().into()
        }
        Some("integer" | "number") => schema.get("minimum").cloned().unwrap_or(json!(1)),
        Some("boolean") => true.into(),
        _ => Value::Null,
    }
}
