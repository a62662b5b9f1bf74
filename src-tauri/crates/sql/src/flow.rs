//! Where values come from. Masking and the lineage of views both ask this.

use std::collections::BTreeSet;

use tablekeep_domain::TableName;

use crate::{Call, ExprId, Field, Kind, Resolved, Source, has};

const COUNTS: &str = "count count_star count_if countif approx_count_distinct approx_distinct";
/// Functions whose result is a figure about many values, not one of them.
const SUMMARIES: &str = "sum total avg stddev std stddev_pop stddev_samp variance var_pop var_samp corr covar_pop \
    covar_samp regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy bm25";

/// A path that ends in `.*` takes the values of all keys without the keys, so it counts as naming this one.
const WORST_KEY: &str = "password";

/// How far a value is followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// As far as in a query's result.
    Values,
    /// Also into sums and averages, which may be of one row.
    Figures,
}

/// A place where values enter a query.
#[derive(Clone, Copy, Debug)]
pub enum Origin<'a> {
    Column(&'a TableName, &'a str),
    /// A word that may be a column of a table that is not known.
    UnknownColumn(&'a TableName, &'a str),
    JsonKey(&'a str),
    /// A function that is not built in may return anything.
    Function(&'a Call),
}

/// Which parts of a query carry the values of some origins.
pub struct Carried<'r, 's> {
    query: &'r Resolved<'s>,
    carries: Vec<bool>,
}

impl<'s> Resolved<'s> {
    /// The operands whose values show in this one's.
    fn inflow(&self, value: ExprId, reach: Reach) -> &[ExprId] {
        match &self[value].kind {
            Kind::Test(_) => &[],
            Kind::Call(call)
                if has(COUNTS, &call.name) || reach == Reach::Values && has(SUMMARIES, &call.name) =>
            {
                &[]
            }
            _ => &self[value].operands,
        }
    }

    fn own_origins(&self, value: ExprId) -> Vec<Origin<'_>> {
        match &self[value].kind {
            Kind::Column(relation, name) => match &self[*relation].source {
                Source::Table(table) => vec![Origin::Column(table, name)],
                Source::Unknown(table) => vec![Origin::UnknownColumn(table, name)],
                Source::Subquery(_) | Source::Cte(..) | Source::Computed => Vec::new(),
            },
            // A key, or a path such as `$.user.email` or `{user,email}`.
            Kind::JsonField(paths) => {
                (paths.iter().flat_map(|path| path.split(['$', '.', ',', '{', '}', '[', ']', '"'])))
                    .filter(|key| !key.is_empty())
                    .chain(paths.iter().any(|path| path.ends_with(".*")).then_some(WORST_KEY))
                    .map(Origin::JsonKey)
                    .collect()
            }
            Kind::Call(call) if !call.built_in => vec![Origin::Function(call)],
            _ => Vec::new(),
        }
    }

    /// The stored columns whose values show in this one.
    pub fn source_columns(&self, value: ExprId, reach: Reach) -> BTreeSet<(&TableName, &str)> {
        let (mut seen, mut due, mut found) = (BTreeSet::from([value]), vec![value], BTreeSet::new());
        while let Some(value) = due.pop() {
            if let [Origin::Column(table, name)] = self.own_origins(value)[..] {
                found.insert((table, name));
            }
            due.extend(self.inflow(value, reach).iter().filter(|operand| seen.insert(**operand)));
        }
        found
    }

    pub fn follow(&self, reach: Reach, is_followed: impl Fn(Origin) -> bool) -> Carried<'_, 's> {
        let starts = self.exprs().filter(|value| self.own_origins(*value).into_iter().any(&is_followed));
        self.follow_from(starts.collect(), reach, |_, _| true)
    }

    /// `passes` tells whether the values get from an operand into the expression that uses it.
    pub fn follow_from(
        &self,
        mut due: Vec<ExprId>,
        reach: Reach,
        passes: impl Fn(ExprId, ExprId) -> bool,
    ) -> Carried<'_, 's> {
        let mut carries = vec![false; self.exprs.len()];
        due.iter().for_each(|start| carries[start.0] = true);
        let mut outflow = vec![Vec::new(); carries.len()];
        for value in self.exprs() {
            self.inflow(value, reach).iter().for_each(|operand| outflow[operand.0].push(value));
        }
        while let Some(value) = due.pop() {
            let users = outflow[value.0].iter().filter(|user| passes(value, **user));
            due.extend(users.filter(|user| !std::mem::replace(&mut carries[user.0], true)));
        }
        Carried { query: self, carries }
    }
}

impl Carried<'_, '_> {
    /// The result's outputs, where it has so many columns. Those beyond the predicted are a struct's fields, if just
    /// one output can be spread into them.
    fn outputs_for(&self, columns: usize) -> Vec<Field> {
        let mut outputs = self.query[self.query.root].outputs.clone();
        let may_spread = |at: &usize| {
            let value = outputs[*at].value;
            self.query[value].scope == self.query.root && self.query.spreads.contains(&value)
        };
        if let [at] = (0..outputs.len()).filter(may_spread).collect::<Vec<_>>()[..] {
            let field = Field { guessed: true, ..outputs[at].clone() };
            outputs.splice(at..=at, vec![field; 1 + columns.saturating_sub(outputs.len())]);
        }
        outputs
    }

    pub fn by(&self, value: ExprId) -> bool {
        self.carries[value.0]
    }

    /// The query reads such a value somewhere, so a server's error might quote it.
    pub fn anywhere(&self) -> bool {
        let is_part = |value: &ExprId| matches!(self.query[*value].kind, Kind::JsonField(_));
        self.query
            .mentioned
            .iter()
            .copied()
            .chain(self.query.exprs().filter(is_part))
            .any(|value| self.by(value))
    }

    /// For each column that the server returned. A result of another shape than predicted counts whole, unless
    /// no such value can be in it.
    pub fn in_result(&self, columns: &[String]) -> Vec<bool> {
        let predicted = &self.outputs_for(columns.len());
        let as_predicted = columns.len() == predicted.len()
            && predicted.iter().zip(columns).all(|(field, actual)| {
                // SQLite numbers a subquery's repeated names, as in `id:1`.
                let spellings =
                    [actual.as_str(), actual.rsplit_once(':').map_or(actual.as_str(), |(name, _)| name)];
                let name = field.name.as_ref().filter(|_| !field.guessed);
                name.is_none_or(|name| spellings.iter().any(|s| s.to_lowercase() == name.to_lowercase()))
            });
        if as_predicted {
            return predicted.iter().map(|field| self.by(field.value)).collect();
        }
        vec![self.carries.contains(&true) || columns.len() > predicted.len(); columns.len()]
    }

    /// For each of a view's columns, where the query is its definition.
    pub fn in_view(&self, columns: &[&str]) -> Vec<bool> {
        let outputs = self.outputs_for(columns.len());
        // A view runs as it was written, so any struct in it may have moved the columns after it.
        if outputs.len() != columns.len() && !self.query.spreads.is_empty() {
            return vec![self.carries.contains(&true); columns.len()];
        }
        if outputs.len() == columns.len() {
            return outputs.iter().map(|field| self.by(field.value)).collect();
        }
        // The account is granted only some of the view's columns, or `*` stood for unknown ones.
        let by_name = |column: &&str| {
            let name = Some((self.query.statement.dialect.names.compared_as)(column));
            outputs.iter().any(|field| field.name == name && self.by(field.value))
        };
        columns.iter().map(by_name).collect()
    }
}
