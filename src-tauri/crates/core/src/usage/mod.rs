//! How the workspace is used, as counts. No question, SQL, result or personal term is among them.
//!
//! They have a file of their own, since a write to the organization's store drops every cache and is a reason to
//! publish. A table or a term is in it only as a digest of its name, which is the same in a follower's workspace.

mod meter;
mod removed;
mod report;
mod retention;
mod sharing;

use serde::{Deserialize, Serialize};
use tablekeep_domain::{Error, ErrorCode, TableName};
use tablekeep_review::FindingKind;
use tablekeep_store::Measure;
use tablekeep_team::format::{ENTRY, key, table_key};
use ts_rs::TS;

pub(crate) use self::meter::Meter;
pub use self::report::*;

operations! { session;
    usage(days: u16) -> UsageReport = session.usage(days);
}

/// Why a query did not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    PersonalColumn,
    RowSecurity,
    Guard,
    UnknownName,
    InvalidSql,
    NotGranted,
    TooLarge,
    Timeout,
    DatabaseError,
    NoConnection,
}

impl Refusal {
    /// An error's own words can quote the query, so only its code is kept.
    fn of(error: &Error) -> Option<Self> {
        Some(match error.code {
            ErrorCode::Refused => Self::Guard,
            ErrorCode::NotFound | ErrorCode::Ambiguous => Self::UnknownName,
            ErrorCode::InvalidInput => Self::InvalidSql,
            ErrorCode::PermissionDenied => Self::NotGranted,
            ErrorCode::TooLarge => Self::TooLarge,
            ErrorCode::Timeout => Self::Timeout,
            ErrorCode::Query => Self::DatabaseError,
            ErrorCode::Unreachable | ErrorCode::Authentication | ErrorCode::Tls | ErrorCode::Keyring => {
                Self::NoConnection
            }
            _ => return None,
        })
    }

    fn label(self) -> &'static str {
        match self {
            Self::PersonalColumn => "Personal column, with no role login",
            Self::RowSecurity => "Row-level security, with no role login",
            Self::Guard => "Not allowed by the guard or the budget",
            Self::UnknownName => "Unknown table, column or term",
            Self::InvalidSql => "SQL that cannot be read",
            Self::NotGranted => "Not granted by the database",
            Self::TooLarge => "Over a limit",
            Self::Timeout => "Timed out",
            Self::DatabaseError => "Rejected by the database",
            Self::NoConnection => "Could not connect or log in",
        }
    }
}

/// What one call used, each thing once.
#[derive(Default)]
pub(crate) struct Used(Vec<(Measure, String)>);

impl Used {
    fn note(&mut self, measure: Measure, subject: String) {
        let one = (measure, subject);
        if !self.0.contains(&one) {
            self.0.push(one);
        }
    }

    /// `how` is [`Measure::CardRead`] or [`Measure::Queried`].
    pub(crate) fn table(&mut self, how: Measure, connection: &str, table: &TableName, is_stale: bool) {
        let subject = table_key(connection, table);
        if is_stale {
            self.note(Measure::StaleUse, subject.clone());
        }
        self.note(how, subject);
    }

    /// Only for a term of the organization.
    pub(crate) fn term(&mut self, term: &str) {
        self.note(Measure::TermLoaded, term_key(term));
    }

    /// Only for a term of the organization.
    pub(crate) fn definition(&mut self, term: &str, followed: Option<bool>) {
        let measure = followed.map_or(Measure::Unclear, |followed| match followed {
            true => Measure::Followed,
            false => Measure::NotFollowed,
        });
        self.note(measure, term_key(term));
    }

    pub(crate) fn finding(&mut self, kind: FindingKind) {
        self.note(Measure::Finding, word(kind));
    }

    /// The first reason stands.
    pub(crate) fn refusal(&mut self, reason: Refusal) {
        if self.0.iter().all(|(measure, _)| *measure != Measure::Refusal) {
            self.note(Measure::Refusal, word(reason));
        }
    }

    pub(crate) fn failure(&mut self, error: &Error) {
        Refusal::of(error).into_iter().for_each(|reason| self.refusal(reason));
    }
}

fn term_key(term: &str) -> String {
    key(ENTRY, term)
}

fn word(kind: impl Serialize) -> String {
    serde_json::json!(kind).as_str().unwrap_or_default().to_owned()
}
