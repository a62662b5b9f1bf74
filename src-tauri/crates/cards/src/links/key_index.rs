//! Every table's keys, under each name that another column might know them by.

use std::collections::{HashMap, HashSet};

use foldhash::fast::RandomState;
use tablekeep_domain::{Namespace, TableName};

use super::facts::{Class, ColumnFacts, LinkFacts};
use super::spelling::{Ending, Name, abbreviations, column_prefix, spelled, unprefixed};
use crate::names::{NameHint, Words, among, is_person};

/// A clue that more keys share than this tells nothing about which one is meant.
const MOST_SHARING: usize = 12;

#[derive(PartialEq, Eq, Hash)]
pub enum Clue {
    /// A key's own name, or its table's and its own together.
    Key(String, Option<Ending>),
    Table(String),
    /// The main words of a table's name, as `channel` is of `tv_channel`.
    Part(String),
    Abbreviation(String),
    People,
    Form(String),
}

impl Clue {
    pub fn key(name: &Name) -> Self {
        Self::Key(spelled(&name.stem), name.ending)
    }
}

pub struct Key<'a> {
    pub table: &'a LinkFacts,
    pub subject: Words,
    pub column: &'a ColumnFacts,
    pub ending: Option<Ending>,
    /// It is the table's id, and not just another unique column.
    pub identifies: bool,
    /// It is named for its table, and so is no other table's key that this one has a row for.
    pub is_own: bool,
    /// The rest of a key such as `(tenant_id, id)`.
    pub scope: Vec<&'a str>,
}

#[derive(Default)]
pub struct KeyIndex<'a> {
    keys: Vec<Key<'a>>,
    ids: HashMap<&'a TableName, &'a str>,
    /// Keys and tables' names are also entered under no schema.
    by_clue: HashMap<(Option<Namespace<'a>>, Clue), Vec<usize>, RandomState>,
}

impl<'a> KeyIndex<'a> {
    pub fn of(tables: &'a [LinkFacts]) -> Self {
        let mut index = Self::default();
        let stored = tables.iter().filter(|table| !table.is_view && table.has_rows());
        let stored: Vec<_> = stored.map(|table| (table, Words::subject(&table.name))).collect();
        let things: HashSet<_> =
            stored.iter().map(|(table, subject)| (table.name.namespace(), subject.head())).collect();
        for (table, subject) in &stored {
            let prefix = column_prefix(table);
            let id = find_id(table, subject, prefix, |word| things.contains(&(table.name.namespace(), word)));
            index.ids.extend(id.map(|id| (&table.name, id)));
            for column in &table.columns {
                let identifies = id == Some(column.name.as_str());
                if !identifies && !column.unique {
                    continue;
                }
                let name = Name::of(unprefixed(&column.name, prefix));
                let others = table.primary_key.iter().filter(|other| identifies && **other != column.name);
                let key = Key {
                    table,
                    column,
                    ending: name.ending,
                    identifies,
                    is_own: name.stem.is_empty() || name.abbreviates(subject),
                    scope: others.map(String::as_str).collect(),
                    subject: subject.clone(),
                };
                index.enter(key, &name);
            }
        }
        index
    }

    fn enter(&mut self, key: Key<'a>, name: &Name) {
        let (subject, at) = (&key.subject, self.keys.len());
        let hint = NameHint::of(&Words::of(&key.column.name));
        let far = || {
            let is_telling = match (name.stem.len(), name.ending) {
                (0, _) => false,
                (1, None) => {
                    key.column.class() == Class::Text
                        && (hint == NameHint::Id || key.identifies && hint == NameHint::Unknown)
                }
                _ => key.identifies || key.is_own || name.stem.starts_with(subject),
            };
            let qualified = Clue::Key(spelled(&[&subject[..], &name.stem].concat()), name.ending);
            let is_natural = key.column.class() != Class::Integer
                && matches!(hint, NameHint::Id | NameHint::Code | NameHint::Kind | NameHint::Label);
            let table = (key.identifies || is_natural).then(|| Clue::Table(spelled(subject)));
            [is_telling.then(|| Clue::key(name)), (!name.stem.is_empty()).then_some(qualified), table]
                .into_iter()
                .flatten()
        };
        let mut near: Vec<_> = far().collect();
        if key.identifies {
            near.extend((1..subject.len()).map(|from| Clue::Part(spelled(&subject[from..]))));
            if let [main @ .., last] = &subject[..]
                && among!(last, "header hdr profile account record dataset")
            {
                near.push(Clue::Part(spelled(main)));
            }
            near.extend(abbreviations(subject).into_iter().map(Clue::Abbreviation));
            near.extend(matches!(&subject[..], [only] if is_person(only)).then_some(Clue::People));
            near.extend(
                key.column.telling_form().filter(|_| key.is_own).map(|form| Clue::Form(form.to_owned())),
            );
        }
        let schema = key.table.name.namespace();
        let elsewhere = far().filter(|_| schema.is_some()).map(|clue| (None, clue));
        for entry in near.into_iter().map(|clue| (schema, clue)).chain(elsewhere) {
            let sharing = self.by_clue.entry(entry).or_default();
            if sharing.len() <= MOST_SHARING && sharing.last() != Some(&at) {
                sharing.push(at);
            }
        }
        self.keys.push(key);
    }

    /// The column that stands for one of the table's rows.
    pub fn id_of(&self, table: &LinkFacts) -> Option<&'a str> {
        self.ids.get(&table.name).copied()
    }

    pub fn find(&self, schema: Option<Namespace<'a>>, clue: Clue) -> Vec<&Key<'a>> {
        let sharing = self.by_clue.get(&(schema, clue)).filter(|sharing| sharing.len() <= MOST_SHARING);
        sharing.into_iter().flatten().map(|&at| &self.keys[at]).collect()
    }
}

/// The primary key, or the part of it that is the table's own. With no key: a column that is named as the table's
/// id, in full or for short, or else the first if it is named for the table's last word.
fn find_id<'a>(
    table: &'a LinkFacts,
    subject: &Words,
    prefix: &str,
    names_a_table: impl Fn(&str) -> bool,
) -> Option<&'a str> {
    let named = |column: &str, test: &dyn Fn(&Name) -> bool| {
        let name = Name::of(unprefixed(column, prefix));
        name.ending.is_some() && test(&name)
    };
    let is_id = |name: &Name| {
        name.stem.is_empty() && name.ending == Some(Ending::Id) || spelled(&name.stem) == spelled(subject)
    };
    let is_free =
        |name: &Name| name.stem.last().is_none_or(|last| last == subject.head() || !names_a_table(last));
    let is_short =
        |name: &Name| name.stem.len() >= subject.len() && name.abbreviates(subject) && is_free(name);
    let ends_alike = |name: &Name| name.stem.last() == subject.last();
    let columns = || table.columns.iter().map(|column| column.name.as_str());
    match &table.primary_key[..] {
        [only] => Some(only),
        [] => (columns().find(|column| named(column, &is_id)))
            .or_else(|| columns().find(|column| named(column, &is_short)))
            .or_else(|| columns().next().filter(|column| named(column, &ends_alike))),
        several => several.iter().map(String::as_str).find(|column| named(column, &is_id)),
    }
}
