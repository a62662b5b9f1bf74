//! What a file holds: one term, one role, one question, or all that was decided about one table.

mod fields;
mod question;
mod role;
mod table;
mod term;

use tablekeep_domain::Result;

use self::question::QuestionFile;
use self::role::RoleFile;
use self::table::TableFile;
use self::term::TermFile;
use super::yaml::{self, Mistake};
use crate::decisions::{Decision, digest};

/// A decision with the line that it starts on.
pub(super) type OnLine = (u64, Decision);

#[derive(Clone, Copy)]
pub(super) enum Shelf {
    Terms,
    Roles,
    Tables,
    Questions,
}

impl Shelf {
    pub(super) const ALL: [Self; 4] = [Self::Terms, Self::Roles, Self::Tables, Self::Questions];

    pub(super) fn folder(self) -> &'static str {
        ["terms", "roles", "tables", "questions"][self as usize]
    }

    pub(super) fn read(self, text: &str) -> Result<Vec<OnLine>, Mistake> {
        match self {
            Self::Terms => yaml::read::<TermFile>(text)?.decision().map(|one| vec![one]),
            Self::Roles => yaml::read::<RoleFile>(text)?.decision().map(|one| vec![one]),
            Self::Tables => yaml::read::<TableFile>(text)?.decisions(),
            Self::Questions => yaml::read::<QuestionFile>(text)?.decision().map(|one| vec![one]),
        }
    }
}

/// The same for the decisions that share a file.
pub(super) fn document_of(decision: &Decision) -> String {
    match decision {
        Decision::Table { connection, table, .. } => digest(&(connection, table)),
        alone => alone.key(),
    }
}

/// The shelf of a decision's file, and what the file is named after.
pub(super) fn title_of(decision: &Decision) -> (Shelf, String) {
    match decision {
        Decision::Term(entry) => (Shelf::Terms, entry.term.clone()),
        Decision::Role(role) => (Shelf::Roles, role.name.clone()),
        Decision::Table { table, .. } => (Shelf::Tables, table.to_string()),
        Decision::Question { draft, .. } => (Shelf::Questions, draft.question.clone()),
    }
}

/// The file of one document's decisions, whatever their order.
pub(super) fn text_of(decisions: &[&Decision]) -> Result<String> {
    match decisions.first() {
        Some(Decision::Term(entry)) => yaml::write(&TermFile::of(entry.clone())),
        Some(Decision::Role(role)) => yaml::write(&RoleFile::of(role.clone())),
        Some(Decision::Table { connection, table, .. }) => {
            yaml::write(&TableFile::of(connection, table.clone(), decisions))
        }
        Some(Decision::Question { connection, draft, approval }) => {
            yaml::write(&QuestionFile::of(connection, draft.clone(), approval.clone()))
        }
        None => Ok(String::new()),
    }
}
