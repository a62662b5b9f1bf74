//! Counts how one table's rows match another's. Only counts leave the server.

use std::collections::HashMap;

use tablekeep_domain::{
    Error, JoinFit, JoinSide, ListedColumn, ListedTable, Result, TableKind, TableName, TypeFamily,
};

use super::{Access, Backend, Grid, Job, Pick, Portion, Reader, comma_separated, each_until_lost};
use crate::MatchRequest;

/// A larger table is sampled, and a larger target is searched for the table's values instead of being counted.
pub const MATCHED_WHOLE: u64 = 200_000;
const SAMPLED_ROWS: u64 = 2_000;

type Pair<'a> = (&'a ListedColumn, &'a ListedColumn);

/// What is read for one request.
struct Plan<'a> {
    pairs: Vec<Pair<'a>>,
    access: Access,
    is_sampled: bool,
    searches_target: bool,
    weight: u64,
}

impl<B: Backend> Reader<B> {
    pub(super) async fn measure_joins(&self, requests: &[MatchRequest<'_>]) -> Vec<Result<Option<JoinFit>>> {
        let tables = requests.iter().flat_map(|request| [request.table, request.target]);
        let tables = distinct(tables.filter(|table| table.kind != TableKind::View));
        let access: HashMap<_, _> =
            tables.iter().map(|table| &table.name).zip(self.access(&tables).await).collect();
        let plans: Vec<_> = requests.iter().map(|request| Plan::of::<B>(request, &access)).collect();

        let mut large = HashMap::new();
        for (request, plan) in requests.iter().zip(&plans) {
            if let Ok(Some(plan @ Plan { is_sampled: true, .. })) = plan {
                large.insert(&request.table.name, part_of(&self.0, request.table, plan.access.clone()));
            }
        }
        let (names, reads): (Vec<_>, Vec<_>) = large.into_iter().unzip();
        let parts: HashMap<_, _> = names.into_iter().zip(each_until_lost(reads).await).collect();

        let (mut jobs, mut sampled) = (Vec::new(), Vec::new());
        for (request, plan) in requests.iter().zip(plans) {
            sampled.push(plan.and_then(|plan| {
                let Some(plan) = plan else { return Ok(None) };
                let from = match plan.is_sampled {
                    true => parts[&request.table.name].clone()?,
                    false => vec![B::DIALECT.quote_table(&request.table.name)],
                };
                jobs.push(Job::new(statement::<B>(request, &plan, &from), plan.weight));
                Ok(Some(plan.is_sampled))
            }));
        }
        let mut grids = self.0.run(jobs).await.into_iter();
        let mut answer = |is_sampled| {
            let grid = grids.next().ok_or_else(|| Error::internal("a join got no answer"))??;
            Ok(fit(&grid, is_sampled))
        };
        sampled.into_iter().map(|is_sampled| is_sampled?.map(&mut answer).transpose()).collect()
    }
}

fn distinct<'a>(tables: impl Iterator<Item = &'a ListedTable>) -> Vec<&'a ListedTable> {
    tables.map(|table| (&table.name, table)).collect::<HashMap<_, _>>().into_values().collect()
}

impl<'a> Plan<'a> {
    fn of<B: Backend>(
        request: &MatchRequest<'a>,
        access: &HashMap<&TableName, Result<Access>>,
    ) -> Result<Option<Self>> {
        let MatchRequest { table, target, path, leads_to_key } = *request;
        let pairs = path.pairs().map(|(own, key)| table.column(own).zip(target.column(key)));
        let pairs = pairs.collect::<Option<Vec<_>>>().filter(|pairs| !pairs.is_empty());
        let [own, theirs] = [table, target].map(|table| access.get(&table.name).cloned().transpose());
        let (Some(pairs), Some(own), Some(theirs)) = (pairs, own?, theirs?) else { return Ok(None) };
        let Some(rows) = own.rows() else { return Ok(None) };
        let has_index = leads_to_key && pairs.iter().all(|(own, key)| own.family == key.family);
        let (most_rows, target_rows, searches_target) = match theirs {
            // A search reads the table's slices twice.
            Access::Scan(rows) => (MATCHED_WHOLE, rows, rows > MATCHED_WHOLE && B::KEEPS_ROW_ORDER),
            // With more values to look up, a planner would scan.
            Access::OverBudget(_) if has_index => (SAMPLED_ROWS, SAMPLED_ROWS, true),
            Access::OverBudget(_) | Access::InSlices(_) | Access::StructureOnly(_) => return Ok(None),
        };
        let is_sampled = rows > most_rows || !matches!(own, Access::Scan(_));
        let weight = 2 * (target_rows + if is_sampled { SAMPLED_ROWS } else { rows });
        Ok(Some(Self { pairs, access: own, is_sampled, searches_target, weight }))
    }
}

/// Rows from all over the table where that can be had, or else a few runs of them.
async fn part_of<B: Backend>(backend: &B, table: &ListedTable, access: Access) -> Result<Vec<String>> {
    let (table_rows, may_scan) = match access {
        Access::Scan(rows) => (rows, true),
        Access::OverBudget(_) | Access::InSlices(_) => (access.rows().unwrap_or_default(), false),
        Access::StructureOnly(reason) => return Err(Error::internal(reason)),
    };
    let spread = SAMPLED_ROWS.min(table_rows.div_ceil(2));
    let portion = |pick| Portion { table_rows, spread, newest: 1, pick };
    match backend.slices(table, portion(Pick::Evenly { may_scan })).await?.into_iter().next() {
        Some(even) => Ok(vec![even]),
        None => backend.slices(table, portion(Pick::Runs)).await,
    }
}

/// Groups both sides' values together. Unlike a join, that is never quadratic, whatever the indexes and the planner.
fn statement<B: Backend>(request: &MatchRequest, plan: &Plan, from: &[String]) -> String {
    let quote = |column: &ListedColumn| B::DIALECT.quote(&column.name);
    let value =
        |column: &ListedColumn, other: &ListedColumn| match JoinSide::not_text(column.family, other.family) {
            Some(_) => B::comparable(column, other),
            None => quote(column),
        };
    let select = |pairs: &[Pair], mine: u8, from: &str| {
        let values =
            pairs.iter().enumerate().map(|(at, (own, other))| format!("{} AS k{at}", value(own, other)));
        let filled: Vec<_> = pairs.iter().map(|(own, _)| format!("{} IS NOT NULL", quote(own))).collect();
        format!(
            "SELECT {}, {mine} AS mine FROM {from} WHERE {}",
            comma_separated(values),
            filled.join(" AND ")
        )
    };
    let keys = comma_separated((0..plan.pairs.len()).map(|at| format!("k{at}")));
    let names = comma_separated(plan.pairs.iter().map(|(own, _)| quote(own)));
    let parts = from.iter().map(|from| match plan.is_sampled {
        true => select(&plan.pairs, 1, &format!("(SELECT {names} FROM {from}) part")),
        false => select(&plan.pairs, 1, from),
    });
    let own = parts.collect::<Vec<_>>().join(" UNION ALL ");

    let reversed: Vec<_> = plan.pairs.iter().map(|&(own, key)| (key, own)).collect();
    let mut theirs = select(&reversed, 0, &B::DIALECT.quote_table(&request.target.name));
    if let Some((column, group)) = &request.path.group {
        theirs += &format!(" AND {} = {}", B::DIALECT.quote(column), B::literal(group));
    }
    if plan.searches_target {
        let values = comma_separated(reversed.iter().map(|(key, own)| value(key, own)));
        theirs += &format!(" AND ({values}) IN (SELECT {keys} FROM ({own}) wanted)");
    }

    // What stands for "none" where a null is not allowed says nothing about the join.
    let is_value = match plan.pairs[..] {
        [(own, key)] if own.family.is_numeric() && key.family.is_numeric() => "n > 0 AND k0 NOT IN (0, -1)",
        [(own, key)] if own.family == TypeFamily::Text && key.family == TypeFamily::Text => {
            "n > 0 AND k0 <> ''"
        }
        _ => "n > 0",
    };
    format!(
        "SELECT SUM(n), SUM(CASE WHEN n = total THEN n END), COUNT(CASE WHEN {is_value} THEN 1 END),
           COUNT(CASE WHEN {is_value} AND total > n THEN 1 END), MAX(n), MAX(total - n)
         FROM (SELECT {keys}, SUM(mine) AS n, COUNT(*) AS total FROM ({own} UNION ALL {theirs}) sides GROUP BY {keys}) tallies"
    )
}

fn fit(grid: &Grid, sampled: bool) -> JoinFit {
    let [rows, unmatched, values, found, most, most_in_target] =
        [0, 1, 2, 3, 4, 5].map(|at| grid.first(at).unwrap_or(0u64));
    JoinFit {
        rows,
        unmatched,
        values,
        found,
        repeats: most > 1,
        target_repeats: most_in_target > 1,
        sampled,
        outdated: false,
    }
}
