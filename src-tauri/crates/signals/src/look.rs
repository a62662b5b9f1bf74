//! One reading of a table, and its rows put in order.

use std::cmp::Reverse;

use jiff::Timestamp;
use tablekeep_domain::RowCount;

use crate::dates::{DAY, Day, day_of, second_of};

/// Time zones put a row's date up to this far ahead.
const AHEAD: i64 = 2 * DAY;

pub type Cells<'a> = Vec<Option<&'a str>>;

/// What was read. Its lists are in the order of [`Wanted::columns`](tablekeep_domain::Wanted).
#[derive(Clone, Debug)]
pub struct Look<'a> {
    pub at: Timestamp,
    /// When the database was checked before, whether or not this table was read then.
    pub previous_check: Option<Timestamp>,
    pub rows: RowCount,
    /// Each column's cells in the newest rows, newest first as far as the source can tell.
    pub cells: Vec<Cells<'a>>,
    /// Each column's lowest and highest value in the whole table, where those were read.
    pub ends: Vec<(Option<&'a str>, Option<&'a str>)>,
    /// At an analysis, each column's cells in rows from all over a table that was not read whole.
    pub spread: Vec<Cells<'a>>,
}

/// The lowest and highest of a key or a date. The lowest is not always known.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Span(pub Option<i64>, pub Option<i64>);

/// A look with its rows newest first, and its keys and dates parsed.
pub(crate) struct Rows<'a> {
    pub look: Look<'a>,
    pub now: i64,
    pub today: Day,
    pub is_whole: bool,
    pub keys: Vec<Option<i64>>,
    /// Those that lie ahead are left out.
    pub times: Vec<Option<i64>>,
    pub key_span: Span,
    pub time_span: Span,
    /// No row outside the look is newer than `time_span` says.
    pub has_newest_date: bool,
    /// So many dates lie ahead that the column cannot say when rows came.
    pub looks_ahead: bool,
}

impl<'a> Rows<'a> {
    pub fn of(mut look: Look<'a>, key: Option<usize>, clock: Option<usize>) -> Self {
        let (now, count) = (look.at.as_second(), look.cells.first().map_or(0, Vec::len));
        let whole_number: fn(&str) -> Option<i64> = |text| text.parse().ok();
        let parsed = |column: Option<usize>, parse: fn(&str) -> Option<i64>| match column {
            Some(column) => look.cells[column].iter().map(|cell| cell.and_then(parse)).collect(),
            None => vec![None; count],
        };
        let (mut keys, mut times): (Vec<_>, Vec<_>) = (parsed(key, whole_number), parsed(clock, second_of));
        let ahead = times.iter_mut().filter_map(|time| time.take_if(|time| *time > now + AHEAD)).count();
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by_key(|&row| Reverse(keys[row].or(times[row])));
        if !order.is_sorted() {
            (keys, times) = (in_order(&keys, &order), in_order(&times, &order));
            look.cells.iter_mut().for_each(|cells| *cells = in_order(cells, &order));
        }
        let is_whole = !look.rows.estimated && count as u64 >= look.rows.count;
        let ends = |column: Option<usize>, parse: fn(&str) -> Option<i64>| {
            let (low, high) = column.and_then(|column| look.ends.get(column)).copied().unwrap_or_default();
            Span(low.and_then(parse), high.and_then(parse))
        };
        let span = |values: &[Option<i64>], Span(low, high)| {
            let seen = || values.iter().flatten().copied();
            Span(if is_whole { seen().min() } else { low }, high.max(seen().max()))
        };
        let mut time_ends = ends(clock, second_of);
        time_ends.1.take_if(|high| *high > now + AHEAD);
        Self {
            key_span: span(&keys, ends(key, whole_number)),
            time_span: span(&times, time_ends),
            has_newest_date: is_whole || time_ends.1.is_some(),
            looks_ahead: ahead * 20 > count,
            today: day_of(now),
            look,
            now,
            is_whole,
            keys,
            times,
        }
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn newest_day(&self) -> Option<Day> {
        self.time_span.1.map(day_of)
    }

    /// A date column's lowest and highest value as text, each where it is known.
    pub fn date_ends(&self, column: usize) -> (Option<&'a str>, Option<&'a str>) {
        let dated = |text: Option<&'a str>| text.filter(|text| second_of(text).is_some());
        match self.look.ends.get(column).map(|(low, high)| (dated(*low), dated(*high))) {
            Some((Some(low), Some(high))) => (Some(low), Some(high)),
            ends => {
                // Few cells pass an end, and only those need parsing.
                let (mut low, mut high) = (None, None);
                for &cell in self.look.cells[column].iter().filter(|cell| cell.is_some()) {
                    if low.is_none() || cell < low {
                        low = dated(cell).or(low);
                    }
                    if cell > high {
                        high = dated(cell).or(high);
                    }
                }
                (if self.is_whole { low } else { ends.and_then(|ends| ends.0) }, high)
            }
        }
    }
}

fn in_order<T: Copy>(values: &[T], order: &[usize]) -> Vec<T> {
    order.iter().map(|&row| values[row]).collect()
}

/// What has happened since the reading before.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub at: Timestamp,
    pub today: Day,
    /// About how many rows are new.
    pub added: usize,
}
