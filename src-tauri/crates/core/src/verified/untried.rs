//! Questions that come out of files. Their tables may have no cards yet, and their terms may come with them, so they
//! are saved as untried, and verified only once they have run as any other does.

use tablekeep_domain::{
    Approval, Basis, Connection, ErrorCode, QuestionDraft, Result, TableRecord, Untried, VerifiedQuestion,
    counted,
};
use tablekeep_review::terms_used;
use tablekeep_sources::DRIVERS;
use tablekeep_sql::Statement;
use tablekeep_store::{AuditAction, Db, Organization, Signature};
use tokio_util::sync::CancellationToken;

use super::saving::{approval_by, record};
use crate::Administrator;
use crate::impact::start_considering;
use crate::views::names_in;

const NOT_RUN: &str = "It came from a file, and has not been run yet. Analyze its tables, or approve it.";

/// The names of the tables that an analysis has yet to read, in lower case.
struct Unread(Vec<String>);

impl Unread {
    fn of(connection: &Connection, tables: &[TableRecord]) -> Self {
        let due = tables.iter().filter(|table| table.available && !table.has_card());
        let due = due.filter(|table| connection.settings.options.includes(&table.name));
        Self(due.map(|table| table.name.table.to_lowercase()).collect())
    }

    /// Whether one of them may be why the SQL fails.
    fn may_hold_up(&self, sql: &str) -> bool {
        let lowered = sql.to_lowercase();
        let (names, calls_terms) = (names_in(&lowered), !terms_used(sql).is_empty());
        self.0.iter().any(|name| calls_terms || names.contains(name.as_str()))
    }
}

impl Administrator {
    /// Without running them. For each, an error where the guard refuses it whatever the database holds, and otherwise
    /// any reason for which it looks broken.
    pub(crate) fn screen_questions(
        &self,
        connection: &str,
        drafts: &[&QuestionDraft],
    ) -> Result<Vec<Result<Option<String>>>> {
        if self.organization.read(|db| db.connection_named(connection))?.is_none() {
            let in_any_dialect = |draft: &&QuestionDraft| {
                let tries =
                    DRIVERS.iter().map(|driver| Statement::parse(&draft.sql, driver.dialect).map(|_| None));
                tries.reduce(Result::or).unwrap_or(Ok(None))
            };
            return Ok(drafts.iter().map(in_any_dialect).collect());
        }
        let (reach, (connection, tables)) = (self.reach(connection)?, self.stored_tables(connection)?);
        let unread = Unread::of(&connection, &tables);
        let screen = |draft: &&QuestionDraft| {
            Statement::parse(&draft.sql, reach.dialect())?;
            if unread.may_hold_up(&draft.sql) || !terms_used(&draft.sql).is_empty() {
                return Ok(None);
            }
            match self.grounds(&reach, draft) {
                Err(error) if error.code == ErrorCode::Refused => Err(error),
                Err(error) => Ok(Some(error.message)),
                Ok(grounds) => Ok(grounds.mistake.map(|mistake| mistake.message)),
            }
        };
        Ok(drafts.iter().map(screen).collect())
    }

    /// In the place of the question that is worded as `replaces`. With no approval, it has that of whoever saves it.
    pub(crate) fn put_untried_question(
        &self,
        db: &Db<'_, Organization>,
        connection: &Connection,
        (draft, approval): (&QuestionDraft, Option<&Approval>),
        replaces: &QuestionDraft,
        signature: &Signature,
    ) -> Result<()> {
        if !db.has_questions(connection.id)? {
            start_considering(db, connection)?;
        }
        let old = approved_as(db, connection, replaces)?;
        // Its pin stays if it turns out to be the same query.
        let (shape, literals) =
            old.as_ref().map(|old| (old.basis.shape.clone(), old.basis.literals.clone())).unwrap_or_default();
        // Only another query or a new approval answers its doubts.
        let same = old.as_ref().filter(|old| old.draft.sql == draft.sql && old.approval.as_ref() == approval);
        let (marks, terms) = same.map(|old| (old.marks.clone(), old.basis.terms.clone())).unwrap_or_default();
        let mut new = VerifiedQuestion {
            id: old.as_ref().map_or(0, |old| old.id),
            draft: draft.clone(),
            approval: Some(approval.cloned().unwrap_or_else(|| approval_by(signature))),
            offered_by: None,
            basis: Basis { shape, literals, terms, ..Basis::default() },
            untried: Some(Untried { broken: false, reason: NOT_RUN.to_owned() }),
            marks,
        };
        new.id = db.put_question(connection.id, &new)?;
        if !draft.pinned {
            db.put_pin(new.id, None)?;
        }
        let action = if old.is_some() { AuditAction::Edit } else { AuditAction::Add };
        record(db, connection, action, [old.as_ref(), Some(&new)], signature)
    }

    pub(crate) fn drop_question_worded(
        &self,
        db: &Db<'_, Organization>,
        connection: &Connection,
        draft: &QuestionDraft,
        via: Option<&str>,
    ) -> Result<()> {
        approved_as(db, connection, draft)?
            .map_or(Ok(()), |old| self.drop_question(db, connection, &old, via))
    }

    /// Runs the untried ones, and tells of those that are still not verified. It follows work that is committed, so
    /// its own failure is only a warning too.
    pub(crate) async fn try_questions(&self, connection: &str) -> Vec<String> {
        self.run_untried(connection)
            .await
            .unwrap_or_else(|error| vec![format!("The questions were not all run. {error}")])
    }

    async fn run_untried(&self, name: &str) -> Result<Vec<String>> {
        let id = self.connection(name)?.id;
        let questions = self.organization.read(|db| db.untried_questions(id))?;
        if questions.is_empty() {
            return Ok(Vec::new());
        }
        let (connection, tables) = self.stored_tables(name)?;
        let (unread, never) = (Unread::of(&connection, &tables), CancellationToken::new());
        let (mut warnings, mut waiting) = (Vec::new(), questions.len());
        let may_run = connection.enabled && tables.iter().any(TableRecord::has_card);
        for old in questions.iter().take(if may_run { usize::MAX } else { 0 }) {
            let checked = self.check_question(name, &old.draft, &never).await;
            let failure = self.organization.write(|db| {
                let now =
                    db.question(id, old.id)?.filter(|now| now.untried.is_some() && now.draft == old.draft);
                let Some(now) = now else { return Ok(None) };
                match checked {
                    Ok(mut checked) => {
                        checked.approval.clone_from(&now.approval);
                        self.put_question(db, Some(&now), &checked, Some("first run after an apply"))
                            .map(|_| None)
                    }
                    Err(error) if error.code.is_of_workspace() => Err(error),
                    Err(error) => {
                        let is_own_fault = !is_of_the_server(error.code) && error.code != ErrorCode::Timeout;
                        let broken = is_own_fault && !unread.may_hold_up(&now.draft.sql);
                        let reason = if broken {
                            error.message.clone()
                        } else {
                            format!("{NOT_RUN} {}", error.message)
                        };
                        let untried = Some(Untried { broken, reason });
                        if now.untried != untried {
                            db.put_question(id, &VerifiedQuestion { untried, ..now })?;
                        }
                        Ok(Some((broken, error)))
                    }
                }
            })?;
            match failure {
                Some((false, error)) if is_of_the_server(error.code) => {
                    warnings.push(error.message);
                    break;
                }
                Some((false, _)) => continue,
                Some((true, error)) => {
                    warnings.push(format!("\"{}\" is broken. {}", old.draft.question, error.message))
                }
                None => {}
            }
            waiting -= 1;
        }
        if waiting > 0 {
            warnings.push(format!(
                "{} of \"{name}\" could not be run yet. The next analysis or apply tries again.",
                counted(waiting, "question")
            ));
        }
        Ok(warnings)
    }
}

fn is_of_the_server(code: ErrorCode) -> bool {
    matches!(code, ErrorCode::Unreachable | ErrorCode::Authentication | ErrorCode::Tls | ErrorCode::Keyring)
}

fn approved_as(
    db: &Db<'_, Organization>,
    connection: &Connection,
    draft: &QuestionDraft,
) -> Result<Option<VerifiedQuestion>> {
    Ok(db.questions_worded(connection.id, &draft.question)?.into_iter().find(|old| old.approval.is_some()))
}
