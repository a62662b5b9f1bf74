//! What a formula measures, and of which rows.

use std::collections::BTreeSet;

use tablekeep_domain::TableName;
use tablekeep_sql::{ExprId, JoinKind, RelationId, Resolved};

use super::Term;
use crate::rules::rows_that_do_not_count::choice_of_rows;
use crate::{Review, TableFacts};

/// What a formula stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    /// A figure of many rows, as `sum(amount) WHERE paid`.
    Measure,
    /// Which rows count, as `status = 'active'`.
    Condition,
    /// A value for each row, as `price * quantity`.
    RowValue,
    /// A query with groups, several outputs or subqueries in FROM, which fits into no other.
    WholeQuery,
}

/// These take the query to be a formula's.
impl<'a> Review<'a> {
    pub(super) fn on_cards(formula: &'a Resolved<'a>, tables: &'a [TableFacts]) -> Self {
        Self { tables, ..Self::bare(formula) }
    }

    pub(super) fn measure(&self) -> ExprId {
        self.query[self.query.root].outputs[0].value
    }

    pub(super) fn meaning(&self) -> Meaning {
        let root = &self.query[self.query.root];
        let is_simple = root.select.is_some()
            && root.outputs.len() == 1
            && root.ctes.is_empty()
            && root.groups.is_empty()
            && root.having.is_none()
            && root.limit.is_none()
            && root.distinct.is_none()
            && root.joins.iter().all(|join| join.kind == JoinKind::Inner)
            && root
                .relations
                .iter()
                .all(|relation| matches!(self.query[*relation].source, tablekeep_sql::Source::Table(_)))
            && self.query.tables.len() >= root.relations.len()
            && self.query.statement.prints_faithfully;
        match is_simple {
            false => Meaning::WholeQuery,
            true if !root.aggregates.is_empty() => Meaning::Measure,
            true if self.test(self.measure()).is_some()
                || self.literal(self.measure()).is_some() && root.filter.is_some() =>
            {
                Meaning::Condition
            }
            true => Meaning::RowValue,
        }
    }

    /// What a row must meet to count.
    pub(super) fn term_filters(&self) -> Vec<ExprId> {
        let own = self.test(self.measure()).filter(|_| self.meaning() == Meaning::Condition);
        let own = own.map(|_| self.chain(self.measure(), tablekeep_sql::Test::And)).unwrap_or_default();
        [own, self.requirements(self.query.root)].concat()
    }

    /// The forms of its conditions, which nobody need ask whether they are meant.
    pub(super) fn approved(&self) -> Vec<String> {
        let own = self.form(self.measure(), None).aggregates.into_iter().flat_map(|own| own.conditions);
        own.chain(self.term_filters()).flat_map(|condition| self.conjunct_forms(condition)).collect()
    }

    /// A total's definition also says which rows of its tables count, deleted ones included.
    pub(super) fn rows_decided(&self) -> Vec<String> {
        let measures = matches!(self.meaning(), Meaning::Measure | Meaning::WholeQuery);
        self.query.tables.iter().filter(|_| measures).map(choice_of_rows).collect()
    }

    /// The linked tables that it names.
    pub(super) fn relations_named(&self) -> BTreeSet<RelationId> {
        let columns = [vec![self.measure()], self.term_filters()]
            .concat()
            .into_iter()
            .flat_map(|value| self.columns_in(value));
        let relations = columns.filter_map(|column| self.relation_of(column));
        relations.filter(|own| self.query[*own].scope == self.query.root).collect()
    }

    /// The relation whose rows `count(*)` means: the finest of a join, or else the first that it reads or is linked to.
    pub(super) fn counted(&self, term: &Term) -> Option<RelationId> {
        let (root, used) = (&self.query[self.query.root], self.relations_named());
        let finest = self.finest_among(self.query.root, &used);
        let is_linked = |table: &TableName, own: &&RelationId| matches!(&self.query[**own].source, tablekeep_sql::Source::Table(name) if name.table == table.table);
        let linked = term
            .tables
            .iter()
            .filter_map(|table| root.relations.iter().find(|own| is_linked(table, own)))
            .copied();
        finest
            .or_else(|| linked.clone().find(|own| used.is_empty() || used.contains(own)))
            .or(root.relations.first().copied())
    }
}
