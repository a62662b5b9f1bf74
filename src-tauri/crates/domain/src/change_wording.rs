//! Changes in words.

use crate::{Change, LabelChange, Relabeled, ValueChange, counted, listed};

/// A summary goes into prompts, so its length is bounded. The changes themselves stay whole.
const MOST_NAMED: usize = 20;

impl Change {
    /// What it is of, then that before and after.
    pub fn sides(&self) -> Vec<[String; 3]> {
        let sides = |of: &str, before: &str, after: &str| [of, before, after].map(str::to_owned);
        let values = |change: &ValueChange| change.values.join(", ") + &in_group(&change.group);
        vec![match self {
            Self::ColumnAdded { column, data_type } => sides(column, "", data_type),
            Self::ColumnRemoved { column, data_type } => sides(column, data_type, ""),
            Self::ColumnRenamed { column, from } => sides(column, from, column),
            Self::TypeChanged { column, from, to } => sides(column, from, to),
            Self::ValuesAdded(change) => sides(&format!("{} values", change.column), "", &values(change)),
            Self::ValuesRemoved(change) => sides(&format!("{} values", change.column), &values(change), ""),
            Self::LabelChanged(change) => {
                let one = |label: &Relabeled| {
                    let of = format!("label of {}{}", label.value, in_group(&label.group));
                    sides(&of, &label.from, label.to.as_deref().unwrap_or_default())
                };
                return change.labels.iter().map(one).collect();
            }
            Self::ViewRedefined { diff } => {
                let lines = |mark| {
                    let lines = diff.iter().flat_map(|diff| diff.lines());
                    lines.filter_map(|line| line.strip_prefix(mark)).collect::<Vec<_>>().join(" … ")
                };
                sides("definition", &lines("- "), &lines("+ "))
            }
            Self::KeyChanged { primary, from, to } => {
                sides(key_name(*primary), &from.join(", "), &to.join(", "))
            }
            Self::CommentChanged { column, from, to } => {
                let of = format!("{} comment", column.as_deref().unwrap_or("table"));
                sides(&of, from, to.as_deref().unwrap_or_default())
            }
        }]
    }
}

/// As in "1 column added (RETURN_YN); 1 value added to STATUS_CODE (R)". It holds names and codes, and no other
/// text from the database.
pub fn change_summary(changes: &[Change]) -> Option<String> {
    let (mut added, mut removed, mut renamed, mut retyped, mut values) =
        (vec![], vec![], vec![], vec![], vec![]);
    let (mut commented, mut others) = (vec![], vec![]);
    for change in changes {
        match change {
            Change::ColumnAdded { column, .. } => added.push(column.clone()),
            Change::ColumnRemoved { column, .. } => removed.push(column.clone()),
            Change::ColumnRenamed { column, from } => renamed.push(format!("{from} → {column}")),
            Change::TypeChanged { column, from, to } => retyped.push(format!("{column}: {from} → {to}")),
            Change::ValuesAdded(change) => values.push(value_phrase(change, "added to")),
            Change::ValuesRemoved(change) => values.push(value_phrase(change, "removed from")),
            Change::LabelChanged(change) => others.push(label_phrase(change)),
            Change::ViewRedefined { .. } => others.push("view redefined".to_owned()),
            Change::KeyChanged { primary, from, to } => others.push(key_phrase(*primary, from, to)),
            Change::CommentChanged { column: None, .. } => others.push("table comment changed".to_owned()),
            Change::CommentChanged { column: Some(column), .. } => commented.push(column.clone()),
        }
    }
    if values.len() > MOST_NAMED {
        let more = values.split_off(MOST_NAMED).len();
        values.push(counted(more, "more value change"));
    }
    let phrases: Vec<String> = [
        (added, "column", "added"),
        (removed, "column", "removed"),
        (renamed, "column", "renamed"),
        (retyped, "column type", "changed"),
        (commented, "comment", "changed"),
    ]
    .into_iter()
    .filter(|(items, ..)| !items.is_empty())
    .map(|(items, noun, verb)| {
        format!("{} {verb} ({})", counted(items.len(), noun), listed(&items, MOST_NAMED))
    })
    .chain(values)
    .chain(others)
    .collect();
    (!phrases.is_empty()).then(|| phrases.join("; "))
}

fn shown(value: &str) -> &str {
    if value.is_empty() { "''" } else { value }
}

fn in_group(group: &Option<String>) -> String {
    group.as_ref().map(|group| format!(" in group {group}")).unwrap_or_default()
}

fn value_phrase(change: &ValueChange, verb: &str) -> String {
    let values: Vec<&str> = change.values.iter().map(|value| shown(value)).collect();
    format!(
        "{}{} {verb} {} ({}){}{}",
        if change.cut { "at least " } else { "" },
        counted(values.len(), "value"),
        change.column,
        listed(&values, MOST_NAMED),
        in_group(&change.group),
        if change.joined { ", now on the card" } else { "" },
    )
}

fn label_phrase(change: &LabelChange) -> String {
    let code = |label: &Relabeled| shown(&label.value).to_owned() + &in_group(&label.group);
    let codes: Vec<String> = change.labels.iter().map(code).collect();
    format!("{} changed in {} ({})", counted(codes.len(), "label"), change.column, listed(&codes, MOST_NAMED))
}

fn key_name(primary: bool) -> &'static str {
    if primary { "primary key" } else { "unique key" }
}

fn key_phrase(primary: bool, from: &[String], to: &[String]) -> String {
    let (key, before, after) = (key_name(primary), from.join(", "), to.join(", "));
    match (from, to) {
        ([], _) => format!("{key} added ({after})"),
        (_, []) => format!("{key} removed ({before})"),
        _ => format!("{key} changed ({before} → {after})"),
    }
}
