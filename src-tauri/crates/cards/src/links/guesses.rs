//! Keys that a column's name only hints at. None of these is a join until the rows bear it out.

use std::cmp::Reverse;

use tablekeep_domain::{Namespace, split_words};

use super::candidate::{Candidate, Proof};
use super::facts::{Class, ColumnFacts, LinkFacts};
use super::key_index::{Clue, Key, KeyIndex};
use super::roles::{Player, players};
use super::spelling::{Ending, Name, column_prefix, spelled, tails, unprefixed};
use crate::names::{NameHint, Words, among, is_entity, is_kind, is_person};

/// Each costs a statement.
const MOST_GUESSES: usize = 8;

/// Keys that are equally likely.
type Tier<'k, 'a> = (Proof, Vec<&'k Key<'a>>);

pub struct Guesser<'k, 'a> {
    index: &'k KeyIndex<'a>,
    table: &'a LinkFacts,
    subject: &'k Words,
    prefix: &'a str,
    id: Option<&'a str>,
}

struct Asked<'a> {
    column: &'a ColumnFacts,
    name: Name,
    /// It is its own table's id.
    identifies: bool,
}

impl<'k, 'a> Guesser<'k, 'a> {
    pub fn new(index: &'k KeyIndex<'a>, table: &'a LinkFacts, subject: &'k Words) -> Self {
        let prefix = column_prefix(table);
        Self { index, table, subject, prefix, id: index.id_of(table) }
    }

    /// Likeliest first.
    pub fn guesses(&self, column: &'a ColumnFacts, words: &Words) -> Vec<Candidate<'a>> {
        let name = Name::of(unprefixed(&column.name, self.prefix));
        if name.stem.is_empty()
            || is_foreign(words)
            || name.ending.is_none() && may_be_a_figure(column, words)
        {
            return Vec::new();
        }
        let asked = Asked { column, name, identifies: self.id == Some(&column.name) };
        let mut tiers = self.by_name(&asked);
        if !asked.identifies && !self.is_polymorphic(&asked.name) {
            if tiers.is_empty() {
                tiers = self.by_role(&asked);
            }
            tiers.push((Proof::NearlyAll, self.by_form(&asked)));
        }
        let mut found = Vec::<Candidate>::new();
        for (rank, (proof, keys)) in tiers.into_iter().enumerate() {
            // Part of a tier could hide a tie.
            if found.len() + keys.len() > MOST_GUESSES {
                break;
            }
            for candidate in keys.into_iter().map(|key| self.candidate(column, key, proof, rank)) {
                if found.iter().all(|earlier| earlier.join != candidate.join) {
                    found.push(candidate);
                }
            }
        }
        found
    }

    fn candidate(&self, column: &'a ColumnFacts, key: &Key<'a>, proof: Proof, rank: usize) -> Candidate<'a> {
        let scope = key.scope.iter().filter_map(|theirs| Some((self.table.namesake(theirs)?, *theirs)));
        let pairs = scope.filter(|(own, _)| *own != column.name).chain([(&*column.name, &*key.column.name)]);
        Candidate { rank, ..Candidate::new(self.table, key.table, pairs, proof) }
    }

    /// The first reading of the name that finds a key is the only one, or a column whose own table lacks its values
    /// would go to any other that has them.
    fn by_name(&self, asked: &Asked<'a>) -> Vec<Tier<'k, 'a>> {
        let schema = self.table.name.namespace();
        let mut tails = tails(&asked.column.name, self.prefix);
        tails.retain(|&(_, is_whole)| is_whole || !asked.identifies);
        let names: Vec<_> = tails.iter().map(|&(tail, is_whole)| (tail, Name::of(tail), is_whole)).collect();
        let names = || names.iter().filter(|(_, name, _)| !name.stem.is_empty());
        let wholes = || names().filter(|(_, name, is_whole)| *is_whole && name.ending.is_some());
        // `sbTxCustId` in `sbTransaction` means `sbCustId`.
        let prefixed = wholes().flat_map(|(tail, ..)| {
            let prefixes = (2..=4).filter_map(|length| self.table.name.table.get(..length));
            prefixes.map(move |prefix| self.named(asked, schema, &Name::of(&format!("{prefix}{tail}")), true))
        });
        let own_kind = wholes()
            .filter(|(_, name, _)| name.stem.last().is_some_and(|word| is_kind(word)))
            .map(|(_, name, _)| {
                let stem = [&self.subject[..], &name.stem].concat();
                self.named(asked, schema, &Name { stem, ending: name.ending }, true)
            });
        let mut readings = own_kind
            .chain(names().map(|(_, name, is_whole)| self.named(asked, schema, name, *is_whole)))
            .chain(prefixed)
            .chain(
                wholes().filter(|_| schema.is_some()).map(|(_, name, _)| self.named(asked, None, name, true)),
            )
            .chain(
                names()
                    .filter(|_| !asked.identifies)
                    .map(|(_, name, is_whole)| self.half_named(asked, name, *is_whole)),
            );
        readings.find(|tiers| !tiers.is_empty()).unwrap_or_default()
    }

    /// Keys of that name, then the keys of a table of that name.
    fn named(
        &self,
        asked: &Asked<'a>,
        schema: Option<Namespace<'a>>,
        name: &Name,
        is_whole: bool,
    ) -> Vec<Tier<'k, 'a>> {
        let proof = |key: &Key| {
            if is_whole && name.ending.is_some() && key.is_own { Proof::Most } else { Proof::NearlyAll }
        };
        let may_refer = |key: &&Key| {
            let is_itself = key.table.name == self.table.name;
            // `customer_notes.cust_no` may refer to `customers`, and never the other way round.
            let is_senior = key.is_own
                && (!asked.name.abbreviates(self.subject)
                    || key.subject.len() < self.subject.len()
                        && key.subject.iter().all(|word| self.subject.has(word)));
            key.column.may_hold(asked.column)
                && (!is_itself
                    || !is_whole
                        && !asked.column.unique
                        && name.ending.is_some()
                        && name.ending == key.ending)
                && (!asked.identifies || is_senior)
        };
        let mut keys = self.index.find(schema, Clue::key(name));
        keys.sort_by_key(|key| (!key.is_own, key.subject.len(), Reverse(key.table.rows)));
        let mut of_table = self.index.find(schema, Clue::Table(spelled(&name.stem)));
        of_table.retain(|key| self.suits(asked, name, key, is_whole));
        of_table.sort_by_key(|key| !key.identifies);
        let (own, borrowed): (Vec<_>, Vec<_>) = keys.into_iter().partition(|key| key.is_own);
        let keys: Vec<_> = own.into_iter().chain(of_table).chain(borrowed).filter(may_refer).collect();
        if keys.iter().any(|key| key.table.name.namespace() != keys[0].table.name.namespace()) {
            return Vec::new();
        }
        keys.into_iter().map(|key| (proof(key), vec![key])).collect()
    }

    /// Tables of whose name it is a part or an abbreviation.
    fn half_named(&self, asked: &Asked<'a>, name: &Name, is_whole: bool) -> Vec<Tier<'k, 'a>> {
        let mut keys =
            if is_whole || name.ending.is_some() { self.ending_in(&name.stem) } else { Vec::new() };
        if keys.is_empty() && is_whole && name.ending.is_some() {
            keys = self.index.find(self.table.name.namespace(), Clue::Abbreviation(spelled(&name.stem)));
        }
        keys.retain(|key| self.is_other(asked, key) && self.suits(asked, name, key, false));
        if keys.is_empty() { Vec::new() } else { vec![(Proof::NearlyAll, keys)] }
    }

    /// A `type_id` is not a payment type, nor an `item_id` an invoice item, in a table that has nothing of those.
    fn ending_in(&self, stem: &[String]) -> Vec<&'k Key<'a>> {
        let schema = self.table.name.namespace();
        let is_vague = stem.last().is_some_and(|word| is_kind(word));
        let is_related = |word: &String| {
            self.subject.has(word)
                || self.table.columns.iter().any(|column| Name::of(&column.name).stem == [word.as_str()])
        };
        let says_little = |word: &String| {
            (!is_vague || word.len() <= 3 || word == "lookup")
                && self.index.find(schema, Clue::Table(spelled(std::slice::from_ref(word)))).is_empty()
        };
        let mut keys = self.index.find(schema, Clue::Part(spelled(stem)));
        keys.retain(|key| {
            key.subject.iter().all(|word| stem.contains(word) || says_little(word) || is_related(word))
        });
        keys
    }

    /// Whether a column that is named for the key's table may mean this key of it.
    fn suits(&self, asked: &Asked, name: &Name, key: &Key, is_whole: bool) -> bool {
        if !key.identifies || !key.column.holds_numbers() {
            return key.identifies || asked.column.class() != Class::Integer;
        }
        match name.ending {
            ending if ending == key.ending => true,
            Some(Ending::Id) => true,
            // A room's number is not its id.
            Some(Ending::Number) => is_whole && is_entity(key.subject.head()),
            Some(Ending::Code) => is_whole,
            // A film's `rating` is a figure, where each of `ratings` has a `film_id`.
            None => key.table.columns.iter().all(|column| {
                let name = Name::of(&column.name);
                name.ending.is_none() || name.stem != self.subject[..]
            }),
        }
    }

    fn by_role(&self, asked: &Asked<'a>) -> Vec<Tier<'k, 'a>> {
        let schema = self.table.name.namespace();
        let itself = || {
            let mut keys = self.index.find(schema, Clue::Table(spelled(self.subject)));
            keys.retain(|key| key.table.name == self.table.name);
            keys
        };
        let called = |word: &str| {
            let words = [word.to_owned()];
            let keys = self.index.find(schema, Clue::Table(spelled(&words)));
            if keys.is_empty() { self.ending_in(&words) } else { keys }
        };
        let keys = |player: &Player| {
            let mut keys = match player {
                Player::Itself => itself(),
                Player::Peer if is_person(self.subject.head()) => itself(),
                Player::Peer => Vec::new(),
                Player::Called(names) => names.split(' ').flat_map(called).collect(),
                Player::Anyone => self.index.find(schema, Clue::People),
            };
            keys.retain(|key| key.identifies && key.column.may_hold(asked.column));
            (Proof::NearlyAll, keys)
        };
        let tails = tails(&asked.column.name, self.prefix).into_iter().filter(|(_, is_whole)| *is_whole);
        let mut readings = tails.map(|(tail, _)| players(&Name::of(tail)));
        readings.find(|players| !players.is_empty()).unwrap_or_default().iter().map(keys).collect()
    }

    /// Values such as `CUS-0042` are not in a key by chance, so any name that reads as a reference will do.
    fn by_form(&self, asked: &Asked<'a>) -> Vec<&'k Key<'a>> {
        let refers = asked.name.ending.is_some() || !players(&asked.name).is_empty();
        let Some(form) = asked.column.telling_form().filter(|_| refers) else { return Vec::new() };
        let mut keys = self.index.find(self.table.name.namespace(), Clue::Form(form.to_owned()));
        keys.retain(|key| {
            key.column.may_hold(asked.column) && (key.table.name != self.table.name || !asked.column.unique)
        });
        keys
    }

    fn is_other(&self, asked: &Asked, key: &Key) -> bool {
        key.table.name != self.table.name && key.column.may_hold(asked.column)
    }

    /// Beside `owner_type`, an `owner_id` leads to another table in each row.
    fn is_polymorphic(&self, name: &Name) -> bool {
        name.ending == Some(Ending::Id)
            && self.table.columns.iter().filter(|column| column.codes.is_some()).any(|column| {
                matches!(Words::of(&column.name).split_last(), Some((last, stem)) if last == "type" && *stem == name.stem)
            })
    }
}

/// An id that another system gave.
pub fn is_foreign(words: &Words) -> bool {
    words.any(|word| among!(word, "external ext legacy old"))
}

/// `orders`, `days_in_store` and `cost_per_order` are counts and amounts, though each ends in a table's name.
fn may_be_a_figure(column: &ColumnFacts, words: &Words) -> bool {
    if column.class() != Class::Integer || among!(words.head(), "by to") {
        return false;
    }
    let mut is_plural = false;
    split_words(&column.name.to_lowercase(), |word| {
        is_plural |= word.ends_with('s') && !["ss", "us", "is"].iter().any(|ending| word.ends_with(ending));
    });
    let measures = |word: &str| {
        word == "per"
            || word == "number"
            || matches!(NameHint::of(&Words::of(word)), NameHint::Measure | NameHint::Time)
    };
    is_plural || words.any(measures)
}
