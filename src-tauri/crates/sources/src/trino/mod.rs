//! Trino, and through its connectors whatever it reaches.

mod catalog;
mod client;
mod dialect;
mod errors;
mod grammar;
mod lake;
mod place;
mod query;
mod sizes;
mod types;
mod values;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tablekeep_domain::{
    ConnectionOptions, DatabaseLocation, Engine, EngineForm, Error, ErrorCode, FormSection, ListedColumn,
    ListedTable, Listing, Result, ServerInfo, TableDetails, TableName,
};
use tablekeep_sql::Dialect;
use tokio_util::sync::CancellationToken;

use self::client::Client;
use self::dialect::{DIALECT, with_offset_first};
use self::errors::Failure;
use self::sizes::Remembered;
use crate::budget::Queue;
use crate::driver::{Abilities, Driver, Urls};
use crate::read::{
    Access, Backend, Grid, Job, Portion, Reader, Tally, each_until_lost, first_cells, scan_grouped,
    standard_literal,
};
use crate::result::timed_out;
use crate::{Query, QueryResult, ScanSize};

/// Trino compiles a grouping into one Java method, which cannot hold 1,600 keys.
const MOST_SETS_AT_ONCE: usize = 100;

pub(crate) static DRIVER: Driver = Driver {
    dialect: &DIALECT,
    form: EngineForm {
        engine: Engine::Trino,
        title: "Trino",
        location: DatabaseLocation::Server { usual_port: 8080 },
        sections: &[FormSection::TimeZone, FormSection::Tls, FormSection::Catalogs, FormSection::Billing],
    },
    abilities: Abilities { has_schemas: true, has_row_security: false, shows_unreadable_views: false },
    urls: Urls { schemes: &["trino"], jdbc_counts_milliseconds: false },
    open: |address, options, credentials| {
        Ok(Arc::new(Reader(Trino {
            catalogs: place::catalogs(&address.database)?,
            client: Client::new(address, options, &credentials)?,
            options: options.clone(),
            queue: Queue::new(options),
            plans: Remembered::default(),
            counts: Remembered::default(),
            partitions: Remembered::default(),
        })))
    },
};

pub(crate) struct Trino {
    catalogs: place::Catalogs,
    client: Client,
    options: ConnectionOptions,
    queue: Queue,
    plans: Remembered<sizes::Plan>,
    counts: Remembered<Option<u64>>,
    partitions: Remembered<Option<lake::Partition>>,
}

/// A query for a view's definition, in a list that calls the parts of its name so.
fn definition_in(list: &str, definition: &str, parts: [&str; 3], view: &TableName) -> Job {
    let tests: Vec<_> = parts
        .iter()
        .zip(view.parts())
        .map(|(part, own)| format!("{part} = {}", standard_literal(own)))
        .collect();
    Job::new(format!("SELECT {definition} FROM {list} WHERE {}", tests.join(" AND ")), 1)
}

impl Trino {
    async fn collect(&self, sql: &str, timeout: Duration) -> Result<Grid, Failure> {
        let (mut running, mut grid) = (self.client.start(sql, timeout, None), Grid::default());
        while let Some(page) = running.page().await? {
            for row in page.data.iter().flatten() {
                for (column, value) in page.columns.iter().flatten().zip(row) {
                    grid.push_cell(column.text(value).as_deref().map(str::as_bytes));
                }
                grid.end_row();
            }
        }
        Ok(grid)
    }

    /// One of our own statements, when its turn has come.
    async fn grid(&self, sql: &str) -> Result<Grid, Failure> {
        let (_place, reordered) = (self.queue.enter().await, with_offset_first(sql));
        let timeout = Duration::from_secs(self.options.statement_timeout_seconds.into());
        let answer =
            tokio::time::timeout(timeout, self.collect(reordered.as_deref().unwrap_or(sql), timeout));
        answer.await.map_err(|_| timed_out())?
    }
}

#[async_trait]
impl Backend for Trino {
    const DIALECT: &'static Dialect = &DIALECT;
    const KEEPS_ROW_ORDER: bool = false;

    fn text(column: &ListedColumn) -> String {
        types::text(column)
    }

    fn comparable(column: &ListedColumn, _: &ListedColumn) -> String {
        format!("CAST({} AS varchar)", DIALECT.quote(&column.name))
    }

    async fn run(&self, jobs: Vec<Job>) -> Vec<Result<Grid>> {
        let mut reads = Vec::new();
        for job in jobs {
            reads.push(async move {
                let [sql] = &job.statements[..] else {
                    return Err(Error::internal("a job has several statements"));
                };
                self.grid(sql).await.map_err(Failure::discreet)
            });
        }
        each_until_lost(reads).await
    }

    async fn server(&self) -> Result<ServerInfo> {
        let grid = self.grid("SELECT version(), current_timezone()").await.map_err(Failure::of_session)?;
        let shown = self.grid("SHOW CATALOGS").await.map_err(Failure::verbatim)?;
        if let Some(name) = self.catalogs.keys().find(|name| shown.rows().all(|row| row.text(0) != *name)) {
            return Err(Error::not_found(format!(
                "The server shows this account no catalog named \"{name}\"."
            ))
            .remedy("Check the name with SHOW CATALOGS, and the cluster's access rules."));
        }
        let [version, time_zone]: [String; 2] = [0, 1].map(|at| grid.first(at).unwrap_or_default());
        Ok(ServerInfo {
            version: format!("Trino {}", version.split('-').next().unwrap_or_default()),
            time_zone,
        })
    }

    async fn list(&self, only: Option<&[TableName]>) -> Result<Listing> {
        match only {
            Some(names) => self.list_named(names).await,
            None => self.list_all().await,
        }
    }

    async fn describe(&self, tables: &[&ListedTable]) -> Result<Vec<TableDetails>> {
        self.details(tables).await
    }

    fn definition(view: &TableName) -> Job {
        let views = format!(
            "{}.information_schema.views",
            DIALECT.quote(view.catalog.as_deref().unwrap_or_default())
        );
        definition_in(&views, "view_definition", ["table_catalog", "table_schema", "table_name"], view)
    }

    /// Materialized views are listed apart, where not every account may look.
    async fn definitions(&self, views: &[TableName]) -> Vec<Result<Option<String>>> {
        let mut found = first_cells(self, views.iter().map(Self::definition).collect()).await;
        let others: Vec<_> = (0..views.len()).filter(|at| found[*at] == Ok(None)).collect();
        let (list, parts) = ("system.metadata.materialized_views", ["catalog_name", "schema_name", "name"]);
        let jobs = others.iter().map(|at| definition_in(list, "definition", parts, &views[*at])).collect();
        for (at, definition) in others.into_iter().zip(first_cells(self, jobs).await) {
            if !definition.as_ref().is_err_and(|error| error.code == ErrorCode::PermissionDenied) {
                found[at] = definition;
            }
        }
        found
    }

    async fn scan_sizes(&self, tables: &[TableName]) -> Vec<ScanSize> {
        let sizes = each_until_lost(tables.iter().map(|table| self.scan_size(table)).collect()).await;
        sizes.into_iter().map(|size| size.unwrap_or(ScanSize::Unknown)).collect()
    }

    async fn snapshots(&self, tables: &[&ListedTable]) -> Vec<Option<String>> {
        self.snapshots_of(tables).await
    }

    async fn access(&self, tables: &[&ListedTable]) -> Result<Vec<Result<Access>>> {
        Ok(each_until_lost(tables.iter().map(|table| self.access_to(table)).collect()).await)
    }

    async fn slices(&self, table: &ListedTable, portion: Portion) -> Result<Vec<String>> {
        self.slices_of(table, portion).await
    }

    /// There is no index, and statistics name no values.
    async fn value_lookups(&self, _: &ListedTable, _: &ListedColumn, _: usize) -> Result<Vec<Job>> {
        Ok(Vec::new())
    }

    async fn scan(&self, tallies: Vec<(Tally, u64)>) -> Vec<Result<Tally>> {
        let (mut counts, mut parts) = (Vec::new(), Vec::new());
        for (tally, rows) in tallies {
            let split = tally.split(MOST_SETS_AT_ONCE);
            counts.push(split.len());
            parts.extend(split.into_iter().map(|part| (part, rows)));
        }
        let mut filled = scan_grouped(self, parts).await.into_iter();
        let whole = |count: usize| -> Result<Tally> {
            let parts: Vec<_> = filled.by_ref().take(count).collect();
            let mut parts = parts.into_iter().collect::<Result<Vec<_>>>()?;
            let mut first = parts.remove(0);
            first.sets.extend(parts.into_iter().flat_map(|part| part.sets));
            Ok(first)
        };
        counts.into_iter().map(whole).collect()
    }

    async fn run_query(&self, query: &Query, cancel: &CancellationToken) -> Result<QueryResult> {
        self.answer(query, cancel).await
    }

    async fn close(&self) {
        self.client.close().await;
    }
}
