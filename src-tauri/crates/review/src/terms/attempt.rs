//! Finding the figures of a query that may be meant as a term, and how far each agrees with its formula.

use std::collections::BTreeSet;

use tablekeep_domain::TableName;
use tablekeep_sql::ast::BinaryOperator::{Divide, Multiply};
use tablekeep_sql::{ExprId, Kind, ScopeId, Source};

use super::Term;
use super::form::Aggregate;
use super::implied::{Holds, holds};
use super::meaning::Meaning;
use crate::Review;
use crate::values::{SAME, closeness};

/// One of the query's figures beside one term.
pub(super) struct Attempt {
    pub figure: ExprId,
    /// Where it is computed.
    pub scope: ScopeId,
    /// The measure is the term's, whatever rows it takes.
    pub same_measure: bool,
    pub holds: Holds,
    /// The formula's conditions that are not shown to hold.
    pub lacking: Vec<ExprId>,
}

impl Attempt {
    /// Until a condition is found lacking, all hold.
    fn new(figure: ExprId, scope: ScopeId, same_measure: bool) -> Self {
        Self { figure, scope, same_measure, holds: Holds::Yes, lacking: Vec::new() }
    }

    pub fn is_proof(&self) -> bool {
        self.same_measure && self.holds == Holds::Yes
    }
}

pub(super) struct Comparison<'c> {
    pub term: &'c Term,
    pub formula: Review<'c>,
    pub query: &'c Review<'c>,
    /// An output bears the term's name.
    pub is_named: bool,
    pub attempts: Vec<Attempt>,
}

/// An output that counts active customers is called `active_customers`.
fn singular_too(name: &str) -> impl Iterator<Item = &str> {
    [name].into_iter().chain(name.strip_suffix('s'))
}

impl Review<'_> {
    /// The names of outputs, in any scope, that may be a term's.
    pub fn output_names(&self) -> BTreeSet<String> {
        let outputs = self.query.scopes().flat_map(|scope| &self.query[scope].outputs);
        outputs
            .filter(|field| !field.guessed && self.relation_of(self.origin(field.value)).is_none())
            .filter_map(|field| field.name.as_deref())
            .flat_map(singular_too)
            .map(str::to_owned)
            .collect()
    }

    /// The values that a query shows, sorts or filters its groups by, and the sides of their ratios.
    fn figures(&self, scope: ScopeId) -> Vec<ExprId> {
        let own = &self.query[scope];
        let compared = own
            .having
            .iter()
            .flat_map(|having| self.parts(*having))
            .filter_map(|part| self.comparison(part))
            .map(|(value, ..)| value);
        let shown = own.outputs.iter().map(|field| field.value).chain(own.order.iter().map(|key| key.value));
        let (mut figures, mut at): (Vec<_>, _) =
            (shown.chain(compared).map(|value| self.essence(value)).collect(), 0);
        while let Some(figure) = figures.get(at).map(|figure| &self.query[*figure]) {
            let is_made_of_figures = match &figure.kind {
                Kind::Operator(Divide | Multiply) | Kind::Combined => true,
                Kind::Call(call) => {
                    call.windowed
                        || call.aggregates
                            && figure.operands.iter().any(|inner| self.has_aggregate(self.origin(*inner)))
                }
                _ => false,
            };
            let inner: Vec<_> = figure
                .operands
                .iter()
                .map(|operand| self.essence(*operand))
                .filter(|inner| is_made_of_figures && !figures.contains(inner))
                .collect();
            figures.extend(inner);
            at += 1;
        }
        figures
    }
}

impl<'c> Comparison<'c> {
    pub fn new(term: &'c Term, formula: Review<'c>, query: &'c Review<'c>) -> Self {
        let is_spelling =
            |name| term.spellings.iter().any(|spelling| closeness(spelling, name) == Some(SAME));
        let bears_name = |name: &'c String| singular_too(name).any(is_spelling);
        let outputs = query.query.scopes().flat_map(|scope| &query.query[scope].outputs);
        let in_use = query.in_use();
        let named = outputs
            .filter(|field| field.name.as_ref().is_some_and(bears_name) && in_use.contains(&field.value))
            .map(|field| query.essence(field.value));
        let named: Vec<_> = named.filter(|value| query.relation_of(*value).is_none()).collect();
        let mut comparison = Self { term, formula, query, is_named: !named.is_empty(), attempts: Vec::new() };
        let figures = if named.is_empty() { query.figures(query.query.root) } else { named };
        comparison.attempts = match comparison.formula.meaning() {
            Meaning::Measure => {
                figures.iter().filter_map(|figure| comparison.measure_attempt(*figure)).collect()
            }
            Meaning::Condition => comparison.condition_attempts(&figures),
            Meaning::RowValue | Meaning::WholeQuery => {
                figures.iter().filter_map(|figure| comparison.value_attempt(*figure)).collect()
            }
        };
        comparison
    }

    pub fn counted_table(&self) -> Option<&'c TableName> {
        let formula = self.formula.query;
        match &formula[self.formula.counted(self.term)?].source {
            Source::Table(table) => Some(table),
            _ => None,
        }
    }

    pub fn columns(&self, values: &[ExprId]) -> BTreeSet<(&'c TableName, &'c str)> {
        values.iter().flat_map(|value| self.formula.stored_in(*value)).collect()
    }

    /// The tables whose values one of the query's aggregates takes.
    fn measured_by(&self, own: &Aggregate) -> Vec<&'c TableName> {
        let columns = self.query.query.source_columns(own.call, tablekeep_sql::Reach::Figures);
        let mut tables: Vec<_> = columns.into_iter().map(|(table, _)| table).collect();
        let counts_rows = tables.is_empty() && self.formula.meaning() == Meaning::Measure;
        tables.extend(self.counted_table().filter(|_| counts_rows));
        tables
    }

    /// How far the rows of one of the query's aggregates meet some of the formula's conditions.
    fn meets(&self, filters: &[ExprId], own: &Aggregate, attempt: &mut Attempt) {
        self.rows_meet(&self.measured_by(own), filters, own, attempt);
    }

    fn rows_meet(&self, measured: &[&TableName], filters: &[ExprId], own: &Aggregate, attempt: &mut Attempt) {
        let query = self.query;
        let met = [own.conditions.clone(), query.met_in(own.scope, measured)].concat();
        let tables: Vec<_> = query.query[own.scope]
            .relations
            .iter()
            .flat_map(|relation| query.tables_behind(*relation))
            .collect();
        for &filter in filters {
            // A condition on one reading of a table says nothing of another.
            let is_read_twice = self
                .columns(&[filter])
                .iter()
                .any(|(table, _)| tables.iter().filter(|own| *own == table).count() > 1);
            let found = holds(&self.formula, filter, filters, query, &met).max(if is_read_twice {
                Holds::CannotTell
            } else {
                Holds::Yes
            });
            attempt.holds = attempt.holds.max(found);
            if found != Holds::Yes && !attempt.lacking.contains(&filter) {
                attempt.lacking.push(filter);
            }
        }
    }

    fn measure_attempt(&self, figure: ExprId) -> Option<Attempt> {
        let (formula, query) = (&self.formula, self.query);
        let (theirs, ours) =
            (formula.form(formula.measure(), self.counted_table()), query.form(figure, None));
        let (first, filters) = (ours.aggregates.first()?, formula.term_filters());
        let mut attempt = Attempt::new(figure, query.query[figure].scope, theirs.text == ours.text);
        if !attempt.same_measure {
            let measured = formula.query.source_columns(formula.measure(), tablekeep_sql::Reach::Figures);
            let measured = if measured.is_empty() { self.columns(&[formula.measure()]) } else { measured };
            let name = |review: &Review, own: &Aggregate| review.call(own.call).map(|call| call.name.clone());
            let is_alike = |own: &Aggregate| {
                let columns: BTreeSet<_> = query.query[own.call]
                    .operands
                    .iter()
                    .flat_map(|operand| query.stored_in(*operand))
                    .collect();
                theirs.aggregates.iter().any(|other| name(formula, other) == name(query, own))
                    && !columns.is_disjoint(&measured)
            };
            let reads_its_table =
                query.stored_in(figure).iter().any(|(table, _)| formula.query.tables.contains(table))
                    || query.stored_in(figure).is_empty();
            self.meets(&filters, first, &mut attempt);
            return (self.is_named && reads_its_table || ours.aggregates.iter().any(is_alike))
                .then_some(attempt);
        }
        for (other, own) in theirs.aggregates.iter().zip(&ours.aggregates) {
            self.meets(&[filters.clone(), other.conditions.clone()].concat(), own, &mut attempt);
        }
        // A bare count of a table's rows is looking around.
        let is_bare_count = ours.text.starts_with("rows of")
            && first.conditions.is_empty()
            && query.met_in(first.scope, &[]).is_empty()
            && query.query[first.scope].groups.is_empty();
        (self.is_named || !is_bare_count || attempt.is_proof()).then_some(attempt)
    }

    fn condition_attempts(&self, figures: &[ExprId]) -> Vec<Attempt> {
        let (query, filters) = (self.query, self.formula.term_filters());
        let mut aggregates: Vec<_> =
            figures.iter().flat_map(|figure| query.form(*figure, None).aggregates).collect();
        let (root, is_list) = (query.query.root, aggregates.is_empty());
        aggregates.extend(query.query[root].outputs.first().filter(|_| is_list).map(|first| Aggregate {
            call: first.value,
            scope: root,
            conditions: Vec::new(),
        }));
        let columns = self.columns(&filters);
        let attempt = |own: &Aggregate| {
            let on_rows_of = |measured: &[&TableName]| {
                let mut attempt = Attempt::new(own.call, own.scope, true);
                self.rows_meet(measured, &filters, own, &mut attempt);
                attempt
            };
            let mut attempt = on_rows_of(&if is_list { Vec::new() } else { self.measured_by(own) });
            // A list keeps the rows that fail an outer join's condition, and may be meant to.
            let tables: Vec<_> = columns.iter().map(|(table, _)| *table).collect();
            if is_list && !attempt.is_proof() && on_rows_of(&tables).is_proof() {
                (attempt.holds, attempt.lacking) = (Holds::CannotTell, Vec::new());
            }
            let tested = query.tables_under(own.scope).is_empty().then(Vec::new).unwrap_or_else(|| {
                [own.conditions.clone(), query.met_in(own.scope, &[]), query.conditions(own.scope)].concat()
            });
            let filters_on_them =
                tested.iter().any(|condition| !query.stored_in(*condition).is_disjoint(&columns));
            let reads_its_table = query
                .tables_under(own.scope)
                .iter()
                .any(|table| columns.iter().any(|(own, _)| **own == table.name));
            (filters_on_them || self.is_named && reads_its_table).then_some(attempt)
        };
        aggregates.iter().filter_map(attempt).collect()
    }

    /// For a formula that is not compared part by part.
    fn value_attempt(&self, figure: ExprId) -> Option<Attempt> {
        let (formula, query) = (&self.formula, self.query);
        let own = self.columns(
            &formula.query[formula.query.root].outputs.iter().map(|field| field.value).collect::<Vec<_>>(),
        );
        let is_total = query.has_aggregate(figure)
            && query
                .parts(figure)
                .iter()
                .filter_map(|part| query.call(*part))
                .any(|call| !matches!(&*call.name, "min" | "max"));
        let wanted = formula.form(formula.measure(), None).text;
        let is_plain_value = formula.meaning() == Meaning::RowValue && formula.term_filters().is_empty();
        let is_same_query = formula.query.statement.query() == query.query.statement.query();
        let same_measure = is_same_query
            || is_plain_value
                && query.parts(figure).iter().any(|part| query.form(*part, None).text == wanted);
        let holds = if same_measure { Holds::Yes } else { Holds::CannotTell };
        let attempt = Attempt { holds, ..Attempt::new(figure, query.query[figure].scope, same_measure) };
        (same_measure || (self.is_named || is_total) && !query.stored_in(figure).is_disjoint(&own))
            .then_some(attempt)
    }
}
