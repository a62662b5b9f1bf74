//! One query and its probes: the tables that they read, the guard's word, and the server's answer.

use std::time::Duration;

use tablekeep_domain::{Error, ErrorCode, Result, TableName, UsableTable, change_summary};
use tablekeep_review::{Finding, FindingKind, TableFacts};
use tablekeep_sources::{Query, QueryResult, cancelled};
use tablekeep_sql::{Allowed, Permitted, Resolved, Statement, Tables, resolve};
use tokio_util::sync::CancellationToken;

use super::live::LiveTable;
use super::masking::Masking;
use super::served::Author;
use super::{Rows, SqlResult};
use crate::Session;
use crate::reach::Reach;
use crate::tools::Trace;

/// Who gets a result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Recipient {
    Model,
    Person,
}

impl Recipient {
    /// The most rows and bytes.
    fn caps(self) -> (usize, usize) {
        match self {
            Self::Model => (1_000, 1 << 20),
            Self::Person => (100_000, 32 << 20),
        }
    }
}

pub(super) struct Run<'a> {
    pub(super) session: &'a Session,
    pub(super) reach: &'a Reach,
    pub(super) cancel: &'a CancellationToken,
    pub(super) live: Vec<LiveTable<'a>>,
    /// In the order of `live`.
    pub(super) facts: Vec<TableFacts>,
    /// Those that are not built in, and that the server vouched for.
    types: Vec<String>,
}

impl Tables for Run<'_> {
    fn named(&self, table: &str) -> Vec<TableName> {
        self.reach.called(table).map(|table| table.name.clone()).collect()
    }

    fn columns(&self, table: &TableName) -> Vec<String> {
        let live = self.live.iter().filter(|live| live.table.name == *table);
        live.flat_map(|live| &live.columns).map(|column| column.name.clone()).collect()
    }
}

impl<'a> Run<'a> {
    pub(super) fn new(session: &'a Session, reach: &'a Reach, cancel: &'a CancellationToken) -> Self {
        Self { session, reach, cancel, live: Vec::new(), facts: Vec::new(), types: Vec::new() }
    }

    pub(super) fn resolve<'s>(&self, statement: &'s Statement) -> Result<Resolved<'s>> {
        resolve(statement, &self.reach.connection.settings.address.database, self)
    }

    /// Asks the server for the present columns of a statement's tables, and about its types.
    pub(super) async fn read_tables_of(&mut self, statement: &Statement, trace: &mut Trace) -> Result<()> {
        let query = self.resolve(statement)?;
        // TERM never reaches the server: it is written out first, and the result is checked again.
        let functions =
            [&self.reach.connection.settings.options.allowed_functions[..], &["term".into()]].concat();
        query.require_known_names(Allowed { functions: &functions, types: &[] })?;
        let new: Vec<_> = query
            .tables
            .iter()
            .filter(|name| self.facts.iter().all(|known| known.name != **name))
            .cloned()
            .collect();
        let read = self.cancel.run_until_cancelled(self.session.live_tables(self.reach, &new)).await;
        for (live, facts) in read.ok_or_else(cancelled)?? {
            trace.read(live.table);
            trace.stale(&live.table.name, &live.changes);
            self.live.push(live);
            self.facts.push(facts);
        }
        for (name, question) in query.foreign_types() {
            match self.send(question, Recipient::Model, None).await {
                Ok(answer) if answer.rows == [[true]] => self.types.push(name),
                Err(error) if !matches!(error.code, ErrorCode::Query | ErrorCode::PermissionDenied) => {
                    return Err(error);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A warning for each table that differs from its card.
    pub(super) fn changes(&self) -> Vec<Finding> {
        let warning = |live: &LiveTable| {
            let message = format!(
                "{} has changed since its card was made: {}.",
                live.table.name,
                change_summary(&live.changes)?
            );
            Some(Finding::warning(FindingKind::TableChanged, message))
        };
        self.live.iter().filter_map(warning).collect()
    }

    /// What is known against the tables themselves, also under a view that only passes one on.
    pub(super) fn standing(&self) -> Result<Vec<Finding>> {
        let deprecation = |subject: String, table: &UsableTable| {
            let advice = match &table.use_instead {
                Some(other) => format!("Use {other} instead, unless the question is about this very table."),
                None => "Use another table, or say that the figures may be out of date.".to_owned(),
            };
            Finding::warning(FindingKind::DeprecatedTable, format!("{subject} is deprecated. {advice}"))
        };
        let mut findings = Vec::new();
        for table in self.live.iter().map(|live| live.table) {
            findings.extend(table.deprecated.then(|| deprecation(table.name.to_string(), table)));
            if table.deprecated || !table.kind.is_view() {
                continue;
            }
            let mut above = vec![&table.name];
            for base in self.session.organization.read(|db| self.reach.view_bases(db, table))? {
                let reads = format!("{} reads {}", table.name, base.table.name);
                let is_replaced = base.table.deprecated
                    && base.table.use_instead.as_ref().is_none_or(|other| !above.contains(&other));
                above.push(&base.table.name);
                findings.extend(is_replaced.then(|| deprecation(format!("{reads}, which"), base.table)));
                findings.extend(base.overlooked.map(|filter| {
                    let message = format!(
                        "{reads} with no regard to {}, so its deleted rows may be in the result. To leave them out, query that table.",
                        filter.column
                    );
                    Finding::note(FindingKind::DeletedRowsIncluded, message)
                }));
            }
        }
        Ok(findings)
    }

    /// A warning for each signal on a table or a column that the query reads.
    pub(super) fn signals(&self, query: &Resolved<'_>) -> Result<Vec<Finding>> {
        let read: Vec<_> = query.mentioned.iter().filter_map(|value| query.stored_column(*value)).collect();
        let mut findings = Vec::new();
        let may_tell =
            |name: &&TableName| self.live.iter().all(|live| live.table.name != **name || !live.secured);
        for table in query.tables.iter().filter(may_tell).filter_map(|name| self.reach.named(name)) {
            for signal in self.session.organization.read(|db| self.reach.signals(db, table))? {
                let since = signal.since.strftime("%Y-%m-%d");
                let message = format!(
                    "{} has had a signal since {since}. {} Say that the figures may be wrong.",
                    table.name, signal.message
                );
                let finding = Finding::warning(FindingKind::Signal, message);
                let is_read =
                    signal.column.is_none_or(|column| read.contains(&(&table.name, column.as_str())));
                findings.extend((is_read && !findings.contains(&finding)).then_some(finding));
            }
        }
        Ok(findings)
    }

    /// A column that is gone is the likeliest reason for a refusal.
    pub(super) fn with_changes(&self, error: Error) -> Error {
        let changes = self.changes().into_iter().map(|finding| finding.message);
        let sentences: Vec<_> = error.remedy.iter().cloned().chain(changes).collect();
        Error { remedy: (!sentences.is_empty()).then(|| sentences.join(" ")), ..error }
    }

    pub(super) fn permit<'q, 's>(&self, query: &'q Resolved<'s>) -> Result<Permitted<'q, 's>> {
        if let Some(unread) =
            query.tables.iter().find(|name| self.facts.iter().all(|known| known.name != **name))
        {
            return Err(Error::internal(format!("the columns of {unread} were not read")));
        }
        // The caller's own query has been held to the stricter rule by now.
        self.require_own_login(query, Author::Review).map_err(|(_, error)| error)?;
        let functions = &self.reach.connection.settings.options.allowed_functions;
        query.permit(Allowed { functions, types: &self.types }).map_err(|error| self.with_changes(error))
    }

    async fn send(
        &self,
        sql: String,
        recipient: Recipient,
        timeout: Option<Duration>,
    ) -> Result<QueryResult> {
        let usual =
            Duration::from_secs(self.reach.connection.settings.options.statement_timeout_seconds.into());
        let (max_rows, max_bytes) = recipient.caps();
        let query = Query { sql, timeout: timeout.unwrap_or(usual), max_rows, max_bytes };
        self.session.source_for(self.reach).await?.run_query(&query, self.cancel).await
    }

    pub(super) async fn send_permitted(
        &self,
        permitted: &Permitted<'_, '_>,
        recipient: Recipient,
        timeout: Option<Duration>,
    ) -> Result<QueryResult> {
        let answer = self.send(permitted.sql(), recipient, timeout).await;
        // No catalog tells every account which columns it was not granted, so the server's refusal has to.
        if answer.as_ref().is_err_and(|error| error.code == ErrorCode::PermissionDenied)
            && let Some(sql) = permitted.sql_with_known_columns()
        {
            return self.send(sql, recipient, timeout).await;
        }
        answer
    }

    /// Also the real rows, where the result's are masked.
    pub(super) async fn execute(
        &self,
        query: &Resolved<'_>,
        recipient: Recipient,
        timeout: Option<Duration>,
    ) -> Result<(SqlResult, Option<Rows>)> {
        let permitted = self.permit(query)?;
        let answer = match self.bind(query)? {
            Some(bound) => self.send_bound(&bound, &permitted, recipient, timeout).await,
            None => self.send_permitted(&permitted, recipient, timeout).await,
        };
        let masking = Masking::of(query, &self.live);
        match (answer, recipient) {
            (Ok(answer), _) => Ok(masking.apply(answer, recipient)),
            (Err(error), Recipient::Model) => Err(self.with_changes(masking.fit_for_a_model(error))),
            (Err(error), Recipient::Person) => Err(error),
        }
    }
}
