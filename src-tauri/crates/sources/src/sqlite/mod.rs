mod access;
mod catalog;
mod collations;
pub(crate) mod dialect;
mod failure;
mod file;
mod math;
mod query;
mod scan;
mod watch;
mod writers;

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use failure::Failure;
use file::{File, Open};
use rusqlite::types::ValueRef;
use tablekeep_domain::{
    Address, ConnectionOptions, DatabaseLocation, Engine, EngineForm, Error, ListedColumn, ListedTable,
    Listing, Result, ServerInfo, TableDetails, TableName, TypeFamily,
};
use tablekeep_sql::Dialect;
use tokio_util::sync::CancellationToken;

use self::dialect::DIALECT;
use crate::budget::{Budget, Place, Queue};
use crate::driver::{Abilities, Driver, Urls};
use crate::read::{Access, Backend, Grid, Job, Key, Portion, Reader, Tally, key_slices, one_in};
use crate::{CELL_CHARS, Query, QueryResult};

pub(crate) static DRIVER: Driver = Driver {
    dialect: &DIALECT,
    form: EngineForm {
        engine: Engine::Sqlite,
        title: "SQLite",
        location: DatabaseLocation::File,
        sections: &[],
    },
    abilities: Abilities { has_schemas: false, has_row_security: false, shows_unreadable_views: false },
    urls: Urls { schemes: &["sqlite", "sqlite3", "file"], jdbc_counts_milliseconds: false },
    open: |address, options, _| Ok(Arc::new(Reader(Sqlite::new(address, options)))),
};

pub(crate) struct Sqlite {
    file: Arc<File>,
    budget: Budget,
    queue: Queue,
}

impl Sqlite {
    pub fn new(address: &Address, options: &ConnectionOptions) -> Self {
        let timeout = Duration::from_secs(options.statement_timeout_seconds.max(1).into());
        Self {
            file: Arc::new(File::new(address.database.clone().into(), timeout)),
            budget: Budget::of(options),
            queue: Queue::new(options),
        }
    }

    /// Dropping the future interrupts the work, as does `cancel`.
    async fn cancellable<T: Send + 'static>(
        &self,
        place: Place,
        cancel: &CancellationToken,
        work: impl Fn(&mut Open) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T> {
        let (file, stop) = (Arc::clone(&self.file), cancel.child_token());
        let _on_drop = stop.clone().drop_guard();
        let work = move || {
            let _place = place;
            file.with(&stop, work)
        };
        Ok(tokio::task::spawn_blocking(work).await.map_err(Error::internal)??)
    }

    async fn with<T: Send + 'static>(
        &self,
        work: impl Fn(&mut Open) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T> {
        self.cancellable(self.queue.enter().await, &CancellationToken::new(), work).await
    }

    /// Answers each item. A lock covers the whole file, so after one wait for it the rest fail at once.
    async fn each<I: Send + 'static, T: Send + 'static>(
        &self,
        items: Vec<I>,
        work: impl Fn(&mut Open, &I) -> Result<T, Failure> + Send + 'static,
    ) -> Vec<Result<T>> {
        let count = items.len();
        if count == 0 {
            return Vec::new();
        }
        let all = self.with(move |open| {
            let mut answers = Vec::<Result<T, Failure>>::new();
            for item in &items {
                answers.push(match answers.last() {
                    Some(Err(Failure::Locked)) => Err(Failure::Locked),
                    _ => work(open, item),
                });
            }
            Ok(answers.into_iter().map(|answer| answer.map_err(Error::from)).collect::<Vec<_>>())
        });
        all.await.unwrap_or_else(|error| (0..count).map(|_| Err(error.clone())).collect())
    }
}

/// Any column can hold any type, so cells become text here rather than in SQL.
fn cell(value: ValueRef<'_>) -> Option<Cow<'_, str>> {
    Some(match value {
        ValueRef::Null => return None,
        ValueRef::Integer(number) => number.to_string().into(),
        ValueRef::Real(number) => format!("{number:?}").into(),
        ValueRef::Blob(_) => "[binary]".into(),
        ValueRef::Text(bytes) if bytes.len() <= CELL_CHARS => String::from_utf8_lossy(bytes),
        ValueRef::Text(bytes) => String::from_utf8_lossy(&bytes[..bytes.len().min(CELL_CHARS * 4)])
            .chars()
            .take(CELL_CHARS)
            .collect(),
    })
}

/// Its answer is the one text that is not cut.
const DEFINITION: &str = "SELECT sql FROM sqlite_schema WHERE type = 'view' AND name =";

fn run_job(open: &mut Open, job: &Job) -> Result<Grid, Failure> {
    open.read(|connection| {
        let mut grid = Grid::default();
        for sql in &job.statements {
            let mut statement = connection.prepare(sql)?;
            let (width, is_definition) = (statement.column_count(), sql.starts_with(DEFINITION));
            let mut rows = statement.query([])?;
            while let Some(row) = rows.next()? {
                for at in 0..width {
                    match row.get_ref(at)? {
                        ValueRef::Text(whole) if is_definition => grid.push_cell(Some(whole)),
                        value => grid.push_cell(cell(value).as_deref().map(str::as_bytes)),
                    }
                }
                grid.end_row();
            }
        }
        Ok(grid)
    })
}

#[async_trait]
impl Backend for Sqlite {
    const DIALECT: &'static Dialect = &DIALECT;

    fn text(column: &ListedColumn) -> String {
        let name = DIALECT.quote(&column.name);
        if column.family == TypeFamily::Binary {
            format!("iif(typeof({name}) = 'null', NULL, '')")
        } else {
            name
        }
    }

    fn comparable(column: &ListedColumn, other: &ListedColumn) -> String {
        let name = DIALECT.quote(&column.name);
        // The cast alone would make any other text 0.
        match other.family.is_numeric() {
            true => format!("iif({name} = CAST({name} AS NUMERIC), CAST({name} AS NUMERIC), {name})"),
            false => name,
        }
    }

    fn group_key(column: &ListedColumn) -> String {
        format!("{} COLLATE BINARY", Self::text(column))
    }

    async fn run(&self, jobs: Vec<Job>) -> Vec<Result<Grid>> {
        self.each(jobs, run_job).await
    }

    async fn server(&self) -> Result<ServerInfo> {
        self.run_one(Job::new("SELECT 1 FROM sqlite_schema LIMIT 1".into(), 1)).await?;
        Ok(ServerInfo { version: format!("SQLite {}", rusqlite::version()), time_zone: "UTC".into() })
    }

    async fn list(&self, only: Option<&[TableName]>) -> Result<Listing> {
        let only = only.map(<[_]>::to_vec);
        self.with(move |open| catalog::list(open, only.as_deref())).await
    }

    async fn describe(&self, tables: &[&ListedTable]) -> Result<Vec<TableDetails>> {
        let tables = tables.iter().map(|&table| table.clone()).collect();
        let describe =
            |open: &mut Open, table: &ListedTable| match open.read(|file| catalog::describe(file, table)) {
                // A view that broke since it was listed fails by itself, when it is read.
                Err(Failure::Missing(_) | Failure::Rejected(_)) => Ok(crate::read::Details::new(table).found),
                details => details,
            };
        self.each(tables, describe).await.into_iter().collect()
    }

    fn definition(view: &TableName) -> Job {
        let name = Self::literal(&view.table);
        Job::new(format!("{DEFINITION} {name}"), 1)
    }

    async fn access(&self, tables: &[&ListedTable]) -> Result<Vec<Result<Access>>> {
        let (tables, budget) =
            (tables.iter().map(|table| (table.name.clone(), table.kind)).collect(), self.budget.scan_rows);
        Ok(self.each(tables, move |open, (name, kind)| access::access(open, name, *kind, budget)).await)
    }

    /// The span of row ids shows no deletion, and is far off where they have gaps. SQLite counts a whole table by its
    /// pages, which up to this size is no slower than the count that stops at the budget.
    async fn present_rows(&self, table: &ListedTable, estimate: u64) -> Result<u64> {
        if estimate > self.budget.scan_rows.saturating_mul(10) {
            return Ok(estimate);
        }
        let count = format!("SELECT count(*) FROM {}", DIALECT.quote_table(&table.name));
        Ok(self.run_one(Job::heavy(count)).await?.first(0).unwrap_or(estimate))
    }

    async fn slices(&self, table: &ListedTable, portion: Portion) -> Result<Vec<String>> {
        let name = table.name.table.clone();
        let key = self.with(move |open| open.read(|file| access::ordering_key(file, &name))).await?;
        let row_id = key.as_ref().filter(|key| **key == DIALECT.quote("_rowid_"));
        let by_chance = row_id.map(|row_id| one_in(row_id, portion.share()));
        let key = key.map(|name| Key { name, may_be_integer: true });
        key_slices(self, &DIALECT.quote_table(&table.name), key, portion, by_chance).await
    }

    async fn value_lookups(
        &self,
        table: &ListedTable,
        column: &ListedColumn,
        limit: usize,
    ) -> Result<Vec<Job>> {
        let names = (table.name.table.clone(), column.name.clone());
        let collation =
            self.with(move |open| open.read(|file| access::index_collation(file, &names.0, &names.1)));
        let Some(collation) = collation.await? else { return Ok(Vec::new()) };
        let [table, name, collation] =
            [&table.name.table, &column.name, &collation].map(|name| DIALECT.quote(name));
        let key = format!("t.{name} COLLATE {collation}");
        let next = |after: &str| {
            format!("(SELECT t.{name} FROM {table} t WHERE {key} {after} ORDER BY {key} LIMIT 1)")
        };
        let (first, following) = (next("IS NOT NULL"), next("> tablekeep_walk.value"));
        let walk = format!(
            "WITH RECURSIVE tablekeep_walk (value) AS (
               SELECT {first} UNION ALL SELECT {following} FROM tablekeep_walk WHERE value IS NOT NULL LIMIT {limit}
             ) SELECT value FROM tablekeep_walk"
        );
        Ok(vec![Job::new(walk, 1)])
    }

    async fn scan(&self, tallies: Vec<(Tally, u64)>) -> Vec<Result<Tally>> {
        self.each(tallies, |open, (tally, _)| scan::scan(open, tally)).await
    }

    async fn run_query(&self, query: &Query, cancel: &CancellationToken) -> Result<QueryResult> {
        let place = Queue::wait(self.queue.enter(), query.timeout, cancel).await?;
        let (query, budget) = (query.clone(), self.budget);
        self.cancellable(place, cancel, move |open| query::run(open, &query, budget)).await
    }

    async fn close(&self) {
        self.file.idle.close_all().await;
    }
}
