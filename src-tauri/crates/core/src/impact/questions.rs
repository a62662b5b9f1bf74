//! What changes and signals do to verified questions. A question is held to each of them once, when it is new, and
//! keeps the mark: an analysis clears a table's changes, and does not make a query right again.

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};
use tablekeep_domain::{
    Cause, Change, Connection, MarkLasts, QuestionMark, Result, TableName, VerifiedQuestion,
};
use tablekeep_store::{Db, Organization, RenameStatus};

use super::catalog::Catalog;
use super::doubts::{Doubt, Doubts};
use super::fault::UNAVAILABLE;
use super::judge::Judge;
use super::unseen::still_differs;
use super::{Assessment, DefinitionKind, Event, Impact, Judged};
use crate::views::names_in;

pub(crate) fn digest(value: &impl Serialize) -> String {
    hex::encode(&Sha256::digest(json!(value).to_string())[..12])
}

/// One for each code, since a column's new codes are a single change that grows and shrinks.
fn keys_of(table: &TableName, cause: &Cause) -> Vec<String> {
    let of_codes = |kind, column: &String, codes: Vec<_>| {
        codes.into_iter().map(|code: serde_json::Value| digest(&(table, kind, column, code))).collect()
    };
    match cause {
        Cause::Change(change @ (Change::ValuesAdded(codes) | Change::ValuesRemoved(codes))) => {
            let kind = if matches!(change, Change::ValuesAdded(_)) { "added" } else { "removed" };
            of_codes(
                kind,
                &codes.column,
                codes.values.iter().map(|code| json!([codes.group, code])).collect(),
            )
        }
        Cause::Change(Change::LabelChanged(change)) => {
            of_codes("label", &change.column, change.labels.iter().map(|label| json!(label)).collect())
        }
        Cause::Signal { kind, column, .. } => vec![digest(&(table, kind, column))],
        _ => vec![digest(&(table, cause))],
    }
}

/// The questions as they stand against an assessment's tables.
#[derive(Default)]
struct Reconsidered {
    /// At least those that have a mark, or had one.
    questions: Vec<VerifiedQuestion>,
    /// Places of those whose marks are not the stored ones.
    remarked: Vec<usize>,
    /// The keys of all that stands, unless those are the stored ones.
    causes: Option<HashSet<String>>,
}

/// Stores the marks of what is new since the last time, and takes away those that have lapsed.
pub(crate) fn settle_questions(db: &Db<'_, Organization>, connection: &Connection) -> Result<()> {
    if !db.has_questions(connection.id)? {
        return Ok(());
    }
    let tables = db.tables(connection.id)?;
    let Reconsidered { questions, remarked, causes } =
        Assessment::new(db, connection, &tables)?.reconsider(false)?;
    remarked.into_iter().try_for_each(|place| db.put_marks(questions[place].id, &questions[place].marks))?;
    causes.map_or(Ok(()), |keys| db.put_considered_causes(connection.id, &keys))
}

/// Before a connection's first question, which is approved in spite of all that stands now.
pub(crate) fn start_considering(db: &Db<'_, Organization>, connection: &Connection) -> Result<()> {
    let tables = db.tables(connection.id)?;
    db.put_considered_causes(connection.id, &all_keys(&Assessment::new(db, connection, &tables)?.events()))
}

fn all_keys(events: &[Event]) -> HashSet<String> {
    events.iter().flat_map(|(table, causes)| causes.iter().flat_map(|cause| keys_of(table, cause))).collect()
}

impl Assessment<'_> {
    /// Each question with what stands against it, by the marks that it has.
    pub(crate) fn doubts(
        &self,
        questions: Vec<VerifiedQuestion>,
    ) -> Result<Vec<(VerifiedQuestion, Option<Doubt>)>> {
        if questions.is_empty() {
            return Ok(Vec::new());
        }
        let (mut catalog, mut doubts) = (self.catalog(), Doubts::new(self.db));
        let mut renames = self.db.renames(self.connection.id)?;
        renames.retain(|rename| rename.status == RenameStatus::Confirmed);
        let judge = |question: VerifiedQuestion| {
            let mut doubt = doubts.of(&question, |table| catalog.record(table))?;
            if let Some((table, missing)) = missing(&question, &mut catalog, &mut doubts)? {
                let marked = doubt.filter(|doubt| doubt.broken).map(|doubt| doubt.reason);
                let renamed = renames.iter().find(|own| own.from == *table && !catalog.is_there(table));
                let hint = renamed.map(|own| format!(" That table is now {}.", own.to)).unwrap_or_default();
                doubt = Some(Doubt { broken: true, reason: marked.unwrap_or(missing) + &hint });
            }
            Ok((question, doubt))
        };
        questions.into_iter().map(judge).collect()
    }

    /// Of the approved ones. A moved pin's reason has its figures, so these are for the owner alone.
    pub(crate) fn question_impacts(&self) -> Result<Vec<Impact>> {
        let approved = self
            .doubts(self.reconsider(true)?.questions)?
            .into_iter()
            .filter(|(question, _)| question.approval.is_some());
        let impacts = approved.filter_map(|(question, doubt)| {
            doubt.map(|Doubt { broken, reason }| impact(question.draft.question, broken, reason))
        });
        Ok(impacts.collect())
    }

    /// Adds the questions that each cause has marked. `name` words one for the reader.
    pub(super) fn add_questions(
        &self,
        judged: &mut [Judged],
        name: impl Fn(&VerifiedQuestion) -> Result<String>,
    ) -> Result<()> {
        if judged.iter().all(|one| one.cause == Cause::Added) {
            return Ok(());
        }
        let (questions, mut by_key) = (self.reconsider(false)?.questions, HashMap::<_, Vec<_>>::new());
        for question in &questions {
            for mark in &question.marks {
                mark.keys.iter().for_each(|key| by_key.entry(key).or_default().push((question, mark)));
            }
        }
        for one in judged {
            let mut found = Vec::new();
            if let Cause::PinMoved { question } = one.cause
                && let Some(question) = self.db.question(self.connection.id, question)?
            {
                found.push(impact(
                    name(&question)?,
                    false,
                    "Its result is not the one that was pinned.".into(),
                ));
            } else if !by_key.is_empty() {
                let keys = keys_of(&one.table, &one.cause);
                for (question, mark) in keys.iter().filter_map(|key| by_key.get(key)).flatten() {
                    found.push(impact(name(question)?, mark.broken, mark.reason.clone()));
                }
            }
            one.impacts = Impact::worst_of_each(one.impacts.drain(..).chain(found));
        }
        Ok(())
    }

    pub(super) fn catalog(&self) -> Catalog<'_> {
        Catalog::new(self.db, self.connection, self.tables, &self.forgotten)
    }

    /// No card has the version that a forgotten table gets.
    fn card_version(&self, name: &TableName) -> i64 {
        self.tables.iter().find(|table| table.name == *name).map_or(-1, |table| table.card_version)
    }

    fn events(&self) -> Vec<Event> {
        let included =
            self.tables.iter().filter(|table| self.connection.settings.options.includes(&table.name));
        let standing = included.map(|table| (table, table.causes())).filter(|(_, causes)| !causes.is_empty());
        let forgotten = self.forgotten.iter().map(|name| (name.clone(), vec![Cause::Unavailable]));
        standing.map(|(table, causes)| (table.name.clone(), causes)).chain(forgotten).collect()
    }

    /// With nothing new it parses no SQL, and unless `wants_all` it reads only the marked questions.
    fn reconsider(&self, wants_all: bool) -> Result<Reconsidered> {
        let (db, id) = (self.db, self.connection.id);
        if !db.has_questions(id)? {
            return Ok(Reconsidered::default());
        }
        // A follower has only the questions that stand, and its administrator's checks withdraw them.
        if self.connection.published.is_some() {
            let questions = if wants_all { db.questions(id)? } else { Vec::new() };
            return Ok(Reconsidered { questions, ..Reconsidered::default() });
        }
        let (events, known) = (self.events(), db.considered_causes(id)?);
        let standing = all_keys(&events);
        let has_news = !standing.is_subset(&known);
        let mut questions = if wants_all || has_news { db.questions(id)? } else { db.marked_questions(id)? };
        let mut new = if has_news { self.new_marks(&questions, &events, &known)? } else { HashMap::new() };
        let (mut catalog, mut doubts, mut remarked) = (None, Doubts::new(db), Vec::new());
        for (place, question) in questions.iter_mut().enumerate() {
            let mut marks = new.remove(&place).unwrap_or_default();
            if marks.is_empty() && question.marks.is_empty() {
                continue;
            }
            let catalog = catalog.get_or_insert_with(|| self.catalog());
            let is_missing = missing(question, catalog, &mut doubts)?.is_some();
            let card_version = |table: &TableName| self.card_version(table);
            // It lost nothing that the question names: a column under its `*`, say.
            for mark in marks.iter_mut().filter(|mark| mark.lasts == MarkLasts::WhileMissing && !is_missing) {
                mark.lasts = MarkLasts::UntilApproved { card_version: card_version(&mark.table) };
                mark.broken = false;
            }
            let mut kept = Vec::new();
            for mark in &question.marks {
                let stands = mark.keys.iter().any(|key| standing.contains(key));
                let lasts = match mark.lasts {
                    MarkLasts::WhileSignalled => stands,
                    MarkLasts::WhileMissing => is_missing,
                    MarkLasts::UntilApproved { card_version: then } => {
                        stands || then != card_version(&mark.table)
                    }
                    MarkLasts::UntilSame => still_differs(db, self.connection, question, mark)?,
                };
                kept.extend(lasts.then(|| mark.clone()));
            }
            marks.splice(..0, kept);
            if marks != question.marks {
                question.marks = marks;
                remarked.push(place);
            }
        }
        Ok(Reconsidered { questions, remarked, causes: (standing != known).then_some(standing) })
    }

    /// By place in `questions`.
    fn new_marks(
        &self,
        questions: &[VerifiedQuestion],
        events: &[Event],
        known: &HashSet<String>,
    ) -> Result<HashMap<usize, Vec<QuestionMark>>> {
        let mut marks = HashMap::<_, Vec<_>>::new();
        let Some(mut judge) = Judge::new(self, questions)? else { return Ok(marks) };
        for (table, causes) in events {
            for cause in causes {
                let mut keys = keys_of(table, cause);
                keys.retain(|key| !known.contains(key));
                if keys.is_empty() {
                    continue;
                }
                let is_loss = matches!(
                    cause,
                    Cause::Unavailable
                        | Cause::Change(Change::ColumnRemoved { .. } | Change::ColumnRenamed { .. })
                );
                for (place, (broken, reason)) in judge.questions_reached(table, cause, causes)? {
                    let lasts = match cause {
                        Cause::Signal { .. } => MarkLasts::WhileSignalled,
                        _ if is_loss && broken => MarkLasts::WhileMissing,
                        _ => MarkLasts::UntilApproved { card_version: self.card_version(table) },
                    };
                    let mark =
                        QuestionMark { keys: keys.clone(), table: table.clone(), lasts, broken, reason };
                    marks.entry(place).or_default().push(mark);
                }
            }
        }
        Ok(marks)
    }
}

fn impact(name: String, broken: bool, reason: String) -> Impact {
    Impact { kind: DefinitionKind::Question, name, owner: None, broken, reason }
}

/// The first table or column that it needs and that is not there, as a reason. This holds where no check saw it go.
fn missing<'q>(
    question: &'q VerifiedQuestion,
    catalog: &mut Catalog<'_>,
    doubts: &mut Doubts<'_>,
) -> Result<Option<(&'q TableName, String)>> {
    // An edited term may no longer need what it did.
    let lowered = doubts.calls_edited_term(question)?.then(|| question.draft.sql.to_lowercase());
    let own_names = lowered.as_deref().map(names_in);
    let is_needed = |name: &str| own_names.as_ref().is_none_or(|own| own.contains(&*name.to_lowercase()));
    for used in question.basis.tables.iter().filter(|used| is_needed(&used.name.table)) {
        let table = &used.name.table;
        if !catalog.is_there(&used.name) {
            return Ok(Some((&used.name, format!("It reads {table}, {UNAVAILABLE}."))));
        }
        let columns = catalog.columns(&used.name)?;
        if let Some(column) = used.columns.iter().find(|name| !columns.has(name) && is_needed(name)) {
            return Ok(Some((&used.name, format!("It uses {table}.{column}, which is gone."))));
        }
    }
    Ok(None)
}
