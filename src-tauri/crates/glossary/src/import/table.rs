//! Rows of cells as entries.

use std::cmp::Reverse;

use tablekeep_domain::{Error, ErrorCode, Result, listed};

use super::grid::{Grid, Row};
use super::headers::{Fit, word_key};
use super::{ColumnChoice, Field, ImportFormat, ImportPreview, RawLink};
use crate::sheet_text::{SEPARATORS, cell_text, split_list};
use crate::{Entry, limits};

const HEADERS_SHOWN: usize = 40;

/// The grid and row of the headers: the first that name a term and its meaning, outright if any do.
pub(super) fn find_headers(grids: &[Grid], chosen: &[ColumnChoice]) -> Option<(usize, usize)> {
    [Fit::Possible, Fit::Partial, Fit::BySubject].into_iter().find_map(|loosest| {
        let is_header = |row: &Row| {
            let Some((_, term)) = Field::Term.columns(row, chosen).filter(|(fit, _)| *fit <= loosest) else {
                return false;
            };
            let mut meanings = [Field::Definition, Field::Formula].into_iter();
            meanings.any(|field| field.columns(row, chosen).is_some_and(|(_, columns)| columns != term))
        };
        (grids.iter().enumerate()).find_map(|(index, grid)| {
            Some((index, grid.rows.iter().take(limits::HEADER_ROWS).position(is_header)?))
        })
    })
}

pub(super) fn likeliest_headers(grids: &[Grid]) -> Vec<String> {
    let tops = grids.iter().flat_map(|grid| grid.rows.iter().take(limits::HEADER_ROWS));
    let found = find_headers(grids, &[]).map(|(grid, row)| &grids[grid].rows[row]);
    found.or_else(|| tops.min_by_key(|row| Reverse(row.cells.len()))).map(header_names).unwrap_or_default()
}

fn header_names(row: &Row) -> Vec<String> {
    row.cells.iter().map(|(_, header)| header.trim().chars().take(limits::NAME_CHARS).collect()).collect()
}

fn unclear(cause: &str, headers: &[String], example: Field) -> Error {
    let headers: Vec<_> = headers.iter().map(|header| format!("\"{header}\"")).collect();
    Error::new(
        ErrorCode::ColumnNeeded,
        format!("{cause} The headers are {}.", listed(&headers, HEADERS_SHOWN)),
    )
    .remedy(format!("Choose the column, as in --column \"{}=HEADER\".", example.name()))
}

pub(super) fn empty() -> Error {
    Error::invalid("The file is empty.").remedy("Choose a file with a header row and a row per term.")
}

pub(super) fn overflow() -> Error {
    Error::invalid("The row has more cells than there are headers.").remedy(
        "Put double quotes around each cell that holds the separator, with no space before the first.",
    )
}

fn no_headers(grids: &[Grid]) -> Error {
    match likeliest_headers(grids) {
        headers if headers.is_empty() => {
            grids.iter().find_map(|grid| grid.fault.clone()).unwrap_or_else(empty)
        }
        headers => unclear("The term and definition columns were not both found.", &headers, Field::Term),
    }
}

/// A page or a file. A host's name is told from a connection's by its dot.
fn is_address(cell: &str) -> bool {
    let cell = cell.trim();
    cell.contains("://")
        || cell.starts_with(['/', '\\'])
        || cell.starts_with("www.")
        || cell.split_once('/').is_some_and(|(host, path)| host.contains('.') || path.contains(".htm"))
}

/// The headers without those that only seem to be of tables, as a "Link" over addresses does.
fn without_addresses(header: &Row, rows: &[Row], chosen: &[ColumnChoice]) -> Row {
    let mut header = header.clone();
    while let Some((Fit::Possible, columns)) = Field::Links.columns(&header, chosen) {
        let holds_addresses = |&column: &usize| {
            word_key(header.cell(column)).starts_with("link")
                && rows.iter().any(|row| is_address(row.cell(column)))
        };
        let Some(column) = columns.into_iter().find(holds_addresses) else { break };
        header.cells.retain(|(at, _)| *at != column);
    }
    header
}

/// The column of each field, in the order of [`Field::ALL`].
fn map_columns(header: &Row, chosen: &[ColumnChoice]) -> Result<[Option<usize>; 8]> {
    let mut columns = [None; 8];
    for field in Field::ALL {
        let choice = chosen.iter().rfind(|choice| choice.field == field && !choice.header.is_empty());
        let cause = match (field.columns(header, chosen), choice) {
            // Glossaries often name several people to a term, and any of them can be told.
            (Some((_, found)), _) if found.len() == 1 || field == Field::Owner => {
                columns[field as usize] = Some(found[0]);
                continue;
            }
            (Some((_, found)), _) => {
                let names: Vec<_> =
                    found.iter().map(|&at| format!("\"{}\"", header.cell(at).trim())).collect();
                format!(
                    "More than one column could be the {}: {}.",
                    field.name(),
                    listed(&names, HEADERS_SHOWN)
                )
            }
            (None, Some(choice)) => format!("No column is headed \"{}\".", choice.header),
            (None, None) => continue,
        };
        return Err(unclear(&cause, &header_names(header), field));
    }
    Ok(columns)
}

/// From `user:ana;team:finance`, or the `team;finance` of its earlier versions.
fn open_metadata_owners(cell: &str) -> String {
    let parts = cell.split([';', ':']).map(str::trim);
    parts.filter(|part| !matches!(*part, "" | "user" | "team")).collect::<Vec<_>>().join(", ")
}

pub(super) fn read(grids: &[Grid], chosen: &[ColumnChoice]) -> Result<ImportPreview> {
    let (grid, at) = find_headers(grids, chosen).ok_or_else(|| no_headers(grids))?;
    let Grid { format, sheet, rows, fault } = &grids[grid];
    fault.clone().map_or(Ok(()), Err)?;
    let header = &rows[at];
    let columns = map_columns(&without_addresses(header, &rows[at + 1..], chosen), chosen)?;
    let headed = |key: &str| header.cells.iter().find(|(_, text)| word_key(text) == key).map(|(at, _)| *at);
    // OpenMetadata's display name is optional, and its lists are split by semicolons alone.
    let plain_name = headed("displayname").and(headed("name"));
    let is_open_metadata = plain_name.and(headed("parent")).is_some();
    let separators = if is_open_metadata { &[';'] } else { SEPARATORS };
    let mapping = Field::ALL.into_iter().zip(columns).filter_map(|(field, column)| {
        Some(ColumnChoice { field, header: header.cell(column?).trim().to_owned() })
    });
    let mut preview = ImportPreview {
        format: if is_open_metadata { ImportFormat::OpenMetadata } else { *format },
        sheet: sheet.clone(),
        headers: header_names(header),
        mapping: mapping.collect(),
        ..ImportPreview::default()
    };
    for row in &rows[at + 1..] {
        // The second is the rule under a Markdown table's headers.
        let is_blank =
            |cell: &str| cell_text(cell).is_empty() || cell.trim_matches([' ', ':', '-']).is_empty();
        if row.cells == header.cells || row.cells.iter().all(|(_, cell)| is_blank(cell)) {
            continue;
        }
        let text = |column: Option<usize>| column.map_or("", |column| cell_text(row.cell(column)));
        let [term, definition, formula, synonyms, misheard, links, owner, status] = columns.map(text);
        let entry = Entry {
            term: if term.is_empty() { text(plain_name) } else { term }.to_owned(),
            definition: definition.to_owned(),
            formula: Some(formula.to_owned()),
            synonyms: split_list(synonyms, separators),
            misheard: split_list(misheard, separators),
            links: Vec::new(),
            owner: Some(if is_open_metadata { open_metadata_owners(owner) } else { owner.to_owned() }),
        };
        let links = split_list(links, separators).iter().map(|link| RawLink::parse(link)).collect();
        let overflows = *format != ImportFormat::Xlsx && row.cells.iter().any(|(at, _)| *at >= header.width);
        if let Some(added) = preview.push(row.number, entry, links, status).filter(|_| overflows) {
            added.problem = Some(overflow());
        }
    }
    Ok(preview)
}
