//! A dbt manifest: metrics become entries, and descriptions are offered for cards.

mod metric_sql;
mod semantic;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};
use tablekeep_domain::Result;

use self::semantic::{Layer, text};
use super::{ImportFormat, ImportPreview, RawLink, TableDescription};
use crate::Entry;
use crate::files::damaged;

/// The rest of a manifest, which is most of it, is skipped without being held.
#[derive(Deserialize)]
struct Manifest {
    nodes: BTreeMap<String, Node>,
    #[serde(default)]
    sources: BTreeMap<String, Node>,
    #[serde(default)]
    metrics: Map<String, Value>,
    #[serde(default)]
    semantic_models: Map<String, Value>,
}

#[derive(Deserialize)]
struct Node {
    resource_type: String,
    name: String,
    schema: Option<String>,
    alias: Option<String>,
    identifier: Option<String>,
    description: Option<String>,
    #[serde(default)]
    columns: BTreeMap<String, Column>,
}

#[derive(Deserialize)]
struct Column {
    description: Option<String>,
}

pub(super) fn read(json: &str) -> Result<ImportPreview> {
    let manifest: Manifest = serde_json::from_str(json).map_err(|cause| damaged("a dbt manifest", cause))?;
    let layer = Layer::new(&manifest.metrics, &manifest.semantic_models);
    let mut preview = ImportPreview { format: ImportFormat::Dbt, ..ImportPreview::default() };
    for metric in manifest.metrics.values() {
        let name = text(&metric["name"]).unwrap_or_default();
        let (formula, tables) = metric_sql::formula(&layer, metric);
        let entry = Entry {
            term: text(&metric["label"]).map_or_else(|| name.replace('_', " "), str::to_owned),
            definition: text(&metric["description"]).unwrap_or_default().to_owned(),
            formula,
            synonyms: vec![name.to_owned()],
            ..Entry::default()
        };
        let status = text(&metric["config"]["meta"]["status"]).or(text(&metric["meta"]["status"]));
        let links = tables.iter().map(|table| RawLink::table(table)).collect();
        preview.push_next(entry, links, status.unwrap_or_default());
    }
    preview.tables =
        manifest.nodes.into_values().chain(manifest.sources.into_values()).filter_map(described).collect();
    Ok(preview)
}

fn described(node: Node) -> Option<TableDescription> {
    let filled =
        |text: Option<String>| text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
    let columns =
        node.columns.into_iter().filter_map(|(name, column)| Some((name, filled(column.description)?)));
    let table = TableDescription {
        schema: node.schema,
        table: node.alias.or(node.identifier).unwrap_or(node.name),
        description: filled(node.description),
        columns: columns.collect(),
    };
    let is_table = ["model", "seed", "snapshot", "source"].contains(&node.resource_type.as_str());
    (is_table && (table.description.is_some() || !table.columns.is_empty())).then_some(table)
}
