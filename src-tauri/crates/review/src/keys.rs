//! Which rows go with which: what the tables' keys and a query's equalities prove, with no probe.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;

use tablekeep_sql::ast::{SetOperator, SetQuantifier};
use tablekeep_sql::{ExprId, Kind, RelationId, ScopeId, Test};

use crate::Review;
use crate::facts::Keys;

const MOST_STEPS: usize = 50_000;

/// All that has one value, once some values and rows of a scope are given.
pub(crate) struct Fixed<'r, 'a> {
    review: &'r Review<'a>,
    scope: ScopeId,
    keys: Keys,
    values: BTreeSet<ExprId>,
    /// The relations of which at most one row is left.
    pub relations: BTreeSet<RelationId>,
}

impl Fixed<'_, '_> {
    pub fn has(&self, value: ExprId) -> bool {
        let (query, value) = (self.review.query, self.review.plain(value));
        self.values.contains(&value)
            || match &query[value].kind {
                Kind::Column(relation, _) => query[*relation].scope != self.scope,
                Kind::Subquery(inner) => !query[*inner].correlated,
                _ if self.values.iter().any(|given| self.review.same(*given, value)) => true,
                Kind::Call(call) if call.windowed || call.aggregates => false,
                _ => query[value].operands.iter().chain(&query[value].controls).all(|part| self.has(*part)),
            }
    }

    /// A relation that may still have several rows.
    pub fn loose_relation(&self) -> Option<RelationId> {
        self.review.query[self.scope].relations.iter().copied().find(|own| !self.relations.contains(own))
    }

    fn add_row(&mut self, relation: RelationId) {
        self.relations.insert(relation);
        self.values.extend(self.review.query[relation].columns.iter().map(|field| field.value));
    }

    fn has_key_of(&self, relation: RelationId) -> bool {
        let review = self.review;
        if let Some(table) = review.table_of(relation) {
            let is_fixed =
                |name: &String| review.column_named(relation, name).is_some_and(|column| self.has(column));
            return table.keys(self.keys).any(|key| key.iter().all(is_fixed));
        }
        let columns = &review.query[relation].columns;
        columns.is_empty()
            || review
                .inner_scope(relation)
                .is_some_and(|inner| review.is_unique_on(inner, &self.inside(relation), self.keys))
    }

    /// The outputs of a subquery or a CTE that are fixed out here.
    pub fn inside(&self, relation: RelationId) -> Vec<ExprId> {
        let columns = self.review.query[relation].columns.iter().filter(|field| self.has(field.value));
        columns.flat_map(|field| &self.review.query[field.value].operands).copied().collect()
    }
}

/// A join by a table's key with rows of which one group may have several.
pub(crate) struct ParentLink {
    pub parent: RelationId,
    pub key: ExprId,
    pub child: RelationId,
    pub reference: ExprId,
}

impl<'a> Review<'a> {
    /// The relation with one row for each of a scope's rows.
    pub(crate) fn finest(&self, scope: ScopeId) -> Option<RelationId> {
        self.finest_among(scope, &self.query[scope].relations.iter().copied().collect())
    }

    /// The one of some relations whose row settles those of the others.
    pub(crate) fn finest_among(
        &self,
        scope: ScopeId,
        relations: &BTreeSet<RelationId>,
    ) -> Option<RelationId> {
        relations.iter().copied().find(|own| self.fix(scope, &[], [*own]).relations.is_superset(relations))
    }

    pub(crate) fn parent_links(&self, scope: ScopeId) -> Vec<ParentLink> {
        let grouped = self.fix(scope, self.groups(scope), []).relations;
        let link = |(key, reference)| {
            let ((parent, stored), (child, _)) = (self.direct(key)?, self.direct(reference)?);
            (stored.is_key() && !grouped.contains(&child)).then_some(ParentLink {
                parent,
                key,
                child,
                reference,
            })
        };
        self.links_both_ways(scope).into_iter().filter_map(link).collect()
    }

    pub(crate) fn fix(
        &self,
        scope: ScopeId,
        values: &[ExprId],
        rows: impl IntoIterator<Item = RelationId>,
    ) -> Fixed<'_, 'a> {
        self.fix_by(Keys::AlsoFound, scope, values, rows)
    }

    pub(crate) fn fix_by(
        &self,
        keys: Keys,
        scope: ScopeId,
        values: &[ExprId],
        rows: impl IntoIterator<Item = RelationId>,
    ) -> Fixed<'_, 'a> {
        let values = values.iter().map(|value| self.plain(*value)).collect();
        let mut fixed = Fixed { review: self, scope, keys, values, relations: BTreeSet::new() };
        rows.into_iter().for_each(|relation| fixed.add_row(relation));
        let equalities = self.equalities(scope);
        while self.steps.fetch_add(1, Ordering::Relaxed) < MOST_STEPS {
            let before = (fixed.values.len(), fixed.relations.len());
            for (from, to) in &equalities {
                if fixed.has(*from) {
                    fixed.values.insert(*to);
                }
            }
            for relation in &self.query[scope].relations {
                if !fixed.relations.contains(relation) && fixed.has_key_of(*relation) {
                    fixed.add_row(*relation);
                }
            }
            if before == (fixed.values.len(), fixed.relations.len()) {
                break;
            }
        }
        fixed
    }

    /// Each value with a column that it settles.
    fn equalities(&self, scope: ScopeId) -> Vec<(ExprId, ExprId)> {
        let required = self.requirements(scope);
        let mut found = Vec::new();
        for condition in self.conditions(scope) {
            let Some((test @ (Test::Equal | Test::In), &[left, right])) = self.test(condition) else {
                continue;
            };
            if test == Test::In && self.literal(right).is_none() {
                continue;
            }
            // An outer join's condition says nothing of the rows that it keeps anyway.
            let kept = |to: ExprId| {
                let mut joins = self.query[scope].joins.iter();
                let join = joins.find(|join| {
                    join.conditions.iter().any(|on| self.chain(*on, Test::And).contains(&condition))
                });
                join.zip(self.relation_of(to))
                    .is_some_and(|(join, relation)| !self.optional_side(join).contains(&relation))
            };
            for (from, to) in [(left, self.under_text_cast(right)), (right, self.under_text_cast(left))] {
                let is_constant = self.columns_in(from).is_empty();
                if self.relation_of(to).is_some()
                    && !(is_constant && !required.contains(&condition) && kept(to))
                {
                    found.push((from, self.plain(to)));
                }
            }
        }
        found
    }

    /// No two ids have the same text, so a key that is cast for a join is still a key.
    fn under_text_cast(&self, value: ExprId) -> ExprId {
        match (&self.query[value].kind, &self.query[value].operands[..]) {
            (Kind::Cast(to), &[inner]) if to == "text" || to == "varchar" => inner,
            _ => value,
        }
    }

    /// The side of an outer join that may have no row.
    pub(crate) fn optional_side<'j>(&self, join: &'j tablekeep_sql::Join) -> &'j [RelationId] {
        match join.kind {
            tablekeep_sql::JoinKind::Left => &join.right,
            tablekeep_sql::JoinKind::Right => &join.left,
            _ => &[],
        }
    }

    /// Whether no two rows of a scope's result share these outputs. With none, whether it has at most one row.
    pub(crate) fn is_unique_on(&self, scope: ScopeId, outputs: &[ExprId], keys: Keys) -> bool {
        let own = &self.query[scope];
        if own.limit.is_some_and(|rows| rows <= 1) {
            return true;
        }
        if own.select.is_none() {
            let keeps_repeats = |operator: &(SetOperator, SetQuantifier)| {
                matches!(operator.1, SetQuantifier::All | SetQuantifier::AllByName)
            };
            let last = own.branches.last().and_then(|(operator, _)| operator.as_ref());
            return last.is_some_and(|last| !keeps_repeats(last))
                && own.outputs.iter().all(|field| outputs.contains(&field.value));
        }
        let fixed = self.fix_by(keys, scope, outputs, []);
        let all_fixed = |keys: &[ExprId]| keys.iter().all(|key| fixed.has(*key));
        let numbers_rows = |output: &ExprId| {
            self.call(*output).is_some_and(|call| call.name == "row_number")
                && self.partition(*output).is_some_and(all_fixed)
        };
        own.distinct.as_deref().is_some_and(all_fixed)
            || outputs.iter().any(numbers_rows)
            || match self.is_grouped(scope) {
                true => self.groups(scope).len() == own.groups.len() && all_fixed(&own.groups),
                false => fixed.loose_relation().is_none(),
            }
    }
}
