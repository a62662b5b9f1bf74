//! The list, in two statements a catalog. Trino itself leaves out what the access rules hide.

use std::collections::BTreeMap;

use futures::future::join_all;
use tablekeep_domain::{
    ColumnDetails, Error, ListedTable, Listing, Result, TableDetails, TableKind, TableName,
};

use super::dialect::DIALECT;
use super::errors::Failure;
use super::{Trino, types};
use crate::read::{Grid, Row, comma_separated, marker_of, standard_literal};

/// More names than this are not worth naming: the connector would look each one up.
const MOST_NAMED: usize = 100;

#[derive(Default)]
struct Parts<'a> {
    kind: Option<TableKind>,
    columns: Vec<Row<'a>>,
    comment: Option<String>,
    definition: &'a str,
}

#[derive(Default)]
struct Found {
    tables: Vec<(ListedTable, TableDetails)>,
    undetermined: Vec<TableName>,
}

fn any_of<'a>(column: &str, values: impl IntoIterator<Item = &'a str>) -> String {
    let values: std::collections::BTreeSet<_> = values.into_iter().collect();
    format!("{column} IN ({})", comma_separated(values.into_iter().map(standard_literal)))
}

/// What is asked of one catalog.
struct Scope<'a> {
    catalog: &'a str,
    /// None means all.
    schemas: Vec<&'a str>,
    tables: Vec<&'a str>,
}

impl Scope<'_> {
    fn condition(&self, schema: &str, table: &str) -> String {
        let schemas = match self.schemas.is_empty() {
            true => format!("{schema} NOT IN ('information_schema', 'system')"),
            false => any_of(schema, self.schemas.iter().copied()),
        };
        match (1..=MOST_NAMED).contains(&self.tables.len()) {
            true => format!("{schemas} AND {}", any_of(table, self.tables.iter().copied())),
            false => schemas,
        }
    }

    fn structure(&self) -> String {
        let from = |view| {
            let these = self.condition("table_schema", "table_name");
            format!("FROM {}.information_schema.{view} WHERE {these}", DIALECT.quote(self.catalog))
        };
        format!(
            "SELECT 'column', table_schema, table_name, column_name, data_type, is_nullable, comment, ordinal_position {}
             UNION ALL SELECT 'table', table_schema, table_name, table_type, NULL, NULL, NULL, NULL {}
             UNION ALL SELECT 'view', table_schema, table_name, view_definition, NULL, NULL, NULL, NULL {}",
            from("columns"),
            from("tables"),
            from("views")
        )
    }

    fn extras(&self) -> String {
        format!(
            "SELECT 'comment', schema_name, table_name, comment FROM system.metadata.table_comments
             WHERE catalog_name = {catalog} AND {} AND comment <> ''
             UNION ALL SELECT 'materialized', schema_name, name, definition FROM system.metadata.materialized_views
             WHERE catalog_name = {catalog} AND {}",
            self.condition("schema_name", "table_name"),
            self.condition("schema_name", "name"),
            catalog = standard_literal(self.catalog)
        )
    }
}

impl Trino {
    fn scopes<'a>(&'a self, only: Option<&[&'a TableName]>) -> Vec<Scope<'a>> {
        let scope = |(catalog, schemas): (&'a String, &'a Vec<String>)| {
            let Some(only) = only else {
                let schemas = schemas.iter().map(String::as_str).collect();
                return Some(Scope { catalog, schemas, tables: Vec::new() });
            };
            let (schemas, tables): (Vec<_>, Vec<_>) = (only.iter())
                .filter(|name| name.catalog.as_ref() == Some(catalog))
                .filter_map(|name| Some((name.schema.as_ref()?, name.table.as_str())))
                .filter(|(schema, _)| schemas.is_empty() || schemas.contains(schema))
                .map(|(schema, table)| (schema.as_str(), table))
                .unzip();
            (!tables.is_empty()).then_some(Scope { catalog, schemas, tables })
        };
        self.catalogs.iter().filter_map(scope).collect()
    }

    async fn read_catalog(&self, scope: &Scope<'_>) -> Result<Found> {
        let (structure, extras) = (scope.structure(), scope.extras());
        let (structure, extras) = tokio::join!(self.grid(&structure), self.grid(&extras));
        let structure = structure.map_err(Failure::verbatim)?;
        let extras = match extras {
            // Many clusters show an account nothing of `system`.
            Err(failure) if failure.is_denial() => Grid::default(),
            extras => extras.map_err(Failure::verbatim)?,
        };
        let mut tables = BTreeMap::<_, Parts>::new();
        for row in structure.rows().chain(extras.rows()) {
            let parts = tables.entry((row.text(1), row.text(2))).or_default();
            match row.text(0) {
                "column" => parts.columns.push(row),
                "table" if row.text(3) == "VIEW" => parts.kind = Some(TableKind::View),
                "table" => parts.kind = Some(TableKind::Table),
                "view" => parts.definition = row.text(3),
                "comment" => parts.comment = row.filled(3),
                _ => (parts.kind, parts.definition) = (Some(TableKind::MaterializedView), row.text(3)),
            }
        }
        let mut found = Found::default();
        for ((schema, table), parts) in tables {
            let name =
                TableName { catalog: Some(scope.catalog.into()), ..TableName::new(Some(schema), table) };
            // A connector passes over a table whose columns it fails to read, and says nothing.
            match parts.kind.filter(|_| !parts.columns.is_empty()) {
                Some(kind) => found.tables.push(parts.into_table(name, kind)),
                None => found.undetermined.push(name),
            }
        }
        Ok(found)
    }

    /// Asked for a table by name, a connector whose database is down says that there is none.
    async fn read_named(&self, scope: Scope<'_>) -> Result<Found> {
        let found = self.read_catalog(&scope).await?;
        if found.tables.len() < scope.tables.len() {
            let schemas = Scope { tables: Vec::new(), ..scope }.condition("table_schema", "table_name");
            let catalog = DIALECT.quote(scope.catalog);
            let sql = format!("SELECT count(*) FROM {catalog}.information_schema.tables WHERE {schemas}");
            self.grid(&sql).await.map_err(Failure::verbatim)?;
        }
        Ok(found)
    }

    /// These tables and perhaps others.
    async fn read_tables(&self, names: &[&TableName]) -> Result<Found> {
        let (scopes, mut all) = (self.scopes(Some(names)), Found::default());
        for found in join_all(scopes.into_iter().map(|scope| self.read_named(scope))).await {
            let Found { tables, undetermined } = found?;
            all.tables.extend(tables);
            all.undetermined.extend(undetermined);
        }
        Ok(all)
    }

    pub(super) async fn list_named(&self, names: &[TableName]) -> Result<Listing> {
        let Found { tables, undetermined } = self.read_tables(&names.iter().collect::<Vec<_>>()).await?;
        let tables =
            tables.into_iter().map(|(table, _)| ListedTable { details_marker: None, ..table }).collect();
        Ok(Listing { tables, undetermined, ..Listing::default() })
    }

    pub(super) async fn list_all(&self) -> Result<Listing> {
        let (scopes, mut listing) = (self.scopes(None), Listing::default());
        let answers = join_all(scopes.iter().map(|scope| self.read_catalog(scope))).await;
        for (scope, answer) in scopes.iter().zip(answers) {
            let failure = match answer {
                // As with a whole database, a fault is far likelier than the loss of every table.
                Ok(found) if found.tables.is_empty() && scopes.len() > 1 => {
                    Error::not_found("It shows no table that this account can read.")
                }
                Ok(Found { tables, undetermined }) => {
                    listing.tables.extend(tables.into_iter().map(|(table, _)| table));
                    listing.undetermined.extend(undetermined);
                    continue;
                }
                Err(error) => error,
            };
            let remedy = "Check the catalog's name, its own database, and this account's access to it.";
            let remedy = failure.remedy.clone().unwrap_or_else(|| remedy.into());
            listing.failed_catalogs.push((scope.catalog.into(), failure.remedy(remedy)));
        }
        match listing.failed_catalogs.len() == scopes.len() {
            true => Err(listing.failed_catalogs.remove(0).1),
            false => Ok(listing),
        }
    }

    pub(super) async fn details(&self, tables: &[&ListedTable]) -> Result<Vec<TableDetails>> {
        let found = self.read_tables(&tables.iter().map(|table| &table.name).collect::<Vec<_>>()).await?;
        let found: BTreeMap<_, _> =
            found.tables.iter().map(|(now, details)| (&now.name, (now, details))).collect();
        let details = |table: &&ListedTable| {
            let now = found.get(&table.name);
            let column = |name: &str| {
                let (now, details) = now?;
                Some(details.columns[now.columns.iter().position(|column| column.name == name)?].clone())
            };
            TableDetails {
                comment: now.and_then(|(_, details)| details.comment.clone()),
                columns: table.columns.iter().map(|own| column(&own.name).unwrap_or_default()).collect(),
                ..TableDetails::default()
            }
        };
        Ok(tables.iter().map(details).collect())
    }
}

impl Parts<'_> {
    fn into_table(mut self, name: TableName, kind: TableKind) -> (ListedTable, TableDetails) {
        self.columns.sort_by_key(|row| row.parse::<u32>(7));
        let columns: Vec<_> =
            self.columns.iter().map(|row| types::column(row.text(3), row.text(4))).collect();
        let details = self.columns.iter().zip(&columns).map(|(row, column)| ColumnDetails {
            not_null: row.text(5) == "NO",
            comment: row.filled(6),
            fields: types::field_names(column),
        });
        let comments = self.columns.iter().map(|row| [row.text(3), row.text(5), row.text(6)]);
        let own = ["", self.comment.as_deref().unwrap_or_default(), self.definition];
        let details_marker = Some(marker_of(comments.chain([own]).collect()));
        let details =
            TableDetails { columns: details.collect(), comment: self.comment, ..TableDetails::default() };
        let (id, estimated_rows, write_marker) = (None, None, None);
        (ListedTable { name, kind, id, columns, estimated_rows, write_marker, details_marker }, details)
    }
}
