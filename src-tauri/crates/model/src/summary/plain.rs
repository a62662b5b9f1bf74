//! The summary that needs no model.

use std::cmp::Reverse;

use tablekeep_domain::{Engine, counted, listed};

use super::TableBrief;
use super::areas::{Neighbours, areas};
use crate::prompt::one_line;

const MOST_AREAS: usize = 10;
const MOST_NAMED: usize = 10;
const MOST_RANKED: usize = 5;

pub fn plain_summary(engine: Engine, tables: &[TableBrief]) -> String {
    if tables.is_empty() {
        return format!("A {} database with no analyzed tables yet.", engine.label());
    }
    let rows = tables.iter().filter_map(|table| table.rows).reduce(u64::saturating_add);
    let size = rows.map(|rows| format!(" and about {} in all", row_count(rows))).unwrap_or_default();
    let opening =
        format!("A {} database with {}{size}.", engine.label(), counted(tables.len(), "analyzed table"));
    let sections =
        [Some(opening), subject_areas(tables), central(tables), largest(tables), code_tables(tables)];
    sections.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

fn subject_areas(tables: &[TableBrief]) -> Option<String> {
    let subjects: Vec<TableBrief> = tables.iter().filter(|table| !table.code_table).cloned().collect();
    let areas = areas(&subjects);
    if areas.len() < 2 {
        return areas
            .first()
            .map(|area| format!("Tables: {}.", names(area.tables.iter().copied(), 2 * MOST_NAMED)));
    }
    let mut lines = vec!["Subject areas:".to_owned()];
    lines.extend(areas.iter().take(MOST_AREAS).map(|area| {
        let (name, size) = (area.name.as_deref().unwrap_or("Others"), counted(area.tables.len(), "table"));
        format!("- {name} ({size}): {}", names(area.tables.iter().copied(), MOST_RANKED))
    }));
    if areas.len() > MOST_AREAS {
        let rest = areas[MOST_AREAS..].iter().map(|area| area.tables.len()).sum();
        lines.push(format!("- {} in other areas", counted(rest, "more table")));
    }
    Some(lines.join("\n"))
}

fn central(tables: &[TableBrief]) -> Option<String> {
    let neighbours = Neighbours::new(tables);
    let hubs = neighbours.central_first(tables).into_iter().filter(|table| neighbours.count(&table.name) > 1);
    let lines: Vec<String> = (hubs.take(MOST_RANKED))
        .map(|table| {
            let about =
                table.about.as_ref().map(|about| format!(": {}", one_line(about, 140))).unwrap_or_default();
            format!("- {} (joins {} tables){about}", table.name, neighbours.count(&table.name))
        })
        .collect();
    (!lines.is_empty()).then(|| format!("Central tables:\n{}", lines.join("\n")))
}

fn largest(tables: &[TableBrief]) -> Option<String> {
    let mut sized: Vec<_> = tables
        .iter()
        .filter_map(|table| Some((Reverse(table.rows.filter(|rows| *rows > 0)?), &table.name)))
        .collect();
    sized.sort();
    let named: Vec<String> = sized
        .iter()
        .take(MOST_RANKED)
        .map(|(rows, name)| format!("{name} ({})", row_count(rows.0)))
        .collect();
    (named.len() > 1).then(|| format!("Largest: {}.", named.join(", ")))
}

fn code_tables(tables: &[TableBrief]) -> Option<String> {
    let named = names(tables.iter().filter(|table| table.code_table), MOST_NAMED);
    (!named.is_empty()).then(|| format!("Code tables, to join for labels: {named}."))
}

fn names<'a>(tables: impl Iterator<Item = &'a TableBrief>, most: usize) -> String {
    listed(&tables.map(|table| table.name.to_string()).collect::<Vec<_>>(), most)
}

fn row_count(rows: u64) -> String {
    match rows {
        0..1_000 => counted(rows as usize, "row"),
        1_000..1_000_000 => format!("{},{:03} rows", rows / 1_000, rows % 1_000),
        1_000_000..1_000_000_000 => format!("{:.1} million rows", rows as f64 / 1e6),
        _ => format!("{:.1} billion rows", rows as f64 / 1e9),
    }
}
