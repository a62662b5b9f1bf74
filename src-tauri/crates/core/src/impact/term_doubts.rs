//! A term that a change affects waits for review: an analysis clears the change, and makes no formula right again.

use std::collections::{BTreeSet, HashSet};

use tablekeep_domain::{Cause, Change, Connection, Result};
use tablekeep_store::{Db, Organization, Term, TermDoubt};

use super::Assessment;
use super::judge::Judge;
use super::questions::digest;

pub(crate) fn doubt_stands(doubt: &TermDoubt, term: &Term) -> bool {
    doubt.formula == Some(digest(&term.entry.formula))
}

/// Why its formula needs review.
pub(crate) fn doubts_of_term(db: &Db<'_, Organization>, term: &Term) -> Result<Vec<String>> {
    let doubts = db.doubts_of_term(term.id)?.into_iter().filter(|doubt| doubt_stands(doubt, term));
    Ok(doubts.map(|doubt| doubt.reason).collect::<BTreeSet<_>>().into_iter().collect())
}

/// Holds each formula to each change once, so that an edit or a confirmation answers it for good.
pub(crate) fn settle_terms(db: &Db<'_, Organization>, connection: &Connection) -> Result<()> {
    let (tables, stored) = (db.tables(connection.id)?, db.term_doubts(connection.id)?);
    let found = Assessment::new(db, connection, &tables)?.term_doubts()?;
    let key = |doubt: &TermDoubt| (doubt.term, doubt.table, doubt.card_version, doubt.cause.clone());
    let [known, present] = [&stored, &found].map(|doubts| doubts.iter().map(key).collect::<HashSet<_>>());
    let cards: HashSet<_> = tables.iter().map(|table| (table.id, table.card_version)).collect();
    let mut doubts = Vec::new();
    for doubt in &stored {
        // A change that went with no analysis was undone in the database.
        let is_on_card = !cards.contains(&(doubt.table, doubt.card_version));
        if present.contains(&key(doubt))
            || is_on_card && db.term(doubt.term)?.is_some_and(|term| doubt_stands(doubt, &term))
        {
            doubts.push(doubt.clone());
        }
    }
    doubts.extend(found.into_iter().filter(|doubt| !known.contains(&key(doubt))));
    if doubts == stored { Ok(()) } else { db.put_term_doubts(connection.id, &doubts) }
}

impl Assessment<'_> {
    fn term_doubts(&self) -> Result<Vec<TermDoubt>> {
        let is_included = |name| self.connection.settings.options.includes(name);
        let changed =
            self.tables.iter().filter(|table| !table.changes.is_empty() && is_included(&table.name));
        let (mut changed, mut doubts) = (changed.peekable(), Vec::new());
        let judge = changed.peek().map(|_| Judge::new(self, &[])).transpose()?;
        let Some(mut judge) = judge.flatten() else { return Ok(doubts) };
        for table in changed {
            let causes = table.causes();
            // A comment changes no number.
            let lasts = |cause: &&Cause| {
                cause.change().is_some_and(|own| !matches!(own, Change::CommentChanged { .. }))
            };
            for cause in causes.iter().filter(lasts) {
                for (name, reason) in judge.formulas_affected(&table.name, cause, &causes)? {
                    doubts.extend(self.db.term_spelled(&name)?.map(|term| TermDoubt {
                        term: term.id,
                        table: table.id,
                        card_version: table.card_version,
                        cause: digest(cause),
                        formula: Some(digest(&term.entry.formula)),
                        reason,
                    }));
                }
            }
        }
        Ok(doubts)
    }
}
