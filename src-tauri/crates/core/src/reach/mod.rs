//! The tables that one asker can use. Every route to a model starts here.

mod audience;
mod card_view;
mod deprecation;
mod facts;
mod names;
mod signals;
mod view_base;
mod view_sql;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use tablekeep_domain::{
    Change, Connection, Result, RoleLogin, TableId, TableName, UsableTable, linked_table, resolve_table,
    usable,
};
use tablekeep_sources::Source;
use tablekeep_sql::Dialect;
use tablekeep_store::{Db, Organization};

pub(crate) use self::audience::{Audience, CodeTables, Shown};
pub(crate) use self::card_view::{card_view, readable_card};
pub(crate) use self::facts::{table_facts, unread_column};
pub(crate) use self::names::WITHHELD;
use crate::Session;
use crate::lookup::{connection_named, not_reached, role_named};
use crate::views::ViewSignals;

/// What one session can use of one connection.
pub(crate) struct Reach {
    pub(crate) connection: Connection,
    /// In order of schema and name.
    pub(crate) tables: Vec<UsableTable>,
    /// Absent without a role, when all that is stored is shown.
    pub(crate) audience: Option<Arc<Audience>>,
    /// The role's own. Without one, statements go through the connection's account.
    pub(crate) login: Option<RoleLogin>,
    places: HashMap<TableId, usize>,
    /// By each table's own name, in lower case.
    namesakes: OnceLock<HashMap<String, Vec<usize>>>,
    view_signals: OnceLock<ViewSignals>,
}

impl Reach {
    pub(crate) fn read(
        db: &Db<'_, Organization>,
        connection: Connection,
        audience: Option<Arc<Audience>>,
    ) -> Result<Self> {
        let (tables, places, namesakes, view_signals) = Default::default();
        let login =
            audience.as_ref().map(|own| db.role_login(&own.role.name, connection.id)).transpose()?.flatten();
        let mut reach = Self { connection, tables, audience, login, places, namesakes, view_signals };
        let mut tables = db.tables(reach.connection.id)?;
        reach.screen_replacements(db, &mut tables)?;
        for mut table in tables {
            // What a follower has was screened before it was published.
            if let Some(audience) = &reach.audience
                && reach.connection.published.is_none()
                && (!table.signals.is_empty() || table.changes.iter().any(Change::quotes_rows))
                && audience.gets_no_values_of(db, table.id)?
            {
                table.changes.retain(|change| !change.quotes_rows());
                table.signals.clear();
            }
            reach.screen_changes(db, &mut table.changes)?;
            let role = reach.audience.as_ref().map(|audience| &audience.role);
            reach.tables.extend(usable(table, &reach.connection, role));
        }
        reach.places = reach.tables.iter().enumerate().map(|(place, table)| (table.id, place)).collect();
        Ok(reach)
    }

    /// Takes out what is for the workspace's owner alone: a view's SQL, and the names of tables outside the role.
    pub(crate) fn screen_changes(&self, db: &Db<'_, Organization>, changes: &mut [Change]) -> Result<()> {
        for change in changes {
            match change {
                Change::ViewRedefined { diff } => *diff = None,
                Change::CommentChanged { from, to, .. } => to
                    .iter_mut()
                    .chain([from])
                    .try_for_each(|text| self.shows_text(db, text, &[]).map(drop))?,
                _ => {}
            }
        }
        Ok(())
    }

    pub(crate) fn table(&self, id: TableId) -> Option<&UsableTable> {
        self.places.get(&id).map(|&place| &self.tables[place])
    }

    /// Whether an MCP host gets people's names. A role's word outranks the connection's.
    pub(crate) fn shows_names(&self) -> bool {
        let by_role = self.audience.as_ref().and_then(|audience| audience.role.show_names);
        by_role.unwrap_or(self.connection.settings.options.show_names)
    }

    pub(crate) fn dialect(&self) -> &'static Dialect {
        tablekeep_sources::dialect(self.connection.settings.address.engine)
    }

    pub(crate) fn named(&self, name: &TableName) -> Option<&UsableTable> {
        self.tables.binary_search_by(|table| table.name.cmp(name)).ok().map(|place| &self.tables[place])
    }

    /// In any schema and any letter case.
    pub(crate) fn called(&self, table: &str) -> impl Iterator<Item = &UsableTable> + use<'_> {
        let namesakes = self.namesakes.get_or_init(|| {
            let mut namesakes = HashMap::<_, Vec<_>>::new();
            for (place, table) in self.tables.iter().enumerate() {
                namesakes.entry(table.name.table.to_lowercase()).or_default().push(place);
            }
            namesakes
        });
        namesakes.get(&table.to_lowercase()).into_iter().flatten().map(|&place| &self.tables[place])
    }

    /// The table that a glossary link spells exactly.
    pub(crate) fn linked(&self, link: &str) -> Option<&UsableTable> {
        let endings = [0].into_iter().chain(link.match_indices('.').map(|(dot, _)| dot + 1));
        let alike: Vec<_> = endings.flat_map(|start| self.called(&link[start..])).collect();
        linked_table(link, &alike, |table| &table.name).copied()
    }

    /// A table that is not usable gets the reply of one that never existed.
    pub(crate) fn resolve(&self, typed: &str) -> Result<&UsableTable> {
        resolve_table(typed, &self.tables, |table| &table.name)
    }
}

/// By connection and role, valid for one revision of the store.
#[derive(Default)]
pub(crate) struct Reaches(Mutex<(i64, HashMap<ReachKey, Arc<Reach>>)>);

type ReachKey = (String, Option<String>);

impl Session {
    /// The one way from a session's tools to a database.
    pub(crate) async fn source_for(&self, reach: &Reach) -> Result<Arc<dyn Source>> {
        self.sources.through(&reach.connection, reach.login.as_ref()).await
    }

    /// As of this moment, whichever process made the last change.
    pub(crate) fn reach(&self, connection: &str) -> Result<Arc<Reach>> {
        let mut cache = self.reaches.0.lock();
        let revision = self.organization.revision()?;
        if cache.0 != revision {
            *cache = (revision, HashMap::new());
        }
        let key = (connection.to_owned(), self.role_name().map(str::to_owned));
        if let Some(reach) = cache.1.get(&key) {
            return Ok(reach.clone());
        }
        let reach = self.organization.read(|db| {
            let role = self.role_name().map(|role| role_named(db, role)).transpose()?;
            let connection = match &role {
                Some(role) => db
                    .connection_named(connection)?
                    .filter(|_| role.reaches(connection))
                    .ok_or_else(|| not_reached(role, connection))?,
                None => connection_named(db, connection)?,
            };
            Reach::read(db, connection, role.map(Audience::new).map(Arc::new)).map(Arc::new)
        })?;
        cache.1.insert(key, reach.clone());
        Ok(reach)
    }
}
