//! What is wrong across all connections, most urgent first. It reads only what is stored.

mod connection;
mod terms;

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Serialize;
use tablekeep_domain::{Error, Result, TableName, listed};
use ts_rs::TS;

use crate::{GlossaryScope, Owner};

/// Of one kind in one connection. The others share a line, so that they cannot bury the next kind.
const MOST_NAMED: usize = 5;
/// In a line's detail.
const MOST_LISTED: usize = 3;

operations! { session;
    overview() -> Vec<Concern> = session.overview();
}

/// In order of urgency.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ConcernKind {
    /// A table that terms are linked to may have been renamed, and the answer may be all that they need.
    PossibleRename,
    BrokenTerm,
    BrokenQuestion,
    MovedPin,
    /// Its links or its formula do not fit the cards, though no change is known to have broken it.
    UnfitTerm,
    DoubtedTerm,
    Signal,
    Unverified,
    /// For a follower, the administrator's latest check failed.
    UnverifiedSource,
    /// A follower's login is held back, since the source is now published at another address.
    MovedSource,
    StaleCopy,
    Changed,
    Failed,
    DoubtedQuestion,
    UncheckedFormula,
    Unread,
    FailedPublication,
    FailedAlert,
    NotAnalyzed,
    Unavailable,
    WaitingTerms,
    WaitingQuestions,
    WaitingPersonalTerms,
}

/// One line of the overview.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Concern {
    pub kind: ConcernKind,
    pub connection: Option<String>,
    /// Absent where the line only counts.
    pub name: Option<String>,
    /// How many tables, terms or questions it stands for.
    pub count: usize,
    /// It counts those of its kind that have no line of their own.
    pub is_rest: bool,
    pub detail: Option<String>,
    /// The term or the question.
    pub id: Option<i64>,
    /// Set where it is about one table.
    pub table: Option<TableName>,
    /// Whether it breaks a definition, whether it reaches one, and how much its tables were used lately.
    #[serde(skip)]
    weight: (bool, bool, i64),
}

impl Concern {
    fn counting(kind: ConcernKind, count: usize) -> Self {
        Self {
            kind,
            connection: None,
            name: None,
            count,
            is_rest: false,
            detail: None,
            id: None,
            table: None,
            weight: Default::default(),
        }
    }

    fn named(kind: ConcernKind, name: &str, detail: impl Into<String>) -> Self {
        Self { name: Some(name.to_owned()), detail: Some(detail.into()), ..Self::counting(kind, 1) }
    }

    fn of_tables(kind: ConcernKind, tables: &[&TableName], detail: String) -> Self {
        if let [only] = tables {
            return Self { table: Some((*only).clone()), ..Self::named(kind, &only.to_string(), detail) };
        }
        let names: Vec<&str> = tables.iter().map(|name| name.table.as_str()).collect();
        let detail = format!("{}: {detail}", listed(&names, MOST_LISTED));
        Self { detail: Some(detail), ..Self::counting(kind, tables.len()) }
    }

    /// Without its remedy, which the screen that the line leads to has.
    fn failing(kind: ConcernKind, name: &str, error: &Error) -> Self {
        Self::named(kind, name, error.message.clone())
    }
}

impl Owner {
    /// A follower gets what bears on their answers, and none of the administrator's chores.
    pub fn overview(&self) -> Result<Vec<Concern>> {
        let mut concerns = Vec::new();
        for connection in self.organization.read(|db| db.connections())? {
            if connection.enabled {
                let own = self.concerns_of(&connection)?.into_iter();
                concerns.extend(own.map(|one| Concern { connection: Some(connection.name.clone()), ..one }));
            }
        }
        match self.following()? {
            Some(copy) => {
                concerns.extend(self.terms_without_tables()?);
                concerns.extend(
                    copy.problem.map(|why| Concern::failing(ConcernKind::StaleCopy, &copy.role, &why)),
                );
            }
            None => concerns.extend(self.shared_concerns()?),
        }
        let personal = self.candidate_count(GlossaryScope::Personal)?;
        concerns.push(Concern::counting(ConcernKind::WaitingPersonalTerms, personal as usize));
        concerns.retain(|concern| concern.count > 0);
        Ok(in_order(concerns))
    }

    /// The administrator's, of no one connection.
    fn shared_concerns(&self) -> Result<Vec<Concern>> {
        let publications = self.publications()?.into_iter().filter_map(|publication| {
            Some(Concern::failing(ConcernKind::FailedPublication, &publication.role, &publication.problem?))
        });
        let alerts = (self.alerts()?.into_iter()).filter_map(|alert| {
            Some(Concern::failing(ConcernKind::FailedAlert, &alert.name, &alert.failure?))
        });
        let waiting = [
            (ConcernKind::WaitingTerms, self.candidate_count(GlossaryScope::Organization)? as usize),
            (ConcernKind::WaitingQuestions, self.waiting_questions()?.len()),
        ];
        Ok(publications
            .chain(alerts)
            .chain(waiting.map(|(kind, count)| Concern::counting(kind, count)))
            .collect())
    }
}

fn in_order(mut concerns: Vec<Concern>) -> Vec<Concern> {
    concerns.sort_by_key(|concern| (concern.kind, Reverse(concern.weight)));
    let (mut lines, mut seen, mut rests) = (Vec::new(), HashMap::<_, usize>::new(), HashMap::new());
    for concern in concerns {
        let key = (concern.kind, concern.connection.clone());
        let place = seen.entry(key.clone()).or_default();
        *place += 1;
        if *place <= MOST_NAMED {
            lines.push(concern);
            continue;
        }
        let rest = *rests.entry(key).or_insert_with(|| {
            let empty = Concern::counting(concern.kind, 0);
            lines.push(Concern { connection: concern.connection, is_rest: true, ..empty });
            lines.len() - 1
        });
        lines[rest].count += concern.count;
    }
    lines.sort_by_key(|line| (line.kind, line.is_rest));
    lines
}
