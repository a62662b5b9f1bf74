//! Reads a file of questions with their SQL. Nothing is saved here.

use std::path::Path;

use serde_json::Value;
use tablekeep_domain::{Error, ErrorCode, QuestionDraft, Result, listed};

use super::grid::{self, Grid};
use super::headers::word_key;
use super::{ImportFormat, document, table};
use crate::files::{self, damaged};
use crate::limits;
use crate::sheet_text::cell_text;

/// The headers or keys of the question, the SQL, the pin and the connection, likeliest first.
const NAMES: [&str; 4] = [
    "question questions verifiedquestion businessquestion userquestion questiontext naturallanguagequestion 질문 \
     prompt utterance naturallanguage nl text",
    "sql verifiedsql approvedsql goldsql goldensql expectedsql sqlquery sqlstatement verifiedquery query 쿼리",
    "pinned pin 고정",
    "connection database db dbid dbname",
];
const YES: &str = "true yes y 1 x pin pinned 예";
const NO: &str = "false no n 0 아니오";

#[derive(Clone, Debug, PartialEq)]
pub struct QuestionRecord {
    /// The row as a spreadsheet shows it. In YAML and JSON, its place in the file, from 1.
    pub number: usize,
    /// Tidied, or why it cannot be.
    pub draft: Result<QuestionDraft>,
    /// The file has a word on whether it is pinned.
    pub tells_pin: bool,
    pub connection: Option<String>,
}

/// Fails only when the file as a whole cannot be read.
pub fn read_questions(path: &Path, encoding: Option<&str>) -> Result<Vec<QuestionRecord>> {
    let bytes = files::read(path, limits::FILE_BYTES)?;
    let records = match files::extension(path).as_str() {
        "json" | "jsonl" | "ndjson" => {
            let text = files::decode(&bytes, encoding)?;
            let values = serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<_, _>>();
            from_document(&Value::Array(values.map_err(|cause| damaged("JSON", cause))?))
        }
        "yaml" | "yml" => from_document(&document::parse_yaml(&files::decode(&bytes, encoding)?)?),
        _ => from_grids(&grid::read_by(path, &bytes, encoding, |grids| Some(find_headers(grids)?.0))?)?,
    };
    if records.is_empty() {
        return Err(Error::invalid("The file holds no question.")
            .remedy("Give each one a \"question\" and its \"sql\", as columns or as keys."));
    }
    Ok(records)
}

/// The place of each field among these names.
fn fields<'a>(names: impl Iterator<Item = &'a str>) -> [Option<usize>; 4] {
    let keys: Vec<_> = names.map(|name| word_key(name.split('(').next().unwrap_or(name))).collect();
    NAMES.map(|known| known.split_whitespace().find_map(|name| keys.iter().position(|key| key == name)))
}

/// The grid, the row and each field's column.
fn find_headers(grids: &[Grid]) -> Option<(usize, usize, [Option<usize>; 4])> {
    grids.iter().enumerate().find_map(|(index, grid)| {
        grid.rows.iter().take(limits::HEADER_ROWS).enumerate().find_map(|(at, row)| {
            let found = fields(row.cells.iter().map(|(_, header)| header.as_str()));
            let columns = found.map(|place| Some(row.cells[place?].0));
            found[0].and(found[1]).map(|_| (index, at, columns))
        })
    })
}

fn from_grids(grids: &[Grid]) -> Result<Vec<QuestionRecord>> {
    let Some((grid, at, columns)) = find_headers(grids) else {
        let headers = table::likeliest_headers(grids);
        if headers.is_empty() {
            return grids.iter().find_map(|grid| grid.fault.clone()).map_or(Ok(Vec::new()), Err);
        }
        let message = format!(
            "The question and SQL columns were not both found. The headers are: {}.",
            listed(&headers, 20)
        );
        return Err(
            Error::new(ErrorCode::ColumnNeeded, message).remedy("Head them \"question\" and \"sql\".")
        );
    };
    let Grid { format, rows, fault, .. } = &grids[grid];
    fault.clone().map_or(Ok(()), Err)?;
    let header = &rows[at];
    let records = rows[at + 1..].iter().filter(|row| row.cells != header.cells).filter_map(|row| {
        let texts = columns.map(|column| Some(cell_text(row.cell(column?)).to_owned()));
        if texts[..2].iter().flatten().all(|text| text.trim_matches([' ', ':', '-', '`']).is_empty()) {
            return None;
        }
        let mut record = record(row.number, texts);
        // The SQL's first part could run, and give another number.
        if *format != ImportFormat::Xlsx && row.cells.iter().any(|(at, _)| *at >= header.width) {
            record.draft = Err(table::overflow());
        }
        Some(record)
    });
    Ok(records.collect())
}

/// Every object that has a question, at any depth, as under a semantic model's `verified_queries`.
fn from_document(document: &Value) -> Vec<QuestionRecord> {
    let has_question = |value: &Value| texts_of(value)[0].is_some();
    let (mut due, mut records) = (vec![document], Vec::new());
    while let Some(value) = due.pop() {
        let items: Vec<_> = match value {
            _ if has_question(value) => vec![value],
            Value::Array(items) => items.iter().collect(),
            Value::Object(object) => {
                due.extend(object.values().rev());
                continue;
            }
            _ => continue,
        };
        if !items.iter().copied().any(has_question) {
            due.extend(items.into_iter().rev());
            continue;
        }
        // One that stands among questions and lacks its own is a mistake to report.
        for item in items.into_iter().filter(|item| !item.is_null()) {
            records.push(record(records.len() + 1, texts_of(item)));
        }
    }
    records
}

fn texts_of(value: &Value) -> [Option<String>; 4] {
    let Value::Object(object) = value else { return Default::default() };
    fields(object.keys().map(String::as_str)).map(|place| match object.values().nth(place?)? {
        Value::String(text) => Some(text.clone()),
        Value::Null => Some(String::new()),
        Value::Array(_) | Value::Object(_) => None,
        other => Some(other.to_string()),
    })
}

fn record(number: usize, [question, sql, pin, connection]: [Option<String>; 4]) -> QuestionRecord {
    let word = pin.as_deref().unwrap_or_default().trim().to_lowercase();
    let is_among = |words: &str| words.split(' ').any(|own| own == word);
    let sql = sql.unwrap_or_default();
    let fenced = sql.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    let sql = fenced.map_or(sql.as_str(), |code| code.trim_start_matches("sql")).to_owned();
    let draft = match word.is_empty() || is_among(YES) || is_among(NO) {
        true => QuestionDraft { question: question.unwrap_or_default(), sql, pinned: is_among(YES) }.tidied(),
        false => {
            Err(Error::invalid("Its pin is neither yes nor no.").remedy("Write one of those, or nothing."))
        }
    };
    QuestionRecord {
        number,
        draft,
        tells_pin: pin.is_some(),
        connection: connection.filter(|name| !name.is_empty()),
    }
}
