use clap::Args;
use tablekeep_core::{Result, TableRow};
use tablekeep_domain::{Connection, counted, listed};

use crate::terminal::{Output, change_details, local_time, or_if_empty, table_list};
use crate::{Context, Exit};

/// List a connection's tables as stored; works offline
#[derive(Args)]
pub(crate) struct Tables {
    name: String,
    /// Only those that are Schema changed, Not analyzed or Failed, the most used first
    #[arg(long)]
    needing_action: bool,
}

impl Tables {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        warn_if_unverified(*out, &session.stored_connection(&self.name)?);
        super::rename::warn_of_offers(session, *out, &self.name)?;
        super::deprecation::mention_suggestions(session, *out, &self.name)?;
        let mut tables = session.tables(&self.name)?;
        if self.needing_action {
            tables.retain(TableRow::needs_action);
            tables.sort_by_key(|table| std::cmp::Reverse(table.uses));
        }
        out.show(&tables, || or_if_empty(&tables, "No tables.", || rows(&tables)))
    }
}

pub(super) fn rows<'a>(tables: impl IntoIterator<Item = &'a TableRow>) -> String {
    let remark = |table: &TableRow| {
        (!table.included)
            .then(|| "left out by the patterns".to_owned())
            .or(table.failure.clone())
            .or(table.values_not_checked.clone())
            .or_else(|| affected(&table.affected_terms))
    };
    table_list(tables.into_iter().map(|table| (&table.summary, remark(table))))
}

/// Those rows, and under them what their summaries leave out.
pub(super) fn detailed_rows(tables: &[&TableRow]) -> String {
    let details =
        tables.iter().filter_map(|table| change_details(&table.summary.name, &table.summary.changes));
    [rows(tables.iter().copied())].into_iter().chain(details).collect::<Vec<_>>().join("\n\n")
}

pub(super) fn affected(terms: &[String]) -> Option<String> {
    (!terms.is_empty()).then(|| format!("affects {}", listed(terms, 5)))
}

pub(super) fn next_step(connection: &str, needing_action: usize) -> String {
    let connection = if connection.contains(' ') { format!("'{connection}'") } else { connection.to_owned() };
    let verb = if needing_action == 1 { "needs" } else { "need" };
    format!(
        "{} {verb} action: tablekeep analyze {connection} --needing-action",
        counted(needing_action, "table")
    )
}

pub(super) fn warn_if_unverified(out: Output, connection: &Connection) {
    if let Some(reason) = connection.unverified.as_ref().filter(|_| connection.enabled) {
        out.warn(&unverified(&reason.to_string(), connection.verified_at));
    }
}

pub(super) fn unverified(reason: &str, verified_at: Option<jiff::Timestamp>) -> String {
    let last = verified_at.map_or("It has never been verified".to_owned(), |at| {
        format!("It was last verified {}", local_time(at))
    });
    format!("The table list could not be verified, so no state changed. {reason} {last}.")
}
