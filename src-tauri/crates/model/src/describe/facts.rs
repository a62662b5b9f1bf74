//! What a model is told about a table. Foreign keys are left out: a meaning is shown to every reader of the card,
//! and must not name a table that some of them cannot use.

use serde_json::Value;
use tablekeep_domain::{Card, CardColumn, Code, ColumnEdit, ColumnValues, Edits, TableName, listed};

use crate::prompt::one_line;

const MOST_CODES: usize = 20;
const MOST_EXAMPLES: usize = 4;
const LONGEST_VALUE: usize = 40;
const LONGEST_NOTE: usize = 300;

fn quoted(text: &str, most: usize) -> String {
    Value::from(one_line(text, most)).to_string()
}

fn note(source: &str, text: &Option<String>) -> Option<String> {
    text.as_ref().map(|text| format!("{source} {}", quoted(text, LONGEST_NOTE)))
}

/// Without the schema that a type of the database's own is in.
pub fn unqualified_type(data_type: &str) -> &str {
    let name = data_type.split('(').next().unwrap_or_default();
    &data_type[name.rfind('.').map_or(0, |dot| dot + 1)..]
}

pub fn title(name: &str, card: &Card) -> String {
    format!("{} {}", if card.kind.is_view() { "View" } else { "Table" }, one_line(name, LONGEST_NOTE))
}

pub fn table_line(name: &TableName, card: &Card, edits: &Edits) -> String {
    let mut facts = vec![title(&name.to_string(), card)];
    facts.extend(card.rows.map(|rows| format!("{} rows", rows.count)));
    facts.extend(card.code_table.as_ref().map(|_| "lists codes and their labels".into()));
    facts.extend(note("comment", &card.comment));
    facts.extend(note("owner says", &edits.description));
    facts.join("; ")
}

/// What the catalog says of a column.
pub fn declared(key: &str, column: &CardColumn, data_type: &str, card: &Card) -> Vec<String> {
    let mut facts = vec![format!("\"{key}\" {}", one_line(data_type, 60))];
    if card.primary_key.contains(&column.name) {
        facts.push("primary key".into());
    }
    if card.foreign_keys.iter().any(|foreign| foreign.columns.contains(&column.name)) {
        facts.push("foreign key".into());
    }
    facts.extend(note("comment", &column.comment));
    facts
}

pub fn column_line(key: &str, column: &CardColumn, card: &Card, edit: &ColumnEdit) -> String {
    let mut facts = declared(key, column, &column.data_type, card);
    facts.extend(note("owner says", &edit.description));
    facts.extend(column.shape.clone());
    let null_share = column.null_share.filter(|share| *share >= 0.01);
    facts.extend(null_share.map(|share| format!("{:.0}% null", share * 100.0)));
    if column.withheld.is_some() || edit.personal == Some(true) {
        facts.push("values withheld".into());
    } else {
        facts.extend(value_facts(&column.values));
    }
    facts.join("; ")
}

fn value_facts(values: &ColumnValues) -> Vec<String> {
    let value = |text: &str| quoted(text, LONGEST_VALUE);
    if let Some(codes) = values.codes.as_ref().filter(|codes| !codes.values.is_empty()) {
        let labelled = |code: &Code| match &code.label {
            Some(label) => format!("{}={}", value(&code.value), value(label)),
            None => value(&code.value),
        };
        return vec![format!(
            "codes {}",
            listed(&codes.values.iter().map(labelled).collect::<Vec<_>>(), MOST_CODES)
        )];
    }
    let mut examples: Vec<String> = Vec::new();
    for example in values.frequent.iter().map(|(text, _)| text).chain(values.samples.iter().flatten()) {
        if examples.len() < MOST_EXAMPLES && !examples.contains(&value(example)) {
            examples.push(value(example));
        }
    }
    let range = values.range.as_ref().map(|(low, high)| format!("{} to {}", value(low), value(high)));
    range.into_iter().chain((!examples.is_empty()).then(|| format!("e.g. {}", examples.join(", ")))).collect()
}
