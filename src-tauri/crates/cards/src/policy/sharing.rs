//! What a sample shows of a column that has no reason of its own: which values many different people share.

use std::collections::{HashMap, HashSet};

use tablekeep_domain::{Card, JsonKeys, Withheld};

use super::echoes::repeats;
use super::forms::{is_figure, is_plain_word};
use super::json_keys::json_keys;
use super::pattern;
use super::reasons::{Owner, Reason, Table};
use crate::values::Profile;

/// How many people, parents or rows must share a value.
pub const MANY: usize = 5;
/// Bounds the work on a wide table.
const MOST_OWNERS: usize = 8;
const ROWS_COMPARED: usize = 50;

#[derive(Default)]
pub struct Seen {
    /// For each value of many rows, whether those are of many different owners too.
    pub shared: HashMap<String, bool>,
    /// Nearly all of its rows hold a shared value.
    pub is_common: bool,
    pub pattern: Option<String>,
    /// It repeats a personal value of its own row, as the address of a profile repeats a name.
    pub echoes: bool,
    pub json: Option<JsonKeys>,
}

/// One for each column.
pub fn survey(table: &Table, card: &Card, profiles: &[Profile]) -> Vec<Seen> {
    let owners = Owners::of(table, profiles);
    let identifying: Vec<&Profile> = (card.columns.iter().zip(&table.columns).zip(profiles))
        .filter(|((column, judged), _)| column.withheld == Some(Withheld::Personal) && judged.owner.is_some())
        .map(|(_, profile)| profile)
        .take(MOST_OWNERS)
        .collect();
    let see = |(at, profile): (usize, &Profile)| {
        let reason = table.columns[at].reason;
        if card.columns[at].withheld == Some(Withheld::Json) && reason != Reason::Never {
            let is_shared = |rows: &[usize]| {
                table.columns[at].is_cleared || rows.len() >= MANY && owners.are_many(at, rows)
            };
            return Seen { json: json_keys(&card.columns[at].name, profile, &is_shared), ..Seen::default() };
        }
        if card.columns[at].withheld.is_some() || matches!(reason, Reason::Vouched | Reason::Thing) {
            return Seen::default();
        }
        if let Some(pairs) = table.pairs.as_ref().filter(|_| reason == Reason::Never) {
            return Seen { pattern: Some(pairs.shape(card, profiles).to_owned()), ..Seen::default() };
        }
        let is_repeated_text = |(value, rows): &(&str, u32)| *rows as usize >= MANY && !is_figure(value);
        if reason == Reason::Figure
            && !table.rows_are_people
            && !profile.distinct.iter().any(is_repeated_text)
        {
            return Seen::default();
        }
        let mut shared = owners.sharing(at, profile);
        // A view's joins can repeat one person's row without showing whose it is.
        if card.kind.is_view() && !owners.are_people(table) {
            shared.iter_mut().for_each(|(value, is_shared)| {
                *is_shared &= is_plain_word(value) || reason == Reason::Figure && is_figure(value)
            });
        }
        let is_common = profile.share(|value| shared.get(value) == Some(&true)) >= 0.9;
        let is_unknown = !is_common && reason == Reason::None;
        let echoes = is_unknown && table.columns[at].owner < Some(Owner::Parent);
        Seen {
            pattern: is_unknown.then(|| pattern::describe(profile)).flatten(),
            echoes: echoes && echo(profile, &identifying),
            shared,
            is_common,
            json: None,
        }
    };
    profiles.iter().enumerate().map(see).collect()
}

fn echo(profile: &Profile, personal: &[&Profile]) -> bool {
    let rows = (0..profile.places.len()).filter_map(|row| Some((row, profile.at(row)?))).take(ROWS_COMPARED);
    let (found, all) = rows.fold((0, 0), |(found, all), (row, text)| {
        (found + usize::from(repeats(text, personal.iter().filter_map(|own| own.at(row)))), all + 1)
    });
    found > 0 && found * 10 >= all * 3
}

struct Owners<'a> {
    /// The column that best tells whose a row is. Without one, each row is its own.
    main: Option<(usize, &'a Profile<'a>)>,
    others: Vec<(usize, &'a Profile<'a>)>,
}

impl<'a> Owners<'a> {
    fn of(table: &Table, profiles: &'a [Profile<'a>]) -> Self {
        let owner = |at: usize| table.columns[at].owner;
        // One tenant on every row tells nothing. One customer on every row does.
        let tells = |(at, profile): &(usize, &Profile)| match owner(*at) {
            Some(Owner::Person) => profile.filled > 0,
            Some(Owner::Parent) => profile.distinct.len() >= 2,
            Some(Owner::Perhaps) => profile.distinct.len() >= 3,
            None => false,
        };
        let mut others: Vec<_> = profiles.iter().enumerate().filter(tells).collect();
        others.sort_by_key(|(at, profile)| std::cmp::Reverse((owner(*at), profile.distinct.len())));
        others.truncate(MOST_OWNERS);
        let is_main = |(at, profile): &(usize, &Profile)| {
            owner(*at) >= Some(Owner::Parent) && profile.filled * 2 >= profile.places.len()
        };
        Self { main: others.iter().position(is_main).map(|at| others.remove(at)), others }
    }

    fn are_people(&self, table: &Table) -> bool {
        self.main.is_some_and(|(at, _)| table.columns[at].owner == Some(Owner::Person))
    }

    /// Whether these rows of a column belong to enough different owners.
    fn are_many(&self, at: usize, rows: &[usize]) -> bool {
        self.main.is_none_or(|(main, owners)| {
            let needed = owners.distinct.len().clamp(2, MANY);
            let mut seen = HashSet::new();
            main != at && rows.iter().any(|row| seen.insert(owners.places[*row]) && seen.len() >= needed)
        })
    }

    fn sharing(&self, at: usize, profile: &Profile) -> HashMap<String, bool> {
        let mut rows_of = vec![Vec::new(); profile.distinct.len()];
        for (row, place) in profile.places.iter().enumerate() {
            if let Some(place) = place.filter(|place| profile.distinct[*place].1 as usize >= MANY) {
                rows_of[place].push(row);
            }
        }
        let is_shared = |rows: &[usize]| {
            // All of its rows are one owner's, and most of that owner's rows have it.
            let goes_with = |(other, owners): &(usize, &Profile)| {
                owners.places[rows[0]].is_some_and(|only| {
                    *other != at
                        && rows.len() * 2 >= owners.distinct[only].1 as usize
                        && rows.iter().all(|row| owners.places[*row] == Some(only))
                })
            };
            self.are_many(at, rows) && !self.others.iter().any(goes_with)
        };
        let repeated = profile.distinct.iter().zip(rows_of).filter(|(_, rows)| !rows.is_empty());
        repeated.map(|((value, _), rows)| ((*value).to_owned(), is_shared(&rows))).collect()
    }
}
