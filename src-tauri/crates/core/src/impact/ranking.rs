//! Changes in the order of what they do, with like ones together.

use std::collections::BTreeMap;

use serde::Serialize;
use tablekeep_domain::{Cause, Change, TableName, change_summary, counted, listed};
use ts_rs::TS;

use super::{Impact, Judged, impacts_of};

const MOST_TABLES_NAMED: usize = 5;
/// Fewer tables read better with a line each.
const FEWEST_GROUPED: usize = 3;
const SIGNAL_PREFIX: &str = "Signal: ";

/// What happened alike to one table or several.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct RankedChange {
    pub tables: Vec<TableName>,
    pub summary: String,
    pub causes: Vec<BriefCause>,
    pub impacts: Vec<Impact>,
}

/// It holds names and codes, and no other text from the database.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct BriefCause {
    /// That of a change or a signal, `table_added`, `table_unavailable` or `pin_moved`.
    pub kind: String,
    pub column: Option<String>,
    pub codes: Vec<String>,
}

impl RankedChange {
    /// As in "public.orders" or "40 tables (a, b, c, d, e and 35 more)".
    pub fn subject(&self) -> String {
        let names: Vec<String> = self.tables.iter().map(ToString::to_string).collect();
        match &names[..] {
            [only] => only.clone(),
            _ => format!("{} ({})", counted(names.len(), "table"), listed(&names, MOST_TABLES_NAMED)),
        }
    }

    pub fn impact_lines(&self, most: usize) -> Vec<String> {
        Impact::lines(&self.impacts, most)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Breaks,
    Affects,
    Signal,
    Changed,
    Unavailable,
    Added,
}

fn rank(judged: &Judged) -> Rank {
    match (judged.impacts.first(), &judged.cause) {
        (Some(worst), _) if worst.broken => Rank::Breaks,
        (Some(_), _) => Rank::Affects,
        (None, Cause::Signal { .. } | Cause::PinMoved { .. }) => Rank::Signal,
        (None, Cause::Change(_)) => Rank::Changed,
        (None, Cause::Unavailable) => Rank::Unavailable,
        (None, Cause::Added) => Rank::Added,
    }
}

/// Causes that read the same and are as grave go together, and so does all that happened to the same tables.
pub(crate) fn ranked(judged: &[Judged]) -> Vec<RankedChange> {
    ranked_with(judged, SIGNAL_PREFIX)
}

/// For a list of signals alone, whose lines need not say that they are.
pub(crate) fn ranked_signals(judged: &[Judged]) -> Vec<RankedChange> {
    ranked_with(judged, "")
}

fn ranked_with(judged: &[Judged], signal_prefix: &str) -> Vec<RankedChange> {
    let mut alike = BTreeMap::<_, Vec<(usize, &Judged)>>::new();
    for (place, one) in judged.iter().enumerate() {
        alike
            .entry((rank(one), one.is_past, summary(&[&one.cause], SIGNAL_PREFIX)))
            .or_default()
            .push((place, one));
    }
    let mut by_tables = BTreeMap::<_, Vec<Vec<_>>>::new();
    for ((_, is_past, _), group) in alike {
        for group in group.chunks(if group.len() < FEWEST_GROUPED { 1 } else { group.len() }) {
            let mut tables: Vec<_> = group.iter().map(|(_, one)| &one.table).collect();
            tables.sort_unstable();
            tables.dedup();
            by_tables.entry((tables, is_past)).or_default().push(group.to_vec());
        }
    }
    let line = |((tables, is_past), mut groups): ((Vec<&TableName>, bool), Vec<Placed>)| {
        groups.sort_by_key(|group| group[0].0);
        let all = || groups.iter().flatten().map(|(_, one)| *one);
        let causes: Vec<_> = groups.iter().map(|group| &group[0].1.cause).collect();
        let change = RankedChange {
            tables: tables.into_iter().cloned().collect(),
            summary: if is_past { "earlier, " } else { "" }.to_owned() + &summary(&causes, signal_prefix),
            causes: causes.into_iter().map(brief).collect(),
            impacts: impacts_of(all()),
        };
        (all().map(rank).min(), change)
    };
    let mut lines: Vec<_> = by_tables.into_iter().map(line).collect();
    lines.sort_by_key(|(rank, change)| (*rank, std::cmp::Reverse(change.impacts.len())));
    lines.into_iter().map(|(_, change)| change).collect()
}

fn summary(causes: &[&Cause], signal_prefix: &str) -> String {
    let of_column =
        |column: &Option<String>| column.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
    let (mut changes, mut phrases) = (Vec::new(), Vec::new());
    for cause in causes {
        match cause {
            Cause::Added => phrases.push("new, with no card yet".to_owned()),
            Cause::Unavailable => phrases.push("dropped, or no longer readable".to_owned()),
            Cause::PinMoved { .. } => phrases.push("a pinned result moved".to_owned()),
            Cause::Signal { message: Some(message), .. } => {
                phrases.push(format!("{signal_prefix}{}", message.trim_end_matches('.')))
            }
            Cause::Signal { kind, column, .. } => phrases.push(kind.label().to_owned() + &of_column(column)),
            Cause::Change(change) if change.quotes_rows() && codes(change).is_empty() => {
                phrases.push(format!("codes changed in {}", change.column().unwrap_or_default()))
            }
            Cause::Change(change) => changes.push(change.clone()),
        }
    }
    change_summary(&changes).into_iter().chain(phrases).collect::<Vec<_>>().join("; ")
}

/// Causes, each with its place in the order given.
type Placed<'a> = Vec<(usize, &'a Judged)>;

fn codes(change: &Change) -> Vec<String> {
    match change {
        Change::LabelChanged(change) => change.labels.iter().map(|label| label.value.clone()).collect(),
        _ => change.values().map(|change| change.values.clone()).unwrap_or_default(),
    }
}

fn brief(cause: &Cause) -> BriefCause {
    let kind = match cause {
        Cause::Added => "table_added".to_owned(),
        Cause::Unavailable => "table_unavailable".to_owned(),
        Cause::PinMoved { .. } => "pin_moved".to_owned(),
        Cause::Signal { kind, .. } => kind.name().to_owned(),
        Cause::Change(change) => serde_json::json!(change)["kind"].as_str().unwrap_or_default().to_owned(),
    };
    BriefCause {
        kind,
        column: cause.column().map(str::to_owned),
        codes: cause.change().map(codes).unwrap_or_default(),
    }
}
