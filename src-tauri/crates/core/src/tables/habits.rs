//! Keeping what is usual in a table's rows, with its signals, figures and readings.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tablekeep_cards::watch_plan;
use tablekeep_domain::{
    Card, ConnectionId, Edits, Figures, ListedTable, Reading, Result, RowCount, TableId, TableRecord,
};
use tablekeep_signals::{Habits, Look};
use tablekeep_sources::{Cells, Newest, NewestRequest};
use tablekeep_store::{Db, LastLook, Organization, RenameStatus};

use super::edits_as_of;
use crate::Workspace;
use crate::lookup::table_gone;

const DAY: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Learned {
    /// The card's version and the table's structure that the habits last followed.
    follows: Option<(i64, i64)>,
    pub(crate) habits: Habits,
}

/// One reading, as judged.
#[derive(Clone)]
pub(crate) struct Seen {
    pub(crate) reading: Reading,
    pub(crate) figures: Figures,
}

impl Learned {
    /// Those of the table that this one was renamed from.
    pub(crate) fn of_former_name(
        db: &Db<'_, Organization>,
        connection: ConnectionId,
        table: &TableRecord,
    ) -> Result<Option<Self>> {
        let mut renames = db.renames(connection)?.into_iter();
        let rename =
            renames.find(|rename| rename.to == table.name && rename.status == RenameStatus::Confirmed);
        let former = rename.map(|rename| db.table_named(connection, &rename.from)).transpose()?.flatten();
        former.map_or(Ok(None), |former| db.habits(former.id))
    }

    /// Ready to read the table as it is now. Also tells whether its readings' dates have lost their column.
    pub(crate) fn load(
        db: &Db<'_, Organization>,
        connection: ConnectionId,
        table: &TableRecord,
        live: &ListedTable,
    ) -> Result<(Self, bool)> {
        let mut learned: Self = db.habits(table.id)?.unwrap_or_default();
        let version = Some((table.card_version, table.watch.structure));
        if std::mem::replace(&mut learned.follows, version) == version {
            return Ok((learned, false));
        }
        let Some(card) = db.card(table.id)? else { return Ok((learned, false)) };
        let lost_dates =
            learned.follow(&card, &edits_as_of(db, connection, &table.name, &live.outline())?, live);
        Ok((learned, lost_dates))
    }

    pub(crate) fn follow(&mut self, card: &Card, edits: &Edits, live: &ListedTable) -> bool {
        self.habits.follow(watch_plan(card, edits, live))
    }

    /// `None` for a table with no column to watch.
    pub(crate) fn request<'a>(
        &'a self,
        table: &'a ListedTable,
        counted: Option<u64>,
    ) -> Option<NewestRequest<'a>> {
        let wanted = self.habits.wanted();
        (!wanted.columns.is_empty()).then_some(NewestRequest { table, wanted, counted })
    }

    pub(crate) fn see(
        &mut self,
        newest: &Newest,
        spread: &[Cells],
        at: Timestamp,
        previous_check: Option<Timestamp>,
    ) -> Seen {
        let (reading, figures) = self.habits.see(Look {
            at,
            previous_check,
            rows: newest.rows,
            cells: newest.columns.iter().map(|cells| cells.iter().collect()).collect(),
            ends: newest.ends.iter().map(|(low, high)| (low.as_deref(), high.as_deref())).collect(),
            spread: spread.iter().map(|cells| cells.iter().collect()).collect(),
        });
        Seen { reading, figures }
    }
}

impl Seen {
    pub(crate) fn of_count(rows: RowCount, at: Timestamp) -> Self {
        let reading = Reading { at, rows: rows.count, estimated: rows.estimated, newest: None };
        Self { reading, figures: Figures { rows: Some(rows), ..Figures::default() } }
    }

    /// Publications get it only if it is far from what they have, so that a busy table is not sent at every check.
    pub(crate) fn store(
        &self,
        db: &Db<'_, Organization>,
        table: &TableRecord,
        learned: Option<&Learned>,
        write_marker: Option<String>,
        written_at: Timestamp,
    ) -> Result<()> {
        self.note(db, table.id, learned, write_marker, written_at)?;
        let will_do =
            |shared: Reading| self.repeats(shared, shared.rows / 10) && Some(shared.at) >= table.analyzed_at;
        if !db.latest_reading(table.id, true)?.is_some_and(will_do) {
            db.share_readings(table.id)?;
        }
        learned.into_iter().try_for_each(|learned| db.put_habits(table.id, learned))
    }

    /// Stores the look, its figures and its reading, but not what was learned.
    pub(crate) fn note(
        &self,
        db: &Db<'_, Organization>,
        table: TableId,
        learned: Option<&Learned>,
        write_marker: Option<String>,
        written_at: Timestamp,
    ) -> Result<()> {
        let now = self.reading;
        let look = LastLook {
            write_marker,
            counted: (!now.estimated).then_some(now.rows),
            written_at,
            look_again_at: learned.and_then(|learned| learned.habits.look_again(now.at)),
        };
        db.put_look(table, &look, &self.figures)?;
        if !db.latest_reading(table, false)?.is_some_and(|latest| self.repeats(latest, 0)) {
            db.add_reading(table, &now)?;
        }
        Ok(())
    }

    fn repeats(&self, old: Reading, slack: u64) -> bool {
        let now = self.reading;
        old.newest == now.newest
            && old.rows.abs_diff(now.rows) <= slack
            && now.at.duration_since(old.at).abs() < DAY
    }
}

/// Differs after a write, and after a change of structure, which need not move the source's own marker.
pub(crate) fn marker(table: &TableRecord, live: &ListedTable) -> Option<String> {
    live.write_marker.as_ref().map(|marker| format!("{marker}/{:x}", table.watch.structure))
}

impl Workspace {
    /// Changes what was learned of a table outside a check, and its signals with it.
    pub(crate) fn change_habits(
        &self,
        db: &Db<'_, Organization>,
        table: TableId,
        change: impl FnOnce(&mut Habits) -> Result<()>,
    ) -> Result<()> {
        let Some(mut learned) = db.habits::<Learned>(table)? else { return Ok(()) };
        change(&mut learned.habits)?;
        db.put_habits(table, &learned)?;
        let before = db.table(table)?.ok_or_else(table_gone)?;
        let after = TableRecord { signals: learned.habits.signals(), ..before.clone() };
        db.update_table(&before, &after, self.now()).map(drop)
    }

    /// Forgets all that was read of the values in the columns that pass the test, under either of their names.
    pub(super) fn withhold_figures(
        &self,
        db: &Db<'_, Organization>,
        table: TableId,
        is_withheld: impl Fn(&str) -> bool,
    ) -> Result<()> {
        self.change_habits(db, table, |habits| {
            if habits.withhold(is_withheld) {
                db.forget_newest_dates(table)?;
            }
            let mut figures = db.figures(table)?.unwrap_or_default();
            habits.screen(&mut figures);
            db.put_figures(table, &figures)?;
            db.share_readings(table)
        })
    }
}
