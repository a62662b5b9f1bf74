//! A query: its CTEs, set operations, order and limit.

use sqlparser::ast::{
    self, LimitClause, OrderByKind, OrderBySort, Query, SetExpr, SetOperator, SetQuantifier, TableAlias,
    Values, With,
};
use tablekeep_domain::Result;

use super::{Frame, Resolver, descend};
use crate::refusal::{not_a_read, refused, unreadable, unsupported};
use crate::{ExprId, Field, Kind, Literal, Scope, ScopeId, Sort, Source};

pub struct Cte<'s> {
    pub name: String,
    pub syntax: &'s ast::Cte,
    pub recursive: bool,
    /// How many frames and how many CTEs its own query sees.
    sees: (usize, usize),
    begun: bool,
    /// Known as soon as its first branch is, so that a later branch can read it.
    scope: Option<ScopeId>,
}

fn sort(value: ExprId, options: &ast::OrderByOptions) -> Sort {
    let descending = matches!(options.sort, Some(OrderBySort::Desc));
    Sort { value, descending, nulls_first: options.nulls_first }
}

impl<'s> Resolver<'s, '_> {
    /// `cte` is the place of the CTE whose query this is.
    pub(super) fn query(&mut self, query: &'s Query, cte: Option<usize>) -> Result<ScopeId> {
        let Query { with, body, order_by, limit_clause, fetch, locks, .. } = query;
        if !locks.is_empty() {
            return Err(not_a_read("A locking clause"));
        }
        let foreign = query.for_clause.is_some() || query.settings.is_some() || query.format_clause.is_some();
        if foreign || !query.pipe_operators.is_empty() {
            return Err(unsupported("FOR, SETTINGS, FORMAT or |>"));
        }
        let outer = self.ctes.len();
        with.iter().try_for_each(|with| self.with(with))?;
        let frame = descend(|| self.body(body, cte))?;
        let scope = frame.scope;
        self.frames.push(frame);
        match order_by.as_ref().map(|order| &order.kind) {
            Some(OrderByKind::Expressions(keys)) => {
                let sort =
                    |key: &'s ast::OrderByExpr| Ok(sort(self.output_or_expr(&key.expr, true)?, &key.options));
                self.scope().order = keys.iter().map(sort).collect::<Result<_>>()?;
            }
            Some(OrderByKind::All(options)) => {
                self.scope().order =
                    self.scope().outputs.iter().map(|field| sort(field.value, options)).collect();
            }
            None => {}
        }
        let (limit, offset) = match limit_clause {
            Some(LimitClause::LimitOffset { limit, offset, .. }) => {
                (limit.as_ref(), offset.as_ref().map(|offset| &offset.value))
            }
            Some(LimitClause::OffsetCommaLimit { offset, limit }) => (Some(limit), Some(offset)),
            None => (None, None),
        };
        let limit = self.optional(limit.or(fetch.as_ref().and_then(|fetch| fetch.quantity.as_ref())))?;
        let plain = self.optional(offset)?.is_none() && fetch.iter().all(|f| !f.with_ties && !f.percent);
        if limit.is_some() || offset.is_some() || fetch.is_some() {
            let rows = match limit.map(|limit| &self.out[limit].kind) {
                Some(Kind::Literal(Literal::Number(rows))) if plain => rows.parse().ok(),
                None if plain => Some(1),
                _ => None,
            };
            self.scope().limit = Some(rows.unwrap_or(u64::MAX));
        }
        self.frames.pop();
        self.ctes.truncate(outer);
        Ok(scope)
    }

    fn with(&mut self, with: &'s With) -> Result<()> {
        let first = self.ctes.len();
        let mutual = with.recursive || self.dialect.names.ctes_see_each_other;
        for syntax in &with.cte_tables {
            let name = self.dialect.fold(&syntax.alias.name);
            self.spend(1 + self.ctes.len() / 32)?;
            if self.ctes[first..].iter().any(|earlier| earlier.name == name) {
                return Err(unreadable(format!("two CTEs are named {name}")));
            }
            let seen = if mutual { first + with.cte_tables.len() } else { self.ctes.len() };
            let sees = (self.frames.len(), seen);
            self.out.ctes.push(self.written(&syntax.alias.name, &syntax.alias.name)?);
            self.ctes.push(Cte { name, syntax, recursive: with.recursive, sees, begun: false, scope: None });
        }
        (first..self.ctes.len()).try_for_each(|at| self.cte(at).map(drop))
    }

    /// Resolves a CTE where it is defined, when it is first needed.
    pub(super) fn cte(&mut self, at: usize) -> Result<(Source, Vec<Field>)> {
        let Cte { syntax, sees, begun, .. } = self.ctes[at];
        if !begun {
            self.ctes[at].begun = true;
            self.spend(self.ctes.len() / 32)?;
            let hidden = (self.frames.split_off(sees.0), self.ctes.split_off(sees.1));
            let scope = self.query(&syntax.query, (at < sees.1).then_some(at))?;
            self.frames.extend(hidden.0);
            self.ctes.extend(hidden.1);
            self.ctes[at].scope = Some(scope);
        }
        let scope = self.ctes[at].scope;
        if scope.is_none() {
            self.note_mistake(|_| {
                unreadable(format!("the CTE {} starts by reading itself", syntax.alias.name))
            });
        }
        let mut fields = scope.map(|scope| self.out[scope].outputs.clone()).unwrap_or_default();
        self.rename(&mut fields, &syntax.alias);
        Ok((Source::Cte(scope, self.out.statement.range(syntax.alias.name.span).start), fields))
    }

    pub(super) fn rename(&mut self, fields: &mut [Field], alias: &TableAlias) {
        self.out
            .types
            .extend(alias.columns.iter().flat_map(|column| &column.data_type).map(ToString::to_string));
        for (field, column) in fields.iter_mut().zip(&alias.columns) {
            (field.name, field.guessed) = (Some(self.dialect.fold(&column.name)), false);
        }
    }

    fn body(&mut self, body: &'s SetExpr, cte: Option<usize>) -> Result<Frame> {
        let scope = match body {
            SetExpr::Select(select) => return self.select(select),
            SetExpr::SetOperation { .. } => return self.set_operation(body, cte),
            SetExpr::Query(query) => self.query(query, cte)?,
            SetExpr::Values(values) => self.values(values)?,
            _ => return Err(not_a_read("A statement that changes data")),
        };
        Ok(Frame::new(scope))
    }

    fn values(&mut self, values: &'s Values) -> Result<ScopeId> {
        let scope = self.add_scope(Scope::default());
        self.frames.push(Frame::new(scope));
        let mut outputs: Vec<Field> = Vec::new();
        for (at, cell) in values.rows.iter().flat_map(|row| row.content.iter().enumerate()) {
            if at == outputs.len() {
                let name = Some((self.dialect.columns.of_values)(at));
                outputs.push(Field { name, guessed: true, value: self.add(Kind::Combined, Vec::new()) });
            }
            let cell = self.expr(cell)?;
            self.out.exprs[outputs[at].value.0].operands.push(cell);
        }
        self.scope().outputs = outputs;
        self.frames.pop();
        Ok(scope)
    }

    fn set_operation(&mut self, mut body: &'s SetExpr, cte: Option<usize>) -> Result<Frame> {
        let mut later = Vec::new();
        while let SetExpr::SetOperation { left, op, set_quantifier, right } = body {
            later.push(((*op, *set_quantifier), right));
            body = left;
        }
        let first = self.body(body, None)?;
        let mut outputs = self.out[first.scope].outputs.clone();
        let scope = self.add_scope(Scope { branches: vec![(None, first.scope)], ..Scope::default() });
        self.frames.push(Frame::new(scope));
        outputs.iter_mut().for_each(|field| field.value = self.add(Kind::Combined, vec![field.value]));
        self.scope().outputs = outputs;
        self.frames.pop();
        if let Some(at) = cte {
            self.ctes[at].scope = Some(scope);
        }
        for (operator @ (op, quantifier), branch) in later.into_iter().rev() {
            let branch = descend(|| self.body(branch, None))?.scope;
            let others = self.out[branch].outputs.clone();
            self.out.scopes[scope.0].branches.push((Some(operator), branch));
            if matches!(
                quantifier,
                SetQuantifier::ByName | SetQuantifier::AllByName | SetQuantifier::DistinctByName
            ) {
                self.unite_by_name(scope, others)?;
                continue;
            }
            let columns: Vec<_> = self.out[scope].outputs.iter().map(|field| field.value).collect();
            if others.len() != columns.len() {
                let (left, right) = (columns.len(), others.len());
                self.note_mistake(|_| {
                    unreadable(format!("the sides of {op} have {left} and {right} columns"))
                });
            }
            for (column, other) in columns.iter().zip(others) {
                let column = &mut self.out.exprs[column.0];
                let gives_values = matches!(op, SetOperator::Union | SetOperator::Intersect);
                if gives_values { &mut column.operands } else { &mut column.controls }.push(other.value);
            }
        }
        let correlated = self.out[scope].branches.iter().any(|(_, branch)| self.out[*branch].correlated);
        self.out.scopes[scope.0].correlated = correlated;
        Ok(Frame { scope, ..first })
    }

    fn unite_by_name(&mut self, scope: ScopeId, others: Vec<Field>) -> Result<()> {
        self.spend(others.len() * (1 + self.out[scope].outputs.len() / 32))?;
        if self.out[scope].outputs.iter().chain(&others).any(|field| field.name.is_none() || field.guessed) {
            return Err(refused("BY NAME with a column that has no name", "Give each expression an alias."));
        }
        self.frames.push(Frame::new(scope));
        for other in others {
            match self.scope().outputs.iter().find(|field| field.name == other.name).map(|field| field.value)
            {
                Some(column) => self.out.exprs[column.0].operands.push(other.value),
                None => {
                    let value = self.add(Kind::Combined, vec![other.value]);
                    self.scope().outputs.push(Field { value, ..other });
                }
            }
        }
        self.frames.pop();
        Ok(())
    }
}
