//! The overview's lines about terms. Each term has one, for the worst that is known of it.

use std::collections::HashSet;

use tablekeep_domain::{Connection, Result, TableName, TableRecord, listed};
use tablekeep_glossary::Link;

use super::{Concern, ConcernKind, MOST_LISTED};
use crate::Owner;
use crate::glossary::{TermRow, WITHHELD_UNAVAILABLE};
use crate::impact::{DefinitionKind, Impact, Judged, impacts_of};
use crate::reach::WITHHELD;

const LACKS_TABLE: &str = "A table that it is linked to was dropped, or can no longer be read.";

fn line(kind: ConcernKind, id: Option<i64>, term: &str, reason: String, owner: Option<&str>) -> Concern {
    let owner = owner.map(|owner| format!(" Its owner is {owner}.")).unwrap_or_default();
    Concern { id, ..Concern::named(kind, term, reason + &owner) }
}

impl Owner {
    pub(super) fn term_concerns(
        &self,
        connection: &Connection,
        tables: &[TableRecord],
        judged: &[Judged],
    ) -> Result<Vec<Concern>> {
        let mut lines = Vec::new();
        self.organization.read(|db| {
            for Impact { kind, name, owner, reason, broken } in impacts_of(judged) {
                if broken && kind == DefinitionKind::Term {
                    let id = db.term_spelled(&name)?.map(|term| term.id);
                    lines.push(line(ConcernKind::BrokenTerm, id, &name, reason, owner.as_deref()));
                }
            }
            Ok(())
        })?;
        let rows = self.terms_of_connection(connection)?;
        lines.extend(rows.iter().filter_map(|row| marked(row, &connection.name)));
        let mut seen = HashSet::new();
        lines.retain(|line| seen.insert(line.id));
        lines.extend(unchecked(&rows, &connection.name, tables));
        Ok(lines)
    }

    /// A follower's copy has lost the table, and with it the name of its connection.
    pub(super) fn terms_without_tables(&self) -> Result<Vec<Concern>> {
        let mut terms = self.organization.read(|db| db.terms_linked_to_connection(WITHHELD))?;
        terms.retain(|term| term.entry.links.iter().any(|Link { table, .. }| table == WITHHELD_UNAVAILABLE));
        let lines = terms.iter().map(|term| {
            let (name, owner) = (&term.entry.term, term.entry.owner.as_deref());
            line(ConcernKind::UnfitTerm, Some(term.id), name, LACKS_TABLE.into(), owner)
        });
        Ok(lines.collect())
    }
}

fn marked(row: &TermRow, connection: &str) -> Option<Concern> {
    // What a follower's role leaves out is no fault, and the rest of such a formula cannot be judged.
    let is_whole = row.links.iter().all(|link| link.connection != WITHHELD);
    let gone = row.missed_links().filter(|link| link.connection == connection);
    let gone: Vec<_> = gone.map(|link| link.name.to_string()).collect();
    let (kind, reason) = if is_whole && !row.problems.is_empty() {
        (ConcernKind::UnfitTerm, row.problems.join(" "))
    } else if !gone.is_empty() {
        (
            ConcernKind::UnfitTerm,
            format!("It is linked to what is unavailable: {}.", listed(&gone, MOST_LISTED)),
        )
    } else if !row.doubts.is_empty() {
        (ConcernKind::DoubtedTerm, row.doubts.join(" "))
    } else {
        return None;
    };
    Some(line(kind, Some(row.id), &row.term, reason, row.owner.as_deref()))
}

/// No check looks at a table with no card, so nothing can be said of the formulas that read it.
fn unchecked(rows: &[TermRow], connection: &str, tables: &[TableRecord]) -> Option<Concern> {
    let links = rows.iter().filter(|row| row.formula.is_some()).flat_map(|row| &row.links);
    let linked: HashSet<&TableName> =
        links.filter(|link| link.connection == connection && link.active).map(|link| &link.name).collect();
    let blind = tables.iter().filter(|table| !table.has_card() && linked.contains(&table.name));
    let names: Vec<_> = blind.map(|table| &table.name).collect();
    let detail = "A formula reads it, and is neither checked nor usable until the table has a card.";
    (!names.is_empty()).then(|| Concern::of_tables(ConcernKind::UncheckedFormula, &names, detail.into()))
}
