use std::collections::HashSet;

use tablekeep_domain::{ListedTable, Result, RowCount, TableKind};

use super::{Access, Backend, Grid, Job, Pick, Portion, Row, comma_separated, each_until_lost, run_each};
use crate::{Cells, Sample, Sampled};

/// An estimate this many times the sample's size may still belong to a table that fits in it.
const ESTIMATE_ERROR: u64 = 2;
/// How often an estimate that proves too low is tripled.
const MOST_TRIES: u32 = 8;

pub(super) async fn sample<B: Backend>(
    backend: &B,
    tables: &[&ListedTable],
    access: Vec<Result<Access>>,
    rows: u64,
) -> Vec<Result<Sampled>> {
    let mut heads = Vec::new();
    for (table, access) in tables.iter().zip(&access) {
        heads.push(match access {
            Ok(Access::Scan(estimate) | Access::OverBudget(estimate))
                if *estimate <= rows * ESTIMATE_ERROR || table.kind == TableKind::View =>
            {
                let head = format!("{} LIMIT {}", B::DIALECT.quote_table(&table.name), rows + 1);
                // By cells, so that wide tables are spread over the connections.
                let cells = rows * table.columns.len() as u64;
                let weight = if table.kind == TableKind::View { Job::HEAVY } else { cells * 4 / 5 };
                vec![Job::new(select::<B>(table, &head), weight)]
            }
            _ => Vec::new(),
        });
    }
    let mut reads = Vec::new();
    for ((table, access), head) in tables.iter().zip(access).zip(run_each(backend, heads).await) {
        reads.push(async move { finish(backend, table, access?, head?.pop(), rows).await });
    }
    each_until_lost(reads).await
}

fn select<B: Backend>(table: &ListedTable, from: &str) -> String {
    format!("SELECT {} FROM {from}", comma_separated(table.columns.iter().map(B::cell)))
}

async fn finish<B: Backend>(
    backend: &B,
    table: &ListedTable,
    access: Access,
    head: Option<Grid>,
    rows: u64,
) -> Result<Sampled> {
    let table_rows = match access {
        Access::StructureOnly(reason) => return Ok(Sampled::StructureOnly(reason.into())),
        Access::Scan(estimate) | Access::OverBudget(estimate) => estimate.max(rows + 1),
        Access::InSlices(_) => access.rows().unwrap_or_default(),
    };
    let estimate = RowCount { count: table_rows, estimated: true };
    let (columns, count, bunched) = match head {
        Some(head) if head.len() as u64 <= rows => {
            let count = RowCount { count: head.len() as u64, estimated: false };
            (transpose(table, head.rows()), count, false)
        }
        Some(head) if table.kind == TableKind::View => {
            (transpose(table, head.rows().take(rows as usize)), estimate, true)
        }
        _ => {
            let may_scan = matches!(access, Access::Scan(_));
            let (grids, bunched) = spread(backend, table, table_rows, rows, may_scan).await?;
            (transpose(table, without_overlap(&grids, table.columns.len()).into_iter()), estimate, bunched)
        }
    };
    let table_rows = (!matches!(access, Access::InSlices(None))).then_some(count);
    Ok(Sampled::Rows(Sample { columns, whole: !count.estimated, bunched, table_rows }))
}

/// About `rows` rows, picked evenly where the table allows it, and whether they are bunched instead.
async fn spread<B: Backend>(
    backend: &B,
    table: &ListedTable,
    table_rows: u64,
    rows: u64,
    may_scan: bool,
) -> Result<(Vec<Grid>, bool)> {
    let portion = |table_rows, newest, pick| Portion { table_rows, spread: rows - newest, newest, pick };
    for tries in 0..MOST_TRIES {
        // So few of the newest rows that they tilt no share.
        let even = portion(table_rows * 3u64.pow(tries), rows.div_ceil(100), Pick::Evenly { may_scan });
        let grids = read_slices(backend, table, even).await?;
        match grids.first().map_or(0, Grid::len) as u64 {
            found if found >= even.most() => {}
            found if found * 4 >= even.spread => return Ok((grids, false)),
            _ => break,
        }
    }
    let runs = portion(table_rows, rows.div_ceil(10), Pick::Runs);
    Ok((read_slices(backend, table, runs).await?, true))
}

async fn read_slices<B: Backend>(backend: &B, table: &ListedTable, portion: Portion) -> Result<Vec<Grid>> {
    let slices = backend.slices(table, portion).await?;
    let jobs = slices.iter().map(|slice| Job::new(select::<B>(table, slice), portion.spread)).collect();
    backend.run(jobs).await.into_iter().collect()
}

/// A row that two slices both hold would make a unique column look repeated.
fn without_overlap(grids: &[Grid], width: usize) -> Vec<Row<'_>> {
    let (mut earlier, mut kept) = (HashSet::new(), Vec::new());
    for grid in grids {
        let rows = grid.rows().map(|row| (row, (0..width).map(|at| row.get(at)).collect::<Vec<_>>()));
        let (rows, cells): (Vec<_>, Vec<_>) = rows.filter(|(_, cells)| !earlier.contains(cells)).unzip();
        kept.extend(rows);
        earlier.extend(cells);
    }
    kept
}

fn transpose<'a>(table: &ListedTable, rows: impl Iterator<Item = Row<'a>>) -> Vec<Cells> {
    let mut columns = vec![Cells::default(); table.columns.len()];
    for row in rows {
        columns.iter_mut().enumerate().for_each(|(at, column)| column.push(row.get(at)));
    }
    columns
}
