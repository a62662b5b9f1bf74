//! Asking a model what a table and its columns mean.

mod facts;
mod part;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use tablekeep_domain::{Card, CardColumn, Change, Edits, Result, TableName, listed};

pub use self::facts::unqualified_type;
use self::part::{Part, Question, expected_output};
use crate::prompt::{batches, one_line};
use crate::{Model, PromptPreview, Usage, ask_structured};

/// With these, a request and its reply fit a context of 8,192 tokens.
const MOST_COLUMNS_PER_PART: usize = 50;
const MOST_TOKENS_PER_PART: u64 = 3000;

/// The requests that describe one table, and the earlier meanings that need none.
pub struct Description {
    parts: Vec<Part>,
    kept: Meanings,
}

/// What a model said of a table and its columns.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Meanings {
    table: Option<String>,
    search_words: Vec<String>,
    columns: HashMap<String, String>,
}

impl Meanings {
    pub fn write_on(&self, card: &mut Card) {
        card.meaning.clone_from(&self.table);
        card.search_words.clone_from(&self.search_words);
        for column in &mut card.columns {
            column.meaning = self.columns.get(&column.name).cloned();
        }
    }

    fn still_true(old: &Card, changes: &[Change], new: &Card) -> Self {
        if old.meaning.is_none() {
            return Self::default();
        }
        let is_outdated = |name: &str| changes.iter().any(|change| change.outdates_column(name));
        let columns = new.columns.iter().filter(|column| !is_outdated(&column.name)).filter_map(|column| {
            let before = old.column(&column.name)?;
            // Its meaning was written with the values in view, and may quote them.
            let newly_withheld = column.withheld.is_some() && before.withheld.is_none();
            Some((column.name.clone(), before.meaning.clone().filter(|_| !newly_withheld)?))
        });
        let columns = columns.collect();
        if changes.iter().any(Change::outdates_table) {
            return Self { columns, ..Self::default() };
        }
        Self { table: old.meaning.clone(), search_words: old.search_words.clone(), columns }
    }
}

impl Description {
    /// With `earlier`, the old card and what changed since, only what that outdates is asked about.
    pub fn plan(
        name: &TableName,
        card: &Card,
        edits: &Edits,
        earlier: Option<(&Card, &[Change])>,
        language: &str,
    ) -> Self {
        let kept = earlier.map(|(old, changes)| Meanings::still_true(old, changes, card)).unwrap_or_default();
        let line = |key: &str, column: &CardColumn| {
            facts::column_line(key, column, card, edits.column(&column.name))
        };
        Self::asking(
            &facts::table_line(name, card, edits),
            card.columns.iter().collect(),
            line,
            kept,
            language,
        )
    }

    /// Tells the model nothing that is of one schema or of its rows, so that the answer holds for every schema
    /// with such a table. Its prompts are the same for them all, in whatever order each has its columns.
    pub fn of_structure(table: &str, card: &Card, language: &str) -> Self {
        let mut columns: Vec<_> = card.columns.iter().collect();
        columns.sort_unstable_by_key(|column| &column.name);
        let line = |key: &str, column: &CardColumn| {
            facts::declared(key, column, unqualified_type(&column.data_type), card).join("; ")
        };
        Self::asking(&facts::title(table, card), columns, line, Meanings::default(), language)
    }

    fn asking(
        title: &str,
        columns: Vec<&CardColumn>,
        line: impl Fn(&str, &CardColumn) -> String,
        kept: Meanings,
        language: &str,
    ) -> Self {
        let unknown = (1..).zip(&columns).filter(|(_, column)| !kept.columns.contains_key(&column.name));
        let questions = unknown.map(|(position, column)| {
            let key = part::key(&column.name, position);
            let facts = line(&key, column);
            Question { column: column.name.clone(), key, facts }
        });
        let mut groups =
            batches(questions.collect(), MOST_COLUMNS_PER_PART, MOST_TOKENS_PER_PART, |question| {
                &question.facts
            });
        if groups.is_empty() && kept.table.is_none() && !columns.is_empty() {
            groups.push(Vec::new());
        }
        let parts = groups.into_iter().enumerate().map(|(index, questions)| {
            let whole = index == 0 && kept.table.is_none();
            let mut heading = title.to_owned();
            heading.extend(kept.table.iter().map(|meaning| format!("\n{}", one_line(meaning, 140))));
            let others: Vec<String> = (columns.iter())
                .filter(|column| questions.iter().all(|question| question.column != column.name))
                .map(|column| one_line(&column.name, 64))
                .collect();
            if !others.is_empty() {
                heading += &format!("\nNot asked about: {}", listed(&others, if whole { 100 } else { 8 }));
            }
            Part::new(&heading, questions, whole, language)
        });
        Self { parts: parts.collect(), kept }
    }

    pub fn prompts(&self) -> Vec<PromptPreview> {
        self.parts.iter().map(|part| part.prompt.clone()).collect()
    }

    pub fn estimated_tokens(&self) -> Usage {
        self.parts.iter().map(Part::estimated_tokens).sum()
    }

    /// Fills in the card's meanings, or leaves it untouched. Tokens are counted either way.
    pub async fn run(&self, model: &dyn Model, card: &mut Card) -> (Usage, Result<()>) {
        let (usage, meanings) = self.ask(model).await;
        (usage, meanings.map(|meanings| meanings.write_on(card)))
    }

    pub async fn ask(&self, model: &dyn Model) -> (Usage, Result<Meanings>) {
        let mut meanings = self.kept.clone();
        let mut usage = Usage::default();
        for part in &self.parts {
            let (spent, answer) = ask_structured(model, &part.prompt.request()).await;
            usage += spent;
            if let Err(error) = answer.and_then(|answer| part.accept(answer, &mut meanings)) {
                return (usage, Err(error));
            }
        }
        (usage, Ok(meanings))
    }
}

/// Asks about a made-up table, as analysis would.
pub(crate) async fn try_describing(model: &dyn Model, language: &str) -> (Usage, Result<()>) {
    let questions = [("order_id", "integer; primary key"), ("amount", "numeric")].map(|(name, facts)| {
        Question { column: name.into(), key: name.into(), facts: format!("\"{name}\" {facts}") }
    });
    let part = Part::new("Table orders; 42 rows", questions.into(), true, language);
    let (usage, answer) = ask_structured(model, &part.prompt.request()).await;
    (usage, answer.and_then(|answer| part.accept(answer, &mut Meanings::default())))
}

/// An estimate from the number of columns alone, for use before any row is read.
pub fn rough_tokens(columns: usize, changed_columns: Option<usize>) -> Usage {
    const PER_REQUEST: usize = 330;
    const PER_COLUMN: usize = 25;
    match changed_columns.unwrap_or(columns) {
        0 => Usage::default(),
        asked => Usage {
            input: (asked.div_ceil(MOST_COLUMNS_PER_PART) * PER_REQUEST + asked * PER_COLUMN) as u64,
            output: expected_output(asked, changed_columns.is_none()),
        },
    }
}
