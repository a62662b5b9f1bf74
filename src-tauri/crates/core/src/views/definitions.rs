//! Reading the definitions of views, and of the views under them.

use std::collections::{BTreeSet, HashMap, HashSet};

use tablekeep_domain::{Connection, ListedTable, Result, TableName, TableRecord};
use tablekeep_sources::{CELL_CHARS, Source, driver};
use tablekeep_sql::{Resolved, Statement, Tables, resolve};

/// Nothing here is run, so nothing is refused but syntax that the resolver does not know.
pub(crate) fn with_view<T>(
    connection: &Connection,
    definition: &str,
    tables: &dyn Tables,
    ask: impl FnOnce(&Resolved) -> T,
) -> Result<T> {
    let address = &connection.settings.address;
    let statement = Statement::parse_view(definition, tablekeep_sources::dialect(address.engine))?;
    Ok(ask(&resolve(&statement, &address.database, tables)?))
}

/// A workspace of format 1 has only the start of a long SQLite view, until a check reads it again.
pub(crate) fn may_be_cut(definition: &str) -> bool {
    definition.starts_with("CREATE") && definition.chars().count() == CELL_CHARS
}

/// Every word and everything between quotes.
pub(crate) fn names_in(definition: &str) -> BTreeSet<&str> {
    let words = definition.split(|c: char| !c.is_alphanumeric() && !"_$".contains(c));
    let quoted = [&['"'][..], &['`'], &['[', ']']].into_iter().flat_map(|quotes| definition.split(quotes));
    words.chain(quoted).collect()
}

/// Finds the tables that a definition may name, without parsing it.
pub(crate) struct Mentions<'a>(HashMap<String, BTreeSet<&'a TableName>>);

impl<'a> Mentions<'a> {
    pub(crate) fn of(tables: impl Iterator<Item = &'a TableName>) -> Self {
        let mut by_name = HashMap::<_, BTreeSet<_>>::new();
        for table in tables {
            by_name.entry(table.table.to_lowercase()).or_default().insert(table);
        }
        Self(by_name)
    }

    pub(crate) fn within(&self, definition: &str) -> BTreeSet<&'a TableName> {
        let names = names_in(definition).into_iter();
        names.filter_map(|name| self.0.get(&name.to_lowercase())).flatten().copied().collect()
    }
}

/// A definition is `None` where the account may not see it.
pub(super) async fn read(
    connection: &Connection,
    source: &dyn Source,
    stored: &[TableRecord],
    listed: &[ListedTable],
    mut next: Vec<TableName>,
) -> HashMap<TableName, Result<Option<String>>> {
    let stored = stored.iter().map(|table| (&table.name, table.kind));
    let kinds: HashMap<_, _> = stored.chain(listed.iter().map(|table| (&table.name, table.kind))).collect();
    let views = Mentions::of(kinds.iter().filter(|(_, kind)| kind.is_view()).map(|(name, _)| *name));
    let (mut found, mut asked) = (HashMap::new(), next.iter().cloned().collect::<HashSet<_>>());
    while !next.is_empty() {
        let mut inner = Vec::new();
        for (name, definition) in next.iter().zip(source.definitions(&next).await) {
            if let Ok(Some(text)) = &definition {
                inner.extend(views.within(text).into_iter().cloned());
                if driver(connection.settings.address.engine).abilities.shows_unreadable_views {
                    let named = with_view(connection, text, &Vec::new(), |view| {
                        view.unknown_tables.iter().map(|(name, _)| name.clone()).collect::<Vec<_>>()
                    });
                    let named = named.unwrap_or_default();
                    inner.extend(named.into_iter().filter(|name| !kinds.contains_key(name)));
                }
            }
            if kinds.contains_key(name) || definition != Ok(None) {
                found.insert(name.clone(), definition);
            }
        }
        next = inner.into_iter().filter(|name| asked.insert(name.clone())).collect();
    }
    found
}
