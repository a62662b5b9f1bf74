//! What an apply would do, and why.

use serde::Serialize;
use tablekeep_domain::{Approval, Role, listed};
use ts_rs::TS;

use super::agreement::Moved;
use super::apply::ApplyRequest;
use crate::decisions::{About, ColumnDecision, Decision};

#[derive(Clone, Debug, Serialize, TS)]
pub struct Plan {
    /// Those that need a person's eye come first.
    pub steps: Vec<PlanStep>,
    /// How many decisions are the same on both sides.
    pub unchanged: usize,
    pub warnings: Vec<String>,
    /// False after a dry run, and while any step is a conflict.
    pub applied: bool,
    /// Differs when the steps do.
    pub digest: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct PlanStep {
    /// What would make the workspace agree with the files.
    pub action: PlanAction,
    pub outcome: PlanOutcome,
    /// As in "term" or "personal flag".
    pub kind: &'static str,
    pub subject: String,
    /// As `file:line`.
    pub place: Option<String>,
    pub fields: Vec<PlanField>,
    /// How it lets more be seen than before.
    pub caution: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum PlanAction {
    Add,
    Update,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum PlanOutcome {
    /// Both sides changed it, so nothing at all is applied.
    Conflict,
    /// It is taken, and undoes an edit made in the workspace.
    Overwrite,
    /// Only the workspace changed it, and that edit stays.
    Keep,
    Apply,
    /// A deletion that was not asked for.
    Leave,
}

/// A field that differs. Each item of a list is a line.
#[derive(Clone, Debug, Serialize, TS)]
pub struct PlanField {
    pub name: &'static str,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl PlanOutcome {
    pub fn is_taken(self) -> bool {
        matches!(self, Self::Apply | Self::Overwrite)
    }
}

impl PlanStep {
    /// `decision` is either of the two sides.
    pub(super) fn new(
        decision: &Decision,
        [stored, filed]: [Option<&Decision>; 2],
        moved: Moved,
        request: &ApplyRequest,
    ) -> Self {
        let action = match (stored, filed) {
            (None, _) => PlanAction::Add,
            (_, None) => PlanAction::Delete,
            _ => PlanAction::Update,
        };
        let outcome = match moved {
            _ if action == PlanAction::Delete && !request.prune => PlanOutcome::Leave,
            Moved::Files => PlanOutcome::Apply,
            _ if request.overwrite => PlanOutcome::Overwrite,
            Moved::Workspace => PlanOutcome::Keep,
            Moved::Both => PlanOutcome::Conflict,
        };
        let may_happen = outcome.is_taken() || outcome == PlanOutcome::Conflict;
        let subject = decision.subject();
        let mut fields = differences(stored, filed);
        // The subject says as much.
        fields.retain(|field| action == PlanAction::Update || !matches!(field.name, "term" | "question"));
        Self {
            action,
            outcome,
            kind: decision.kind(),
            subject,
            place: None,
            fields,
            caution: caution(stored, filed).filter(|_| may_happen),
        }
    }
}

fn differences(before: Option<&Decision>, after: Option<&Decision>) -> Vec<PlanField> {
    let shows_approval = after.and_then(Decision::approval).is_some();
    let [before, after] = [before, after].map(|side| {
        let mut fields = side.map(Decision::fields).unwrap_or_default();
        let approval = side.and_then(Decision::approval).filter(|_| shows_approval);
        fields.extend(approval.map(|Approval { by, at }| ("approved", format!("by {by} at {at}"))));
        fields
    });
    let text = |fields: &[(&str, String)], name| {
        fields.iter().find(|(own, _)| *own == name).map(|(_, text)| text.clone())
    };
    let dropped = before.iter().filter(|(name, _)| text(&after, *name).is_none());
    let all = after.iter().chain(dropped).map(|&(name, _)| PlanField {
        name,
        before: text(&before, name),
        after: text(&after, name),
    });
    all.filter(|field| field.before != field.after).collect()
}

fn caution(before: Option<&Decision>, after: Option<&Decision>) -> Option<String> {
    if let (Some(Decision::Role(before)), Some(Decision::Role(after))) = (before, after) {
        let gains = gains(before, after);
        return (!gains.is_empty()).then(|| format!("Widens the role, which gains {}.", listed(&gains, 20)));
    }
    let flag = |side: Option<&Decision>| match side {
        Some(Decision::Table { about: About::Column(_, ColumnDecision::Personal(is)), .. }) => Some(*is),
        _ => None,
    };
    let lifts = match (flag(before), flag(after)) {
        (Some(true), _) => "Lifts the personal flag",
        (_, Some(false)) => "Declares the column not personal",
        _ => return None,
    };
    Some(format!("{lifts}, so its values may be stored and shown to models."))
}

fn gains(before: &Role, Role { name: _, allow, sample_rows, show_names }: &Role) -> Vec<String> {
    // A pattern that matches another's text, stars and all, matches all that the other does.
    let new = allow.iter().filter(|new| {
        !before
            .allow
            .iter()
            .any(|old| old.connection.matches(&new.connection.0) && old.tables.matches(&new.tables.0))
    });
    // Unset may show names too, where a connection does.
    let openness = |shown: Option<bool>| shown.map_or(1, |shown| 2 * u8::from(shown));
    let switches = [
        (*sample_rows && !before.sample_rows, "sample rows"),
        (openness(*show_names) > openness(before.show_names), "people's names"),
    ];
    let switched = switches.into_iter().filter(|(is_new, _)| *is_new).map(|(_, what)| what.to_owned());
    new.map(ToString::to_string).chain(switched).collect()
}
