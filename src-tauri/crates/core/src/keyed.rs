//! Values of key/value and audit tables, which are personal or not by their row's key.

use serde_json::Value;
use tablekeep_cards::{Pairs, looks_like_a_name, looks_personal, mask_row};
use tablekeep_domain::TableName;
use tablekeep_sql::{Carried, ExprId, Kind, Reach, RelationId, Resolved, Source};

/// Where the values of one reading of such a table, and their keys, come out in a query's result or in a view.
pub(crate) struct Keyed<'q, 's> {
    query: &'q Resolved<'s>,
    pairs: Pairs,
    /// Less those that a pivot takes from under harmless keys.
    values: Carried<'q, 's>,
    /// The output that shows each row's own key.
    key_at: Option<usize>,
    /// A value whose key is not in the result may be a personal one.
    is_risky: bool,
}

impl<'q, 's> Keyed<'q, 's> {
    pub(crate) fn all(query: &'q Resolved<'s>, pairs_of: impl Fn(RelationId) -> Vec<Pairs>) -> Vec<Self> {
        let read =
            |relation| pairs_of(relation).into_iter().map(move |pairs| Self::of(query, relation, pairs));
        query.relations().flat_map(read).collect()
    }

    fn of(query: &'q Resolved<'s>, relation: RelationId, pairs: Pairs) -> Self {
        let named = |names: &[String]| -> Vec<ExprId> {
            let is_named = |column: &ExprId| matches!(&query[*column].kind, Kind::Column(_, name) if names.contains(name));
            query[relation].columns.iter().map(|field| field.value).filter(is_named).collect()
        };
        let key = named(std::slice::from_ref(&pairs.key)).first().copied();
        // `None` where the condition does not choose keys.
        let chooses_personal = |condition: ExprId| {
            Some(query.chosen_texts(condition, key?)?.iter().any(|key| pairs.is_personal(key)))
        };
        let passes = |operand, user| {
            !is_chosen_by(query, operand, user, |condition| chooses_personal(condition) == Some(false))
        };
        let values = query.follow_from(named(&pairs.values), Reach::Values, passes);
        let is_risky = query.conditions_on(relation).filter_map(chooses_personal).min();
        let key_at = key.filter(|key| stay_in_their_rows(query, &values, *key)).and_then(|key| {
            query[query.root].outputs.iter().position(|field| query.handed_on_from(field.value) == key)
        });
        Self { query, key_at, values, is_risky: is_risky.unwrap_or(pairs.may_hold_personal), pairs }
    }

    /// Where the query defines a view. One that shows the keys too is a key/value table itself, and is returned as
    /// such. In any other, the columns that may hold personal values are marked.
    pub(crate) fn pass_to_view(&self, columns: &[&str], personal: &mut [bool]) -> Option<Pairs> {
        let (outputs, values) = (&self.query[self.query.root].outputs, self.values.in_view(columns));
        let key = self.key_at.and_then(|at| match outputs.len() == columns.len() {
            true => Some(columns[at]),
            false => columns.iter().copied().find(|name| outputs[at].name.as_deref() == Some(*name)),
        });
        let Some(key) = key else {
            personal
                .iter_mut()
                .zip(values)
                .for_each(|(personal, is_value)| *personal |= is_value && self.is_risky);
            return None;
        };
        let names = columns.iter().zip(values).filter(|(_, is_value)| *is_value);
        Some(self.pairs.renamed(key, names.map(|(name, _)| (*name).to_owned()).collect(), self.is_risky))
    }

    /// A server's error could quote a personal value.
    pub(crate) fn touches_personal(&self) -> bool {
        self.is_risky && self.values.anywhere()
    }

    /// Marks the columns that hold values without their keys, and says how to see those that are harmless.
    pub(crate) fn mark_unkeyed(&self, columns: &[String], personal: &mut [bool]) -> Option<String> {
        let values = self.values.in_result(columns);
        (self.is_risky && values.contains(&true) && self.key_at.is_none()).then(|| {
            personal.iter_mut().zip(values).for_each(|(personal, is_value)| *personal |= is_value);
            let Pairs { key, values, .. } = &self.pairs;
            format!(
                "Whether {} is personal depends on {key}. Select {key} too, to see the values that are not.",
                values.join(" or ")
            )
        })
    }

    /// For each column of a result, whether it holds values that may be personal by their key.
    pub(crate) fn in_result(&self, columns: &[String]) -> Vec<bool> {
        self.values.in_result(columns)
    }

    pub(crate) fn mask(&self, columns: &[String], rows: &mut [Vec<Value>]) {
        let Some(key) = self.key_at else { return };
        let values = self.values.in_result(columns);
        let is_personal = |row: &&mut Vec<Value>| {
            row.get(key).and_then(|key| key.as_str()).is_some_and(|key| self.pairs.is_personal(key))
        };
        rows.iter_mut().filter(is_personal).for_each(|row| mask_row(row, &values, &[]));
    }
}

/// Whether a JSON key is personal for more than a name.
pub(crate) fn is_secret_key(key: &str) -> bool {
    let nowhere = TableName::new(None, "");
    looks_personal(&nowhere, key) && !looks_like_a_name(&nowhere, key)
}

/// Whether `user` takes the operand only from rows that meet such a condition, as a CASE, an IF or a FILTER does.
fn is_chosen_by(query: &Resolved, operand: ExprId, user: ExprId, is_such: impl Fn(ExprId) -> bool) -> bool {
    let user = &query[user];
    let condition_for = |at: usize| match &user.kind {
        Kind::Case => user.controls.get(at).copied(),
        Kind::Call(call) if call.built_in && at == 1 && ["if", "iif"].contains(&&*call.name) => {
            Some(user.operands[0])
        }
        Kind::Call(call) => call.filter,
        _ => None,
    };
    let mut places = (0..user.operands.len()).filter(|at| user.operands[*at] == operand);
    places.all(|at| condition_for(at).is_some_and(&is_such)) && is_of_one_row(query, operand)
}

fn is_of_one_row(query: &Resolved, value: ExprId) -> bool {
    let mut due = vec![value];
    while let Some(value) = due.pop() {
        match &query[value].kind {
            Kind::Call(call) if call.aggregates || call.windowed => return false,
            Kind::Subquery(_) | Kind::Either => return false,
            Kind::Column(..) if !query[value].operands.is_empty() => return false,
            _ => due.extend(&query[value].operands),
        }
    }
    true
}

/// A window, a subquery, a group of several keys or a CTE that is read twice can put a value beside another's key.
fn stay_in_their_rows(query: &Resolved, values: &Carried, key: ExprId) -> bool {
    let mut readings = std::collections::HashSet::new();
    let is_read_once = query.relations().all(|relation| match query[relation].source {
        Source::Cte(scope, _) => readings.insert(scope),
        _ => true,
    });
    let moves = |value: ExprId| match &query[value].kind {
        Kind::Call(call) if call.aggregates => {
            !query[query[value].scope].groups.iter().any(|group| query.handed_on_from(*group) == key)
        }
        Kind::Call(call) => call.windowed,
        kind => matches!(kind, Kind::Subquery(_) | Kind::Combined),
    };
    is_read_once && !query.exprs().any(|value| values.by(value) && moves(value))
}

/// A document's key is judged by its name alone, whatever table holds it.
pub(crate) fn is_personal_key(key: &str) -> bool {
    looks_personal(&TableName::new(None, ""), key)
}
