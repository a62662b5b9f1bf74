//! Tables that list the same things again for each date.

use tablekeep_domain::{Snapshot, TypeFamily};

use super::Rows;
use crate::names::{NameHint, among};

fn is_level(word: &str) -> bool {
    among!(
        word,
        "balance bal blce stock inventory hand onhand headcount outstanding mrr arr aum backlog holding 잔액 잔고 재고"
    )
}

/// What happened during a period adds up over periods.
fn is_flow(word: &str) -> bool {
    among!(
        word,
        "sold sale received receipt in out inflow outflow change delta diff new added churn churned expansion \
         contraction paid payment debit credit deposit withdrawal interest fee shipped issued movement adjustment \
         revenue volume 입고 출고"
    )
}

fn is_snapshot(word: &str) -> bool {
    among!(word, "snapshot snap asof eod eom 스냅샷")
}

impl Rows<'_> {
    pub(super) fn snapshot(&self) -> Option<Snapshot> {
        let is_dated_so =
            |at: usize| self.words[at].any(is_snapshot) || self.words[at].has_pair(|word| word == "as", "of");
        let is_called_so = self.subject.any(is_snapshot) || self.all().any(is_dated_so);
        let lists_levels = is_called_so || is_level(self.subject.head());
        let balances: Vec<_> = self.all().filter(|at| self.is_balance(*at, lists_levels)).collect();
        // Each invoice has a balance of its own, and those add up.
        let lists_events = among!(
            self.subject.head(),
            "invoice order payment bill transaction sale entry line movement transfer receipt charge"
        );
        if !is_called_so && (balances.is_empty() || lists_events) {
            return None;
        }
        let is_periodic = is_called_so
            || self.subject.any(|word| among!(word, "daily weekly monthly history hist 일별 월별"));
        let is_date = |at: &usize| {
            (self.holds_times(*at)
                || self.hint(*at) == NameHint::Time && self.column(*at).family != TypeFamily::Time)
                && !self.words[*at]
                    .any(|word| among!(word, "update updated modified last expiry expiration due"))
                && self.is_filled(*at)
                && self.profiles[*at].distinct.len() > 1
        };
        let mut dates: Vec<_> = self.all().filter(is_date).collect();
        dates.sort_by_key(|at| !is_dated_so(*at));
        dates.into_iter().take(3).find_map(|date| {
            let of = self.listed_each(date, is_periodic)?;
            let date = self.column(date).name.clone();
            Some(Snapshot { date, of: self.names(&of), balances: self.names(&balances) })
        })
    }

    fn is_balance(&self, at: usize, lists_levels: bool) -> bool {
        let words = &self.words[at];
        let is_amount = || among!(words.head(), "quantity amount value count total unit share");
        self.column(at).family.is_numeric()
            && (words.any(is_level) || lists_levels && is_amount())
            && matches!(self.hint(at), NameHint::Measure | NameHint::Unknown | NameHint::Kind)
            && !among!(words.head(), "id code type status price rate ratio")
            && (words.has_pair(|word| word == "in", "stock") || !words.any(is_flow))
    }

    /// The columns that have one row for each date, if the same ones come again and again.
    fn listed_each(&self, date: usize, is_periodic: bool) -> Option<Vec<usize>> {
        let with_date = |of: &[usize]| [of, &[date]].concat();
        let declared = self.declared_keys().find(|key| key.contains(&date));
        let is_declared = declared.is_some();
        let mut of: Vec<_> = match declared {
            Some(key) => key.into_iter().filter(|at| *at != date).collect(),
            None => {
                let is_row_id = |at: usize| {
                    self.declared_keys().any(|key| key == [at]) || self.is_own_id(at) && self.is_unique(&[at])
                };
                let usable = || self.all().filter(|at| *at != date && self.is_filled(*at) && !is_row_id(*at));
                let ids = usable().filter(|at| self.identifies(*at));
                let others = usable().filter(|at| {
                    !self.identifies(*at)
                        && matches!(self.column(*at).family, TypeFamily::Text | TypeFamily::Enum)
                });
                let (mut of, mut others): (Vec<_>, _) = (ids.collect(), others.take(2));
                while !self.is_unique(&with_date(&of)) {
                    of.push(others.next()?);
                }
                of
            }
        };
        let (things, dates) = (self.count_distinct(&of), self.profiles[date].distinct.len());
        let rows = self.card.rows.map_or(0, |rows| rows.count as usize).max(self.len());
        let is_dense = things * 2 <= self.len() && things * dates <= rows * 2;
        let is_one_row_each = self.declared_keys().any(|key| key.iter().all(|at| of.contains(at)));
        // A sample of a large table may hold nothing twice.
        let may_recur = things < self.len() || !self.whole && !is_one_row_each;
        let holds = match of[..] {
            // With nothing else in the key, any list of events would pass.
            [] => is_periodic || is_declared,
            _ if is_dense => true,
            [only] if self.is_own_id(only) && things == self.len() => false,
            _ => {
                may_recur
                    && (is_declared && !self.whole || is_periodic && (is_declared || dates * 2 <= self.len()))
            }
        };
        // A branch beside an account adds nothing.
        for at in (1..of.len()).rev().filter(|_| holds && self.whole) {
            let fewer = [&of[..at], &of[at + 1..]].concat();
            if self.count_distinct(&fewer) == things {
                of = fewer;
            }
        }
        holds.then_some(of)
    }
}
