//! A possible join, and what its rows must show.

use tablekeep_domain::{Cardinality, Engine, Join, JoinFit, JoinSide, Unmatched};
use tablekeep_sources::dialect;

use super::facts::{ColumnFacts, LinkFacts};

/// The less its names say, the more of a column's values must be in the key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    /// Declared, or found in a code table's own values.
    None,
    /// It stands without rows, and falls if most of them find no match.
    Uncontradicted,
    Most,
    NearlyAll,
}

pub struct Candidate<'a> {
    pub table: &'a LinkFacts,
    pub target: &'a LinkFacts,
    pub join: Join,
    pub proof: Proof,
    /// Among the candidates for the same columns. The lowest is the likeliest.
    pub rank: usize,
}

impl<'a> Candidate<'a> {
    pub fn new<'c>(
        table: &'a LinkFacts,
        target: &'a LinkFacts,
        pairs: impl IntoIterator<Item = (&'c str, &'c str)>,
        proof: Proof,
    ) -> Self {
        let (columns, keys): (Vec<_>, Vec<_>) =
            pairs.into_iter().map(|(own, key)| (own.to_owned(), key.to_owned())).unzip();
        let labels = keys.last().and_then(|code| target.labels(code, None));
        let join = Join { labels, ..Join::inferred(table.name.clone(), columns, target.name.clone(), keys) };
        Self { table, target, join, proof, rank: 0 }
    }

    pub fn leads_to_key(&self) -> bool {
        self.join.labels.is_some() || self.target.is_key(&self.join.target_columns)
    }

    /// A natural id fits a surrogate key's numbers just as well, and gives other rows.
    pub fn passes_over_namesake(&self, column: &ColumnFacts) -> bool {
        self.table.name != self.target.name
            && !self.join.target_columns.iter().any(|key| key.eq_ignore_ascii_case(&column.name))
            && self.target.has_own(column)
    }

    /// Where a code table lists every code that the scan saw, no statement is needed.
    pub fn fit_from_cards(&self) -> Option<JoinFit> {
        let ([column], Some(labels)) = (&self.join.columns[..], &self.join.labels) else { return None };
        let (column, group) = (self.table.column(column)?, labels.group.as_ref().map(|(_, group)| group));
        let (_, listed) = self.target.lists.iter().find(|(own, _)| own.as_ref() == group)?;
        let (codes, rows) = (column.codes.as_ref()?, column.coded_rows?);
        let values = codes.len() as u64;
        codes.iter().all(|code| listed.contains(code)).then(|| JoinFit {
            rows,
            values,
            found: values,
            repeats: rows > values,
            ..JoinFit::default()
        })
    }

    pub fn holds(&self, fit: Option<JoinFit>) -> bool {
        let Some(fit) = fit.filter(|fit| fit.values > 0) else {
            return matches!(self.proof, Proof::None | Proof::Uncontradicted);
        };
        match self.proof {
            Proof::None => true,
            // A key with no rows, or with some of them hidden, contradicts nothing.
            Proof::Uncontradicted => {
                fit.found * 2 >= fit.values
                    || fit.unmatched * 2 <= fit.rows
                    || !self.target.has_rows()
                    || self.target.row_security
            }
            _ if fit.target_repeats => false,
            Proof::Most => has_most(fit) || fit.found > 0 && fit.unmatched * 5 <= fit.rows,
            Proof::NearlyAll => {
                fit.found > 1
                    && (fit.found * 10 >= fit.values * 9 || has_most(fit) && fit.unmatched * 20 <= fit.rows)
            }
        }
    }

    /// The join, with what its keys and rows say of it.
    pub fn finish(&self, fit: Option<JoinFit>, engine: Engine) -> Join {
        let Self { table, target, join, .. } = self;
        // Counts under row-level security are one account's, and not the table's.
        let fit = fit.filter(|fit| fit.rows > 0 && !table.row_security && !target.row_security);
        let is_one = table.is_key(&join.columns)
            || join.labels.is_none() && fit.is_some_and(|fit| !fit.repeats && !fit.sampled && fit.rows > 1);
        let to_one = fit.map(|fit| !fit.target_repeats).or(self.leads_to_key().then_some(true));
        let cardinality = to_one.map(|to_one| match (is_one, to_one) {
            (true, true) => Cardinality::OneToOne,
            (false, true) => Cardinality::ManyToOne,
            (true, false) => Cardinality::OneToMany,
            (false, false) => Cardinality::ManyToMany,
        });
        let unmatched = fit.filter(|fit| !fit.outdated).map(|fit| Unmatched {
            rows: fit.unmatched,
            of: fit.rows,
            sampled: fit.sampled,
        });
        let pairs = join.columns.iter().zip(&join.target_columns);
        let mut casts: Vec<_> =
            pairs.map(|(own, key)| JoinSide::not_text(table.family(own)?, target.family(key)?)).collect();
        if dialect(engine).behaviour.compares_text_with_any_type || casts.iter().all(Option::is_none) {
            casts.clear();
        }
        Join { cardinality, unmatched, casts, ..join.clone() }
    }
}

fn has_most(fit: JoinFit) -> bool {
    fit.values > 0 && fit.found * 4 >= fit.values * 3
}

/// The likeliest candidate that holds. A tie gives none, and so does a likelier one that only just failed.
pub fn winner<'c, 'a>(
    candidates: &'c [Candidate<'a>],
    fit: impl Fn(&Candidate) -> Option<JoinFit>,
) -> Option<&'c Candidate<'a>> {
    for tier in candidates.chunk_by(|a, b| a.rank == b.rank) {
        let mut held: Vec<_> = tier.iter().filter(|candidate| candidate.holds(fit(candidate))).collect();
        let found = |candidate: &Candidate| fit(candidate).map(|fit| fit.found);
        let best = held.iter().map(|candidate| found(candidate)).max();
        held.retain(|candidate| Some(found(candidate)) == best);
        match held[..] {
            [only] => return Some(only),
            [] if !tier.iter().filter_map(&fit).any(|fit| has_most(fit) && !fit.target_repeats) => {}
            _ => return None,
        }
    }
    None
}
