//! Lists and structs: their fields, the lambdas over them, and `unnest`. A part carries all that its whole does.

use sqlparser::ast::{self, AccessExpr, FunctionArg, FunctionArgExpr, Ident, LambdaFunction, Subscript};
use tablekeep_domain::Result;

use super::Resolver;
use super::expr::field_name;
use crate::refusal::refused;
use crate::{ExprId, Kind, Resolved, has};

pub fn misplaced_lambda() -> tablekeep_domain::Error {
    refused(
        "A lambda outside a function that takes one",
        "To pick from JSON by a key that is not a literal, write json_extract(document, key).",
    )
}

impl<'s> Resolver<'s, '_> {
    /// What a dotted name means where its last parts may be fields: `table.column.field`, `column.field` or
    /// `parameter.field`. A table's own column in the nearest scope comes before all of those.
    pub(super) fn fields_in(&mut self, path: &[Ident], columns: &[ExprId]) -> Vec<ExprId> {
        let is_nearest =
            |column: &ExprId| self.frames.last().is_some_and(|frame| frame.scope == self.out[*column].scope);
        let mut wholes: Vec<_> = self.parameter(&path[0]).map(|value| (vec![value], 1)).into_iter().collect();
        if !columns.iter().any(is_nearest) {
            wholes.extend(
                (1..path.len()).map(|end| (self.find_columns(&path[..end - 1], &path[end - 1]), end)),
            );
        }
        let mut fields = Vec::new();
        for (values, end) in wholes.into_iter().filter(|(values, _)| !values.is_empty()) {
            values.iter().for_each(|value| self.mention(*value));
            if let ([whole], []) = (&values[..], columns) {
                self.out.names.insert(path[end - 1].span.start, *whole);
            }
            let keys = path[end..].iter().map(|key| key.value.clone()).collect();
            fields.push(self.add(Kind::JsonField(keys), values));
        }
        fields
    }

    pub(super) fn parameter(&self, name: &Ident) -> Option<ExprId> {
        self.parameters.iter().rfind(|(own, _)| *own == self.dialect.fold(name)).map(|(_, value)| *value)
    }

    /// Any fields and subscripts after a value.
    pub(super) fn parts_within(&mut self, whole: ExprId, chain: &'s [AccessExpr]) -> Result<ExprId> {
        let (mut subscripts, mut names) = (Vec::new(), Vec::new());
        for access in chain {
            match access {
                AccessExpr::Dot(field) => {
                    let name = field_name(access).filter(|_| self.dialect.extensions.nested_fields);
                    names.push(name.ok_or_else(|| self.refused_field())?.value.clone());
                    self.seen.insert(field);
                }
                AccessExpr::Subscript(Subscript::Index { index }) => subscripts.push(self.expr(index)?),
                AccessExpr::Subscript(Subscript::Slice { lower_bound, upper_bound, stride }) => {
                    subscripts.extend(self.all([lower_bound, upper_bound, stride].into_iter().flatten())?);
                }
            }
        }
        if subscripts.is_empty() && names.is_empty() {
            return Ok(whole);
        }
        let part = self.json_field([&[whole][..], &subscripts[..]].concat(), &subscripts);
        if let Kind::JsonField(keys) = &mut self.out.exprs[part.0].kind {
            keys.extend(names);
        }
        Ok(part)
    }

    /// `name.upper()` reads as a function of the schema `name`, and would lose its argument.
    pub(super) fn refuse_call_on_a_value(&self, path: &[Ident]) -> Result<()> {
        let is_value = |part: &Ident| {
            self.parameter(part).is_some()
                || !self.find_columns(&[], part).is_empty()
                || self.find_relation(std::slice::from_ref(part)).is_some()
        };
        let is_chained = self.dialect.extensions.nested_fields && path.iter().rev().skip(1).any(is_value);
        if is_chained { Err(self.refused_field()) } else { Ok(()) }
    }

    pub(super) fn refused_field(&self) -> tablekeep_domain::Error {
        match self.dialect.extensions.nested_fields {
            true => refused("A call after a dot", "Write function(value)."),
            false => refused(
                "Selecting a field with (value).name",
                "Write alias.column, or to_jsonb(value) ->> 'name'.",
            ),
        }
    }

    /// A call's arguments. A lambda's parameters may hold anything that the other arguments do.
    pub(super) fn arguments_of(
        &mut self,
        function: &str,
        arguments: &'s [FunctionArg],
    ) -> Result<Vec<ExprId>> {
        if !has(self.dialect.extensions.take_lambdas, function) {
            return self.arguments(arguments);
        }
        let (mut values, mut lambdas) = (Vec::new(), Vec::new());
        for (at, argument) in arguments.iter().enumerate() {
            match argument {
                // A fold's starting value may be `document -> key`, which reads as a lambda too.
                FunctionArg::Unnamed(FunctionArgExpr::Expr(whole @ ast::Expr::Lambda(lambda)))
                    if at > 0 && !(at == 2 && function.ends_with("reduce") && lambda.params.len() == 1) =>
                {
                    self.seen.insert(whole);
                    lambdas.push(lambda);
                }
                // As DuckDB prints it in a view.
                FunctionArg::Unnamed(FunctionArgExpr::Expr(outer @ ast::Expr::Nested(whole)))
                    if at == 1
                        && let ast::Expr::Lambda(lambda) = &**whole =>
                {
                    self.seen.extend([outer, &**whole].map(std::ptr::from_ref));
                    lambdas.push(lambda);
                }
                _ => values.extend(self.arguments(std::slice::from_ref(argument))?),
            }
        }
        for lambda in lambdas {
            let element = self.add(Kind::Other, values.clone());
            values.push(self.lambda(lambda, element)?);
        }
        Ok(values)
    }

    fn lambda(&mut self, lambda: &'s LambdaFunction, element: ExprId) -> Result<ExprId> {
        let outer = self.parameters.len();
        for parameter in lambda.params.iter() {
            self.out.types.extend(parameter.data_type.iter().map(ToString::to_string));
            self.parameters.push((self.dialect.fold(&parameter.name), element));
        }
        let body = self.expr(&lambda.body)?;
        self.parameters.truncate(outer);
        Ok(body)
    }
}

impl Resolved<'_> {
    /// No column's type is known here, so a struct that was spread in a subquery could move a personal value under
    /// another name. There `unnest` is made part of a larger expression, where the engine takes only a list.
    pub(crate) fn single_column_edits(&self) -> Vec<(usize, (usize, String))> {
        let mut edits = Vec::new();
        for spread in self.spreads.iter().map(|spread| &self[*spread]).filter(|own| own.scope != self.root) {
            let Some(ast::Expr::Function(call)) = spread.syntax else { continue };
            let call = self.statement.range_of_call(call);
            edits.push((call.start, (call.start, " list_extract([".to_owned())));
            edits.push((call.end - 1, (call.end, ")], 1)".to_owned())));
        }
        edits
    }
}
