//! Which columns of views come from withheld columns.

mod definition;
mod known;
mod namesakes;

use std::collections::{BTreeSet, HashMap};

use tablekeep_domain::{Connection, ListedTable, Result, TableId, TableKind, TableName, TableRecord};
use tablekeep_store::{Db, Organization};

use self::definition::Read;
use self::known::{Followed, KnownColumn};
use self::namesakes::Namesakes;
use super::Inherited;
use super::definitions::{Mentions, names_in};

const DERIVED: &str = "may reveal withheld values";
const UNSEEN: &str = "of unknown origin without SHOW VIEW";

pub(super) struct Lineage<'a> {
    pub(super) db: &'a Db<'a, Organization>,
    pub(super) connection: &'a Connection,
    pub(super) stored: &'a [TableRecord],
    pub(super) listed: &'a [ListedTable],
}

impl Lineage<'_> {
    /// For each view, what its columns inherit, less those that an administrator cleared.
    pub(super) fn inherited(
        &self,
        views: &[(TableName, Option<String>)],
    ) -> Result<HashMap<TableName, Inherited>> {
        let mut places = HashMap::<&TableName, (Option<TableId>, Option<&ListedTable>)>::new();
        self.stored.iter().for_each(|table| places.entry(&table.name).or_default().0 = Some(table.id));
        self.listed.iter().for_each(|table| places.entry(&table.name).or_default().1 = Some(table));
        // A view can still show a flagged column of a table that was revoked and cleaned up.
        let edited = self.db.edited_tables(self.connection.id)?;
        let forgotten: Vec<_> = edited.iter().filter(|name| !places.contains_key(name)).collect();
        places.extend(forgotten.iter().map(|name| (*name, (None, None))));
        let mentions = Mentions::of(places.keys().copied().chain(views.iter().map(|(name, _)| name)));
        // A view whose definition is hidden may read any table.
        let kinds = (self.stored.iter().map(|table| (&table.name, table.kind)))
            .chain(self.listed.iter().map(|table| (&table.name, table.kind)))
            .chain(forgotten.iter().map(|name| (*name, TableKind::Table)));
        let any_hidden = views.iter().any(|(_, definition)| definition.is_none());
        let base_tables: BTreeSet<_> =
            kinds.filter(|(_, kind)| any_hidden && *kind != TableKind::View).map(|(name, _)| name).collect();
        let reads: Vec<_> = views
            .iter()
            .map(|(view, text)| {
                // `CREATE VIEW` names the view too, whose own columns would then pass for ordinary ones.
                text.iter()
                    .flat_map(|text| mentions.within(text))
                    .filter(|own| *own != view)
                    .collect::<Vec<_>>()
            })
            .collect();

        let mut known = HashMap::new();
        for &name in reads
            .iter()
            .flatten()
            .chain(&base_tables)
            .chain(&views.iter().map(|view| &view.0).collect::<Vec<_>>())
        {
            if !known.contains_key(name) {
                let (id, live) = places.get(name).copied().unwrap_or_default();
                known.insert(name, self.load(name, id, live)?);
            }
        }
        for (name, definition) in views {
            if let Some(view) = known.get_mut(name).filter(|view| view.columns.is_empty()) {
                // Nothing lists its columns, so they are among its words.
                let column = |word: &str| KnownColumn { name: word.into(), ..KnownColumn::default() };
                view.columns = definition.iter().flat_map(|text| names_in(text)).map(column).collect();
            }
        }
        let everywhere = Namesakes::among(base_tables.iter().flat_map(|name| &known[name].columns));

        let mut inherited = HashMap::new();
        let mut due: BTreeSet<usize> = (0..views.len()).collect();
        while let Some(at) = due.pop_first() {
            let (name, definition) = &views[at];
            let columns = &known[name].columns;
            let (followed, reason) = match definition {
                Some(text) => {
                    let tables = reads[at].iter().map(|name| (*name, &known[name])).collect();
                    (self.follow(columns, &Read { tables, definition: text }), DERIVED)
                }
                None => {
                    let (personal, withheld): (Vec<_>, _) =
                        columns.iter().map(|column| everywhere.judge(column)).unzip();
                    (Followed { secret: personal.clone(), personal, withheld, pairs: Vec::new() }, UNSEEN)
                }
            };
            let Some(view) = known.get_mut(name) else { continue };
            let (own, learned) = view.inherit(followed, reason);
            inherited.insert(name.clone(), own);
            // A view over views learns more each time that one of those does.
            due.extend((0..views.len()).filter(|other| learned && reads[*other].contains(&name)));
        }
        Ok(inherited)
    }
}
