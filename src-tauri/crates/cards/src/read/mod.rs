//! Reads a batch of tables: a sample of each, then at most one scan, and a look at a key that is not declared.

mod draft;

use tablekeep_domain::{Card, CardColumn, Edits, ListedTable, Result};
use tablekeep_sources::{Sample, Sampled, Source};

use crate::CatalogFacts;
use crate::rows::{KeySearch, confirm_keys};
use draft::Draft;

const SAMPLED_ROWS: usize = 1_000;

#[derive(Clone, Copy, Debug)]
pub struct CardRequest<'a> {
    pub table: &'a ListedTable,
    pub edits: &'a Edits,
    pub previous: Option<&'a Card>,
    pub today: jiff::civil::Date,
}

/// A card for each request, in order, and the rows that it was made from. The tables must be among those that
/// `catalog` was loaded for.
pub async fn read_cards(
    source: &dyn Source,
    catalog: &CatalogFacts,
    requests: &[CardRequest<'_>],
) -> (Vec<Result<Card>>, Vec<Option<Sample>>) {
    let tables: Vec<_> = requests.iter().map(|request| request.table).collect();
    let samples = source.sample(&tables, SAMPLED_ROWS).await;
    let is_bunched = |sampled: &Result<Sampled>| matches!(sampled, Ok(Sampled::Rows(rows)) if rows.bunched);
    let bunched: Vec<_> = samples.iter().map(is_bunched).collect();
    let drafts: Vec<Result<Draft>> = requests
        .iter()
        .zip(&samples)
        .map(|(request, sampled)| Draft::new(catalog, request, sampled.as_ref().map_err(Clone::clone)?))
        .collect();
    let scans: Vec<_> = drafts.iter().flatten().filter_map(Draft::scan).collect();
    let mut reads = if scans.is_empty() { vec![] } else { source.read_values(&scans).await }.into_iter();
    let (mut cards, keys): (Vec<Result<Card>>, Vec<KeySearch>) = drafts
        .into_iter()
        .zip(bunched)
        .map(|(draft, bunched)| {
            let draft = draft?;
            let read = draft.scan().and_then(|_| reads.next());
            let (mut card, keys) = draft.finish(read)?;
            if bunched {
                card.columns.iter_mut().for_each(forget_shares);
            }
            Ok((card, keys))
        })
        .map(|read: Result<_>| match read {
            Ok((card, keys)) => (Ok(card), keys),
            Err(error) => (Err(error), KeySearch::default()),
        })
        .unzip();
    let read = tables.iter().zip(&mut cards).zip(keys);
    let open = read.filter_map(|((table, card), keys)| Some((*table, card.as_mut().ok()?, keys))).collect();
    confirm_keys(source, open).await;
    let rows = |sampled| if let Ok(Sampled::Rows(sample)) = sampled { Some(sample) } else { None };
    (cards, samples.into_iter().map(rows).collect())
}

/// The first rows of a view sorted by day would make one day the whole view.
fn forget_shares(column: &mut CardColumn) {
    column.null_share = None;
    column.values.frequent.clear();
    column.values.range.take_if(|(low, high)| low == high);
}
