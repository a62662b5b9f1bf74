//! What a sample says of a table's rows: what one row is, which rows count, and whether it is a snapshot.

mod filters;
mod keys;
mod snapshots;

use std::collections::HashSet;

use foldhash::fast::RandomState;
use jiff::civil::Date;
use tablekeep_domain::{Card, CardColumn, RowFacts, TypeFamily};

pub(crate) use self::filters::settle_filters;
pub(crate) use self::keys::{KeySearch, confirm_keys};
use crate::names::{NameHint, Words, among};
use crate::values::{Profile, TextTime};

/// A table's sample, column by column in the card's order.
pub struct Rows<'a> {
    pub card: &'a Card,
    pub subject: &'a Words,
    pub words: &'a [Words],
    pub profiles: &'a [Profile<'a>],
    /// The sample is every row.
    pub whole: bool,
    pub today: Date,
}

impl Rows<'_> {
    /// All but the key, which may need a look at the other rows.
    pub fn facts(&self) -> (RowFacts, KeySearch) {
        if self.len() == 0 {
            return Default::default();
        }
        let snapshot = self.snapshot();
        let keys = self.key_search(snapshot.as_ref());
        (RowFacts { key: None, filters: self.filters(), snapshot }, keys)
    }

    fn len(&self) -> usize {
        self.card.sampled_rows as usize
    }

    fn all(&self) -> std::ops::Range<usize> {
        0..self.card.columns.len()
    }

    fn column(&self, at: usize) -> &CardColumn {
        &self.card.columns[at]
    }

    fn hint(&self, at: usize) -> NameHint {
        NameHint::of(&self.words[at])
    }

    fn names(&self, columns: &[usize]) -> Vec<String> {
        columns.iter().map(|at| self.column(*at).name.clone()).collect()
    }

    fn places(&self, names: &[String]) -> Vec<usize> {
        self.all().filter(|at| names.contains(&self.column(*at).name)).collect()
    }

    fn declared_keys(&self) -> impl Iterator<Item = Vec<usize>> {
        let keys = [&self.card.primary_key].into_iter().chain(&self.card.unique_keys);
        keys.map(|key| self.places(key)).filter(|key| !key.is_empty())
    }

    fn is_filled(&self, at: usize) -> bool {
        self.profiles[at].filled == self.len()
    }

    fn holds_times(&self, at: usize) -> bool {
        let column = self.column(at);
        matches!(column.family, TypeFamily::Date | TypeFamily::Timestamp)
            || column.shape.as_deref().and_then(TextTime::of_shape).is_some()
    }

    /// `id`, or `order_id` in `orders`.
    fn is_own_id(&self, at: usize) -> bool {
        let (words, stem) = (&self.words[at], self.words[at].stem());
        stem.len() < words.len() && (stem.is_empty() && words.head() != "number" || self.subject[..] == *stem)
    }

    /// Whether it names what a row is about, and not who or what wrote it.
    fn identifies(&self, at: usize) -> bool {
        let (column, words) = (self.column(at), &self.words[at]);
        let is_audit = |word: &str| {
            among!(word, "by created updated modified register updt load etl run job snapshot version hash")
        };
        (matches!(self.hint(at), NameHint::Id | NameHint::Code)
            || among!(words.head(), "symbol ticker")
            || self.card.foreign_keys.iter().any(|key| key.columns.contains(&column.name)))
            && !words.any(is_audit)
            && !matches!(column.family, TypeFamily::Binary | TypeFamily::Json)
    }

    /// A number for a row's values in these columns.
    fn combination(&self, columns: &[usize], row: usize) -> u128 {
        let place = |at: &usize| self.profiles[*at].places[row].map_or(0, |place| place as u128 + 1);
        columns.iter().fold(0, |number: u128, at| number.wrapping_mul(65_537).wrapping_add(place(at)))
    }

    fn count_distinct(&self, columns: &[usize]) -> usize {
        let all = (0..self.len()).map(|row| self.combination(columns, row));
        all.collect::<HashSet<_, RandomState>>().len()
    }

    fn is_unique_among(&self, columns: &[usize], mut rows: impl Iterator<Item = usize>) -> bool {
        let mut seen = HashSet::with_hasher(RandomState::default());
        rows.all(|row| seen.insert(self.combination(columns, row)))
    }

    fn is_unique(&self, columns: &[usize]) -> bool {
        let most = columns.iter().map(|at| self.profiles[*at].distinct.len()).fold(1, usize::saturating_mul);
        most >= self.len() && (columns.len() == 1 || self.is_unique_among(columns, 0..self.len()))
    }
}
