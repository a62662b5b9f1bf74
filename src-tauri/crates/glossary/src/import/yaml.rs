//! DataHub's business glossary and Apache Ossie's semantic model.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tablekeep_domain::{Error, Result};

use super::{ImportFormat, ImportPreview, RawLink};
use crate::export::OSSIE_VENDOR;
use crate::files::damaged;
use crate::{Entry, formula_columns};

/// A key with no value reads as null.
type List<T> = Option<Vec<T>>;

/// The top of either file, and also a DataHub node.
#[derive(Deserialize)]
struct Node {
    semantic_model: List<Model>,
    nodes: List<Node>,
    terms: List<Term>,
}

#[derive(Deserialize)]
struct Term {
    name: Option<String>,
    description: Option<String>,
    #[serde(default)]
    custom_properties: Value,
}

#[derive(Deserialize)]
struct Model {
    datasets: List<Dataset>,
    metrics: List<Metric>,
    custom_extensions: List<Extension>,
}

#[derive(Deserialize)]
struct Dataset {
    name: String,
    source: String,
    fields: List<Named>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

#[derive(Deserialize)]
struct Metric {
    name: Option<String>,
    description: Option<String>,
    expression: Option<Expression>,
    #[serde(default)]
    ai_context: Value,
    custom_extensions: List<Extension>,
}

#[derive(Deserialize)]
struct Expression {
    dialects: Vec<DialectExpression>,
}

#[derive(Deserialize)]
struct DialectExpression {
    dialect: String,
    expression: String,
}

#[derive(Deserialize)]
struct Extension {
    vendor_name: String,
    data: String,
}

pub(super) fn read(text: &str) -> Result<ImportPreview> {
    // The parser's default budget bounds nesting, nodes and what aliases expand to.
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    let top: Node =
        serde_saphyr::from_str_with_options(text, options).map_err(|cause| damaged("YAML", cause))?;
    let mut preview = ImportPreview::default();
    if let Some(models) = top.semantic_model {
        preview.format = ImportFormat::Ossie;
        models.into_iter().try_for_each(|model| add_model(&mut preview, model))?;
    } else if top.nodes.is_some() || top.terms.is_some() {
        preview.format = ImportFormat::DataHub;
        add_node(&mut preview, top);
    } else {
        return Err(Error::invalid("The YAML file has no \"nodes\", \"terms\" or \"semantic_model\".")
            .remedy("Choose a DataHub glossary or an Ossie model. For dbt, choose target/manifest.json."));
    }
    Ok(preview)
}

fn add_node(preview: &mut ImportPreview, node: Node) {
    for Term { name, description, custom_properties } in node.terms.unwrap_or_default() {
        let (term, definition) = (name.unwrap_or_default(), description.unwrap_or_default());
        let status = custom_properties["status"].as_str().unwrap_or_default();
        preview.push_next(Entry { term, definition, ..Entry::default() }, Vec::new(), status);
    }
    node.nodes.into_iter().flatten().for_each(|child| add_node(preview, child));
}

fn add_model(preview: &mut ImportPreview, model: Model) -> Result<()> {
    let datasets = model.datasets.unwrap_or_default();
    let by_name: HashMap<_, _> =
        datasets.iter().map(|dataset| (dataset.name.to_lowercase(), dataset)).collect();
    for metric in model.metrics.unwrap_or_default() {
        let dialects = metric.expression.into_iter().flat_map(|expression| expression.dialects);
        let formula = dialects.min_by_key(|one| one.dialect != "ANSI_SQL").map(|one| one.expression);
        let (mut entry, links) = match own_extension(metric.custom_extensions)? {
            Some(entry) => (entry, Vec::new()),
            None => {
                let name = metric.name.unwrap_or_default();
                let links = tables_read(formula.as_deref().unwrap_or_default(), &datasets, &by_name);
                (Entry { term: name.replace('_', " "), synonyms: vec![name], ..Entry::default() }, links)
            }
        };
        let synonyms =
            metric.ai_context["synonyms"].as_array().into_iter().flatten().filter(|one| !one.is_null());
        entry
            .synonyms
            .extend(synonyms.map(|one| one.as_str().map_or_else(|| one.to_string(), str::to_owned)));
        let context = metric.ai_context.as_str().or(metric.ai_context["instructions"].as_str());
        entry.definition =
            metric.description.as_deref().into_iter().chain(context).collect::<Vec<_>>().join("\n");
        entry.formula = formula;
        preview.push_next(entry, links, "");
    }
    for entry in own_extension::<Vec<Entry>>(model.custom_extensions)?.unwrap_or_default() {
        preview.push_next(entry, Vec::new(), "");
    }
    Ok(())
}

fn own_extension<T: DeserializeOwned>(extensions: List<Extension>) -> Result<Option<T>> {
    let own = extensions.into_iter().flatten().find(|extension| extension.vendor_name == OSSIE_VENDOR);
    own.map(|own| serde_json::from_str(&own.data).map_err(|cause| damaged("an Ossie export", cause)))
        .transpose()
}

fn tables_read(formula: &str, datasets: &[Dataset], by_name: &HashMap<String, &Dataset>) -> Vec<RawLink> {
    let mut links = Vec::new();
    for column in formula_columns(formula, None).unwrap_or_default() {
        let has_column = |dataset: &&Dataset| {
            datasets.len() == 1 || dataset.fields.iter().flatten().any(|field| field.name == column.name)
        };
        let dataset = match &column.qualifier {
            Some(name) => by_name.get(&name.to_lowercase()).copied(),
            None => datasets.iter().find(has_column),
        };
        // A source is database.schema.table, or a query, which names no table to link.
        if let Some(dataset) = dataset.filter(|dataset| !dataset.source.contains(char::is_whitespace)) {
            let parts: Vec<_> = dataset.source.split('.').map(|part| part.trim_matches(['"', '`'])).collect();
            let link = RawLink::table(&parts[parts.len().saturating_sub(2)..].join("."));
            if !links.contains(&link) {
                links.push(link);
            }
        }
    }
    links
}
