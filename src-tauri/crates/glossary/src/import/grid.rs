//! CSV and xlsx files as numbered rows of cells.

use std::io::Cursor;
use std::path::Path;

use calamine::{Data, Reader, SheetVisible, Xlsx};
use tablekeep_domain::{Error, Result};

use super::{ImportFormat, ImportOptions};
use crate::files::{self, damaged, too_large};
use crate::limits;

const MOST_CELLS: usize = 5_000_000;
/// Read after the last line. It comes back as a row of its own unless a quote was left open.
const END: &str = "\0";

/// One sheet, or one way to split a text file.
pub(super) struct Grid {
    pub format: ImportFormat,
    pub sheet: Option<String>,
    /// Without the blank ones.
    pub rows: Vec<Row>,
    /// Why the rows stop early. It matters only if this grid is the one imported.
    pub fault: Option<Error>,
}

#[derive(Clone)]
pub(super) struct Row {
    pub number: usize,
    /// How many cells the row has, the empty ones included.
    pub width: usize,
    /// Column and text of the cells that are not empty.
    pub cells: Vec<(usize, String)>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.iter().find(|(at, _)| *at == column).map_or("", |(_, text)| text)
    }
}

pub(super) fn read(name: &Path, bytes: &[u8], options: &ImportOptions) -> Result<Vec<Grid>> {
    let headed = |tops: &[Grid]| Some(super::table::find_headers(tops, &options.columns)?.0);
    read_by(name, bytes, options.encoding.as_deref(), headed)
}

/// `headed` picks the grid that has the expected headers.
pub(super) fn read_by(
    name: &Path,
    bytes: &[u8],
    encoding: Option<&str>,
    headed: impl Fn(&[Grid]) -> Option<usize>,
) -> Result<Vec<Grid>> {
    if bytes.starts_with(b"PK\x03\x04") || files::extension(name) == "xlsx" {
        return files::contained("xlsx", || sheets(bytes));
    }
    let text = files::decode(bytes, encoding)? + "\n" + END;
    // The headers tell which delimiter is meant, so only the top of the file is split every way.
    let delimiters = [b',', b';', b'\t', b'|'];
    let tops = delimiters.map(|delimiter| split(&text, delimiter, limits::HEADER_ROWS));
    Ok(match headed(&tops) {
        Some(grid) => vec![split(&text, delimiters[grid], usize::MAX)],
        None => tops.into(),
    })
}

#[derive(Default)]
struct Tally {
    cells: usize,
    bytes: u64,
}

impl Tally {
    fn add(&mut self, rows: &mut Vec<Row>, number: usize, column: usize, text: &str) -> Result<()> {
        if text.trim().is_empty() {
            return Ok(());
        }
        self.cells += 1;
        // One shared string can fill any number of cells.
        self.bytes += text.len() as u64;
        if column >= limits::COLUMNS || rows.len() > limits::ROWS + limits::HEADER_ROWS {
            return Err(too_large(format!("{} rows of {} columns", limits::ROWS, limits::COLUMNS)));
        }
        if self.cells > MOST_CELLS || self.bytes > limits::UNPACKED_BYTES {
            let megabytes = limits::UNPACKED_BYTES / limits::MEGABYTE;
            return Err(too_large(format!("{MOST_CELLS} cells or {megabytes} MB of text")));
        }
        let cell = (column, text.to_owned());
        match rows.last_mut().filter(|row| row.number == number) {
            Some(row) => row.cells.push(cell),
            None => rows.push(Row { number, width: 0, cells: vec![cell] }),
        }
        Ok(())
    }
}

fn split(text: &str, delimiter: u8, most_rows: usize) -> Grid {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    let (mut rows, mut tally, mut record) = (Vec::new(), Tally::default(), csv::StringRecord::new());
    let mut number = 0;
    let mut fill = || {
        while rows.len() < most_rows {
            // The reader passes over empty lines, which a spreadsheet shows as rows.
            let rest = &text.as_bytes()[reader.position().byte() as usize..];
            number += 1 + rest.iter().take_while(|&&byte| byte == b'\n').count();
            if !reader.read_record(&mut record).map_err(|cause| damaged("CSV", cause))? || &record[0] == END {
                break;
            }
            if record.as_slice().ends_with(END) {
                return Err(Error::invalid(format!("A quotation mark in row {number} is never closed."))
                    .remedy("Close it, or write it twice inside a quoted cell."));
            }
            record
                .iter()
                .enumerate()
                .try_for_each(|(column, cell)| tally.add(&mut rows, number, column, cell))?;
            if let Some(row) = rows.last_mut().filter(|row| row.number == number) {
                row.width = record.len();
            }
        }
        Ok(())
    };
    let fault = fill().err();
    let format = if delimiter == b'\t' { ImportFormat::Tsv } else { ImportFormat::Csv };
    Grid { format, sheet: None, rows, fault }
}

fn sheets(bytes: &[u8]) -> Result<Vec<Grid>> {
    files::bounded_archive(bytes, "xlsx")?;
    let failed = |cause| damaged("xlsx", cause);
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(failed)?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.sort_by_key(|sheet| sheet.visible != SheetVisible::Visible);
    let (mut grids, mut tally) = (Vec::new(), Tally::default());
    for sheet in sheets {
        let mut rows = Vec::new();
        // Cell by cell, because a whole range takes memory for every empty cell up to the farthest one.
        let mut fill = || {
            let mut cells = workbook.worksheet_cells_reader(&sheet.name).map_err(failed)?;
            while let Some(cell) = cells.next_cell().map_err(failed)? {
                let (row, column) = cell.get_position();
                let text = Data::from(cell.get_value().clone()).to_string();
                tally.add(&mut rows, row as usize + 1, column as usize, &text)?;
            }
            Ok(())
        };
        let fault = fill().err();
        grids.push(Grid { format: ImportFormat::Xlsx, sheet: Some(sheet.name), rows, fault });
    }
    Ok(grids)
}
