//! Whether a view is still the query that its card was made from.

use tablekeep_cards::screen_value;
use tablekeep_domain::{Change, Connection, Likeness, ListedTable, Result, TableId};
use tablekeep_sql::{is_same_view, view_diff};
use tablekeep_store::{Db, Organization, RenameStatus};

use super::definitions::{Mentions, may_be_cut};

/// `None` too where the account could not see the definition when the card was made.
pub(crate) fn redefinition(
    db: &Db<'_, Organization>,
    connection: &Connection,
    listed: &[ListedTable],
    view: TableId,
    now: &str,
) -> Result<Option<Change>> {
    let dialect = tablekeep_sources::dialect(connection.settings.address.engine);
    let differs = |before: &String| before != now && !(may_be_cut(before) && now.starts_with(before));
    let Some(before) = db.view_definition(view)?.filter(differs) else { return Ok(None) };
    let is_same = is_same_view(&before, now, dialect, &renames_under(db, connection, listed, &before)?);
    let diff = || view_diff(&before, now, dialect, |value| screen_value(value).into_owned());
    Ok((!is_same).then(|| Change::ViewRedefined { diff: Some(diff()) }))
}

/// The renames of tables, and of the columns of those that the definition names, that checks have seen.
fn renames_under(
    db: &Db<'_, Organization>,
    connection: &Connection,
    listed: &[ListedTable],
    definition: &str,
) -> Result<Vec<(String, String)>> {
    let of_tables = db.renames(connection.id)?.into_iter();
    let mut renames: Vec<_> = of_tables
        .filter(|rename| rename.status == RenameStatus::Confirmed)
        .map(|rename| (rename.from.table, rename.to.table))
        .collect();
    let tables = db.tables(connection.id)?;
    let mentioned = Mentions::of(tables.iter().map(|table| &table.name)).within(definition);
    for table in tables.iter().filter(|table| mentioned.contains(&table.name)) {
        let Some(card) = db.card(table.id)? else { continue };
        let is_unproven = card.id.is_none();
        if is_unproven && !table.available {
            let alike =
                listed.iter().filter(|live| card.outline().likeness(&live.outline()) != Likeness::Unlike);
            renames.extend(alike.map(|live| (table.name.table.clone(), live.name.table.clone())));
        }
        for (_, changes) in db.past_changes(table.id)? {
            let pairs = changes.iter().flat_map(|first| changes.iter().map(move |second| (first, second)));
            renames.extend(pairs.filter_map(|pair| match pair {
                (Change::ColumnRenamed { from, column }, same) if same == pair.0 => {
                    Some((from.clone(), column.clone()))
                }
                // All that an engine with no ids for its columns shows of a rename.
                (
                    Change::ColumnRemoved { column: from, data_type: was },
                    Change::ColumnAdded { column, data_type },
                ) if was == data_type && is_unproven => Some((from.clone(), column.clone())),
                _ => None,
            }));
        }
    }
    Ok(renames)
}
