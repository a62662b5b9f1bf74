//! Finds the list, a code table or one group of it, that a column's codes come from.

use std::collections::{BTreeSet, HashMap, HashSet};

use tablekeep_domain::{Namespace, TableName};

use super::facts::{Class, ColumnFacts, LinkFacts};
use crate::names::Words;

/// A value or a name that more lists share than this tells nothing about which one is meant.
const MOST_SHARING: usize = 100;

struct List<'a> {
    table: &'a LinkFacts,
    key: &'a ColumnFacts,
    group: Option<&'a str>,
    /// The group's code and its label, or else the table's name.
    names: Vec<Vec<String>>,
    values: HashSet<&'a str>,
}

#[derive(PartialEq, Eq, Hash)]
enum Clue<'a> {
    Value(&'a str),
    Group(&'a str),
    Name(String),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    None,
    SharedWord,
    SameName,
    /// The list's name is the column's comment, or its table and name together, as `order_status` is for
    /// `orders.status`.
    FullName,
    NamedInComment,
}

#[derive(Default)]
pub struct CodeLists<'a> {
    lists: Vec<List<'a>>,
    /// Every list is also entered under no schema.
    by_clue: HashMap<(Option<Namespace<'a>>, Clue<'a>), Vec<usize>>,
    ungrouped: HashMap<&'a TableName, usize>,
}

impl<'a> CodeLists<'a> {
    pub fn of(tables: &'a [LinkFacts]) -> Self {
        let mut all = Self::default();
        let group_labels: HashMap<_, _> = tables
            .iter()
            .flat_map(|table| {
                table
                    .group_labels
                    .iter()
                    .map(|(group, label)| ((table.name.namespace(), group.as_str()), label))
            })
            .collect();
        for table in tables {
            let Some(key) = table.code_table.as_ref().and_then(|found| table.column(&found.code)) else {
                continue;
            };
            for (group, values) in &table.lists {
                let (at, group) = (all.lists.len(), group.as_deref());
                // `G07` is a serial number, whose letters say nothing.
                let own = group.map_or_else(
                    || Some(Words::subject(&table.name)),
                    |group| (!group.ends_with(|c: char| c.is_ascii_digit())).then(|| Words::of(group)),
                );
                let label = group
                    .and_then(|group| group_labels.get(&(table.name.namespace(), group)))
                    .map(|label| Words::of(label));
                let names: Vec<_> = own.iter().chain(&label).map(|words| words.stem().to_vec()).collect();
                for schema in table.name.namespace().map(Some).into_iter().chain([None]) {
                    let clues = values.iter().map(|value| Clue::Value(value));
                    for clue in clues
                        .chain(group.map(Clue::Group))
                        .chain(names.iter().map(|name| Clue::Name(name.join(" "))))
                    {
                        all.by_clue.entry((schema, clue)).or_default().push(at);
                    }
                }
                if group.is_none() {
                    all.ungrouped.insert(&table.name, at);
                }
                all.lists.push(List {
                    table,
                    key,
                    group,
                    names,
                    values: values.iter().map(String::as_str).collect(),
                });
            }
        }
        all
    }

    /// False when the target is a code table whose keys are not this column's values.
    pub fn admits(&self, target: &LinkFacts, key: &str, column: &ColumnFacts) -> bool {
        let list =
            self.ungrouped.get(&target.name).map(|&at| &self.lists[at]).filter(|list| list.key.name == key);
        list.zip(column.codes.as_ref()).is_none_or(|(list, codes)| list.covers(codes))
    }

    /// The code table, its key and the group, if one list fits better than every other.
    pub fn target(
        &self,
        table: &'a LinkFacts,
        subject: &Words,
        column: &'a ColumnFacts,
        words: &Words,
    ) -> Option<(&'a LinkFacts, &'a str, Option<&'a str>)> {
        let codes = column.codes.as_ref().filter(|_| !self.lists.is_empty())?;
        let stem = words.stem();
        let full_name = [&subject[..], stem].concat();
        let comment = column.comment.as_deref().unwrap_or_default();
        let mentions: Vec<&str> = comment
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .filter(|word| word.len() > 2 && word.chars().any(char::is_alphabetic))
            .collect();
        let described = Words::of(comment);
        let name_likeness = |name: &Vec<String>| {
            if name.is_empty() {
                Likeness::None
            } else if name.len() > stem.len() && full_name.ends_with(name) || name == described.stem() {
                Likeness::FullName
            } else if stem.ends_with(name) {
                Likeness::SameName
            } else if stem.iter().any(|word| name.contains(word)) {
                Likeness::SharedWord
            } else {
                Likeness::None
            }
        };
        let likeness = |list: &List| match list.group {
            Some(group) if mentions.contains(&group) => Likeness::NamedInComment,
            _ => list.names.iter().map(name_likeness).max().unwrap_or(Likeness::None),
        };
        // Numbers and single letters are in every list, so only a name can place them.
        let telling = codes
            .iter()
            .filter(|code| code.chars().count() > 1 && code.chars().any(char::is_alphabetic))
            .count();
        let least = match telling {
            0 => Likeness::SameName,
            1 | 2 if !codes.iter().any(|code| is_coined(code)) => Likeness::SharedWord,
            _ => Likeness::None,
        };
        let best_in = |schema: Option<Namespace<'a>>| {
            let clues = (codes.iter().take(3).map(|code| Clue::Value(code)))
                .chain(mentions.iter().map(|word| Clue::Group(word)))
                .chain([Clue::Name(described.stem().join(" "))])
                .chain((0..full_name.len()).map(|from| Clue::Name(full_name[from..].join(" "))));
            let sharing = clues
                .filter_map(|clue| self.by_clue.get(&(schema, clue)))
                .filter(|lists| lists.len() <= MOST_SHARING);
            let candidates: BTreeSet<usize> = sharing.flatten().copied().collect();
            let mut fits: Vec<_> = candidates
                .into_iter()
                .map(|at| (likeness(&self.lists[at]), at))
                .filter(|&(likeness, at)| {
                    let list = &self.lists[at];
                    let comparable = list.key.class() == column.class()
                        || list.key.class() == Class::Text && list.group.is_some();
                    likeness >= least && comparable && list.table.name != table.name && list.covers(codes)
                })
                .collect();
            fits.sort_unstable();
            let best = fits.pop()?;
            Some(fits.last().is_none_or(|next| next.0 < best.0).then_some(best.1))
        };
        let list = &self.lists[best_in(table.name.namespace()).or_else(|| best_in(None))??];
        Some((list.table, &list.key.name, list.group))
    }
}

impl List<'_> {
    /// Without a foreign key, real columns collect the odd code that their list lacks.
    fn covers(&self, codes: &[String]) -> bool {
        codes.iter().filter(|code| self.values.contains(code.as_str())).count() * 4 >= codes.len() * 3
    }
}

/// Codes such as `BBST01` are made up for one list, unlike words.
fn is_coined(code: &str) -> bool {
    code.len() >= 4 && code.chars().any(char::is_alphabetic) && code.chars().any(|c| c.is_ascii_digit())
}
