//! Each tool, once. A struct's comment is the description that the model reads, and its fields are the arguments.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde_json::Value;
use tablekeep_domain::{Error, Result};
use tablekeep_glossary::{Entry, Link};
use tablekeep_model::{ToolCall, ToolDefinition};
use tablekeep_review::FoundValue;

use super::stand_ins::refuse_stand_ins;
use super::{
    Caller, DEFAULT_SEARCH_LIMIT, QueryRun, SqlRequest, Trace, one_line, resolve_as_written, result_text,
};
use crate::{GlossaryMatch, Proposal};

const MOST_FOUND: usize = 50;
const ROWS_SHOWN: usize = 200;
const NAME_BY_KEY: &str =
    "It means nothing outside this conversation. Refer to the person by their row's key.";
const PROPOSED: &str = "It is on the user's personal review list, waiting for their approval.";

pub struct ToolSpec {
    pub definition: ToolDefinition,
    /// It changes nothing in the workspace. No tool changes a database.
    pub read_only: bool,
}

macro_rules! tools {
    ($($name:literal: $arguments:ty, read_only: $read_only:literal, $activity:literal;)*) => {
        pub(super) fn specs() -> Vec<ToolSpec> {
            vec![$(ToolSpec { definition: definition::<$arguments>($name), read_only: $read_only }),*]
        }

        impl Caller<'_> {
            pub(crate) async fn run_uncounted(&self, call: &ToolCall, trace: &mut Trace) -> Result<String> {
                match call.name.as_str() {
                    $($name => call.parse::<$arguments>()?.run(self, trace).await,)*
                    other => Err(Error::not_found(format!("There is no tool named \"{other}\"."))
                        .remedy(format!("Use one of: {}.", [$($name),*].join(", ")))),
                }
            }

            /// What to show a person while the call runs.
            pub(crate) fn activity(call: &ToolCall) -> Option<&'static str> {
                match call.name.as_str() {
                    $($name => Some($activity),)*
                    _ => None,
                }
            }
        }
    };
}

tools! {
    "search_tables": SearchTables, read_only: true, "Searching the tables";
    "lookup_terms": LookupTerms, read_only: true, "Looking up terms";
    "list_tables": ListTables, read_only: true, "Listing the tables";
    "get_table_card": GetTableCard, read_only: true, "Reading a card";
    "run_sql": RunSql, read_only: true, "Running a query";
    "find_values": FindValues, read_only: true, "Looking for a value";
    "add_table_note": AddTableNote, read_only: false, "Adding a note";
    "propose_term": ProposeTerm, read_only: false, "Proposing a term";
}

fn definition<Arguments: JsonSchema>(name: &str) -> ToolDefinition {
    let settings = SchemaSettings::draft07().with(|settings| settings.meta_schema = None);
    let mut schema = settings.into_generator().into_root_schema_for::<Arguments>();
    schema.remove("title");
    let description = schema.remove("description").unwrap_or_default();
    let mut parameters = Value::from(schema);
    // Some model servers refuse a list of types, and an argument that is not required needs no null.
    for property in parameters["properties"].as_object_mut().into_iter().flat_map(|all| all.values_mut()) {
        if let Some(first) = property["type"].get(0).cloned() {
            property["type"] = first;
        }
        property.as_object_mut().map(|property| property.remove("format"));
    }
    ToolDefinition {
        name: name.to_owned(),
        description: one_line(description.as_str().unwrap_or_default()),
        parameters,
    }
}

/// Finds the tables for a question, best first, after the approved definitions of the business terms in it.
#[derive(Deserialize, JsonSchema)]
struct SearchTables {
    /// The user's question in their own words, or words to look for.
    question: String,
    /// How many tables to give: 15 unless set, and at most 50.
    limit: Option<usize>,
}

impl SearchTables {
    async fn run(self, caller: &Caller<'_>, trace: &mut Trace) -> Result<String> {
        let limit = self.limit.unwrap_or(DEFAULT_SEARCH_LIMIT).clamp(1, MOST_FOUND);
        caller.session.search_text(&caller.reach()?, &self.question, limit, trace)
    }
}

/// Gives the approved definitions, formulas and linked tables of the business terms in a question.
#[derive(Deserialize, JsonSchema)]
struct LookupTerms {
    /// The user's question in their own words, or a term.
    question: String,
}

impl LookupTerms {
    async fn run(self, caller: &Caller<'_>, trace: &mut Trace) -> Result<String> {
        let GlossaryMatch { block, entries, .. } = caller.session.match_glossary(&self.question)?;
        trace.loaded(&entries);
        Ok(if block.is_empty() { "The glossary defines no term in that text.".to_owned() } else { block })
    }
}

/// Lists the names of the usable tables, a page at a time, with a summary of the database.
#[derive(Deserialize, JsonSchema)]
struct ListTables {
    /// Counted from 1.
    page: Option<usize>,
}

impl ListTables {
    async fn run(self, caller: &Caller<'_>, trace: &mut Trace) -> Result<String> {
        caller.list_tables(self.page.unwrap_or(1).max(1), trace)
    }
}

/// Gives a table's card: its columns, code values, joins, notes, and what has changed since it was analyzed.
/// Read it before writing SQL on the table.
#[derive(Deserialize, JsonSchema)]
struct GetTableCard {
    /// As `table` or `schema.table`.
    table: String,
}

impl GetTableCard {
    async fn run(self, caller: &Caller<'_>, trace: &mut Trace) -> Result<String> {
        Ok(caller.session.open_card(&*caller.reach()?, &self.table, trace)?.text)
    }
}

/// Runs one read-only query in the database's own dialect. Long results are cut, so aggregate in SQL. Personal
/// values come back masked, though they can be filtered, joined, counted, summed and averaged.
#[derive(Deserialize, JsonSchema)]
struct RunSql {
    /// One SELECT statement.
    sql: String,
    /// The user's question in their own words, so that the query is checked against the terms in it.
    question: Option<String>,
}

impl RunSql {
    async fn run(self, caller: &Caller<'_>, trace: &mut Trace) -> Result<String> {
        let request =
            SqlRequest { sql: &self.sql, question: caller.said.or(self.question.as_deref()), timeout: None };
        let reach = caller.reach()?;
        let result = caller.session.masked_sql(&reach, request, caller.cancel, trace).await;
        let verified = match &result {
            Ok(_) => caller.session.verified_match(&reach, &self.sql, request.question)?,
            Err(error) => {
                trace.used.failure(error);
                None
            }
        };
        let standing = verified.as_ref().map(|found| format!("\n{}", found.sentence())).unwrap_or_default();
        let text =
            result.as_ref().map(|result| result_text(result, ROWS_SHOWN) + &standing).map_err(Error::clone);
        trace.queries.push(QueryRun {
            sql: self.sql,
            error: text.clone().err(),
            result: result.ok(),
            verified,
        });
        text
    }
}

/// Finds how a product, place, company or code is really spelled, and in which column. Use it before filtering on
/// a value that no card shows.
#[derive(Deserialize, JsonSchema)]
struct FindValues {
    /// The value as the user wrote it.
    text: String,
    /// Look in this table only, as `table` or `schema.table`. Large tables are searched only when named.
    table: Option<String>,
}

impl FindValues {
    async fn run(self, caller: &Caller<'_>, trace: &mut Trace) -> Result<String> {
        refuse_stand_ins([&self.text], "Compare it with its own column in run_sql.")?;
        let reach = caller.reach()?;
        let found = caller
            .session
            .find_values(&reach, &self.text, self.table.as_deref(), caller.cancel, trace)
            .await?;
        let line = |one: &FoundValue| {
            let label = one.label.as_ref().map(|label| format!(", labelled {}", Value::from(label.as_str())));
            one_line(&format!(
                "{}.{}: {}{}",
                one.name,
                one.column,
                Value::from(one.value.as_str()),
                label.unwrap_or_default()
            ))
        };
        let nothing = "No value like it was found. Personal columns are not searched, and a large table only when it is named.";
        Ok(if found.is_empty() {
            nothing.to_owned()
        } else {
            found.iter().map(line).collect::<Vec<_>>().join("\n")
        })
    }
}

/// Records a lasting fact about a table that the user mentioned, such as which rows are tests. Everyone sees the
/// note on the table's card, so put nothing private in it, and none of your own guesses.
#[derive(Deserialize, JsonSchema)]
struct AddTableNote {
    /// As `table` or `schema.table`.
    table: String,
    /// The fact, in a sentence or two.
    #[serde(alias = "note")]
    text: String,
}

impl AddTableNote {
    async fn run(self, caller: &Caller<'_>, trace: &mut Trace) -> Result<String> {
        let reach = caller.reach()?;
        let table = resolve_as_written(&reach, &self.table)?;
        refuse_stand_ins([&self.text], NAME_BY_KEY)?;
        if caller.session.rehearsal.is_none() {
            caller.session.save_note(table.id, None, &self.text)?;
        }
        trace.noted.push(table.name.clone());
        Ok(format!("The note is on the card of {}.", one_line(&table.name.to_string())))
    }
}

/// Proposes a glossary entry when the user states what a business term means. It goes to their personal review
/// list, and is not loaded until they approve it.
#[derive(Deserialize, JsonSchema)]
struct ProposeTerm {
    term: String,
    /// The meaning, as the user stated it.
    definition: String,
    /// A SQL expression that computes it, if the definition gives one.
    formula: Option<String>,
    /// Other correct names for it.
    synonyms: Option<Vec<String>>,
    /// The tables that it is computed from.
    tables: Option<Vec<String>>,
}

impl ProposeTerm {
    async fn run(self, caller: &Caller<'_>, trace: &mut Trace) -> Result<String> {
        refuse_stand_ins([&self.term, &self.definition].into_iter().chain(&self.formula), NAME_BY_KEY)?;
        let link = |table: &String| {
            let reach = caller.reach()?;
            let table = resolve_as_written(&reach, table)?.name.to_string();
            Ok(Link { connection: reach.connection.name.clone(), table })
        };
        let entry = Entry {
            links: self.tables.iter().flatten().map(link).collect::<Result<_>>()?,
            term: self.term.clone(),
            definition: self.definition,
            formula: self.formula,
            synonyms: self.synonyms.unwrap_or_default(),
            ..Entry::default()
        };
        if caller.session.rehearsal.is_some() {
            return Ok(PROPOSED.to_owned());
        }
        let outcome = match caller.session.propose_term(entry, caller.said.unwrap_or_default())? {
            Proposal::Added(_) | Proposal::Waiting(_) => {
                trace.proposed.push(self.term);
                PROPOSED
            }
            Proposal::Rejected => "The user rejected this definition before, so it was not proposed again.",
            Proposal::Known => "The glossary has this definition already.",
        };
        Ok(outcome.to_owned())
    }
}
