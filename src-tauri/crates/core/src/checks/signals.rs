//! Reading the newest rows of tables that were written to, and judging them by each table's habits.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use tablekeep_domain::{
    Connection, Coverage, Error, ErrorCode, ListedTable, Result, RowCount, Signal, TableId, TableKind,
    TableName, TableRecord,
};
use tablekeep_store::{Db, LastLook, Organization};

use super::{Depth, Listed};
use crate::Workspace;
use crate::tables::{Learned, Seen, marker};

/// Bounds the rows held in memory.
const TABLES_AT_ONCE: usize = 100;
/// Write counters lag by seconds, so a full check also reads the tables that were last written to, up to this
/// many columns in all.
const COLUMNS_ON_SUSPICION: usize = 1_000;

/// The rows of each table that this check has scanned for its codes.
pub(super) type Counts = HashMap<TableId, u64>;

struct Subject<'a> {
    table: &'a TableRecord,
    live: &'a ListedTable,
    counted: Option<u64>,
    written_at: Timestamp,
}

impl Workspace {
    /// Returns the tables that have a new signal.
    pub(super) async fn check_signals(
        &self,
        connection: &Connection,
        listed: &Listed,
        depth: Depth,
    ) -> Result<Vec<TableName>> {
        let (looks, short) = self
            .organization
            .read(|db| Ok((db.last_looks(connection.id)?, db.tables_short_of_whole(connection.id)?)))?;
        // A table that was locked or too slow a moment ago would only be waited for again.
        let unread = short.iter().filter(|table| table.watch.coverage.why_unread().is_some());
        let left_alone = unread.map(|table| table.id).chain(listed.resting.iter().copied()).collect();
        let due = due(listed, &looks, &left_alone, &listed.counts(), depth, self.now());
        let (mut signalled, mut lost) = (Vec::new(), None::<Error>);
        for batch in due.chunks(TABLES_AT_ONCE) {
            let mut loaded = self.organization.read(|db| load(db, connection, batch))?;
            let seen = match &lost {
                Some(error) => vec![Err(error.clone()); loaded.len()],
                None => self.look_at(connection, listed, &mut loaded).await,
            };
            lost = lost.or_else(|| {
                seen.iter().find_map(|seen| {
                    seen.as_ref().err().filter(|error| error.code == ErrorCode::Unreachable).cloned()
                })
            });
            self.organization.write(|db| {
                for (table, seen) in loaded.iter().zip(seen) {
                    if table.store(db, seen, depth, self.now())? {
                        signalled.push(table.record.name.clone());
                    }
                }
                Ok(())
            })?;
        }
        Ok(signalled)
    }

    async fn look_at(
        &self,
        connection: &Connection,
        listed: &Listed,
        tables: &mut [Loaded<'_>],
    ) -> Vec<Result<Option<Seen>>> {
        let (mut requests, mut asked) = (Vec::new(), Vec::new());
        for Loaded { subject, learned, .. } in tables.iter() {
            let request = learned.request(subject.live, subject.counted);
            asked.push(request.is_some());
            requests.extend(request);
        }
        let mut reads = listed.source.read_newest(&requests).await.into_iter();
        let (now, mut seen) = (self.now(), Vec::new());
        for (Loaded { subject, learned, .. }, asked) in tables.iter_mut().zip(asked) {
            let of_count = |count| Seen::of_count(RowCount { count, estimated: false }, now);
            seen.push(match asked.then(|| reads.next()).flatten() {
                Some(read) => read.map(|rows| Some(learned.see(&rows?, &[], now, connection.checked_at))),
                None => Ok(subject.counted.map(of_count)),
            });
        }
        seen
    }
}

/// A table with its habits, and its record as they were loaded.
struct Loaded<'a> {
    subject: &'a Subject<'a>,
    record: TableRecord,
    learned: Learned,
    lost_dates: bool,
}

fn load<'a>(
    db: &Db<'_, Organization>,
    connection: &Connection,
    batch: &'a [Subject<'a>],
) -> Result<Vec<Loaded<'a>>> {
    let mut loaded = Vec::new();
    for subject in batch {
        let is_as_listed =
            |now: &TableRecord| now.has_card() && now.watch.structure == subject.table.watch.structure;
        let Some(record) = db.table(subject.table.id)?.filter(is_as_listed) else { continue };
        let (learned, lost_dates) = match record.kind {
            TableKind::View => Default::default(),
            _ => Learned::load(db, connection.id, &record, subject.live)?,
        };
        loaded.push(Loaded { subject, record, learned, lost_dates });
    }
    Ok(loaded)
}

impl Loaded<'_> {
    /// True if the table has a new signal.
    fn store(
        &self,
        db: &Db<'_, Organization>,
        seen: Result<Option<Seen>>,
        depth: Depth,
        now: Timestamp,
    ) -> Result<bool> {
        let Self { subject, record, learned, lost_dates } = self;
        // An analysis, a flag or an acceptance may have overtaken this read.
        let is_current = |now: &TableRecord| now.is_still(record) && now.signals == record.signals;
        let Some(before) = db.table(record.id)?.filter(is_current) else { return Ok(false) };
        let mut after = before.clone();
        match seen {
            Ok(None) => {}
            // Otherwise it would pass for up to date.
            Err(error) => after.watch.coverage = Coverage::Unread(error.message),
            Ok(Some(seen)) => {
                after.signals = learned.habits.signals();
                if *lost_dates {
                    db.forget_newest_dates(after.id)?;
                }
                let learned = Some(learned).filter(|learned| learned.habits.has_been_read());
                seen.store(db, &after, learned, marker(&after, subject.live), subject.written_at)?;
                if depth == Depth::Full || after.signals != before.signals {
                    db.share_readings(after.id)?;
                }
            }
        }
        db.update_table(&before, &after, now)?;
        let is_new =
            |new: &Signal| before.signals.iter().all(|old| (old.kind, old.since) != (new.kind, new.since));
        Ok(after.signals.iter().any(is_new))
    }
}

fn due<'a>(
    listed: &'a Listed,
    looks: &HashMap<TableId, LastLook>,
    left_alone: &HashSet<TableId>,
    counts: &Counts,
    depth: Depth,
    now: Timestamp,
) -> Vec<Subject<'a>> {
    let (mut due, mut quiet) = (Vec::new(), Vec::new());
    for (table, place) in
        listed.records.iter().filter(|(table, _)| table.has_card() && !left_alone.contains(&table.id))
    {
        let (live, counted, look) =
            (&listed.tables[*place], counts.get(&table.id).copied(), looks.get(&table.id));
        let has_other_count = counted.is_some() && counted != look.and_then(|look| look.counted);
        let subject = |written_at| Subject { table, live, counted, written_at };
        match look.filter(|look| {
            !has_other_count && look.write_marker.is_some() && look.write_marker == marker(table, live)
        }) {
            // A view is not evaluated for this. Its count follows the scan of its codes, and its tables have the signals.
            _ if live.kind == TableKind::View => due.extend(has_other_count.then(|| subject(now))),
            None => due.push(subject(now)),
            Some(look) if look.look_again_at.is_some_and(|at| at <= now) => {
                due.push(subject(look.written_at))
            }
            Some(look) => quiet.extend((depth == Depth::Full).then(|| subject(look.written_at))),
        }
    }
    quiet.sort_by_key(|subject| Reverse(subject.written_at));
    let mut columns = 0;
    due.extend(quiet.into_iter().take_while(|subject| {
        columns += subject.live.columns.len();
        columns <= COLUMNS_ON_SUSPICION
    }));
    due
}
