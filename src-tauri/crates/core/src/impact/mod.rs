//! What changes and signals do to the organization's definitions.

mod catalog;
mod dependence;
mod doubts;
mod fault;
mod judge;
mod questions;
mod ranking;
mod term_doubts;
mod terms;
mod unseen;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;

use serde::Serialize;
use tablekeep_domain::{Cause, Change, Connection, Result, TableName, TableRecord, TableState, counted};
use tablekeep_store::{Db, HistoryEntry, News, Organization};
use ts_rs::TS;

pub(crate) use self::doubts::{Doubt, Doubts, meaning_digest};
use self::judge::Judge;
pub(crate) use self::questions::{digest, settle_questions, start_considering};
pub use self::ranking::{BriefCause, RankedChange};
pub(crate) use self::ranking::{ranked, ranked_signals};
pub(crate) use self::term_doubts::{doubt_stands, doubts_of_term, settle_terms};
pub(crate) use self::unseen::{doubt_before_erasure, doubt_before_new_zone};
use crate::privacy::is_private;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum DefinitionKind {
    Term,
    Question,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, TS)]
pub struct Impact {
    pub kind: DefinitionKind,
    pub name: String,
    pub owner: Option<String>,
    /// It can no longer give its number. Otherwise it runs, and may be wrong.
    pub broken: bool,
    /// A sentence that holds names, and no value but a moved pin's figures, which alerts never get.
    pub reason: String,
}

impl Impact {
    /// Each definition once. The broken ones come first, and then it goes by name.
    pub(crate) fn worst_of_each(impacts: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let (mut impacts, mut seen): (Vec<_>, _) = (impacts.into_iter().collect(), HashSet::new());
        impacts.sort_by_cached_key(|impact| (!impact.broken, impact.kind, impact.name.to_lowercase()));
        impacts.retain(|impact| seen.insert((impact.kind, impact.name.clone())));
        impacts
    }

    /// A line for each of the first `most`, and one for the rest.
    pub fn lines<'a>(impacts: impl IntoIterator<Item = &'a Self>, most: usize) -> Vec<String> {
        let mut impacts = impacts.into_iter();
        let mut lines: Vec<_> = impacts.by_ref().take(most).map(ToString::to_string).collect();
        lines.extend(Self::tally(impacts).map(|rest| format!("Besides, {rest}.")));
        lines
    }

    /// As in "2 definitions broken, 1 affected".
    pub fn tally<'a>(impacts: impl IntoIterator<Item = &'a Self>) -> Option<String> {
        let (broken, affected): (Vec<_>, Vec<_>) = impacts.into_iter().partition(|impact| impact.broken);
        match (broken.len(), affected.len()) {
            (0, 0) => None,
            (0, affected) => Some(format!("{} affected", counted(affected, "definition"))),
            (broken, 0) => Some(format!("{} broken", counted(broken, "definition"))),
            (broken, affected) => {
                Some(format!("{} broken, {affected} affected", counted(broken, "definition")))
            }
        }
    }
}

impl fmt::Display for Impact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let owner = self.owner.as_ref().map(|owner| format!(" (owner: {owner})")).unwrap_or_default();
        let (verb, Self { name, reason, .. }) = (if self.broken { "Breaks" } else { "Affects" }, self);
        match self.kind {
            DefinitionKind::Term => write!(f, "{verb} {name}{owner}. {reason}"),
            DefinitionKind::Question => write!(f, "{verb} the question \"{name}\". {reason}"),
        }
    }
}

/// One thing that happened to one table, with what it does.
pub(crate) struct Judged {
    pub(crate) table: TableName,
    pub(crate) cause: Cause,
    pub(crate) impacts: Vec<Impact>,
    /// It marks the table no longer, and only matters for what it still breaks.
    pub(crate) is_past: bool,
}

pub(crate) fn impacts_of<'a>(judged: impl IntoIterator<Item = &'a Judged>) -> Vec<Impact> {
    Impact::worst_of_each(judged.into_iter().flat_map(|judged| &judged.impacts).cloned())
}

pub(crate) fn affected_terms<'a>(judged: impl IntoIterator<Item = &'a Judged>) -> Vec<String> {
    let impacts = impacts_of(judged.into_iter().filter(|judged| !judged.is_past));
    impacts
        .into_iter()
        .filter(|impact| impact.kind == DefinitionKind::Term)
        .map(|impact| impact.name)
        .collect()
}

/// A connection's tables, as stored or as another database has them.
pub(crate) struct Assessment<'a> {
    db: &'a Db<'a, Organization>,
    connection: &'a Connection,
    tables: &'a [TableRecord],
    /// Those that only the history knows of.
    forgotten: Vec<TableName>,
}

/// A table, and all that happened to it at once.
type Event = (TableName, Vec<Cause>);

impl<'a> Assessment<'a> {
    pub(crate) fn new(
        db: &'a Db<'a, Organization>,
        connection: &'a Connection,
        tables: &'a [TableRecord],
    ) -> Result<Self> {
        let mut forgotten = db.forgotten_tables(connection.id)?;
        forgotten.retain(|name| {
            connection.settings.options.includes(name) && tables.iter().all(|table| table.name != *name)
        });
        Ok(Self { db, connection, tables, forgotten })
    }

    /// What stands against the included tables, or against `only` one. With nothing to judge it reads no term.
    pub(crate) fn standing(&self, only: Option<&TableName>) -> Result<Vec<Judged>> {
        let is_wanted = |name: &TableName| {
            only.is_none_or(|only| only == name) && self.connection.settings.options.includes(name)
        };
        let causes = |table: &TableRecord| match (table.available, table.has_card()) {
            (false, _) => vec![Cause::Unavailable],
            (true, false) => vec![Cause::Added],
            (true, true) => table.causes(),
        };
        let events = self.tables.iter().map(|table| (table, causes(table)));
        let events = events.filter(|(table, causes)| !causes.is_empty() && is_wanted(&table.name));
        let events: Vec<Event> = events.map(|(table, causes)| (table.name.clone(), causes)).collect();
        let mut past = self.past_losses()?;
        past.retain(|(table, _)| is_wanted(table));

        let mut judge = self.judge_if(!past.is_empty() || may_matter(&events))?;
        let mut judged: Vec<_> = judge_all(&mut judge, events)?.into_iter().flatten().collect();
        self.add_questions(&mut judged, |question| Ok(question.draft.question.clone()))?;
        if let Some(judge) = &mut judge {
            for (table, cause) in past {
                let impacts = judge.lasting_breaks(&table, &cause)?;
                judged.extend((!impacts.is_empty()).then_some(Judged {
                    table,
                    cause,
                    impacts,
                    is_past: true,
                }));
            }
        }
        Ok(judged)
    }

    /// Newest first, each entry with the terms that it affects by today's glossary.
    pub(crate) fn history(&self) -> Result<Vec<(HistoryEntry, Vec<String>)>> {
        let mut entries = self.db.history(self.connection.id)?;
        let mut away = HashSet::new();
        for entry in entries.iter_mut().rev() {
            if entry.state == TableState::Unavailable {
                away.insert(entry.name.clone());
            } else if away.remove(&entry.name) {
                entry.note.get_or_insert_with(|| "Available again".to_owned());
            }
        }
        let event = |entry: &HistoryEntry| {
            let unavailable = (entry.state == TableState::Unavailable).then_some(Cause::Unavailable);
            (
                entry.name.clone(),
                entry.changes.iter().cloned().map(Cause::Change).chain(unavailable).collect(),
            )
        };
        let events: Vec<Event> = entries.iter().map(event).collect();
        let judged = judge_all(&mut self.judge_if(may_matter(&events))?, events)?;
        Ok(entries.into_iter().zip(judged.iter().map(affected_terms)).collect())
    }

    /// Leaves out the tables that the patterns do, and one that went with no card and no term to miss it.
    pub(crate) fn of_news(&self, news: impl IntoIterator<Item = News>) -> Result<Vec<Judged>> {
        let mut by_table = BTreeMap::<_, Vec<_>>::new();
        for News { table, cause, .. } in news {
            if self.connection.settings.options.includes(&table) {
                let causes = by_table.entry(table).or_default();
                causes.extend((!causes.contains(&cause)).then_some(cause));
            }
        }
        let events: Vec<Event> = by_table.into_iter().collect();
        let judged = judge_all(&mut self.judge_if(may_matter(&events))?, events)?;
        let mut judged: Vec<_> = judged.into_iter().flatten().collect();
        self.add_questions(&mut judged, |question| {
            Ok(question.public_name(is_private(self.db, self.connection.id, question)?))
        })?;
        Ok(judged
            .into_iter()
            .filter(|judged| !judged.impacts.is_empty() || !self.forgotten.contains(&judged.table))
            .collect())
    }

    /// For each of these tables, the columns by whose values a term or a question picks rows, also through views and terms.
    pub(crate) fn filtered_columns<'t>(
        &self,
        tables: impl Iterator<Item = &'t TableName>,
    ) -> Result<Vec<HashSet<String>>> {
        let mut judge = Judge::new(self, &self.db.questions(self.connection.id)?)?;
        let of = |table| judge.as_mut().map_or(Ok(HashSet::new()), |judge| judge.filtered_columns(table));
        tablekeep_sql::with_deep_stack(|| tables.map(of).collect())
    }

    fn judge_if(&self, is_needed: bool) -> Result<Option<Judge<'_>>> {
        if is_needed { Judge::new(self, &[]) } else { Ok(None) }
    }

    /// An analysis or a cleanup takes the mark away, and mends no formula.
    fn past_losses(&self) -> Result<Vec<(TableName, Cause)>> {
        let mut past: Vec<_> = self.forgotten.iter().map(|name| (name.clone(), Cause::Unavailable)).collect();
        let mut by_table = HashMap::<_, Vec<Change>>::new();
        for (table, changes) in self.db.changes_with_losses(self.connection.id)? {
            by_table.entry(table).or_default().extend(changes);
        }
        for table in self.tables.iter().filter(|table| table.available) {
            let first = past.len();
            for change in by_table.remove(&table.name).into_iter().flatten() {
                if change.takes_away()
                    && !table.changes.contains(&change)
                    && past[first..].iter().all(|(_, known)| known.change() != Some(&change))
                {
                    past.push((table.name.clone(), Cause::Change(change)));
                }
            }
        }
        Ok(past)
    }
}

fn may_matter(events: &[Event]) -> bool {
    events.iter().flat_map(|(_, causes)| causes).any(|cause| *cause != Cause::Added)
}

fn judge_all(judge: &mut Option<Judge<'_>>, events: Vec<Event>) -> Result<Vec<Vec<Judged>>> {
    let judged = events.into_iter().map(|(table, causes)| {
        let judged = causes.iter().map(|cause| {
            let impacts = judge.as_mut().map(|judge| judge.impacts(&table, cause, &causes)).transpose()?;
            Ok(Judged {
                table: table.clone(),
                cause: cause.clone(),
                impacts: impacts.unwrap_or_default(),
                is_past: false,
            })
        });
        judged.collect()
    });
    judged.collect()
}
