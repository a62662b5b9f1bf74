//! Accepting a signal.

use tablekeep_domain::{Error, Result, Signal, SignalKind};
use tablekeep_store::AuditAction;

use crate::impact::settle_questions;
use crate::lookup::table_gone;
use crate::{Administrator, TableRef};

impl Administrator {
    /// Takes the table as it was last read for usual, and returns the signals that this cleared. With no column, it
    /// accepts every signal of the kind.
    pub fn accept_signal(
        &self,
        connection: &str,
        table: &TableRef,
        kind: SignalKind,
        column: Option<&str>,
    ) -> Result<Vec<Signal>> {
        let (connection, tables) = self.stored_tables(connection)?;
        let id = table.find(&tables)?.id;
        self.organization.write(|db| {
            let table = db.table(id)?.ok_or_else(table_gone)?;
            let of_kind = || table.signals.iter().filter(|signal| signal.kind == kind);
            let is_exact = of_kind().any(|signal| signal.column.as_deref() == column);
            let is_meant = |signal: &&Signal| match (column, signal.column.as_deref()) {
                (Some(typed), Some(own)) => {
                    typed == own || !is_exact && typed.to_lowercase() == own.to_lowercase()
                }
                (typed, _) => typed.is_none(),
            };
            let accepted: Vec<Signal> = of_kind().filter(is_meant).cloned().collect();
            if accepted.is_empty() {
                let place = column.map(|column| format!(" on \"{column}\"")).unwrap_or_default();
                return Err(Error::not_found(format!(
                    "{} has no {} signal{place}.",
                    table.name,
                    kind.name()
                ))
                .remedy("It may have cleared by itself. `tablekeep signal list` shows those that stand."));
            }
            self.change_habits(db, id, |habits| {
                accepted.iter().for_each(|signal| habits.accept(signal, self.now()));
                Ok(())
            })?;
            for signal in &accepted {
                let column = signal.column.as_ref().map(|column| format!(".{column}")).unwrap_or_default();
                let signature = self.signature(Some(format!("signal {}", kind.name())));
                let subject = format!("{}{column}", table.name);
                db.append_table_audit(&signature, AuditAction::Accept, connection.id, &subject, None)?;
            }
            settle_questions(db, &connection)?;
            Ok(accepted)
        })
    }
}
