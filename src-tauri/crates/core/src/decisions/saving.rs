//! Saving decisions about a connection by the rules of the operations that make them one at a time.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use tablekeep_domain::{Connection, Edits, Error, Result, TableName};
use tablekeep_store::{AuditAction, Db, Organization, Signature};

use super::{About, ColumnDecision, Decision};
use crate::Administrator;
use crate::curation::toward_key;
use crate::joins::relink;
use crate::lookup::connection_named;
use crate::tables::settle_flags;

/// A decision that is made, changed or taken back.
#[derive(Clone, Copy)]
pub(crate) struct Revision<'a> {
    pub(crate) action: AuditAction,
    /// As it will be, or as it was if it goes.
    pub(crate) decision: &'a Decision,
}

impl<'a> Revision<'a> {
    pub(crate) fn after(self) -> Option<&'a Decision> {
        (self.action != AuditAction::Delete).then_some(self.decision)
    }

    pub(crate) fn log(self, db: &Db<'_, Organization>, signature: &Signature) -> Result<()> {
        let subject = match self.decision {
            // Nothing leaves the log, and only the cards can tell whether it quotes a personal value.
            Decision::Question { connection, .. } => format!("question of {connection}"),
            other => format!("{} {}", other.kind(), other.subject()),
        };
        db.append_plain_audit(signature, self.action, &subject)
    }
}

impl Administrator {
    /// In the transaction that adds the connection, so that no flag comes later than an analysis.
    pub(crate) fn adopt_waiting_decisions(&self, db: &Db<'_, Organization>, connection: &str) -> Result<()> {
        let waiting: Vec<Decision> = db.take_waiting_decisions(connection)?;
        let revisions: Vec<_> =
            waiting.iter().map(|decision| Revision { action: AuditAction::Add, decision }).collect();
        let signature = self.signature(Some("files applied before the connection was added".to_owned()));
        let connection = connection_named(db, connection)?;
        if let Some((_, error)) = self.revise_deprecations(db, &connection, &revisions, &signature)?.pop() {
            return Err(error.remedy("Correct that in the files that were applied, and apply them again."));
        }
        self.revise_questions(db, &connection, &revisions, &signature)?;
        self.revise_tables(db, &connection, &revisions, &signature)
    }

    /// They are untried until `try_questions`.
    pub(crate) fn revise_questions(
        &self,
        db: &Db<'_, Organization>,
        connection: &Connection,
        revisions: &[Revision<'_>],
        signature: &Signature,
    ) -> Result<()> {
        let mut deleted: Vec<_> = (revisions.iter().filter(|revision| revision.after().is_none()))
            .filter_map(|revision| match revision.decision {
                Decision::Question { draft, .. } => Some(draft),
                _ => None,
            })
            .collect();
        for revision in revisions {
            let Some(Decision::Question { draft, approval, .. }) = revision.after() else { continue };
            // One that is only worded otherwise keeps its pin and its doubts.
            let is_new = revision.action == AuditAction::Add;
            let former = deleted.iter().position(|old| is_new && old.sql == draft.sql);
            let replaces = former.map_or(draft, |at| deleted.swap_remove(at));
            self.put_untried_question(db, connection, (draft, approval.as_ref()), replaces, signature)?;
        }
        deleted
            .iter()
            .try_for_each(|draft| self.drop_question_worded(db, connection, draft, signature.via.as_deref()))
    }

    /// Gives those that were refused, by their places in `revisions`.
    pub(crate) fn revise_deprecations(
        &self,
        db: &Db<'_, Organization>,
        connection: &Connection,
        revisions: &[Revision<'_>],
        signature: &Signature,
    ) -> Result<Vec<(usize, Error)>> {
        let mut due: Vec<usize> = (0..revisions.len()).collect();
        // Where a replacement is turned around, one step has to wait for the other.
        loop {
            let mut refused = Vec::new();
            for &at in &due {
                let Decision::Table { table, about: About::Deprecation { deprecated, use_instead }, .. } =
                    revisions[at].decision
                else {
                    continue;
                };
                let stays = revisions[at].after().is_some();
                let (deprecated, other) =
                    (stays.then_some(*deprecated), use_instead.as_ref().filter(|_| stays));
                match self.set_deprecation(db, connection, table, deprecated, other, signature.via.clone()) {
                    Err(error) if !error.code.is_of_workspace() => refused.push((at, error)),
                    saved => saved?,
                }
            }
            if refused.len() == due.len() {
                return Ok(refused);
            }
            due = refused.into_iter().map(|(at, _)| at).collect();
        }
    }

    /// All but the deprecations. A flag may erase values, in the personal store too. So this comes last in its transaction, is never
    /// rehearsed, and the files have to be rewritten after it.
    pub(crate) fn revise_tables(
        &self,
        db: &Db<'_, Organization>,
        connection: &Connection,
        revisions: &[Revision<'_>],
        signature: &Signature,
    ) -> Result<()> {
        let (mut edited, mut any_join) = (BTreeMap::<&TableName, Edits>::new(), false);
        for revision in revisions {
            let Decision::Table { table, about, .. } = revision.decision else { continue };
            let stays = revision.after().is_some();
            let edits = match edited.entry(table) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(db.edits_named(connection.id, table)?),
            };
            match about {
                About::Description(text) => {
                    edits.description = stays.then(|| text.clone());
                    revision.log(db, signature)?;
                }
                About::Column(column, ColumnDecision::Description(text)) => {
                    edits.change_column(column, |edit| edit.description = stays.then(|| text.clone()));
                    revision.log(db, signature)?;
                }
                About::Column(column, ColumnDecision::Personal(is)) => {
                    edits.change_column(column, |edit| edit.personal = stays.then_some(*is));
                    settle_flags(db, connection, table, |flagged| flagged == column)?;
                }
                About::Column(column, ColumnDecision::Code(is)) => {
                    edits.change_column(column, |edit| edit.code = stays.then_some(*is));
                }
                About::Column(column, ColumnDecision::MarksRows(is)) => {
                    edits.change_column(column, |edit| edit.marks_rows = stays.then_some(*is));
                }
                About::Deprecation { .. } => {}
                About::Join { path, declared } => {
                    let path = match stays && *declared {
                        true => toward_key(db, connection.id, path.clone())?,
                        false => path.clone(),
                    };
                    db.decide_join(connection.id, &path, stays.then_some(*declared), signature)?;
                    any_join = true;
                }
            }
        }
        if any_join {
            relink(db, connection.id)?;
        }
        self.decide_under_every_name(db, connection, edited.into_iter().collect(), signature.via.clone())
    }
}
