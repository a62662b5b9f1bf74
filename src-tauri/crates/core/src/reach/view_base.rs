//! The table that a view only passes on, whose standing is then the view's too.

use std::collections::HashSet;

use tablekeep_domain::{FilterKind, Result, RowFilter, TableRecord, UsableTable};
use tablekeep_store::{Db, Organization};

use super::view_sql::definition_of;
use super::{CodeTables, Reach};
use crate::views::{names_in, with_view};

/// A stored definition can be out of date and circular.
const DEEPEST: usize = 8;

pub(crate) struct ViewBase<'a> {
    pub(crate) table: &'a UsableTable,
    /// It has deleted rows, and the view neither looks at their mark nor shows it.
    pub(crate) overlooked: Option<RowFilter>,
}

impl Reach {
    /// The one table or view that a view reads, and so on down. A view of several may well be what sorts them out.
    pub(crate) fn view_bases(
        &self,
        db: &Db<'_, Organization>,
        view: &TableRecord,
    ) -> Result<Vec<ViewBase<'_>>> {
        let (mut bases, mut words, mut above) = (Vec::new(), HashSet::new(), view);
        while bases.len() < DEEPEST
            && above.kind.is_view()
            && let Some(own) = db.card(above.id)?
            && let Some(definition) = definition_of(db, above, &own)?
        {
            let names = names_in(&definition);
            let candidates = names.iter().flat_map(|name| self.called(name));
            let candidates: Vec<_> = candidates.map(|table| (table.name.clone(), Vec::new())).collect();
            let only = with_view(&self.connection, &definition, &candidates, |query| {
                let read = Vec::from_iter(&query.tables);
                (read.len() == 1 && query.unknown_tables.is_empty()).then(|| self.named(read[0]))?
            });
            let Some(table) = only.ok().flatten() else { break };
            let named = names.into_iter().chain(own.columns.iter().map(|column| column.name.as_str()));
            words.extend(named.map(str::to_lowercase));
            let shown = self.show(db, table, &mut CodeTables::default())?;
            let overlooked =
                shown.into_iter().flat_map(|shown| shown.card.row_facts.filters).find(|filter| {
                    let is_named = filter
                        .related
                        .iter()
                        .chain([&filter.column])
                        .any(|name| words.contains(&name.to_lowercase()));
                    filter.kind == FilterKind::SoftDelete && filter.excludes_rows && !is_named
                });
            bases.push(ViewBase { table, overlooked });
            above = table;
        }
        Ok(bases)
    }
}
