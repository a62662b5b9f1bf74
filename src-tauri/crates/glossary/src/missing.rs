//! The columns that a formula needs and its linked tables lack.

use tablekeep_sql::{Dialect, FormulaColumn, column_in_path, formula_columns};

/// A linked table whose columns are known.
pub struct LinkedTable<'a> {
    pub dialect: Option<&'static Dialect>,
    pub connection: &'a str,
    /// Without its schema.
    pub name: &'a str,
    pub columns: &'a [String],
    /// Those that a check saw go, whether or not they came back.
    pub lost: &'a [String],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Missing {
    pub column: String,
    /// The places of the tables that lack it while another has it. Empty if none has it.
    pub only_from: Vec<usize>,
}

fn same(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
}

/// Letter case makes no difference, and a column qualified by a linked table must be in that one. A query runs on
/// one connection and one copy of a table, so a column is also missing where it was lost, or only a namesake has it.
/// With no tables, or for prose, nothing is missing.
pub fn missing_columns(formula: &str, tables: &[LinkedTable]) -> Vec<Missing> {
    let columns = tables.first().and_then(|table| formula_columns(formula, table.dialect));
    let mut missing: Vec<Missing> = Vec::new();
    let has_fields =
        tables.first().and_then(|table| table.dialect).is_some_and(|own| own.extensions.nested_fields);
    let is_table = |name: &str| tables.iter().any(|table| same(table.name, name));
    let is_column = |name: &str| {
        has_fields
            && tables
                .iter()
                .flat_map(|table| table.columns.iter().chain(table.lost))
                .any(|own| same(own, name))
    };
    for FormulaColumn { outer, qualifier, name } in columns.unwrap_or_default() {
        let path: Vec<_> = outer.iter().chain(&qualifier).chain([&name]).map(String::as_str).collect();
        let (before, own) = path.split_at(column_in_path(&path, is_table, is_column));
        let name = own[0].to_owned();
        let is_named = |table: &LinkedTable| before.last().is_some_and(|named| same(named, table.name));
        let any_named = tables.iter().any(is_named);
        let is_among = |columns: &[String]| columns.iter().any(|column| same(column, &name));
        let searched = tables.iter().enumerate().filter(|(_, table)| !any_named || is_named(table));
        let (having, lacking): (Vec<_>, Vec<_>) = searched.partition(|(_, table)| is_among(table.columns));
        let needs_it = |table: &LinkedTable| {
            let others = || having.iter().map(|(_, other)| other);
            let is_namesake = |other: &LinkedTable| same(other.name, table.name);
            let is_in_a_join =
                others().any(|other| other.connection == table.connection && !is_namesake(other));
            !is_in_a_join && (is_among(table.lost) || others().any(|other| is_namesake(other)))
        };
        let only_from = lacking.iter().filter(|(_, table)| !having.is_empty() && needs_it(table));
        let only_from: Vec<_> = only_from.map(|(place, _)| *place).collect();
        if (having.is_empty() || !only_from.is_empty()) && !missing.iter().any(|old| same(&old.column, &name))
        {
            missing.push(Missing { column: name, only_from });
        }
    }
    missing
}
