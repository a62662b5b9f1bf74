//! Tables that an administrator has retired in favour of others.

use std::collections::HashMap;
use std::fmt::Display;
use std::iter::successors;

use crate::TableName;

/// The table to use instead of this one, then the one to use instead of that, and so on. Renames can close a
/// circle, so it stops after as many steps as there are.
pub fn replacements_of<'a>(
    table: &TableName,
    replacements: &'a HashMap<TableName, TableName>,
) -> impl Iterator<Item = &'a TableName> + use<'a> {
    successors(replacements.get(table), |other| replacements.get(*other)).take(replacements.len())
}

/// What a listing says of a deprecated table.
pub fn deprecation_remark(use_instead: Option<impl Display>) -> String {
    use_instead.map_or("deprecated".to_owned(), |other| format!("deprecated, use {other} instead"))
}
