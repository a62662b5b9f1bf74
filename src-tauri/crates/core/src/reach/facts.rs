//! A card brought up to date with its table's changes, for the review of queries and formulas.

use tablekeep_cards::stands_for_others;
use tablekeep_domain::{
    CardColumn, Change, Code, ColumnValues, Result, TypeFamily, UsableTable, ValueChange,
};
use tablekeep_review::TableFacts;
use tablekeep_store::{Db, Organization};

use super::Reach;
use super::card_view::card_view_without_sql;
use crate::lookup::table_gone;

/// A column of which nothing is known but its name and its type.
pub(crate) fn unread_column(name: &str, data_type: &str) -> CardColumn {
    CardColumn {
        name: name.into(),
        data_type: data_type.into(),
        family: TypeFamily::Other,
        id: None,
        not_null: false,
        comment: None,
        meaning: None,
        null_share: None,
        shape: None,
        withheld: None,
        doubtful: false,
        values: ColumnValues::default(),
    }
}

pub(crate) fn table_facts(
    db: &Db<'_, Organization>,
    reach: &Reach,
    table: &UsableTable,
    changes: &[Change],
) -> Result<TableFacts> {
    let view = card_view_without_sql(db, reach, table)?.ok_or_else(table_gone)?;
    let (mut card, mut joins) = (view.card, view.joins);
    card.outdate_row_facts(changes);
    card.row_facts = std::mem::take(&mut card.row_facts).renamed(changes);
    // A filter on such a code deserves a warning.
    for set in card.columns.iter_mut().filter_map(|column| column.values.codes.as_mut()) {
        set.values.retain(|code| !code.is_only_remembered());
    }
    for change in changes {
        match change {
            Change::ColumnAdded { column, data_type } => card.columns.push(unread_column(column, data_type)),
            Change::ColumnRemoved { column, .. } => card.columns.retain(|own| own.name != *column),
            Change::ColumnRenamed { column, from } => {
                card.column_mut(from).into_iter().for_each(|own| own.name.clone_from(column))
            }
            Change::TypeChanged { column, to, .. } => {
                card.column_mut(column).into_iter().for_each(|own| *own = unread_column(column, to))
            }
            Change::ValuesAdded(ValueChange { column, values, cut, .. })
            | Change::ValuesRemoved(ValueChange { column, values, cut, .. }) => {
                let Some(set) = card.column_mut(column).and_then(|own| own.values.codes.as_mut()) else {
                    continue;
                };
                set.complete &= !cut;
                set.values.retain(|code| !values.contains(&code.value));
                let added = values.iter().filter(|_| matches!(change, Change::ValuesAdded(_)));
                set.values.extend(added.map(|value| Code { value: value.clone(), ..Code::default() }));
                set.values.sort_by(|a, b| a.value.cmp(&b.value));
            }
            // A reader's card has caught up with these.
            Change::LabelChanged(_)
            | Change::ViewRedefined { .. }
            | Change::KeyChanged { .. }
            | Change::CommentChanged { .. } => {}
        }
    }
    // A code that the card did not keep may be the very one that a query names.
    for set in card.columns.iter_mut().filter_map(|column| column.values.codes.as_mut()) {
        set.complete &= !set.values.iter().any(|code| stands_for_others(&code.value));
        set.values.retain(|code| !stands_for_others(&code.value));
    }
    let is_intact =
        |columns: &[String]| columns.iter().all(|name| card.columns.iter().any(|own| own.name == *name));
    joins.retain(|join| is_intact(&join.columns));
    card.unique_keys.retain(|key| is_intact(key));
    if !is_intact(&card.primary_key) {
        card.primary_key.clear();
    }
    Ok(TableFacts { name: table.name.clone(), card, joins })
}
