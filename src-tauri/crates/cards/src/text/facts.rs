//! What one row is, and which rows count.

use tablekeep_domain::{
    Card, CardView, Change, Engine, FilterKind, KeyEvidence, RowFilter, RowKey, StatedFacts, StatedFilter,
    TypeFamily, name_after,
};

use super::quoting::{identifier, literal, one_line};

/// The condition that keeps the rows that count, on the column as it is to be written.
pub fn filter_sql(filter: &RowFilter, column: &str, family: TypeFamily) -> String {
    // MySQL and SQLite keep a boolean as a number, and SQLite a number in a column of any type.
    let is_digit = |value: &str| family != TypeFamily::Text && family != TypeFamily::Enum && value.len() == 1;
    let written = |value: &String| literal(value, if is_digit(value) { TypeFamily::Integer } else { family });
    let values: Vec<_> = filter.values.iter().map(written).collect();
    let test = match &values[..] {
        [] => return format!("{column} IS NULL"),
        [only] => format!("{column} = {only}"),
        _ => format!("{column} IN ({})", values.join(", ")),
    };
    if filter.null { format!("({test} OR {column} IS NULL)") } else { test }
}

/// All but a view's SQL, which depends on what else the reader may see.
pub fn stated_facts(engine: Engine, card: &Card, changes: &[Change]) -> StatedFacts {
    let is_there = |name: &String| {
        !changes.iter().any(|change| matches!(change, Change::ColumnRemoved { column, .. } if column == name))
    };
    let declared = card.declared_key().filter(|key| key.iter().all(is_there)).map(|key| RowKey {
        columns: key.iter().map(|name| name_after(name, changes).to_owned()).collect(),
        evidence: KeyEvidence::Declared,
    });
    let facts = card.row_facts.clone().renamed(changes);
    let filters = card.row_facts.filters.iter().zip(facts.filters).filter_map(|(stored, filter)| {
        // A view that shows none has most likely left them out.
        if card.kind.is_view() && !filter.excludes_rows {
            return None;
        }
        let sql =
            filter_sql(&filter, &identifier(engine, &filter.column), card.column(&stored.column)?.family);
        Some(StatedFilter { kind: filter.kind, column: filter.column, sql, versions_of: filter.versions_of })
    });
    StatedFacts {
        row_key: declared.or(facts.key),
        filters: filters.collect(),
        snapshot: facts.snapshot,
        view_sql: None,
    }
}

pub fn facts(view: &CardView) -> Vec<String> {
    let list = |names: &[String]| {
        names.iter().map(|name| identifier(view.engine, name)).collect::<Vec<_>>().join(", ")
    };
    let StatedFacts { row_key, filters, snapshot, view_sql } = &view.facts;
    let key = row_key.iter().filter_map(|key| {
        let evidence = match key.evidence {
            KeyEvidence::Declared if !view.card.primary_key.is_empty() => return None,
            KeyEvidence::Declared => "declared unique",
            KeyEvidence::AllRows => "not declared; true of all rows when analyzed",
            KeyEvidence::Sample => "not declared; seen in a sample, not proved",
        };
        Some(format!("One row per ({}): {evidence}.", list(&key.columns)))
    });
    let filters = filters.iter().map(|StatedFilter { kind, sql, versions_of, .. }| match kind {
        FilterKind::SoftDelete => format!("Deleted rows stay in the table. For live rows: WHERE {sql}"),
        FilterKind::InUse => format!("For rows in use: WHERE {sql}"),
        FilterKind::CurrentVersion => {
            format!("Rows are versions of ({}). For the current one: WHERE {sql}", list(versions_of))
        }
    });
    let snapshot = snapshot.iter().map(|snapshot| {
        let date = identifier(view.engine, &snapshot.date);
        let of = if snapshot.of.is_empty() { String::new() } else { format!(" of ({})", list(&snapshot.of)) };
        let caution = match &snapshot.balances[..] {
            [] => format!("The same things come again on other dates, so count them within one {date}."),
            balances => {
                format!("Never sum {} across dates: pick one {date}, or group by it.", list(balances))
            }
        };
        format!("Snapshot{of} for each {date}. {caution}")
    });
    let sql = view_sql.iter().map(|sql| format!("Defined as: {}", one_line(sql)));
    key.chain(filters).chain(snapshot).chain(sql).collect()
}
