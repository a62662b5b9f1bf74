//! Doubts about questions where no check can see a change: a card was erased, or the session's time zone is another.

use std::collections::HashMap;

use tablekeep_domain::{
    Card, CardColumn, Connection, MarkLasts, QuestionMark, Result, TableRecord, TableUse, TypeFamily,
    VerifiedQuestion,
};
use tablekeep_store::{Db, Organization};

use super::digest;

fn follows_zone(column: &CardColumn) -> bool {
    let data_type = column.data_type.to_lowercase();
    column.family == TypeFamily::Timestamp
        && !data_type.contains("without")
        && !data_type.starts_with("datetime")
}

/// Of the types of the columns that it uses, the codes of those that it compares, and the zone of their times.
fn footing(connection: &Connection, used: &TableUse, card: &Card) -> String {
    let column = |name: &String| {
        let column = card.column(name)?;
        let codes =
            column.values.codes.iter().filter(|_| used.compared.contains(name)).flat_map(|set| &set.values);
        let mut codes: Vec<_> =
            codes.filter(|code| !code.is_only_remembered()).map(|code| &code.value).collect();
        codes.sort();
        Some((
            &column.data_type,
            codes,
            follows_zone(column).then_some(&connection.settings.options.time_zone),
        ))
    };
    digest(&used.columns.iter().map(column).collect::<Vec<_>>())
}

/// Whether a mark of [`MarkLasts::UntilSame`] still stands.
pub(super) fn still_differs(
    db: &Db<'_, Organization>,
    connection: &Connection,
    question: &VerifiedQuestion,
    mark: &QuestionMark,
) -> Result<bool> {
    let table = db.table_named(connection.id, &mark.table)?;
    let card = table.map(|table| db.card(table.id)).transpose()?.flatten();
    let used = question.basis.tables.iter().find(|used| used.name == mark.table);
    Ok(used.zip(card).is_none_or(|(used, card)| mark.keys != [footing(connection, used, &card)]))
}

/// Marks the questions for which `reason` gives one, with their footing as it is now.
fn doubt(
    db: &Db<'_, Organization>,
    connection: &Connection,
    tables: &[TableRecord],
    reason: impl Fn(&TableUse, &Card) -> Option<String>,
) -> Result<()> {
    let tables: HashMap<_, _> = tables.iter().map(|table| (&table.name, table.id)).collect();
    for VerifiedQuestion { id, basis, mut marks, .. } in db.questions(connection.id)? {
        let before = marks.len();
        for used in &basis.tables {
            // An earlier mark has the footing on which the question was approved.
            if marks.iter().all(|mark| mark.lasts != MarkLasts::UntilSame || mark.table != used.name)
                && let Some(card) = tables.get(&used.name).map(|table| db.card(*table)).transpose()?.flatten()
                && let Some(reason) = reason(used, &card)
            {
                let (keys, table) = (vec![footing(connection, used, &card)], used.name.clone());
                marks.push(QuestionMark { keys, table, lasts: MarkLasts::UntilSame, broken: false, reason });
            }
        }
        if marks.len() > before {
            db.put_marks(id, &marks)?;
        }
    }
    Ok(())
}

/// While the cards are still there.
pub(crate) fn doubt_before_erasure(
    db: &Db<'_, Organization>,
    connection: &Connection,
    tables: &[TableRecord],
) -> Result<()> {
    doubt(db, connection, tables, |used, _| {
        let table = &used.name.table;
        Some(format!("The card of {table} was erased, and no new one shows the same types and codes."))
    })
}

/// `connection` has the old zone still.
pub(crate) fn doubt_before_new_zone(db: &Db<'_, Organization>, connection: &Connection) -> Result<()> {
    doubt(db, connection, &db.tables(connection.id)?, |used, card| {
        let time = used.columns.iter().find(|name| card.column(name).is_some_and(follows_zone))?;
        Some(format!("It uses {}.{time}, and the connection's time zone was changed.", used.name.table))
    })
}
