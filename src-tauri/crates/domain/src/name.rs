use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Error, ErrorCode, Result, listed};

/// A table as the engine spells it, with only the parts that tell it from the connection's other tables.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
pub struct TableName {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub catalog: Option<String>,
    pub schema: Option<String>,
    pub table: String,
}

/// A schema with its catalog. Two catalogs may each have a schema of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Namespace<'a> {
    catalog: Option<&'a str>,
    schema: &'a str,
}

impl fmt::Display for Namespace<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.catalog.iter().try_for_each(|catalog| write!(f, "{catalog}."))?;
        f.write_str(self.schema)
    }
}

impl TableName {
    pub fn new(schema: Option<&str>, table: &str) -> Self {
        Self { catalog: None, schema: schema.map(str::to_owned), table: table.to_owned() }
    }

    pub fn namespace(&self) -> Option<Namespace<'_>> {
        Some(Namespace { catalog: self.catalog.as_deref(), schema: self.schema.as_deref()? })
    }

    pub fn parts(&self) -> impl Iterator<Item = &str> {
        self.catalog.iter().chain(&self.schema).chain([&self.table]).map(String::as_str)
    }

    /// `table`, `schema.table` and `catalog.schema.table`, as far as the name has those parts.
    pub fn spellings(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let qualified = self.schema.iter().chain(&self.catalog).scan(None::<String>, |inner, outer| {
            let spelling = format!("{outer}.{}", inner.as_ref().unwrap_or(&self.table));
            Some(Cow::Owned(inner.insert(spelling).clone()))
        });
        std::iter::once(Cow::Borrowed(self.table.as_str())).chain(qualified)
    }

    fn is_spelled_as(&self, typed: &str) -> bool {
        typed.ends_with(&self.table) && self.spellings().any(|spelling| spelling == typed)
    }

    fn is_qualified_as(&self, typed: &str) -> bool {
        typed.ends_with(&self.table) && self.to_string() == typed
    }
}

impl fmt::Display for TableName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.catalog.iter().chain(&self.schema).try_for_each(|outer| write!(f, "{outer}."))?;
        f.write_str(&self.table)
    }
}

/// Finds what a person typed as any of its spellings. An exact match wins over one in another letter case.
pub fn resolve_table<'a, T>(typed: &str, tables: &'a [T], name: impl Fn(&T) -> &TableName) -> Result<&'a T> {
    let lowered = typed.to_lowercase();
    let tests: [&dyn Fn(&TableName) -> bool; 3] =
        [&|name| name.is_qualified_as(typed), &|name| name.is_spelled_as(typed), &|name| {
            name.spellings().any(|spelling| spelling.to_lowercase() == lowered)
        }];
    for test in tests {
        match tables.iter().filter(|table| test(name(table))).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => return Ok(only),
            ref several => {
                let choices: Vec<_> = several.iter().map(|table| name(table).to_string()).collect();
                return Err(Error::new(
                    ErrorCode::Ambiguous,
                    format!("\"{typed}\" names more than one table."),
                )
                .remedy(format!("Choose one of: {}.", listed(&choices, 50))));
            }
        }
    }
    Err(Error::not_found(format!("There is no table named \"{typed}\".")))
}

/// Finds the table of a saved glossary link. That is spelled exactly, so that it never slides to a table that
/// differs in letter case.
pub fn linked_table<'a, T>(link: &str, tables: &'a [T], name: impl Fn(&T) -> &TableName) -> Option<&'a T> {
    let table = resolve_table(link, tables, &name).ok()?;
    name(table).is_spelled_as(link).then_some(table)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(typed: &str) -> Result<String> {
        let tables =
            [("a", "persons"), ("a", "PERSONS"), ("a", "orders"), ("b", "orders"), ("b", "a.persons")]
                .map(|(schema, table)| TableName::new(Some(schema), table));
        resolve_table(typed, &tables, |name| name).map(ToString::to_string)
    }

    #[test]
    fn exact_spelling_wins() {
        assert_eq!(resolve("PERSONS").unwrap(), "a.PERSONS");
        assert_eq!(resolve("a.persons").unwrap(), "a.persons");
        assert_eq!(resolve("b.a.persons").unwrap(), "b.a.persons");
    }

    #[test]
    fn letter_case_is_ignored_when_one_table_is_left() {
        assert_eq!(resolve("B.Orders").unwrap(), "b.orders");
        assert_eq!(resolve("Persons").unwrap_err().code, ErrorCode::Ambiguous);
    }

    #[test]
    fn an_ambiguous_name_lists_the_choices() {
        assert!(resolve("orders").unwrap_err().to_string().contains("a.orders, b.orders"));
    }
}
