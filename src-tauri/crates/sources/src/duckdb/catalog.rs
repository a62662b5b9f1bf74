use std::collections::{BTreeMap, HashMap};

use sqlparser::ast::{Expr, Statement};
use sqlparser::parser::Parser;
use tablekeep_domain::{
    Error, ForeignKey, ListedColumn, ListedTable, Listing, Result, TableDetails, TableKind, TableName,
};

use super::definition::in_one_order;
use super::dialect::DIALECT;
use super::file::{File, Open};
use super::process::Failure;
use super::{Duckdb, types};
use crate::check_list::{QuotedName, check_lists, declare_by_name};
use crate::read::{Backend, Details, Row, comma_separated, marker_of};

/// Each table's and view's schema and name, whether it is a view, and its definition, comment and estimated rows.
pub(super) const OBJECTS: &str = "(
    SELECT schema_name, table_name, false AS is_view, sql, comment, estimated_size FROM duckdb_tables() WHERE NOT internal
    UNION ALL SELECT schema_name, view_name, true, sql, comment, NULL FROM duckdb_views() WHERE NOT internal
)";

impl File {
    /// DuckDB cannot tell a schema from a database of the same name, so such a schema's tables need all three parts.
    pub(super) fn table_name(&self, schema: &str, table: &str) -> TableName {
        let is_ambiguous =
            [self.catalog.as_str(), "system", "temp"].iter().any(|name| name.eq_ignore_ascii_case(schema));
        TableName {
            catalog: is_ambiguous.then(|| self.catalog.clone()),
            ..TableName::new(Some(schema), table)
        }
    }

    fn name_in(&self, row: Row<'_>) -> TableName {
        self.table_name(row.text(0), row.text(1))
    }
}

fn among<'a>(names: impl Iterator<Item = &'a TableName>) -> String {
    format!("table_name IN ({})", comma_separated(names.map(|name| Duckdb::literal(&name.table))))
}

pub(super) async fn list(file: &File, open: &mut Open, only: Option<&[TableName]>) -> Result<Listing> {
    let write_marker = file.state()?.marker();
    let wanted = only.map_or("true".to_owned(), |names| among(names.iter()));
    let objects = open.grid(&format!("FROM {OBJECTS} WHERE {wanted}")).await?;
    let parts = format!(
        "SELECT schema_name, table_name, column_name, data_type, comment, column_index FROM duckdb_columns()
         WHERE NOT internal AND {wanted}
         UNION ALL SELECT schema_name, table_name, NULL, NULL, sql, NULL FROM duckdb_indexes() WHERE {wanted}
         ORDER BY column_index"
    );
    let parts = open.grid(&parts).await?;
    let mut parts_of = HashMap::<_, Vec<_>>::new();
    parts.rows().for_each(|row| parts_of.entry((row.text(0), row.text(1))).or_default().push(row));

    let mut tables = BTreeMap::new();
    for object in objects.rows().collect::<Vec<_>>() {
        let (name, is_view, definition) =
            (file.name_in(object), object.is_true(2), &*in_one_order(object.text(3)));
        let parts = parts_of.remove(&(object.text(0), object.text(1))).unwrap_or_default();
        let mut columns: Vec<_> = if is_view {
            // The catalog has the columns that it was made with, even if it now has others or cannot be read.
            match open.grid(&format!("DESCRIBE {}", DIALECT.quote_table(&name))).await {
                Ok(present) => present.rows().map(|row| types::column(row.text(0), row.text(1))).collect(),
                Err(Failure::Rejected(exception)) if exception.is_about_names() => continue,
                // Its first read will report what is wrong, without holding up the other tables.
                Err(Failure::Rejected(_)) => stored_columns(&parts),
                Err(Failure::Spent(error)) => return Err(error),
            }
        } else {
            stored_columns(&parts)
        };
        if !is_view && definition.contains("CHECK") {
            declare_by_name(&mut columns, &check_lists(&DIALECT, QuotedName::IsColumn, definition));
        }
        let details = parts.iter().map(|part| (part.get(2), part.get(4)));
        let table = ListedTable {
            name: name.clone(),
            kind: if is_view { TableKind::View } else { TableKind::Table },
            id: None,
            columns,
            estimated_rows: object.parse(5),
            // A view's rows can change with the clock.
            write_marker: write_marker.clone().filter(|_| !is_view),
            details_marker: only
                .is_none()
                .then(|| marker_of(details.chain([(Some(definition), object.get(4))]).collect())),
        };
        tables.insert(name, table);
    }
    Ok(Listing { tables: tables.into_values().collect(), ..Listing::default() })
}

fn stored_columns(parts: &[Row<'_>]) -> Vec<ListedColumn> {
    parts.iter().filter_map(|part| Some(types::column(part.get(2)?, part.text(3)))).collect()
}

pub(super) async fn describe(
    file: &File,
    open: &mut Open,
    tables: &[&ListedTable],
) -> Result<Vec<TableDetails>> {
    let sql = format!(
        "FROM (
           SELECT schema_name, table_name, 'table' AS kind, comment, NULL::VARCHAR, NULL::VARCHAR FROM {OBJECTS}
           UNION ALL SELECT schema_name, table_name, 'column', comment, column_name, (NOT is_nullable)::VARCHAR
           FROM duckdb_columns() WHERE NOT internal
           UNION ALL SELECT schema_name, table_name, constraint_type, to_json(constraint_column_names)::VARCHAR,
             referenced_table, to_json(referenced_column_names)::VARCHAR FROM duckdb_constraints()
           UNION ALL SELECT schema_name, table_name, 'index', sql, NULL, NULL FROM duckdb_indexes() WHERE is_unique
         ) WHERE {} ORDER BY ALL",
        among(tables.iter().map(|table| &table.name))
    );
    let mut found: HashMap<_, _> =
        tables.iter().map(|table| (table.name.clone(), Details::new(table))).collect();
    for row in open.grid(&sql).await?.rows() {
        let Some(details) = found.get_mut(&file.name_in(row)) else { continue };
        let names = |at| serde_json::from_str::<Vec<String>>(row.text(at)).map_err(Error::internal);
        match row.text(2) {
            "table" => details.found.comment = row.filled(3),
            "column" => details.column(row.text(4), row.is_true(5), row.filled(3)),
            kind @ ("PRIMARY KEY" | "UNIQUE") => details.key(kind == "PRIMARY KEY", names(3)?),
            // No key leads out of its schema.
            "FOREIGN KEY" => details.foreign_key(ForeignKey {
                columns: names(3)?,
                target: file.table_name(row.text(0), row.text(4)),
                target_columns: names(5)?,
            }),
            "index" => {
                indexed_columns(row.text(3)).into_iter().for_each(|columns| details.key(false, columns))
            }
            _ => {}
        }
    }
    let finish = |table: &&ListedTable| {
        let mut details = found[&table.name].found.clone();
        for (column, listed) in details.columns.iter_mut().zip(&table.columns) {
            if types::is_nested(&listed.data_type) {
                column.fields = types::fields(&listed.data_type);
            }
        }
        details
    };
    Ok(tables.iter().map(finish).collect())
}

/// `None` for an index on an expression.
fn indexed_columns(definition: &str) -> Option<Vec<String>> {
    let Statement::CreateIndex(index) = Parser::parse_sql(DIALECT.grammar, definition).ok()?.pop()? else {
        return None;
    };
    let name = |key: &Expr| if let Expr::Identifier(name) = key { Some(name.value.clone()) } else { None };
    index.columns.iter().map(|key| name(&key.column.expr)).collect()
}
