//! The review's small queries, which take the same way as the query that they are about.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use serde_json::Value;
use tablekeep_cards::MASK;
use tablekeep_domain::{ErrorCode, Result};
use tablekeep_review::{Probed, Prober};
use tablekeep_sql::Statement;

use super::SqlResult;
use super::run::{Recipient, Run};

const MOST_PROBES: usize = 100;
/// For all the probes of one query, unless the connection's statement timeout is shorter.
const MOST_TIME: Duration = Duration::from_secs(15);

pub(super) struct Allowance {
    deadline: Instant,
    used: AtomicUsize,
}

impl Allowance {
    pub(super) fn new(run: &Run) -> Self {
        let timeout =
            Duration::from_secs(run.reach.connection.settings.options.statement_timeout_seconds.into());
        Self { deadline: Instant::now() + timeout.min(MOST_TIME), used: AtomicUsize::new(0) }
    }

    pub(super) async fn spend(&self, run: &Run<'_>, probe: &Statement) -> Probed {
        let left = self.deadline.saturating_duration_since(Instant::now());
        if left.as_millis() == 0
            || self.used.fetch_add(1, Ordering::Relaxed) >= MOST_PROBES
            || run.cancel.is_cancelled()
        {
            return Probed::TooCostly;
        }
        match run.resolve(probe) {
            Ok(probe) if run.permit(&probe).is_ok() && run.bind(&probe).is_ok() => {
                probed(run.execute(&probe, Recipient::Model, Some(left)).await.map(|(result, _)| result))
            }
            _ => Probed::Failed,
        }
    }
}

fn probed(answer: Result<SqlResult>) -> Probed {
    let text = |cell: Value| match cell {
        Value::Null => None,
        Value::String(text) => Some(text).filter(|text| !text.contains(MASK)),
        other => Some(other.to_string()),
    };
    match answer {
        Ok(result) => {
            Probed::Rows(result.rows.into_iter().map(|row| row.into_iter().map(text).collect()).collect())
        }
        Err(error) if matches!(error.code, ErrorCode::Timeout | ErrorCode::TooLarge | ErrorCode::Refused) => {
            Probed::TooCostly
        }
        Err(_) => Probed::Failed,
    }
}

/// Probes of the tables that a query has read.
pub(super) struct Probes<'r, 'a>(&'r Run<'a>, Allowance);

impl<'r, 'a> Probes<'r, 'a> {
    pub(super) fn within(run: &'r Run<'a>) -> Self {
        Self(run, Allowance::new(run))
    }
}

#[async_trait]
impl Prober for Probes<'_, '_> {
    async fn run(&self, sql: &str) -> Probed {
        match Statement::parse(sql, self.0.reach.dialect()) {
            Ok(probe) => self.1.spend(self.0, &probe).await,
            Err(_) => Probed::Failed,
        }
    }
}
