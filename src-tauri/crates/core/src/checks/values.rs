//! Reading the code columns of tables that have cards, and comparing them with their baselines.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use tablekeep_domain::{
    Change, Connection, Coverage, Error, ErrorCode, Extent, Ingredients, ListedTable, Observation,
    Observations, Result, TableRecord, TypeFamily, Watch, Watched, replace_changes,
};
use tablekeep_sources::{SetRead, SetRequest, ValuesRead, ValuesRequest};

use super::absent_codes::note_absent_codes;
use super::codes::{Compared, take_in_codes};
use super::labels::Labels;
use super::screening::screen_codes;
use super::{Finding, Listed};
use crate::Workspace;

/// How many new values of one column are read before it counts as overflowing.
const MOST_NEW_VALUES: usize = 500;
/// Bounds the baselines and values held in memory.
const TABLES_AT_ONCE: usize = 2_000;

struct Subject<'a> {
    table: &'a TableRecord,
    live: &'a ListedTable,
    baseline: Ingredients,
    watched: Vec<Watched>,
    /// Their set is read after those of `watched`.
    labels: Option<Labels>,
    unreadable: Option<Error>,
}

impl Workspace {
    pub(super) async fn check_values(
        &self,
        connection: &Connection,
        listed: &Listed,
        is_due: impl Fn(&TableRecord, &ListedTable) -> bool,
    ) -> Result<Vec<Finding>> {
        let records = listed.records.iter().map(|(table, place)| (table, &listed.tables[*place]));
        let due: Vec<_> = records.filter(|(table, live)| table.has_card() && is_due(table, live)).collect();
        let mut found = Vec::new();
        for batch in due.chunks(TABLES_AT_ONCE) {
            found.extend(self.check_batch(connection, listed, batch).await?);
        }
        Ok(found)
    }

    async fn check_batch(
        &self,
        connection: &Connection,
        listed: &Listed,
        batch: &[(&TableRecord, &ListedTable)],
    ) -> Result<Vec<Finding>> {
        let mut subjects = self.organization.read(|db| {
            let mut subjects = Vec::new();
            for &(table, live) in batch {
                let Some(baseline) = db.baseline(table.id)? else { continue };
                let card = if baseline.lists_codes() { db.card(table.id)? } else { None };
                let (watched, labels) =
                    (baseline.watched(live), card.and_then(|card| Labels::of(&card, live)));
                subjects.push(Subject { table, live, baseline, watched, labels, unreadable: None });
            }
            Ok(subjects)
        })?;
        // A view can be redefined to show personal values under the name of a code column.
        let watched: Vec<_> = subjects
            .iter()
            .filter(|subject| !subject.watched.is_empty())
            .map(|subject| subject.live)
            .collect();
        let views = self.read_views(connection, &*listed.source, &listed.tables, &watched).await?;
        for subject in &mut subjects {
            match views.get(&subject.live.name) {
                Some(Ok(view)) => {
                    subject.watched.retain(|watched| !view.inherited.withholds(&watched.column));
                    subject.labels.take_if(|labels| view.inherited.withholds(&labels.label));
                }
                Some(Err(error)) => (subject.watched, subject.unreadable) = (Vec::new(), Some(error.clone())),
                None => {}
            }
        }
        let requests: Vec<_> =
            subjects.iter().filter(|subject| !subject.watched.is_empty()).map(request).collect();
        let mut reads = listed.source.read_values(&requests).await.into_iter();
        let now = self.now();
        let just_marked: HashSet<_> = listed.found.iter().map(|finding| &finding.name).collect();
        self.organization.write(|db| {
            let mut compared = Vec::new();
            for subject in &subjects {
                let mut read = if subject.watched.is_empty() {
                    subject.unreadable.clone().map(Err)
                } else {
                    reads.next()
                };
                let rows = read.iter().flatten().filter_map(ValuesRead::scanned_rows);
                listed.counts().extend(rows.map(|rows| (subject.table.id, rows)));
                // An analysis, an edit or a newer list may have overtaken this read.
                let Some(before) = db.table(subject.table.id)?.filter(|now| now.is_still(subject.table))
                else {
                    continue;
                };
                if let Some(Ok(ValuesRead::Whole { sets, .. } | ValuesRead::Partial(sets))) = &mut read {
                    let Subject { table, live, baseline, watched, .. } = subject;
                    screen_codes(db, (table, live), (baseline, watched), sets)?;
                }
                let mut labels = HashMap::new();
                if let Some(Ok(ValuesRead::Whole { sets, .. })) = &read {
                    if let Some((known, read)) = subject.labels.as_ref().zip(sets.get(subject.watched.len()))
                    {
                        labels = known.of_new_codes(read);
                    }
                    let observed = subject.observations(sets, Extent::EveryRow);
                    note_absent_codes(
                        db,
                        &before,
                        &subject.baseline.with_absent_codes(subject.live, &observed),
                    )?;
                }
                // Whatever can be read now, such a card lacks it until the next analysis.
                let unread = db.structure_only(before.id)?.as_deref().map(Coverage::of_structure_only);
                read.take_if(|read| unread.is_some() && matches!(read, Ok(ValuesRead::Skipped(_))));
                let after = subject.apply(&before, read, unread, now);
                let is_just_marked =
                    just_marked.contains(&after.name) && before.changes == subject.table.changes;
                compared.push(Compared { before, after, labels, joined: Vec::new(), is_just_marked });
            }
            take_in_codes(db, connection, &mut compared)?;
            let mut found = Vec::new();
            for Compared { before, after, joined, is_just_marked, .. } in compared {
                if db.update_table(&before, &after, now)? {
                    // New columns and new values that one check found are one change.
                    if is_just_marked {
                        db.merge_latest_history(after.id)?;
                    }
                    found.push(Finding { state: after.settled_state(), name: after.name.clone() });
                }
                if !joined.is_empty() {
                    db.append_history(after.id, now, after.settled_state(), &joined, None)?;
                }
            }
            tracing::info!(connection = connection.name, tables = requests.len(), "read code values");
            Ok(found)
        })
    }
}

fn request<'a>(subject: &Subject<'a>) -> ValuesRequest<'a> {
    let set = |watched: &Watched| SetRequest {
        columns: watched.grouped_by.iter().chain([&watched.column]).cloned().collect(),
        limit: watched.known_values + MOST_NEW_VALUES,
    };
    let mut sets: Vec<_> = subject.watched.iter().map(set).collect();
    let most = sets.iter().map(|set| set.limit).max().unwrap_or_default();
    sets.extend(subject.labels.as_ref().map(|labels| labels.request(most)));
    ValuesRequest { table: subject.live, sets }
}

impl Subject<'_> {
    /// `read` is absent when there was nothing to read. `unread` is set for a card of structure only.
    fn apply(
        &self,
        before: &TableRecord,
        read: Option<Result<ValuesRead>>,
        unread: Option<Coverage>,
        now: Timestamp,
    ) -> TableRecord {
        let mut after = before.clone();
        let (observations, coverage) = match read {
            None => (Observations::new(), Coverage::Whole),
            Some(Ok(ValuesRead::Whole { sets, .. })) => {
                let read = sets.get(self.watched.len()).filter(|set| !set.overflowed);
                if let Some((labels, read)) = self.labels.as_ref().zip(read) {
                    let is_relabeling = |change: &Change| matches!(change, Change::LabelChanged(_));
                    replace_changes(
                        &mut after.changes,
                        is_relabeling,
                        labels.change(read).into_iter().collect(),
                    );
                }
                (self.observations(&sets, Extent::EveryRow), Coverage::Whole)
            }
            Some(Ok(ValuesRead::Partial(sets))) => {
                let is_boolean = |watched: &Watched| {
                    self.live
                        .column(&watched.column)
                        .is_some_and(|column| column.family == TypeFamily::Boolean)
                };
                let may_hide_values = !self.watched.iter().all(is_boolean);
                (self.observations(&sets, Extent::SomeRows), Coverage::from_parts(None, may_hide_values))
            }
            Some(Ok(ValuesRead::Skipped(reason))) => {
                after.watch.coverage = Coverage::Unread(reason);
                return after;
            }
            Some(Err(error)) => {
                let met_limit = matches!(error.code, ErrorCode::Timeout | ErrorCode::TooLarge);
                after.watch.timeouts += u32::from(met_limit);
                if met_limit || error.code == ErrorCode::Query {
                    after.watch.timed_out_at = Some(now);
                }
                after.watch.coverage = Coverage::Unread(error.message);
                return after;
            }
        };
        after.changes = self.baseline.changes(self.live, &observations, &after.changes);
        after.watch = Watch::just_read(self.live, unread.unwrap_or(coverage), now);
        after
    }

    fn observations(&self, sets: &[SetRead], extent: Extent) -> Observations {
        let observe = |(watched, set): (&Watched, &SetRead)| {
            let extent = if set.overflowed { Extent::Overflowed } else { extent };
            let values = set.values.iter().filter_map(|(cells, _)| {
                let (value, group) = cells.split_last()?;
                Some((group.last().cloned().flatten(), value.clone()?))
            });
            (watched.column.clone(), Observation { values: values.collect(), extent })
        };
        self.watched.iter().zip(sets).map(observe).collect()
    }
}
