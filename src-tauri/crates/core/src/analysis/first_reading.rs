//! An analysis gives a table its first reading, so that the very next check has something to compare with.

use jiff::Timestamp;
use tablekeep_domain::{Card, ConnectionId, Edits, Figures, Result, Signal, TableKind, TableRecord};
use tablekeep_sources::{Cells, Newest, Sample, Source};
use tablekeep_store::{Db, Organization};

use super::reading::Subject;
use crate::tables::{Learned, Seen, marker};

/// Uses the sample where that is the whole table. A table that cannot be read again is left to the next check.
pub(super) async fn read_first(
    source: &dyn Source,
    subjects: &mut [Subject],
    cards: &[Result<Card>],
    samples: Vec<Option<Sample>>,
    now: Timestamp,
) {
    let mut larger = Vec::new();
    for ((subject, card), sample) in subjects.iter_mut().zip(cards).zip(samples) {
        let (Ok(card), Some(mut sample)) = (card, sample) else { continue };
        let Some(rows) = card.rows.filter(|_| !subject.has_habits && card.kind != TableKind::View) else {
            continue;
        };
        let mut learned = Learned::default();
        learned.follow(card, &subject.edits, &subject.live);
        let Some(request) = learned.request(&subject.live, None) else { continue };
        let place = |name: &&str| subject.live.columns.iter().position(|column| column.name == *name);
        let columns: Vec<Cells> = request
            .wanted
            .columns
            .iter()
            .filter_map(place)
            .map(|at| std::mem::take(&mut sample.columns[at]))
            .collect();
        if sample.whole {
            let last_stored_first = |cells: &Cells| cells.iter().rev().collect();
            let newest =
                Newest { rows, columns: columns.iter().map(last_stored_first).collect(), ends: Vec::new() };
            let seen = learned.see(&newest, &[], now, None);
            subject.first_reading = Some((learned, seen));
        } else {
            larger.push((subject, learned, columns, (!rows.estimated).then_some(rows.count)));
        }
    }
    let requests: Vec<_> = larger
        .iter()
        .filter_map(|(subject, learned, _, counted)| learned.request(&subject.live, *counted))
        .collect();
    let reads = source.read_newest(&requests).await;
    for ((subject, mut learned, spread, _), read) in larger.into_iter().zip(reads) {
        if let Ok(Some(newest)) = read {
            let seen = learned.see(&newest, &spread, now, None);
            subject.first_reading = Some((learned, seen));
        }
    }
}

/// Stores what goes with a new card, and gives the table's signals. Habits that it has already only follow the card,
/// so that an analysis neither raises nor clears one.
pub(super) fn save_habits(
    db: &Db<'_, Organization>,
    connection: ConnectionId,
    subject: &Subject,
    card: &Card,
    edits: &Edits,
    table: &TableRecord,
) -> Result<Vec<Signal>> {
    let (own, now) = (db.habits::<Learned>(table.id)?, table.analyzed_at.unwrap_or_default());
    let inherited =
        if subject.table.has_card() { None } else { Learned::of_former_name(db, connection, table)? };
    let (mut learned, seen, write_marker) = match (own, inherited, subject.first_reading.clone()) {
        (Some(own), ..) => (own, None, None),
        // With no marker, the next check reads the table.
        (None, Some(inherited), _) => (inherited, card.rows.map(|rows| Seen::of_count(rows, now)), None),
        (None, None, Some((first, seen))) => (first, Some(seen), marker(table, &subject.live)),
        (None, None, None) => (Learned::default(), None, None),
    };
    let lost_dates = learned.follow(card, edits, &subject.live);
    let mut figures = Figures { rows: card.rows, ..Figures::default() };
    figures.ranges.extend(seen.iter().flat_map(|seen| seen.figures.ranges.clone()));
    learned.habits.screen(&mut figures);
    let is_read = seen.is_some() || learned.habits.has_been_read();
    match seen {
        Some(seen) => Seen { figures, ..seen }.note(db, table.id, Some(&learned), write_marker, now)?,
        None => db.put_figures(table.id, &figures)?,
    }
    if lost_dates {
        db.forget_newest_dates(table.id)?;
    }
    db.share_readings(table.id)?;
    // Last, since each write above would copy them.
    if is_read {
        db.put_habits(table.id, &learned)?;
    }
    Ok(learned.habits.signals())
}
