//! The values in a page, as text. Numbers keep the server's digits, and nested values become JSON with their
//! fields' names, so that personal ones can be found in them.

use std::collections::BTreeMap;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::result::CellKind;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ResultColumn {
    pub name: String,
    type_signature: Value,
}

impl ResultColumn {
    pub fn kind(&self) -> CellKind {
        match raw_type(&self.type_signature) {
            "boolean" => CellKind::Boolean,
            "tinyint" | "smallint" | "integer" | "bigint" => CellKind::Integer,
            "real" | "double" => CellKind::Float,
            "decimal" => CellKind::Decimal,
            "varbinary" => CellKind::Bytes,
            _ => CellKind::Text,
        }
    }

    pub fn text(&self, value: &RawValue) -> Option<String> {
        let text = match value.get() {
            "null" => return None,
            quoted if quoted.starts_with('"') => serde_json::from_str(quoted).ok()?,
            _ => json(&self.type_signature, value),
        };
        Some(match raw_type(&self.type_signature) {
            "char" => text.trim_end_matches(' ').to_owned(),
            // Java writes ten million as 1.0E7.
            "real" | "double" if text.contains('E') => {
                text.parse::<f64>().map_or(text, |number| format!("{number:?}"))
            }
            _ => text,
        })
    }

    /// In the form that its `kind` is read from.
    pub fn bytes(&self, value: &RawValue) -> Option<Vec<u8>> {
        let text = self.text(value)?;
        Some(match self.kind() {
            CellKind::Boolean => text.bytes().take(1).collect(),
            CellKind::Bytes => BASE64_STANDARD.decode(&text).unwrap_or_else(|_| text.into()),
            _ => text.into(),
        })
    }
}

fn raw_type(signature: &Value) -> &str {
    signature["rawType"].as_str().unwrap_or_default()
}

/// A row arrives as an array.
fn json(signature: &Value, value: &RawValue) -> String {
    let argument = |at: usize| &signature["arguments"][at]["value"];
    let items = || serde_json::from_str::<Vec<&RawValue>>(value.get()).ok();
    let member = |name: &str, text: String| format!("{}:{text}", Value::from(name));
    let nested = match raw_type(signature) {
        "array" => items().map(|items| {
            format!(
                "[{}]",
                items.into_iter().map(|item| json(argument(0), item)).collect::<Vec<_>>().join(",")
            )
        }),
        "map" => serde_json::from_str::<BTreeMap<String, &RawValue>>(value.get()).ok().map(|entries| {
            object(entries.into_iter().map(|(key, item)| member(&key, json(argument(1), item))))
        }),
        "row" => items().map(|items| {
            object(items.into_iter().enumerate().map(|(at, item)| {
                let name = argument(at)["fieldName"]["name"]
                    .as_str()
                    .map_or_else(|| format!("field{at}"), Into::into);
                member(&name, json(&argument(at)["typeSignature"], item))
            }))
        }),
        "json" => serde_json::from_str(value.get()).ok(),
        _ => None,
    };
    nested.unwrap_or_else(|| value.get().to_owned())
}

fn object(members: impl Iterator<Item = String>) -> String {
    format!("{{{}}}", members.collect::<Vec<_>>().join(","))
}
