//! Reads of a large table that cost no scan.

use tablekeep_domain::{ListedColumn, ListedTable, Result, TypeFamily};

use super::dialect::DIALECT;
use super::{Postgres, catalog_job, literal, wanted};
use crate::read::{Backend, Job, Pick, Portion, comma_separated, key_ends, one_in};

/// Above this share of a table, single rows are picked: a few whole pages would not be spread.
const ROW_SAMPLING_SHARE: f64 = 0.05;
/// An even sample takes a few rows from each of this many pages.
const SAMPLED_PAGES: f64 = 300.0;
/// One seed picks the same page numbers in every partition, so a smaller share could miss all their pages.
const PAGES_OF_A_PARTITION: f64 = 4.0;
/// A default partition's bounds list those of all the others.
const LONGEST_BOUNDS: usize = 2_000;
/// Up to this many pages, visiting them all is quicker than thinning some.
const QUICK_SCAN_PAGES: f64 = 1_500.0;
/// About how many rows are counted to estimate a table.
const COUNTED_SAMPLE: f64 = 50_000.0;

/// Columns that lead an index in their own order, as `indexed (name, is_primary)`.
fn indexed(table: &ListedTable) -> String {
    format!(
        "wanted AS {}, indexed (name, is_primary) AS (
           SELECT a.attname::text, i.indisprimary FROM wanted w JOIN pg_index i ON i.indrelid = w.oid
           JOIN pg_attribute a ON a.attrelid = w.oid AND a.attnum = i.indkey[0]
           JOIN pg_opclass o ON o.oid = i.indclass[0] JOIN pg_am m ON m.oid = o.opcmethod
           WHERE i.indisvalid AND i.indpred IS NULL AND m.amname = 'btree' AND o.opcdefault
             AND i.indcollation[0] = a.attcollation AND i.indoption[0] IN (0, 3))",
        wanted(std::iter::once(&table.name))
    )
}

pub(super) async fn slices(
    postgres: &Postgres,
    table: &ListedTable,
    portion: Portion,
) -> Result<Vec<String>> {
    // Ranges of pages can be read from version 14, with a grant on the whole table.
    let sql = format!(
        "WITH RECURSIVE {}, tree AS (
           SELECT oid FROM wanted UNION ALL SELECT i.inhrelid FROM tree t JOIN pg_inherits i ON i.inhparent = t.oid
         ), sized AS (SELECT oid, pg_relation_size(oid) / current_setting('block_size')::int AS pages FROM tree)
         SELECT name, NULL::int8, NULL::numeric, NULL::text FROM indexed WHERE is_primary
         UNION ALL SELECT NULL, NULL::int8, sum(pages), (count(*) FILTER (WHERE pages > 0))::text FROM sized
         UNION ALL SELECT oid::text, pages, all_pages, CASE WHEN NOT EXISTS (
             SELECT FROM pg_partitioned_table WHERE partrelid IN (TABLE tree) AND (partexprs NOTNULL OR partstrat = 'h')
           ) THEN pg_get_partition_constraintdef(oid) END
         FROM (SELECT oid, pages, sum(pages) OVER () AS all_pages FROM sized
           WHERE pages > 0 AND current_setting('server_version_num')::int >= 140000
             AND has_table_privilege((SELECT oid FROM wanted), 'SELECT') ORDER BY sized.oid DESC LIMIT 2) latest",
        indexed(table)
    );
    // A partition's bounds are sent back, so every name in them has to carry its schema.
    let job = Job::heavy(sql).after("SET LOCAL search_path = pg_catalog").after("SET LOCAL jit = off");
    let grid = postgres.run_one(job).await?;
    let Portion { table_rows, newest, .. } = portion;
    let name = DIALECT.quote_table(&table.name);
    let mut slices = Vec::new();
    for row in grid.rows() {
        if let (Some(pages), Some(all_pages)) = (row.parse::<u64>(1), row.parse::<u64>(2)) {
            let first = pages.saturating_sub((newest * all_pages).div_ceil(table_rows) + 1);
            // Its bounds let the planner pass over the other partitions.
            let bounds = row.get(3).filter(|bounds| bounds.len() <= LONGEST_BOUNDS).unwrap_or("true");
            let range = format!(
                "({bounds}) AND tableoid = {} AND ctid >= '({first},0)' AND ctid < '({},0)'",
                row.text(0),
                pages + 1
            );
            slices.push(format!("{name} WHERE {range} ORDER BY ctid DESC LIMIT {newest}"));
        } else if let Some(key) = table.column(row.text(0)).filter(|key| key.family != TypeFamily::Uuid) {
            // New rows also fill the room that a vacuum freed. Unqualified, the name would mean the selected text.
            let key = DIALECT.quote(&key.name);
            match portion.pick {
                Pick::Ends { by_key: true } => return Ok(key_ends(&name, &key, portion)),
                Pick::Ends { by_key: false } => {}
                _ => slices.push(format!("{name} t ORDER BY t.{key} DESC LIMIT {newest}")),
            }
        }
    }
    if matches!(portion.pick, Pick::Ends { .. }) {
        slices.truncate(1);
        return Ok(slices);
    }
    let size = grid.rows().find(|row| row.get(0).is_none());
    let [pages, parts] = [2, 3].map(|at| size.and_then(|row| row.parse(at)).unwrap_or(0.0));
    slices.insert(0, spread(table, portion, pages, parts));
    // A sample of whole pages can come up empty.
    slices.push(format!("{name} TABLESAMPLE SYSTEM (100) REPEATABLE (1) LIMIT {}", newest.div_ceil(2)));
    Ok(slices)
}

/// From a sample of pages, since the table's size shows no deletion until a vacuum, and takes updates for growth.
pub(super) async fn present_rows(postgres: &Postgres, table: &ListedTable, estimate: u64) -> Result<u64> {
    let (name, share) =
        (DIALECT.quote_table(&table.name), (COUNTED_SAMPLE / estimate.max(1) as f64).min(0.25));
    let sql = format!("SELECT count(*) FROM {name} TABLESAMPLE SYSTEM ({}) REPEATABLE (1)", share * 100.0);
    let found: f64 = postgres.run_one(Job::new(sql, COUNTED_SAMPLE as u64)).await?.first(0).unwrap_or(0.0);
    Ok((found / share) as u64)
}

fn spread(table: &ListedTable, portion: Portion, pages: f64, parts: f64) -> String {
    let (name, share) = (DIALECT.quote_table(&table.name), portion.share());
    let sampled =
        |method, share: f64| format!("{name} TABLESAMPLE {method} ({}) REPEATABLE (1)", share * 100.0);
    let from = match portion.pick {
        Pick::Runs if share <= ROW_SAMPLING_SHARE => sampled("SYSTEM", share),
        Pick::Evenly { may_scan } if !may_scan || pages > QUICK_SCAN_PAGES => {
            let wanted_pages = SAMPLED_PAGES.max(if may_scan { parts * PAGES_OF_A_PARTITION } else { 0.0 });
            let page_share = (wanted_pages / pages).min(if may_scan { 1.0 } else { ROW_SAMPLING_SHARE });
            let page_share = page_share.max(share);
            let columns = table.columns.iter().map(|column| DIALECT.quote(&column.name));
            format!(
                "(SELECT {}, pg_catalog.row_number() OVER () AS tablekeep_row FROM {}) pages WHERE {}",
                comma_separated(columns),
                sampled("SYSTEM", page_share),
                one_in("tablekeep_row", share / page_share)
            )
        }
        _ => sampled("BERNOULLI", share),
    };
    format!("{from} LIMIT {}", portion.most())
}

pub(super) async fn value_lookups(
    postgres: &Postgres,
    table: &ListedTable,
    column: &ListedColumn,
    limit: usize,
) -> Result<Vec<Job>> {
    let (name, text) = (DIALECT.quote(&column.name), Postgres::text(column));
    let sql = format!("WITH {} SELECT 1 FROM indexed WHERE name = {}", indexed(table), literal(&column.name));
    if postgres.run_one(catalog_job(sql)).await?.len() > 0 {
        let table = DIALECT.quote_table(&table.name);
        let next = |after: &str| {
            format!("(SELECT t.{name} FROM {table} t WHERE t.{name} {after} ORDER BY 1 LIMIT 1)")
        };
        let (first, following) = (next("IS NOT NULL"), next(&format!("> found.{name}")));
        let walk = format!(
            "WITH RECURSIVE found ({name}) AS (
               SELECT {first} UNION ALL SELECT {following} FROM found WHERE found.{name} IS NOT NULL
             ) SELECT {text} FROM found LIMIT {limit}"
        );
        return Ok(vec![
            Job::new(walk, 1).after("SET LOCAL enable_seqscan = off").after("SET LOCAL jit = off"),
        ]);
    }
    // Statistics hold each type's output text, which differs from its cast to text only for these two.
    let value = match column.family {
        TypeFamily::Boolean => "v::bool::text",
        TypeFamily::Text if column.data_type.starts_with("character(") => "rtrim(v)",
        TypeFamily::Text | TypeFamily::Enum | TypeFamily::Integer | TypeFamily::Number => "v",
        _ => return Ok(Vec::new()),
    };
    let [schema, table, column] =
        [table.name.schema.as_deref().unwrap_or_default(), &table.name.table, &column.name].map(literal);
    Ok(vec![catalog_job(format!(
        "SELECT left({value}, {}) FROM pg_stats, unnest(most_common_vals::text::text[] || histogram_bounds::text::text[]) v
         WHERE schemaname = {schema} AND tablename = {table} AND attname = {column} LIMIT {limit}",
        crate::CELL_CHARS
    ))])
}
