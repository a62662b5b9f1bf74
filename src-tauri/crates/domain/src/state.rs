use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Change, Coverage, ListedTable, Signal, TableKind, TableName};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TableState {
    NotAnalyzed,
    Queued,
    Analyzing,
    Analyzed,
    SchemaChanged,
    Failed,
    Unavailable,
}

impl TableState {
    pub fn needs_action(self) -> bool {
        matches!(self, Self::SchemaChanged | Self::NotAnalyzed | Self::Failed)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::NotAnalyzed => "Not analyzed",
            Self::Queued => "Queued",
            Self::Analyzing => "Analyzing",
            Self::Analyzed => "Analyzed",
            Self::SchemaChanged => "Schema changed",
            Self::Failed => "Failed",
            Self::Unavailable => "Unavailable",
        }
    }
}

pub type TableId = i64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Queued,
    Analyzing,
}

/// Availability, drift and the progress of a run are kept apart, so that none can overwrite another. The state
/// is derived from them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableRecord {
    pub id: TableId,
    pub name: TableName,
    pub kind: TableKind,
    pub column_count: u32,
    /// Only a list comparison sets this.
    pub available: bool,
    /// Set while the table has a card.
    pub analyzed_at: Option<Timestamp>,
    /// Moves whenever the card is written or erased, so that work begun on an earlier card can be dropped.
    pub card_version: i64,
    pub changes: Vec<Change>,
    /// Those that nobody has accepted. They have no bearing on the state.
    pub signals: Vec<Signal>,
    pub failure: Option<String>,
    pub progress: Option<Progress>,
    pub watch: Watch,
    /// These two are read from the table's edits, and change only with them.
    pub deprecated: bool,
    pub use_instead: Option<TableName>,
}

/// What lets a check skip a table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Watch {
    /// The digest of the listed structure that `changes` describes.
    pub structure: i64,
    /// The write marker from just before the values were last read.
    pub write_marker: Option<String>,
    pub values_read_at: Option<Timestamp>,
    /// Of the latest attempt to read them.
    pub coverage: Coverage,
    /// How many attempts in a row have met a limit, and when the database last stopped one.
    pub timeouts: u32,
    pub timed_out_at: Option<Timestamp>,
}

impl TableRecord {
    pub fn has_card(&self) -> bool {
        self.analyzed_at.is_some()
    }

    /// Whether work that began on the `earlier` record may still be stored.
    pub fn is_still(&self, earlier: &Self) -> bool {
        self.available
            && self.card_version == earlier.card_version
            && self.watch.structure == earlier.watch.structure
    }

    pub fn state(&self) -> TableState {
        match self.progress {
            Some(Progress::Queued) if self.available => TableState::Queued,
            Some(Progress::Analyzing) if self.available => TableState::Analyzing,
            _ => self.settled_state(),
        }
    }

    /// The state apart from any analysis under way, which is what the history records.
    pub fn settled_state(&self) -> TableState {
        if !self.available {
            TableState::Unavailable
        } else if self.failure.is_some() {
            TableState::Failed
        } else if !self.has_card() {
            TableState::NotAnalyzed
        } else if self.changes.is_empty() {
            TableState::Analyzed
        } else {
            TableState::SchemaChanged
        }
    }

    /// Columns on the card that were dropped or revoked since.
    pub fn removed_columns(&self) -> impl Iterator<Item = &str> {
        self.changes
            .iter()
            .filter(|change| matches!(change, Change::ColumnRemoved { .. }))
            .filter_map(Change::column)
    }
}

const DAY: i64 = 24 * 60 * 60;

impl Watch {
    pub fn just_read(live: &ListedTable, coverage: Coverage, now: Timestamp) -> Self {
        let (structure, write_marker) = (live.structure_digest(), live.write_marker.clone());
        let values_read_at = coverage.why_unread().is_none().then_some(now);
        Self { structure, write_marker, values_read_at, coverage, ..Self::default() }
    }

    /// Whether a background check has to read the values. A time in the future means that the clock was set
    /// back, and counts as long ago.
    pub fn is_due(&self, write_marker: Option<&str>, interval_seconds: u32, now: Timestamp) -> bool {
        let within = |since: Option<Timestamp>, seconds: i64| {
            since.is_some_and(|since| (0..seconds).contains(&(now.as_second() - since.as_second())))
        };
        // One timeout is usually a passing lock, so the very next check tries again.
        let skipped_checks = (1_i64 << self.timeouts.saturating_sub(1).min(20)) - 1;
        if within(self.timed_out_at, (skipped_checks * 2 * i64::from(interval_seconds)).min(7 * DAY)) {
            return false;
        }
        let unwritten = write_marker.is_some() && write_marker == self.write_marker.as_deref();
        !(unwritten && self.coverage.why_unread().is_none() && within(self.values_read_at, DAY))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hour(hours: i64) -> Timestamp {
        Timestamp::from_second(1_800_000_000 + hours * 3600).unwrap()
    }

    #[test]
    fn a_quiet_table_is_skipped_for_a_day_at_most() {
        let watch =
            Watch { write_marker: Some("7".into()), values_read_at: Some(hour(0)), ..Watch::default() };
        assert!(!watch.is_due(Some("7"), 3600, hour(23)));
        assert!(watch.is_due(Some("7"), 3600, hour(24)));
        assert!(watch.is_due(Some("8"), 3600, hour(1)));
        assert!(watch.is_due(Some("7"), 3600, hour(-1)), "the clock was set back");
    }

    #[test]
    fn counters_that_cannot_be_trusted_skip_nothing() {
        let watch = Watch { values_read_at: Some(hour(0)), ..Watch::default() };
        assert!(watch.is_due(None, 3600, hour(1)));
    }

    #[test]
    fn a_read_that_times_out_is_retried_less_and_less_often() {
        let first_retry = |timeouts| {
            let watch = Watch { timeouts, timed_out_at: Some(hour(0)), ..Watch::default() };
            (1..).find(|&hours| watch.is_due(None, 3600, hour(hours))).unwrap()
        };
        assert_eq!([1, 2, 3, 4, 60].map(first_retry), [1, 2, 6, 14, 168]);
    }
}
