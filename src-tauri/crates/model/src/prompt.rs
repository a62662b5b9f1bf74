//! Putting other people's text into prompts.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::Request;

/// One request, as it will be sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PromptPreview {
    pub system: String,
    pub user: String,
    #[ts(type = "unknown")]
    pub schema: Value,
}

impl PromptPreview {
    pub(crate) fn request(&self) -> Request {
        Request { schema: Some(self.schema.clone()), ..Request::new(&self.system, &self.user) }
    }
}

/// Wraps text in `<data>` tags that nothing inside can close.
pub fn delimited(text: &str) -> String {
    format!("<data>\n{}\n</data>", text.trim_end().replace('<', "&lt;"))
}

/// One line of at most `most` characters, ending in an ellipsis if any were left out.
pub(crate) fn one_line(text: &str, most: usize) -> String {
    let words: Vec<&str> =
        text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).collect();
    let line = words.join(" ");
    if line.chars().count() <= most { line } else { line.chars().take(most - 1).chain(['…']).collect() }
}

/// Consecutive runs of at most `most_items`, each within `most_tokens` unless it is one item.
pub(crate) fn batches<T>(
    items: Vec<T>,
    most_items: usize,
    most_tokens: u64,
    text: fn(&T) -> &str,
) -> Vec<Vec<T>> {
    let mut batches: Vec<Vec<T>> = Vec::new();
    let mut used = 0;
    for item in items {
        let tokens = crate::estimate_tokens(text(&item));
        match batches.last_mut() {
            Some(batch) if batch.len() < most_items && used + tokens <= most_tokens => {
                batch.push(item);
                used += tokens;
            }
            _ => {
                batches.push(vec![item]);
                used = tokens;
            }
        }
    }
    batches
}
