use std::time::Duration;

use async_trait::async_trait;
use secrecy::SecretString;
use tablekeep_domain::{
    JoinFit, JoinPath, ListedTable, Listing, Result, RowCount, ServerInfo, TableDetails, TableName, Wanted,
};
use tokio_util::sync::CancellationToken;

use crate::{Cells, Sampled};

#[derive(Debug, Default)]
pub struct Credentials {
    pub password: Option<SecretString>,
    /// The SSH password, or the key's passphrase.
    pub ssh_secret: Option<SecretString>,
}

/// One database. Nothing here writes to it, and no transaction spans more than a handful of small tables.
///
/// A value has the same text in a sample, a value set and a declared list: booleans are `true` and `false`,
/// `char(n)` has no padding, and values that differ in any byte stay apart. Methods that take several tables
/// batch them, and answer in the order asked; one table's failure is its own.
#[async_trait]
pub trait Source: Send + Sync {
    async fn server(&self) -> Result<ServerInfo>;

    /// Everything that the account can `SELECT` from, or an error: never part of it, but for catalogs that it
    /// names as failed.
    async fn list(&self) -> Result<Listing>;

    /// The list, limited to these tables.
    async fn list_only(&self, names: &[TableName]) -> Result<Listing>;

    async fn describe(&self, tables: &[&ListedTable]) -> Result<Vec<TableDetails>>;

    /// Each view's query, or `None` for one that is no view or whose query the account may not see.
    async fn definitions(&self, views: &[TableName]) -> Vec<Result<Option<String>>>;

    /// A table of up to `rows` rows is read whole. A larger one gives about as many, spread over the table and
    /// including its newest rows where the engine can do that without a scan. A binary cell is "" or null.
    async fn sample(&self, tables: &[&ListedTable], rows: usize) -> Vec<Result<Sampled>>;

    /// The distinct values of some columns: in one scan within the scan budget, and with no scan over it.
    async fn read_values(&self, requests: &[ValuesRequest<'_>]) -> Vec<Result<ValuesRead>>;

    /// Counts how each join's rows match, in one statement. A large table is sampled. `None` for a view, a column
    /// that is gone, and a target over the scan budget that cannot be searched by its key.
    async fn match_rows(&self, requests: &[MatchRequest<'_>]) -> Vec<Result<Option<JoinFit>>>;

    /// Each table's size and a bounded number of its newest rows, or `None` where no rows may be read.
    async fn read_newest(&self, requests: &[NewestRequest<'_>]) -> Vec<Result<Option<Newest>>>;

    /// What reading each table would scan, on an engine that bills for that. No row is read.
    async fn scan_sizes(&self, tables: &[TableName]) -> Vec<ScanSize>;

    /// Write markers that cost a statement each, and so are not in the list. Unlike counters, they never lag.
    async fn snapshots(&self, tables: &[&ListedTable]) -> Vec<Option<String>>;

    /// Runs one guarded query when a connection is free, unless a join in it is estimated to be far over the scan
    /// budget. A timeout or a cancel stops it on the server. A result that the server cut is an error.
    async fn run_query(&self, query: &Query, cancel: &CancellationToken) -> Result<QueryResult>;

    async fn close(&self);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScanSize {
    Whole {
        rows: u64,
        bytes: u64,
    },
    /// A part is read, or nothing.
    OverBudget,
    Unknown,
}

#[derive(Clone, Debug)]
pub struct ValuesRequest<'a> {
    pub table: &'a ListedTable,
    /// With none, only the rows are counted.
    pub sets: Vec<SetRequest>,
}

/// The distinct combinations of one column, or of a few: a code with its group and label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SetRequest {
    pub columns: Vec<String>,
    pub limit: usize,
}

/// Sets are in the order asked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ValuesRead {
    Whole {
        rows: u64,
        sets: Vec<SetRead>,
    },
    /// Of a table over the scan budget. Other values may exist, and the counts mean nothing.
    Partial(Vec<SetRead>),
    /// No row was read, for the reason given.
    Skipped(String),
}

impl ValuesRead {
    pub fn scanned_rows(&self) -> Option<u64> {
        if let Self::Whole { rows, .. } = self { Some(*rows) } else { None }
    }

    pub fn sets(&self) -> &[SetRead] {
        match self {
            Self::Whole { sets, .. } | Self::Partial(sets) => sets,
            Self::Skipped(_) => &[],
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SetRead {
    /// Each combination, nulls included, with its row count. In no particular order.
    pub values: Vec<(Vec<Option<String>>, u64)>,
    /// There were more than the limit, and `values` holds some of them.
    pub overflowed: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct MatchRequest<'a> {
    pub table: &'a ListedTable,
    pub target: &'a ListedTable,
    pub path: &'a JoinPath,
    /// The target's columns are a declared key, and so have an index.
    pub leads_to_key: bool,
}

#[derive(Clone, Debug)]
pub struct NewestRequest<'a> {
    pub table: &'a ListedTable,
    pub wanted: Wanted<'a>,
    /// The table's rows, if a scan has just counted them.
    pub counted: Option<u64>,
}

/// Its lists are in the order of the columns asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Newest {
    pub rows: RowCount,
    /// Newest first, as far as the table's order tells.
    pub columns: Vec<Cells>,
    /// Lowest and highest. A large table gives only the values in its first row, and one that was read whole none.
    pub ends: Vec<(Option<String>, Option<String>)>,
}

#[derive(Clone, Debug)]
pub struct Query {
    pub sql: String,
    pub timeout: Duration,
    pub max_rows: usize,
    pub max_bytes: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct QueryResult {
    /// Present even when there are no rows.
    pub columns: Vec<String>,
    /// Null, a boolean, a number where JSON holds it exactly, or else the server's own text. Decimals are text.
    pub rows: Vec<Vec<serde_json::Value>>,
    /// For each column, whether its type is a number.
    pub numeric: Vec<bool>,
    pub truncated: bool,
    pub warnings: Vec<String>,
    /// In the server's own words, which can quote a value.
    pub server_warnings: Vec<String>,
}
