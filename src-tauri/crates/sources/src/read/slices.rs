use tablekeep_domain::Result;

use super::{Backend, Job};

/// How many places of a table a spread is taken from.
const PLACES: i128 = 20;

/// The part of a table to read, in rows.
#[derive(Clone, Copy)]
pub(crate) struct Portion {
    pub table_rows: u64,
    pub spread: u64,
    pub newest: u64,
}

/// Slices along the indexed `key` that orders a table: evenly placed ranges if it is an integer, else both ends.
pub(crate) async fn key_slices(
    backend: &impl Backend,
    table: &str,
    key: Option<&str>,
    portion: Portion,
) -> Result<Vec<String>> {
    let Portion { spread, newest, .. } = portion;
    let Some(key) = key else { return Ok(vec![format!("{table} LIMIT {}", spread + newest)]) };
    let ends = format!("SELECT (SELECT MIN({key}) FROM {table}), (SELECT MAX({key}) FROM {table})");
    let ends = backend.run_one(Job::new(ends, 2)).await?;
    let mut slices = match (ends.first::<i128>(0), ends.first::<i128>(1)) {
        (Some(low), Some(high)) if high - low >= PLACES && high <= u64::MAX.into() => {
            let start = |place| low + (high - low + 1) * place / PLACES;
            let rows = spread.div_ceil(PLACES as u64);
            // Starting points may share a gap in the keys; the rows read twice are dropped later.
            (0..PLACES)
                .map(|at| format!("{table} WHERE {key} >= {} ORDER BY {key} LIMIT {rows}", start(at)))
                .collect()
        }
        _ => Vec::new(),
    };
    // Keys that are text, or far from dense, can leave the places bunched together.
    let is_dense = ends
        .first::<i128>(1)
        .zip(ends.first::<i128>(0))
        .is_some_and(|(high, low)| (PLACES..=i128::from(portion.table_rows) * 4).contains(&(high - low)));
    if !is_dense {
        let rows = if slices.is_empty() { spread } else { spread / 2 };
        slices.push(format!("{table} ORDER BY {key} LIMIT {rows}"));
    }
    slices.push(format!("{table} ORDER BY {key} DESC LIMIT {newest}"));
    Ok(slices)
}
