//! Which tables belong together. Many databases declare no keys, and their names still say what joins what.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use tablekeep_domain::split_words;

use crate::index::Table;
use crate::lists::Lists;
use crate::style::Style;
use crate::weights::*;
use crate::words::{is_filler, normalized, stem};

/// The last word of a column that refers to a table, as in `customer_id`.
const KEY_WORDS: [&str; 7] = ["id", "key", "code", "cd", "no", "number", "fk"];
/// The same where a name has no breaks, as in `customerid`, each with the fewest letters that must come before it.
const KEY_ENDINGS: [(&str, usize); 4] = [("id", 1), ("code", 3), ("key", 3), ("no", 3)];

/// A name that more tables have says nothing of any two of them.
const MOST_SHARERS: usize = 30;
/// These two bound the time of a search.
const MOST_LINKS: usize = 128;
const MOST_WEAK_LINKS: usize = 32;
const WEAK: f32 = 0.5;
const LONELIEST: f32 = 0.05;
const NEGLIGIBLE: f32 = 0.003;
/// A table this narrow that opens with two keys links two others, and neither key is its own.
const WIDEST_LINK_TABLE: usize = 4;

/// By table.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Links {
    pub from: Lists<Link>,
    /// What it costs to pass through, since a path through a table that joins everything says little.
    pub tolls: Vec<f32>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Link {
    pub to: u32,
    pub cost: f32,
}

struct Guess {
    to: usize,
    /// How likely it is that the two are joined. One for a join that a card has.
    strength: f32,
}

pub(crate) fn cost_of(strength: f32) -> f32 {
    LINK - DOUBT * strength.ln()
}

/// What a column's name says.
struct Reference {
    is_key: bool,
    /// The names of the tables that it may point to, each with how likely it is.
    targets: Vec<(String, f32)>,
}

impl Reference {
    fn of(column: &str) -> Self {
        let mut words = words_of(column);
        while words.pop_if(|last| last.starts_with(char::is_numeric)).is_some() {}
        let mut is_key = words.pop_if(|last| KEY_WORDS.contains(&last.trim_end_matches('s'))).is_some();
        if let Some(last) = words.last_mut().filter(|_| !is_key) {
            let rest =
                |&(ending, fewest)| last.strip_suffix::<&str>(ending).map(str::len).filter(|n| *n >= fewest);
            if let Some(length) = KEY_ENDINGS.iter().find_map(rest) {
                last.truncate(length);
                is_key = true;
            }
        }
        let stems = stems_of(&words);
        let likely = if is_key { 1.0 } else { NO_KEY_WORD };
        let endings =
            (0..stems.len()).map(|at| (stems[at..].concat(), if at == 0 { 1.0 } else { END_OF_COLUMN }));
        let opening = (stems.len() > 1).then(|| (stems[0].clone(), START_OF_COLUMN));
        Self { is_key, targets: endings.chain(opening).map(|(name, part)| (name, likely * part)).collect() }
    }
}

fn words_of(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    split_words(&normalized(name), |word| words.push(word.to_lowercase()));
    if !words.iter().all(|word| is_filler(word)) {
        words.retain(|word| !is_filler(word));
    }
    words
}

fn stems_of(words: &[String]) -> Vec<String> {
    words.iter().map(|word| stem(word)).collect()
}

/// From one table to another, with its strength.
type Pointer = (usize, usize, f32);

struct Linker<'a> {
    tables: &'a [Table],
    styles: Vec<Style>,
    /// By column name.
    references: HashMap<&'a str, Reference>,
    /// For each table, those that it points to and those that point to it. One may come several times.
    pointed: Vec<Vec<(usize, f32)>>,
}

/// `schemas` has the tables of each.
pub(crate) fn links(tables: &[Table], schemas: &[Vec<usize>]) -> Links {
    let mut linker = Linker {
        tables,
        styles: tables.iter().map(Style::of).collect(),
        references: HashMap::new(),
        pointed: vec![Vec::new(); tables.len()],
    };
    for (id, table) in tables.iter().enumerate() {
        for column in table.columns() {
            linker.references.entry(column).or_insert_with(|| Reference::of(column));
        }
        linker
            .record(table.joins.iter().filter(|other| **other < tables.len()).map(|&other| (id, other, 1.0)));
    }
    let mut guesses: Vec<Vec<Guess>> = tables.iter().map(|_| Vec::new()).collect();
    for members in schemas {
        linker.follow_names(members);
        let mut sharers = HashMap::<&str, Vec<usize>>::new();
        for &id in members {
            tables[id].columns().for_each(|column| sharers.entry(column).or_default().push(id));
        }
        sharers.retain(|column, sharers| {
            (2..=MOST_SHARERS).contains(&sharers.len()) && !linker.references[column].targets.is_empty()
        });
        linker.follow_keys(&sharers);
        members.iter().for_each(|&id| guesses[id] = linker.guesses_of(id, &sharers));
    }
    raise_the_lonely(&mut guesses);
    let link = |guess: &Guess| Link { to: guess.to as u32, cost: cost_of(guess.strength) };
    let crowd = |own: &Vec<Guess>| own.iter().map(|guess| guess.strength).sum::<f32>() / 2.0;
    Links {
        from: guesses.iter().map(|own| own.iter().map(link)).collect(),
        tolls: guesses.iter().map(|own| CROWD * crowd(own).max(1.0).ln()).collect(),
    }
}

fn raise_the_lonely(guesses: &mut [Vec<Guess>]) {
    let gain = |own: &Vec<Guess>| own.first().map_or(1.0, |best| best.strength.max(LONELIEST).powf(-LONELY));
    let gains: Vec<f32> = guesses.iter().map(gain).collect();
    for (own, gain) in guesses.iter_mut().zip(&gains) {
        for guess in own {
            guess.strength = (guess.strength * gain.max(gains[guess.to])).min(1.0);
        }
    }
}

impl Linker<'_> {
    fn likeness(&self, a: usize, b: usize) -> f32 {
        self.styles[a].likeness(self.styles[b])
    }

    /// What could point to several tables is divided among them. Each comes with how well it fits.
    fn point(&self, from: usize, likely: f32, targets: &[(usize, f32)], pointers: &mut Vec<Pointer>) {
        let others = targets.iter().filter(|(other, _)| *other != from);
        let fits = others.map(|&(other, fit)| (other, fit * self.likeness(from, other)));
        let total = fits.clone().map(|(_, fit)| fit).sum::<f32>().max(1.0);
        pointers.extend(fits.map(|(other, fit)| (from, other, likely * fit / total)));
    }

    fn record(&mut self, pointers: impl IntoIterator<Item = Pointer>) {
        for (from, to, strength) in pointers {
            self.pointed[from].push((to, strength));
            self.pointed[to].push((from, strength));
        }
    }

    /// From a column, or a part of a table's name, to the tables that are called so.
    fn follow_names(&mut self, members: &[usize]) {
        let names: Vec<_> = members.iter().map(|&id| stems_of(&words_of(&self.tables[id].name))).collect();
        let mut called = HashMap::<String, Vec<(usize, f32)>>::new();
        for (&id, stems) in members.iter().zip(&names) {
            let mut call = |name: String, fit: f32| {
                let tables = called.entry(name).or_default();
                match tables.last_mut() {
                    Some((last, known)) if *last == id => *known = known.max(fit),
                    _ => tables.push((id, fit)),
                }
            };
            for at in (0..stems.len()).filter(|at| *at <= 1 || *at == stems.len() - 1) {
                call(stems[at..].concat(), if at == 0 { 1.0 } else { END_OF_NAME });
            }
            let first = self.tables[id].columns().next().map(|column| &self.references[column]);
            if let Some((name, _)) = first.filter(|first| first.is_key).and_then(|key| key.targets.first()) {
                call(name.clone(), NAMED_BY_KEY);
            }
        }
        called.retain(|_, tables| tables.len() <= MOST_SHARERS);
        let mut pointers = Vec::new();
        for (&id, stems) in members.iter().zip(&names) {
            let parts = (1..stems.len()).flat_map(|words| stems.windows(words));
            let parts: Vec<_> = parts.map(|part| (part.concat(), IN_NAME)).collect();
            let columns = self.tables[id].columns().flat_map(|column| &self.references[column].targets);
            for (name, likely) in columns.chain(&parts) {
                // A column that is named after its own table is that table's key.
                if let Some(found) = called.get(name).filter(|found| !found.contains(&(id, 1.0))) {
                    self.point(id, *likely, found, &mut pointers);
                }
            }
        }
        self.record(pointers);
        self.follow_openings(members, &names);
    }

    /// Between tables whose names open with the same word.
    fn follow_openings(&mut self, members: &[usize], names: &[Vec<String>]) {
        let mut families = HashMap::<&str, Vec<(usize, &[String])>>::new();
        for (&id, stems) in members.iter().zip(names) {
            if let Some(opening) = stems.first() {
                families.entry(opening).or_default().push((id, stems));
            }
        }
        let mut pointers = Vec::new();
        for family in families.values().filter(|family| family.len() <= MOST_SHARERS) {
            for (id, name) in family {
                let others = family.iter().filter(|(_, other)| other != name).map(|(other, _)| (*other, 1.0));
                self.point(*id, SAME_OPENING, &others.collect::<Vec<_>>(), &mut pointers);
            }
        }
        self.record(pointers);
    }

    /// From a column to the tables whose first column it is.
    fn follow_keys(&mut self, sharers: &HashMap<&str, Vec<usize>>) {
        let mut pointers = Vec::new();
        for (column, sharers) in sharers {
            let owns = |id: usize| {
                let mut columns = self.tables[id].columns();
                columns.next() == Some(column)
                    && !(columns.next().is_some_and(|second| self.references[second].is_key)
                        && columns.count() + 2 <= WIDEST_LINK_TABLE)
            };
            let (owners, others): (Vec<usize>, Vec<usize>) = sharers.iter().partition(|id| owns(**id));
            let owners: Vec<_> = owners.into_iter().map(|id| (id, 1.0)).collect();
            let likely = if self.references[column].is_key { OTHERS_KEY } else { OTHERS_FIRST_COLUMN };
            others.into_iter().for_each(|id| self.point(id, likely, &owners, &mut pointers));
        }
        self.record(pointers);
    }

    /// The strongest first.
    fn guesses_of(&self, id: usize, sharers: &HashMap<&str, Vec<usize>>) -> Vec<Guess> {
        let mut signs: Vec<_> =
            self.pointed[id].iter().map(|&(other, strength)| (other, strength, 0.0)).collect();
        for column in self.tables[id].columns() {
            if let Some(sharers) = sharers.get(column) {
                let reference = &self.references[column];
                let share =
                    if reference.is_key { SHARED_KEY } else { SHARED_COLUMN } / (sharers.len() - 1) as f32;
                signs.extend(sharers.iter().map(|&other| (other, 0.0, share * self.likeness(id, other))));
            }
        }
        signs.sort_unstable_by_key(|(other, ..)| *other);
        let links = signs.chunk_by(|a, b| a.0 == b.0).map(|signs| {
            let (pointed, shared) =
                signs.iter().fold((0f32, 0f32), |best, sign| (best.0.max(sign.1), best.1.max(sign.2)));
            Guess { to: signs[0].0, strength: 1.0 - (1.0 - pointed) * (1.0 - shared) }
        });
        let mut links: Vec<_> = links.filter(|link| link.to != id && link.strength >= NEGLIGIBLE).collect();
        links.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        let strong = links.partition_point(|link| link.strength >= WEAK);
        links.truncate(MOST_LINKS.min(strong + MOST_WEAK_LINKS));
        links
    }
}
