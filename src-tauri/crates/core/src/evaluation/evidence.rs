//! What is kept of a miss. Its rows are as a model gets them, so they hold no personal value.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tablekeep_compare::{Difference, difference};
use tablekeep_domain::{counted, listed, shortened};
use ts_rs::TS;

use super::judging::Ran;
use crate::Rows;

const ROWS_KEPT: usize = 10;
const COLUMNS_KEPT: usize = 20;
const CELL_CHARS: usize = 100;
const ANSWER_CHARS: usize = 600;
const SQL_CHARS: usize = 10_000;

/// Why a question did not pass.
#[derive(Serialize, Deserialize)]
pub(super) struct Details {
    pub(super) reason: String,
    pub(super) evidence: Option<Evidence>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[ts(rename = "EvaluationEvidence")]
pub struct Evidence {
    pub approved_sql: String,
    /// The query that the model's answer was drawn from, or its last if none ran.
    pub model_sql: Option<String>,
    /// The start of what the model wrote.
    pub answer: String,
    /// Approved rows that the model's result lacks.
    pub missing: DifferingRows,
    /// Rows of the model's result that are not approved.
    pub unexpected: DifferingRows,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct DifferingRows {
    pub columns: Vec<String>,
    /// The first few.
    #[ts(type = "(string | number | boolean | null)[][]")]
    pub rows: Rows,
    pub count: usize,
}

impl DifferingRows {
    /// With nothing for a null.
    pub fn as_text(&self) -> Vec<Vec<String>> {
        let text = |value: &Value| match value {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        self.rows.iter().map(|row| row.iter().map(text).collect()).collect()
    }

    fn of(ran: &Ran, places: &[usize]) -> Self {
        let masked: HashMap<_, _> = ran.seen_unmasked().iter().zip(&ran.seen.rows).collect();
        let cell =
            |value: &Value| value.as_str().map_or(value.clone(), |text| shortened(text, CELL_CHARS).into());
        // A row past those that a model gets has no masked form, and is only counted.
        let rows = places.iter().filter_map(|place| masked.get(&ran.rows()[*place]));
        Self {
            columns: ran
                .seen
                .columns
                .iter()
                .take(COLUMNS_KEPT)
                .map(|name| shortened(name, CELL_CHARS))
                .collect(),
            rows: rows.take(ROWS_KEPT).map(|row| row.iter().take(COLUMNS_KEPT).map(cell).collect()).collect(),
            count: places.len(),
        }
    }

    fn all(ran: &Ran) -> Self {
        Self::of(ran, &(0..ran.rows().len()).collect::<Vec<_>>())
    }
}

impl Evidence {
    /// Each side that has rows, under its heading.
    pub fn sides(&self) -> impl Iterator<Item = (String, &DifferingRows)> {
        let sides = [("Approved", &self.missing), ("The model's", &self.unexpected)];
        sides.into_iter().filter(|(_, side)| side.count > 0).map(|(whose, side)| {
            let part = format!(" ({} of {} shown)", side.rows.len(), side.count);
            (format!("{whose} rows{}", if side.rows.len() < side.count { &part } else { "" }), side)
        })
    }

    pub(super) fn new(approved: &Ran, model_sql: Option<&str>, answer: &str) -> Self {
        Self {
            approved_sql: shortened(&approved.sql, SQL_CHARS),
            model_sql: model_sql.map(|sql| shortened(sql, SQL_CHARS)),
            answer: shortened(answer.replace("**", "").trim(), ANSWER_CHARS),
            missing: DifferingRows::default(),
            unexpected: DifferingRows::default(),
        }
    }
}

impl Details {
    pub(super) fn of_no_result(reason: String, approved: &Ran, evidence: Evidence) -> Self {
        Self { reason, evidence: Some(Evidence { missing: DifferingRows::all(approved), ..evidence }) }
    }

    pub(super) fn of_difference(approved: &Ran, answer: &Ran, evidence: Evidence) -> Self {
        let Difference { missing, unexpected, lacking } = difference(approved.table(), answer.table());
        let (due, given) = (approved.rows().len(), answer.rows().len());
        let reason = if !answer.is_whole() {
            format!(
                "The model's result is too long to read, and the approved one has {}.",
                counted(due, "row")
            )
        } else if !lacking.is_empty() {
            let names: Vec<_> = lacking.iter().map(|place| &approved.seen.columns[*place]).collect();
            format!("The model's result has nothing for {}.", listed(&names, 5))
        } else if due != given {
            format!("The model's result has {}, and the approved one {due}.", counted(given, "row"))
        } else if missing.is_empty() {
            "The rows are right, but in another order.".to_owned()
        } else if due == 1 {
            "The model's result differs from the approved one.".to_owned()
        } else {
            format!("The results differ in {} of {due} rows.", missing.len())
        };
        let is_masked = approved.seen.masked || answer.seen.masked;
        let reason = reason + if is_masked { " Personal values are compared, but not shown." } else { "" };
        let (missing, unexpected) = match missing.is_empty() && unexpected.is_empty() {
            true => (DifferingRows::all(approved), DifferingRows::all(answer)),
            false => (DifferingRows::of(approved, &missing), DifferingRows::of(answer, &unexpected)),
        };
        Self { reason, evidence: Some(Evidence { missing, unexpected, ..evidence }) }
    }
}
