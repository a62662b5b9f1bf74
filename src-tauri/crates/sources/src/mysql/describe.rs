use std::collections::{BTreeMap, HashMap};

use tablekeep_domain::{ForeignKey, ListedTable, Result, TableDetails, TableName};

use super::{Mysql, named};
use crate::read::{Backend, Details, Job, Row};

pub(super) async fn describe(mysql: &Mysql, tables: &[&ListedTable]) -> Result<Vec<TableDetails>> {
    let these = format!("table_schema = DATABASE() AND {}", named(tables.iter().map(|table| &table.name)));
    let statements = [
        "'table', table_name, table_comment FROM information_schema.tables WHERE table_type <> 'VIEW' AND",
        "'column', table_name, column_name, is_nullable, column_comment FROM information_schema.columns WHERE",
        "'key', table_name, index_name, seq_in_index, column_name FROM information_schema.statistics
         WHERE non_unique = 0 AND",
        "'foreign', table_name, constraint_name, ordinal_position, column_name, referenced_table_name,
           referenced_column_name FROM information_schema.key_column_usage
         WHERE referenced_table_schema = table_schema AND",
    ];
    let statements = statements.map(|part| format!("SELECT {part} {these}")).into();
    let grid = mysql.run_one(Job { statements, weight: Job::HEAVY }).await?;
    let mut all: HashMap<_, _> =
        tables.iter().map(|table| (table.name.table.as_str(), Details::new(table))).collect();
    let mut keys = BTreeMap::<_, Vec<Row>>::new();
    for row in grid.rows() {
        let Some(details) = all.get_mut(row.text(1)) else { continue };
        match row.text(0) {
            "table" => details.found.comment = row.filled(2),
            "column" => details.column(row.text(2), row.text(3) == "NO", row.filled(4)),
            kind => keys.entry((row.text(1), kind, row.text(2))).or_default().push(row),
        }
    }
    for ((table, kind, name), mut rows) in keys {
        let Some(details) = all.get_mut(table) else { continue };
        rows.sort_by_key(|row| row.parse::<u32>(3));
        let names = |at| rows.iter().map(|row| row.text(at).to_owned()).collect();
        if kind == "key" {
            details.key(name == "PRIMARY", names(4));
        } else {
            let target = TableName::new(None, rows[0].text(5));
            details.foreign_key(ForeignKey { columns: names(4), target, target_columns: names(6) });
        }
    }
    Ok(tables.iter().map(|table| all[table.name.table.as_str()].found.clone()).collect())
}
