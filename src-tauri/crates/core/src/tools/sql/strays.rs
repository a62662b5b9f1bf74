//! Personal values in columns that are not flagged: an email among remarks, a password inside JSON.

use std::borrow::Cow;

use serde_json::Value;
use tablekeep_cards::{looks_personal, screen_value};
use tablekeep_domain::TableName;

use super::MASK;

/// Cards keep neither, but a query needs them: digests serve as keys, and long text is read in pieces.
const NOT_PERSONAL: [&str; 2] = ["[hash]", "[long text]"];

/// Whether the text is a personal value itself, rather than a document with one inside.
pub(super) fn is_whole_value(text: &str) -> bool {
    masked(text).is_some_and(|masked| masked == MASK)
}

fn is_personal(value: &str) -> bool {
    let screened = screen_value(value);
    screened != value && !NOT_PERSONAL.contains(&&*screened)
}

/// The text with each personal part masked, or `None` if it has none.
pub(super) fn masked(text: &str) -> Option<String> {
    if text.starts_with(['{', '['])
        && let Ok(mut json) = serde_json::from_str::<Value>(text)
    {
        return mask_json(&mut json).then(|| json.to_string());
    }
    let phrases = mask_between(text, &['"', '<', '>', '\n'], |phrase| match is_personal(phrase) {
        true => MASK.into(),
        false => {
            mask_between(phrase, &[' '], |word| if is_personal(word) { MASK } else { word }.into()).into()
        }
    });
    (phrases != text).then_some(phrases)
}

/// `json_each` and its kin give a document's fields as rows of `key` and `value`.
pub(super) fn mask_pairs(columns: &[String], rows: &mut [Vec<Value>]) {
    let Some(key) = columns.iter().position(|name| name == "key") else { return };
    for row in rows.iter_mut().filter(|row| row[key].as_str().is_some_and(is_personal_key)) {
        let cells = row.iter_mut().zip(columns).filter(|(cell, _)| !cell.is_null());
        cells
            .filter(|(_, name)| matches!(name.as_str(), "value" | "atom"))
            .for_each(|(cell, _)| *cell = MASK.into());
    }
}

fn is_personal_key(key: &str) -> bool {
    looks_personal(&TableName::new(None, ""), key)
}

fn mask_between(text: &str, separators: &[char], mask: impl Fn(&str) -> Cow<'_, str>) -> String {
    let mut result = String::with_capacity(text.len());
    for piece in text.split_inclusive(separators) {
        let content = piece.trim_end_matches(separators);
        result += &mask(content);
        result += &piece[content.len()..];
    }
    result
}

fn mask_json(json: &mut Value) -> bool {
    let mut changed = false;
    match json {
        Value::String(text) => changed = masked(text).map(|masked| *text = masked).is_some(),
        Value::Array(items) => items.iter_mut().for_each(|item| changed |= mask_json(item)),
        Value::Object(fields) => {
            for (key, value) in fields {
                if !value.is_null() && is_personal_key(key) {
                    (*value, changed) = (MASK.into(), true);
                } else {
                    changed |= mask_json(value);
                }
            }
        }
        _ => {}
    }
    changed
}

#[cfg(test)]
mod tests {
    use super::masked;

    #[test]
    fn only_the_personal_part_is_masked() {
        let prose = "Please write back soon. ".repeat(8);
        for (text, expected) in [
            ("rare@example.com".to_owned(), "[masked]".to_owned()),
            (
                r#"{"plan":"pro","password":"hunter9","to":["a@example.com"]}"#.into(),
                r#"{"plan":"pro","password":"[masked]","to":["[masked]"]}"#.into(),
            ),
            ("<to>a@example.com</to>".into(), "<to>[masked]</to>".into()),
            (format!("{prose}a@example.com thanks"), format!("{prose}[masked] thanks")),
        ] {
            assert_eq!(masked(&text), Some(expected));
        }
        for plain in [
            &prose,
            "2026-01-31 12:30:00",
            "20260131",
            "9e107d9d372bb6826bd81d3542a419d6",
            r#"{"a": 1.10}"#,
            "ORD-2026-000123",
        ] {
            assert_eq!(masked(plain), None);
        }
    }
}
