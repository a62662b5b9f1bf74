//! Which columns of views come from personal columns.

use std::collections::{BTreeSet, HashMap};

use tablekeep_cards::{looks_personal, personal_before_reading};
use tablekeep_domain::{Connection, Edits, ListedTable, Result, TableId, TableName, TableRecord, Withheld};
use tablekeep_guard::{Column, Guard};
use tablekeep_store::{Db, Organization};

/// Finds the things that a definition may name, without parsing it.
pub(super) struct Mentions<T>(HashMap<String, Vec<T>>);

impl<T> Mentions<T> {
    pub(super) fn new(things: impl Iterator<Item = T>, name: impl Fn(&T) -> &TableName) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        things.for_each(|thing| by_name.entry(name(&thing).table.to_lowercase()).or_default().push(thing));
        Self(by_name)
    }

    pub(super) fn within(&self, definition: &str) -> Vec<&T> {
        names_in(definition).iter().filter_map(|name| self.0.get(name)).flatten().collect()
    }
}

/// Every word and everything between quotes, in lower case.
fn names_in(definition: &str) -> BTreeSet<String> {
    let words = definition.split(|c: char| !c.is_alphanumeric() && !"_$".contains(c));
    let quoted = [&['"'][..], &['`'], &['[', ']']].into_iter().flat_map(|quotes| definition.split(quotes));
    words.chain(quoted).map(str::to_lowercase).collect()
}

pub(super) struct Lineage<'a> {
    pub(super) db: &'a Db<'a, Organization>,
    pub(super) connection: &'a Connection,
    pub(super) stored: &'a [TableRecord],
    /// Whatever is not listed goes by its card.
    pub(super) listed: &'a [ListedTable],
    pub(super) edited: Option<(TableId, &'a Edits)>,
}

#[derive(Default)]
struct Known {
    /// None for a table that has no card and is not listed.
    columns: Vec<Column>,
    edits: Edits,
}

impl Lineage<'_> {
    /// For each view, its columns that carry personal values, less those that an administrator cleared.
    pub(super) fn inherited(
        &self,
        definitions: &[(TableName, String)],
    ) -> Result<HashMap<TableName, Vec<String>>> {
        let mut tables = HashMap::<&TableName, (Option<TableId>, Option<&ListedTable>)>::new();
        self.stored.iter().for_each(|table| tables.entry(&table.name).or_default().0 = Some(table.id));
        self.listed.iter().for_each(|table| tables.entry(&table.name).or_default().1 = Some(table));
        let mentions = Mentions::new(tables.keys().copied(), |name| name);
        let reads: Vec<_> = definitions.iter().map(|(_, definition)| mentions.within(definition)).collect();

        let mut known = HashMap::new();
        for name in reads.iter().flatten().map(|name| **name).chain(definitions.iter().map(|(view, _)| view))
        {
            if !known.contains_key(name) {
                let (id, live) = tables.get(name).copied().unwrap_or_default();
                known.insert(name, self.load(id, live)?);
            }
        }

        let mut inherited = HashMap::<TableName, Vec<String>>::new();
        // A view over views learns more each time that one of those does.
        let mut due: Vec<usize> = (0..definitions.len()).collect();
        while let Some(at) = due.pop() {
            let (name, definition) = &definitions[at];
            let read: Vec<_> = reads[at].iter().map(|table| (**table, &known[**table])).collect();
            let personal = self.follow(definition, &known[name].columns, &read);
            let Some(Known { columns, edits }) = known.get_mut(name) else { continue };
            let mut learned = false;
            for (column, _) in columns.iter_mut().zip(personal).filter(|(_, personal)| *personal) {
                if edits.column(&column.name).personal != Some(false) {
                    learned |= !std::mem::replace(&mut column.personal, true);
                    inherited.entry(name.clone()).or_default().push(column.name.clone());
                }
            }
            if learned {
                due.extend((0..definitions.len()).filter(|other| reads[*other].contains(&&name)));
            }
        }
        Ok(inherited)
    }

    fn load(&self, id: Option<TableId>, live: Option<&ListedTable>) -> Result<Known> {
        let card = id.map(|id| self.db.card(id)).transpose()?.flatten();
        let mut edits = match (id, self.edited) {
            (Some(id), Some((edited, edits))) if id == edited => edits.clone(),
            (Some(id), _) => self.db.edits(id)?,
            (None, _) => Edits::default(),
        };
        if let (Some(card), Some(live)) = (&card, live) {
            edits = edits.follow_renames(card, live);
        }
        let names: Vec<(&String, bool)> = match live {
            Some(live) => {
                live.columns.iter().map(|column| &column.name).zip(personal_before_reading(live)).collect()
            }
            None => card.iter().flat_map(|card| &card.columns).map(|column| (&column.name, false)).collect(),
        };
        let column = |(name, unread): (&String, bool)| {
            let on_card = card.as_ref().and_then(|card| card.column(name));
            let analyzed = on_card.map(|column| column.withheld == Some(Withheld::Personal));
            let personal = edits.column(name).personal.or(analyzed).unwrap_or(unread);
            Column { name: name.clone(), personal, codes: None }
        };
        Ok(Known { columns: names.into_iter().map(column).collect(), edits })
    }

    fn follow(&self, definition: &str, columns: &[Column], read: &[(&TableName, &Known)]) -> Vec<bool> {
        let tables: Vec<_> = (read.iter().filter(|(_, known)| !known.columns.is_empty()))
            .map(|(name, known)| ((*name).clone(), known.columns.clone()))
            .collect();
        let guess = |table: &TableName, column: &str| {
            let mut namesakes = read.iter().filter(|(name, _)| name.table.eq_ignore_ascii_case(&table.table));
            let flag = namesakes.find_map(|(_, known)| known.edits.column(column).personal);
            flag.unwrap_or_else(|| looks_personal(table, column))
        };
        let address = &self.connection.settings.address;
        let guard = Guard {
            engine: address.engine,
            database: &address.database,
            extra_functions: &[],
            tables: &tables,
        };
        let names: Vec<_> = columns.iter().map(|column| column.name.as_str()).collect();
        guard.personal_in_view(definition, &names, &guess).unwrap_or_else(|_| {
            // Past the parser: if it names a personal column, only the namesakes of ordinary ones are safe.
            let words = names_in(definition);
            let mentioned = (tables.iter().flat_map(|(_, columns)| columns))
                .filter(|column| words.contains(&column.name.to_lowercase()));
            let (personal, ordinary): (Vec<_>, Vec<_>) = mentioned.partition(|column| column.personal);
            let is_ordinary =
                |name: &str| ordinary.iter().any(|column| column.name.eq_ignore_ascii_case(name));
            names.iter().map(|name| !personal.is_empty() && !is_ordinary(name)).collect()
        })
    }
}
