//! How much of a table may be read, by the planner's statistics, and which part.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::Value;
use tablekeep_domain::{ErrorCode, ListedColumn, ListedTable, Result, TableKind, TableName, TypeFamily};

use super::Trino;
use super::dialect::DIALECT;
use super::errors::Failure;
use crate::ScanSize;
use crate::read::{Access, Pick, Portion, comma_separated};

/// An estimate, and then the analysis, ask about each table several times.
const REMEMBERED_FOR: Duration = Duration::from_secs(300);
/// Enough to tell rows apart.
const MOST_HASHED_COLUMNS: usize = 32;
const NO_FILTER: Access =
    Access::StructureOnly("It may be read only with a filter on its partitions, and none could be chosen.");

pub(super) struct Remembered<T>(Mutex<HashMap<TableName, (Instant, T)>>);

impl<T> Default for Remembered<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Remembered<T> {
    pub async fn or_find(&self, table: &TableName, find: impl Future<Output = Result<T>>) -> Result<T> {
        let known = || self.0.lock();
        let recent = known().get(table).filter(|(at, _)| at.elapsed() < REMEMBERED_FOR).cloned();
        if let Some((_, found)) = recent {
            return Ok(found);
        }
        let found = find.await?;
        known().insert(table.clone(), (Instant::now(), found.clone()));
        Ok(found)
    }
}

/// What reading all of a table or a view would scan.
#[derive(Clone, Default)]
pub(super) struct Plan {
    needs_filter: bool,
    /// Of the inputs that have statistics.
    rows: u64,
    bytes: u64,
    unmeasured: Vec<TableName>,
    result_rows: Option<u64>,
}

impl Plan {
    fn read(json: &str) -> Option<Self> {
        let plan: Value = serde_json::from_str(json).ok()?;
        // What is unknown is the text "NaN".
        let figure = |of: &Value, name: &str| of["estimate"][name].as_f64().map(|figure| figure as u64);
        let mut found = Self { result_rows: figure(&plan, "outputRowCount"), ..Self::default() };
        for input in plan["inputTableColumnInfos"].as_array()? {
            let (catalog, name) = (input["table"]["catalog"].as_str()?, &input["table"]["schemaTable"]);
            match figure(input, "outputRowCount") {
                Some(rows) => found.rows = found.rows.saturating_add(rows),
                None => found.unmeasured.push(TableName {
                    catalog: Some(catalog.into()),
                    ..TableName::new(name["schema"].as_str(), name["table"].as_str()?)
                }),
            }
            found.bytes = found.bytes.saturating_add(figure(input, "outputSizeInBytes").unwrap_or(0));
        }
        Some(found)
    }
}

impl Trino {
    async fn plan(&self, name: &TableName) -> Result<Plan> {
        let explain = async {
            let (explain, table) = ("EXPLAIN (TYPE IO, FORMAT JSON)", DIALECT.quote_table(name));
            let mut answer = self.grid(&format!("{explain} SELECT * FROM {table}")).await;
            // Some columns may be hidden. The rows are then known, and the bytes are left to the cluster's limit.
            if answer.as_ref().is_err_and(Failure::is_denial) {
                answer = self.grid(&format!("{explain} SELECT 1 FROM {table}")).await;
            }
            match answer {
                Ok(grid) => Ok(grid
                    .first::<String>(0)
                    .and_then(|json| Plan::read(&json))
                    .unwrap_or_else(|| Plan { unmeasured: vec![name.clone()], ..Plan::default() })),
                Err(failure) if failure.wants_filter() => Ok(Plan { needs_filter: true, ..Plan::default() }),
                Err(failure) => Err(failure.discreet()),
            }
        };
        self.plans.or_find(name, explain).await
    }

    fn is_over_budget(&self, plan: &Plan) -> bool {
        plan.rows > self.options.scan_budget || plan.bytes > self.options.scan_bytes
    }

    pub(super) async fn scan_size(&self, name: &TableName) -> Result<ScanSize> {
        let plan = self.plan(name).await?;
        Ok(match plan {
            _ if plan.needs_filter || self.is_over_budget(&plan) => ScanSize::OverBudget,
            Plan { rows, bytes, .. } if plan.unmeasured.is_empty() => ScanSize::Whole { rows, bytes },
            _ => ScanSize::Unknown,
        })
    }

    /// Stops past the budget or the time limit, and gives `None` then. With no column to read, some connectors fill no
    /// page, and so never notice the limit.
    async fn count(&self, name: &TableName, column: Option<&ListedColumn>) -> Result<Option<u64>> {
        let (table, most) = (DIALECT.quote_table(name), self.options.scan_budget.min(1 << 62));
        let count = async {
            let read = column.map_or("1".into(), |column| DIALECT.quote(&column.name));
            let sql =
                format!("SELECT count(c IS NULL) FROM (SELECT {read} AS c FROM {table} LIMIT {})", most + 1);
            match self.grid(&sql).await.map_err(Failure::discreet) {
                Ok(grid) => Ok(grid.first::<u64>(0).filter(|rows| *rows <= most)),
                Err(error) if matches!(error.code, ErrorCode::TooLarge | ErrorCode::Timeout) => Ok(None),
                Err(error) => Err(error),
            }
        };
        self.counts.or_find(name, count).await
    }

    pub(super) async fn access_to(&self, table: &ListedTable) -> Result<Access> {
        let (mut plan, is_view) = (self.plan(&table.name).await?, table.kind == TableKind::View);
        if plan.needs_filter {
            return Ok(self
                .newest_partition(table)
                .await?
                .map_or(NO_FILTER, |part| Access::InSlices(part.table_rows)));
        }
        for input in std::mem::take(&mut plan.unmeasured) {
            if self.is_over_budget(&plan) {
                break;
            }
            let narrow = table.columns.iter().min_by_key(|column| column.family != TypeFamily::Integer);
            match self.count(&input, narrow.filter(|_| input == table.name)).await {
                Ok(Some(rows)) => plan.rows += rows,
                Ok(None) => return Ok(if is_view { Access::COSTLY_VIEW } else { Access::InSlices(None) }),
                Err(error) if is_view && error.code == ErrorCode::PermissionDenied => {
                    return Ok(Access::StructureOnly("The size of the tables under this view is unknown."));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(match (self.is_over_budget(&plan), is_view) {
            (true, true) => Access::COSTLY_VIEW,
            (true, false) => Access::InSlices(Some(plan.rows)),
            (false, _) => Access::Scan(plan.result_rows.unwrap_or(plan.rows)),
        })
    }

    pub(super) async fn slices_of(&self, table: &ListedTable, portion: Portion) -> Result<Vec<String>> {
        let name = DIALECT.quote_table(&table.name);
        match portion.pick {
            Pick::Evenly { may_scan: true } => Ok(Vec::from_iter(row_hash(table).map(|hash| {
                let below = (portion.share() * 2f64.powi(32)).ceil();
                format!(
                    "{name} WHERE bitwise_and({hash}, 4294967295) < {below} ORDER BY {hash} LIMIT {}",
                    portion.most()
                )
            }))),
            Pick::Evenly { may_scan: false } | Pick::Ends { .. } => Ok(Vec::new()),
            Pick::Runs => {
                let (rows, partition) =
                    (portion.spread + portion.newest, self.newest_partition(table).await?);
                let newest = partition.map(|partition| format!("{name} WHERE {}", partition.condition));
                let anywhere = (!self.plan(&table.name).await?.needs_filter).then_some(name);
                let places: Vec<_> = newest.into_iter().chain(anywhere).collect();
                let each = rows.div_ceil(places.len().max(1) as u64);
                Ok(places.into_iter().map(|from| format!("{from} LIMIT {each}")).collect())
            }
        }
    }
}

/// Rows have no number or order here, and Trino's own sampling picks others each time.
fn row_hash(table: &ListedTable) -> Option<String> {
    use TypeFamily::{Array, Binary, Json, Other};
    let columns =
        table.columns.iter().filter(|column| !matches!(column.family, Array | Binary | Json | Other));
    let texts: Vec<_> = (columns.take(MOST_HASHED_COLUMNS))
        .map(|column| format!("CAST({} AS varchar)", DIALECT.quote(&column.name)))
        .collect();
    (!texts.is_empty())
        .then(|| format!("from_big_endian_64(xxhash64(to_utf8(concat_ws('|', {}))))", comma_separated(texts)))
}
