//! The names behind one conversation's stand-ins. They are in memory only.

mod spelling;

use std::collections::HashMap;
use std::sync::Arc;

use aho_corasick::{AhoCorasick, MatchKind};
use parking_lot::Mutex;
use tablekeep_domain::{Error, ErrorCode, Result, TableName, is_mention, is_syllabic};

pub(crate) use self::spelling::{stand_ins_in, with_replaced};
use super::Stamps;
use crate::reach::Reach;

pub(crate) const NAME_LOST: &str = "[name no longer held]";
/// Further names are masked like any personal value.
const MOST_NAMES: usize = 20_000;

/// What a model gets in place of people's names.
#[derive(Clone)]
pub(crate) enum Naming {
    Masked,
    /// The names themselves, where an administrator has allowed that.
    AsAllowed,
    StandIns(Arc<StandIns>),
}

/// Where the names in one column of a result came from.
#[derive(PartialEq)]
pub(crate) struct NameSource {
    pub(crate) tables: Stamps,
    /// The columns that hold them just so. Empty where the query computed them.
    pub(crate) columns: Vec<(TableName, String)>,
}

#[derive(Clone)]
pub(crate) struct Name {
    pub(crate) text: String,
    sources: Vec<Arc<NameSource>>,
}

impl Name {
    pub(crate) fn columns(&self) -> impl Iterator<Item = &(TableName, String)> {
        self.sources.iter().flat_map(|source| &source.columns)
    }
}

#[derive(Default)]
struct Held {
    names: HashMap<String, Name>,
    stand_ins: HashMap<String, String>,
}

#[derive(Default)]
pub(crate) struct StandIns(Mutex<Held>);

impl StandIns {
    /// The same one for the same name. `None` once there are too many.
    pub(crate) fn issue(&self, name: &str, source: &Arc<NameSource>) -> Option<String> {
        let Held { names, stand_ins } = &mut *self.0.lock();
        let stand_in = match stand_ins.get(name) {
            Some(known) => known.clone(),
            None if names.len() >= MOST_NAMES => return None,
            None => std::iter::repeat_with(spelling::fresh).find(|fresh| !names.contains_key(fresh))?,
        };
        stand_ins.insert(name.to_owned(), stand_in.clone());
        let held = names
            .entry(stand_in.clone())
            .or_insert_with(|| Name { text: name.to_owned(), sources: Vec::new() });
        if !held.sources.contains(source) {
            held.sources.push(source.clone());
        }
        Some(stand_in)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.lock().names.is_empty()
    }

    pub(crate) fn name(&self, stand_in: &str) -> Option<Name> {
        self.0.lock().names.get(stand_in).cloned()
    }

    /// A name goes when its rows would no longer be sent to a model. With no reach, all do.
    pub(crate) fn keep_within(&self, reach: Option<&Reach>) {
        let holds = |source: &Arc<NameSource>| {
            source.tables.iter().all(|(id, stamp)| {
                reach.and_then(|reach| reach.table(*id)).is_some_and(|now| stamp.holds(now))
            })
        };
        let Held { names, stand_ins } = &mut *self.0.lock();
        names.retain(|_, name| {
            name.sources.retain(holds);
            !name.sources.is_empty()
        });
        stand_ins.retain(|_, stand_in| names.contains_key(stand_in));
    }

    /// Each stand-in becomes what `write` makes of it and its name, or says that the name is gone.
    fn rewrite(&self, text: &str, write: impl Fn(&str, &str) -> String) -> String {
        let held = self.0.lock();
        let written = stand_ins_in(text).map(|(place, stand_in)| {
            (
                place,
                held.names.get(&stand_in).map_or(NAME_LOST.to_owned(), |name| write(&stand_in, &name.text)),
            )
        });
        with_replaced(text, written)
    }

    pub(crate) fn reveal(&self, text: &str) -> String {
        self.rewrite(text, |_, name| name.to_owned())
    }

    pub(crate) fn reveal_in_markdown(&self, text: &str) -> String {
        self.rewrite(text, |_, name| as_markdown_text(name))
    }

    /// Takes from `waiting` what can be shown of an answer that is still arriving.
    pub(crate) fn reveal_settled(&self, waiting: &mut String) -> String {
        self.reveal_in_markdown(waiting.drain(..spelling::settled(waiting)).as_str())
    }

    /// For a model, which must not go on using those that have expired.
    pub(crate) fn mark_lost(&self, text: &str) -> String {
        self.rewrite(text, |stand_in, _| stand_in.to_owned())
    }

    /// Puts stand-ins for the whole names that a person repeats from an answer. A lone word stays, since "May" and
    /// "Paris" are names too, unless it stands beside a name from another column.
    pub(crate) fn conceal(&self, text: &str) -> Result<String> {
        let held = self.0.lock();
        let mut names: Vec<_> = held.names.iter().collect();
        // Of those that differ only in letter case, the first is found: the one as typed, or else as stored.
        names.sort_by_cached_key(|(_, name)| (!text.contains(&name.text), name.columns().next().is_none()));
        let finder = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .ascii_case_insensitive(true)
            .build(names.iter().map(|(_, name)| name.text.trim()))
            .map_err(Error::internal)?;
        let found: Vec<_> = finder.find_iter(text).filter(|found| is_mention(text, found.range())).collect();
        let are_one_name = |pair: &[aho_corasick::Match]| {
            let [first, second] = [0, 1].map(|at| names[pair[at].pattern().as_usize()].1);
            &text[pair[0].end()..pair[1].start()] == " " && first.sources != second.sources
        };
        let whole = found.iter().enumerate().filter(|(at, name)| {
            let (name, around) = (&text[name.range()], &found[at.saturating_sub(1)..found.len().min(at + 2)]);
            name.contains(' ')
                || is_syllabic(name) && name.chars().count() > 2
                || around.windows(2).any(are_one_name)
        });
        Ok(with_replaced(
            text,
            whole.map(|(_, name)| (name.range(), names[name.pattern().as_usize()].0.clone())),
        ))
    }
}

/// A name is text from a database, and must not become a link, a heading or another cell.
fn as_markdown_text(name: &str) -> String {
    let mut text = String::new();
    for (at, c) in name.char_indices() {
        let is_inside_word = name[..at].ends_with(char::is_alphanumeric)
            && name[at + c.len_utf8()..].starts_with(char::is_alphanumeric);
        if "\\`*[]<>|~#".contains(c) || c == '_' && !is_inside_word {
            text.push('\\');
        }
        text.push(if c.is_control() { ' ' } else { c });
    }
    text
}

/// For what outlasts a conversation, or is not compared with a column.
pub(super) fn refuse_stand_ins<'a>(texts: impl IntoIterator<Item = &'a String>, remedy: &str) -> Result<()> {
    texts.into_iter().find_map(|text| stand_ins_in(text).next()).map_or(Ok(()), |(_, stand_in)| {
        Err(Error::new(ErrorCode::Refused, format!("{stand_in} stands for a name, and cannot be used here."))
            .remedy(remedy))
    })
}
