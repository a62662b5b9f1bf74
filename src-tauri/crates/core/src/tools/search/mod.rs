//! Ranking the usable tables for a question, with no model call.

mod documents;
mod index;
mod stamps;

use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use tablekeep_domain::{
    Card, Change, Result, TableName, UsableTable, change_summary, counted, deprecation_remark, listed,
    shortened,
};

pub(crate) use self::index::SearchIndexes;
use super::listing::heading;
use super::{Example, Trace, examples_block, one_line};
use crate::reach::{CodeTables, Reach};
use crate::{GlossaryMatch, Session, TableSummary};

pub const DEFAULT_SEARCH_LIMIT: usize = 15;
const COLUMNS_NAMED: usize = 12;
const SCHEMAS_NAMED: usize = 3;
const ABOUT_CHARS: usize = 160;
const ONE_OF_MANY: &str = "A table that is also in other schemas has the same columns there, and other rows. \
    Make sure which schema the question is about, and name it in a search to get its tables.";

#[derive(Clone, Debug, Serialize)]
pub struct ToolSearch {
    /// Best first.
    pub tables: Vec<FoundTable>,
    /// The glossary block, or nothing.
    pub glossary: String,
    /// The closest verified questions.
    pub verified: Vec<Example>,
}

#[derive(Clone, Debug, Serialize)]
pub struct FoundTable {
    #[serde(flatten)]
    pub summary: TableSummary,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub also_in: Option<OtherSchemas>,
}

/// The other tenants that have a table.
#[derive(Clone, Debug, Serialize)]
pub struct OtherSchemas {
    pub count: usize,
    /// The first few.
    pub schemas: Vec<String>,
}

impl fmt::Display for OtherSchemas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Also in {}", self.schemas.join(", "))?;
        match self.count - self.schemas.len() {
            0 => write!(f, "."),
            more => write!(f, " and {}.", counted(more, "more schema")),
        }
    }
}

struct Hit<'a> {
    table: &'a UsableTable,
    /// The same table in other tenants' schemas.
    alike: Vec<&'a UsableTable>,
}

impl Hit<'_> {
    fn also_in(&self) -> Option<OtherSchemas> {
        let schemas = self.alike.iter().take(SCHEMAS_NAMED).filter_map(|table| schema_name(&table.name));
        (!self.alike.is_empty()).then(|| OtherSchemas { count: self.alike.len(), schemas: schemas.collect() })
    }
}

/// With its catalog, where it has one.
fn schema_name(name: &TableName) -> Option<String> {
    let schema = name.schema.as_ref()?;
    Some(name.catalog.as_ref().map_or_else(|| schema.clone(), |catalog| format!("{catalog}.{schema}")))
}

impl Session {
    pub fn tool_search(&self, connection: &str, question: &str, limit: usize) -> Result<ToolSearch> {
        let reach = self.reach(connection)?;
        let (GlossaryMatch { block: glossary, .. }, found) = self.search(&reach, question, limit)?;
        let tables = found
            .iter()
            .map(|hit| FoundTable { summary: TableSummary::from(&**hit.table), also_in: hit.also_in() });
        Ok(ToolSearch { tables: tables.collect(), glossary, verified: self.examples(&reach, question)? })
    }

    pub(super) fn search_text(
        &self,
        reach: &Arc<Reach>,
        question: &str,
        limit: usize,
        trace: &mut Trace,
    ) -> Result<String> {
        let (GlossaryMatch { block, entries, .. }, found) = self.search(reach, question, limit)?;
        trace.loaded(&entries);
        let verdict = match found.is_empty() {
            true => "no table matches. Try other words, or list_tables.",
            false => "tables, best first. Open a card before querying its table.",
        };
        let mut lines = vec![block, examples_block(&self.examples(reach, question)?)];
        lines.retain(|block| !block.is_empty());
        lines.push(format!("{}: {verdict}", heading(&reach.connection)));
        let mut code_tables = CodeTables::default();
        for hit in &found {
            let table = hit.table;
            if !table.signals.is_empty() || table.changes.iter().any(Change::quotes_rows) {
                trace.read(table);
            }
            let shown = self.organization.read(|db| reach.show(db, table, &mut code_tables))?;
            lines.extend(shown.map(|shown| line(hit, shown.card, shown.edits.description)));
        }
        if found.iter().any(|hit| !hit.alike.is_empty()) {
            lines.push(ONE_OF_MANY.into());
        }
        Ok(lines.join("\n"))
    }

    fn search<'a>(
        &self,
        reach: &'a Arc<Reach>,
        question: &str,
        limit: usize,
    ) -> Result<(GlossaryMatch, Vec<Hit<'a>>)> {
        let terms = self.match_glossary(question)?;
        let links = terms.entries.iter().flat_map(|entry| &entry.links);
        let own = links.filter(|link| link.connection == reach.connection.name);
        let linked = own.filter_map(|link| reach.named(&link.name));
        let found = self.search_index(reach)?.search(reach, question, linked, limit);
        Ok((terms, found))
    }
}

fn line(hit: &Hit, mut card: Card, description: Option<String>) -> String {
    let table = hit.table;
    let mut names: Vec<String> = card.columns.iter().map(|column| column.name.clone()).collect();
    // A meaning that quotes a value goes with it, so that a hit draws on none of the table's rows.
    if card.meaning.is_some() {
        names.iter().for_each(|name| card.withdraw_values(name));
    }
    names.retain(|name| table.removed_columns().all(|gone| gone != name));
    let about = description.or(card.meaning).or(card.comment);
    let parts = [
        table
            .analyzed_at
            .map(|at| format!("- {} (analyzed {})", table.name, at.strftime("%Y-%m-%d %H:%M UTC"))),
        table.deprecated.then(|| format!("It is {}.", deprecation_remark(table.use_instead.as_ref()))),
        about.map(|about| serde_json::Value::from(shortened(&about, ABOUT_CHARS)).to_string()),
        Some(format!("Columns: {}.", listed(&names, COLUMNS_NAMED))),
        hit.also_in().map(|others| others.to_string()),
        change_summary(&table.changes).map(|summary| format!("Schema changed: {summary}.")),
        table.watch.coverage.remark().map(|remark| format!("Codes may be missing: {remark}.")),
    ];
    let signals = table.signals.iter().map(|signal| format!("Signal: {}", signal.message));
    one_line(&parts.into_iter().flatten().chain(signals).collect::<Vec<_>>().join(" "))
}
