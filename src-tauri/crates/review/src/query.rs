//! Questions about the resolved query that several rules ask.

use std::collections::BTreeSet;

use tablekeep_sql::ast;
use tablekeep_sql::{Call, ExprId, JoinKind, Kind, Literal, RelationId, ScopeId, Source, Test};

use crate::Review;

impl<'a> Review<'a> {
    /// The likeliest meaning of a name that has several.
    pub(crate) fn plain(&self, value: ExprId) -> ExprId {
        match self.query[value].kind {
            Kind::Either => self.plain(self.query[value].operands[0]),
            _ => value,
        }
    }

    pub(crate) fn relation_of(&self, value: ExprId) -> Option<RelationId> {
        match self.query[self.plain(value)].kind {
            Kind::Column(relation, _) => Some(relation),
            _ => None,
        }
    }

    pub(crate) fn inner_scope(&self, relation: RelationId) -> Option<ScopeId> {
        match self.query[relation].source {
            Source::Subquery(scope) | Source::Cte(Some(scope), _) => Some(scope),
            _ => None,
        }
    }

    /// The expression that computes a value, past the subqueries and CTEs that only hand it on.
    pub(crate) fn origin(&self, value: ExprId) -> ExprId {
        let value = self.plain(value);
        match (
            self.relation_of(value).and_then(|relation| self.inner_scope(relation)),
            &self.query[value].operands[..],
        ) {
            (Some(_), [filling]) => self.origin(*filling),
            _ => value,
        }
    }

    /// The relations that a column passes through on its way from its table, outermost first.
    pub(crate) fn route_of(&self, column: ExprId) -> Vec<RelationId> {
        let Some(relation) = self.relation_of(column) else { return Vec::new() };
        let fillings = self.inner_scope(relation).map(|_| &self.query[self.plain(column)].operands);
        let below = fillings.into_iter().flatten().flat_map(|filling| self.columns_in(*filling));
        [relation].into_iter().chain(below.flat_map(|inner| self.route_of(inner))).collect()
    }

    /// Whether an outer join may give a row in which the relation has none.
    pub(crate) fn may_be_absent(&self, relation: RelationId) -> bool {
        self.query[self.query[relation].scope].joins.iter().any(|join| {
            self.optional_side(join).contains(&relation)
                || join.kind == JoinKind::Full
                    && (join.left.contains(&relation) || join.right.contains(&relation))
        })
    }

    pub(crate) fn test(&self, value: ExprId) -> Option<(Test, &'a [ExprId])> {
        match self.query[value].kind {
            Kind::Test(test) => Some((test, &self.query[value].operands)),
            _ => None,
        }
    }

    pub(crate) fn call(&self, value: ExprId) -> Option<&'a Call> {
        match &self.query[value].kind {
            Kind::Call(call) => Some(call),
            _ => None,
        }
    }

    /// A literal, also under a cast.
    pub(crate) fn literal(&self, value: ExprId) -> Option<&'a Literal> {
        match &self.query[value].kind {
            Kind::Literal(literal) => Some(literal),
            Kind::Cast(_) => self.literal(self.query[value].operands[0]),
            _ => None,
        }
    }

    pub(crate) fn literal_text(&self, value: ExprId) -> Option<&'a str> {
        match self.literal(value)? {
            Literal::Text(text) | Literal::Number(text) => Some(text),
            Literal::Boolean(_) | Literal::Null => None,
        }
    }

    /// A comparison of something with a literal, turned so that the literal is on the right.
    pub(crate) fn comparison(&self, value: ExprId) -> Option<(ExprId, Test, ExprId)> {
        let (test, &[left, right]) = self.test(value)? else { return None };
        let turned = mirrored(test)?;
        match (self.literal(left), self.literal(right)) {
            (None, Some(_)) => Some((self.plain(left), test, right)),
            (Some(_), None) => Some((self.plain(right), turned, left)),
            _ => None,
        }
    }

    /// The operands of a chain of ANDs or of ORs.
    pub(crate) fn chain(&self, value: ExprId, link: Test) -> Vec<ExprId> {
        match self.test(value) {
            Some((test, operands)) if test == link => {
                operands.iter().flat_map(|side| self.chain(*side, link)).collect()
            }
            _ => vec![value],
        }
    }

    /// The conditions of WHERE that must all hold.
    pub(crate) fn filters(&self, scope: ScopeId) -> Vec<ExprId> {
        self.query[scope].filter.iter().flat_map(|filter| self.query.conjuncts(*filter)).collect()
    }

    fn joined_on(&self, scope: ScopeId, counts: impl Fn(JoinKind) -> bool) -> Vec<ExprId> {
        let joins = self.query[scope].joins.iter().filter(|join| counts(join.kind));
        joins.flat_map(|join| &join.conditions).flat_map(|on| self.query.conjuncts(*on)).collect()
    }

    /// Those of WHERE and of every join.
    pub(crate) fn conditions(&self, scope: ScopeId) -> Vec<ExprId> {
        [self.joined_on(scope, |_| true), self.filters(scope)].concat()
    }

    /// Those that every row of the scope meets, so not an outer join's.
    pub(crate) fn requirements(&self, scope: ScopeId) -> Vec<ExprId> {
        [self.joined_on(scope, |kind| matches!(kind, JoinKind::Inner | JoinKind::Cross)), self.filters(scope)]
            .concat()
    }

    /// The equalities between columns of two of a scope's relations.
    pub(crate) fn links(&self, scope: ScopeId) -> Vec<(ExprId, ExprId)> {
        let link = |condition| {
            let (Test::Equal, &[left, right]) = self.test(condition)? else { return None };
            let relations = [self.relation_of(left)?, self.relation_of(right)?];
            let is_link =
                relations[0] != relations[1] && relations.iter().all(|own| self.query[*own].scope == scope);
            is_link.then(|| (self.plain(left), self.plain(right)))
        };
        self.conditions(scope).into_iter().filter_map(link).collect()
    }

    pub(crate) fn links_both_ways(&self, scope: ScopeId) -> Vec<(ExprId, ExprId)> {
        self.links(scope).into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).collect()
    }

    /// The value that a condition keeps away from some literals, and those literals.
    pub(crate) fn exclusion(&self, condition: ExprId) -> Option<(ExprId, Vec<ExprId>)> {
        match self.test(condition)? {
            (Test::NotEqual, _) => {
                self.comparison(condition).map(|(value, _, literal)| (value, vec![literal]))
            }
            (Test::Not, &[inner]) => match self.test(inner)? {
                (Test::In | Test::Equal | Test::Like, [value, list @ ..]) => {
                    list.iter().all(|item| self.literal(*item).is_some()).then(|| (*value, list.to_vec()))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// How a `LIKE` test is written.
    pub(crate) fn like_operator(&self, test: ExprId) -> &'static str {
        let mut users =
            self.query.exprs().filter(|user| *user == test || self.query[*user].operands == [test]);
        if users.any(|user| matches!(self.query[user].syntax, Some(ast::Expr::ILike { .. }))) {
            "ILIKE"
        } else {
            "LIKE"
        }
    }

    /// A value before `lower` or `upper`.
    pub(crate) fn in_own_case(&self, value: ExprId) -> ExprId {
        match (self.call(value), &self.query[value].operands[..]) {
            (Some(call), &[text]) if matches!(&*call.name, "lower" | "upper") => self.plain(text),
            _ => self.plain(value),
        }
    }

    /// What a scope shows, sorts by or chooses its groups by.
    pub(crate) fn presented(&self, scope: ScopeId) -> Vec<ExprId> {
        let own = &self.query[scope];
        let outputs = own.outputs.iter().map(|field| field.value);
        outputs.chain(own.having).chain(own.qualify).chain(own.order.iter().map(|key| key.value)).collect()
    }

    /// An expression and those within it, down to its columns and subqueries.
    pub(crate) fn parts(&self, value: ExprId) -> Vec<ExprId> {
        let (mut parts, mut seen, mut at) = (vec![self.plain(value)], BTreeSet::new(), 0);
        while let Some(part) = parts.get(at).map(|part| &self.query[*part]) {
            if !matches!(part.kind, Kind::Column(..) | Kind::Subquery(_)) {
                let inner = part.operands.iter().chain(&part.controls).map(|inner| self.plain(*inner));
                parts.extend(inner.filter(|inner| seen.insert(*inner)));
            }
            at += 1;
        }
        parts
    }

    pub(crate) fn columns_in(&self, value: ExprId) -> Vec<ExprId> {
        self.parts(value).into_iter().filter(|part| self.relation_of(*part).is_some()).collect()
    }

    /// The scope's relations that an expression reads. A correlated subquery may read any.
    pub(crate) fn relations_in(&self, scope: ScopeId, value: ExprId) -> BTreeSet<RelationId> {
        let parts = self.parts(value);
        let own = self.query[scope].relations.iter().copied();
        if parts.iter().any(
            |part| matches!(self.query[*part].kind, Kind::Subquery(inner) if self.query[inner].correlated),
        ) {
            return own.collect();
        }
        own.filter(|relation| parts.iter().any(|part| self.relation_of(*part) == Some(*relation))).collect()
    }

    pub(crate) fn has_aggregate(&self, value: ExprId) -> bool {
        self.parts(value).iter().any(|part| self.call(*part).is_some_and(|call| call.aggregates))
    }

    pub(crate) fn is_count(&self, value: ExprId) -> bool {
        self.call(value).is_some_and(|call| call.aggregates && call.name == "count")
    }

    /// A sum or an average, which equal values and repeated rows both change.
    pub(crate) fn adds_up(&self, value: ExprId) -> bool {
        self.call(value).is_some_and(|call| matches!(&*call.name, "sum" | "total" | "avg"))
    }

    pub(crate) fn is_grouped(&self, scope: ScopeId) -> bool {
        !self.query[scope].groups.is_empty() || !self.query[scope].aggregates.is_empty()
    }

    /// A SELECT with one output row for each row that passes its filter.
    pub(crate) fn keeps_rows(&self, scope: ScopeId) -> bool {
        let own = &self.query[scope];
        let drops_rows = own.distinct.is_some() || own.qualify.is_some() || own.limit.is_some();
        own.select.is_some() && !self.is_grouped(scope) && !drops_rows
    }

    /// The SELECTs that can run alone, and so can be probed.
    pub(crate) fn selects(&self) -> Vec<ScopeId> {
        let runs_alone =
            |scope: &ScopeId| !self.query[*scope].correlated && !self.query[*scope].relations.is_empty();
        self.query.scopes().filter(runs_alone).collect()
    }

    /// The keys of GROUP BY, or none where ROLLUP and its kin also give a grand total.
    pub(crate) fn groups(&self, scope: ScopeId) -> &'a [ExprId] {
        use ast::Expr::{Cube, GroupingSets, Rollup};
        let own = &self.query[scope];
        let modified = matches!(own.select.map(|select| &select.group_by), Some(ast::GroupByExpr::Expressions(_, with)) if !with.is_empty());
        let has_sets = own
            .groups
            .iter()
            .any(|key| matches!(self.query[*key].syntax, Some(Rollup(_) | Cube(_) | GroupingSets(_))));
        if modified || has_sets { &[] } else { &own.groups }
    }

    /// The keys of a window function's PARTITION BY.
    pub(crate) fn partition(&self, value: ExprId) -> Option<&'a [ExprId]> {
        self.query.partition(value)
    }

    /// Whether two expressions are written alike.
    pub(crate) fn same(&self, one: ExprId, other: ExprId) -> bool {
        let (one, other) = (self.plain(one), self.plain(other));
        let (a, b) = (&self.query[one], &self.query[other]);
        let all_same = |a: &[ExprId], b: &[ExprId]| {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.same(*a, *b))
        };
        one == other
            || match &a.kind {
                Kind::Column(..) | Kind::Combined => false,
                Kind::Other | Kind::Subquery(_) | Kind::Test(Test::Other) => {
                    a.syntax.is_some() && a.syntax == b.syntax
                }
                kind => {
                    *kind == b.kind
                        && all_same(&a.operands, &b.operands)
                        && all_same(&a.controls, &b.controls)
                }
            }
    }
}

/// The comparison that holds when its sides change places.
pub(crate) fn mirrored(test: Test) -> Option<Test> {
    Some(match test {
        Test::Equal | Test::NotEqual => test,
        Test::Less => Test::Greater,
        Test::AtMost => Test::AtLeast,
        Test::Greater => Test::Less,
        Test::AtLeast => Test::AtMost,
        _ => return None,
    })
}
