//! Finding, for each approved column, the answer's column that makes the rows agree.

use std::ops::Range;

use crate::Table;
use crate::keys::{Column, Keys, unmatched};

/// The search backtracks, so its work is bounded. In rows looked at.
const MOST_WORK: usize = 20_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Match {
    Same,
    Different,
    /// Too many columns are too alike to try every pairing.
    Undecided,
}

/// The rows that a right answer has.
pub struct Expected<'a> {
    /// In the approved order. It may have more columns and rows than an answer needs.
    pub table: Table<'a>,
    /// An answer has this many of its first columns.
    pub width: usize,
    /// The rows that the approved query gives. An answer may have others in their place that tie with them.
    pub chosen: Range<usize>,
    /// Rows that agree in these columns tie, and may come in any order. `None` where no two rows are known to tie.
    pub sorted_by: Option<&'a [usize]>,
}

/// The answer's rows `answer` have to be among the approved rows `pool`.
struct Group {
    pool: Range<usize>,
    answer: Range<usize>,
}

impl<'a> Expected<'a> {
    pub fn in_any_order(table: Table<'a>) -> Self {
        Self { table, width: table.width(), chosen: 0..table.rows.len(), sorted_by: Some(&[]) }
    }

    pub fn matches(&self, answer: Table<'_>) -> Match {
        let Some(groups) = self.groups(answer.rows.len()) else { return Match::Different };
        if answer.rows.is_empty() {
            return Match::Same;
        }
        let offered = Column::all(answer);
        let candidates = |place: usize| {
            let column = Column::of(self.table, place);
            let namesake = self.table.namesake(place, answer);
            let offered =
                offered.iter().enumerate().filter(|(at, _)| namesake.is_none_or(|only| only == *at));
            let pairs = offered.map(|(at, other)| (at, Keys::of(&column, other)));
            pairs.filter(|(_, keys)| agree(keys, &groups)).collect::<Vec<_>>()
        };
        let mut candidates: Vec<_> = (0..self.width).map(candidates).collect();
        candidates.sort_by_key(Vec::len);
        let mut search = Search { groups: &groups, answer, taken: Vec::new(), work: 0 };
        search.assign(&candidates, &Keys::alike(self.table.rows.len(), answer.rows.len()))
    }

    /// Whether other rows could as well have been chosen.
    pub fn cuts_a_tie(&self) -> bool {
        let Range { start, end } = self.chosen;
        let shown = |row: usize| &self.table.rows[row][..self.width];
        let is_cut = |tie: &Range<usize>| [start, end].iter().any(|cut| tie.start < *cut && *cut < tie.end);
        self.ties().into_iter().filter(is_cut).any(|mut tie| {
            let first = shown(tie.start);
            tie.any(|row| shown(row) != first)
        })
    }

    /// `None` where no right answer has that many rows.
    fn groups(&self, answered: usize) -> Option<Vec<Group>> {
        let Range { start, end } = self.chosen;
        let mut pools = self.ties();
        pools.retain(|pool| pool.start < end && pool.end > start);
        // A top five may go on to all who share fifth place.
        let is_ranked = self.sorted_by.is_some_and(|columns| !columns.is_empty());
        let with_ties = pools.last().filter(|_| is_ranked).map(|last| last.end);
        let end = [end].into_iter().chain(with_ties).find(|end| end - start == answered)?;
        let group = |pool: Range<usize>| Group {
            answer: pool.start.max(start) - start..pool.end.min(end) - start,
            pool,
        };
        Some(pools.into_iter().map(group).collect())
    }

    fn ties(&self) -> Vec<Range<usize>> {
        let rows = self.table.rows.len();
        let Some(sorted_by) = self.sorted_by else { return (0..rows).map(|row| row..row + 1).collect() };
        let keys = sorted_by.iter().fold(Keys::alike(rows, rows), |keys, place| {
            let column = Column::of(self.table, *place);
            keys.and(&Keys::of(&column, &column))
        });
        let mut start = 0;
        let run = |run: &[usize]| {
            start += run.len();
            start - run.len()..start
        };
        keys.approved.chunk_by(|one, next| one == next).map(run).collect()
    }
}

fn agree(keys: &Keys, groups: &[Group]) -> bool {
    groups.iter().all(|Group { pool, answer }| {
        unmatched(&keys.answer[answer.clone()], &keys.approved[pool.clone()]).is_empty()
    })
}

struct Search<'a> {
    groups: &'a [Group],
    answer: Table<'a>,
    taken: Vec<usize>,
    work: usize,
}

impl Search<'_> {
    fn assign(&mut self, candidates: &[Vec<(usize, Keys)>], so_far: &Keys) -> Match {
        let Some((own, rest)) = candidates.split_first() else { return Match::Same };
        let mut tried = Vec::new();
        for (column, keys) in own {
            let is_twin = |other: &usize| self.answer.rows.iter().all(|row| row[*other] == row[*column]);
            if self.taken.contains(column) || tried.iter().any(is_twin) {
                continue;
            }
            tried.push(*column);
            self.work += keys.approved.len().max(100);
            if self.work > MOST_WORK {
                return Match::Undecided;
            }
            let together = so_far.and(keys);
            if agree(&together, self.groups) {
                self.taken.push(*column);
                match self.assign(rest, &together) {
                    Match::Different => self.taken.pop(),
                    settled => return settled,
                };
            }
        }
        Match::Different
    }
}
