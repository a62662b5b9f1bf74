//! Which of a column's values a card keeps.

use std::collections::{BTreeMap, HashSet};
use std::mem::take;

use tablekeep_domain::{Card, CardColumn, Code, CodeOrigin, Edits, TableName, TypeFamily, Withheld};

use super::forms::{is_figure, is_plain_word, is_short, is_written_as_code};
use super::pattern::{placeholder, stands_for_others};
use super::reasons::{Judged, Owner, Reason, Table};
use super::sharing::{MANY, Seen};
use super::values::{is_placeholder, screen_value};
use crate::names::{NameHint, Words};

/// Decides on one column's values, alike in an analysis, a check and an upgrade.
struct Judge<'a> {
    reason: Reason,
    is_code_column: bool,
    rows_may_repeat: bool,
    seen: &'a Seen,
}

impl Judge<'_> {
    fn is_shared(&self, value: &str, rows: u64) -> bool {
        // Where no sample shows whose the rows are, they may all be one person's, so it must be a plain word too.
        let by_count = || rows >= MANY as u64 && (!self.rows_may_repeat || is_plain_word(value));
        self.seen.shared.get(value).copied().unwrap_or_else(by_count)
    }

    fn keeps(&self, value: &str, rows: u64) -> bool {
        let has_reason = match self.reason {
            Reason::Never => return false,
            Reason::Vouched | Reason::Thing => true,
            Reason::Code => is_written_as_code(value),
            Reason::Figure => is_figure(value),
            Reason::None => self.is_code_column && is_short(value),
        };
        has_reason || value.trim().is_empty() || is_placeholder(value) || self.is_shared(value, rows)
    }

    fn screen(&self, value: &str, rows: u64) -> String {
        let value = screen_value(value);
        if self.keeps(&value, rows) { value.into_owned() } else { placeholder(&value) }
    }
}

/// Takes off a card every value that there is no reason to keep. `seen` has what the sample shows of each column.
pub fn keep_harmless(table: &Table, card: &mut Card, seen: &[Seen]) {
    let (rows_may_repeat, unseen) = (table.rows_may_repeat(card), Seen::default());
    let judge = |at: usize, column: &CardColumn| Judge {
        reason: table.columns[at].reason,
        is_code_column: column.values.codes.is_some(),
        rows_may_repeat,
        seen: seen.get(at).unwrap_or(&unseen),
    };
    for (at, judged) in table.columns.iter().enumerate() {
        let column = &mut card.columns[at];
        if column.withheld.is_some() {
            column.values.json = seen.get(at).and_then(|seen| seen.json.clone());
            continue;
        }
        let judge = judge(at, column);
        let is_doubtful = match judged.reason {
            Reason::Never => true,
            Reason::None if judge.is_code_column => !has_codes_to_keep(column, &judge),
            Reason::None => !judge.seen.is_common && judge.seen.pattern.is_some(),
            _ => false,
        };
        if is_doubtful {
            doubt(card, at, judged, &judge);
        } else {
            screen_values(column, &judge);
        }
    }
    let may_be_people = may_be_people(table, card);
    for (at, (column, judged)) in card.columns.iter_mut().zip(&table.columns).enumerate() {
        if column.withheld.is_some() || judged.is_cleared {
            continue;
        }
        if table.rows_are_people || may_be_people && judged.hint == NameHint::Unknown {
            let judge = judge(at, column);
            forget_individuals(column, judged, &judge);
        } else if may_be_people || judged.owner == Some(Owner::Person) {
            // It would tie the rest of the row to somebody.
            column.values.samples.clear();
        }
    }
    card.screened = true;
}

/// Doubtful text in a table of unknown rows may be names in a language that no rule knows. A department beside them
/// changes nothing, but the name of a thing does.
fn may_be_people(table: &Table, card: &Card) -> bool {
    let texts = || {
        (card.columns.iter().zip(&table.columns))
            .filter(|(column, judged)| column.family == TypeFamily::Text && judged.reason != Reason::Figure)
    };
    let doubtful = || texts().filter(|(column, judged)| column.doubtful && judged.reason == Reason::None);
    let may_name = doubtful().any(|(_, judged)| matches!(judged.hint, NameHint::Unknown | NameHint::Label));
    table.rows_are_unknown
        && doubtful().next().is_some()
        && (may_name || texts().all(|(column, _)| column.doubtful || column.withheld.is_some()))
        && !texts().any(|(_, judged)| judged.reason == Reason::Thing)
}

/// Whether the card lacks values of a column only because nothing vouches for them.
pub fn is_in_doubt(column: &CardColumn) -> bool {
    let codes = column.values.codes.iter().flat_map(|set| &set.values).map(|code| &code.value);
    column.doubtful
        || matches!(column.withheld, Some(Withheld::FreeText | Withheld::Derived))
        || codes.chain(column.values.samples.iter().flatten()).any(|value| stands_for_others(value))
}

fn has_codes_to_keep(column: &CardColumn, judge: &Judge) -> bool {
    let codes = || column.values.codes.iter().flat_map(|set| &set.values);
    let kept = || codes().filter(|code| judge.keeps(&code.value, rows_of(code)));
    kept().count() * 2 >= codes().count() || kept().map(rows_of).sum::<u64>() * 2 > codes().map(rows_of).sum()
}

/// A partial set has no counts. Its codes were repeated in a sample.
pub fn rows_of(code: &Code) -> u64 {
    code.count.unwrap_or(if is_plain_word(&code.value) { MANY as u64 } else { 0 })
}

fn doubt(card: &mut Card, at: usize, judged: &Judged, judge: &Judge) {
    let name = card.columns[at].name.clone();
    let mut frequent = take(&mut card.columns[at].values.frequent);
    frequent.retain(|(value, rows)| judge.keeps(value, (*rows).into()));
    card.withdraw_values(&name);
    let column = &mut card.columns[at];
    if judge.seen.echoes {
        (column.withheld, column.shape) =
            (Some(Withheld::Personal), Some("repeats a personal value".to_owned()));
        return;
    }
    column.values.frequent = frequent;
    let is_uuid = column.family == TypeFamily::Uuid || column.shape.as_deref() == Some("UUID");
    // Nobody needs to be asked about a random key.
    column.doubtful = !(is_uuid && judged.hint == NameHint::Id);
    let is_told = |shape: &str| shape == "URL" || judged.reason != Reason::Never && shape.contains("YY");
    if !is_uuid && !column.shape.as_deref().is_some_and(is_told) {
        column.shape.clone_from(&judge.seen.pattern);
    }
}

fn screen_values(column: &mut CardColumn, judge: &Judge) {
    let values = &mut column.values;
    if let Some(set) = values.codes.as_mut().filter(|set| set.origin == CodeOrigin::Observed) {
        let mut places = BTreeMap::new();
        for code in take(&mut set.values) {
            let value = judge.screen(&code.value, rows_of(&code));
            match places.get(&value).map(|at: &usize| &mut set.values[*at]) {
                Some(same) => same.count = same.count.zip(code.count).map(|(a, b)| a + b),
                None => {
                    places.insert(value.clone(), set.values.len());
                    set.values.push(Code { value, ..code });
                }
            }
        }
    }
    let is_plain = |value: &str, rows: u64| judge.screen(value, rows) == value;
    values.frequent.retain(|(value, rows)| is_plain(value, (*rows).into()));
    values.range.take_if(|(low, high)| !is_plain(low, 1) || !is_plain(high, 1));
    let codes = || values.codes.iter().flat_map(|set| &set.values);
    for sample in values.samples.iter_mut().flatten() {
        let is_kept =
            codes().any(|code| code.value == *sample) || values.frequent.iter().any(|(own, _)| own == sample);
        if !is_kept {
            *sample = judge.screen(sample, 1);
        }
    }
}

/// The oldest, the tallest and the first to join are each one person.
fn forget_individuals(column: &mut CardColumn, judged: &Judged, judge: &Judge) {
    let values = &mut column.values;
    values.samples.clear();
    values.frequent.retain(|(value, rows)| judge.is_shared(value, (*rows).into()));
    let is_shared = |value: &String| {
        judge.is_shared(value, 0) || values.frequent.iter().any(|(frequent, _)| frequent == value)
    };
    let is_serial = |low: &str| judged.hint == NameHint::Id && (low == "0" || low == "1");
    let lost = values.range.take_if(|(low, high)| !(is_serial(low) || is_shared(low) && is_shared(high)));
    // It may be a salary or a birth date, so an administrator is asked and views do not keep it either.
    column.doubtful |= lost.is_some() && judged.hint == NameHint::Unknown && values.codes.is_none();
}

/// Screens the codes that a check finds, as the analysis screened those on the card.
pub struct CodeScreen<'a> {
    card: &'a Card,
    table: Table,
}

impl<'a> CodeScreen<'a> {
    pub fn new(name: &TableName, card: &'a Card, edits: &Edits) -> Self {
        Self { card, table: Table::of(name, card, edits) }
    }

    /// What is stored for each value of the card's column of this name, given how many rows hold it.
    pub fn column(&self, name: &str) -> impl Fn(&str, u64) -> String + use<'a> {
        let found = self.card.columns.iter().zip(&self.table.columns).find(|(column, _)| column.name == name);
        let sets = found.and_then(|(column, _)| column.values.codes.as_ref());
        let known: HashSet<&str> = sets.iter().flat_map(|set| &set.values).map(|code| &*code.value).collect();
        // The history also has columns that are gone.
        let by_name = match NameHint::of(&Words::of(name)) {
            NameHint::Flag | NameHint::Kind | NameHint::Code => Reason::Code,
            _ => Reason::None,
        };
        let reason = found.map_or(by_name, |(_, judged)| judged.reason);
        let (rows_may_repeat, seen) = (self.table.rows_may_repeat(self.card), Seen::default());
        move |value, rows| {
            let judge = Judge { reason, is_code_column: true, rows_may_repeat, seen: &seen };
            if known.contains(value) {
                return value.to_owned();
            }
            // The analysis may have seen that its rows are one person's, which a count cannot show.
            judge.screen(value, if known.contains(&*placeholder(value)) { 0 } else { rows })
        }
    }
}
