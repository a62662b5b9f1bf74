//! What becomes of an analyst's answers and notes when a table leaves the copy.
//!
//! A table that is held back loses its card, while they stay hidden until it returns. Only a withdrawal erases them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use tablekeep_domain::{Connection, Edits, Note, Result, TableId, TableRecord};

use super::Follower;
use super::copy::{Tx, Update};
use crate::exposure::Exposure;
use crate::format::{CONNECTION, HELD_BACK, PublishedTable, TABLE, held_back_key, key, table_key};

/// By key, the tables that kept answers drew on, from copies that the analyst left.
const FORMER: &str = "former_tables";

#[derive(Serialize, Deserialize)]
struct Former {
    id: TableId,
    card_version: i64,
    exposure: Exposure,
}

impl Follower<'_> {
    /// Runs before the items are replaced.
    pub(super) fn withdraw_tables(
        &self,
        db: &Tx<'_>,
        update: &Update,
        tables: &[PublishedTable],
    ) -> Result<()> {
        let mut now: HashMap<String, (Exposure, bool)> = tables
            .iter()
            .map(|table| (table_key(&table.connection, &table.name), (Exposure::of_published(table), true)))
            .collect();
        let as_table =
            |key: &str| Some(format!("{TABLE}{}", key.strip_prefix(TABLE).or(key.strip_prefix(HELD_BACK))?));
        for item in update.written.iter().filter(|item| item.key.starts_with(HELD_BACK)) {
            let held_back = (item.parse()?, false);
            now.extend(as_table(&item.key).map(|key| (key, held_back)));
        }
        let gone: BTreeSet<String> = update.withdrawn.iter().filter_map(|key| as_table(key)).collect();
        if !update.withdrawn.is_empty() {
            db.begin_erasing()?;
        }
        if now.is_empty() && update.withdrawn.is_empty() {
            return Ok(());
        }
        let mut former: BTreeMap<String, Former> = db.setting(FORMER)?.unwrap_or_default();
        for connection in db.connections()? {
            let (mut erased, is_removed) =
                (Vec::new(), update.withdrawn.contains(&key(CONNECTION, &connection.name)));
            for table in db.tables(connection.id)? {
                let key = table_key(&connection.name, &table.name);
                if !is_removed && !now.contains_key(&key) && !gone.contains(&key) {
                    continue;
                }
                let published = db.followed_item::<PublishedTable>(&key)?;
                let held_back = || db.followed_item::<Exposure>(&held_back_key(&key));
                let Some(was) = published
                    .as_ref()
                    .map_or_else(held_back, |table| Ok(Some(Exposure::of_published(table))))?
                else {
                    continue;
                };
                let Some((exposure, has_card)) = now.get(&key).filter(|_| !is_removed) else {
                    remove(db, &connection, &table)?;
                    if !update.keeps_answers {
                        erased.push(table);
                    } else if self.personal.read(|db| db.any_answer_drew_on(&[table.id]))? {
                        former.insert(
                            key,
                            Former { id: table.id, card_version: table.card_version, exposure: was },
                        );
                    }
                    continue;
                };
                if was != *exposure {
                    db.begin_erasing()?;
                }
                if let Some(published) = published.filter(|_| !has_card) {
                    hold_back(db, &connection, &table, &published.notes)?;
                }
                erased.extend(was.is_withdrawn_in(exposure).then_some(table));
            }
            if !erased.is_empty() {
                db.forget_copies(self.personal, &erased)?;
            }
        }
        db.put_setting(FORMER, &former)
    }

    /// A table that is followed again takes its former id, so that a later withdrawal reaches the older answers.
    pub(super) fn reinstate_tables(&self, db: &Tx<'_>, tables: &[PublishedTable]) -> Result<()> {
        let mut former: BTreeMap<String, Former> = db.setting(FORMER)?.unwrap_or_default();
        if former.is_empty() {
            return Ok(());
        }
        for table in tables {
            if let Some(was) = former.remove(&table_key(&table.connection, &table.name))
                && let Some(connection) = db.connection_named(&table.connection)?
            {
                db.reinstate_table(connection.id, &table.name, table.card.kind, was.id, was.card_version)?;
                if was.exposure.is_withdrawn_in(&Exposure::of_published(table)) {
                    db.forget_copies(self.personal, db.table(was.id)?.as_slice())?;
                }
            }
        }
        db.put_setting(FORMER, &former)
    }
}

fn remove(db: &Tx<'_>, connection: &Connection, table: &TableRecord) -> Result<()> {
    db.delete_notes(table.id)?;
    db.put_edits(table.id, &Edits::default())?;
    db.copy_history(connection.id, &table.name, &[])?;
    db.delete_table(table.id)
}

/// Drops all that was published, which comes again with the table.
fn hold_back(db: &Tx<'_>, connection: &Connection, table: &TableRecord, published: &[Note]) -> Result<()> {
    for note in db.notes(table.id)? {
        if published.iter().any(|same| same.id == note.id && same.text == note.text) {
            db.copy_note(table.id, &note.id, None)?;
        }
    }
    db.put_edits(table.id, &Edits::default())?;
    db.copy_history(connection.id, &table.name, &[])?;
    db.delete_card(table.id)?;
    db.put_table(&TableRecord {
        available: false,
        analyzed_at: None,
        changes: Vec::new(),
        signals: Vec::new(),
        failure: None,
        watch: Default::default(),
        ..table.clone()
    })
}
