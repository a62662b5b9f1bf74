//! Finding how a value is really spelled, among the tables that the asker can use.

use async_trait::async_trait;
use tablekeep_domain::{Error, ErrorCode, Result, UsableTable};
use tablekeep_review::{FoundValue, Probed, Prober, find_values};
use tablekeep_sources::cancelled;
use tablekeep_sql::Statement;
use tokio_util::sync::CancellationToken;

use super::probes::Allowance;
use super::run::Run;
use crate::Session;
use crate::reach::{Reach, table_facts};
use crate::tools::{Trace, resolve_as_written};

const LONGEST_TEXT: usize = 200;
/// How many rows a search of every table may scan, counted once for each column.
const ROWS_IN_ALL: u64 = 1_000_000;
/// In one table that is named, so many columns are searched up to the scan budget.
const COLUMNS_OF_ONE: u64 = 10;

/// Each probe reads its own table's live columns first.
struct AnyTable<'a> {
    session: &'a Session,
    reach: &'a Reach,
    cancel: &'a CancellationToken,
    allowance: Allowance,
}

#[async_trait]
impl Prober for AnyTable<'_> {
    async fn run(&self, sql: &str) -> Probed {
        let mut run = Run::new(self.session, self.reach, self.cancel);
        let Ok(probe) = Statement::parse(sql, self.reach.dialect()) else { return Probed::Failed };
        match run.read_tables_of(&probe, &mut Trace::default()).await {
            Ok(()) => self.allowance.spend(&run, &probe).await,
            Err(_) => Probed::Failed,
        }
    }
}

impl Session {
    pub async fn tool_values(
        &self,
        connection: &str,
        text: &str,
        table: Option<&str>,
        cancel: &CancellationToken,
    ) -> Result<Vec<FoundValue>> {
        self.find_values(&*self.reach(connection)?, text, table, cancel, &mut Trace::default()).await
    }

    pub(in crate::tools) async fn find_values(
        &self,
        reach: &Reach,
        text: &str,
        table: Option<&str>,
        cancel: &CancellationToken,
        trace: &mut Trace,
    ) -> Result<Vec<FoundValue>> {
        if text.chars().count() > LONGEST_TEXT {
            return Err(Error::new(ErrorCode::TooLarge, "That value is too long to look for.")
                .remedy(format!("Give at most {LONGEST_TEXT} characters of it.")));
        }
        let named = table
            .filter(|table| !table.is_empty())
            .map(|table| resolve_as_written(reach, table))
            .transpose()?;
        let tables = reach.tables.iter().filter(|table| named.is_none_or(|named| named.id == table.id));
        let facts = self.organization.read(|db| {
            tables.map(|table| table_facts(db, reach, table, &table.changes)).collect::<Result<Vec<_>>>()
        })?;
        // An outage must not read as "no such value".
        self.source_for(reach).await?.server().await?;
        let budget = reach.connection.settings.options.scan_budget;
        let rows = match facts.first().and_then(|facts| facts.card.rows).filter(|_| named.is_some()) {
            Some(rows) if rows.count <= budget => rows.count.saturating_mul(COLUMNS_OF_ONE).max(ROWS_IN_ALL),
            _ => budget.min(ROWS_IN_ALL),
        };
        let prober = AnyTable {
            session: self,
            reach,
            cancel,
            allowance: Allowance::new(&Run::new(self, reach, cancel)),
        };
        let found = find_values(text, &facts, reach.dialect(), &prober, rows).await;
        let holding = facts.iter().filter(|facts| found.iter().any(|one| one.name == facts.name));
        let labels = holding
            .clone()
            .flat_map(|facts| &facts.joins)
            .filter(|join| join.labels.is_some())
            .map(|join| &join.target);
        let drawn_on = holding.map(|facts| &facts.name).chain(labels);
        let drawn_on: Vec<_> = drawn_on.filter_map(|name| reach.named(name)).collect();
        let was_open =
            |table: &&UsableTable| facts.iter().all(|own| own.name != table.name || !own.card.row_security);
        let open: Vec<_> = drawn_on.iter().copied().filter(was_open).collect();
        self.require_still_open(reach, &open).await?;
        drawn_on.into_iter().for_each(|table| trace.read(table));
        if cancel.is_cancelled() { Err(cancelled()) } else { Ok(found) }
    }
}
