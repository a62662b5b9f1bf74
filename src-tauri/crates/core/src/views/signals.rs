//! Which of a view's columns the signals of the tables under it bear on.

use std::collections::BTreeSet;

use tablekeep_domain::{Connection, Result, Signal, TableId, TableName, TableRecord};
use tablekeep_sql::{ExprId, Resolved};
use tablekeep_store::{Db, Organization};

use super::definitions::{Mentions, with_view};

/// A stored table's signal, as it reaches a view.
#[derive(Clone, PartialEq)]
pub(crate) struct Underlying<'a> {
    pub(crate) table: (TableId, &'a TableName),
    pub(crate) signal: &'a Signal,
    /// The view's column. Absent when it bears on which rows the view has.
    pub(crate) column: Option<String>,
}

/// The signals of one connection, and the views that may show them.
pub(crate) struct ViewSignals {
    signalled: Vec<TableRecord>,
    definitions: Vec<(TableName, Option<String>)>,
}

impl ViewSignals {
    pub(crate) fn read(db: &Db<'_, Organization>, connection: &Connection) -> Result<Self> {
        let mut signalled = db.signalled_tables(connection.id)?;
        signalled.retain(|table| connection.settings.options.includes(&table.name));
        let definitions = if signalled.is_empty() { Vec::new() } else { db.view_definitions(connection.id)? };
        Ok(Self { signalled, definitions })
    }

    /// `above` holds the views on the way down to this one, since a stored definition can be out of date and circular.
    pub(crate) fn under(
        &self,
        db: &Db<'_, Organization>,
        connection: &Connection,
        view: &TableName,
        above: &[&TableName],
    ) -> Result<Vec<Underlying<'_>>> {
        let Some((_, Some(definition))) = self.definitions.iter().find(|(name, _)| name == view) else {
            return Ok(Vec::new());
        };
        let columns_of = |table: &TableName| -> Result<Vec<String>> {
            let columns = db.layout(connection.id, table)?.into_iter().flat_map(|layout| layout.columns);
            Ok(columns.map(|column| column.name).collect())
        };
        let names = self
            .signalled
            .iter()
            .map(|table| &table.name)
            .chain(self.definitions.iter().map(|(name, _)| name));
        let (above, mut known, mut inputs) = ([above, &[view]].concat(), Vec::new(), Vec::new());
        for name in Mentions::of(names).within(definition).into_iter().filter(|name| !above.contains(name)) {
            let mut signals = self.under(db, connection, name, &above)?;
            for table in self.signalled.iter().filter(|table| table.name == *name) {
                for signal in &table.signals {
                    signals.push(Underlying {
                        table: (table.id, &table.name),
                        signal,
                        column: signal.column.clone(),
                    });
                }
            }
            if !signals.is_empty() {
                known.push((name.clone(), columns_of(name)?));
                inputs.extend(signals.into_iter().map(|signal| (name, signal)));
            }
        }
        if inputs.is_empty() {
            return Ok(Vec::new());
        }
        let own_columns = columns_of(view)?;
        let reached = with_view(connection, definition, &known, |query| {
            inputs
                .iter()
                .map(|(table, input)| reached(query, &own_columns, table, input.column.as_deref()))
                .collect()
        });
        // A definition that cannot be parsed may use whatever it mentions.
        let reached: Vec<Vec<_>> = reached.unwrap_or_else(|_| vec![vec![None]; inputs.len()]);
        let mut found = Vec::new();
        for ((_, input), columns) in inputs.into_iter().zip(reached) {
            let reaching = columns.into_iter().map(|column| Underlying { column, ..input.clone() });
            found.extend(reaching.filter(|new| !found.contains(new)).collect::<Vec<_>>());
        }
        Ok(found)
    }
}

/// The view's columns that depend on a table's column, or `None` for all its rows.
fn reached(view: &Resolved, own: &[String], table: &TableName, column: Option<&str>) -> Vec<Option<String>> {
    let Some(column) = column else {
        return view.tables.contains(table).then_some(None).into_iter().collect();
    };
    let depends = |mut due: Vec<ExprId>| {
        let mut seen = BTreeSet::new();
        while let Some(value) = due.pop() {
            if view.stored_column(value) == Some((table, column)) {
                return true;
            }
            due.extend(
                view[value].operands.iter().chain(&view[value].controls).filter(|part| seen.insert(**part)),
            );
        }
        false
    };
    let choosing_rows = view.scopes().flat_map(|scope| {
        let scope = &view[scope];
        let joined = scope.joins.iter().flat_map(|join| &join.conditions);
        joined.chain(&scope.filter).chain(&scope.having).chain(&scope.qualify).chain(&scope.groups).copied()
    });
    if depends(choosing_rows.collect()) {
        return vec![None];
    }
    let outputs = &view[view.root].outputs;
    let is_reached = |(place, name): &(usize, &String)| {
        let compared = Some((view.statement.dialect.names.compared_as)(name));
        let by_place = outputs.get(*place).filter(|_| outputs.len() == own.len());
        by_place
            .or_else(|| outputs.iter().find(|field| field.name == compared))
            .is_some_and(|field| depends(vec![field.value]))
    };
    own.iter().enumerate().filter(is_reached).map(|(_, name)| Some(name.clone())).collect()
}
