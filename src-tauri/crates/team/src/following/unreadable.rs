//! What the analyst's own login to a followed source cannot read.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use tablekeep_domain::{Change, Connection, ListedTable, Listing, Result, SignalKind, Withheld};
use tablekeep_store::{Db, Organization};

use super::copy::write_tables;
use crate::format::{PublishedTable, TABLE, table_key};

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Unreadable {
    pub table: bool,
    columns: BTreeSet<String>,
}

impl Unreadable {
    fn of(table: &PublishedTable, live: Option<&ListedTable>) -> Self {
        let Some(live) = live else { return Self { table: true, ..Self::default() } };
        let mut columns: BTreeSet<&str> =
            table.card.columns.iter().map(|column| column.name.as_str()).collect();
        for change in &table.changes {
            match change {
                Change::ColumnAdded { column, .. } => _ = columns.insert(column),
                // Nobody can read it, and the analyst needs to hear that.
                Change::ColumnRemoved { column, .. } => _ = columns.remove(column.as_str()),
                Change::ColumnRenamed { column, from } if live.column(column).is_some() => {
                    _ = columns.remove(from.as_str());
                }
                Change::ColumnRenamed { column, .. } => _ = columns.insert(column),
                _ => {}
            }
        }
        columns.retain(|name| live.column(name).is_none());
        Self { table: false, columns: columns.into_iter().map(str::to_owned).collect() }
    }

    pub fn hide_in(&self, table: &mut PublishedTable) {
        let hidden = |name: &String| self.columns.contains(name);
        let card = &mut table.card;
        self.columns.iter().for_each(|name| card.withdraw_values(name));
        // The flag stays, so that the column is masked from the moment that a grant brings it back.
        for column in card.columns.iter().filter(|column| hidden(&column.name)) {
            let edit = table.edits.columns.remove(&column.name).unwrap_or_default();
            if column.withheld == Some(Withheld::Personal) || edit.personal == Some(true) {
                table.edits.columns.entry(column.name.clone()).or_default().personal = Some(true);
            }
        }
        let before = card.columns.len();
        card.columns.retain(|column| !hidden(&column.name));
        card.code_table.take_if(|codes| codes.group.iter().chain([&codes.code, &codes.label]).any(hidden));
        card.unique_keys.retain(|key| !key.iter().any(hidden));
        if card.primary_key.iter().any(hidden) {
            card.primary_key.clear();
        }
        table.column_count = table.column_count.saturating_sub((before - card.columns.len()) as u32);
        table.signals.retain(|signal| !signal.column.as_ref().is_some_and(hidden));
        if table.dated_by.as_ref().is_some_and(hidden) {
            table.signals.retain(|signal| signal.kind != SignalKind::LoadStopped);
            table.readings.iter_mut().for_each(|reading| reading.newest = None);
        }
        table.joins.retain(|join| !join.columns.iter().any(hidden));
        table.retain_changes(|change| change.columns().iter().all(|name| !self.columns.contains(*name)));
    }
}

/// Nothing of the list itself is stored, since it can name tables outside the role.
pub fn hide_unreadable(db: &Db<'_, Organization>, connection: &Connection, listing: &Listing) -> Result<()> {
    let live: HashMap<_, _> = listing.tables.iter().map(|table| (&table.name, table)).collect();
    let mut changed = Vec::new();
    for table in db.followed_items::<PublishedTable>(TABLE)? {
        if table.connection != connection.name || listing.is_silent_on(&table.name) {
            continue;
        }
        let key = table_key(&table.connection, &table.name);
        let unreadable = Unreadable::of(&table, live.get(&table.name).copied());
        if unreadable != db.unreadable(&key)? {
            db.put_unreadable(&key, &unreadable)?;
            changed.push(table);
        }
    }
    write_tables(db, changed)?;
    match listing.shortfall() {
        Some(reason) => db.mark_unverified(connection.id, &reason),
        None => db.clear_unverified(connection.id),
    }
}
