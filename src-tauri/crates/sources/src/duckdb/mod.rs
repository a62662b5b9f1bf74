//! DuckDB, through the user's own `duckdb` program. Any reader keeps a writer from opening the file, so each batch
//! of statements gets a process that ends with it.

mod catalog;
mod definition;
mod dialect;
mod file;
mod grammar;
mod process;
mod program;
mod query;
mod types;

use std::sync::Arc;

use async_trait::async_trait;
pub use program::duckdb_program;
use tablekeep_domain::{
    DatabaseLocation, Engine, EngineForm, FormSection, ListedColumn, ListedTable, Listing, Result,
    ServerInfo, TableDetails, TableName, TypeFamily,
};
use tablekeep_sql::Dialect;
use tokio_util::sync::CancellationToken;

use self::dialect::DIALECT;
use self::file::{File, Open};
use self::process::Failure;
use crate::budget::Queue;
use crate::driver::{Abilities, Driver, Urls};
use crate::read::{Access, Backend, Grid, Job, Key, Pick, Portion, Reader, first_cells, key_slices, one_in};
use crate::result::cancelled;
use crate::{CELL_CHARS, Query, QueryResult};

pub(crate) static DRIVER: Driver = Driver {
    dialect: &DIALECT,
    form: EngineForm {
        engine: Engine::Duckdb,
        title: "DuckDB",
        location: DatabaseLocation::File,
        sections: &[FormSection::TimeZone],
    },
    abilities: Abilities { has_schemas: true, has_row_security: false, shows_unreadable_views: false },
    urls: Urls { schemes: &["duckdb"], jdbc_counts_milliseconds: false },
    open: |address, options, _| Ok(Arc::new(Reader(Duckdb(File::new(address, options))))),
};

struct Duckdb(File);

async fn run_job(open: &mut Open, job: &Job) -> Result<Grid, Failure> {
    let (mut grid, deadline) = (Grid::default(), open.deadline());
    for sql in &job.statements {
        open.process.read(sql, deadline, &mut grid).await?;
    }
    Ok(grid)
}

#[async_trait]
impl Backend for Duckdb {
    const DIALECT: &'static Dialect = &DIALECT;

    fn text(column: &ListedColumn) -> String {
        let name = DIALECT.quote(&column.name);
        match column.family {
            TypeFamily::Binary => format!("CASE WHEN {name} IS NOT NULL THEN '' END"),
            // By way of its bytes, which sheds its collation.
            TypeFamily::Text => format!("left(decode(encode({name})), {CELL_CHARS})"),
            _ if types::is_nested(&column.data_type) => {
                format!("left(to_json({name})::VARCHAR, {CELL_CHARS})")
            }
            _ => format!("left({name}::VARCHAR, {CELL_CHARS})"),
        }
    }

    fn group_key(column: &ListedColumn) -> String {
        let name = DIALECT.quote(&column.name);
        match column.family {
            TypeFamily::Text => format!("encode({name})"),
            TypeFamily::Integer | TypeFamily::Boolean | TypeFamily::Enum | TypeFamily::Date => name,
            _ => Self::text(column),
        }
    }

    fn comparable(column: &ListedColumn, _: &ListedColumn) -> String {
        format!("{}::VARCHAR", DIALECT.quote(&column.name))
    }

    async fn run(&self, jobs: Vec<Job>) -> Vec<Result<Grid>> {
        let mut answers = Vec::with_capacity(jobs.len());
        while answers.len() < jobs.len() {
            let mut open = match self.0.open().await {
                Ok(open) => open,
                Err(error) => {
                    answers.resize_with(jobs.len(), || Err(error.clone()));
                    break;
                }
            };
            for job in &jobs[answers.len()..] {
                let answer = run_job(&mut open, job).await;
                // After some errors DuckDB refuses every further statement.
                let goes_on = match &answer {
                    Err(Failure::Rejected(exception)) => exception.is_about_names(),
                    answer => answer.is_ok(),
                };
                answers.push(answer.map_err(Failure::without_values));
                if !goes_on {
                    break;
                }
            }
            open.close(()).await;
        }
        answers
    }

    async fn server(&self) -> Result<ServerInfo> {
        let about = self.run_one(Job::new("SELECT version(), current_setting('TimeZone')".into(), 1)).await?;
        let [version, time_zone] = [0, 1].map(|at| about.first::<String>(at).unwrap_or_default());
        Ok(ServerInfo { version: format!("DuckDB {}", version.trim_start_matches('v')), time_zone })
    }

    async fn list(&self, only: Option<&[TableName]>) -> Result<Listing> {
        let mut open = self.0.open().await?;
        let listing = catalog::list(&self.0, &mut open, only).await;
        open.close(listing).await
    }

    async fn describe(&self, tables: &[&ListedTable]) -> Result<Vec<TableDetails>> {
        let mut open = self.0.open().await?;
        let details = catalog::describe(&self.0, &mut open, tables).await;
        open.close(details).await
    }

    fn definition(view: &TableName) -> Job {
        let [schema, name] = [view.schema.as_deref().unwrap_or_default(), &view.table].map(Self::literal);
        let views = "SELECT sql FROM duckdb_views() WHERE NOT internal";
        Job::new(format!("{views} AND schema_name = {schema} AND view_name = {name}"), 1)
    }

    async fn definitions(&self, views: &[TableName]) -> Vec<Result<Option<String>>> {
        let printed = first_cells(self, views.iter().map(Self::definition).collect()).await;
        printed.into_iter().map(|sql| Ok(sql?.as_deref().map(definition::in_one_order))).collect()
    }

    async fn access(&self, tables: &[&ListedTable]) -> Result<Vec<Result<Access>>> {
        let mut open = self.0.open().await?;
        let access = query::access(&mut open, tables, self.0.budget.scan_rows).await;
        open.close(access).await
    }

    async fn slices(&self, table: &ListedTable, portion: Portion) -> Result<Vec<String>> {
        // A table that is rebuilt is stored in any order, and sorting it by its key is cheap.
        if portion.pick == (Pick::Ends { by_key: true }) && portion.table_rows <= self.0.budget.scan_rows {
            return Ok(Vec::new());
        }
        let has_row_ids = !table.columns.iter().any(|column| column.name.eq_ignore_ascii_case("rowid"));
        let key = has_row_ids.then(|| Key { name: "rowid".into(), may_be_integer: true });
        let by_chance = has_row_ids.then(|| one_in("rowid", portion.share()));
        key_slices(self, &DIALECT.quote_table(&table.name), key, portion, by_chance).await
    }

    /// Its indexes find a value, but cannot list them.
    async fn value_lookups(&self, _: &ListedTable, _: &ListedColumn, _: usize) -> Result<Vec<Job>> {
        Ok(Vec::new())
    }

    async fn run_query(&self, query: &Query, cancel: &CancellationToken) -> Result<QueryResult> {
        let place = Queue::wait(self.0.queue.enter(), query.timeout, cancel).await?;
        let mut open = cancel
            .run_until_cancelled(self.0.open_in(place, query.timeout))
            .await
            .ok_or_else(cancelled)??;
        let result = cancel.run_until_cancelled(query::run(&mut open, query, self.0.budget)).await;
        open.close(result).await.ok_or_else(cancelled)?
    }

    async fn close(&self) {}
}
