//! A view's SQL, for a reader who may see all that it names.

use tablekeep_cards::{LiteralScreen, hides_values};
use tablekeep_domain::{Card, Change, Result, TableName, TableRecord, Withheld, name_after, name_before};
use tablekeep_sql::{ExprId, Kind, Resolved};
use tablekeep_store::{Db, Organization};

use super::{CodeTables, Reach};
use crate::views::{may_be_cut, names_in, with_view};

const SHOWN_CHARS: usize = 2_000;

/// A table that a definition may name, as the reader gets it.
struct Read<'a> {
    table: &'a TableRecord,
    card: Card,
}

impl Read<'_> {
    fn present_columns(&self) -> Vec<String> {
        let changes = &self.table.changes;
        let kept = (self.card.columns.iter())
            .filter(|column| self.table.removed_columns().all(|gone| gone != column.name))
            .map(|column| name_after(&column.name, changes));
        let added = changes.iter().filter(|change| matches!(change, Change::ColumnAdded { .. }));
        kept.chain(added.filter_map(Change::column)).map(str::to_owned).collect()
    }

    fn hides(&self, column: &str) -> bool {
        let known = self.card.column(name_before(column, &self.table.changes));
        self.card.row_security || known.is_none_or(hides_values)
    }

    fn may_be_personal(&self, column: &str) -> bool {
        let known = self.card.column(name_before(column, &self.table.changes));
        known.is_none_or(|known| known.doubtful || known.withheld == Some(Withheld::Personal))
    }
}

/// A follower has only the text that was published with the card.
pub(super) fn definition_of(
    db: &Db<'_, Organization>,
    view: &TableRecord,
    card: &Card,
) -> Result<Option<String>> {
    if !card.kind.is_view()
        || view.changes.iter().any(|change| matches!(change, Change::ViewRedefined { .. }))
    {
        return Ok(None);
    }
    let stored = db.view_definition(view.id)?.filter(|stored| !may_be_cut(stored));
    Ok(stored.or_else(|| card.view_sql.clone()))
}

impl Reach {
    /// `card` is the view's own as the reader gets it.
    pub(crate) fn view_sql(
        &self,
        db: &Db<'_, Organization>,
        view: &TableRecord,
        card: &Card,
    ) -> Result<Option<String>> {
        let Some(definition) = definition_of(db, view, card)? else { return Ok(None) };
        let (mut read, mut code_tables) = (Vec::<Read>::new(), CodeTables::default());
        for table in names_in(&definition).into_iter().flat_map(|name| self.called(name)) {
            if read.iter().all(|known| known.table.id != table.id) {
                let shown = self.show(db, table, &mut code_tables)?;
                read.extend(shown.map(|shown| Read { table, card: shown.card }));
            }
        }
        let tables: Vec<_> = read.iter().map(|own| (own.table.name.clone(), own.present_columns())).collect();
        let screened = |query: &Resolved| {
            let is_unknown = |id: ExprId| matches!(query[id].kind, Kind::UnknownColumn(_));
            if !query.unknown_tables.is_empty() || query.mistake.is_some() || query.exprs().any(is_unknown) {
                return None;
            }
            let mut literals = LiteralScreen::default();
            let cards = read.iter().filter(|own| query.tables.contains(&own.table.name)).map(|own| &own.card);
            cards.chain([card]).for_each(|card| literals.allow(card));
            let hides = |table: &TableName, column: &str| {
                read.iter().any(|own| own.table.name == *table && own.hides(column))
            };
            let outputs = &query[query.root].outputs;
            // An account that is granted only some of a view's columns is not told of the others.
            let own = Read { table: view, card: card.clone() };
            let columns = Some(own.present_columns()).filter(|columns| columns.len() == outputs.len())?;
            let guarded = outputs.iter().zip(&columns).filter(|(_, name)| own.may_be_personal(name));
            let guarded: Vec<_> = guarded.map(|(output, _)| output.value).collect();
            Some(query.screened_text(hides, &guarded, |literal, is_guarded| {
                let mut shown = literals.screen(literal, is_guarded);
                // A string can name a table too.
                self.shows_text(db, &mut shown, &[]).map(|_| shown).unwrap_or_default()
            }))
        };
        Ok(with_view(&self.connection, &definition, &tables, screened).ok().flatten())
    }
}

/// As much of a view's SQL as a card has room for.
pub(super) fn shortened(mut sql: String) -> String {
    if let Some((end, _)) = sql.char_indices().nth(SHOWN_CHARS) {
        sql.replace_range(end.., "… (cut)");
    }
    sql
}
