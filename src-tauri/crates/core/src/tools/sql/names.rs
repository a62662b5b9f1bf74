//! People's names in a result: stand-ins for them, the names themselves where that is allowed, or the mask.

use std::collections::HashSet;
use std::sync::Arc;

use tablekeep_cards::is_only_a_name;
use tablekeep_domain::TableName;
use tablekeep_sql::{ExprId, Kind, Reach, Resolved, Source};

use super::masking::only_names;
use super::run::Run;
use super::{Rows, SqlResult};
use crate::tools::{NameSource, Naming, Stamp};

/// Functions whose result is their argument's value in some row.
const PICKERS: [&str; 7] = ["min", "max", "any_value", "first_value", "last_value", "lag", "lead"];

/// The stored columns whose values this one has unchanged.
pub(super) fn own_columns(query: &Resolved, value: ExprId) -> Vec<(TableName, String)> {
    let (mut seen, mut due, mut found) = (HashSet::from([value]), vec![value], Vec::new());
    while let Some(value) = due.pop() {
        let operands = &query[value].operands[..];
        let handed_on = match &query[value].kind {
            Kind::Column(relation, name) => match &query[*relation].source {
                Source::Table(table) => {
                    found.push((table.clone(), name.clone()));
                    continue;
                }
                Source::Subquery(_) | Source::Cte(..) => operands,
                Source::Unknown(_) | Source::Computed => return Vec::new(),
            },
            Kind::Either | Kind::Combined | Kind::Subquery(_) => operands,
            Kind::Call(call) if PICKERS.contains(&call.name.as_str()) && operands.len() == 1 => operands,
            _ => return Vec::new(),
        };
        due.extend(handed_on.iter().filter(|operand| seen.insert(**operand)));
    }
    found
}

impl Run<'_> {
    /// `result` is masked, and `real` has its rows as the server gave them.
    pub(super) fn put_names(&self, query: &Resolved, result: &mut SqlResult, real: &Rows) {
        if matches!(self.session.naming, Naming::Masked) {
            return;
        }
        let only_names = only_names(query, &self.live, &result.columns);
        for column in (0..only_names.len()).filter(|column| only_names[*column]) {
            let texts =
                real.iter().enumerate().filter_map(|(row, cells)| Some((row, cells[column].as_str()?)));
            let (names, others): (Vec<_>, Vec<_>) = texts.partition(|(_, text)| is_only_a_name(text));
            // Where most values are something else, the rest are the same thing in another form.
            if names.is_empty() || others.len() > names.len() {
                continue;
            }
            match &self.session.naming {
                Naming::StandIns(stand_ins) => {
                    let source = Arc::new(self.source_of(query, query[query.root].outputs[column].value));
                    for (row, name) in names {
                        let shown = if name.trim().is_empty() {
                            Some(name.to_owned())
                        } else {
                            stand_ins.issue(name, &source)
                        };
                        shown.into_iter().for_each(|shown| result.rows[row][column] = shown.into());
                    }
                }
                _ if self.reach.shows_names() => {
                    names.into_iter().for_each(|(row, name)| result.rows[row][column] = name.into());
                    result.personal[column] = !others.is_empty();
                    result.masked = result.rows != *real;
                }
                _ => result.names_hint = Some(self.how_to_get_names()),
            }
        }
    }

    fn source_of(&self, query: &Resolved, value: ExprId) -> NameSource {
        let read = query.source_columns(value, Reach::Values);
        let tables = read.iter().filter_map(|(table, _)| self.reach.named(table));
        NameSource {
            tables: tables.map(|table| (table.id, Stamp::of(table))).collect(),
            columns: own_columns(query, value),
        }
    }

    fn how_to_get_names(&self) -> String {
        let (kind, name) = match &self.reach.audience {
            Some(audience) => ("role", &audience.role.name),
            None => ("connection", &self.reach.connection.name),
        };
        let name = if name.contains(' ') { format!("'{name}'") } else { name.clone() };
        format!(
            "People's names are masked. An administrator can allow them with `tablekeep {kind} edit {name} --show-names yes`."
        )
    }
}
