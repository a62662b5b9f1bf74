//! Joins between cards. Names propose them, the source measures each, and the rows decide.

mod candidate;
mod code_lists;
mod compound;
mod facts;
mod guesses;
mod key_index;
mod keys;
mod roles;
mod spelling;

use std::collections::HashMap;

use tablekeep_domain::{Engine, ForeignKey, Join, JoinDecision, JoinFit, JoinPath};

use crate::names::Words;
use candidate::{Candidate, Proof, winner};
use code_lists::CodeLists;
use compound::CompoundKeys;
pub use facts::LinkFacts;
use guesses::Guesser;
use key_index::KeyIndex;
use keys::Keys;

/// Every join that may exist among some tables, in the order of the tables.
pub struct PossibleJoins<'a> {
    /// At most one of each group is a join.
    groups: Vec<Vec<Candidate<'a>>>,
    rejected: Vec<&'a JoinPath>,
}

/// A join whose rows are to be compared.
pub struct JoinToMeasure {
    pub path: JoinPath,
    pub leads_to_key: bool,
    /// About how many its table and its target have.
    pub rows: [u64; 2],
}

impl<'a> PossibleJoins<'a> {
    pub fn of(tables: &'a [LinkFacts], decisions: &'a [JoinDecision]) -> Self {
        let by_name: HashMap<_, _> = tables.iter().map(|table| (&table.name, table)).collect();
        let (keys, lists) = (Keys::of(tables), CodeLists::of(tables));
        let index = KeyIndex::of(tables);
        let compounds = CompoundKeys::of(tables, &index);
        let mut groups = vec![];
        for table in tables {
            let foreign = table.foreign_keys.iter();
            groups.extend(
                foreign.filter_map(|key| Some(vec![declared(table, key, by_name.get(&key.target)?)])),
            );
            let subject = Words::subject(&table.name);
            let guesser = (!table.is_view && table.has_rows()).then(|| Guesser::new(&index, table, &subject));
            for column in &table.columns {
                if table.foreign_keys.iter().any(|key| key.columns.contains(&column.name)) {
                    continue;
                }
                let words = Words::of(&column.name);
                let to = |target, key, proof| Candidate::new(table, target, [(&*column.name, key)], proof);
                let by_key = keys
                    .target(table, &subject, column, &words)
                    .filter(|(target, key)| lists.admits(target, key, column));
                let found =
                    by_key.map(|(target, key)| to(target, key, Proof::Uncontradicted)).or_else(|| {
                        let (target, key, group) = lists.target(table, &subject, column, &words)?;
                        let mut candidate = to(target, key, Proof::None);
                        candidate.join.labels = target.labels(key, group);
                        Some(candidate)
                    });
                let is_possible = |one: &Candidate| !one.passes_over_namesake(column);
                let mut group = Vec::from_iter(found.filter(is_possible));
                if let Some(guesser) = guesser.as_ref().filter(|_| group.is_empty()) {
                    group.extend(guesser.guesses(column, &words).into_iter().filter(is_possible));
                }
                groups.extend((!group.is_empty()).then_some(group));
            }
            groups.extend(guesser.iter().flat_map(|_| compounds.guesses(table)));
        }
        let (stated, rejected): (Vec<_>, Vec<_>) = decisions.iter().partition(|decision| decision.declared);
        let mut all =
            Self { groups, rejected: rejected.into_iter().map(|decision| &decision.path).collect() };
        all.state(stated.into_iter().filter_map(|JoinDecision { path, .. }| {
            let (table, target) = (by_name.get(&path.table)?, by_name.get(&path.target)?);
            let is_intact =
                path.pairs().all(|(own, key)| table.family(own).and(target.family(key)).is_some());
            is_intact.then(|| (path, Candidate::new(table, target, path.pairs(), Proof::None)))
        }));
        all
    }

    /// An administrator's join takes the place of what was inferred for its columns, and of the same foreign key.
    fn state(&mut self, stated: impl Iterator<Item = (&'a JoinPath, Candidate<'a>)>) {
        for (path, mut candidate) in stated {
            for group in self
                .groups
                .iter_mut()
                .filter(|group| group.first().is_some_and(|first| path.touches(&first.join.table)))
            {
                let same = group
                    .iter()
                    .find(|other| other.join.table == path.table && other.join.path().is_same(path));
                candidate.join.labels =
                    same.and_then(|same| same.join.labels.clone()).or(candidate.join.labels.take());
                group.retain(|Candidate { join, .. }| {
                    let is_outranked =
                        !join.declared && join.table == path.table && join.columns == path.columns;
                    !is_outranked && !join.path().is_same(path)
                });
            }
            (candidate.join.declared, candidate.join.by_administrator) = (true, true);
            self.groups.push(vec![candidate]);
        }
    }

    /// Measuring a view would run it again, so its joins rest on names alone.
    pub fn to_measure(&self) -> impl Iterator<Item = JoinToMeasure> {
        let stored = self
            .groups
            .iter()
            .flatten()
            .filter(|one| one.table.has_rows() && !one.table.is_view && !one.target.is_view);
        stored.filter(|one| one.fit_from_cards().is_none()).map(|one| JoinToMeasure {
            path: one.join.path(),
            leads_to_key: one.leads_to_key(),
            rows: [one.table, one.target].map(|table| table.rows.unwrap_or(0)),
        })
    }

    /// Those that hold. Rejecting one does not let the next likeliest in.
    pub fn settle(&self, fits: &HashMap<JoinPath, JoinFit>, engine: Engine) -> Vec<Join> {
        let fit = |candidate: &Candidate| {
            candidate.fit_from_cards().or_else(|| fits.get(&candidate.join.path()).copied())
        };
        let is_rejected = |join: &Join| {
            self.rejected.iter().any(|path| path.touches(&join.table) && path.is_same(&join.path()))
        };
        let winners = self.groups.iter().filter_map(|group| winner(group, fit));
        winners.filter(|one| !is_rejected(&one.join)).map(|one| one.finish(fit(one), engine)).collect()
    }
}

fn declared<'a>(table: &'a LinkFacts, key: &ForeignKey, target: &'a LinkFacts) -> Candidate<'a> {
    // A key of group and code has one list of labels only if its rows keep to one group.
    let group = match &key.columns[..] {
        [group, _] => table.column(group).and_then(|column| match column.codes.as_deref()? {
            [only] => Some(only.as_str()),
            _ => None,
        }),
        _ => None,
    };
    let pairs = key.columns.iter().zip(&key.target_columns).map(|(own, key)| (&**own, &**key));
    let mut candidate = Candidate::new(table, target, pairs, Proof::None);
    candidate.join.declared = true;
    candidate.join.labels = key.target_columns.last().and_then(|code| target.labels(code, group));
    candidate
}
