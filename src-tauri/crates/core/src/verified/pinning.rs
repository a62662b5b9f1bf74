//! What may be pinned.

use tablekeep_compare::{Order, Table};
use tablekeep_domain::{Error, ErrorCode, Pin, PinnedRows, Result, TableName, TableRecord};
use tablekeep_sql::Statement;
use tokio_util::sync::CancellationToken;

use super::basis::Grounds;
use crate::pins::{tables_behind, unfit_to_keep, write_markers};
use crate::privacy::privacy_of;
use crate::reach::Reach;
use crate::{Administrator, SqlRequest, SqlResult};

/// What a pin needs to know before its query runs.
pub(super) struct Watched {
    tables: Vec<TableRecord>,
    markers: Option<String>,
}

fn refusal(why: &str, remedy: &str) -> Error {
    Error::new(ErrorCode::Refused, format!("It cannot be pinned: {why}.")).remedy(remedy)
}

const WITHOUT_PIN: &str = "Save it without a pin.";
const FIX_ORDER: &str = "Give it an ORDER BY that leaves nothing to chance, or save it without a pin.";
const CLOSED_PERIOD: &str = "A pin is for a closed period. Write its dates out, or save it without a pin.";

impl Administrator {
    pub(super) async fn watch_for_pin(&self, reach: &Reach, grounds: &Grounds) -> Result<Watched> {
        if let Some(word) = &grounds.clock {
            return Err(refusal(&format!("it depends on the clock, through {word}"), CLOSED_PERIOD));
        }
        if let Some(word) = &grounds.chance {
            return Err(refusal(
                &format!("the same rows may give another result, through {word}"),
                FIX_ORDER,
            ));
        }
        let tables = self.organization.read(|db| {
            let own = grounds.basis.tables.iter().filter_map(|used| reach.named(&used.name));
            let tables =
                tables_behind(db, reach.connection.id, own.map(|table| (**table).clone()).collect())?;
            for (table, definition) in &tables {
                let view =
                    definition.as_ref().and_then(|own| Statement::parse_view(own, reach.dialect()).ok());
                if let Some(word) = view.and_then(|view| view.outline().ok()?.clock) {
                    let why = format!("the view {} depends on the clock, through {word}", table.name);
                    return Err(refusal(&why, CLOSED_PERIOD));
                }
                if db.is_under_row_security(table.id)? {
                    return Err(refusal(&format!("{} is under row-level security", table.name), WITHOUT_PIN));
                }
                let privacy = privacy_of(db, table)?;
                let mut read = grounds.columns.iter().filter(|(own, _)| *own == table.name);
                if let Some((_, column)) = read.find(|(_, column)| privacy.get(column) == Some(&true)) {
                    return Err(refusal(&format!("{}.{column} is personal", table.name.table), WITHOUT_PIN));
                }
            }
            Ok(tables.into_iter().map(|(table, _)| table).collect::<Vec<_>>())
        })?;
        if tables.is_empty() {
            return Err(refusal("it reads no table", WITHOUT_PIN));
        }
        let names: Vec<TableName> = tables.iter().map(|table| table.name.clone()).collect();
        let listed = self.source_for(reach).await?.list_only(&names).await?.tables;
        let markers = write_markers(names.iter().map(|name| listed.iter().find(|live| live.name == *name)));
        Ok(Watched { tables, markers })
    }

    /// Rows that tie at a limit change places when nothing has changed.
    pub(super) async fn refuse_cut_tie(
        &self,
        reach: &Reach,
        sql: &str,
        result: &SqlResult,
        cancel: &CancellationToken,
    ) -> Result<()> {
        let statement = Statement::parse(sql, reach.dialect())?;
        let order = Order::of(&statement, &result.columns, result.rows.len());
        let Some(sql) = &order.wider else { return Ok(()) };
        let request = SqlRequest { sql, question: None, timeout: None };
        // It may sort by what cannot be selected.
        let Ok(wider) = self.tool_sql(&reach.connection.name, request, cancel).await else { return Ok(()) };
        let places = vec![Vec::new(); wider.columns.len()];
        let table =
            Table { rows: &wider.rows, numeric: &wider.numeric, places: &places, names: &wider.columns };
        match order.expected_with_ties(table, result.rows.len()).is_some_and(|rows| rows.cuts_a_tie()) {
            true => Err(refusal("its limit falls among rows that tie", FIX_ORDER)),
            false => Ok(()),
        }
    }

    pub(super) fn pin_of(&self, watched: Watched, result: &SqlResult) -> Result<Pin> {
        if let Some(why) = unfit_to_keep(result) {
            return Err(refusal(why, "Pin a total, or save it without a pin."));
        }
        Ok(Pin {
            columns: result.columns.clone(),
            pinned: PinnedRows { rows: result.rows.clone(), at: self.now() },
            moved: None,
            failure: None,
            tables: watched.tables.iter().map(|table| table.id).collect(),
            markers: watched.markers,
            ran_at: self.now(),
        })
    }
}
