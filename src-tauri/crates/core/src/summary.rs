//! A short account of a whole database. It is never rebuilt unasked.

use jiff::Timestamp;
use serde::Serialize;
use tablekeep_domain::{Error, ErrorCode, Result, UsableTable};
use tablekeep_model::{TableBrief, Usage};
use tablekeep_store::{Db, Organization, StoredSummary};
use ts_rs::TS;

use crate::reach::{Reach, readable_card};
use crate::{Administrator, Session};

operations! { session;
    summary(connection: String) -> Summary = session.summary(&connection);
    rebuild_summary(connection: String) -> Summary =
        session.unless_stopped(session.administrator()?.rebuild_summary(&connection)).await;
}

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Summary {
    /// Empty until it is first built, and after a table that it drew on was erased.
    pub text: String,
    pub stale: bool,
    #[ts(type = "string | null")]
    pub built_at: Option<Timestamp>,
    /// It drew on a table that is not usable now, or whose values the role may not get, so models do not get it.
    pub withheld: bool,
    /// What a rebuild just cost.
    pub tokens: Option<Usage>,
}

/// `withheld` is as it applies to this reach's asker.
pub(crate) fn summary_for(db: &Db<'_, Organization>, reach: &Reach) -> Result<Summary> {
    let Some(mut stored) = db.summary(reach.connection.id)? else { return Ok(Summary::default()) };
    Ok(Summary {
        stale: stored.text.is_empty() || stored.analyses != db.analyses(reach.connection.id)?,
        built_at: Some(stored.built_at),
        withheld: !reach.shows_text(db, &mut stored.text, &stored.drew_on)?,
        text: stored.text,
        tokens: None,
    })
}

impl Session {
    pub fn summary(&self, connection: &str) -> Result<Summary> {
        let reach = self.reach(connection)?;
        self.organization.read(|db| summary_for(db, &reach))
    }
}

impl Administrator {
    pub async fn rebuild_summary(&self, connection: &str) -> Result<Summary> {
        let id = self.connection(connection)?.id;
        // Counted first, so that an analysis that lands in between leaves the summary stale.
        let analyses = self.organization.read(|db| db.analyses(id))?;
        let reach = self.reach(connection)?;
        let briefs: Vec<TableBrief> = self.organization.read(|db| {
            reach.tables.iter().filter_map(|table| brief(db, &reach, table).transpose()).collect()
        })?;
        if briefs.is_empty() {
            return Err(Error::new(ErrorCode::Refused, "There are no usable cards to summarize.")
                .remedy("Turn the connection on and analyze its tables first."));
        }
        let engine = reach.connection.settings.address.engine;
        let (tokens, text) = match self.model().await? {
            Some(model) => {
                let (language, parallel) = (&model.settings.language, model.settings.parallel as usize);
                let (usage, text) =
                    tablekeep_model::summarize(&*model.client, engine, &briefs, language, parallel).await;
                (Some(usage), text?)
            }
            None => (None, tablekeep_model::plain_summary(engine, &briefs)),
        };
        self.organization.write(|db| {
            for table in &reach.tables {
                if !db.table(table.id)?.is_some_and(|current| current.has_card()) {
                    return Err(Error::new(
                        ErrorCode::Conflict,
                        "A card was erased while the summary was being built.",
                    )
                    .remedy("Rebuild it again."));
                }
            }
            let drew_on = reach.tables.iter().map(|table| table.id).collect();
            db.put_summary(id, &StoredSummary { text, built_at: self.now(), analyses, drew_on })
        })?;
        Ok(Summary { tokens, ..self.summary(connection)? })
    }
}

fn brief(db: &Db<'_, Organization>, reach: &Reach, table: &UsableTable) -> Result<Option<TableBrief>> {
    let Some(card) = readable_card(db, table)? else { return Ok(None) };
    let joins = db.joins_from(table.id)?.into_iter().filter(|(target, _)| reach.table(*target).is_some());
    Ok(Some(TableBrief {
        name: table.name.clone(),
        rows: card.rows.map(|rows| rows.count),
        about: db.edits(table.id)?.description.or(card.meaning).or(card.comment),
        code_table: card.code_table.is_some(),
        columns: card.columns.into_iter().map(|column| column.name).collect(),
        joins_to: joins.map(|(_, join)| join.target).collect(),
    }))
}
