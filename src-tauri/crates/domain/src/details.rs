//! How a table's keys and comments differ from its card's.

use std::collections::{BTreeSet, HashMap};

use crate::{Card, Change, ListedTable, TableDetails, name_before};

/// A key's columns, whose order says nothing about the rows.
type Key<'a> = BTreeSet<&'a str>;

fn key(columns: &[String]) -> Key<'_> {
    columns.iter().map(String::as_str).collect()
}

fn comment_change(column: Option<&String>, from: &Option<String>, to: &Option<String>) -> Option<Change> {
    let from = from.as_ref()?;
    let is_same = from.split_whitespace().eq(to.as_deref().unwrap_or_default().split_whitespace());
    (!is_same).then(|| Change::CommentChanged { column: column.cloned(), from: from.clone(), to: to.clone() })
}

impl Card {
    /// For each listed column that is on the card, its place in the list and its place on the card.
    fn places_in(&self, live: &ListedTable) -> Vec<(usize, usize)> {
        let pairs = self.outline().pair_with(&live.outline()).into_iter().enumerate();
        pairs.filter_map(|(listed, pair)| Some((listed, pair.known?))).collect()
    }

    /// The present name of each of the card's columns that is still there.
    pub fn live_names<'a>(&'a self, live: &'a ListedTable) -> HashMap<&'a str, &'a str> {
        let names = |(listed, own): (usize, usize)| (&*self.columns[own].name, &*live.columns[listed].name);
        self.places_in(live).into_iter().map(names).collect()
    }

    /// Keys and comments. Those that came or went with their column are told by the column's own change.
    pub fn detail_changes(&self, live: &ListedTable, details: &TableDetails) -> Vec<Change> {
        let mut changes = self.key_changes(live, details);
        changes.extend(comment_change(None, &self.comment, &details.comment));
        for (listed, own) in self.places_in(live) {
            let (name, now) = (&live.columns[listed].name, &details.columns[listed].comment);
            changes.extend(comment_change(Some(name), &self.columns[own].comment, now));
        }
        changes
    }

    fn key_changes(&self, live: &ListedTable, details: &TableDetails) -> Vec<Change> {
        let names = self.live_names(live);
        let as_named_now = |columns: &Vec<String>| -> Option<Vec<String>> {
            columns.iter().map(|name| Some((*names.get(name.as_str())?).to_owned())).collect()
        };
        let is_on_card =
            |columns: &[String]| columns.iter().all(|name| names.values().any(|own| own == name));
        let mut changes = Vec::new();

        let (old_primary, primary) =
            (as_named_now(&self.primary_key).unwrap_or_default(), &details.primary_key);
        if key(&old_primary) != key(primary) && (!old_primary.is_empty() || is_on_card(primary)) {
            changes.push(Change::KeyChanged {
                primary: true,
                from: old_primary.clone(),
                to: primary.clone(),
            });
        }
        let old_unique: Vec<_> = self.unique_keys.iter().filter_map(as_named_now).collect();
        // A unique key that repeats the present primary one says nothing more.
        let only_in = |own: &[Vec<String>], other: &[Vec<String>]| {
            let mut seen: BTreeSet<Key> = other.iter().chain([primary]).map(|one| key(one)).collect();
            own.iter().filter(|one| is_on_card(one) && seen.insert(key(one))).cloned().collect::<Vec<_>>()
        };
        let gone = only_in(&old_unique, &details.unique_keys).into_iter().map(|from| (from, Vec::new()));
        let new = only_in(&details.unique_keys, &old_unique).into_iter().map(|to| (Vec::new(), to));
        changes.extend(gone.chain(new).map(|(from, to)| Change::KeyChanged { primary: false, from, to }));
        changes
    }

    /// A first comment makes nothing on the card false, so it just joins it. False if there was none.
    pub fn adopt_first_comments(&mut self, live: &ListedTable, details: &TableDetails) -> bool {
        let adopt = |own: &mut Option<String>, now: &Option<String>| {
            let is_first = own.is_none() && now.is_some();
            if is_first {
                own.clone_from(now);
            }
            is_first
        };
        let mut adopted = adopt(&mut self.comment, &details.comment);
        for (listed, own) in self.places_in(live) {
            adopted |= adopt(&mut self.columns[own].comment, &details.columns[listed].comment);
        }
        adopted
    }

    /// Puts the present keys, comments and labels in the place of those that are known to be false.
    pub fn catch_up(&mut self, changes: &[Change]) {
        self.outdate_row_facts(changes);
        let on_card = |columns: &[String]| -> Vec<String> {
            columns.iter().map(|name| name_before(name, changes).to_owned()).collect()
        };
        for change in changes {
            match change {
                Change::KeyChanged { primary: true, to, .. } => self.primary_key = on_card(to),
                Change::KeyChanged { primary: false, from, to } => {
                    let (from, to) = (on_card(from), on_card(to));
                    self.unique_keys.retain(|own| ![key(&from), key(&to)].contains(&key(own)));
                    self.unique_keys.extend((!to.is_empty()).then_some(to));
                }
                Change::CommentChanged { column: None, to, .. } => self.comment.clone_from(to),
                Change::CommentChanged { column: Some(column), to, .. } => {
                    if let Some(own) = self.column_mut(name_before(column, changes)) {
                        own.comment.clone_from(to);
                    }
                }
                Change::LabelChanged(change) => {
                    let labels: HashMap<_, _> =
                        change.labels.iter().map(|label| ((&label.group, &label.value), &label.to)).collect();
                    let column = self.column_mut(name_before(&change.column, changes));
                    let set = column.and_then(|column| column.values.codes.as_mut());
                    for code in set.into_iter().flat_map(|set| &mut set.values) {
                        if let Some(label) = labels.get(&(&code.group, &code.value)).map(|to| (*to).clone()) {
                            code.label = label;
                        }
                    }
                }
                _ => {}
            }
        }
    }
}
