//! Runs a guarded query, and makes sure that the server has stopped when we stop listening.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::TryStreamExt;
use futures::stream::BoxStream;
use serde_json::Value;
use tablekeep_domain::{Error, Result};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::connection::Event;
use super::pool::GRACE;
use super::{Connection, Pool, errors};
use crate::result::{Capped, CellKind, cancelled, not_a_query, timed_out, unprepared};
use crate::{Query, QueryResult};

/// A cancel that arrives before the statement starts is lost, so it is repeated.
const CANCEL_INTERVAL: Duration = Duration::from_millis(50);

/// Extensions' operators, such as citext's, still resolve after the built-in ones.
const POSTGRES_START: &str = "SET LOCAL standard_conforming_strings = on; \
    SELECT pg_catalog.set_config('search_path', \
        pg_catalog.concat('pg_catalog,', NULLIF(pg_catalog.current_setting('search_path'), ''), ',pg_temp'), true), \
    pg_catalog.format('SELECT pg_catalog.pg_cancel_backend(%s)', pg_catalog.pg_backend_pid())";
/// MySQL's default cuts `GROUP_CONCAT` at 1,024 bytes, with only a warning.
const MYSQL_START: &str = "SET group_concat_max_len = GREATEST(@@group_concat_max_len, 1048576); \
    SELECT CONCAT('KILL QUERY ', CONNECTION_ID())";

impl Pool {
    pub async fn run_query(
        self: &Arc<Self>,
        query: &Query,
        cancel: &CancellationToken,
    ) -> Result<QueryResult> {
        let (pool, query, cancel) = (Arc::clone(self), query.clone(), cancel.child_token());
        // The task outlives a caller that drops this future, for long enough to stop the query.
        let _on_drop = cancel.clone().drop_guard();
        tokio::spawn(async move { pool.answer(&query, &cancel).await }).await.map_err(Error::internal)?
    }

    async fn answer(&self, query: &Query, cancel: &CancellationToken) -> Result<QueryResult> {
        let mut connection = cancel.run_until_cancelled(self.connection()).await.ok_or_else(cancelled)??;
        let start = timeout(query.timeout + GRACE, self.start(&mut connection, query));
        let start = cancel.run_until_cancelled(start).await.ok_or_else(cancelled)?;
        let (stop, columns) = start.map_err(|_| errors::silent())??;
        let (names, kinds): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        let mut capped = Capped::new(query, names, kinds.iter().map(|kind| kind.is_number()).collect());
        let started = Instant::now();
        let mut events = connection.send(query.sql.clone());
        let (outcome, is_running) = tokio::select! {
            biased;
            () = cancel.cancelled() => (Err(cancelled()), true),
            () = sleep(query.timeout) => (Err(timed_out()), true),
            outcome = collect(&mut events, &kinds, &mut capped) => (outcome, capped.result.truncated),
        };
        if is_running {
            // The server's own timeout still applies if it cannot be reached.
            let _ = timeout(GRACE, self.stop(&mut events, &stop)).await;
        }
        drop(events);
        // A late cancel must not hit another caller's statement.
        if !is_running && matches!(timeout(GRACE, connection.execute("ROLLBACK".into())).await, Ok(Ok(_))) {
            self.idle.put(connection);
        } else {
            connection.close().await;
        }
        outcome?;
        // MySQL's timeout can end a function early instead of failing the statement.
        if !is_running && started.elapsed() >= query.timeout { Err(timed_out()) } else { Ok(capped.result) }
    }

    /// Gives the statement that stops this connection's query, and the query's columns.
    ///
    /// Preparing proves that the text is one statement that returns rows. It then runs in the text protocol,
    /// because the driver can only fetch a prepared statement's values in binary.
    async fn start(
        &self,
        connection: &mut Connection,
        query: &Query,
    ) -> Result<(String, Vec<(String, CellKind)>)> {
        let mut setup = connection.limits(query.timeout, self.connector.options.time_zone.as_deref());
        setup.push(
            if matches!(connection, Connection::Postgres(_)) { POSTGRES_START } else { MYSQL_START }.into(),
        );
        let stop = connection.execute(setup.join(";")).await.map_err(|error| errors::querying(&error))?;
        let columns =
            connection.prepare(&query.sql).await.map_err(|error| unprepared(errors::querying(&error)))?;
        if columns.is_empty() { Err(not_a_query()) } else { Ok((stop, columns)) }
    }

    /// Returns once the statement has ended.
    async fn stop(&self, events: &mut BoxStream<'_, sqlx::Result<Event>>, statement: &str) {
        let mut other = None;
        let cancelling = async {
            loop {
                sleep(CANCEL_INTERVAL).await;
                if other.is_none() {
                    other = self.connection().await.ok();
                }
                if let Some(connection) = &mut other {
                    let _ = connection.execute(statement.into()).await;
                }
            }
        };
        tokio::select! {
            () = async { while let Ok(Some(_)) = events.try_next().await { tokio::task::coop::consume_budget().await } } => {}
            () = cancelling => {}
        }
        if let Some(connection) = other {
            connection.close().await;
        }
    }
}

async fn collect(
    events: &mut BoxStream<'_, sqlx::Result<Event>>,
    kinds: &[CellKind],
    capped: &mut Capped,
) -> Result<()> {
    while let Some(event) = events.try_next().await.map_err(|error| errors::querying(&error))? {
        let values =
            event.cells().zip(kinds).map(|(cell, kind)| cell.map_or(Value::Null, |cell| kind.value(cell)));
        if !matches!(event, Event::StatementEnd) && !capped.push(values.collect()) {
            break;
        }
    }
    Ok(())
}
