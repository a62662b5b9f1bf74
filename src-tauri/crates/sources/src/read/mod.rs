//! What to read of a table, decided once for every engine.

mod details;
mod job;
mod matching;
mod newest;
mod sampling;
mod slices;
mod tally;
mod values;

use async_trait::async_trait;
pub(crate) use details::{Details, marker_of};
pub(crate) use job::{Grid, Job, Row, comma_separated};
pub use matching::MATCHED_WHOLE;
pub(crate) use slices::{Key, Pick, Portion, key_ends, key_slices, one_in};
use tablekeep_domain::{
    Error, ErrorCode, JoinFit, ListedColumn, ListedTable, Listing, Result, ServerInfo, TableDetails,
    TableName,
};
use tablekeep_sql::Dialect;
pub(crate) use tally::Tally;
use tokio_util::sync::CancellationToken;
pub(crate) use values::scan_grouped;

use crate::{
    MatchRequest, Newest, NewestRequest, Query, QueryResult, Sampled, ScanSize, Source, ValuesRead,
    ValuesRequest,
};

/// How many tables' statements and raw answers are held at once while their values are read.
const TABLES_IN_MEMORY: usize = 2_000;

/// How much of a table may be read, with its estimated rows.
#[derive(Clone, Debug)]
pub(crate) enum Access {
    Scan(u64),
    OverBudget(u64),
    /// It may be read only through its slices, and its size may be unknown.
    InSlices(Option<u64>),
    StructureOnly(&'static str),
}

impl Access {
    pub const COSTLY_VIEW: Self = Self::StructureOnly("Reading this view would exceed the scan budget.");
    pub const FOREIGN: Self = Self::StructureOnly("Its rows are kept on another server.");

    /// To plan reads by. A table of unknown size is taken for a large one.
    pub fn rows(&self) -> Option<u64> {
        match *self {
            Self::Scan(rows) | Self::OverBudget(rows) => Some(rows),
            Self::InSlices(rows) => Some(rows.unwrap_or(10_000_000)),
            Self::StructureOnly(_) => None,
        }
    }

    pub fn by_rows(rows: u64, budget: u64) -> Self {
        if rows <= budget { Self::Scan(rows) } else { Self::OverBudget(rows) }
    }
}

/// For an engine in which a backslash escapes nothing.
pub(crate) fn standard_literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

#[async_trait]
pub(crate) trait Backend: Send + Sync + Sized {
    const DIALECT: &'static Dialect;
    /// More columns than this are grouped by their `text` in place of their `group_key`.
    const MOST_SEPARATE_KEYS: usize = usize::MAX;
    /// Rows have a stored order: a slice gives the same ones twice, and the last are the newest.
    const KEEPS_ROW_ORDER: bool = true;

    /// An expression for a column's text, cut to `CELL_CHARS`.
    fn text(column: &ListedColumn) -> String;

    /// An expression that arrives as the same text, though it need not be text on the server.
    fn cell(column: &ListedColumn) -> String {
        Self::text(column)
    }

    /// An expression that groups a column by its bytes, and from which `text` can be selected.
    fn group_key(column: &ListedColumn) -> String {
        Self::text(column)
    }

    /// Where one of two columns is text and the other is not: an expression for the first that groups with the same
    /// expression for the second wherever a join would match them.
    fn comparable(column: &ListedColumn, other: &ListedColumn) -> String;

    fn literal(text: &str) -> String {
        standard_literal(text)
    }

    /// Answers in the order asked.
    async fn run(&self, jobs: Vec<Job>) -> Vec<Result<Grid>>;

    async fn run_one(&self, job: Job) -> Result<Grid> {
        self.run(vec![job]).await.pop().unwrap_or_else(|| Err(Error::internal("a statement got no answer")))
    }

    async fn server(&self) -> Result<ServerInfo>;

    async fn list(&self, only: Option<&[TableName]>) -> Result<Listing>;

    async fn describe(&self, tables: &[&ListedTable]) -> Result<Vec<TableDetails>>;

    /// A job that gives the view's query.
    fn definition(view: &TableName) -> Job;

    async fn definitions(&self, views: &[TableName]) -> Vec<Result<Option<String>>> {
        first_cells(self, views.iter().map(Self::definition).collect()).await
    }

    async fn scan_sizes(&self, tables: &[TableName]) -> Vec<ScanSize> {
        vec![ScanSize::Unknown; tables.len()]
    }

    async fn snapshots(&self, tables: &[&ListedTable]) -> Vec<Option<String>> {
        vec![None; tables.len()]
    }

    /// Tests each table's present size against the scan budget.
    async fn access(&self, tables: &[&ListedTable]) -> Result<Vec<Result<Access>>>;

    /// The rows of a table that is too large to count, where `access` may take dead rows for live ones.
    async fn present_rows(&self, _table: &ListedTable, estimate: u64) -> Result<u64> {
        Ok(estimate)
    }

    /// What follows `FROM` in queries that each read a bounded part of a table, the same part every time.
    async fn slices(&self, table: &ListedTable, portion: Portion) -> Result<Vec<String>>;

    /// Jobs that give up to `limit` values of a column from indexes and statistics.
    async fn value_lookups(
        &self,
        table: &ListedTable,
        column: &ListedColumn,
        limit: usize,
    ) -> Result<Vec<Job>>;

    /// Fills each tally from its whole table, which has about the given rows.
    async fn scan(&self, tallies: Vec<(Tally, u64)>) -> Vec<Result<Tally>> {
        scan_grouped(self, tallies).await
    }

    async fn run_query(&self, query: &Query, cancel: &CancellationToken) -> Result<QueryResult>;

    async fn close(&self);
}

pub(crate) struct Reader<B>(pub B);

impl<B: Backend> Reader<B> {
    async fn access(&self, tables: &[&ListedTable]) -> Vec<Result<Access>> {
        if tables.is_empty() {
            return Vec::new();
        }
        self.0.access(tables).await.unwrap_or_else(|error| vec![Err(error); tables.len()])
    }
}

/// Of each job, unless it is null or empty.
pub(crate) async fn first_cells(backend: &impl Backend, jobs: Vec<Job>) -> Vec<Result<Option<String>>> {
    let grids = backend.run(jobs).await;
    grids.into_iter().map(|grid| Ok(grid?.rows().next().and_then(|row| row.filled(0)))).collect()
}

/// Runs each item's jobs, all in one batch. An item fails if any of its jobs does.
pub(crate) async fn run_each(backend: &impl Backend, items: Vec<Vec<Job>>) -> Vec<Result<Vec<Grid>>> {
    let counts: Vec<_> = items.iter().map(Vec::len).collect();
    let mut grids = backend.run(items.into_iter().flatten().collect()).await.into_iter();
    counts
        .into_iter()
        .map(|count| grids.by_ref().take(count).collect::<Vec<_>>().into_iter().collect())
        .collect()
}

#[async_trait]
impl<B: Backend> Source for Reader<B> {
    async fn server(&self) -> Result<ServerInfo> {
        self.0.server().await
    }

    async fn list(&self) -> Result<Listing> {
        self.0.list(None).await
    }

    async fn list_only(&self, names: &[TableName]) -> Result<Listing> {
        if names.is_empty() {
            return Ok(Listing::default());
        }
        let mut listing = self.0.list(Some(names)).await?;
        let wanted: std::collections::HashSet<_> = names.iter().collect();
        listing.tables.retain(|table| wanted.contains(&table.name));
        listing.undetermined.retain(|name| wanted.contains(name));
        Ok(listing)
    }

    async fn describe(&self, tables: &[&ListedTable]) -> Result<Vec<TableDetails>> {
        if tables.is_empty() { Ok(Vec::new()) } else { self.0.describe(tables).await }
    }

    async fn definitions(&self, views: &[TableName]) -> Vec<Result<Option<String>>> {
        self.0.definitions(views).await
    }

    async fn scan_sizes(&self, tables: &[TableName]) -> Vec<ScanSize> {
        self.0.scan_sizes(tables).await
    }

    async fn snapshots(&self, tables: &[&ListedTable]) -> Vec<Option<String>> {
        self.0.snapshots(tables).await
    }

    async fn sample(&self, tables: &[&ListedTable], rows: usize) -> Vec<Result<Sampled>> {
        sampling::sample(&self.0, tables, self.access(tables).await, rows as u64).await
    }

    async fn read_values(&self, requests: &[ValuesRequest<'_>]) -> Vec<Result<ValuesRead>> {
        let mut answers = Vec::with_capacity(requests.len());
        for batch in requests.chunks(TABLES_IN_MEMORY) {
            let tables: Vec<_> = batch.iter().map(|request| request.table).collect();
            answers.extend(values::read(&self.0, batch, self.access(&tables).await).await);
            if let Some(Err(error)) = answers.last()
                && error.code == ErrorCode::Unreachable
            {
                answers.resize(requests.len(), Err(error.clone()));
                break;
            }
        }
        answers
    }

    async fn match_rows(&self, requests: &[MatchRequest<'_>]) -> Vec<Result<Option<JoinFit>>> {
        self.measure_joins(requests).await
    }

    async fn read_newest(&self, requests: &[NewestRequest<'_>]) -> Vec<Result<Option<Newest>>> {
        let uncounted = requests.iter().filter(|request| request.counted.is_none());
        let mut sizes =
            self.access(&uncounted.map(|request| request.table).collect::<Vec<_>>()).await.into_iter();
        let access = |request: &NewestRequest<'_>| {
            request.counted.map(|rows| Ok(Access::Scan(rows))).or_else(|| sizes.next())
        };
        newest::read(&self.0, requests, requests.iter().filter_map(access).collect()).await
    }

    async fn run_query(&self, query: &Query, cancel: &CancellationToken) -> Result<QueryResult> {
        if cancel.is_cancelled() {
            return Err(crate::result::cancelled());
        }
        self.0.run_query(query, cancel).await
    }

    async fn close(&self) {
        self.0.close().await;
    }
}

/// Reads tables that each need statements of their own. Once the server is lost, the rest fail without a try.
pub(crate) async fn each_until_lost<T, F: Future<Output = Result<T>>>(reads: Vec<F>) -> Vec<Result<T>> {
    use futures::StreamExt;
    let lost = std::sync::OnceLock::<Error>::new();
    let mut guarded = Vec::new();
    for read in reads {
        guarded.push(async {
            if let Some(error) = lost.get() {
                return Err(error.clone());
            }
            read.await.inspect_err(|error| {
                if error.code == ErrorCode::Unreachable {
                    lost.get_or_init(|| error.clone());
                }
            })
        });
    }
    futures::stream::iter(guarded).buffered(4).collect().await
}
