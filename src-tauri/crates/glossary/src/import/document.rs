//! Tells the YAML and JSON formats apart by their keys.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use tablekeep_domain::{Error, Result};

use super::{ImportFormat, ImportPreview, datahub, dbt, ossie};
use crate::files::damaged;

/// A key with no value reads as null.
pub(super) type List<T> = Option<Vec<T>>;

/// Spelled out, because serde's `flatten` would read the name `1.10` as a number.
#[derive(Deserialize)]
struct Top {
    nodes: List<datahub::Node>,
    terms: List<datahub::Term>,
    #[serde(default)]
    owners: serde_json::Value,
    datasets: List<ossie::Dataset>,
    metrics: List<ossie::Metric>,
    custom_extensions: List<ossie::Extension>,
    /// Ossie's earlier drafts wrap their models in this list.
    semantic_model: List<ossie::Model>,
}

pub(super) fn read_yaml(text: &str) -> Result<ImportPreview> {
    read(parse_yaml(text)?)
}

pub(super) fn parse_yaml<T: DeserializeOwned>(text: &str) -> Result<T> {
    // The parser's default budget bounds nesting, nodes and what aliases expand to.
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    serde_saphyr::from_str_with_options(text, options).map_err(|cause| damaged("YAML", cause))
}

pub(super) fn read_json(text: &str) -> Result<ImportPreview> {
    match dbt::read(text)? {
        Some(preview) => Ok(preview),
        None => read(serde_json::from_str(text).map_err(|cause| damaged("an Ossie model", cause))?),
    }
}

fn read(
    Top { nodes, terms, owners, datasets, metrics, custom_extensions, semantic_model }: Top,
) -> Result<ImportPreview> {
    let mut preview = ImportPreview::default();
    let at_top = datasets.is_some().then(|| vec![ossie::Model { datasets, metrics, custom_extensions }]);
    if let Some(models) = semantic_model.or(at_top) {
        preview.format = ImportFormat::Ossie;
        models.into_iter().try_for_each(|model| ossie::add_model(&mut preview, model))?;
    } else if nodes.is_some() || terms.is_some() {
        preview.format = ImportFormat::DataHub;
        datahub::add_node(&mut preview, datahub::Node { nodes, terms, owners }, None);
    } else {
        return Err(Error::invalid("The file has no \"nodes\", \"terms\" or \"datasets\".")
            .remedy("Choose a DataHub glossary or an Ossie model. For dbt, choose target/manifest.json."));
    }
    Ok(preview)
}
