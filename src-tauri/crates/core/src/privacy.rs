//! Which of a table's columns are personal as it stands, and whether a question quotes one.

use std::collections::HashMap;

use tablekeep_cards::{Pairs, looks_personal};
use tablekeep_domain::{Change, ConnectionId, Result, TableRecord, VerifiedQuestion, Withheld};
use tablekeep_store::{Db, Organization};

use crate::linked_terms::lost_columns;

/// By name, whether each column that the table has now is personal.
pub(crate) type Privacy = HashMap<String, bool>;

/// Empty for a table with no card.
pub(crate) fn privacy_of(db: &Db<'_, Organization>, table: &TableRecord) -> Result<Privacy> {
    let (Some(card), edits) = (db.card(table.id)?, db.edits(table.id)?) else { return Ok(Privacy::new()) };
    let pairs = Pairs::of(&table.name, &card).map(|pairs| pairs.unflagged(&edits));
    let keyed = pairs.filter(|pairs| pairs.may_hold_personal).map(|pairs| pairs.values).unwrap_or_default();
    let was_personal = |name: &String| {
        keyed.contains(name) || card.column(name).is_some_and(|own| own.withheld == Some(Withheld::Personal))
    };
    let kept = card.columns.iter().filter(|own| lost_columns(&table.changes).all(|lost| lost != own.name));
    let mut privacy: Privacy = kept.map(|own| (own.name.clone(), was_personal(&own.name))).collect();
    for change in &table.changes {
        let (column, inherits) = match change {
            Change::ColumnAdded { column, .. } => (column, false),
            Change::ColumnRenamed { column, from } => (column, was_personal(from)),
            _ => continue,
        };
        let flag = edits.column(column).personal;
        privacy
            .insert(column.clone(), flag.unwrap_or_else(|| inherits || looks_personal(&table.name, column)));
    }
    Ok(privacy)
}

/// It holds a personal value, or compares a personal column with a literal. Where a card is missing, it may.
pub(crate) fn is_private(
    db: &Db<'_, Organization>,
    connection: ConnectionId,
    question: &VerifiedQuestion,
) -> Result<bool> {
    for used in question.basis.tables.iter().filter(|used| !used.compared.is_empty()) {
        let Some(table) = db.table_named(connection, &used.name)? else { return Ok(true) };
        let (privacy, card) = (privacy_of(db, &table)?, db.card(table.id)?);
        let was_personal = |name: &str| match card.as_ref().and_then(|card| card.column(name)) {
            Some(lost) => lost.withheld == Some(Withheld::Personal),
            None => true,
        };
        if used.compared.iter().any(|name| privacy.get(name).copied().unwrap_or_else(|| was_personal(name))) {
            return Ok(true);
        }
    }
    Ok(question.basis.is_private || question.untried.is_some())
}

/// The same, where that is known and not only possible.
pub(crate) fn is_known_private(
    db: &Db<'_, Organization>,
    connection: ConnectionId,
    question: &VerifiedQuestion,
) -> Result<bool> {
    for used in question.basis.tables.iter().filter(|used| !used.compared.is_empty()) {
        let privacy =
            db.table_named(connection, &used.name)?.map(|table| privacy_of(db, &table)).transpose()?;
        let (privacy, edits) = (privacy.unwrap_or_default(), db.edits_named(connection, &used.name)?);
        if used
            .compared
            .iter()
            .any(|name| privacy.get(name).copied().or(edits.column(name).personal) == Some(true))
        {
            return Ok(true);
        }
    }
    Ok(question.basis.is_private)
}
