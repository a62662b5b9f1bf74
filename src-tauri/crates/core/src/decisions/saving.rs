//! Saving decisions about a connection's tables by the rules of the operations that make them one at a time.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use tablekeep_domain::{Connection, Edits, Result, TableName};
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
        let subject = format!("{} {}", self.decision.kind(), self.decision.subject());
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
        self.revise_tables(db, &connection_named(db, connection)?, &revisions, &signature)
    }

    /// A flag may erase values, in the personal store too. So this comes last in its transaction, is never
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
