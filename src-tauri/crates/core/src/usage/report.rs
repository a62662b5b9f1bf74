//! The counts of a period, under today's names.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use jiff::civil::Date;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tablekeep_domain::{Error, Result, TableName, TableRecord, TableState, change_summary};
use tablekeep_review::FindingKind;
use tablekeep_store::{Db, Measure, Organization, Usage};
use tablekeep_team::format::table_key;
use ts_rs::TS;

use super::meter::{warn_of, with_way_out};
use super::retention::DAYS_KEPT;
use super::{Refusal, term_key};
use crate::{Owner, Workspace};

/// The period of a report unless another is asked for, and the one that orders the tables needing action.
pub const USUAL_USAGE_DAYS: u16 = 30;

/// Each list but `days` has its highest count first.
#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct UsageReport {
    pub calls: i64,
    /// Every day of the period, oldest first.
    pub days: Vec<DayUsage>,
    pub people: Vec<PersonUsage>,
    pub tables: Vec<TableUsage>,
    /// Those of `tables` that were used while their cards were out of date.
    pub stale_cards: Vec<TableUsage>,
    pub terms: Vec<TermUsage>,
    pub findings: Vec<FindingUsage>,
    pub refusals: Vec<RefusalUsage>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct DayUsage {
    #[ts(type = "string")]
    pub day: Date,
    pub calls: i64,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct PersonUsage {
    pub person: String,
    /// The next three together.
    pub calls: i64,
    pub server: i64,
    pub mcp: i64,
    pub ask: i64,
    /// The days with calls, oldest first.
    pub days: Vec<DayUsage>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct TableUsage {
    pub connection: String,
    #[serde(flatten)]
    pub name: TableName,
    /// As of now, like `change_summary`.
    pub state: TableState,
    pub change_summary: Option<String>,
    pub cards_read: i64,
    pub queries: i64,
    /// How many of those came while the table differed from its card.
    pub stale_uses: i64,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct TermUsage {
    pub term: String,
    /// How often a question loaded it. The others count the queries that were held to it.
    pub loaded: i64,
    pub followed: i64,
    pub not_followed: i64,
    pub unclear: i64,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct FindingUsage {
    pub kind: FindingKind,
    pub queries: i64,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct RefusalUsage {
    pub reason: Refusal,
    pub label: &'static str,
    pub queries: i64,
}

/// By subject, its total of each of some measures.
type Totals<const N: usize> = HashMap<String, [i64; N]>;

impl Owner {
    /// Of so many days that end with today.
    pub fn usage(&self, days: u16) -> Result<UsageReport> {
        if !(1..=DAYS_KEPT).contains(&days) {
            return Err(Error::invalid(format!("Usage is kept for {DAYS_KEPT} days."))
                .remedy(format!("Choose a period of 1 to {DAYS_KEPT} days.")));
        }
        let since = self.first_of_last(days);
        let mut report = self.counted_since(since).map_err(with_way_out)?;
        let mut by_day: BTreeMap<_, _> = (1..=days).map(|days| (self.first_of_last(days), 0)).collect();
        for day in report.people.iter().flat_map(|person| &person.days) {
            *by_day.entry(day.day).or_default() += day.calls;
        }
        (report.calls, report.days) = (by_day.values().sum(), in_order(by_day));
        Ok(report)
    }

    fn counted_since(&self, since: Date) -> Result<UsageReport> {
        let Some(store) = self.stored_usage()? else { return Ok(UsageReport::default()) };
        warn_of(self.prune_usage_daily());
        let (mut report, tables, terms) = store.read(|db| {
            let findings =
                kinds(db, Measure::Finding, since)?.map(|(kind, queries)| FindingUsage { kind, queries });
            let refusals = kinds::<Refusal>(db, Measure::Refusal, since)?
                .map(|(reason, queries)| RefusalUsage { reason, label: reason.label(), queries });
            let (people, findings, refusals) = (people(db, since)?, findings.collect(), refusals.collect());
            let report = UsageReport { people, findings, refusals, ..UsageReport::default() };
            Ok((report, totals(db, Measure::OF_TABLES, since)?, totals(db, Measure::OF_TERMS, since)?))
        })?;
        (report.tables, report.terms) =
            self.organization.read(|db| Ok((named_tables(db, &tables)?, named_terms(db, &terms)?)))?;
        report.stale_cards = report.tables.iter().filter(|table| table.stale_uses > 0).cloned().collect();
        report.stale_cards.sort_by_key(|table| Reverse(table.stale_uses));
        Ok(report)
    }
}

impl Workspace {
    /// How often each table's card was read or its rows queried lately. All zero if that cannot be told.
    pub(crate) fn recent_uses(&self, connection: &str, tables: &[&TableRecord]) -> Vec<i64> {
        let since = self.first_of_last(USUAL_USAGE_DAYS);
        let uses_of = |db: &Db<'_, Usage>, table: &TableRecord| -> Result<i64> {
            if !table.has_card() {
                return Ok(0);
            }
            let subject = table_key(connection, &table.name);
            Ok(db.total(Measure::CardRead, &subject, since)? + db.total(Measure::Queried, &subject, since)?)
        };
        let store = self.stored_usage().ok().flatten();
        let read = store
            .and_then(|store| store.read(|db| tables.iter().map(|table| uses_of(db, table)).collect()).ok());
        read.unwrap_or_else(|| vec![0; tables.len()])
    }
}

fn in_order(by_day: BTreeMap<Date, i64>) -> Vec<DayUsage> {
    by_day.into_iter().map(|(day, calls)| DayUsage { day, calls }).collect()
}

fn people(db: &Db<'_, Usage>, since: Date) -> Result<Vec<PersonUsage>> {
    let mut by_person = BTreeMap::<String, ([i64; 3], BTreeMap<Date, i64>)>::new();
    for (route, measure) in Measure::OF_PEOPLE.into_iter().enumerate() {
        for (counter, calls) in db.daily_counts(measure, since)? {
            let (routes, days) = by_person.entry(counter.subject).or_default();
            routes[route] += i64::from(calls);
            *days.entry(counter.day).or_default() += i64::from(calls);
        }
    }
    let mut people = Vec::new();
    for (person, ([server, mcp, ask], days)) in by_person {
        people.push(PersonUsage {
            person,
            calls: server + mcp + ask,
            server,
            mcp,
            ask,
            days: in_order(days),
        });
    }
    people.sort_by_key(|person| Reverse(person.calls));
    Ok(people)
}

fn totals<const N: usize>(db: &Db<'_, Usage>, measures: [Measure; N], since: Date) -> Result<Totals<N>> {
    let mut totals = Totals::new();
    for (place, measure) in measures.into_iter().enumerate() {
        for (subject, total) in db.totals(measure, since)? {
            totals.entry(subject).or_insert([0; N])[place] = total;
        }
    }
    Ok(totals)
}

/// The commonest first. A kind that only a newer server knows is left out.
fn kinds<Kind: DeserializeOwned>(
    db: &Db<'_, Usage>,
    measure: Measure,
    since: Date,
) -> Result<impl Iterator<Item = (Kind, i64)> + use<Kind>> {
    let mut totals = db.totals(measure, since)?;
    totals.sort_by_key(|(_, total)| Reverse(*total));
    Ok(totals
        .into_iter()
        .filter_map(|(word, total)| Some((serde_json::from_value(word.into()).ok()?, total))))
}

fn named_tables(db: &Db<'_, Organization>, totals: &Totals<3>) -> Result<Vec<TableUsage>> {
    let mut named = Vec::new();
    for connection in db.connections()? {
        for table in db.tables(connection.id)?.into_iter().filter(TableRecord::has_card) {
            let Some(&[cards_read, queries, stale_uses]) =
                totals.get(&table_key(&connection.name, &table.name))
            else {
                continue;
            };
            let (state, change_summary) = (table.state(), change_summary(&table.changes));
            let (connection, name) = (connection.name.clone(), table.name);
            named.push(TableUsage {
                connection,
                name,
                state,
                change_summary,
                cards_read,
                queries,
                stale_uses,
            });
        }
    }
    named.sort_by_key(|table| Reverse(table.cards_read + table.queries));
    Ok(named)
}

fn named_terms(db: &Db<'_, Organization>, totals: &Totals<4>) -> Result<Vec<TermUsage>> {
    let mut named = Vec::new();
    for term in db.entries()?.into_iter().map(|entry| entry.term) {
        if let Some(&[loaded, followed, not_followed, unclear]) = totals.get(&term_key(&term)) {
            named.push(TermUsage { term, loaded, followed, not_followed, unclear });
        }
    }
    named.sort_by_key(|term| Reverse(term.loaded + term.followed + term.not_followed + term.unclear));
    Ok(named)
}
