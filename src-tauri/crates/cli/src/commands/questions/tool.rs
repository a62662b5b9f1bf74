use std::path::PathBuf;
use std::time::Duration;

use clap::Subcommand;
use serde_json::Value;
use tablekeep_core::{
    DEFAULT_SEARCH_LIMIT, Error, FoundValue, Result, SqlRequest, SqlResult, examples_block,
};
use tablekeep_domain::counted;

use super::{Asker, until_interrupted};
use crate::terminal::{aligned, duration, grid, or_if_empty, table_list};
use crate::{Context, Exit};

/// Use the model's tools, which give only what a model may get
#[derive(Subcommand)]
pub(crate) enum Tool {
    /// List the usable tables
    Tables {
        #[command(flatten)]
        asker: Asker,
    },
    /// Print a card as the model reads it
    Card {
        #[command(flatten)]
        asker: Asker,
        table: String,
    },
    /// Rank the tables for a question, after its glossary block and the closest verified questions
    Search {
        #[command(flatten)]
        asker: Asker,
        #[arg(required_unless_present = "lines", conflicts_with = "lines")]
        text: Option<String>,
        /// Search for each line of this file
        #[arg(long, value_name = "FILE")]
        lines: Option<PathBuf>,
        /// The most tables to give
        #[arg(long, default_value_t = DEFAULT_SEARCH_LIMIT)]
        limit: usize,
    },
    /// Run and review one read-only query, with personal values masked
    Sql {
        #[command(flatten)]
        asker: Asker,
        #[arg(allow_hyphen_values = true)]
        sql: String,
        /// When to stop it on the server [default: the connection's statement timeout]
        #[arg(long, value_parser = duration)]
        timeout: Option<Duration>,
        /// The question that it answers, to check it against that question's terms
        #[arg(long, value_name = "TEXT")]
        question: Option<String>,
    },
    /// Find how a value is really spelled, and in which column
    Values {
        #[command(flatten)]
        asker: Asker,
        text: String,
        /// Look in this table only
        #[arg(long)]
        table: Option<String>,
    },
    /// Add a note to a table's card
    Note {
        #[command(flatten)]
        asker: Asker,
        table: String,
        text: String,
    },
}

impl Tool {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        match self {
            Self::Tables { asker } => {
                let tables = asker.within(session)?.tool_tables(&asker.name)?;
                let rows = || table_list(tables.iter().map(|table| (table, None)));
                out.show(&tables, || or_if_empty(&tables, "No usable tables.", rows))
            }
            Self::Card { asker, table } => {
                let card = asker.within(session)?.tool_card(&asker.name, &table)?;
                out.show(&card, || card.text.clone())
            }
            Self::Search { asker, text, lines, limit } => {
                let read = |path: PathBuf| {
                    std::fs::read_to_string(&path).map_err(|error| Error::file("read", &path, error))
                };
                let file = lines.map(read).transpose()?.unwrap_or_default();
                for question in text.as_deref().into_iter().chain(file.trim_start_matches('\u{FEFF}').lines())
                {
                    let found = asker.within(session)?.tool_search(&asker.name, question, limit)?;
                    out.show(&found, || {
                        let rows = (found.tables.iter())
                            .map(|table| (&table.summary, table.also_in.as_ref().map(ToString::to_string)));
                        let tables = or_if_empty(&found.tables, "No table matches.", || table_list(rows));
                        let parts = [found.glossary.clone(), examples_block(&found.verified), tables];
                        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
                    })?;
                }
                Ok(Exit::Done)
            }
            Self::Sql { asker, sql, timeout, question } => {
                let request = SqlRequest { sql: &sql, question: question.as_deref(), timeout };
                let result = until_interrupted(async |cancel| {
                    asker.within(session)?.with_allowed_names().tool_sql(&asker.name, request, cancel).await
                })
                .await?;
                result.warnings.iter().filter(|_| !out.json).for_each(|warning| out.warn(warning));
                result.remarks().filter(|_| !out.json).for_each(|remark| out.note(&remark));
                out.show(&result, || result_grid(&result, usize::MAX))
            }
            Self::Values { asker, text, table } => {
                let table = table.as_deref();
                let found = until_interrupted(async |cancel| {
                    asker.within(session)?.tool_values(&asker.name, &text, table, cancel).await
                })
                .await?;
                let cells = |one: &FoundValue| {
                    [
                        one.name.to_string(),
                        one.column.clone(),
                        one.value.clone(),
                        one.label.clone().unwrap_or_default(),
                    ]
                };
                let list = || aligned(["TABLE", "COLUMN", "VALUE", "LABEL"], found.iter().map(cells));
                out.show(&found, || or_if_empty(&found, "No value like it was found.", list))
            }
            Self::Note { asker, table, text } => {
                let note = asker.within(session)?.tool_note(&asker.name, &table, &text)?;
                out.show(&note, || "Added the note.".to_owned())
            }
        }
    }
}

pub(crate) fn result_grid(result: &SqlResult, most_rows: usize) -> String {
    let cell = |cell: &Value| match cell {
        Value::Null => "NULL".to_owned(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let rows: Vec<Vec<String>> =
        result.rows.iter().take(most_rows).map(|row| row.iter().map(cell).collect()).collect();
    let cut =
        if result.truncated || rows.len() < result.rows.len() { ", cut from a longer result" } else { "" };
    format!("{}\n({}{cut})", grid(&result.columns, &rows, |_| true), counted(rows.len(), "row"))
}
