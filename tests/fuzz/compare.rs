//! A view's definition, or a result, is the same as itself. Two of either are parted by a blank line.

#![no_main]

use tablekeep_compare::{Expected, Match, Row, Table, difference};
use tablekeep_sources::DRIVERS;
use tablekeep_sql::{is_same_view, view_diff};

/// A line is a row of a label and a figure.
fn rows(text: &str) -> Vec<Row> {
    let cells = text.lines().filter_map(|line| line.split_once('|'));
    cells.map(|(label, figure)| vec![label.into(), figure.into()]).collect()
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (before, after) = text.split_once("\n\n").unwrap_or((text, ""));
    for dialect in DRIVERS.iter().map(|driver| driver.dialect) {
        assert!(is_same_view(before, before, dialect, &[]));
        assert_eq!(is_same_view(before, after, dialect, &[]), is_same_view(after, before, dialect, &[]));
        view_diff(before, after, dialect, str::to_owned);
    }

    let (results, places) = ([rows(before), rows(after)], [vec![], vec![2]]);
    let [approved, answer] =
        results.each_ref().map(|rows| Table { rows, numeric: &[false, true], places: &places, names: &[] });
    let expected = Expected::in_any_order(approved);
    assert!(expected.matches(approved) == Match::Same);
    expected.matches(answer);
    difference(approved, answer);
});
