//! What a check has to say: how things stand, and what of that is news.

use serde::Serialize;
use tablekeep_domain::{Cause, Change, Connection, Error, Result, TableRecord};
use tablekeep_store::{Db, News, Organization};

use super::CheckOutcome;
use crate::TableRow;
use crate::impact::{Assessment, Impact, RankedChange, impacts_of, ranked};

#[derive(Clone, Debug, Default, Serialize)]
pub struct CheckReport {
    #[serde(flatten)]
    pub outcome: CheckOutcome,
    pub tables: Vec<TableRow>,
    /// The definitions that can no longer give their numbers.
    pub broken: Vec<Impact>,
    /// Those that run, and may be wrong.
    pub affected: Vec<Impact>,
    /// All that stands against the cards, gravest first.
    pub ranked: Vec<RankedChange>,
}

impl CheckReport {
    pub(crate) fn new(
        db: &Db<'_, Organization>,
        connection: &Connection,
        tables: &[TableRecord],
        outcome: CheckOutcome,
    ) -> Result<Self> {
        let assessment = Assessment::new(db, connection, tables)?;
        let judged = assessment.standing(None)?;
        let impacts = Impact::worst_of_each([assessment.question_impacts()?, impacts_of(&judged)].concat());
        let (broken, affected) = impacts.into_iter().partition(|impact| impact.broken);
        Ok(Self {
            outcome,
            tables: TableRow::all(tables, connection, &judged),
            broken,
            affected,
            ranked: ranked(&judged),
        })
    }

    pub(crate) fn unverified(reason: &Error) -> Self {
        Self { outcome: CheckOutcome::unverified(reason, None), ..Self::default() }
    }
}

/// A connection's news as it may leave the workspace. No code of a table under row-level security may.
pub(crate) fn ranked_news(
    db: &Db<'_, Organization>,
    connection: &Connection,
    mut news: Vec<News>,
) -> Result<Vec<RankedChange>> {
    news.retain(|news| news.connection == connection.id);
    if news.is_empty() {
        return Ok(Vec::new());
    }
    let tables = db.tables(connection.id)?;
    let mut judged = Assessment::new(db, connection, &tables)?.of_news(news)?;
    for one in &mut judged {
        if let Cause::Change(change) = &mut one.cause
            && change.quotes_rows()
            && let Some(table) = tables.iter().find(|table| table.name == one.table)
            && db.card(table.id)?.is_some_and(|card| card.row_security)
        {
            match change {
                Change::ValuesAdded(change) | Change::ValuesRemoved(change) => change.values.clear(),
                Change::LabelChanged(change) => change.labels.clear(),
                _ => {}
            }
        }
    }
    Ok(ranked(&judged))
}
