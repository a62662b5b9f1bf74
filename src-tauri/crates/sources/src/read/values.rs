use tablekeep_domain::{Error, ErrorCode, ListedColumn, ListedTable, Result, TableKind};

use super::{Access, Backend, Grid, Job, Pick, Portion, Tally, comma_separated, each_until_lost, run_each};
use crate::{ValuesRead, ValuesRequest};

/// The most combinations of all of a table's code columns that are fetched to be split here.
const COMBINATIONS: usize = 50_000;

pub(super) async fn read<B: Backend>(
    backend: &B,
    requests: &[ValuesRequest<'_>],
    access: Vec<Result<Access>>,
) -> Vec<Result<ValuesRead>> {
    let mut answers = vec![Err(Error::internal("a table got no answer")); requests.len()];
    let (mut scanned, mut scans, mut partial, mut partials) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (at, (request, access)) in requests.iter().zip(access).enumerate() {
        match access.and_then(|access| Ok((access, Tally::new(request)?))) {
            Err(error) => answers[at] = Err(error),
            Ok((Access::Scan(rows), tally)) => {
                scanned.push(at);
                scans.push((tally, if request.table.kind == TableKind::View { Job::HEAVY } else { rows }));
            }
            Ok((access @ (Access::OverBudget(_) | Access::InSlices(_)), tally))
                if !tally.columns.is_empty() =>
            {
                partial.push(at);
                partials.push(read_part(backend, request.table, tally, access.rows().unwrap_or_default()));
            }
            Ok((Access::StructureOnly(reason), _)) => answers[at] = Ok(ValuesRead::Skipped(reason.into())),
            Ok((Access::OverBudget(_) | Access::InSlices(_), tally)) => answers[at] = Ok(tally.finish(false)),
        }
    }
    let (scans, partials) = tokio::join!(backend.scan(scans), each_until_lost(partials));
    for (positions, tallies, whole) in [(scanned, scans, true), (partial, partials, false)] {
        for (at, tally) in positions.into_iter().zip(tallies) {
            answers[at] = tally.map(|tally| tally.finish(whole));
        }
    }
    answers
}

/// Selects the count, then the columns.
fn grouped<B: Backend>(columns: &[ListedColumn], from: &str, limit: usize) -> String {
    if columns.is_empty() {
        return format!("SELECT COUNT(*) FROM {from}");
    }
    let texts = comma_separated(columns.iter().map(B::text));
    let keys = if columns.len() <= B::MOST_SEPARATE_KEYS {
        comma_separated(columns.iter().map(B::group_key))
    } else {
        comma_separated((0..columns.len()).map(|at| (at + 2).to_string()))
    };
    format!(
        "SELECT COUNT(*), {texts} FROM {from} GROUP BY {keys} LIMIT {}",
        limit.saturating_add(1).min(1 << 62)
    )
}

fn add_groups(tally: &mut Tally, grid: &Grid) {
    grid.rows().for_each(|row| tally.add(|at| row.get(at + 1), row.parse(0).unwrap_or(0)));
}

/// Groups each table by all of its columns at once, which is one scan that the server can run in parallel.
pub(crate) async fn scan_grouped<B: Backend>(backend: &B, tallies: Vec<(Tally, u64)>) -> Vec<Result<Tally>> {
    let mut jobs = Vec::new();
    for (tally, rows) in &tallies {
        jobs.push(Job::new(
            grouped::<B>(&tally.columns, &B::DIALECT.quote_table(&tally.table), COMBINATIONS),
            *rows,
        ));
    }
    let mut reads = Vec::new();
    for ((mut tally, _), grid) in tallies.into_iter().zip(backend.run(jobs).await) {
        reads.push(async move {
            let grid = grid?;
            if grid.len() > COMBINATIONS {
                return scan_set_by_set(backend, tally).await;
            }
            add_groups(&mut tally, &grid);
            Ok(tally)
        });
    }
    each_until_lost(reads).await
}

/// For a table whose columns combine in too many ways.
async fn scan_set_by_set<B: Backend>(backend: &B, mut tally: Tally) -> Result<Tally> {
    let table = B::DIALECT.quote_table(&tally.table);
    let mut jobs = vec![Job::heavy(grouped::<B>(&[], &table, 0))];
    for set in &tally.sets {
        let columns: Vec<_> = set.columns.iter().map(|&at| tally.columns[at].clone()).collect();
        jobs.push(Job::heavy(grouped::<B>(&columns, &table, set.limit)));
    }
    let grids = backend.run(jobs).await.into_iter().collect::<Result<Vec<_>>>()?;
    tally.rows = grids[0].first(0).ok_or_else(|| Error::internal("a count was not a number"))?;
    for (set, grid) in tally.sets.iter_mut().zip(&grids[1..]) {
        let columns = set.columns.clone();
        for row in grid.rows() {
            set.add(|at| row.get(columns.iter().position(|&own| own == at)? + 1), row.parse(0).unwrap_or(0));
        }
    }
    Ok(tally)
}

/// Values of a table over the scan budget: from slices of it, then from indexes and statistics.
async fn read_part<B: Backend>(
    backend: &B,
    table: &ListedTable,
    mut tally: Tally,
    table_rows: u64,
) -> Result<Tally> {
    let rows = (table_rows / 100).clamp(100, 25_000);
    let names = comma_separated(tally.columns.iter().map(|column| B::DIALECT.quote(&column.name)));
    let mut jobs = Vec::new();
    let portion = Portion { table_rows, spread: rows, newest: rows, pick: Pick::Runs };
    for slice in backend.slices(table, portion).await? {
        let part = format!("(SELECT {names} FROM {slice}) part");
        jobs.push(Job::new(grouped::<B>(&tally.columns, &part, COMBINATIONS), rows));
    }
    for grid in backend.run(jobs).await {
        add_groups(&mut tally, &grid?);
    }
    let mut lookups = Vec::new();
    for set in &tally.sets {
        lookups.push(match set.columns[..] {
            [at] => backend.value_lookups(table, &tally.columns[at], set.limit.min(COMBINATIONS) + 1).await?,
            _ => Vec::new(),
        });
    }
    for (set, grids) in tally.sets.iter_mut().zip(run_each(backend, lookups).await) {
        let grids = match grids {
            // A type may lack the operators that a lookup needs, and the slices stand without it.
            Err(error) if error.code == ErrorCode::Query => continue,
            grids => grids?,
        };
        for value in grids.iter().flat_map(Grid::rows).filter_map(|row| row.get(0)) {
            set.add(|_| Some(value), 0);
        }
    }
    Ok(tally)
}
