//! Assembling a card for one reader, from the stored parts as they are now.

use tablekeep_cards::stated_facts;
use tablekeep_domain::{Card, CardView, Join, Result, TableRecord, copy_labels, name_after};
use tablekeep_store::{Db, Organization};

use super::view_sql::shortened;
use super::{CodeTables, Reach, Shown};
use crate::linked_terms::LinkedTerms;

/// The stored card with the present keys, comments, labels and figures, less the values of columns that were dropped or
/// revoked since. They stay stored, so that a short change of grants costs nothing. Its codes are called complete only
/// if the latest check could tell.
pub(crate) fn readable_card(db: &Db<'_, Organization>, table: &TableRecord) -> Result<Option<Card>> {
    let mut card = db.card(table.id)?;
    if let Some(card) = &mut card {
        card.catch_up(&table.changes);
        card.follow(db.figures(table.id)?.unwrap_or_default());
        table.removed_columns().for_each(|column| card.withdraw_values(column));
        card.limit_to(&table.watch.coverage);
    }
    Ok(card)
}

/// Other tables are named only where `reach` can use them. Whether it can use this one is the caller's concern.
pub(crate) fn card_view(
    db: &Db<'_, Organization>,
    reach: &Reach,
    table: &TableRecord,
) -> Result<Option<CardView>> {
    let Some(mut view) = card_view_without_sql(db, reach, table)? else { return Ok(None) };
    view.facts.view_sql = reach.view_sql(db, table, &view.card)?.map(shortened);
    view.card.view_sql = None;
    Ok(Some(view))
}

/// A view's SQL takes parsing and the cards of its tables, which a query's review has no use for.
pub(super) fn card_view_without_sql(
    db: &Db<'_, Organization>,
    reach: &Reach,
    table: &TableRecord,
) -> Result<Option<CardView>> {
    let mut code_tables = CodeTables::default();
    let (Some(analyzed_at), Some(shown)) = (table.analyzed_at, reach.show(db, table, &mut code_tables)?)
    else {
        return Ok(None);
    };
    let Shown { mut card, mut edits, notes, joins: shown_joins } = shown;
    reach.screen_replacement(table.id, &mut edits);
    let mut joins = Vec::new();
    for (target, mut join) in shown_joins {
        let Some(target) = reach.table(target).filter(|target| still_joins(&join, table, target)) else {
            continue;
        };
        if join.labels.is_some() {
            let code_table = code_tables.card(db, reach, target.id)?;
            if code_table.and_then(|code_table| copy_labels(code_table, &join, &mut card)).is_none() {
                // Without its group, a guessed join into a grouped code table would multiply rows.
                if join.labels.take().is_some_and(|labels| labels.group.is_some()) {
                    continue;
                }
            }
        }
        joins.push(renamed(join, table, target));
    }
    let mut referenced_by = Vec::new();
    for (source, mut join) in db.joins_to(table.id)? {
        if let Some(source) = reach.table(source).filter(|source| still_joins(&join, source, table))
            && reach.shows_join(db, source.id, &join, &card)?
        {
            join.labels.take_if(|_| card.code_table.is_none());
            referenced_by.push(renamed(join, source, table));
        }
    }
    let values_were_checked = table.watch.coverage.why_unread().is_none() && table.available;
    let engine = reach.connection.settings.address.engine;
    Ok(Some(CardView {
        engine,
        facts: stated_facts(engine, &card, &table.changes),
        name: table.name.clone(),
        edits,
        changes: table.changes.clone(),
        signals: reach.signals(db, table)?,
        analyzed_at,
        checked_at: table
            .watch
            .values_read_at
            .max(reach.connection.checked_at.filter(|_| values_were_checked)),
        coverage: table.watch.coverage.clone(),
        joins,
        referenced_by,
        notes,
        terms: LinkedTerms::of_table(db, &reach.connection.name, &table.name)?.terms(&table.name),
        card,
    }))
}

/// Under the names that its columns have now.
fn renamed(mut join: Join, source: &TableRecord, target: &TableRecord) -> Join {
    for (columns, table) in [(&mut join.columns, source), (&mut join.target_columns, target)] {
        columns.iter_mut().for_each(|name| *name = name_after(name, &table.changes).to_owned());
    }
    join
}

fn still_joins(join: &Join, source: &TableRecord, target: &TableRecord) -> bool {
    let lost = |table: &TableRecord, columns: &[String]| {
        table.removed_columns().any(|gone| columns.iter().any(|column| column == gone))
    };
    !lost(source, &join.columns) && !lost(target, &join.target_columns)
}
