//! Finding the copies of live tables that nobody writes to any more.
//!
//! A wrong suggestion, once accepted, steers models away from rows that no other table has. So a table that may be
//! an archive or one shard of a series is left alone.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use tablekeep_domain::{
    Card, CardColumn, Connection, Likeness, Reading, Result, TableKind, TableName, TableRecord,
};
use tablekeep_store::{Db, Organization};
use ts_rs::TS;

use super::copy_names::{Mark, is_copy_word, originals, words};
use crate::reach::readable_card;

/// A table that was written to this lately is in use.
const QUIET: SignedDuration = SignedDuration::from_hours(30 * 24);
/// More dated tables than this beside one original are the work of a schedule.
const MOST_DATED_COPIES: usize = 12;

#[derive(Clone, Debug, Serialize, TS)]
pub struct LikelyCopy {
    #[serde(flatten)]
    pub name: TableName,
    pub use_instead: TableName,
    /// What shows that it is no longer written to, as a sentence.
    pub reason: String,
}

/// What is stored of one table's rows.
struct Rows<'a> {
    table: &'a TableRecord,
    card: Card,
    /// Oldest first.
    readings: Vec<Reading>,
}

pub(super) fn likely_copies(
    db: &Db<'_, Organization>,
    connection: &Connection,
    tables: &[TableRecord],
    now: Timestamp,
) -> Result<Vec<LikelyCopy>> {
    let families = named_as_copies(connection, tables);
    if families.is_empty() {
        return Ok(Vec::new());
    }
    let (looks, mut found) = (db.last_looks(connection.id)?, Vec::new());
    let written_at = |rows: &Rows| looks.get(&rows.table.id).map(|look| look.written_at);
    for ((original, mark), copies) in families {
        let most = match mark {
            Mark::Word => usize::MAX,
            Mark::Day => MOST_DATED_COPIES,
            Mark::Period => 1,
        };
        if copies.len() > most {
            continue;
        }
        let Some(live) = Rows::read(db, &tables[original])? else { continue };
        let copies: Vec<Rows> =
            copies.iter().filter_map(|copy| Rows::read(db, copy).transpose()).collect::<Result<_>>()?;
        if mark == Mark::Day && copies.iter().any(|one| copies.iter().any(|other| one.is_apart_from(other))) {
            continue;
        }
        for copy in copies.iter().filter(|copy| copy.may_be_copy_of(&live)) {
            // Some engines mark a write for the whole file, and then every table seems written to at the same moment.
            let marked = written_at(copy).filter(|at| Some(*at) != written_at(&live));
            let Some(quiet_since) = copy.quiet_since(marked, now) else { continue };
            // A library's `book_copy` refers to `book` by a column of its own.
            let refers_to_it = db.joins_from(copy.table.id)?.iter().any(|(target, join)| {
                *target == live.table.id && join.columns.iter().any(|name| live.card.column(name).is_none())
            });
            if refers_to_it || db.edits(copy.table.id)?.deprecated.is_some() {
                continue;
            }
            let reason = match copy.newest().zip(live.newest()).filter(|(own, theirs)| own < theirs) {
                Some((own, theirs)) => {
                    format!("Its rows end on {own}, and the original's go on to {theirs}.")
                }
                None if now.duration_since(quiet_since) < QUIET => format!(
                    "Checks have seen no write to it, but have watched it only since {}.",
                    quiet_since.strftime("%Y-%m-%d")
                ),
                None => format!("No write to it has been seen since {}.", quiet_since.strftime("%Y-%m-%d")),
            };
            found.push(LikelyCopy {
                name: copy.table.name.clone(),
                use_instead: live.table.name.clone(),
                reason,
            });
        }
    }
    found.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(found)
}

/// By the original's place and the kind of mark. It is in the same schema, or else the only one of its name.
fn named_as_copies<'a>(
    connection: &Connection,
    tables: &'a [TableRecord],
) -> HashMap<(usize, Mark), Vec<&'a TableRecord>> {
    let is_listed =
        |table: &TableRecord| table.available && connection.settings.options.includes(&table.name);
    let is_set_aside = |table: &TableRecord| {
        table.name.schema.as_deref().is_some_and(|schema| words(schema).iter().any(|word| is_copy_word(word)))
    };
    let names: Vec<_> = tables.iter().map(|table| words(&table.name.table)).collect();
    let mut live = HashMap::<&[String], Vec<usize>>::new();
    for (place, table) in tables.iter().enumerate() {
        if is_listed(table) && table.has_card() && !table.deprecated && !is_set_aside(table) {
            live.entry(&names[place]).or_default().push(place);
        }
    }
    let mut families = HashMap::<_, Vec<_>>::new();
    for (table, name) in tables.iter().zip(&names) {
        if table.kind != TableKind::Table || !is_listed(table) {
            continue;
        }
        let moved = is_set_aside(table).then_some((name.as_slice(), Mark::Word));
        let family = originals(name).chain(moved).find_map(|(stem, mark)| {
            let namesakes = live.get(stem)?;
            let is_beside = |place: &&usize| {
                let other = &tables[**place].name;
                (&other.catalog, &other.schema) == (&table.name.catalog, &table.name.schema)
            };
            let only = namesakes.first().filter(|_| namesakes.len() == 1);
            Some((*namesakes.iter().find(is_beside).or(only)?, mark))
        });
        family.into_iter().for_each(|family| families.entry(family).or_default().push(table));
    }
    families
}

impl<'a> Rows<'a> {
    fn read(db: &Db<'_, Organization>, table: &'a TableRecord) -> Result<Option<Self>> {
        let readings = db.readings(table.id)?;
        Ok(readable_card(db, table)?.map(|card| Self { table, card, readings }))
    }

    fn newest(&self) -> Option<jiff::civil::Date> {
        self.readings.last()?.newest
    }

    fn may_be_copy_of(&self, live: &Self) -> bool {
        let is_newer = self.newest().zip(live.newest()).is_some_and(|(own, theirs)| own > theirs);
        let is_empty = |rows: &Self| rows.card.rows.is_some_and(|rows| rows.count == 0);
        live.card.outline().likeness(&self.card.outline()) != Likeness::Unlike
            && !is_newer
            && !self.is_apart_from(live)
            && (is_empty(self) || !is_empty(live))
    }

    /// Whether all its values of some column lie below or above the other's, so that they hold different rows.
    fn is_apart_from(&self, other: &Self) -> bool {
        self.card.columns.iter().any(|own| {
            other.card.column(&own.name).is_some_and(|theirs| is_below(own, theirs) || is_below(theirs, own))
        })
    }

    /// Its last write that checks saw, or the first look at it. `None` while it is in use.
    fn quiet_since(&self, marked: Option<Timestamp>, now: Timestamp) -> Option<Timestamp> {
        let first = self.readings.first().map(|reading| reading.at).or(self.table.analyzed_at)?;
        let has_moved = |pair: &&[Reading]| {
            pair[0].newest != pair[1].newest
                || !pair[0].estimated && !pair[1].estimated && pair[0].rows != pair[1].rows
        };
        let moved = self.readings.windows(2).rfind(has_moved).map(|pair| pair[1].at);
        // The first look, and one that follows an analysis, count as a write whatever they find.
        let marked = marked.filter(|at| *at > first && Some(*at) > self.table.analyzed_at);
        match moved.max(marked) {
            Some(written) => (now.duration_since(written) >= QUIET).then_some(written),
            None => Some(first),
        }
    }
}

fn is_below(lower: &CardColumn, higher: &CardColumn) -> bool {
    let Some(((_, high), (low, _))) = lower.values.range.as_ref().zip(higher.values.range.as_ref()) else {
        return false;
    };
    high.parse::<f64>().ok().zip(low.parse::<f64>().ok()).map_or(high < low, |(high, low)| high < low)
}
