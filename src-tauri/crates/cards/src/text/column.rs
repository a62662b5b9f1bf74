//! One line per column.

use std::cmp::Reverse;

use tablekeep_domain::{
    CardColumn, CardView, Change, Code, CodeOrigin, CodeSet, JsonKeys, TypeFamily, Withheld, name_after,
};

use super::quoting::{data_type, identifier, literal, one_line, prose};
use super::thousands;

const DESCRIPTION_CHARS: usize = 300;

pub fn is_removed(view: &CardView, column: &CardColumn) -> bool {
    view.changes
        .iter()
        .any(|change| matches!(change, Change::ColumnRemoved { .. }) && change.column() == Some(&column.name))
}

/// The name and type that a query must go by now.
pub fn heading(view: &CardView, column: &CardColumn) -> String {
    let name = present_name(view, column);
    let retyped = view.changes.iter().find_map(|change| match change {
        Change::TypeChanged { column, to, .. } if column == name => Some(to),
        _ => None,
    });
    let heading =
        format!("{} {}", identifier(view.engine, name), data_type(retyped.unwrap_or(&column.data_type)));
    heading.trim_end().to_owned()
}

pub fn present_name<'a>(view: &'a CardView, column: &'a CardColumn) -> &'a str {
    name_after(&column.name, &view.changes)
}

pub fn line(view: &CardView, column: &CardColumn, most_codes: usize) -> String {
    if is_removed(view, column) {
        return format!("- {}: gone from the table; do not use it", identifier(view.engine, &column.name));
    }
    let mut facts = vec![];
    let description = view.edits.column(&column.name).description.as_ref().or(column.meaning.as_ref());
    facts.extend(description.map(|text| prose(text, DESCRIPTION_CHARS)));
    let comment = column.comment.as_ref().filter(|comment| Some(*comment) != description);
    facts.extend(comment.map(|text| format!("comment {}", prose(text, DESCRIPTION_CHARS))));
    facts.extend(match column.null_share {
        Some(1.0) => Some("all null".to_owned()),
        Some(share) if share > 0.0 => Some(format!("{} null", percent(share.into()))),
        _ => None,
    });
    facts.extend(match (column.withheld, column.shape.as_deref()) {
        (Some(Withheld::Personal), None | Some("personal")) => Some("personal, values masked".to_owned()),
        (Some(Withheld::Personal), Some(shape)) => Some(format!("{shape}, personal, values masked")),
        (Some(_), shape) => Some(format!("{}, values not kept", shape.unwrap_or("content"))),
        (None, shape) if column.doubtful => {
            let which = if column.values.frequent.is_empty() { "values" } else { "rare values" };
            Some(shape.map_or(format!("{which} not kept"), |shape| format!("{shape}, {which} not kept")))
        }
        (None, shape) => shape.map(str::to_owned),
    });
    let values = &column.values;
    facts.extend(values.json.as_ref().map(json_keys));
    let shown = |value: &str| literal(value, column.family);
    if let Some(set) = &values.codes {
        facts.push(codes(set, column.family, most_codes));
    } else if let Some((low, high)) = &values.range {
        facts.push(if low == high {
            format!("one value seen, {}", shown(low))
        } else {
            format!("{} to {}", shown(low), shown(high))
        });
    }
    // In a column with a range, only a value that dominates is worth its tokens.
    let rows = f64::from(view.card.sampled_rows.max(1));
    let least = match &values.range {
        Some((low, high)) if low == high => f64::INFINITY,
        Some(_) => 0.3,
        None => 0.05,
    };
    let frequent: Vec<_> = (values.frequent.iter().map(|(value, count)| (value, f64::from(*count) / rows)))
        .filter(|(_, share)| *share >= least)
        .map(|(value, share)| format!("{} {}", shown(value), percent(share)))
        .collect();
    if !frequent.is_empty() {
        facts.push(format!("often {}", frequent.join(", ")));
    }
    let not_null = if column.not_null { " not null" } else { "" };
    let separator = if facts.is_empty() { "" } else { ": " };
    format!("- {}{not_null}{separator}{}", heading(view, column), facts.join("; "))
}

fn json_keys(JsonKeys { keys, partial }: &JsonKeys) -> String {
    let listed: Vec<_> =
        keys.iter().map(|key| format!("{} {}", one_line(&key.path), key.types.join("|"))).collect();
    let any = if keys.iter().any(|key| key.path.contains('*')) { " (* is any key)" } else { "" };
    format!("keys{any} {}{}", listed.join(", "), if *partial { ", and others" } else { "" })
}

fn codes(set: &CodeSet, family: TypeFamily, most: usize) -> String {
    let mut codes: Vec<&Code> = set.values.iter().collect();
    if codes.len() > most {
        codes.sort_by_key(|code| Reverse(code.count));
        codes.truncate(most);
    }
    let rows: u64 = set.values.iter().filter_map(|code| code.count).sum();
    let one = |code: &&Code| {
        let label = code.label.as_ref().map(|label| format!("={}", prose(label, 60))).unwrap_or_default();
        let count = code
            .count
            .filter(|_| rows > 0)
            .map(|count| format!(" ({})", thousands(count)))
            .unwrap_or_default();
        let count = if code.absent { " (no rows now)" } else { &count };
        format!("{}{label}{count}", literal(&code.value, family))
    };
    let groups: Vec<_> = codes
        .chunk_by(|a, b| a.group == b.group)
        .map(|same| {
            let list = same.iter().map(one).collect::<Vec<_>>().join(", ");
            match &same[0].group {
                Some(group) => format!("in {} [{list}]", literal(group, TypeFamily::Text)),
                None => list,
            }
        })
        .collect();
    let title = match set.origin {
        _ if codes.is_empty() => return "code column, no values seen".to_owned(),
        CodeOrigin::Declared => "allowed values",
        _ if set.complete => "codes",
        _ => "codes (partial set, others may exist)",
    };
    let left_out = match set.values.len() - codes.len() {
        0 => String::new(),
        more => format!(" and {} more not shown", thousands(more as u64)),
    };
    format!("{title} {}{left_out}", groups.join(", "))
}

fn percent(share: f64) -> String {
    match share * 100.0 {
        percent if percent < 1.0 => "<1%".to_owned(),
        percent if percent > 99.0 && percent < 100.0 => ">99%".to_owned(),
        percent => format!("{percent:.0}%"),
    }
}
