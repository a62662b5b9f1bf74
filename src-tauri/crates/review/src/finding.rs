use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The number is probably wrong.
    Warning,
    /// Worth knowing.
    Note,
}

/// Scripts rely on these names. docs/review.md explains each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    FanOut,
    DuplicateRows,
    WrongJoin,
    JoinMatchesLittle,
    JoinWithoutCondition,
    LeftJoinUndone,
    LeftJoinUnused,
    NotEqualOnManySide,
    ZerosDropped,
    RolesMixed,
    DeletedRowsIncluded,
    OldVersionsIncluded,
    SnapshotSummed,
    NoSuchValue,
    LoosePattern,
    EmptyResult,
    Contradiction,
    AndOrSlip,
    NotInOverNulls,
    NullsDropped,
    NoSuchJsonKey,
    ComparedAsText,
    LastDayLost,
    IntegerDivision,
    TimeAsNumber,
    NullsFirst,
    PeriodPastData,
    BareColumn,
    SharedName,
    EqualAmountsMerged,
    WrongCount,
    SubqueryWithSeveralRows,
    OuterColumnInSubquery,
    ExtremeOfOtherRows,
    TieCut,
    DefinitionNotFollowed,
    DefinitionUnclear,
    TableChanged,
    Signal,
    DeprecatedTable,
    ServerWarning,
    ValuesCut,
    ValuesMasked,
    NotReviewed,
}

/// What is wrong, with figures, and what to write instead.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "QueryFinding")]
pub struct Finding {
    pub kind: FindingKind,
    pub severity: Severity,
    pub message: String,
    /// Where it only doubts that a condition is meant: that condition's forms, which a definition may approve.
    #[serde(skip)]
    pub(crate) doubted: Vec<String>,
}

impl Finding {
    pub(crate) fn new(kind: FindingKind, severity: Severity, message: String) -> Self {
        Self { kind, severity, message, doubted: Vec::new() }
    }

    pub fn warning(kind: FindingKind, message: String) -> Self {
        Self::new(kind, Severity::Warning, message)
    }

    pub fn note(kind: FindingKind, message: String) -> Self {
        Self::new(kind, Severity::Note, message)
    }

    #[must_use]
    pub(crate) fn doubting(self, doubted: Vec<String>) -> Self {
        Self { doubted, ..self }
    }

    pub(crate) fn is_settled_by(&self, approved: &[String]) -> bool {
        !self.doubted.is_empty() && self.doubted.iter().all(|form| approved.contains(form))
    }

    /// For a suspicion whose probe was skipped.
    #[must_use]
    pub(crate) fn unconfirmed(mut self) -> Self {
        self.message += " This is unconfirmed, because checking it on the data would cost too much.";
        self
    }
}
