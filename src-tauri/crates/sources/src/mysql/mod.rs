//! MySQL and MariaDB.

mod access;
mod describe;
mod dialect;
mod list;
mod markers;
mod members;
mod types;

use std::sync::Arc;

use async_trait::async_trait;
use tablekeep_domain::{
    DatabaseLocation, Engine, EngineForm, FormSection, ListedColumn, ListedTable, Listing, Result,
    ServerInfo, TableDetails, TableName, TypeFamily,
};
use tablekeep_sql::Dialect;
use tokio_util::sync::CancellationToken;
pub(crate) use types::cell_kind;

use self::dialect::DIALECT;
use crate::driver::{Abilities, Driver, Urls};
use crate::net::{Connector, Pool, Wire};
use crate::read::{
    Access, Backend, Grid, Job, Key, Portion, Reader, comma_separated, key_slices, standard_literal,
};
use crate::{CELL_CHARS, Query, QueryResult};

/// Each step through an index is a statement.
const MOST_INDEX_STEPS: usize = 250;

pub(crate) static DRIVER: Driver = Driver {
    dialect: &DIALECT,
    form: EngineForm {
        engine: Engine::Mysql,
        title: "MySQL / MariaDB",
        location: DatabaseLocation::Server { usual_port: 3306 },
        sections: &[FormSection::TimeZone, FormSection::Tls, FormSection::Ssh, FormSection::Failover],
    },
    abilities: Abilities { has_schemas: false, has_row_security: false, shows_unreadable_views: false },
    urls: Urls { schemes: &["mysql", "mariadb"], jdbc_counts_milliseconds: true },
    open: |address, options, credentials| {
        let pool = Pool::new(Connector::new(Wire::Mysql, address, options, credentials)?);
        Ok(Arc::new(Reader(Mysql { pool })))
    },
};

pub(crate) struct Mysql {
    pool: Arc<Pool>,
}

/// Means the same in every SQL mode.
pub(crate) fn literal(text: &str) -> String {
    if text.contains(['\\', '\0']) {
        format!("_utf8mb4 X'{}'", hex::encode_upper(text))
    } else {
        standard_literal(text)
    }
}

/// A condition on `table_name`. The catalog may ignore letter case, so rows are matched to names again here.
fn named<'a>(names: impl Iterator<Item = &'a TableName>) -> String {
    format!("table_name IN ({})", comma_separated(names.map(|name| literal(&name.table))))
}

impl Mysql {
    async fn is_mariadb(&self) -> Result<bool> {
        Ok(self.server().await?.version.starts_with("MariaDB"))
    }

    /// The columns that lead an ordered index over their whole value, each with the index's name.
    async fn leading_columns(&self, table: &ListedTable) -> Result<Grid> {
        let sql = format!(
            "SELECT column_name, index_name FROM information_schema.statistics
             WHERE table_schema = DATABASE() AND table_name = {} AND seq_in_index = 1 AND sub_part IS NULL
               AND index_type = 'BTREE' ORDER BY index_name",
            literal(&table.name.table)
        );
        self.run_one(Job::new(sql, 1)).await
    }
}

#[async_trait]
impl Backend for Mysql {
    const DIALECT: &'static Dialect = &DIALECT;

    fn text(column: &ListedColumn) -> String {
        let name = DIALECT.quote(&column.name);
        match column.family {
            // The sum drops ZEROFILL's padding, and turns BIT into a number.
            TypeFamily::Integer => format!("{name} + 0"),
            TypeFamily::Binary => format!("IF({name} IS NULL, NULL, '')"),
            _ => format!("CAST(LEFT(CONVERT({name} USING utf8mb4), {CELL_CHARS}) AS BINARY)"),
        }
    }

    fn comparable(column: &ListedColumn, other: &ListedColumn) -> String {
        let name = DIALECT.quote(&column.name);
        // '007' is 7. The server would also take '7a' for it, which is no evidence of a join.
        match other.family.is_numeric() {
            true => format!("IF({name} REGEXP '^[0-9]+$', CAST({name} AS DECIMAL(65)), {name})"),
            false => name,
        }
    }

    fn literal(text: &str) -> String {
        literal(text)
    }

    async fn run(&self, jobs: Vec<Job>) -> Vec<Result<Grid>> {
        self.pool.run(jobs).await
    }

    async fn server(&self) -> Result<ServerInfo> {
        let sql = "SELECT VERSION(), IF(@@time_zone = 'SYSTEM', @@system_time_zone, @@time_zone)";
        let grid = self.run_one(Job::new(sql.into(), 1)).await?;
        let [version, time_zone]: [String; 2] = [0, 1].map(|at| grid.first(at).unwrap_or_default());
        let product = if version.contains("MariaDB") { "MariaDB" } else { "MySQL" };
        Ok(ServerInfo {
            version: format!("{product} {}", version.split('-').next().unwrap_or_default()),
            time_zone,
        })
    }

    async fn list(&self, only: Option<&[TableName]>) -> Result<Listing> {
        list::list(self, only).await
    }

    async fn describe(&self, tables: &[&ListedTable]) -> Result<Vec<TableDetails>> {
        describe::describe(self, tables).await
    }

    fn definition(view: &TableName) -> Job {
        let sql = "SELECT view_definition FROM information_schema.views WHERE table_schema = DATABASE()";
        Job::new(format!("{sql} AND table_name = {}", literal(&view.table)), 1)
    }

    async fn access(&self, tables: &[&ListedTable]) -> Result<Vec<Result<Access>>> {
        access::access(self, tables).await
    }

    async fn slices(&self, table: &ListedTable, portion: Portion) -> Result<Vec<String>> {
        let leading = self.leading_columns(table).await?;
        let key =
            leading.rows().filter(|row| row.text(1) == "PRIMARY").find_map(|row| table.column(row.text(0)));
        let key = key.map(|key| Key {
            name: DIALECT.quote(&key.name),
            may_be_integer: matches!(key.family, TypeFamily::Integer | TypeFamily::Number),
        });
        let by_chance = format!("RAND(1) < {}", portion.share());
        key_slices(self, &DIALECT.quote_table(&table.name), key, portion, Some(by_chance)).await
    }

    async fn value_lookups(
        &self,
        table: &ListedTable,
        column: &ListedColumn,
        limit: usize,
    ) -> Result<Vec<Job>> {
        let is_ordered = matches!(column.family, TypeFamily::Text | TypeFamily::Integer | TypeFamily::Number);
        if !is_ordered || !self.leading_columns(table).await?.rows().any(|row| row.text(0) == column.name) {
            return Ok(Vec::new());
        }
        // The optimizer skips through an index only when its statistics say so; a step past a constant always does.
        // MariaDB would answer MIN past a variable by reading the rest of the index.
        let (name, table) = (DIALECT.quote(&column.name), DIALECT.quote_table(&table.name));
        let show = format!("SELECT {} FROM (SELECT @value AS {name}) found", Self::text(column));
        let first = |condition: &str| {
            format!("(SELECT {name} FROM {table} WHERE {name} {condition} ORDER BY 1 LIMIT 1)")
        };
        // A variable is no constant in the statement that assigns it, hence the second one.
        let step = format!("SET @next = {}", first("> @value"));
        let mut statements = vec![format!("SET @value = {}", first("IS NOT NULL")), show.clone()];
        let steps = 1..limit.min(MOST_INDEX_STEPS);
        statements.extend(steps.flat_map(|_| [step.clone(), "SET @value = @next".into(), show.clone()]));
        Ok(vec![Job { statements, weight: 1 }])
    }

    async fn run_query(&self, query: &Query, cancel: &CancellationToken) -> Result<QueryResult> {
        self.pool.run_query(query, cancel).await
    }

    async fn close(&self) {
        self.pool.close().await;
    }
}

/// An assignment that raises a setting and never lowers it. Without the cast, MySQL refuses it as a decimal.
pub(crate) fn at_least(setting: &str, least: impl std::fmt::Display) -> String {
    format!("{setting} = CAST(GREATEST(@@{setting}, {least}) AS UNSIGNED)")
}
