//! Two columns as keys, which are equal where the values mean the same.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::Table;
use crate::cell::{Moment, Number};

/// From here on, decimals end where an engine's division stops, as MySQL's does.
const ENGINE_PLACES: i32 = 4;

pub(crate) struct Column<'a> {
    values: Vec<&'a Value>,
    numbers: Vec<Option<Number>>,
    moments: Vec<Option<Moment>>,
    /// Text is read as a number only beside such a column, so that versions 1.1 and 1.10 stay apart.
    holds_numbers: bool,
    has_floats: bool,
    places: i32,
    largest: f64,
    /// The places that it was rounded to, if anything shows that it was.
    rounded_to: Option<i32>,
}

#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Null,
    Text(&'a str),
    Digits(&'a str),
    /// In units of the last place, or by its place among numbers that differ by more than noise.
    Near(i128),
    Moment(&'a str, Option<&'a str>),
    Other(&'a Value),
}

impl<'a> Column<'a> {
    pub(crate) fn all(table: Table<'a>) -> Vec<Self> {
        (0..table.width()).map(|place| Self::of(table, place)).collect()
    }

    pub(crate) fn of(table: Table<'a>, place: usize) -> Self {
        let values: Vec<_> = table.rows.iter().map(|row| &row[place]).collect();
        let numbers: Vec<_> = values.iter().map(|value| Number::of(value)).collect();
        let present = || numbers.iter().flatten();
        let holds_numbers =
            table.numeric[place] || values.iter().any(|value| value.is_number() || value.is_boolean());
        let places = present().map(|number| number.places).max().unwrap_or(0);
        let largest = present().map(|number| number.value.abs()).fold(0.0, f64::max);
        let is_formatted = !holds_numbers && places > 0;
        let is_divided = places >= ENGINE_PLACES && largest * 10f64.powi(places) >= 100.0;
        let by_the_query = table.places[place].iter().copied().filter(|to| *to >= places).min();
        Self {
            moments: values.iter().map(|value| Moment::of(value)).collect(),
            has_floats: present().any(|number| number.is_float),
            rounded_to: by_the_query.or((is_formatted || is_divided).then_some(places)),
            values,
            numbers,
            holds_numbers,
            places,
            largest,
        }
    }

    /// Rounding counts while it leaves two digits of the largest value, or one where it keeps two decimals.
    fn rounds(&self, finer: &Self) -> Option<i32> {
        let leaves_enough = |to: &i32| finer.largest * 10f64.powi(*to) >= if *to >= 2 { 0.5 } else { 9.5 };
        self.rounded_to.filter(|to| *to < finer.places).filter(leaves_enough)
    }

    fn has_offsets(&self) -> bool {
        self.moments.iter().flatten().any(|moment| moment.offset.is_some())
    }

    fn sizes(&self) -> impl Iterator<Item = f64> {
        self.numbers.iter().flatten().map(|number| number.value)
    }
}

/// What adding floats in another order can do. It never reaches a cent.
fn noise(size: f64) -> f64 {
    (size.abs() * 1e-12).min(0.004)
}

/// What is left of zero when floats cancel out.
const NEARLY_ZERO: f64 = 1e-9;
/// A float holds every whole number up to here.
const EXACT_UNITS: f64 = 9e15;

enum Numbers {
    AsText,
    Exact,
    /// With the units that the rounded column has.
    Rounded {
        scale: f64,
        present: HashSet<i128>,
    },
    /// The least of each run of numbers that differ only by noise, in order.
    Floats(Vec<f64>),
}

fn without_residue(value: f64) -> f64 {
    if value.abs() < NEARLY_ZERO { 0.0 } else { value }
}

impl Numbers {
    fn between(one: &Column, other: &Column) -> Self {
        if !one.holds_numbers && !other.holds_numbers {
            return Self::AsText;
        }
        let rounded = one.rounds(other).map(|to| (one, to)).or(other.rounds(one).map(|to| (other, to)));
        let rounded = rounded.map(|(column, to)| (column, 10f64.powi(to)));
        if let Some((column, scale)) = rounded.filter(|(column, scale)| column.largest * scale < 1e12) {
            let present = column.sizes().map(|value| (value * scale).round() as i128).collect();
            return Self::Rounded { scale, present };
        }
        if rounded.is_none() && !one.has_floats && !other.has_floats {
            return Self::Exact;
        }
        let mut starts: Vec<_> = one.sizes().chain(other.sizes()).map(without_residue).collect();
        starts.sort_by(f64::total_cmp);
        starts.dedup_by(|next, start| *next - *start <= noise(*start));
        Self::Floats(starts)
    }

    fn key<'a>(&self, number: &'a Number) -> Option<Key<'a>> {
        Some(match self {
            Self::AsText => return None,
            Self::Exact => Key::Digits(&number.digits),
            Self::Rounded { scale, present } => {
                let units = number.value.abs() * scale;
                let signed = |units: f64| units.copysign(number.value) as i128;
                let (down, up) = (signed(units.floor()), signed(units.ceil()));
                // Engines round a half up or to even, and a float that looks like a half may be just under one.
                let is_half = (units.fract() - 0.5).abs() <= noise(units).max(NEARLY_ZERO);
                Key::Near(match is_half {
                    true if present.contains(&up) => up,
                    true => down,
                    false => signed(units.round()),
                })
            }
            Self::Floats(_) if !number.is_float && number.value.abs() > EXACT_UNITS => {
                Key::Digits(&number.digits)
            }
            Self::Floats(starts) => {
                Key::Near(starts.partition_point(|start| *start <= without_residue(number.value)) as i128)
            }
        })
    }
}

/// A key for each row of either column.
#[derive(PartialEq, Eq)]
pub(crate) struct Keys {
    pub approved: Vec<usize>,
    pub answer: Vec<usize>,
}

impl Keys {
    pub(crate) fn of<'a>(approved: &'a Column<'a>, answer: &'a Column<'a>) -> Self {
        let numbers = Numbers::between(approved, answer);
        let with_offsets = approved.has_offsets() && answer.has_offsets();
        let key = |column: &'a Column<'a>, row: usize| {
            let moment = column.moments[row].as_ref().map(|moment| {
                Key::Moment(&moment.on_the_clock, moment.offset.as_deref().filter(|_| with_offsets))
            });
            let number = column.numbers[row].as_ref().and_then(|number| numbers.key(number));
            moment.or(number).unwrap_or_else(|| match column.values[row] {
                Value::Null => Key::Null,
                // char(n) pads its values.
                Value::String(text) => Key::Text(text.trim_end_matches(' ')),
                other => Key::Other(other),
            })
        };
        let mut known = HashMap::new();
        let [approved, answer] = [approved, answer].map(|column| {
            let numbered = |row| {
                let next = known.len();
                *known.entry(key(column, row)).or_insert(next)
            };
            (0..column.values.len()).map(numbered).collect()
        });
        Self { approved, answer }
    }

    /// Every row of both sides has the same key.
    pub(crate) fn alike(approved: usize, answer: usize) -> Self {
        Self { approved: vec![0; approved], answer: vec![0; answer] }
    }

    /// Keys that are equal where these and `more` both are.
    pub(crate) fn and(&self, more: &Self) -> Self {
        let mut known = HashMap::new();
        let mut combine = |own: &[usize], more: &[usize]| {
            let numbered = |pair: (&usize, &usize)| {
                let next = known.len();
                *known.entry((*pair.0, *pair.1)).or_insert(next)
            };
            own.iter().zip(more).map(numbered).collect()
        };
        Self {
            approved: combine(&self.approved, &more.approved),
            answer: combine(&self.answer, &more.answer),
        }
    }
}

/// The places in `these` that are left when each key of `those` has taken one of its kind away.
pub(crate) fn unmatched(these: &[usize], those: &[usize]) -> Vec<usize> {
    let mut left = HashMap::<usize, usize>::new();
    those.iter().for_each(|key| *left.entry(*key).or_default() += 1);
    let is_unmatched = |place: &usize| match left.get_mut(&these[*place]) {
        Some(count) if *count > 0 => {
            *count -= 1;
            false
        }
        _ => true,
    };
    (0..these.len()).filter(is_unmatched).collect()
}
