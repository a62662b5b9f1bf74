//! The FROM clause: tables, joins, subqueries and table functions.

use std::collections::HashSet;

use sqlparser::ast::{
    self, FunctionArg, FunctionArgExpr, Ident, JoinConstraint, JoinOperator, JsonTableColumn, ObjectName,
    TableAlias, TableFactor, TableSampleKind, TableWithJoins,
};
use tablekeep_domain::{Result, TableName};

use super::{Resolver, parts};
use crate::refusal::unsupported;
use crate::{
    ExprId, Field, Join, JoinKind, Kind, Relation, RelationId, SharedColumns, Source, StandIn, Test,
};

/// What an item of FROM gives, before its alias applies. Each column has its stored name, and what fills it.
struct Rows {
    source: Source,
    name: Option<Ident>,
    columns: Vec<(Option<String>, bool, Option<ExprId>)>,
    written: Option<std::ops::Range<usize>>,
}

impl Rows {
    fn of(source: Source, fields: Vec<Field>) -> Self {
        let columns =
            fields.into_iter().map(|field| (field.name, field.guessed, Some(field.value))).collect();
        Self { source, name: None, columns, written: None }
    }
}

fn field(name: &str, value: ExprId) -> Field {
    Field { name: Some(name.to_owned()), guessed: false, value }
}

/// How many of a function's own columns its alias names.
fn declared_columns(alias: &Option<TableAlias>, ordinality: bool) -> usize {
    alias.as_ref().map_or(0, |alias| alias.columns.len()).saturating_sub(ordinality.into())
}

impl<'s> Resolver<'s, '_> {
    /// Adds the tables to the scope, and returns what `*` gives for them.
    pub(super) fn joined(&mut self, tables: &'s TableWithJoins) -> Result<Vec<Field>> {
        use JoinOperator as Op;
        let first = self.scope().relations.len();
        let mut left = self.factor(&tables.relation)?;
        for join in &tables.joins {
            let (kind, constraint) = match &join.join_operator {
                Op::Join(on) | Op::Inner(on) | Op::StraightJoin(on) => (JoinKind::Inner, on),
                Op::Left(on) | Op::LeftOuter(on) => (JoinKind::Left, on),
                Op::Right(on) | Op::RightOuter(on) => (JoinKind::Right, on),
                Op::FullOuter(on) => (JoinKind::Full, on),
                Op::CrossJoin(on) => (JoinKind::Cross, on),
                _ => return Err(unsupported(join)),
            };
            let middle = self.scope().relations.len();
            let mut right = self.factor(&join.relation)?;
            let mut conditions = Vec::new();
            let shared: Vec<String> = match constraint {
                JoinConstraint::On(condition) => {
                    conditions.push(self.expr(condition)?);
                    Vec::new()
                }
                JoinConstraint::None => Vec::new(),
                JoinConstraint::Using(names) => names
                    .iter()
                    .filter_map(|name| Some(self.dialect.fold(name.0.last()?.as_ident()?)))
                    .collect(),
                JoinConstraint::Natural => {
                    self.spend(left.len() * right.len() / 32)?;
                    let common =
                        left.iter().filter(|field| right.iter().any(|other| other.name == field.name));
                    common.filter_map(|field| field.name.clone()).collect()
                }
                _ => return Err(unsupported(join)),
            };
            if matches!(constraint, JoinConstraint::Using(_) | JoinConstraint::Natural) {
                if kind == JoinKind::Right
                    && self.dialect.columns.shared == SharedColumns::FirstAsInOuterTable
                {
                    std::mem::swap(&mut left, &mut right);
                }
                self.spend((left.len() + right.len()) * (1 + shared.len() / 8))?;
                conditions = self.merge(&mut left, right, &shared);
            } else {
                left.extend(right);
            }
            self.spend((middle - first) / 8)?;
            let relations = &self.scope().relations;
            let (before, added) = (relations[first..middle].to_vec(), relations[middle..].to_vec());
            self.scope().joins.push(Join { kind, left: before, right: added, conditions });
        }
        Ok(left)
    }

    /// Puts the columns of a USING or NATURAL join in the engine's order, and returns its equalities.
    fn merge(&mut self, left: &mut Vec<Field>, right: Vec<Field>, shared: &[String]) -> Vec<ExprId> {
        let place = |field: &Field| shared.iter().position(|name| field.name.as_ref() == Some(name));
        let mut equalities = Vec::new();
        for other in right {
            match place(&other).and_then(|_| left.iter_mut().find(|field| field.name == other.name)) {
                Some(field) => {
                    let both = vec![field.value, other.value];
                    self.out.mentioned.extend(&both);
                    equalities.push(self.add(Kind::Test(Test::Equal), both.clone()));
                    field.value = self.add(Kind::Either, both);
                }
                None => left.push(other),
            }
        }
        match self.dialect.columns.shared {
            SharedColumns::FirstAsWritten => left.sort_by_key(|field| place(field).unwrap_or(usize::MAX)),
            SharedColumns::FirstAsInOuterTable => left.sort_by_key(|field| place(field).is_none()),
            SharedColumns::InPlace => {}
        }
        equalities
    }

    fn factor(&mut self, factor: &'s TableFactor) -> Result<Vec<Field>> {
        let (rows, alias) = match factor {
            TableFactor::Table { name, alias, args: Some(args), with_ordinality, sample: None, .. } => {
                (self.called(name, &args.args, *with_ordinality, alias)?, alias)
            }
            TableFactor::Function { name, args, with_ordinality, alias, .. } => {
                (self.called(name, args, *with_ordinality, alias)?, alias)
            }
            TableFactor::Table {
                name,
                alias,
                args: None,
                with_hints,
                version: None,
                json_path: None,
                sample,
                ..
            } if with_hints.is_empty() => {
                if let Some(
                    TableSampleKind::BeforeTableAlias(sample) | TableSampleKind::AfterTableAlias(sample),
                ) = sample
                {
                    self.optional(sample.quantity.as_ref().map(|quantity| &quantity.value))?;
                }
                (self.table(&parts(name)?)?, alias)
            }
            TableFactor::Derived { lateral, subquery, alias, sample: None } => {
                let siblings = if *lateral || self.dialect.extensions.always_lateral {
                    Vec::new()
                } else {
                    std::mem::take(&mut self.frame().relations)
                };
                let scope = self.query(subquery, None)?;
                self.frame().relations.extend(siblings);
                (Rows::of(Source::Subquery(scope), self.out[scope].outputs.clone()), alias)
            }
            TableFactor::UNNEST { alias, array_exprs, with_offset: false, with_ordinality, .. } => {
                let arrays = self.all(array_exprs)?;
                let value = self.add(Kind::Other, arrays);
                // A map or an array of rows gives several columns.
                let count = array_exprs.len().max(declared_columns(alias, *with_ordinality));
                let fields = vec![field("unnest", value); count];
                (self.function_rows("unnest", fields, *with_ordinality, alias), alias)
            }
            TableFactor::JsonTable { json_expr, json_path, columns, alias } => {
                let document = self.expr(json_expr)?;
                let document = self.json_part(document, json_path);
                (Rows::of(Source::Computed, self.json_columns(columns, document)), alias)
            }
            TableFactor::NestedJoin { table_with_joins, alias } => {
                let before = self.frame().relations.len();
                let fields = self.joined(table_with_joins)?;
                if alias.is_none() {
                    return Ok(fields);
                }
                self.frame().relations.truncate(before);
                (Rows::of(Source::Computed, fields), alias)
            }
            _ => return Err(unsupported(factor)),
        };
        self.spend(1)?;
        let id = RelationId(self.out.relations.len());
        let is_table = matches!(rows.source, Source::Table(_) | Source::Unknown(_));
        let mut columns = Vec::with_capacity(rows.columns.len());
        for (stored, guessed, filling) in rows.columns {
            let fold =
                |name: &String| if is_table { (self.dialect.names.compared_as)(name) } else { name.clone() };
            let name = stored.as_ref().map(fold);
            let value = self.add(Kind::Column(id, stored.unwrap_or_default()), filling.into_iter().collect());
            columns.push(Field { name, guessed, value });
        }
        alias.iter().for_each(|alias| self.rename(&mut columns, alias));
        if self.dialect.extensions.numbers_repeated_names {
            self.number_repeated_names(&mut columns)?;
        }
        let scope = self.frame().scope;
        self.out.relations.push(Relation {
            source: rows.source,
            scope,
            name: alias.as_ref().map(|alias| alias.name.clone()).or(rows.name),
            columns: columns.clone(),
            syntax: factor,
            written: rows.written.map(|range| (range, alias.is_some())),
            read_whole: false,
        });
        self.frame().relations.push(id);
        self.scope().relations.push(id);
        Ok(columns)
    }

    fn number_repeated_names(&mut self, columns: &mut [Field]) -> Result<()> {
        let (mut taken, mut unnamed) = (HashSet::new(), Vec::new());
        for column in columns {
            let Some(name) = &mut column.name else {
                unnamed.push(column.value);
                continue;
            };
            // An expression is named by its text, and keeps that name from an alias after it.
            if name.contains(['(', '[', '\'']) {
                self.spend(unnamed.len() / 8)?;
                self.out.exprs[column.value.0].operands.extend(&unnamed);
            }
            let (own, mut number) = (name.clone(), 0);
            while !taken.insert(name.clone()) {
                number += 1;
                *name = format!("{own}_{number}");
            }
            self.spend(number)?;
        }
        Ok(())
    }

    fn table(&mut self, path: &[Ident]) -> Result<Rows> {
        let Some((typed, qualifier)) = path.split_last() else { return Err(unsupported("an empty name")) };
        let folded = self.dialect.fold(typed);
        let is_dummy = typed.quote_style.is_none() && self.dialect.names.dummy_table == Some(&folded);
        if qualifier.is_empty() && is_dummy {
            return Ok(Rows::of(Source::Computed, Vec::new()));
        }
        let (name, written) = (Some(typed.clone()), Some(self.written(&path[0], typed)?));
        self.spend(self.ctes.len() / 32)?;
        if let Some(at) = self.ctes.iter().rposition(|cte| qualifier.is_empty() && cte.name == folded) {
            let (source, fields) = self.cte(at)?;
            return Ok(Rows { name, written, ..Rows::of(source, fields) });
        }
        let (source, columns) = match self.find_table(qualifier, typed) {
            Ok(table) => {
                if !self.out.tables.contains(&table) {
                    self.out.tables.push(table.clone());
                }
                let columns = self.tables.columns(&table);
                (Source::Table(table), columns)
            }
            Err(error) => {
                let schema = qualifier.last().map(|schema| self.dialect.fold(schema));
                let table = TableName::new(schema.as_deref(), &typed.value);
                self.out.unknown_tables.push((table.clone(), error));
                (Source::Unknown(table), self.tables.possible_columns())
            }
        };
        let columns = columns.into_iter().map(|column| (Some(column), false, None)).collect();
        Ok(Rows { source, name, columns, written })
    }

    fn called(
        &mut self,
        name: &ObjectName,
        arguments: &'s [FunctionArg],
        ordinality: bool,
        alias: &Option<TableAlias>,
    ) -> Result<Rows> {
        let path = parts(name)?;
        if let [only] = &path[..]
            && only.quote_style.is_none()
            && only.value == StandIn::ROWS_FROM
        {
            return self.side_by_side(arguments, ordinality, alias);
        }
        let call = self.name_call(name, true)?;
        if self.dialect.names.tables_take_arguments && !call.built_in {
            self.arguments(arguments)?;
            return self.table(&path);
        }
        let (own_name, operands) = (call.name.clone(), self.arguments(arguments)?);
        let value = self.add_call(call, operands, Vec::new());
        let declared = declared_columns(alias, ordinality);
        let fields = self
            .known_fields(&own_name, value)
            .unwrap_or_else(|| vec![field(&own_name, value); declared.max(1)]);
        Ok(self.function_rows(&own_name, fields, ordinality, alias))
    }

    /// `ROWS FROM (f(…), g(…))`. A function may give more columns than is known, so each may be from any of them.
    fn side_by_side(
        &mut self,
        calls: &'s [FunctionArg],
        ordinality: bool,
        alias: &Option<TableAlias>,
    ) -> Result<Rows> {
        let values = self.arguments(calls)?;
        let any = self.add(Kind::Other, values);
        let (mut names, mut fields) = (Vec::new(), Vec::new());
        for call in calls {
            let FunctionArg::Unnamed(FunctionArgExpr::Expr(ast::Expr::Function(function))) = call else {
                return Err(unsupported(call));
            };
            let name = self.name_call(&function.name, true)?.name;
            fields.extend(self.known_fields(&name, any).unwrap_or_else(|| vec![field(&name, any)]));
            names.push(name);
        }
        Ok(self.function_rows(names.first().map_or("", String::as_str), fields, ordinality, alias))
    }

    pub(super) fn known_fields(&self, function: &str, value: ExprId) -> Option<Vec<Field>> {
        Some((self.dialect.functions.columns)(function)?.iter().map(|name| field(name, value)).collect())
    }

    fn function_rows(
        &mut self,
        function: &str,
        mut fields: Vec<Field>,
        ordinality: bool,
        alias: &Option<TableAlias>,
    ) -> Rows {
        // A function's only column takes the alias's name.
        if let ([only], Some(alias)) = (&mut fields[..], alias)
            && only.name.as_deref() == Some(function)
        {
            let name = self.dialect.fold(&alias.name);
            if !self.dialect.extensions.functions_name_their_column {
                only.name = Some(name);
            } else if alias.columns.is_empty() {
                only.guessed = true;
                self.second_names.insert(only.value, name);
            }
        }
        // An array of rows gives more columns than predicted, so this place may hold a value.
        fields.extend(fields.last().filter(|_| ordinality).map(|last| field("ordinality", last.value)));
        Rows { name: Some(Ident::new(function)), ..Rows::of(Source::Computed, fields) }
    }

    fn json_part(&mut self, document: ExprId, path: &ast::ValueWithSpan) -> ExprId {
        self.add(Kind::JsonField(path.clone().into_string().into_iter().collect()), vec![document])
    }

    fn json_columns(&mut self, columns: &[JsonTableColumn], document: ExprId) -> Vec<Field> {
        let mut fields = Vec::new();
        for column in columns {
            match column {
                JsonTableColumn::Named(column) => {
                    self.out.types.push(column.r#type.to_string());
                    fields.push(field(
                        &self.dialect.fold(&column.name),
                        self.json_part(document, &column.path),
                    ));
                }
                JsonTableColumn::ForOrdinality(name) => {
                    fields.push(field(&self.dialect.fold(name), self.add(Kind::Other, Vec::new())));
                }
                JsonTableColumn::Nested(nested) => {
                    let part = self.json_part(document, &nested.path);
                    fields.extend(self.json_columns(&nested.columns, part));
                }
            }
        }
        fields
    }
}
