//! Turning published items into the store's rows, in one transaction.

use std::collections::BTreeMap;

use tablekeep_cards::LinkFacts;
use tablekeep_domain::{
    Address, Connection, ConnectionSettings, Coverage, Error, ErrorCode, PublishedSource, Result,
    SecretPlace, TableRecord, Tls, Watch,
};
use tablekeep_store::{Db, HistoryEntry, Organization, StoredSummary};

use super::unreadable::Unreadable;
use super::{FOLLOWING, Follower, Following};
use crate::format::{
    ACCESS, CONNECTION, ENTRY, Header, Item, PublishedConnection, PublishedQuestion, PublishedSummary,
    PublishedTable, QUESTION, SUMMARY, TABLE, checksum, damaged, digests, key, table_key,
};
use crate::screening::screen_items;

pub(super) type Tx<'a> = Db<'a, Organization>;

/// Known to lead from the stored copy to the one that the header describes.
pub(super) struct Update {
    pub header: Option<Header>,
    pub written: Vec<Item>,
    pub withdrawn: Vec<String>,
    /// The analyst is leaving the publication, so that nothing is withdrawn from their answers.
    pub keeps_answers: bool,
}

impl Update {
    pub fn nothing(header: Header) -> Self {
        Self { header: Some(header), written: Vec::new(), withdrawn: Vec::new(), keeps_answers: false }
    }
}

pub(super) fn refuse_own_work(db: &Tx<'_>) -> Result<()> {
    if db.connections()?.is_empty()
        && db.entries()?.is_empty()
        && db.people()?.is_empty()
        && db.publications::<serde_json::Value>()?.is_empty()
    {
        return Ok(());
    }
    Err(Error::new(
        ErrorCode::Refused,
        "Following would replace this workspace's own connections, glossary or people.",
    )
    .remedy("Follow in another workspace (--home or TABLEKEEP_HOME), or remove them from this one first."))
}

impl Follower<'_> {
    pub(super) fn whole(&self, header: Header, mut written: Vec<Item>) -> Result<Update> {
        let (held, published) = (self.organization.read(|db| db.followed_digests())?, digests(&written));
        if checksum(&published) != header.checksum {
            return Err(damaged());
        }
        written.retain(|item| held.get(&item.key) != Some(&item.digest));
        let withdrawn = held.into_keys().filter(|key| !published.contains_key(key)).collect();
        Ok(Update { header: Some(header), written, withdrawn, keeps_answers: false })
    }

    pub(super) fn partial(
        &self,
        header: Header,
        written: Vec<Item>,
        mut withdrawn: Vec<String>,
    ) -> Result<Option<Update>> {
        let mut result = self.organization.read(|db| db.followed_digests())?;
        withdrawn.retain(|key| result.remove(key).is_some());
        result.extend(digests(&written));
        Ok((checksum(&result) == header.checksum).then_some(Update {
            header: Some(header),
            written,
            withdrawn,
            keeps_answers: false,
        }))
    }

    pub(super) fn erasure(&self) -> Result<Update> {
        let withdrawn = self.organization.read(|db| db.followed_digests())?.into_keys().collect();
        Ok(Update { header: None, written: Vec::new(), withdrawn, keeps_answers: false })
    }

    /// Returns where the secrets of the removed connections are kept.
    pub(super) fn apply(
        &self,
        mut update: Update,
        following: Option<&Following>,
    ) -> Result<Vec<SecretPlace>> {
        screen_items(&mut update.written)?;
        let tables = update.written.iter().filter(|item| item.key.starts_with(TABLE));
        let tables: Vec<PublishedTable> = tables.map(Item::parse).collect::<Result<_>>()?;
        let orphans = self.organization.write(|db| {
            match db.setting::<Following>(FOLLOWING)? {
                None => refuse_own_work(db)?,
                Some(earlier) if following.is_some_and(|now| !earlier.shares_notes_with(now)) => {
                    db.keep_unsent_notes_local()?
                }
                Some(_) => {}
            }
            following.map_or_else(
                || db.remove_setting(FOLLOWING),
                |following| db.put_setting(FOLLOWING, following),
            )?;
            self.withdraw_tables(db, &update, &tables)?;
            write_update(self, db, &update, tables)
        })?;
        self.organization.finish_erasing().map(|()| orphans)
    }
}

fn write_update(
    follower: &Follower<'_>,
    db: &Tx<'_>,
    update: &Update,
    tables: Vec<PublishedTable>,
) -> Result<Vec<SecretPlace>> {
    let mut orphans = Vec::new();
    for key in &update.withdrawn {
        if key.starts_with(CONNECTION)
            && let Some(gone) = db.followed_item::<PublishedConnection>(key)?
            && let Some(connection) = db.connection_named(&gone.name)?
        {
            db.delete_connection(connection.id)?;
            orphans.extend([connection.settings.password, connection.settings.ssh_secret]);
        }
        db.delete_followed_item(key)?;
    }
    let earlier = |table: &PublishedTable| {
        let old = db.followed_item::<PublishedTable>(&table_key(&table.connection, &table.name))?;
        Ok(old.map(|old| (old.notes, old.formerly)).unwrap_or_default())
    };
    let (old_notes, old_names): (Vec<_>, Vec<_>) = tables.iter().map(earlier).collect::<Result<_>>()?;
    let renames: Vec<_> = (tables.iter().zip(&old_names))
        .flat_map(|(table, known)| {
            let news = table.formerly.iter().filter(|name| !known.contains(name));
            news.map(|from| (table.connection.clone(), from.clone(), table.name.clone()))
        })
        .collect();
    for item in &update.written {
        db.put_followed_item(&item.key, &item.digest, &item.body)?;
        if item.key.starts_with(CONNECTION) {
            write_connection(db, item.parse()?)?;
        }
    }
    follower.reinstate_tables(db, &tables)?;
    let notes: Vec<_> = tables.iter().map(|table| table.notes.clone()).collect();
    for ((id, new), old) in write_tables(db, tables)?.into_iter().zip(notes).zip(old_notes) {
        for gone in old.iter().filter(|old| new.iter().all(|note| note.id != old.id)) {
            db.copy_note(id, &gone.id, None)?;
        }
        new.iter()
            .filter(|note| !old.contains(note))
            .try_for_each(|note| db.copy_note(id, &note.id, Some(note)))?;
    }
    for (connection, from, to) in renames {
        db.copy_own_notes(db.connection_named(&connection)?.ok_or_else(damaged)?.id, &from, &to)?;
        follower.personal.copy_everyones_links(&connection, &from, &to)?;
    }
    let touched = |kind| {
        update.written.iter().map(|item| &item.key).chain(&update.withdrawn).any(|key| key.starts_with(kind))
    };
    if touched(SUMMARY) || touched(CONNECTION) {
        db.followed_items(CONNECTION)?.iter().try_for_each(|connection| write_summary(db, connection))?;
    }
    if touched(ACCESS) {
        follower.replace_access(db, update)?;
    }
    if touched(ENTRY) {
        db.replace_entries(&db.followed_items(ENTRY)?)?;
    }
    if touched(QUESTION) {
        db.clear_questions()?;
        for PublishedQuestion { connection, question } in db.followed_items(QUESTION)? {
            db.put_question(db.connection_named(&connection)?.ok_or_else(damaged)?.id, &question)?;
        }
    }
    Ok(orphans)
}

/// The analyst's own address and secrets are never touched, whatever is published.
fn write_connection(db: &Tx<'_>, published: PublishedConnection) -> Result<()> {
    let (address, options) = (published.address.without_login(), published.options);
    // A published TLS mode or tunnel is only an offer, so no later edit of the connection can inherit it.
    let plain = Address { tls: Tls::default(), ssh: None, ..address.clone() };
    let (id, confirmed) = match db.connection_named(&published.name)? {
        Some(Connection { id, settings, published, .. }) => {
            let confirmed = published.and_then(|source| source.confirmed);
            let address = if confirmed.is_some() { settings.address.clone() } else { plain };
            db.put_connection_settings(id, &ConnectionSettings { address, options, ..settings })?;
            (id, confirmed)
        }
        None => {
            let (address, password, ssh_secret) = (plain, SecretPlace::None, SecretPlace::None);
            let settings = ConnectionSettings { address, options, password, ssh_secret };
            (db.insert_connection(&published.name, &settings)?, None)
        }
    };
    db.put_published_source(id, &PublishedSource { address, confirmed })?;
    db.put_connection_enabled(id, published.enabled)?;
    published.server.iter().try_for_each(|server| db.put_server(id, server))?;
    db.copy_check_times(id, published.verified_at, published.checked_at)
}

/// Writes each table less what the analyst's login cannot read, and returns their ids.
pub(super) fn write_tables(db: &Tx<'_>, tables: Vec<PublishedTable>) -> Result<Vec<i64>> {
    let connections: BTreeMap<_, _> =
        db.connections()?.into_iter().map(|stored| (stored.name, stored.id)).collect();
    let mut written = Vec::new();
    for mut table in tables {
        let connection = *connections.get(&table.connection).ok_or_else(damaged)?;
        let unreadable: Unreadable = db.unreadable(&table_key(&table.connection, &table.name))?;
        unreadable.hide_in(&mut table);
        let (name, card) = (&table.name, &table.card);
        let (id, card_version) = db.copy_table_row(connection, name, card.kind)?;
        let elsewhere = |applies: bool| applies.then(|| "The administrator can see why.".to_owned());
        db.put_table(&TableRecord {
            id,
            name: name.clone(),
            kind: card.kind,
            column_count: table.column_count,
            available: !unreadable.table,
            analyzed_at: Some(table.analyzed_at),
            card_version,
            changes: table.changes,
            signals: table.signals,
            failure: elsewhere(table.failed),
            progress: None,
            deprecated: table.edits.deprecated == Some(true),
            use_instead: table.edits.use_instead.clone(),
            watch: Watch {
                coverage: Coverage::from_parts(elsewhere(table.values_not_checked), table.partly_checked),
                ..Watch::default()
            },
        })?;
        db.put_card(id, card, &LinkFacts::of(name, card))?;
        db.copy_readings(id, &table.readings)?;
        db.put_edits(id, &table.edits)?;
        let history = table.history.into_iter().map(|event| HistoryEntry {
            id: event.id,
            at: event.at,
            name: name.clone(),
            state: event.state,
            changes: event.changes,
            note: None,
        });
        db.copy_history(connection, name, &history.collect::<Vec<_>>())?;
        written.push((connection, id, table.joins));
    }
    for (connection, id, joins) in &written {
        let mut targets = Vec::new();
        for join in joins {
            targets.extend(db.table_named(*connection, &join.target)?.map(|target| (target.id, join)));
        }
        db.copy_joins(*id, &targets)?;
    }
    Ok(written.into_iter().map(|(_, id, _)| id).collect())
}

fn write_summary(db: &Tx<'_>, published: &PublishedConnection) -> Result<()> {
    let id = db.connection_named(&published.name)?.ok_or_else(damaged)?.id;
    let Some(summary) = db.followed_item::<PublishedSummary>(&key(SUMMARY, &published.name))? else {
        return db.delete_summary(id);
    };
    let ids: BTreeMap<_, _> = db.tables(id)?.into_iter().map(|table| (table.name, table.id)).collect();
    let drew_on = summary.drew_on.iter().filter_map(|name| ids.get(name).copied()).collect();
    let analyses = db.analyses(id)? - i64::from(published.summary_stale);
    db.put_summary(id, &StoredSummary { text: summary.text, built_at: summary.built_at, analyses, drew_on })
}
