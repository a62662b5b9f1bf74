//! The overview's lines for one connection.

use std::collections::{HashMap, HashSet};

use tablekeep_domain::{Cause, Connection, Result, TableName, TableRecord, TableState, listed};
use tablekeep_store::{Db, Organization};

use super::{Concern, ConcernKind, MOST_LISTED};
use crate::Owner;
use crate::impact::{Assessment, Impact, Judged, RankedChange, ranked, ranked_signals};
use crate::lookup::as_published;

impl Owner {
    pub(super) fn concerns_of(&self, connection: &Connection) -> Result<Vec<Concern>> {
        let (mut tables, judged, mut concerns) = self.organization.read(|db| {
            let tables = db.tables(connection.id)?;
            let assessment = Assessment::new(db, connection, &tables)?;
            let judged = assessment.standing(None)?;
            let questions = questions(db, connection, &assessment)?;
            Ok((tables, judged, questions))
        })?;
        tables.retain(|table| connection.settings.options.includes(&table.name));
        concerns.extend(self.term_concerns(connection, &tables, &judged)?);
        concerns.extend(self.changes_and_signals(connection, &tables, judged));
        concerns.extend(access(connection));
        if connection.published.is_none() {
            concerns.extend(chores(&tables));
            concerns.extend(self.renames(connection)?);
        } else if self
            .organization
            .read(|db| as_published(db, connection))?
            .is_some_and(|source| source.check_failed)
        {
            let detail = "Your administrator's latest check failed, so a change could have gone unseen.";
            concerns.push(Concern::named(ConcernKind::UnverifiedSource, &connection.name, detail));
        }
        Ok(concerns)
    }

    fn changes_and_signals(
        &self,
        connection: &Connection,
        tables: &[TableRecord],
        judged: Vec<Judged>,
    ) -> Vec<Concern> {
        let (mut signals, mut changes) = (Vec::new(), Vec::new());
        for one in judged.into_iter().filter(|one| !one.is_past) {
            match one.cause {
                Cause::Signal { .. } => signals.push(one),
                Cause::Change(_) => changes.push(one),
                _ => {}
            }
        }
        let named: HashSet<&TableName> = signals.iter().chain(&changes).map(|one| &one.table).collect();
        if named.is_empty() {
            return Vec::new();
        }
        let records: Vec<_> = tables.iter().filter(|table| named.contains(&table.name)).collect();
        let uses: HashMap<_, _> = records
            .iter()
            .map(|table| &table.name)
            .zip(self.recent_uses(&connection.name, &records))
            .collect();
        let line = |kind, change: RankedChange| {
            let RankedChange { tables, summary, impacts, .. } = &change;
            let used = tables.iter().filter_map(|table| uses.get(table)).sum();
            Concern {
                weight: (impacts.iter().any(|impact| impact.broken), !impacts.is_empty(), used),
                ..Concern::of_tables(
                    kind,
                    &tables.iter().collect::<Vec<_>>(),
                    format!("{summary}.{}", effects(impacts)),
                )
            }
        };
        let signals = ranked_signals(&signals).into_iter().map(|change| line(ConcernKind::Signal, change));
        signals.chain(ranked(&changes).into_iter().map(|change| line(ConcernKind::Changed, change))).collect()
    }

    fn renames(&self, connection: &Connection) -> Result<Vec<Concern>> {
        let mut offers = self.rename_offers(&connection.name)?;
        offers.retain(|offer| !offer.terms.is_empty());
        let lines = offers.chunk_by(|one, next| one.from == next.from).map(|offers| {
            let names: Vec<_> = offers.iter().map(|offer| offer.to.to_string()).collect();
            let terms: Vec<_> = offers[0].terms.iter().map(|term| format!("“{term}”")).collect();
            let [names, terms] = [names, terms].map(|list| listed(&list, MOST_LISTED));
            let detail = format!("It is gone, and looks like the new {names}. Linked to it: {terms}.");
            Concern::named(ConcernKind::PossibleRename, &offers[0].from.to_string(), detail)
        });
        Ok(lines.collect())
    }
}

fn questions(
    db: &Db<'_, Organization>,
    connection: &Connection,
    assessment: &Assessment<'_>,
) -> Result<Vec<Concern>> {
    let mut approved = db.questions(connection.id)?;
    approved.retain(|question| question.approval.is_some());
    let mut lines = Vec::new();
    for (question, doubt) in assessment.doubts(approved)? {
        let Some(doubt) = doubt else { continue };
        let kind = if doubt.broken {
            ConcernKind::BrokenQuestion
        } else if db.pin(question.id)?.is_some_and(|pin| pin.moved.is_some()) {
            ConcernKind::MovedPin
        } else {
            ConcernKind::DoubtedQuestion
        };
        let line = Concern::named(kind, &question.draft.question, doubt.reason);
        lines.push(Concern { id: Some(question.id), ..line });
    }
    Ok(lines)
}

/// A follower with no login has only cards, and nothing is wrong with that.
fn access(connection: &Connection) -> Option<Concern> {
    if let Some(published) = &connection.published
        && *published.confirmed.as_ref()? != published.address
    {
        let detail = "Your login is not sent to its new address until you confirm it.";
        return Some(Concern::named(ConcernKind::MovedSource, &connection.name, detail));
    }
    Some(Concern::failing(ConcernKind::Unverified, &connection.name, connection.unverified.as_ref()?))
}

/// What only an administrator can see to, in a line for each kind.
fn chores(tables: &[TableRecord]) -> Vec<Concern> {
    let line = |kind, reason: fn(&TableRecord) -> Option<&str>| {
        let found: Vec<_> = tables.iter().filter_map(|table| Some((&table.name, reason(table)?))).collect();
        let (names, mut reasons): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        reasons.dedup();
        let detail = if let [only] = reasons[..] { only } else { "Each has its reason in the list." };
        Concern::of_tables(kind, &names, detail.to_owned())
    };
    vec![
        line(ConcernKind::Failed, |table| table.failure.as_deref().filter(|_| table.available)),
        line(ConcernKind::Unread, |table| {
            table.watch.coverage.why_unread().filter(|_| table.available && table.has_card())
        }),
        line(ConcernKind::NotAnalyzed, |table| {
            (table.settled_state() == TableState::NotAnalyzed)
                .then_some("A model can use a table only once it has a card.")
        }),
        line(ConcernKind::Unavailable, |table| {
            (!table.available)
                .then_some("Dropped, or no longer readable. What is stored stays until a cleanup.")
        }),
    ]
}

/// As in " Breaks “wages”. Affects “net revenue”, “margin”."
fn effects(impacts: &[Impact]) -> String {
    let sentence = |(verb, broken): (&str, bool)| {
        let own = impacts.iter().filter(|impact| impact.broken == broken);
        let names: Vec<String> = own.map(|impact| format!("“{}”", impact.name)).collect();
        (!names.is_empty()).then(|| format!(" {verb} {}.", listed(&names, MOST_LISTED)))
    };
    [("Breaks", true), ("Affects", false)].into_iter().filter_map(sentence).collect()
}
