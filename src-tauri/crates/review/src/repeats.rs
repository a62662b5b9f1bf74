//! Whether joins may repeat the rows behind some values, and how a probe tells those rows apart.

use std::collections::BTreeSet;

use tablekeep_sql::{ExprId, Kind, RelationId, ScopeId, Source};

use crate::Review;
use crate::facts::Keys;
use crate::probe::where_all;

/// A relation whose rows may be repeated, and the one that repeats them.
pub(crate) struct Repeat {
    pub measured: RelationId,
    pub by: RelationId,
}

/// The rows of a scope, with expressions that tell one row of the measured relations from another.
pub(crate) struct Identified {
    pub tables: String,
    pub identity: Vec<String>,
}

impl Review<'_> {
    /// The columns whose values an aggregate takes, as against those that only choose among them.
    pub(crate) fn measured_columns(&self, value: ExprId) -> Vec<ExprId> {
        let expr = &self.query[self.plain(value)];
        match expr.kind {
            Kind::Column(..) | Kind::Subquery(_) => vec![self.plain(value)],
            Kind::Test(_) => Vec::new(),
            _ => expr.operands.iter().flat_map(|operand| self.measured_columns(*operand)).collect(),
        }
    }

    pub(crate) fn relations_of(&self, scope: ScopeId, values: &[ExprId]) -> BTreeSet<RelationId> {
        values.iter().flat_map(|value| self.relations_in(scope, *value)).collect()
    }

    /// For a subquery or a CTE that only hands rows on: its scope, and what the values take from it.
    fn handed_on(&self, relation: RelationId, values: &[ExprId]) -> Option<(ScopeId, Vec<ExprId>)> {
        let inner = self
            .inner_scope(relation)
            .filter(|inner| self.keeps_rows(*inner) && !self.query[*inner].correlated)?;
        let columns = values.iter().flat_map(|value| self.columns_in(*value));
        let own = columns.filter(|column| self.relation_of(*column) == Some(relation));
        let taken: Vec<_> = own
            .flat_map(|column| &self.query[column].operands)
            .flat_map(|value| self.measured_columns(*value))
            .collect();
        (!self.relations_of(inner, &taken).is_empty()).then_some((inner, taken))
    }

    /// Whether the keys leave room for a row behind these values to come twice within one group.
    pub(crate) fn may_repeat(&self, scope: ScopeId, values: &[ExprId], groups: &[ExprId]) -> Option<Repeat> {
        let measured = self.relations_of(scope, values);
        let first = *measured.first()?;
        if let Some(by) =
            self.fix_by(Keys::Declared, scope, groups, measured.iter().copied()).loose_relation()
        {
            return Some(Repeat { measured: first, by });
        }
        let within_group = self.fix_by(Keys::Declared, scope, groups, []);
        measured.iter().find_map(|relation| {
            let (inner, taken) = self.handed_on(*relation, values)?;
            self.may_repeat(inner, &taken, &within_group.inside(*relation))
        })
    }

    pub(crate) fn identify(&self, scope: ScopeId, values: &[ExprId]) -> Option<Identified> {
        let (mut replaced, mut identity) = (Vec::new(), Vec::new());
        for relation in self.relations_of(scope, values) {
            let own = &self.query[relation];
            let place = self.query[scope].relations.iter().position(|other| *other == relation)?;
            let alias = self.alias(relation).unwrap_or_else(|| format!("tablekeep_rows_{place}"));
            if let Some(key) = self.primary_key(relation, Keys::Declared) {
                identity.extend(self.all_sql(&key));
            } else if let Some((inner, taken)) = self.handed_on(relation, values) {
                let below = self.identify(inner, &taken)?;
                let mut names = BTreeSet::new();
                let outputs = own.columns.iter().filter_map(|field| {
                    let name = field.name.as_ref().filter(|name| names.insert(*name))?;
                    Some(format!(
                        "{} AS {}",
                        self.sql(*self.query[field.value].operands.first()?),
                        self.spell(name)
                    ))
                });
                let mut outputs: Vec<_> = outputs.collect();
                for (at, part) in below.identity.iter().enumerate() {
                    outputs.push(format!("{part} AS tablekeep_id_{at}"));
                    identity.push(format!("{alias}.tablekeep_id_{at}"));
                }
                let with = self.with_clause(inner, Some(scope));
                let filter = where_all(&self.all_sql(self.query[inner].filter.as_slice()));
                replaced.push((
                    relation,
                    format!("({with}SELECT {} FROM {}{filter}) AS {alias}", outputs.join(", "), below.tables),
                ));
            } else if own.source == Source::Computed
                || self.inner_scope(relation).is_some_and(|inner| self.query[inner].correlated)
            {
                // Its rows are made anew for each row before it.
                return None;
            } else {
                replaced.push((
                    relation,
                    format!(
                        "(SELECT *, row_number() OVER () AS tablekeep_row FROM {}) AS {alias}",
                        own.syntax
                    ),
                ));
                identity.push(format!("{alias}.tablekeep_row"));
            }
        }
        Some(Identified { tables: self.tables_with(scope, &replaced), identity })
    }
}
