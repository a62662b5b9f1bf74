//! Personal values in result columns that are not flagged: an email among remarks, a password inside JSON.

use std::borrow::Cow;

use serde_json::Value;

use super::echoes::repeats;
use super::fields::assignments;
use super::names::{names_secret, personal_shape};
use super::values::{Sensitive, sensitive};
use crate::names::Words;

pub const MASK: &str = "[masked]";

/// Whether the text is a personal value itself, rather than a document with one inside.
pub fn is_personal_value(text: &str) -> bool {
    mask_text(text).is_some_and(|masked| masked == MASK)
}

/// Cards keep neither digests nor long text, but a query needs them: digests serve as keys, and long text is read
/// in pieces.
fn is_personal(value: &str) -> bool {
    sensitive(value).is_some_and(|found| !matches!(found, Sensitive::Hash | Sensitive::LongText))
}

/// The text with each personal part masked, or `None` if it has none.
pub fn mask_text(text: &str) -> Option<String> {
    if text.starts_with(['{', '['])
        && let Ok(mut json) = serde_json::from_str::<Value>(text)
    {
        return mask_json(&mut json).then(|| json.to_string());
    }
    let phrases =
        mask_between(&mask_fields(text), &['"', '<', '>', '\n'], |phrase| match is_personal(phrase) {
            true => MASK.into(),
            false => {
                mask_between(phrase, &[' '], |word| if is_personal(word) { MASK } else { word }.into()).into()
            }
        });
    (phrases != text).then_some(phrases)
}

/// Masks the personal columns of a row, and what the `suspected` ones hold or repeat of personal values.
pub fn mask_row(row: &mut [Value], personal: &[bool], suspected: &[bool]) {
    let mut hidden = Vec::new();
    for (cell, _) in row.iter_mut().zip(personal).filter(|(cell, personal)| **personal && !cell.is_null()) {
        hidden.push(std::mem::replace(cell, MASK.into()));
    }
    for (cell, _) in row.iter_mut().zip(suspected).filter(|(_, suspected)| **suspected) {
        let Some(text) = cell.as_str().filter(|text| *text != MASK) else { continue };
        // In other text, "Paris" or "April" may be there by chance.
        let is_address = text.contains(['/', '\\']) && !text.contains(' ');
        if is_address && repeats(text, hidden.iter().filter_map(Value::as_str)) {
            *cell = MASK.into();
        } else if let Some(masked) = mask_text(text) {
            *cell = masked.into();
        }
    }
}

/// `json_each`, `UNNEST` and their kin give a document's fields as rows. `keys` and `values` mark their columns.
pub fn mask_document_rows(keys: &[bool], values: &[bool], rows: &mut [Vec<Value>]) {
    let values: Vec<_> = keys.iter().zip(values).map(|(is_key, is_value)| *is_value && !is_key).collect();
    for row in rows {
        if row.iter().zip(keys).any(|(cell, is_key)| *is_key && cell.as_str().is_some_and(is_personal_key)) {
            mask_row(row, &values, &[]);
        }
    }
}

/// Of JSON, which may be cut short.
pub(super) fn has_personal_key(json: &str) -> bool {
    let pieces: Vec<_> = json.split('"').collect();
    pieces.windows(2).any(|pair| pair[1].starts_with(':') && is_personal_key(pair[0]))
}

fn is_personal_key(key: &str) -> bool {
    personal_shape(&Words::default(), &Words::of(key)).is_some()
}

/// In a connection string, a URL, an `hstore`, XML, YAML or what PHP has serialized.
fn mask_fields(text: &str) -> String {
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    let is_personal =
        |name: &str, in_prose| if in_prose { names_secret(name) } else { is_personal_key(name) };
    for value in assignments(text, is_personal) {
        if value.start >= done {
            result.extend([&text[done..value.start], MASK]);
            done = value.end;
        }
    }
    result + &text[done..]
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
        Value::String(text) => changed = mask_text(text).map(|masked| *text = masked).is_some(),
        Value::Array(items) => items.iter_mut().for_each(|item| changed |= mask_json(item)),
        Value::Object(fields) => {
            // As in {"name": "password", "value": "…"}.
            let says_personal = ["key", "name", "field", "column"]
                .iter()
                .any(|name| fields.get(*name).and_then(Value::as_str).is_some_and(is_personal_key));
            for (key, value) in fields {
                let is_said = says_personal && (key.ends_with("value") || key == "old" || key == "new");
                if !value.is_null() && (is_said || is_personal_key(key)) {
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
    use super::mask_text;

    #[test]
    fn only_the_personal_part_is_masked() {
        let prose = "Please write back soon. ".repeat(8);
        for (text, expected) in [
            ("rare@example.com".to_owned(), "[masked]".to_owned()),
            (
                r#"{"plan":"pro","password":"hunter9","to":["a@example.com"]}"#.into(),
                r#"{"plan":"pro","password":"[masked]","to":["[masked]"]}"#.into(),
            ),
            ("Server=db;Password=a b&3;Port=1".into(), "Server=db;Password=[masked];Port=1".into()),
            ("https://h/x?token=abc&page=2".into(), "https://h/x?token=[masked]&page=2".into()),
            (r#""pwd"=>"a\"b", "ui"=>"dark""#.into(), r#""pwd"=>"[masked]", "ui"=>"dark""#.into()),
            ("<a><gehalt>5</gehalt><b>6</b></a>".into(), "<a><gehalt>[masked]</gehalt><b>6</b></a>".into()),
            (r#"{"key":"pin","value":7}"#.into(), r#"{"key":"pin","value":"[masked]"}"#.into()),
            (
                r#"a:2:{s:8:"password";s:4:"a";b";s:3:"pin";i:77;s:2:"ui";s:1:"x";}"#.into(),
                r#"a:2:{s:8:"password";s:4:"[masked]";s:3:"pin";i:[masked];s:2:"ui";s:1:"x";}"#.into(),
            ),
            ("---\nlast_name: van Dam\nplan: pro".into(), "---\nlast_name: [masked]\nplan: pro".into()),
            ("<to>a@example.com</to>".into(), "<to>[masked]</to>".into()),
            (format!("{prose}a@example.com thanks"), format!("{prose}[masked] thanks")),
        ] {
            assert_eq!(mask_text(&text), Some(expected));
        }
        for plain in [
            &prose,
            "2026-01-31 12:30:00",
            "20260131",
            "9e107d9d372bb6826bd81d3542a419d6",
            r#"{"a": 1.10}"#,
            "ORD-2026-000123",
            "Phone: out of stock",
            "0x9A1B2C3D4E5F6A7B8C9D0E1F2A3B4C5D",
        ] {
            assert_eq!(mask_text(plain), None);
        }
    }
}
