//! A result as a model reads it.

use serde_json::Value;
use tablekeep_domain::{counted, shortened};

use super::SqlResult;
use crate::tools::one_line;

const MOST_BYTES: usize = 24_000;
const CELL_CHARS: usize = 1_000;
const LEAST_CELL_CHARS: usize = 20;

fn row_text(row: &[Value], cell_chars: usize) -> String {
    let cell =
        |cell: &Value| cell.as_str().map_or_else(|| cell.clone(), |text| shortened(text, cell_chars).into());
    row.iter().map(cell).collect::<Value>().to_string()
}

/// Each row is a JSON array, so that no value can pose as another row or as a warning.
pub(crate) fn result_text(result: &SqlResult, most_rows: usize) -> String {
    let mut lines: Vec<String> =
        result.warnings.iter().map(|text| format!("Warning: {}", one_line(text))).collect();
    lines.extend(result.remarks().map(|remark| one_line(&remark)));
    lines.push(Value::from(result.columns.clone()).to_string());
    let (mut shown, mut bytes, mut shortens) = (0, 0, false);
    for row in result.rows.iter().take(most_rows) {
        let mut chars = CELL_CHARS;
        // The first row is always shown, with as much of each value as fits.
        while shown == 0 && chars > LEAST_CELL_CHARS && row_text(row, chars).len() > MOST_BYTES {
            chars /= 2;
        }
        let line = row_text(row, chars);
        bytes += line.len();
        if shown > 0 && bytes > MOST_BYTES {
            break;
        }
        lines.push(line);
        shortens |= row.iter().filter_map(Value::as_str).any(|text| text.chars().nth(chars).is_some());
        shown += 1;
    }
    let total = counted(result.rows.len(), "row");
    let advice = "Aggregate, filter or select fewer columns for the rest.";
    lines.push(match (result.truncated, shown < result.rows.len()) {
        (true, _) => {
            format!("The result was cut: these are the first {shown} of more than {total}. {advice}")
        }
        (false, true) => format!("The result was cut: these are the first {shown} of {total}. {advice}"),
        (false, false) => format!("{total}."),
    });
    if shortens {
        lines.push(
            "Long values are cut where they end in …. Select fewer columns, or a part with substr.".into(),
        );
    }
    if result.masked {
        lines.push("Personal values are masked. Do not try to recover them.".to_owned());
    }
    lines.join("\n")
}
