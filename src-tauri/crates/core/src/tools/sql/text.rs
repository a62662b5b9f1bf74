//! A result as a model reads it.

use serde_json::Value;
use tablekeep_domain::counted;

use super::SqlResult;
use crate::tools::{one_line, shortened};

const MOST_BYTES: usize = 24_000;
const CELL_CHARS: usize = 1_000;

/// Each row is a JSON array, so that no value can pose as another row or as a warning.
pub(crate) fn result_text(result: &SqlResult, most_rows: usize) -> String {
    let mut lines: Vec<String> =
        result.warnings.iter().map(|text| format!("Warning: {}", one_line(text))).collect();
    lines.push(Value::from(result.columns.clone()).to_string());
    let (mut shown, mut bytes) = (0, 0);
    for row in result.rows.iter().take(most_rows) {
        let cell = |cell: &Value| {
            cell.as_str().map_or_else(|| cell.clone(), |text| shortened(text, CELL_CHARS).into())
        };
        let line = row.iter().map(cell).collect::<Value>().to_string();
        bytes += line.len();
        if bytes > MOST_BYTES {
            break;
        }
        lines.push(line);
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
    if result.masked {
        lines.push("Personal values are masked. Do not try to recover them.".to_owned());
    }
    lines.join("\n")
}
