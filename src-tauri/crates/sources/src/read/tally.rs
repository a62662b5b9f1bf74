use std::collections::HashMap;

use foldhash::fast::RandomState;
use tablekeep_domain::{Error, ListedColumn, Result, TableName};

use crate::{SetRead, ValuesRead, ValuesRequest};

/// Counts the values of several column sets from rows that hold all of their columns.
#[derive(Clone)]
pub(crate) struct Tally {
    pub table: TableName,
    /// Each column that any set needs, once.
    pub columns: Vec<ListedColumn>,
    pub sets: Vec<SetTally>,
    pub rows: u64,
}

#[derive(Clone)]
pub(crate) struct SetTally {
    /// Positions in the tally's columns.
    pub columns: Vec<usize>,
    pub limit: usize,
    /// Keyed by the cells joined into one buffer, so that counting a known value allocates nothing.
    positions: HashMap<Vec<u8>, usize, RandomState>,
    key: Vec<u8>,
    read: SetRead,
}

impl SetTally {
    /// `cell` gives the text at a position in the tally's columns.
    pub fn add<'a>(&mut self, cell: impl Fn(usize) -> Option<&'a str>, count: u64) {
        self.key.clear();
        for &at in &self.columns {
            // Neither byte occurs in UTF-8.
            self.key.extend_from_slice(cell(at).map_or(&[0xFE], str::as_bytes));
            self.key.push(0xFF);
        }
        if let Some(&position) = self.positions.get(&self.key) {
            self.read.values[position].1 += count;
        } else if self.read.values.len() < self.limit {
            self.positions.insert(self.key.clone(), self.read.values.len());
            self.read
                .values
                .push((self.columns.iter().map(|&at| cell(at).map(str::to_owned)).collect(), count));
        } else {
            self.read.overflowed = true;
        }
    }
}

impl Tally {
    pub fn new(request: &ValuesRequest<'_>) -> Result<Self> {
        let table = request.table;
        let mut tally = Self { table: table.name.clone(), columns: Vec::new(), sets: Vec::new(), rows: 0 };
        for set in &request.sets {
            let mut columns = Vec::new();
            for name in &set.columns {
                let missing = || Error::not_found(format!("{} has no column named \"{name}\".", table.name));
                let column = table.column(name).ok_or_else(missing)?;
                let known = tally.columns.iter().position(|known| known.name == *name);
                columns.push(known.unwrap_or(tally.columns.len()));
                tally.columns.extend(known.is_none().then(|| column.clone()));
            }
            let (positions, key, read) = Default::default();
            tally.sets.push(SetTally { columns, limit: set.limit, positions, key, read });
        }
        Ok(tally)
    }

    pub fn add<'a>(&mut self, cell: impl Fn(usize) -> Option<&'a str>, count: u64) {
        self.rows += count;
        self.sets.iter_mut().for_each(|set| set.add(&cell, count));
    }

    /// Tallies of so many sets each, with only the columns that those need.
    pub fn split(self, most_sets: usize) -> Vec<Self> {
        if self.sets.len() <= most_sets {
            return vec![self];
        }
        let part = |sets: &[SetTally]| {
            let (mut sets, mut columns) = (sets.to_vec(), Vec::new());
            for at in sets.iter_mut().flat_map(|set| &mut set.columns) {
                columns.push(self.columns[*at].clone());
                *at = columns.len() - 1;
            }
            Self { table: self.table.clone(), columns, sets, rows: 0 }
        };
        self.sets.chunks(most_sets).map(part).collect()
    }

    pub fn finish(self, scanned: bool) -> ValuesRead {
        let sets = self.sets.into_iter().map(|set| set.read).collect();
        if scanned { ValuesRead::Whole { rows: self.rows, sets } } else { ValuesRead::Partial(sets) }
    }
}
