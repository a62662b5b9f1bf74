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

fn notes<'a>(comment: &'a Option<String>, description: &'a Option<String>) -> impl Iterator<Item = String> {
    [("comment", comment), ("owner says", description)]
        .into_iter()
        .filter_map(|(source, text)| Some(format!("{source} {}", quoted(text.as_ref()?, LONGEST_NOTE))))
}

pub fn table_line(name: &TableName, card: &Card, edits: &Edits) -> String {
    let kind = if card.kind.is_view() { "View" } else { "Table" };
    let mut facts = vec![format!("{kind} {}", one_line(&name.to_string(), LONGEST_NOTE))];
    facts.extend(card.rows.map(|rows| format!("{} rows", rows.count)));
    facts.extend(card.code_table.as_ref().map(|_| "lists codes and their labels".into()));
    facts.extend(notes(&card.comment, &edits.description));
    facts.join("; ")
}

pub fn column_line(key: &str, column: &CardColumn, card: &Card, edit: &ColumnEdit) -> String {
    let mut facts = vec![format!("\"{key}\" {}", one_line(&column.data_type, 60))];
    if card.primary_key.contains(&column.name) {
        facts.push("primary key".into());
    }
    if card.foreign_keys.iter().any(|foreign| foreign.columns.contains(&column.name)) {
        facts.push("foreign key".into());
    }
    facts.extend(notes(&column.comment, &edit.description));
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
