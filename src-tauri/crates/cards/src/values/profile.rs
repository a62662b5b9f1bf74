use std::cmp::Reverse;
use std::collections::HashMap;

use foldhash::fast::RandomState;
use tablekeep_sources::Cells;

/// How many distinct values are examined to tell what a column holds. Whatever is stored is screened anyway.
const PROBED: usize = 100;

/// The counts of one column's sample.
#[derive(Debug, Default)]
pub struct Profile<'a> {
    /// Each value with its count, in order of first appearance.
    pub distinct: Vec<(&'a str, u32)>,
    /// Cells that are not null.
    pub filled: usize,
    /// For each row, its value's place in `distinct`.
    pub places: Vec<Option<usize>>,
}

impl<'a> Profile<'a> {
    pub fn of(cells: &'a Cells) -> Self {
        let mut places: HashMap<&str, usize, _> =
            HashMap::with_capacity_and_hasher(cells.len(), RandomState::default());
        let mut profile =
            Self { places: vec![None; cells.len()], distinct: Vec::with_capacity(cells.len()), filled: 0 };
        for (row, value) in cells.iter().enumerate().filter_map(|(row, cell)| Some((row, cell?))) {
            let place = *places.entry(value).or_insert_with(|| {
                profile.distinct.push((value, 0));
                profile.distinct.len() - 1
            });
            profile.distinct[place].1 += 1;
            profile.places[row] = Some(place);
            profile.filled += 1;
        }
        profile
    }

    pub fn at(&self, row: usize) -> Option<&'a str> {
        Some(self.distinct[self.places[row]?].0)
    }

    /// Some of the values that are not blank, spread over the sample.
    pub fn probe(&self) -> impl Iterator<Item = (&'a str, u32)> {
        let step = self.distinct.len().div_ceil(PROBED).max(1);
        self.distinct.iter().copied().step_by(step).filter(|(value, _)| !value.trim().is_empty())
    }

    /// The share of the probed rows that pass a test.
    pub fn share(&self, test: impl Fn(&str) -> bool) -> f32 {
        let (passed, all) = self.probe().fold((0, 0), |(passed, all), (value, count)| {
            (passed + if test(value) { count } else { 0 }, all + count)
        });
        passed as f32 / all.max(1) as f32
    }

    /// How many values were seen only once. Many of them mean that more are still to come.
    pub fn singletons(&self) -> usize {
        self.distinct.iter().filter(|(_, count)| *count == 1).count()
    }

    /// Values that make up at least 2% of the rows, and three of them, commonest first.
    pub fn frequent(&self) -> Vec<(&'a str, u32)> {
        let least = (self.filled as u32 / 50).max(3);
        let mut frequent: Vec<_> =
            self.distinct.iter().copied().filter(|(_, count)| *count >= least).collect();
        frequent.sort_unstable_by_key(|&(value, count)| (Reverse(count), value));
        frequent
    }

    pub fn text_range(&self) -> Option<(&'a str, &'a str)> {
        let values = self.distinct.iter().map(|(value, _)| *value).filter(|value| !value.trim().is_empty());
        values.clone().min().zip(values.max())
    }

    pub fn number_range(&self) -> Option<(&'a str, &'a str)> {
        self.range_by(|value| value.parse::<f64>().ok().filter(|number| number.is_finite()))
    }

    /// MySQL's `TIME` is also a duration, from -838:59:59 to 838:59:59.
    pub fn clock_range(&self) -> Option<(&'a str, &'a str)> {
        self.range_by(|value| {
            let (sign, unsigned) = value.strip_prefix('-').map_or((1.0, value), |rest| (-1.0, rest));
            let parts = unsigned.split(':').zip([3600.0, 60.0, 1.0]);
            parts.map(|(part, seconds)| Some(sign * seconds * part.parse::<f64>().ok()?)).sum()
        })
    }

    fn range_by(&self, measure: impl Fn(&str) -> Option<f64>) -> Option<(&'a str, &'a str)> {
        let numbers = self.distinct.iter().filter_map(|(value, _)| Some((measure(value)?, *value)));
        // The text breaks ties between integers too long for a float.
        let (low, high) = numbers.map(|number| (number, number)).reduce(|(low, high), (next, _)| {
            (if next < low { next } else { low }, if next > high { next } else { high })
        })?;
        Some((low.1, high.1))
    }
}
