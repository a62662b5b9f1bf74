//! The file of all that was decided about one table.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_saphyr::Spanned;
use tablekeep_domain::{Error, JoinPath, Result, TableName};

use super::OnLine;
use super::fields::{Text, checked, given, is_default, name};
use crate::curation::{check_join, check_replacement, tidy_description};
use crate::decisions::{About, ColumnDecision, Decision};
use crate::files::yaml::{Mistake, line, placeless};

/// A table's name is in parts, since any of them may hold a dot.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TableFile {
    connection: Text,
    #[serde(default, skip_serializing_if = "is_default")]
    catalog: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    schema: Option<String>,
    table: Text,
    #[serde(default, skip_serializing_if = "is_default")]
    description: Option<Text>,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "given")]
    deprecated: Option<Spanned<bool>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    use_instead: Option<NamePart>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    columns: BTreeMap<String, ColumnPart>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    joins: Vec<JoinPart>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    rejected_joins: Vec<JoinPart>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct NamePart {
    #[serde(default, skip_serializing_if = "is_default")]
    catalog: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    schema: Option<String>,
    table: Text,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ColumnPart {
    #[serde(default, skip_serializing_if = "is_default")]
    description: Option<Text>,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "given")]
    personal: Option<Spanned<bool>>,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "given")]
    code: Option<Spanned<bool>>,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "given")]
    marks_rows: Option<Spanned<bool>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct JoinPart {
    columns: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    to_catalog: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    to_schema: Option<String>,
    to_table: Text,
    to_columns: Vec<String>,
}

fn table_name(catalog: Option<String>, schema: Option<String>, table: &Text) -> Result<TableName, Mistake> {
    checked(table, |table| {
        let name = TableName { catalog, schema, table: table.clone() };
        if name.parts().any(|part| part.is_empty() || part.contains('\0')) {
            return Err(Error::invalid("That cannot be the name of a table.")
                .remedy("Give the table, and its schema only where the database has schemas."));
        }
        Ok(name)
    })
}

impl TableFile {
    pub(super) fn of(
        connection: &str,
        TableName { catalog, schema, table }: TableName,
        decisions: &[&Decision],
    ) -> Self {
        let mut file = Self {
            connection: placeless(connection.to_owned()),
            catalog,
            schema,
            table: placeless(table),
            description: None,
            deprecated: None,
            use_instead: None,
            columns: BTreeMap::new(),
            joins: Vec::new(),
            rejected_joins: Vec::new(),
        };
        let mut joins = BTreeMap::new();
        for decision in decisions {
            let Decision::Table { about, .. } = decision else { continue };
            match about.clone() {
                About::Description(text) => file.description = Some(placeless(text)),
                About::Deprecation { deprecated, use_instead } => {
                    file.deprecated = Some(placeless(deprecated));
                    file.use_instead = use_instead.map(|TableName { catalog, schema, table }| NamePart {
                        catalog,
                        schema,
                        table: placeless(table),
                    });
                }
                About::Column(name, decision) => {
                    let column = file.columns.entry(name).or_default();
                    match decision {
                        ColumnDecision::Description(text) => column.description = Some(placeless(text)),
                        ColumnDecision::Personal(is) => column.personal = Some(placeless(is)),
                        ColumnDecision::Code(is) => column.code = Some(placeless(is)),
                        ColumnDecision::MarksRows(is) => column.marks_rows = Some(placeless(is)),
                    }
                }
                About::Join { path, declared } => {
                    joins.insert((path.columns, path.target, path.target_columns), declared);
                }
            }
        }
        for ((columns, to, to_columns), declared) in joins {
            let (to_catalog, to_schema, to_table) = (to.catalog, to.schema, placeless(to.table));
            let list = if declared { &mut file.joins } else { &mut file.rejected_joins };
            list.push(JoinPart { columns, to_catalog, to_schema, to_table, to_columns });
        }
        file
    }

    pub(super) fn decisions(self) -> Result<Vec<OnLine>, Mistake> {
        let connection = name("connection", &self.connection)?;
        let table = table_name(self.catalog, self.schema, &self.table)?;
        let described = |text: Option<Text>| match text {
            Some(text) => checked(&text, |own| tidy_description(Some(own.clone())))
                .map(|tidied| tidied.map(|tidied| (line(&text), tidied))),
            None => Ok(None),
        };
        let mut parts =
            Vec::from_iter(described(self.description)?.map(|(at, text)| (at, About::Description(text))));
        let mut use_instead = None;
        if let Some(NamePart { catalog, schema, table: other }) = self.use_instead {
            use_instead = Some(table_name(catalog, schema, &other)?);
            let deprecated = self.deprecated.as_ref().map(|is| is.value);
            checked(&other, |_| check_replacement(&table, deprecated, use_instead.as_ref()))?;
        }
        parts.extend(
            self.deprecated.map(|is| (line(&is), About::Deprecation { deprecated: is.value, use_instead })),
        );
        for (name, ColumnPart { description, personal, code, marks_rows }) in self.columns {
            let own = [
                described(description)?.map(|(at, text)| (at, ColumnDecision::Description(text))),
                personal.map(|is| (line(&is), ColumnDecision::Personal(is.value))),
                code.map(|is| (line(&is), ColumnDecision::Code(is.value))),
                marks_rows.map(|is| (line(&is), ColumnDecision::MarksRows(is.value))),
            ];
            parts.extend(own.into_iter().flatten().map(|(at, own)| (at, About::Column(name.clone(), own))));
        }
        for (declared, joins) in [(true, self.joins), (false, self.rejected_joins)] {
            for JoinPart { columns, to_catalog, to_schema, to_table, to_columns } in joins {
                let target = table_name(to_catalog, to_schema, &to_table)?;
                let path = JoinPath {
                    table: table.clone(),
                    columns,
                    target,
                    target_columns: to_columns,
                    group: None,
                };
                checked(&to_table, |_| check_join(&path))?;
                parts.push((line(&to_table), About::Join { path, declared }));
            }
        }
        let whole = |about| Decision::Table { connection: connection.clone(), table: table.clone(), about };
        Ok(parts.into_iter().map(|(at, about)| (at, whole(about))).collect())
    }
}
