//! Reads a glossary file into a preview. Nothing is saved here.

mod datahub;
mod dbt;
mod document;
mod grid;
mod headers;
mod ossie;
mod preview;
mod questions;
mod table;

use std::path::Path;

use tablekeep_domain::{Error, Result};

pub use self::headers::{ColumnChoice, Field};
pub use self::preview::*;
pub use self::questions::{QuestionRecord, read_questions};
use crate::{files, limits};

/// Fails only when the file as a whole cannot be read. A bad row is a [`ImportRow::problem`].
pub fn import_file(path: &Path, options: &ImportOptions) -> Result<ImportPreview> {
    let most = if files::extension(path) == "json" { limits::MANIFEST_BYTES } else { limits::FILE_BYTES };
    import_bytes(path, &files::read(path, most)?, options)
}

/// As [`import_file`]. Only the extension of `name` is used.
pub fn import_bytes(name: &Path, bytes: &[u8], options: &ImportOptions) -> Result<ImportPreview> {
    if bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes).trim_ascii().is_empty() {
        return Err(table::empty());
    }
    let text = || files::decode(bytes, options.encoding.as_deref());
    let preview = match files::extension(name).as_str() {
        "json" => document::read_json(&text()?)?,
        "yaml" | "yml" => document::read_yaml(&text()?)?,
        "xls" | "ods" | "numbers" => {
            return Err(
                Error::invalid("This kind of workbook cannot be imported.").remedy("Save it as xlsx or CSV.")
            );
        }
        _ => table::read(&grid::read(name, bytes, options)?, &options.columns)?,
    };
    preview.checked()
}

/// The likeliest header row of a CSV or xlsx file, to offer a mapping after an import failed as `ColumnNeeded`.
pub fn import_headers(path: &Path, options: &ImportOptions) -> Result<Vec<String>> {
    let grids = grid::read(path, &files::read(path, limits::FILE_BYTES)?, options)?;
    Ok(table::likeliest_headers(&grids))
}
