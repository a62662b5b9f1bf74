//! Running the pinned questions whose tables were written to.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use tablekeep_domain::{
    Cause, Connection, ConnectionId, ErrorCode, ListedTable, Pin, PinnedRows, QuestionId, Result, TableId,
    TableKind, TableRecord, VerifiedQuestion,
};
use tablekeep_store::{Db, Organization};
use tokio_util::sync::CancellationToken;

use crate::impact::digest;
use crate::privacy::{Privacy, privacy_of};
use crate::views::Mentions;
use crate::{Owner, SqlRequest, SqlResult, Workspace};

/// Write counters can miss a write, so a pin is run at least this often, as a table's values are read.
const DAY_SECONDS: i64 = 24 * 60 * 60;

/// Absent where a write could go unnoticed. A view has no rows of its own, and counts through the tables under it.
pub(crate) fn write_markers<'a>(tables: impl Iterator<Item = Option<&'a ListedTable>>) -> Option<String> {
    let mut markers = BTreeMap::new();
    for table in tables {
        let table = table?;
        if table.kind != TableKind::View {
            markers.insert(table.name.to_string(), table.write_marker.as_ref()?);
        }
    }
    (!markers.is_empty()).then(|| digest(&markers))
}

/// These tables, then those that their views name, at any depth. A view comes with its query.
pub(crate) fn tables_behind(
    db: &Db<'_, Organization>,
    connection: ConnectionId,
    tables: Vec<TableRecord>,
) -> Result<Vec<(TableRecord, Option<String>)>> {
    let mut found: Vec<_> = tables.into_iter().map(|table| (table, None)).collect();
    if found.iter().all(|(table, _)| !table.kind.is_view()) {
        return Ok(found);
    }
    let stored = db.tables(connection)?;
    let mut definitions: HashMap<_, _> = db.view_definitions(connection)?.into_iter().collect();
    let (mentions, mut at) = (Mentions::of(stored.iter().map(|table| &table.name)), 0);
    while at < found.len() {
        found[at].1 = definitions.remove(&found[at].0.name).flatten();
        for name in mentions.within(found[at].1.as_deref().unwrap_or_default()) {
            if found.iter().all(|(own, _)| own.name != *name) {
                found.extend(
                    stored.iter().find(|table| table.name == *name).map(|table| (table.clone(), None)),
                );
            }
        }
        at += 1;
    }
    Ok(found)
}

/// Why a result may not be kept, completing "It cannot be pinned: ".
pub(crate) fn unfit_to_keep(result: &SqlResult) -> Option<&'static str> {
    match () {
        () if result.masked || result.personal.contains(&true) => Some("its result holds personal values"),
        () if result.truncated => Some("its result is too long to keep whole"),
        () => None,
    }
}

impl Workspace {
    /// `live` holds each table with its place in `listed`. Unless `runs_all`, a pin on quiet tables is not run.
    pub(crate) async fn check_pins(
        &self,
        connection: &Connection,
        live: &[(TableRecord, usize)],
        listed: &[ListedTable],
        runs_all: bool,
        waits: impl Fn(&Pin) -> bool,
    ) -> Result<()> {
        let pins = self.organization.read(|db| db.pins(connection.id))?;
        if pins.is_empty() {
            return Ok(());
        }
        let live: HashMap<_, _> = live.iter().map(|(table, place)| (table.id, &listed[*place])).collect();
        let (owner, never, now) = (Owner::of(self.clone()), CancellationToken::new(), self.now());
        let mut known = HashMap::new();
        for (id, pin) in pins {
            let markers = write_markers(pin.tables.iter().map(|table| live.get(table).copied()));
            let Some(question) = self.organization.read(|db| db.question(connection.id, id))? else {
                continue;
            };
            if !self.organization.read(|db| may_be_kept(db, &question, &pin, &mut known))? {
                self.organization.erase(|db| db.put_pin(id, None))?;
                continue;
            }
            let is_broken = question.marks.iter().any(|mark| mark.broken);
            let is_quiet = !runs_all && !is_due(&pin, markers.as_ref(), now);
            if is_broken || question.untried.is_some() || is_quiet || waits(&pin) {
                continue;
            }
            let request = SqlRequest { sql: &question.draft.sql, question: None, timeout: None };
            match owner.tool_sql(&connection.name, request, &never).await {
                Err(error) if error.code.is_of_workspace() => return Err(error),
                Err(error) if error.code == ErrorCode::Unreachable => break,
                Ok(result) if result.masked || result.personal.contains(&true) => {
                    self.organization.erase(|db| db.put_pin(id, None))?
                }
                ran => self.store_pin(id, &pin, markers, ran)?,
            }
        }
        Ok(())
    }

    fn store_pin(
        &self,
        id: QuestionId,
        before: &Pin,
        markers: Option<String>,
        ran: Result<SqlResult>,
    ) -> Result<()> {
        let (mut pin, at) = (Pin { markers, ..before.clone() }, self.now());
        let has_moved = match ran {
            Ok(result) => pin.see(PinnedRows { rows: result.rows, at }),
            Err(error) => {
                (pin.failure, pin.ran_at) = (Some(error.message), at);
                false
            }
        };
        self.organization.write(|db| {
            // An approval or an erasure may have overtaken this run.
            if db.pin(id)?.as_ref() != Some(before) {
                return Ok(());
            }
            // A figure that moves at every check is news once.
            if let Some(&table) = pin.tables.first().filter(|_| has_moved && before.moved.is_none()) {
                db.append_news(table, at, Cause::PinMoved { question: id })?;
            }
            db.put_pin(id, Some(&pin))
        })
    }
}

/// An analysis or a check may since have found a column personal, or a table secured. `known` holds what was read of
/// each table: its columns, or nothing under row-level security.
fn may_be_kept(
    db: &Db<'_, Organization>,
    question: &VerifiedQuestion,
    pin: &Pin,
    known: &mut HashMap<TableId, Option<Privacy>>,
) -> Result<bool> {
    for &id in &pin.tables {
        let Some(table) = db.table(id)? else { continue };
        let own = match known.entry(id) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) if db.is_under_row_security(id)? => entry.insert(None),
            Entry::Vacant(entry) => entry.insert(Some(privacy_of(db, &table)?)),
        };
        let Some(privacy) = own else { return Ok(false) };
        let used = question.basis.tables.iter().filter(|used| used.name == table.name);
        if used.flat_map(|used| &used.columns).any(|column| privacy.get(column) == Some(&true)) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn is_due(pin: &Pin, markers: Option<&String>, now: Timestamp) -> bool {
    let is_recent = (0..DAY_SECONDS).contains(&(now.as_second() - pin.ran_at.as_second()));
    !(is_recent && pin.failure.is_none() && markers.is_some() && markers == pin.markers.as_ref())
}
