//! Printing an expression with some of its parts replaced.

use std::ops::ControlFlow;

use tablekeep_domain::{Error, Result};
use tablekeep_sql::ExprId;
use tablekeep_sql::ast::{self, Ident, VisitMut, VisitorMut};

use crate::Review;

/// SQL that prints as it is.
pub(super) fn verbatim(sql: String) -> ast::Expr {
    ast::Expr::Identifier(Ident::new(sql))
}

struct Printer<'p>(&'p mut dyn FnMut(&mut ast::Expr) -> Result<()>);

impl VisitorMut for Printer<'_> {
    type Break = Error;

    fn pre_visit_expr(&mut self, expr: &mut ast::Expr) -> ControlFlow<Error> {
        (self.0)(expr).map_or_else(ControlFlow::Break, ControlFlow::Continue)
    }
}

pub(super) fn edit_parts(
    expr: &mut ast::Expr,
    mut edit: impl FnMut(&mut ast::Expr) -> Result<()>,
) -> Result<()> {
    expr.visit(&mut Printer(&mut edit)).break_value().map_or(Ok(()), Err)
}

impl Review<'_> {
    /// An expression, after `edit` has had its way with each part.
    pub(super) fn print(
        &self,
        value: ExprId,
        edit: impl FnMut(&mut ast::Expr) -> Result<()>,
    ) -> Result<String> {
        let mut syntax =
            self.query[value].syntax.cloned().ok_or_else(|| Error::internal("an expression has no text"))?;
        edit_parts(&mut syntax, edit).map(|()| syntax.to_string())
    }

    /// The column that a part of the syntax names.
    pub(super) fn column_written(&self, expr: &ast::Expr) -> Option<ExprId> {
        let name = match expr {
            ast::Expr::Identifier(name) => name,
            ast::Expr::CompoundIdentifier(path) => path.last()?,
            _ => return None,
        };
        self.query.named_by(name).map(|column| self.plain(column))
    }

    /// The expression with each stored column by its table's name, for comparing it with another query's.
    pub(super) fn print_by_table(&self, value: ExprId) -> String {
        let by_table = |expr: &mut ast::Expr| {
            if let Some((table, column)) =
                self.column_written(expr).and_then(|column| self.query.stored_column(column))
            {
                *expr = verbatim(format!("{table}.{column}"));
            }
            Ok(())
        };
        self.print(value, by_table).unwrap_or_else(|_| format!("{value:?} of {:p}", self.query))
    }
}
