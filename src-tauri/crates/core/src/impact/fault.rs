//! What a change or a signal does to whatever reads its table.

use tablekeep_domain::{Cause, Change, Join, SignalKind, TableName, TypeFamily, ValueChange};
use tablekeep_review::{ColumnUse, Reads};
use tablekeep_sql::Dialect;

use super::catalog::Catalog;
use crate::Result;

/// A text completes "which …" or "whose …", and holds no value.
pub(super) enum Fault {
    TableLost,
    Rows(&'static str),
    ColumnLost {
        column: String,
        how: String,
    },
    ColumnAdded(String),
    Column(String, &'static str),
    Retyped {
        column: String,
        from: String,
        to: String,
    },
    CodesAdded(String, Vec<String>),
    CodesRemoved(String, Vec<String>),
    /// The codes are still there, and stand for something else.
    CodesRedefined(String, Vec<String>, &'static str),
}

/// `how` completes "It …".
pub(super) struct Effect {
    pub(super) breaks: bool,
    pub(super) how: String,
}

impl Fault {
    /// Each with its table, since a code table's change is one to every column that it labels.
    /// `beside` holds all that happened to the table at once, and `joins` those that lead to it.
    pub(super) fn all(
        table: &TableName,
        cause: &Cause,
        beside: &[Cause],
        joins: &[Join],
    ) -> Vec<(TableName, Self)> {
        let mut faults: Vec<_> =
            Self::of(cause, beside).into_iter().map(|own| (table.clone(), own)).collect();
        let (codes, how): (Vec<_>, _) = match cause {
            Cause::Change(Change::LabelChanged(change)) => {
                let old_labels = change.labels.iter().map(|label| label.from.clone()).collect();
                let by_label = Self::CodesRedefined(change.label_column.clone(), old_labels, "was reworded");
                faults.push((table.clone(), by_label));
                (change.labels.iter().map(|label| (&label.group, &label.value)).collect(), RELABELED)
            }
            Cause::Change(Change::ValuesRemoved(ValueChange { group, values, .. })) => {
                (values.iter().map(|value| (group, value)).collect(), "has left its code table")
            }
            _ => return faults,
        };
        for join in
            joins.iter().filter(|join| join.target_columns.last().map(String::as_str) == cause.column())
        {
            if let (Some(labels), Some(column)) = (&join.labels, join.columns.last()) {
                let own = codes.iter().filter(|(group, _)| {
                    labels.group.as_ref().is_none_or(|(_, own)| Some(own) == group.as_ref())
                });
                let values = own.map(|(_, value)| (*value).clone()).collect();
                faults.push((join.table.clone(), Self::CodesRedefined(column.clone(), values, how)));
            }
        }
        faults
    }

    fn of(cause: &Cause, beside: &[Cause]) -> Option<Self> {
        let change = match cause {
            Cause::Added | Cause::PinMoved { .. } => return None,
            Cause::Unavailable => return Some(Self::TableLost),
            Cause::Signal { kind, column, .. } => return Some(Self::of_signal(*kind, column.clone())),
            Cause::Change(change) => change.clone(),
        };
        let lost = |column: String, how| {
            let takes_name = |other: &Change| {
                matches!(other, Change::ColumnAdded { .. } | Change::ColumnRenamed { .. })
                    && other.column() == Some(column.as_str())
            };
            match beside.iter().filter_map(Cause::change).any(takes_name) {
                true => Self::Column(column, "which is now another column"),
                false => Self::ColumnLost { column, how },
            }
        };
        Some(match change {
            Change::ColumnAdded { column, .. } => Self::ColumnAdded(column),
            Change::ColumnRemoved { column, .. } => lost(column, "which is gone".into()),
            Change::ColumnRenamed { column, from } => lost(from, format!("which was renamed to {column}")),
            Change::TypeChanged { column, from, to } => Self::Retyped { column, from, to },
            Change::ValuesAdded(change) if change.joined => return None,
            Change::ValuesAdded(change) => Self::CodesAdded(change.column, change.values),
            Change::ValuesRemoved(change) => Self::CodesRemoved(change.column, change.values),
            Change::LabelChanged(change) => Self::CodesRedefined(
                change.column,
                change.labels.into_iter().map(|label| label.value).collect(),
                RELABELED,
            ),
            Change::ViewRedefined { diff }
                if diff.as_deref().is_some_and(|diff| only_lists_columns(diff, beside)) =>
            {
                return None;
            }
            Change::ViewRedefined { .. } => Self::Rows("which was redefined"),
            Change::KeyChanged { from, to, .. }
                if from.is_empty() || !to.is_empty() && to.iter().all(|own| from.contains(own)) =>
            {
                return None;
            }
            Change::KeyChanged { .. } => Self::Rows("whose rows may now repeat"),
            Change::CommentChanged { column: None, .. } => Self::Rows("whose comment changed"),
            Change::CommentChanged { column: Some(column), .. } => {
                Self::Column(column, "whose comment changed")
            }
        })
    }

    fn of_signal(kind: SignalKind, column: Option<String>) -> Self {
        let of_column = |how| column.map_or(Self::Rows(how), |column| Self::Column(column, how));
        match kind {
            SignalKind::RowsLost => Self::Rows("which has lost rows"),
            SignalKind::LoadStopped => Self::Rows("whose load has stopped"),
            SignalKind::RowsDuplicated => Self::Rows("whose rows were loaded twice"),
            SignalKind::ColumnEmptied => of_column("which is no longer filled"),
            SignalKind::ColumnFilled => of_column("which used to be empty"),
            SignalKind::ScaleChanged => of_column("whose scale has changed"),
        }
    }

    pub(super) fn column(&self) -> Option<&str> {
        match self {
            Self::TableLost | Self::Rows(_) => None,
            Self::ColumnLost { column, .. }
            | Self::ColumnAdded(column)
            | Self::Column(column, _)
            | Self::Retyped { column, .. }
            | Self::CodesAdded(column, _)
            | Self::CodesRemoved(column, _)
            | Self::CodesRedefined(column, ..) => Some(column),
        }
    }

    pub(super) fn is_loss(&self) -> bool {
        matches!(self, Self::TableLost | Self::ColumnLost { .. })
    }

    pub(super) fn effect(
        &self,
        table: &TableName,
        reads: &Reads,
        catalog: &mut Catalog<'_>,
        dialect: &Dialect,
    ) -> Result<Option<Effect>> {
        let Some(column) = self.column() else { return self.effect_on_rows(table, reads, catalog) };
        let Some(used) = reads.columns.get(&(table.clone(), column.to_owned())) else { return Ok(None) };
        let (name, is_strict) = (format!("{}.{column}", table.table), dialect.behaviour.refuses_mixed_types);
        let names_any = |values: &[String]| used.named.iter().flatten().any(|own| values.contains(own));
        let (breaks, how) = match self {
            Self::ColumnLost { how, .. } => (!has_stand_in(used, catalog)?, format!("uses {name}, {how}")),
            _ if !used.counts => return Ok(None),
            Self::ColumnAdded(_) if has_stand_in(used, catalog)? => {
                (false, format!("names {column}, which {} now has too", table.table))
            }
            Self::Column(_, how) => (false, format!("uses {name}, {how}")),
            Self::Retyped { from, to, .. } if !is_only_resized(from, to) => {
                (is_strict && misfits(used, to), format!("uses {name}, which is now {to}"))
            }
            Self::CodesAdded(_, values)
                if used.named.as_ref().is_some_and(|named| values.iter().any(|new| !named.contains(new))) =>
            {
                (false, format!("filters on {name}, and does not account for a new code"))
            }
            Self::CodesRemoved(_, values) if names_any(values) => {
                let is_enum =
                    catalog.columns(table)?.on_card(column).is_some_and(|own| own.family == TypeFamily::Enum);
                let leaves_no_row =
                    used.required.iter().any(|list| list.iter().all(|own| values.contains(own)));
                (
                    leaves_no_row || is_strict && is_enum,
                    format!("filters on a code that {name} no longer has"),
                )
            }
            Self::CodesRedefined(_, values, how) if names_any(values) => {
                (false, format!("filters on a value of {name} that {how}"))
            }
            _ => return Ok(None),
        };
        Ok(Some(Effect { breaks, how }))
    }

    fn effect_on_rows(
        &self,
        table: &TableName,
        reads: &Reads,
        catalog: &mut Catalog<'_>,
    ) -> Result<Option<Effect>> {
        if !reads.tables.contains(table) {
            return Ok(None);
        }
        if let Self::Rows(how) = self {
            return Ok(Some(Effect { breaks: false, how: format!("reads {}, {how}", table.table) }));
        }
        let uses: Vec<_> = reads.columns.iter().filter(|((own, _), _)| own == table).collect();
        let mut breaks = uses.is_empty();
        for (_, used) in uses {
            breaks |= !has_stand_in(used, catalog)?;
        }
        Ok(Some(Effect { breaks, how: format!("reads {}, {UNAVAILABLE}", table.table) }))
    }
}

const RELABELED: &str = "has another label now";
pub(super) const UNAVAILABLE: &str = "which was dropped or can no longer be read";

/// Whether the name can still mean a column of another table.
fn has_stand_in(used: &ColumnUse, catalog: &mut Catalog<'_>) -> Result<bool> {
    used.namesakes
        .iter()
        .try_fold(false, |found, (table, column)| Ok(found || catalog.has_column(table, column)?))
}

const WHOLE_NUMBERS: &str = "tinyint smallint mediumint int integer bigint";
const FRACTIONS: &str = "numeric decimal real double float";
const TEXTS: &str = "char character varchar tinytext text mediumtext longtext";
const OTHER_THAN_NUMBERS: &str = "boolean date timestamp uuid json jsonb";

fn is_among(types: &str, data_type: &str) -> bool {
    let base = data_type.split(['(', ' ']).next().unwrap_or_default();
    !data_type.ends_with("[]") && types.split(' ').any(|name| name.eq_ignore_ascii_case(base))
}

fn is_only_resized(from: &str, to: &str) -> bool {
    [WHOLE_NUMBERS, TEXTS].iter().any(|types| is_among(types, from) && is_among(types, to))
}

fn misfits(used: &ColumnUse, data_type: &str) -> bool {
    let is = |kinds: [&str; 2]| kinds.iter().any(|types| is_among(types, data_type));
    used.as_number && is([TEXTS, OTHER_THAN_NUMBERS]) || used.as_text && is([WHOLE_NUMBERS, FRACTIONS])
}

/// Whether a view's diff is one line for each column that came or went, and nothing else. Those have changes of
/// their own.
fn only_lists_columns(diff: &str, beside: &[Cause]) -> bool {
    let lines = |mark: &'static str| {
        diff.lines().filter_map(move |line| line.strip_prefix(mark)).map(|line| line.trim_end_matches(','))
    };
    let is_listed = |marks: [&'static str; 2], is_own: fn(&Change) -> bool| {
        let columns: Vec<_> = beside
            .iter()
            .filter_map(Cause::change)
            .filter(|own| is_own(own))
            .filter_map(Change::column)
            .collect();
        let extra: Vec<_> =
            lines(marks[0]).filter(|line| lines(marks[1]).all(|other| other != *line)).collect();
        let lists =
            |line: &&str| columns.iter().any(|column| line.trim_end_matches(['"', '`']).ends_with(column));
        (extra.len() == columns.len() && extra.iter().all(lists)).then_some(columns.len())
    };
    let added = is_listed(["+ ", "- "], |change| matches!(change, Change::ColumnAdded { .. }));
    let removed = is_listed(["- ", "+ "], |change| matches!(change, Change::ColumnRemoved { .. }));
    added.zip(removed).is_some_and(|(added, removed)| added + removed > 0)
}
