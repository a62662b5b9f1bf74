//! One SELECT: its clauses, and the names of its outputs.

use std::collections::HashSet;

use sqlparser::ast::{
    self, AccessExpr, Distinct, GroupByExpr, NamedWindowExpr, Select, SelectFlavor, SelectItem,
    SelectItemQualifiedWildcardKind,
};
use tablekeep_domain::Result;

use super::expr::field_name;
use super::{Frame, Resolver, parts};
use crate::refusal::{refused, unsupported};
use crate::{ExprId, Field, Kind, Literal, Scope, StandIn, Test, Unaliased, has};

impl<'s> Resolver<'s, '_> {
    pub(super) fn select(&mut self, select: &'s Select) -> Result<Frame> {
        self.selects.insert(select.select_token.0.span.start);
        let foreign = [
            select.into.is_some() || select.top.is_some() || select.exclude.is_some(),
            select.prewhere.is_some() || select.value_table_mode.is_some(),
            select.qualify.is_some() && !self.dialect.extensions.qualify,
            !(select.lateral_views.is_empty() && select.connect_by.is_empty() && select.sort_by.is_empty()),
            !(select.cluster_by.is_empty() && select.distribute_by.is_empty()),
            select.flavor != SelectFlavor::Standard && !self.dialect.extensions.from_first,
            select.flavor == SelectFlavor::FromFirstNoSelect,
        ];
        if foreign.contains(&true) {
            let remedy = "Use LIMIT to take the first rows, and a subquery to filter on a window function.";
            return Err(refused("A clause of another database, such as TOP or QUALIFY,", remedy));
        }
        if select.select_modifiers.as_ref().is_some_and(|modifiers| modifiers.high_priority) {
            return Err(refused("HIGH_PRIORITY", "Remove it."));
        }
        let scope = self.add_scope(Scope { select: Some(select), ..Scope::default() });
        self.frames.push(Frame::new(scope));
        let mut star = Vec::new();
        for tables in &select.from {
            star.extend(self.joined(tables)?);
        }
        for item in &select.projection {
            let fields = self.item(item, &star)?;
            self.spend(fields.len())?;
            self.scope().outputs.extend(fields);
        }
        self.frame().is_listed = true;
        self.scope().distinct = match &select.distinct {
            Some(Distinct::On(keys)) => {
                Some(keys.iter().map(|key| self.output_or_expr(key, true)).collect::<Result<_>>()?)
            }
            Some(Distinct::Distinct) => Some(self.scope().outputs.iter().map(|field| field.value).collect()),
            Some(Distinct::All) | None => None,
        };
        self.scope().filter = self.optional(select.selection.as_ref())?;
        self.scope().groups = match &select.group_by {
            GroupByExpr::Expressions(keys, _) => {
                keys.iter().map(|key| self.output_or_expr(key, false)).collect::<Result<_>>()?
            }
            GroupByExpr::All(_) => self.unaggregated_outputs()?,
        };
        self.scope().having = self.optional(select.having.as_ref())?;
        if let Some(condition) = self.optional(select.qualify.as_ref())? {
            let firsts = self.out.conjuncts(condition).into_iter().find_map(|test| self.first_of_each(test));
            let scope = self.scope();
            (scope.qualify, scope.distinct) = (Some(condition), firsts.or(scope.distinct.take()));
        }
        for window in &select.named_window {
            if let NamedWindowExpr::WindowSpec(window) = &window.1 {
                self.window(window)?;
            }
        }
        Ok(self.frames.pop().expect("it was pushed above"))
    }

    /// The keys of `GROUP BY ALL`: the outputs that read a column, with no aggregate or window.
    fn unaggregated_outputs(&mut self) -> Result<Vec<ExprId>> {
        let mut keys = Vec::new();
        for output in self.scope().outputs.clone() {
            let (mut due, mut seen) = (vec![output.value], HashSet::new());
            let (mut reads_column, mut aggregates) = (false, false);
            while let Some(part) = due.pop().map(|part| &self.out[part]) {
                match &part.kind {
                    Kind::Column(..) => reads_column = true,
                    Kind::Subquery(inner) => reads_column |= self.out[*inner].correlated,
                    Kind::Call(call) if call.aggregates || call.windowed => aggregates = true,
                    _ => due.extend(
                        part.operands.iter().chain(&part.controls).filter(|part| seen.insert(**part)),
                    ),
                }
            }
            self.spend(seen.len() / 8)?;
            keys.extend((reads_column && !aggregates).then_some(output.value));
        }
        Ok(keys)
    }

    /// The keys of `row_number() OVER (PARTITION BY keys …) = 1`.
    fn first_of_each(&self, test: ExprId) -> Option<Vec<ExprId>> {
        let (Kind::Test(Test::Equal | Test::AtMost), &[number, one]) =
            (&self.out[test].kind, &self.out[test].operands[..])
        else {
            return None;
        };
        let is_first = matches!(&self.out[number].kind, Kind::Call(call) if call.name == "row_number")
            && self.out[one].kind == Kind::Literal(Literal::Number("1".into()));
        self.out.partition(number).filter(|_| is_first).map(<[_]>::to_vec)
    }

    /// A key of GROUP BY or ORDER BY, which may be an output's number. ORDER BY takes an output's name first too.
    pub(super) fn output_or_expr(&mut self, key: &'s ast::Expr, names_first: bool) -> Result<ExprId> {
        if let ast::Expr::Identifier(name) = key {
            let name = Some(self.dialect.fold(name));
            let output = self.scope().outputs.iter().find(|field| field.name == name && !field.guessed);
            if let Some(value) = output.map(|field| field.value).filter(|_| names_first) {
                self.seen.insert(key);
                return Ok(value);
            }
        }
        let value = self.expr(key)?;
        let Kind::Literal(Literal::Number(place)) = &self.out[value].kind else { return Ok(value) };
        let place = place.parse::<usize>().ok().and_then(|place| place.checked_sub(1));
        Ok(place.and_then(|place| self.scope().outputs.get(place)).map_or(value, |field| field.value))
    }

    fn item(&mut self, item: &'s SelectItem, star: &[Field]) -> Result<Vec<Field>> {
        match item {
            SelectItem::UnnamedExpr(whole @ ast::Expr::CompoundFieldAccess { root, access_chain })
                if let [AccessExpr::Dot(star @ ast::Expr::Identifier(name))] = &access_chain[..]
                    && name.quote_style.is_none()
                    && name.value == StandIn::ALL_FIELDS =>
            {
                self.seen.extend([whole, star].map(std::ptr::from_ref));
                self.fields_of(root)
            }
            SelectItem::UnnamedExpr(expr) => {
                let name = self.name_of(expr);
                let guessed = !matches!(expr, ast::Expr::Identifier(_) | ast::Expr::CompoundIdentifier(_))
                    || name.as_ref().is_some_and(|name| has(self.dialect.columns.row_ids, name));
                Ok(vec![Field { name, guessed, value: self.expr(expr)? }])
            }
            SelectItem::ExprWithAlias { alias, .. }
                if !self.dialect.names.single_quoted_aliases && alias.quote_style == Some('\'') =>
            {
                Err(refused("A name in single quotes", "Put an alias in double quotes, and cast with ::."))
            }
            SelectItem::ExprWithAlias { expr, alias } => Ok(vec![Field {
                name: Some(self.dialect.fold(alias)),
                guessed: false,
                value: self.expr(expr)?,
            }]),
            SelectItem::Wildcard(options) => {
                for relation in self.frame().relations.clone() {
                    self.out.relations[relation.0].read_whole = true;
                }
                self.star(star.to_vec(), options)
            }
            SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(name), options) => {
                self.qualified_star(&parts(name)?, options)
            }
            _ => Err(unsupported(item)),
        }
    }

    /// The name of a column that has no alias.
    fn name_of(&self, expr: &ast::Expr) -> Option<String> {
        use ast::Expr::*;
        let fold = |name| self.dialect.fold(name);
        match expr {
            Identifier(name) => Some(fold(name)),
            CompoundIdentifier(path) => path.last().map(fold),
            Nested(inner) | Collate { expr: inner, .. } => self.name_of(inner),
            _ if self.dialect.columns.unaliased != Unaliased::ByFunction => None,
            Cast { expr: inner, .. } => self.name_of(inner),
            Function(function) => function.name.0.last()?.as_ident().map(fold),
            Extract { .. } => Some("extract".to_owned()),
            Substring { shorthand, .. } => Some(if *shorthand { "substr" } else { "substring" }.to_owned()),
            Case { else_result, .. } => self.name_of(else_result.as_ref()?),
            CompoundFieldAccess { root, access_chain } => {
                access_chain.iter().rev().find_map(field_name).map(fold).or_else(|| self.name_of(root))
            }
            Subquery(query) => match query.body.as_select()?.projection.first()? {
                SelectItem::UnnamedExpr(inner) => self.name_of(inner),
                SelectItem::ExprWithAlias { alias, .. } => Some(fold(alias)),
                _ => None,
            },
            _ => None,
        }
    }
}
