//! A table's size and its newest rows, at a bounded cost.

use tablekeep_domain::{Error, ListedColumn, Result, RowCount};

use super::{Access, Backend, Grid, Job, Pick, Portion, comma_separated, each_until_lost, run_each};
use crate::{Cells, Newest, NewestRequest};

/// A table of up to this many rows is sorted, and searched for its lowest and highest values.
const LIGHT_ROWS: u64 = 50_000;
/// A larger one that no scan has counted goes by statistics.
const COUNTED_ROWS: u64 = 500_000;
const MOST_ROWS: u64 = 20_000;
const MOST_CELLS: u64 = 200_000;

/// One table on its way through the two rounds of statements.
struct Subject<'a> {
    request: &'a NewestRequest<'a>,
    columns: Vec<&'a ListedColumn>,
    name: String,
    rows: RowCount,
    may_scan: bool,
    ends: Vec<(Option<String>, Option<String>)>,
}

pub(super) async fn read<B: Backend>(
    backend: &B,
    requests: &[NewestRequest<'_>],
    access: Vec<Result<Access>>,
) -> Vec<Result<Option<Newest>>> {
    let mut subjects: Vec<_> =
        requests.iter().zip(access).map(|(request, access)| Subject::new::<B>(request, access?)).collect();
    let measures = run_each(backend, jobs(&subjects, Subject::measuring::<B>)).await;
    for (subject, grids) in subjects.iter_mut().zip(measures) {
        match grids {
            Ok(grids) => {
                subject.iter_mut().flatten().zip(grids).for_each(|(own, grid)| own.take_measures(&grid))
            }
            Err(error) => *subject = Err(error),
        }
    }
    let light = run_each(backend, jobs(&subjects, Subject::light_read::<B>)).await;
    let mut reads = Vec::new();
    for (subject, grids) in subjects.into_iter().zip(light) {
        reads.push(async move {
            let Some(subject) = subject? else { return Ok(None) };
            match grids?.pop() {
                Some(grid) => Ok(Some(subject.finish_light(&grid))),
                None => subject.read_heavy(backend).await.map(Some),
            }
        });
    }
    each_until_lost(reads).await
}

fn jobs<'a>(subjects: &[Result<Option<Subject<'a>>>], job: fn(&Subject<'a>) -> Option<Job>) -> Vec<Vec<Job>> {
    subjects.iter().map(|subject| subject.iter().flatten().filter_map(job).collect()).collect()
}

impl<'a> Subject<'a> {
    fn new<B: Backend>(request: &'a NewestRequest<'a>, access: Access) -> Result<Option<Self>> {
        let (count, may_scan) = match access {
            Access::StructureOnly(_) | Access::InSlices(None) => return Ok(None),
            Access::Scan(rows) => (rows, true),
            Access::OverBudget(rows) | Access::InSlices(Some(rows)) => (rows, false),
        };
        let table = request.table;
        let column = |name: &&str| {
            table
                .column(name)
                .ok_or_else(|| Error::not_found(format!("{} has no column \"{name}\".", table.name)))
        };
        Ok(Some(Self {
            request,
            columns: request.wanted.columns.iter().map(column).collect::<Result<_>>()?,
            name: B::DIALECT.quote_table(&table.name),
            rows: RowCount { count, estimated: request.counted.is_none() },
            may_scan,
            ends: vec![(None, None); request.wanted.columns.len()],
        }))
    }

    fn is_light(&self) -> bool {
        self.may_scan && self.rows.count <= LIGHT_ROWS
    }

    /// Enough to hold the new rows, and those that they may repeat.
    fn depth(&self) -> u64 {
        let grown = self.request.wanted.known_rows.map_or(0, |known| self.rows.count.saturating_sub(known));
        let most = if self.may_scan { MOST_ROWS } else { (self.rows.count / 20).clamp(250, MOST_ROWS) };
        let wanted = self.request.wanted.rows.saturating_add(grown.saturating_mul(2));
        wanted.min(most).min(MOST_CELLS / self.columns.len().max(1) as u64)
    }

    fn measuring<B: Backend>(&self) -> Option<Job> {
        let fits = !self.rows.estimated && self.rows.count < self.depth();
        let ends = self.request.wanted.ends.iter().filter(|_| self.is_light() && !fits).map(|at| {
            let name = B::DIALECT.quote(&self.columns[*at].name);
            format!(", MIN({name}), MAX({name})")
        });
        let ends: String = ends.collect();
        let needs_count = self.rows.estimated && self.may_scan && self.rows.count <= COUNTED_ROWS;
        (needs_count || !ends.is_empty())
            .then(|| Job::new(format!("SELECT COUNT(*){ends} FROM {}", self.name), self.rows.count))
    }

    fn take_measures(&mut self, grid: &Grid) {
        let Some(row) = grid.rows().next() else { return };
        for (place, at) in self.request.wanted.ends.iter().enumerate().take(grid.width() / 2) {
            self.ends[*at] = (row.filled(1 + 2 * place), row.filled(2 + 2 * place));
        }
        self.rows = row.parse(0).map_or(self.rows, |count| RowCount { count, estimated: false });
    }

    fn select<B: Backend>(&self, from: &str, rows_read: u64) -> Job {
        let cells = comma_separated(self.columns.iter().map(|column| B::cell(column)));
        Job::new(format!("SELECT {cells} FROM {from}"), rows_read + self.depth() * self.columns.len() as u64)
    }

    /// What follows `FROM` to sort the whole table by its key or its date.
    fn sorted<B: Backend>(&self) -> Option<String> {
        let (key, clock) = (self.request.wanted.key, self.request.wanted.clock);
        // Unqualified, the name would mean the selected text.
        let column = B::DIALECT.quote(&self.columns[key.or(clock)?].name);
        let nulls = if key.is_none() && B::DIALECT.behaviour.nulls_sort_high { " NULLS LAST" } else { "" };
        Some(format!("{} t ORDER BY t.{column} DESC{nulls} LIMIT {}", self.name, self.depth()))
    }

    fn light_read<B: Backend>(&self) -> Option<Job> {
        let passed_over = self.rows.count.saturating_sub(self.depth());
        let last_stored = || {
            let from = format!("{} LIMIT {} OFFSET {passed_over}", self.name, self.depth());
            (B::KEEPS_ROW_ORDER || passed_over == 0).then_some(from)
        };
        let from = self.is_light().then(|| self.sorted::<B>().or_else(last_stored))??;
        Some(self.select::<B>(&from, self.rows.count))
    }

    fn finish_light(self, grid: &Grid) -> Newest {
        let (depth, is_sorted) =
            (self.depth(), self.request.wanted.key.or(self.request.wanted.clock).is_some());
        self.finish(grid, depth, is_sorted, is_sorted)
    }

    async fn read_heavy<B: Backend>(mut self, backend: &B) -> Result<Newest> {
        let (table, depth) = (self.request.table, self.depth());
        let pick = Pick::Ends { by_key: self.request.wanted.key.is_some() };
        let portion = Portion { table_rows: self.rows.count.max(1), spread: 0, newest: depth, pick };
        let slices = backend.slices(table, portion).await?;
        let jobs = slices.iter().map(|slice| self.select::<B>(slice, 0)).collect();
        let mut grids = backend.run(jobs).await.into_iter();
        let (newest, oldest) = (grids.next().transpose()?, grids.next().transpose()?);
        if let Some(row) = oldest.as_ref().and_then(|grid| grid.rows().next()) {
            self.request.wanted.ends.iter().for_each(|at| self.ends[*at].0 = row.filled(*at));
        }
        if self.rows.estimated {
            self.rows.count = backend.present_rows(table, self.rows.count).await?;
        }
        // A table may have no order that is cheap to follow, or only dead rows at its end.
        let is_of_use = |grid: &Grid| oldest.is_some() || grid.len() as u64 * 2 >= depth;
        Ok(match (newest.filter(is_of_use), self.sorted::<B>().filter(|_| self.may_scan)) {
            (Some(grid), _) => self.finish(&grid, depth, true, oldest.is_some()),
            (None, Some(sorted)) => {
                let grid = backend.run_one(self.select::<B>(&sorted, Job::HEAVY)).await?;
                self.finish(&grid, depth, true, true)
            }
            (None, None) => self.finish(&Grid::default(), depth, true, false),
        })
    }

    /// A read that `leaves_no_gap` and falls short of its `depth` has counted the table.
    fn finish(self, grid: &Grid, depth: u64, newest_first: bool, leaves_no_gap: bool) -> Newest {
        let mut rows: Vec<_> = grid.rows().collect();
        if !newest_first {
            rows.reverse();
        }
        let (found, column) =
            (rows.len() as u64, |at: usize| rows.iter().map(|row| row.get(at)).collect::<Cells>());
        Newest {
            rows: if leaves_no_gap && found < depth {
                RowCount { count: found, estimated: false }
            } else {
                self.rows
            },
            columns: (0..self.columns.len()).map(column).collect(),
            ends: self.ends,
        }
    }
}
