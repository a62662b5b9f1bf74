//! Running a guarded query.

use tablekeep_domain::{Error, Result};
use tokio_util::sync::CancellationToken;

use super::Trino;
use super::dialect::{DIALECT, with_offset_first};
use super::errors::Failure;
use super::values::ResultColumn;
use crate::budget::{self, Budget, Queue, Shape};
use crate::result::{Capped, cancelled, not_a_query, timed_out};
use crate::{Query, QueryResult};

impl Trino {
    /// Whatever ends the wait drops the running statement, which stops it in the cluster.
    pub(super) async fn answer(&self, query: &Query, cancel: &CancellationToken) -> Result<QueryResult> {
        let _place = Queue::wait(self.queue.enter(), query.timeout, cancel).await?;
        let answer =
            cancel.run_until_cancelled(tokio::time::timeout(query.timeout, self.admit_and_run(query)));
        answer.await.ok_or_else(cancelled)?.map_err(|_| timed_out())?
    }

    async fn admit(&self, sql: &str, query: &Query) -> Result<()> {
        let shape = Shape::of(sql, DIALECT.grammar);
        if !shape.joins {
            return Ok(());
        }
        // A query that cannot be planned fails by itself next, with its own line numbers.
        let plan =
            self.collect(&format!("EXPLAIN (FORMAT JSON) {sql}"), query.timeout).await.unwrap_or_default();
        let plan = plan.first::<String>(0).unwrap_or_default();
        Budget::of(&self.options).admit(budget::trino::estimate(&plan, shape))
    }

    async fn admit_and_run(&self, query: &Query) -> Result<QueryResult> {
        let reordered = with_offset_first(&query.sql);
        let sql = reordered.as_ref().unwrap_or(&query.sql);
        let (transaction, admitted) = tokio::join!(self.client.begin(query.timeout), self.admit(sql, query));
        let transaction = transaction.map_err(Failure::of_session)?;
        admitted?;
        let mut running = self.client.start(sql, query.timeout, Some(&transaction));
        let (mut capped, mut warnings) = (None::<Capped>, Vec::new());
        'pages: while let Some(page) = running.page().await.map_err(Failure::verbatim)? {
            if page.update_type.is_some() {
                return Err(not_a_query());
            }
            // Each page repeats the earlier ones.
            warnings = page.warnings;
            let Some(columns) = page.columns else { continue };
            let capped = capped.get_or_insert_with(|| {
                let names = columns.iter().map(|column| column.name.clone()).collect();
                Capped::new(query, names, columns.iter().map(|column| column.kind().is_number()).collect())
            });
            let kinds: Vec<_> = columns.iter().map(ResultColumn::kind).collect();
            for row in page.data.iter().flatten() {
                let values: Vec<_> =
                    columns.iter().zip(row).map(|(column, value)| column.bytes(value)).collect();
                let cells: Vec<_> =
                    kinds.iter().zip(&values).map(|(kind, value)| Some((*kind, value.as_deref()?))).collect();
                if !capped.push(&cells) {
                    break 'pages;
                }
            }
        }
        let result = capped.ok_or_else(|| Error::internal("a query gave no columns"))?.result;
        Ok(QueryResult {
            server_warnings: warnings.into_iter().map(|warning| warning.message).collect(),
            ..result
        })
    }
}
