//! The key of a table that declares none.

use tablekeep_domain::{Card, JoinPath, KeyEvidence, ListedTable, RowKey, Snapshot, TypeFamily, Withheld};
use tablekeep_sources::{MatchRequest, Source};

use super::Rows;
use crate::names::NameHint;

/// How many columns are combined, in twos and threes.
const COMBINED_COLUMNS: usize = 6;
/// How many keys that the sample suggests are tried on the table.
const MOST_TRIES: usize = 3;
/// In fewer rows, any column is unique by chance.
const TELLING_ROWS: usize = 20;

/// The keys that hold in the sample.
#[derive(Default)]
pub struct KeySearch {
    /// What the card says if no other row can be read.
    pub found: Option<RowKey>,
    /// To be tried on the table, likeliest first.
    untried: Vec<Vec<String>>,
}

impl Rows<'_> {
    pub(super) fn key_search(&self, snapshot: Option<&Snapshot>) -> KeySearch {
        if self.len() < 2 || self.card.declared_key().is_some() {
            return KeySearch::default();
        }
        let dated = snapshot.map(|own| self.places(&[&own.of[..], std::slice::from_ref(&own.date)].concat()));
        let mut columns: Vec<_> = self.all().filter(|at| self.may_be_in_key(*at)).collect();
        let own_id = columns.iter().find(|at| self.is_own_id(**at)).map(|at| vec![*at]);
        columns.truncate(COMBINED_COLUMNS);
        let mut sets: Vec<Vec<usize>> = (1..1usize << columns.len())
            .filter(|set| set.count_ones() <= 3)
            .map(|set| {
                (0..columns.len()).filter(|bit| (set >> bit) & 1 == 1).map(|bit| columns[bit]).collect()
            })
            .collect();
        sets.sort_by_key(Vec::len);
        // The moment of an event is unique by chance, and a key comes first in most tables.
        let is_plausible = |set: &Vec<usize>| {
            let leads = set.iter().enumerate().all(|(place, at)| place == *at);
            let is_moment =
                |at: &usize| self.holds_times(*at) && self.profiles[*at].distinct.len() * 10 > self.len() * 9;
            leads || self.len() >= TELLING_ROWS && !set.iter().any(is_moment) && set[0] < 2
        };
        let likely = own_id.iter().chain(&dated).cloned().chain(sets.into_iter().filter(is_plausible));
        let mut unique = likely.filter(|set| set.iter().all(|at| self.is_filled(*at)) && self.is_unique(set));
        if self.whole {
            let key = |set: Vec<usize>| RowKey { columns: self.names(&set), evidence: KeyEvidence::AllRows };
            return KeySearch { found: unique.next().map(key), untried: Vec::new() };
        }
        let mut tried: Vec<Vec<usize>> = Vec::new();
        while let Some(set) = unique.next().filter(|_| tried.len() < MOST_TRIES) {
            if !tried.contains(&set) {
                tried.push(set);
            }
        }
        // Among a thousand rows of millions, even a customer's id seldom repeats.
        let is_told = |set: &&Vec<usize>| {
            own_id.as_ref() == Some(*set)
                || dated.as_ref() == Some(*set)
                || self.card.kind.is_view() && set[0] == 0
        };
        let key = |set: &Vec<usize>| RowKey { columns: self.names(set), evidence: KeyEvidence::Sample };
        KeySearch {
            found: tried.first().filter(is_told).map(key),
            untried: tried.iter().map(|set| self.names(set)).collect(),
        }
    }

    fn may_be_in_key(&self, at: usize) -> bool {
        let (column, profile) = (self.column(at), &self.profiles[at]);
        let is_early = at < 3 && column.family != TypeFamily::Number;
        let is_kept = matches!(column.withheld, None | Some(Withheld::Personal | Withheld::Derived));
        is_kept
            && self.is_filled(at)
            && profile.distinct.len() > 1
            && match self.hint(at) {
                _ if self.identifies(at) => true,
                NameHint::Kind | NameHint::Time => true,
                NameHint::Id | NameHint::Label | NameHint::Unknown => is_early,
                NameHint::Measure => is_early && ["line", "index", "idx"].contains(&self.words[at].head()),
                _ => false,
            }
    }
}

/// Tries each table's keys in turn, as a join of the table to itself. One that cannot be tried stays as the sample has it.
pub async fn confirm_keys(source: &dyn Source, mut open: Vec<(&ListedTable, &mut Card, KeySearch)>) {
    loop {
        open.retain(|(.., search)| !search.untried.is_empty());
        if open.is_empty() {
            return;
        }
        let path = |(table, _, search): &mut (&ListedTable, &mut Card, KeySearch)| {
            let (name, columns) = (table.name.clone(), search.untried.remove(0));
            JoinPath {
                table: name.clone(),
                target: name,
                target_columns: columns.clone(),
                columns,
                group: None,
            }
        };
        let paths: Vec<_> = open.iter_mut().map(path).collect();
        let requests: Vec<_> = (open.iter().zip(&paths))
            .map(|((table, ..), path)| MatchRequest { table, target: table, path, leads_to_key: false })
            .collect();
        let fits = source.match_rows(&requests).await;
        for (((_, card, search), path), fit) in open.iter_mut().zip(paths).zip(fits) {
            let Ok(Some(fit)) = fit else {
                search.untried.clear();
                continue;
            };
            // Rows with a null are left out of the count.
            let has_nulls =
                !fit.sampled && card.rows.is_some_and(|rows| !rows.estimated && rows.count > fit.rows);
            let evidence = if fit.sampled { KeyEvidence::Sample } else { KeyEvidence::AllRows };
            let holds = !fit.repeats && !fit.target_repeats && !has_nulls;
            card.row_facts.key = holds.then_some(RowKey { columns: path.columns, evidence });
            if holds {
                search.untried.clear();
            }
        }
    }
}
