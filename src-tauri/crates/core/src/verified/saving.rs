//! The one way to change a verified question: it is run through the guard and the review first, and then written
//! with its audit entry.

use serde::Serialize;
use tablekeep_domain::{
    Approval, Basis, Connection, Error, ErrorCode, Pin, QuestionDraft, QuestionId, Result, TermUse,
    VerifiedQuestion,
};
use tablekeep_glossary::Entry;
use tablekeep_store::{AuditAction, Db, Organization, Signature};
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use super::basis::terms_as_of;
use super::{QuestionRef, QuestionRow};
use crate::impact::start_considering;
use crate::privacy::is_private;
use crate::{Administrator, SqlRequest, SqlResult};

/// A question whose SQL has just run. Only [`Administrator::check_question`] makes one.
#[derive(Clone, Debug)]
pub struct CheckedQuestion {
    pub(crate) connection: Connection,
    /// Tidied.
    pub(crate) draft: QuestionDraft,
    /// Masked as for a model, with the review's findings.
    pub result: SqlResult,
    basis: Basis,
    pin: Option<Pin>,
    /// The one that a file gave it. Otherwise saving it is the approval.
    pub(super) approval: Option<Approval>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct SavedQuestion {
    #[serde(flatten)]
    pub row: QuestionRow,
    /// The review's, which do not keep a question from being saved.
    pub warnings: Vec<String>,
}

fn gone() -> Error {
    Error::not_found("That question is no longer in the list.")
}

impl Administrator {
    /// Stores nothing of the question.
    pub async fn check_question(
        &self,
        connection: &str,
        draft: &QuestionDraft,
        cancel: &CancellationToken,
    ) -> Result<CheckedQuestion> {
        let (draft, mut reach) = (draft.tidied()?, self.reach(connection)?);
        let mut grounds = self.grounds(&reach, &draft);
        let watched = match &grounds {
            Ok(grounds) if draft.pinned => Some(self.watch_for_pin(&reach, grounds).await?),
            _ => None,
        };
        let request = SqlRequest { sql: &draft.sql, question: Some(&draft.question), timeout: None };
        let result = self.tool_sql(connection, request, cancel).await?;
        // It ran, so the cards are behind the database.
        if !grounds.as_ref().is_ok_and(|grounds| grounds.mistake.is_none()) {
            self.refresh_list(connection).await?;
            reach = self.reach(connection)?;
            grounds = self.grounds(&reach, &draft);
        }
        let grounds = grounds?;
        let watched = match watched {
            None if draft.pinned => Some(self.watch_for_pin(&reach, &grounds).await?),
            watched => watched,
        };
        if draft.pinned {
            self.refuse_cut_tie(&reach, &draft.sql, &result, cancel).await?;
        }
        let (pin, mut basis) =
            (watched.map(|watched| self.pin_of(watched, &result)).transpose()?, grounds.basis);
        let held_to = result.definitions.iter().map(|held| held.term.clone());
        basis.terms.extend(held_to.map(|name| TermUse { name, is_called: false, digest: String::new() }));
        basis.terms = self.organization.read(|db| terms_as_of(db, std::mem::take(&mut basis.terms)))?;
        Ok(CheckedQuestion {
            connection: reach.connection.clone(),
            draft,
            result,
            basis,
            pin,
            approval: None,
        })
    }

    pub async fn add_question(
        &self,
        connection: &str,
        draft: &QuestionDraft,
        cancel: &CancellationToken,
    ) -> Result<SavedQuestion> {
        let checked = self.check_question(connection, draft, cancel).await?;
        self.refuse_if_stopped()?;
        let id = self.organization.write(|db| self.put_question(db, None, &checked, None))?;
        self.saved(id, checked)
    }

    /// `before` is the question as the person saw it, so that one edit never silently undoes another.
    pub async fn edit_question(
        &self,
        connection: &str,
        id: QuestionId,
        before: &QuestionDraft,
        draft: &QuestionDraft,
        cancel: &CancellationToken,
    ) -> Result<SavedQuestion> {
        let checked = self.check_question(connection, draft, cancel).await?;
        self.refuse_if_stopped()?;
        self.organization.write(|db| {
            let old = db.question(checked.connection.id, id)?.ok_or_else(gone)?;
            if old.draft != *before {
                return Err(Error::new(
                    ErrorCode::Conflict,
                    "The question was changed while you were editing it.",
                )
                .remedy("Open it again, then repeat your edit."));
            }
            self.put_question(db, Some(&old), &checked, None)
        })?;
        self.saved(id, checked)
    }

    /// Runs it again as it is. That answers every doubt, and takes a pin's new result if the last check showed it.
    pub async fn approve_question(
        &self,
        connection: &str,
        id: QuestionId,
        cancel: &CancellationToken,
    ) -> Result<SavedQuestion> {
        let stored = self.connection(connection)?.id;
        let draft = self.organization.read(|db| db.question(stored, id))?.ok_or_else(gone)?.draft;
        self.edit_question(connection, id, &draft, &draft, cancel).await
    }

    /// All of them, or none.
    pub fn remove_questions(&self, connection: &str, ids: &[QuestionId]) -> Result<()> {
        let connection = self.connection(connection)?;
        self.organization.write(|db| {
            let old = ids.iter().map(|id| db.question(connection.id, *id)?.ok_or_else(gone));
            let mut old = old.collect::<Result<Vec<_>>>()?;
            old.sort_by_key(|question| question.id);
            old.dedup();
            old.iter().try_for_each(|old| self.drop_question(db, &connection, old, None))
        })
    }

    /// Adds the question as approved now, or puts it in the place of `old`. `via` is for the audit log.
    pub(crate) fn put_question(
        &self,
        db: &Db<'_, Organization>,
        old: Option<&VerifiedQuestion>,
        checked: &CheckedQuestion,
        via: Option<&str>,
    ) -> Result<QuestionId> {
        let CheckedQuestion { connection, draft, basis, .. } = checked;
        let worded = db.questions_worded(connection.id, &draft.question)?;
        let is_other = |other: &&VerifiedQuestion| old.is_none_or(|old| old.id != other.id);
        if let Some(other) = worded.iter().filter(is_other).find(|other| other.approval.is_some()) {
            return Err(Error::new(ErrorCode::Conflict, format!("That is question {} already.", other.id))
                .remedy("Edit that one, or word this one otherwise."));
        }
        if !db.has_questions(connection.id)? {
            start_considering(db, connection)?;
        }
        let signature = self.signature(via.map(str::to_owned));
        let mut new = VerifiedQuestion {
            id: old.map_or(0, |old| old.id),
            draft: draft.clone(),
            approval: Some(checked.approval.clone().unwrap_or_else(|| approval_by(&signature))),
            offered_by: old.and_then(|old| old.offered_by.clone()),
            basis: Basis { terms: terms_as_of(db, basis.terms.clone())?, ..basis.clone() },
            untried: None,
            marks: Vec::new(),
        };
        if let Some(untried) = old.filter(|_| checked.approval.is_some()) {
            new.marks.clone_from(&untried.marks);
            for used in &mut new.basis.terms {
                let earlier = untried.basis.terms.iter().find(|earlier| earlier.name == used.name);
                earlier.into_iter().for_each(|earlier| used.digest.clone_from(&earlier.digest));
            }
        }
        new.id = db.put_question(connection.id, &new)?;
        db.put_pin(new.id, next_pin(db, old, checked)?.as_ref())?;
        let action = match old {
            None => AuditAction::Add,
            Some(old) if old.draft == new.draft => AuditAction::Approve,
            Some(_) => AuditAction::Edit,
        };
        record(db, connection, action, [old, Some(&new)], &signature).map(|()| new.id)
    }

    pub(crate) fn drop_question(
        &self,
        db: &Db<'_, Organization>,
        connection: &Connection,
        old: &VerifiedQuestion,
        via: Option<&str>,
    ) -> Result<()> {
        db.delete_question(old.id)?;
        let signature = self.signature(via.map(str::to_owned));
        match old.approval {
            Some(_) => record(db, connection, AuditAction::Delete, [Some(old), None], &signature),
            None => Ok(()),
        }
    }

    fn saved(&self, id: QuestionId, checked: CheckedQuestion) -> Result<SavedQuestion> {
        let row = self.verified_question(&checked.connection.name, &QuestionRef(id.to_string()))?;
        Ok(SavedQuestion { row, warnings: checked.result.warnings })
    }
}

pub(super) fn approval_by(signature: &Signature) -> Approval {
    Approval { by: signature.actor.clone(), at: signature.at }
}

/// Nothing leaves the log, so it gets no personal value.
pub(super) fn record(
    db: &Db<'_, Organization>,
    connection: &Connection,
    action: AuditAction,
    sides: [Option<&VerifiedQuestion>; 2],
    signature: &Signature,
) -> Result<()> {
    let entry = |question: &VerifiedQuestion| {
        let is_private = is_private(db, connection.id, question)?;
        let kind = if question.draft.pinned { "pinned" } else { "verified" };
        Ok::<_, Error>(Entry {
            term: question.public_name(is_private),
            definition: format!("A {kind} question of {}.", connection.name),
            formula: (!is_private)
                .then(|| question.basis.plain_sql.as_ref().unwrap_or(&question.draft.sql).clone()),
            ..Entry::default()
        })
    };
    let [before, after] = sides.map(|side| side.map(entry).transpose());
    let sides = [before?, after?];
    let name = sides.iter().flatten().next_back().map(|entry| entry.term.as_str()).unwrap_or_default();
    let subject = format!("{}/{name}", connection.name);
    db.append_question_audit(signature, action, &subject, sides)
}

/// The same query keeps its pin, so that no save takes a figure for right which nobody was shown.
fn next_pin(
    db: &Db<'_, Organization>,
    old: Option<&VerifiedQuestion>,
    checked: &CheckedQuestion,
) -> Result<Option<Pin>> {
    let Some(new) = checked.pin.clone() else { return Ok(None) };
    for table in &new.tables {
        let is_erased = db.table(*table)?.is_none_or(|now| {
            !now.has_card() && checked.basis.tables.iter().any(|used| used.name == now.name)
        });
        if is_erased {
            return Err(Error::new(ErrorCode::Conflict, "A table that it reads was erased while it ran."));
        }
    }
    let is_same_query = |old: &&VerifiedQuestion| {
        (&old.basis.shape, &old.basis.literals) == (&checked.basis.shape, &checked.basis.literals)
    };
    let Some(old) = old.filter(is_same_query) else { return Ok(Some(new)) };
    let Some(mut pin) = db.pin(old.id)? else { return Ok(Some(new)) };
    if checked.approval.is_none()
        && old.draft == checked.draft
        && pin.moved.as_ref().is_some_and(|shown| shown.has_rows(&new.pinned.rows))
    {
        return Ok(Some(new));
    }
    pin.see(new.pinned);
    Ok(Some(Pin { tables: new.tables, markers: new.markers, ..pin }))
}
