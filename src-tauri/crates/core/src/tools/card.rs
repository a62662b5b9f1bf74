use serde::Serialize;
use tablekeep_domain::{CardColumn, Cardinality, Join, JsonKey, Result, StatedFacts, Unmatched};
use tablekeep_store::Measure;

use super::{Trace, resolve_as_written};
use crate::lookup::table_gone;
use crate::reach::{Reach, card_view};
use crate::{Session, TableSummary};

#[derive(Clone, Debug, Serialize)]
pub struct ToolCard {
    #[serde(flatten)]
    pub table: TableSummary,
    /// The card as the model reads it.
    pub text: String,
    #[serde(flatten)]
    pub facts: StatedFacts,
    pub columns: Vec<ToolColumn>,
    /// From this table to others.
    pub joins: Vec<ToolJoin>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ToolJoin {
    pub columns: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub catalog: Option<String>,
    pub schema: Option<String>,
    pub table: String,
    pub target_columns: Vec<String>,
    pub declared: bool,
    pub cardinality: Option<Cardinality>,
    pub unmatched: Option<Unmatched>,
}

impl From<Join> for ToolJoin {
    fn from(Join { columns, target, target_columns, declared, cardinality, unmatched, .. }: Join) -> Self {
        let (catalog, schema, table) = (target.catalog, target.schema, target.table);
        Self { columns, catalog, schema, table, target_columns, declared, cardinality, unmatched }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct ToolColumn {
    pub name: String,
    #[serde(rename = "type")]
    pub data_type: String,
    pub code_values: Option<Vec<String>>,
    /// The form of its values, such as a date's format.
    pub shape: Option<String>,
    pub json_keys: Option<Vec<JsonKey>>,
}

impl From<CardColumn> for ToolColumn {
    fn from(column: CardColumn) -> Self {
        let code_values = column.values.codes.map(|set| {
            let distinct: std::collections::BTreeSet<String> =
                set.values.into_iter().map(|code| code.value).collect();
            distinct.into_iter().collect()
        });
        let json_keys = column.values.json.map(|json| json.keys);
        Self { name: column.name, data_type: column.data_type, code_values, shape: column.shape, json_keys }
    }
}

impl Session {
    pub fn tool_card(&self, connection: &str, table: &str) -> Result<ToolCard> {
        self.open_card(&*self.reach(connection)?, table, &mut Trace::default())
    }

    pub(super) fn open_card(&self, reach: &Reach, table: &str, trace: &mut Trace) -> Result<ToolCard> {
        let table = resolve_as_written(reach, table)?;
        let view = self.organization.read(|db| card_view(db, reach, table))?.ok_or_else(table_gone)?;
        trace.read(table);
        // A query may have seen more than the last check did.
        if trace.stale.iter().all(|card| card.name != table.name) {
            trace.stale(&table.name, &table.changes);
        }
        trace.used.table(Measure::CardRead, &reach.connection.name, &table.name, !table.changes.is_empty());
        let code_tables = view.joins.iter().filter(|join| join.labels.is_some());
        code_tables.filter_map(|join| reach.named(&join.target)).for_each(|table| trace.read(table));
        let text = tablekeep_cards::card_text(&view);
        let present = view
            .card
            .columns
            .into_iter()
            .filter(|column| table.removed_columns().all(|gone| gone != column.name));
        Ok(ToolCard {
            table: TableSummary::from(&**table),
            text,
            facts: view.facts,
            columns: present.map(Into::into).collect(),
            joins: view.joins.into_iter().map(Into::into).collect(),
        })
    }
}
