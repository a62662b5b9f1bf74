//! What Hive, Iceberg and Delta Lake keep beside a table's rows: its partitions and its snapshot.

use std::collections::HashMap;

use tablekeep_domain::{ErrorCode, ListedColumn, ListedTable, Result, TableName, TypeFamily};

use super::dialect::DIALECT;
use super::errors::Failure;
use super::{Trino, types};
use crate::read::{Grid, comma_separated, each_until_lost, standard_literal};

/// Iceberg names a partition field after its column and its transform.
const TIME_TRANSFORMS: [&str; 4] = ["_year", "_month", "_day", "_hour"];

type SnapshotQuery = fn(&TableName) -> String;

/// Iceberg's and Delta Lake's. A Delta table that is made again counts its versions from 0, so the time is needed too.
const SNAPSHOT_QUERIES: [SnapshotQuery; 2] = [
    |table| format!("SELECT snapshot_id FROM {} WHERE name = 'main'", beside(table, "refs")),
    |table| format!("SELECT format('%s %s', max(version), max(timestamp)) FROM {}", beside(table, "history")),
];

#[derive(Clone)]
pub(super) struct Partition {
    pub condition: String,
    /// Of the whole table, where the partitions' list tells.
    pub table_rows: Option<u64>,
}

/// A column that partitions a table.
struct Key<'a> {
    column: &'a ListedColumn,
    /// What gives its value, or its lowest, in the list of partitions.
    value: String,
    operator: &'static str,
}

fn beside(table: &TableName, part: &str) -> String {
    DIALECT.quote_table(&TableName { table: format!("{}${part}", table.table), ..table.clone() })
}

fn iceberg_key<'a>(table: &'a ListedTable, field: &str) -> Option<Key<'a>> {
    if let Some(column) = table.column(field) {
        return Some(Key { column, value: format!("\"partition\".{}", DIALECT.quote(field)), operator: "=" });
    }
    let column = TIME_TRANSFORMS.iter().find_map(|transform| table.column(field.strip_suffix(transform)?))?;
    Some(Key { column, value: format!("data.{}.min", DIALECT.quote(&column.name)), operator: ">=" })
}

impl Trino {
    /// `None` where the connector has no such list, or the account may not read it.
    async fn metadata(&self, sql: &str) -> Result<Option<Grid>> {
        match self.grid(sql).await.map_err(Failure::discreet) {
            Err(error) if matches!(error.code, ErrorCode::Query | ErrorCode::PermissionDenied) => Ok(None),
            grid => grid.map(Some),
        }
    }

    /// The last in the order of its keys, which for dates is the newest.
    pub(super) async fn newest_partition(&self, table: &ListedTable) -> Result<Option<Partition>> {
        self.partitions.or_find(&table.name, self.find_partition(table)).await
    }

    async fn find_partition(&self, table: &ListedTable) -> Result<Option<Partition>> {
        let partitions = beside(&table.name, "partitions");
        let Some(layout) = self.metadata(&format!("DESCRIBE {partitions}")).await? else { return Ok(None) };
        let layout: Vec<_> = layout.rows().map(|row| types::column(row.text(0), row.text(1))).collect();
        // Hive's list has the keys alone.
        let is_hive = layout.iter().all(|own| table.column(&own.name).is_some());
        let (keys, table_rows): (Vec<_>, _) = if is_hive {
            let key = |own: &ListedColumn| {
                Some(Key { column: table.column(&own.name)?, value: DIALECT.quote(&own.name), operator: "=" })
            };
            (layout.iter().filter_map(key).collect(), "NULL")
        } else {
            let fields = layout.iter().filter(|own| own.name == "partition").flat_map(types::field_names);
            (fields.filter_map(|field| iceberg_key(table, &field)).collect(), "sum(record_count) OVER ()")
        };
        if keys.is_empty() {
            return Ok(None);
        }
        let values = comma_separated(keys.iter().map(|key| &key.value));
        let order = comma_separated(keys.iter().enumerate().map(|(at, key)| match key.column.family {
            // As text, month 9 would come after month 12.
            TypeFamily::Text => format!("TRY_CAST({} AS bigint) DESC, {} DESC", key.value, at + 2),
            _ => format!("{} DESC", at + 2),
        }));
        let sql = format!("SELECT {table_rows}, {values} FROM {partitions} ORDER BY {order} LIMIT 1");
        let Some(last) = self.metadata(&sql).await? else { return Ok(None) };
        let Some(row) = last.rows().next() else { return Ok(None) };
        let test = |(at, Key { column, operator, .. }): (usize, &Key)| {
            let name = DIALECT.quote(&column.name);
            row.get(at + 1).map_or(format!("{name} IS NULL"), |value| {
                format!("{name} {operator} CAST({} AS {})", standard_literal(value), column.data_type)
            })
        };
        let condition = keys.iter().enumerate().map(test).collect::<Vec<_>>().join(" AND ");
        Ok(Some(Partition { condition, table_rows: row.parse(0) }))
    }

    async fn snapshot(&self, table: &ListedTable, query: SnapshotQuery) -> Result<Option<String>> {
        Ok(self.metadata(&query(&table.name)).await?.and_then(|grid| grid.first(0)))
    }

    async fn snapshot_query_for(&self, table: &ListedTable) -> Option<SnapshotQuery> {
        for query in SNAPSHOT_QUERIES {
            if self.snapshot(table, query).await.ok()?.is_some() {
                return Some(query);
            }
        }
        None
    }

    /// A catalog's first table shows how its connector tells of snapshots, if it does.
    pub(super) async fn snapshots_of(&self, tables: &[&ListedTable]) -> Vec<Option<String>> {
        let (mut queries, mut reads) = (HashMap::new(), Vec::new());
        for table in tables {
            if !table.kind.is_view() && !queries.contains_key(&table.name.catalog) {
                queries.insert(&table.name.catalog, self.snapshot_query_for(table).await);
            }
            let query = if table.kind.is_view() { None } else { queries[&table.name.catalog] };
            reads.push(async move {
                let Some(query) = query else { return Ok(None) };
                self.snapshot(table, query).await
            });
        }
        each_until_lost(reads).await.into_iter().map(|snapshot| snapshot.ok()?).collect()
    }
}
