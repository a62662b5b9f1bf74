//! Working out a connection's joins from its cards, its rows and its administrator's decisions.

use std::collections::{HashMap, HashSet};

use tablekeep_cards::{JoinToMeasure, LinkFacts, PossibleJoins};
use tablekeep_domain::{
    ConnectionId, ErrorCode, Join, JoinPath, ListedTable, Result, TableId, TableName, TableRecord,
};
use tablekeep_sources::{MATCHED_WHOLE, MatchRequest, Source};
use tablekeep_store::{Db, Organization};

use crate::Workspace;

/// These keep a batch quick, since a cancel has to wait for it.
const BATCH_JOINS: usize = 1_000;
const BATCH_ROWS: u64 = 4_000_000;

/// Works out all joins again from the stored cards, so that the order in which tables were analyzed does not
/// matter: a code table analyzed today labels the cards of last week.
pub(crate) fn relink(db: &Db<'_, Organization>, connection: ConnectionId) -> Result<()> {
    let Some(engine) = db.connection(connection)?.map(|stored| stored.settings.address.engine) else {
        return Ok(());
    };
    let (facts, decisions) = (db.link_facts::<LinkFacts>(connection)?, db.join_decisions(connection)?);
    let possible = PossibleJoins::of(&facts, &decisions);
    let wanted: HashSet<JoinPath> = possible.to_measure().map(|join| join.path).collect();
    let mut fits = HashMap::new();
    for stored in db.join_fits(connection)? {
        match wanted.contains(&stored.path) {
            true => fits.extend(stored.fit.map(|fit| (stored.path, fit))),
            // Its path may hold a group's code, which has to go when the code table's values do.
            false => db.delete_join_fit(&stored)?,
        }
    }
    let joins = possible.settle(&fits, engine);
    let tables = db.tables(connection)?;
    let named: HashMap<_, _> = tables.iter().map(|table| (&table.name, table)).collect();
    // One tenant's orders are not another's customers', just because its own are not analyzed yet.
    let passes_over_neighbour = |join: &Join| {
        let neighbour = TableName { table: join.target.table.clone(), ..join.table.clone() };
        let is_waiting = |table: &&TableRecord| table.available && !table.has_card();
        !join.declared && neighbour != join.target && named.get(&neighbour).is_some_and(is_waiting)
    };
    let between = (joins.iter().filter(|join| !passes_over_neighbour(join)))
        .filter_map(|join| Some((named.get(&join.table)?.id, named.get(&join.target)?.id, join)));
    db.replace_joins(connection, &between.collect::<Vec<_>>())
}

/// The possible joins that have not been measured since their tables were analyzed.
fn unmeasured(db: &Db<'_, Organization>, connection: ConnectionId) -> Result<Vec<JoinToMeasure>> {
    let (facts, decisions) = (db.link_facts::<LinkFacts>(connection)?, db.join_decisions(connection)?);
    let current = db.join_fits(connection)?.into_iter().filter(|stored| !stored.outdated);
    let mut done: HashSet<JoinPath> = current.map(|stored| stored.path).collect();
    Ok(PossibleJoins::of(&facts, &decisions)
        .to_measure()
        .filter(|join| done.insert(join.path.clone()))
        .collect())
}

impl Workspace {
    /// Has the source compare the rows of the unmeasured joins among these tables. Whatever a cancel or a lost server
    /// leaves is measured by the next analysis.
    pub(crate) async fn measure_joins(
        &self,
        connection: ConnectionId,
        source: &dyn Source,
        tables: &[(TableId, &ListedTable)],
        is_halted: impl Fn() -> bool,
    ) -> Result<()> {
        let wanted = self.organization.read(|db| unmeasured(db, connection))?;
        let tables: HashMap<_, _> = tables.iter().map(|table| (&table.1.name, *table)).collect();
        let waiting = wanted.iter().filter_map(|JoinToMeasure { path, leads_to_key, rows }| {
            let (&(id, table), &(target_id, target)) = (tables.get(&path.table)?, tables.get(&path.target)?);
            let weight = rows[0].min(MATCHED_WHOLE) + rows[1];
            Some((MatchRequest { table, target, path, leads_to_key: *leads_to_key }, (id, target_id), weight))
        });
        let mut waiting = waiting.collect::<Vec<_>>().into_iter();
        while !is_halted() {
            let (mut requests, mut ids, mut rows) = (Vec::new(), Vec::new(), 0);
            while requests.len() < BATCH_JOINS
                && rows < BATCH_ROWS
                && let Some((request, between, weight)) = waiting.next()
            {
                requests.push(request);
                ids.push(between);
                rows += weight;
            }
            if requests.is_empty() {
                break;
            }
            let fits = source.match_rows(&requests).await;
            let is_lost =
                |code| matches!(code, ErrorCode::Unreachable | ErrorCode::Authentication | ErrorCode::Tls);
            if let Some(error) =
                fits.iter().filter_map(|fit| fit.as_ref().err()).find(|error| is_lost(error.code))
            {
                tracing::warn!(code = ?error.code, "could not measure joins");
                break;
            }
            self.organization.write(|db| {
                requests.iter().zip(ids).zip(fits).try_for_each(|((request, (table, target)), fit)| {
                    db.put_join_fit(table, target, request.path, fit.ok().flatten().as_ref())
                })
            })?;
        }
        Ok(())
    }
}
