//! Verified questions as a model's examples, and as what its queries are compared with.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tablekeep_domain::{Basis, ConnectionId, QuestionId, Result, VerifiedQuestion};
use tablekeep_search::QuestionIndex;
use tablekeep_sql::Statement;
use tablekeep_store::{Db, Organization};
use ts_rs::TS;

use super::one_line;
use crate::Session;
use crate::impact::digest;
use crate::question_screen::QuestionScreen;
use crate::reach::Reach;

const MOST_EXAMPLES: usize = 3;
/// Bounds the work where the closest are in doubt or private.
const MOST_SCREENED: usize = 200;
const LONGEST_EXAMPLES: usize = 12_000;
const HOW_TO_USE: &str = "People approved these queries for these questions. If the user asks one of them, run its \
    SQL unchanged. If only a date or a value differs, change only that. Otherwise they are examples of how this \
    database is queried.";

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Example {
    pub question: String,
    pub sql: String,
}

/// The verified question whose SQL a query is, or is but for its literals.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct VerifiedMatch {
    pub kind: MatchKind,
    pub question: String,
    pub approved_by: String,
    #[ts(type = "string")]
    pub approved_at: Timestamp,
    /// Those that differ.
    pub literals: Vec<ChangedLiteral>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum MatchKind {
    Adapted,
    Verified,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ChangedLiteral {
    pub from: String,
    pub to: String,
}

impl VerifiedMatch {
    pub fn sentence(&self) -> String {
        let Self { question, approved_by, .. } = self;
        let approved =
            format!("\"{question}\", which {approved_by} approved on {}", self.approved_at.strftime("%F"));
        let changes: Vec<_> = self.literals.iter().map(|own| format!("{} → {}", own.from, own.to)).collect();
        one_line(&match self.kind {
            MatchKind::Verified => format!("Verified: this is the SQL of {approved}."),
            MatchKind::Adapted => {
                format!("Adapted from {approved}, with other values: {}.", changes.join("; "))
            }
        })
    }
}

/// One connection's approved questions that have no mark.
struct Indexed {
    questions: Vec<(QuestionId, Basis)>,
    wording: QuestionIndex,
    /// Places in `questions`.
    by_shape: HashMap<String, Vec<usize>>,
}

/// With the version of the questions that it was built from.
type Versioned = (Option<i64>, Arc<Indexed>);

#[derive(Default)]
pub(crate) struct QuestionIndexes(Mutex<HashMap<ConnectionId, Versioned>>);

impl QuestionIndexes {
    fn of(&self, db: &Db<'_, Organization>, connection: ConnectionId) -> Result<Arc<Indexed>> {
        let (mut cache, version) = (self.0.lock(), db.questions_version()?);
        if let Some((_, indexed)) = cache.get(&connection).filter(|(own, _)| *own == version) {
            return Ok(indexed.clone());
        }
        let mut questions = db.questions(connection)?;
        questions.retain(|question| question.approval.is_some() && question.marks.is_empty());
        let wording = QuestionIndex::build(questions.iter().map(|question| question.draft.question.as_str()));
        let mut by_shape = HashMap::<_, Vec<_>>::new();
        for (place, question) in questions.iter().enumerate() {
            by_shape.entry(question.basis.shape.clone()).or_default().push(place);
        }
        let questions = questions.into_iter().map(|question| (question.id, question.basis)).collect();
        let indexed = Arc::new(Indexed { questions, wording, by_shape });
        cache.insert(connection, (version, indexed.clone()));
        Ok(indexed)
    }
}

impl Session {
    /// Closest first.
    pub(crate) fn examples(&self, reach: &Reach, question: &str) -> Result<Vec<Example>> {
        let mut room = LONGEST_EXAMPLES;
        let found = self.first_shown(reach, MOST_EXAMPLES, |indexed| indexed.wording.closest(question))?;
        let examples =
            found.into_iter().map(|own| Example { question: own.draft.question, sql: own.draft.sql });
        Ok(examples.filter(|own| room.checked_sub(own.sql.len()).map(|left| room = left).is_some()).collect())
    }

    /// Of several with this SQL, the one that is worded most like `question`.
    pub(crate) fn verified_match(
        &self,
        reach: &Reach,
        sql: &str,
        question: Option<&str>,
    ) -> Result<Option<VerifiedMatch>> {
        if !self.organization.read(|db| db.has_questions(reach.connection.id))? {
            return Ok(None);
        }
        let outline = Statement::parse(sql, reach.dialect())?.outline()?;
        let found = self.first_shown(reach, 1, |indexed| {
            let mut alike = indexed.by_shape.get(&digest(&outline.shape)).cloned().unwrap_or_default();
            let closest = question.filter(|_| alike.len() > 1).map(|text| indexed.wording.closest(text));
            let ranks: HashMap<_, _> = closest.into_iter().flatten().zip(0..).collect();
            alike.sort_by_cached_key(|place| {
                let pairs = indexed.questions[*place].1.literals.iter().zip(&outline.literals);
                (pairs.filter(|(a, b)| a != b).count(), ranks.get(place).copied().unwrap_or(usize::MAX))
            });
            alike
        })?;
        Ok(found.into_iter().next().and_then(|VerifiedQuestion { draft, approval, basis, .. }| {
            let (approval, mut literals) = (approval?, Vec::new());
            for (from, to) in basis.literals.into_iter().zip(outline.literals).filter(|(from, to)| from != to)
            {
                let changed = ChangedLiteral { from, to };
                literals.extend((!literals.contains(&changed)).then_some(changed));
            }
            Some(VerifiedMatch {
                kind: if literals.is_empty() { MatchKind::Verified } else { MatchKind::Adapted },
                question: draft.question,
                approved_by: approval.by,
                approved_at: approval.at,
                literals,
            })
        }))
    }

    /// Of the places that `choose` gives, the first that this session may get.
    fn first_shown(
        &self,
        reach: &Reach,
        most: usize,
        choose: impl FnOnce(&Indexed) -> Vec<usize>,
    ) -> Result<Vec<VerifiedQuestion>> {
        self.organization.read(|db| {
            let (connection, mut found) = (reach.connection.id, Vec::new());
            let (indexed, mut screen) =
                (self.question_indexes.of(db, connection)?, QuestionScreen::new(db, reach));
            let hidden = self.hidden_question.map(|id| db.question(connection, id)).transpose()?.flatten();
            let is_hidden = |basis: &Basis| {
                hidden
                    .as_ref()
                    .is_some_and(|own| own.basis.shape == basis.shape && own.basis.literals == basis.literals)
            };
            let chosen =
                choose(&indexed).into_iter().map(|place| &indexed.questions[place]).filter(|(_, basis)| {
                    !is_hidden(basis) && basis.tables.iter().all(|used| reach.named(&used.name).is_some())
                });
            for (id, _) in chosen.take(MOST_SCREENED) {
                let Some(question) = db.question(connection, *id)? else { continue };
                if self.person.is_none() || !screen.needs_own_login(&question)? {
                    found.extend(screen.show(question)?);
                }
                if found.len() == most {
                    break;
                }
            }
            Ok(found)
        })
    }
}

/// Nothing if there are none. No text can close the block.
pub fn examples_block(examples: &[Example]) -> String {
    if examples.is_empty() {
        return String::new();
    }
    let listed = examples.iter().map(|own| format!("\nQuestion: {}\nSQL: {}", own.question, own.sql));
    let body = listed.collect::<String>().replace("</verified_questions", "<\u{200B}/verified_questions");
    format!("<verified_questions>\n{HOW_TO_USE}{body}\n</verified_questions>")
}
