//! Text for people.

use console::{Alignment, measure_text_width, pad_str};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use tablekeep_core::TableSummary;
use tablekeep_domain::{Coverage, deprecation_remark};

/// Control characters from a database or a model would otherwise command the terminal.
pub(crate) fn plain(text: &str) -> String {
    text.replace("\r\n", "\n").replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{FFFD}")
}

/// Columns aligned by their width on screen, under a header. Columns that are empty throughout are left out.
pub(crate) fn aligned<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let rows: Vec<Vec<String>> = rows.into_iter().map(Vec::from).collect();
    grid(&header, &rows, |column| rows.iter().any(|row| !row[column].is_empty()))
}

pub(crate) fn grid(
    header: &[impl AsRef<str>],
    rows: &[Vec<String>],
    shown: impl Fn(usize) -> bool,
) -> String {
    let shown: Vec<usize> = (0..header.len()).filter(|&column| shown(column)).collect();
    let one_line = |cell: &str| plain(cell).replace(['\n', '\t'], " ");
    let header: Vec<String> = shown.iter().map(|&column| one_line(header[column].as_ref())).collect();
    let rows = rows.iter().map(|row| shown.iter().map(|&column| one_line(&row[column])).collect());
    let lines: Vec<Vec<String>> = std::iter::once(header).chain(rows).collect();
    let width =
        |column: usize| lines.iter().map(|line| measure_text_width(&line[column])).max().unwrap_or_default();
    let widths: Vec<usize> = (0..shown.len()).map(width).collect();
    let render = |line: &Vec<String>| {
        let cells: Vec<_> = line
            .iter()
            .zip(&widths)
            .map(|(cell, &width)| pad_str(cell, width, Alignment::Left, None))
            .collect();
        cells.join("  ").trim_end().to_owned()
    };
    lines.iter().map(render).collect::<Vec<_>>().join("\n")
}

pub(crate) fn local_time(at: Timestamp) -> String {
    at.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

/// Each table with a remark, such as why it failed, that follows its change summary.
pub(crate) fn table_list<'a>(tables: impl IntoIterator<Item = (&'a TableSummary, Option<String>)>) -> String {
    let row = |(table, remark): (&TableSummary, Option<String>)| {
        let doubt = table.coverage.as_ref().and_then(Coverage::remark).map(str::to_owned);
        let signals = table.signals.iter().map(|signal| format!("Signal: {}", signal.message));
        let retired = table.deprecated.then(|| deprecation_remark(table.use_instead.as_ref()));
        let details: Vec<String> = retired
            .into_iter()
            .chain(table.change_summary.clone())
            .chain(signals)
            .chain(doubt)
            .chain(remark)
            .collect();
        let analyzed = table.analyzed_at.map(local_time).unwrap_or_default();
        [table.name.to_string(), table.state.label().to_owned(), analyzed, details.join("; ")]
    };
    aligned(["TABLE", "STATE", "ANALYZED", "DETAILS"], tables.into_iter().map(row))
}

/// `list`, or what to do about there being nothing in it.
pub(crate) fn or_if_empty<T>(items: &[T], advice: &str, list: impl FnOnce() -> String) -> String {
    if items.is_empty() { advice.to_owned() } else { list() }
}
