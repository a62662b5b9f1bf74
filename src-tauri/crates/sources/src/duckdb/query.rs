//! Running a guarded query, and estimating what a query or a view would cost.

use std::collections::HashMap;

use sqlparser::parser::Parser;
use tablekeep_domain::{ListedTable, Result, TableKind, TypeFamily};
use tokio::time::Instant;

use super::catalog::OBJECTS;
use super::dialect::DIALECT;
use super::file::Open;
use super::process::{Failure, cells, rows_of};
use super::types;
use crate::budget::duckdb::Plan;
use crate::budget::{Budget, Shape};
use crate::read::{Access, comma_separated};
use crate::result::{Capped, CellKind, unprepared};
use crate::{Query, QueryResult};

async fn plan(open: &mut Open, sql: &str, deadline: Instant) -> Result<Plan, Failure> {
    let mut json = String::new();
    let add = |line: &[u8]| {
        // Some versions print a heading first.
        if !json.is_empty() || line.starts_with(b"[") {
            json += &String::from_utf8_lossy(line);
        }
        Ok(true)
    };
    open.process.run(&format!("EXPLAIN (FORMAT JSON) FROM {}", rows_of(sql)), deadline, add).await?;
    Ok(Plan::read(&json))
}

/// How a result's column is read, and the SQL for its text.
fn reading(place: usize, data_type: &str) -> (CellKind, String) {
    let (kind, text) = match types::family(data_type) {
        _ if types::is_nested(data_type) => (CellKind::Text, format!("to_json(#{place})")),
        TypeFamily::Boolean => {
            (CellKind::Boolean, format!("CASE #{place} WHEN true THEN 't' WHEN false THEN 'f' END"))
        }
        TypeFamily::Binary if data_type == "BLOB" => (CellKind::Text, format!("'0x' || hex(#{place})")),
        TypeFamily::Integer => (CellKind::Integer, format!("#{place}")),
        TypeFamily::Number if data_type.starts_with("DECIMAL") => (CellKind::Decimal, format!("#{place}")),
        TypeFamily::Number => (CellKind::Float, format!("#{place}")),
        _ => (CellKind::Text, format!("#{place}")),
    };
    (kind, format!("CAST({text} AS VARCHAR)"))
}

pub(super) async fn run(open: &mut Open, query: &Query, budget: Budget) -> Result<QueryResult> {
    let deadline = open.deadline();
    let described = open.process.grid(&format!("DESCRIBE {}", query.sql), deadline).await;
    let described = described.map_err(|failure| unprepared(failure.into()))?;
    let shape = Shape::of(&query.sql, DIALECT.grammar);
    if shape.joins {
        let plan = plan(open, &query.sql, deadline).await?;
        if !shape.is_limited || plan.gathers() {
            budget.admit(plan.estimate())?;
        }
    }
    let (kinds, texts): (Vec<_>, Vec<_>) =
        described.rows().enumerate().map(|(at, column)| reading(at + 1, column.text(1))).unzip();
    let names = described.rows().map(|column| column.text(0).to_owned()).collect();
    let mut capped = Capped::new(query, names, kinds.iter().map(|kind| kind.is_number()).collect());
    let select = format!(
        "SELECT json_array({}) FROM {} LIMIT {}",
        comma_separated(texts),
        rows_of(&query.sql),
        query.max_rows.min(1 << 30) + 1
    );
    let add = |line: &[u8]| {
        let texts = cells(line)?;
        let row = kinds.iter().zip(&texts).map(|(kind, text)| Some((*kind, text.as_ref()?.as_bytes())));
        Ok(capped.push(&row.collect::<Vec<_>>()))
    };
    open.process.run(&select, deadline, add).await?;
    Ok(capped.result)
}

pub(super) async fn access(
    open: &mut Open,
    tables: &[&ListedTable],
    budget: u64,
) -> Result<Vec<Result<Access>>> {
    let stored = open.grid(&format!("FROM {OBJECTS} WHERE NOT is_view")).await?;
    let sizes: HashMap<_, u64> =
        stored.rows().map(|row| ((row.text(0), row.text(1)), row.parse(5).unwrap_or(0))).collect();
    let size_of = |scanned: &str| {
        let name =
            Parser::new(DIALECT.grammar).try_with_sql(scanned).ok()?.parse_multipart_identifier().ok()?;
        let [.., schema, table] = &name[..] else { return None };
        sizes.get(&(schema.value.as_str(), table.value.as_str())).copied()
    };
    let mut answers = Vec::with_capacity(tables.len());
    for table in tables {
        let (name, deadline) = (DIALECT.quote_table(&table.name), open.deadline());
        let answer = match table.kind {
            TableKind::View => plan(open, &format!("FROM {name}"), deadline).await.map(|plan| {
                // A scan is planned at the rows that its filter keeps.
                let (given, handled) = plan.size();
                let most = plan.tables().filter_map(&size_of).fold(handled, u64::max);
                if most <= budget { Access::Scan(given) } else { Access::COSTLY_VIEW }
            }),
            // The catalog's figure includes deleted rows, and a count reads no column.
            _ => (open.grid(&format!("SELECT count(*) FROM {name}")).await)
                .map(|count| Access::by_rows(count.first(0).unwrap_or(0), budget)),
        };
        answers.push(match answer {
            Err(Failure::Spent(error)) => return Err(error),
            answer => answer.map_err(Failure::without_values),
        });
    }
    Ok(answers)
}
