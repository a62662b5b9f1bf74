//! The stored tables as links see them: by name, with the columns last known to be there.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde::Serialize;
use tablekeep_domain::{
    Change, Connection, Engine, Error, ErrorCode, Result, TableName, TableRecord, linked_table, resolve_table,
};
use tablekeep_glossary::{Entry, Link};
use tablekeep_review::Formula;
use tablekeep_sources::driver;
use tablekeep_store::{Db, Organization, Rename, RenameStatus};
use ts_rs::TS;

use super::UsableLink;
use crate::Workspace;
use crate::linked_terms::lost_columns;
use crate::lookup::{as_published, no_connection};
use crate::tables::reached;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct LinkState {
    pub connection: String,
    #[serde(flatten)]
    pub name: TableName,
    /// False while the table is unavailable, cleaned up or left out, or its connection is off or gone.
    pub active: bool,
    /// Its table was renamed, and the entry is linked to the new name too, so nothing is missed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub superseded: bool,
}

impl LinkState {
    pub fn is_missed(&self) -> bool {
        !self.active && !self.superseded
    }
}

pub(crate) struct LinkTargets(BTreeMap<String, Database>);

struct Database {
    connection: Connection,
    tables: Vec<Table>,
    /// Places in `tables`, by each spelling of their names in lower case.
    places: HashMap<String, Vec<usize>>,
    renames: Vec<Rename>,
    /// In a follower's copy, the terms that the administrator has yet to review.
    doubted: Vec<String>,
}

pub(crate) struct Table {
    pub(crate) record: TableRecord,
    pub(super) connection: String,
    pub(super) engine: Engine,
    pub(super) active: bool,
    columns: OnceLock<Option<Vec<String>>>,
    lost: OnceLock<Vec<String>>,
}

/// Valid for one revision of the store.
#[derive(Default)]
pub(crate) struct LinkTargetsCache(Mutex<Option<(i64, Arc<LinkTargets>)>>);

impl Workspace {
    pub(super) fn link_targets(&self) -> Result<Arc<LinkTargets>> {
        let mut cache = self.link_targets_cache.0.lock();
        let revision = self.organization.revision()?;
        if let Some((_, targets)) = cache.as_ref().filter(|(built, _)| *built == revision) {
            return Ok(targets.clone());
        }
        Ok(cache.insert((revision, Arc::new(self.organization.read(LinkTargets::read)?))).1.clone())
    }

    pub(super) fn known_columns<'a>(&self, table: &'a Table) -> Result<Option<&'a [String]>> {
        match table.columns.get() {
            Some(columns) => Ok(columns.as_deref()),
            None => self.organization.read(|db| table.known_columns(db)),
        }
    }

    /// The columns that checks have seen go, whether or not they came back.
    pub(super) fn columns_ever_lost<'a>(&self, table: &'a Table) -> Result<&'a [String]> {
        if let Some(lost) = table.lost.get() {
            return Ok(lost);
        }
        let past = self.organization.read(|db| db.past_changes(table.record.id))?;
        let changes = past.iter().map(|(_, changes)| changes).chain([&table.record.changes]);
        Ok(table
            .lost
            .get_or_init(|| changes.flat_map(|changes| lost_columns(changes)).map(str::to_owned).collect()))
    }
}

impl Table {
    /// The card's columns with the changes applied. `None` for a table with no card.
    fn known_columns(&self, db: &Db<'_, Organization>) -> Result<Option<&[String]>> {
        if let Some(columns) = self.columns.get() {
            return Ok(columns.as_deref());
        }
        let changes = &self.record.changes;
        let columns = db.card(self.record.id)?.map(|card| {
            let on_card = card.columns.into_iter().map(|column| column.name);
            let new = changes
                .iter()
                .filter(|change| matches!(change, Change::ColumnAdded { .. } | Change::ColumnRenamed { .. }));
            let kept = on_card.filter(|name| lost_columns(changes).all(|lost| lost != name));
            kept.chain(new.filter_map(Change::column).map(str::to_owned)).collect()
        });
        Ok(self.columns.get_or_init(|| columns).as_deref())
    }

    pub(super) fn link(&self) -> UsableLink {
        UsableLink { connection: self.connection.clone(), name: self.record.name.clone() }
    }
}

impl Database {
    fn new(
        connection: Connection,
        records: Vec<TableRecord>,
        renames: Vec<Rename>,
        doubted: Vec<String>,
    ) -> Self {
        let mut places: HashMap<String, Vec<usize>> = HashMap::new();
        for (place, TableRecord { name, .. }) in records.iter().enumerate() {
            for spelling in name.spellings() {
                places.entry(spelling.to_lowercase()).or_default().push(place);
            }
        }
        let table = |record: TableRecord| Table {
            engine: connection.settings.address.engine,
            active: connection.enabled
                && record.available
                && connection.settings.options.includes(&record.name),
            connection: connection.name.clone(),
            columns: OnceLock::new(),
            lost: OnceLock::new(),
            record,
        };
        Self { tables: records.into_iter().map(table).collect(), places, connection, renames, doubted }
    }

    fn called(&self, name: &str) -> Vec<&Table> {
        self.places
            .get(&name.to_lowercase())
            .into_iter()
            .flatten()
            .map(|&place| &self.tables[place])
            .collect()
    }

    fn resolve(&self, typed: &str) -> Result<&Table> {
        resolve_table(typed, &self.called(typed), |table| &table.record.name).copied()
    }
}

impl LinkTargets {
    pub(crate) fn read(db: &Db<'_, Organization>) -> Result<Self> {
        let load = |connection: Connection| {
            let (tables, mut renames) = (db.tables(connection.id)?, db.renames(connection.id)?);
            renames.retain(|rename| rename.status == RenameStatus::Confirmed);
            let doubted = as_published(db, &connection)?.map(|own| own.doubted_terms).unwrap_or_default();
            Ok((connection.name.clone(), Database::new(connection, tables, renames, doubted)))
        };
        db.connections()?.into_iter().map(load).collect::<Result<_>>().map(Self)
    }

    pub(super) fn is_published_in_doubt(&self, term: &str) -> bool {
        self.0.values().any(|found| found.doubted.iter().any(|own| own == term))
    }

    pub(crate) fn table(&self, link: &Link) -> Option<&Table> {
        let alike = self.0.get(&link.connection)?.called(&link.table);
        linked_table(&link.table, &alike, |table| &table.record.name).copied()
    }

    pub(crate) fn state(&self, entry: &Entry, link: &Link) -> LinkState {
        let table = self.table(link);
        let name = table.map(|table| table.record.name.clone()).unwrap_or_else(|| {
            let engine = self.0.get(&link.connection).map(|found| found.connection.settings.address.engine);
            match link
                .table
                .split_once('.')
                .filter(|_| engine.is_none_or(|engine| driver(engine).abilities.has_schemas))
            {
                Some((schema, table)) => TableName::new(Some(schema), table),
                None => TableName::new(None, &link.table),
            }
        });
        let active = table.is_some_and(|table| table.active);
        let superseded = !active && self.links_later_name(entry, &link.connection, &name);
        LinkState { connection: link.connection.clone(), name, active, superseded }
    }

    fn links_later_name(&self, entry: &Entry, connection: &str, name: &TableName) -> bool {
        let renames = self.0.get(connection).into_iter().flat_map(|found| &found.renames);
        let later = reached(name, &renames.map(|rename| (&rename.from, &rename.to)).collect::<Vec<_>>());
        let here = entry.links.iter().filter(|link| link.connection == connection);
        here.filter_map(|link| self.table(link))
            .any(|table| table.active && later.contains(&&table.record.name))
    }

    /// Whether the entry's formula would take a column of this link's table from another, were the link left out.
    pub(crate) fn is_misread_without(
        &self,
        db: &Db<'_, Organization>,
        entry: &Entry,
        link: &Link,
    ) -> Result<bool> {
        let links: Vec<_> = entry.links.iter().filter(|own| own.connection == link.connection).collect();
        let (Some(formula), Some(place)) = (&entry.formula, links.iter().position(|own| *own == link)) else {
            return Ok(false);
        };
        let names: Vec<_> = links.iter().map(|own| self.state(entry, own).name.table).collect();
        let mut linked = Vec::new();
        for (own, name) in links.iter().zip(&names) {
            let columns = self.table(own).map(|table| table.known_columns(db)).transpose()?;
            linked.push((name.as_str(), columns.flatten().unwrap_or_default()));
        }
        Ok(Formula::is_misread_without(formula, &linked, place))
    }

    /// The link to the table that a person typed, as it is saved.
    pub(super) fn link(&self, connection: &str, typed: &str) -> Result<Link> {
        let table = self.0.get(connection).ok_or_else(|| no_connection(connection))?.resolve(typed)?;
        Ok(Link { connection: connection.to_owned(), table: table.record.name.to_string() })
    }

    /// The one table that a file or a model can mean by this name. Its schema may be called otherwise here.
    pub(super) fn find(&self, connection: Option<&str>, name: &str) -> Option<Link> {
        let among = || self.0.keys().filter(|found| connection.is_none_or(|only| only == *found));
        let named = |name| among().filter_map(|found| self.link(found, name).ok()).collect::<Vec<_>>();
        let mut links = named(name);
        if links.is_empty() {
            links = named(name.rsplit_once('.')?.1);
        }
        links.pop().filter(|_| links.is_empty())
    }

    /// What a person typed without picking a table: `connection/table`, or a table that one connection has.
    fn typed(&self, text: &str) -> Result<Link> {
        if let Some((connection, table)) = text.split_once('/').filter(|(name, _)| self.0.contains_key(*name))
        {
            return self.link(connection, table);
        }
        let tried = self.0.keys().map(|connection| self.link(connection, text));
        let mut found: Vec<_> = tried
            .filter(|link| !link.as_ref().is_err_and(|error| error.code == ErrorCode::NotFound))
            .collect();
        let error = match found.pop() {
            Some(only) if found.is_empty() => return only,
            Some(_) => {
                Error::new(ErrorCode::Ambiguous, format!("More than one connection has a table \"{text}\"."))
            }
            None => Error::not_found(format!("There is no table named \"{text}\".")),
        };
        Err(error.remedy("Pick one under Linked tables, or clear that field."))
    }

    /// New links must name stored tables. Those in `kept` stay as they are, active or not. One without a
    /// connection is text that a person typed.
    pub(super) fn with_checked_links(&self, entry: Entry, kept: &[Link]) -> Result<Entry, Error> {
        let check = |link: &Link| match kept.contains(link) {
            true => Ok(link.clone()),
            false if link.connection.is_empty() => self.typed(link.table.trim()),
            false => self.link(&link.connection, &link.table),
        };
        Entry { links: entry.links.iter().map(check).collect::<Result<_>>()?, ..entry }.tidied()
    }
}
