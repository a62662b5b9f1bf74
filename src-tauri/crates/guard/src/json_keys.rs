//! A field taken out of a JSON document is as personal as a column of that name.

use std::ops::ControlFlow;

use sqlparser::ast::{BinaryOperator, Expr, Visit, visit_expressions};
use tablekeep_domain::TableName;

use crate::query::Walk;

pub fn is_extraction(operator: &BinaryOperator) -> bool {
    use BinaryOperator::{Arrow, HashArrow, HashLongArrow, LongArrow};
    matches!(operator, Arrow | LongArrow | HashArrow | HashLongArrow)
}

pub fn extracts(function: &str) -> bool {
    function.starts_with("json") && ["extract", "value", "query"].iter().any(|part| function.contains(part))
}

impl Walk<'_> {
    /// A key, or a path such as `$.user.email` or `{user,email}`.
    pub fn is_personal_path(&mut self, path: &str) -> bool {
        let mut keys = path.split(['$', '.', ',', '{', '}', '[', ']', '"']).filter(|key| !key.is_empty());
        let personal = keys.any(|key| self.guard.tables.looks_personal(&TableName::new(None, ""), key));
        self.touches_personal |= personal;
        personal
    }

    pub fn names_personal_key(&mut self, paths: &impl Visit) -> bool {
        let found = visit_expressions(paths, |expr| match expr {
            Expr::Value(path)
                if path.clone().into_string().is_some_and(|path| self.is_personal_path(&path)) =>
            {
                ControlFlow::Break(())
            }
            _ => ControlFlow::Continue(()),
        });
        found.is_break()
    }
}
