//! From something that happened to a table, to the terms and questions that it reaches. A formula is parsed only once it may be
//! among them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use tablekeep_domain::{Cause, Change, Connection, Result, TableName, VerifiedQuestion};
use tablekeep_store::{Db, Organization};

use super::dependence::{Dependence, Resolver, Writing};
use super::fault::{Effect, Fault, UNAVAILABLE};
use super::terms::Terms;
use super::{Assessment, DefinitionKind, Impact};

pub(super) struct Judge<'a> {
    db: &'a Db<'a, Organization>,
    connection: &'a Connection,
    terms: Terms,
    resolver: Resolver<'a>,
    /// By place in `terms`.
    dependences: HashMap<usize, Rc<Dependence>>,
}

/// Whether a term breaks, and why, as a sentence.
type Verdict = (bool, String);

impl<'a> Judge<'a> {
    /// `None` where there is no question, and no term can concern the connection.
    pub(super) fn new(
        assessment: &'a Assessment<'_>,
        questions: &[VerifiedQuestion],
    ) -> Result<Option<Self>> {
        let Assessment { db, connection, .. } = *assessment;
        let terms = Terms::read(db, &connection.name, questions)?;
        if terms.entries.is_empty() {
            return Ok(None);
        }
        let resolver = Resolver::new(db, connection, assessment.catalog())?;
        Ok(Some(Self { db, connection, terms, resolver, dependences: HashMap::new() }))
    }

    /// `beside` holds all that happened to the table at once.
    pub(super) fn impacts(
        &mut self,
        table: &TableName,
        cause: &Cause,
        beside: &[Cause],
    ) -> Result<Vec<Impact>> {
        let verdicts = self.verdicts(table, cause, beside)?;
        Ok(self.of_terms(verdicts))
    }

    /// The terms whose own formulas still run and may be wrong, each with the reason.
    pub(super) fn formulas_affected(
        &mut self,
        table: &TableName,
        cause: &Cause,
        beside: &[Cause],
    ) -> Result<Vec<(String, String)>> {
        let affected =
            self.verdicts(table, cause, beside)?.into_iter().filter_map(|(place, (breaks, reason))| {
                let entry = &self.terms.entries[place];
                (!breaks && entry.formula.is_some()).then(|| (entry.term.clone(), reason))
            });
        Ok(affected.collect())
    }

    /// Each by its place among the questions that the judge was given.
    pub(super) fn questions_reached(
        &mut self,
        table: &TableName,
        cause: &Cause,
        beside: &[Cause],
    ) -> Result<Vec<(usize, Verdict)>> {
        let (verdicts, first) = (self.verdicts(table, cause, beside)?, self.terms.first_question);
        let reached = self.with_users(verdicts).split_off(&first);
        Ok(reached.into_iter().map(|(place, verdict)| (place - first, verdict)).collect())
    }

    fn verdicts(
        &mut self,
        table: &TableName,
        cause: &Cause,
        beside: &[Cause],
    ) -> Result<BTreeMap<usize, Verdict>> {
        let is_of_codes = matches!(cause.change(), Some(Change::LabelChanged(_) | Change::ValuesRemoved(_)));
        let record = self.resolver.catalog.record(table).filter(|_| is_of_codes);
        let joins = record.map(|table| self.db.joins_to(table.id)).transpose()?.unwrap_or_default();
        let joins: Vec<_> = joins.into_iter().map(|(_, join)| join).collect();
        let mut verdicts = BTreeMap::new();
        for (table, fault) in Fault::all(table, cause, beside, &joins) {
            let mut candidates = self.direct_candidates(&table, &fault);
            candidates.extend(self.candidates_through_views(&table));
            self.judge(candidates, &table, &fault, &mut verdicts)?;
        }
        Ok(verdicts)
    }

    /// The terms that are still broken by a loss which the card has taken in, or whose table was cleaned up.
    pub(super) fn lasting_breaks(&mut self, table: &TableName, cause: &Cause) -> Result<Vec<Impact>> {
        let mut verdicts = BTreeMap::new();
        for (table, fault) in Fault::all(table, cause, &[], &[]) {
            self.judge(self.direct_candidates(&table, &fault), &table, &fault, &mut verdicts)?;
        }
        verdicts.retain(|_, (breaks, _)| *breaks);
        if let Some(change) = cause.change().filter(|_| !verdicts.is_empty())
            && self.is_undone(table, change)?
        {
            return Ok(Vec::new());
        }
        Ok(self.of_terms(verdicts))
    }

    pub(super) fn filtered_columns(&mut self, table: &TableName) -> Result<HashSet<String>> {
        let (mut candidates, mut columns) = (self.terms.near(table), HashSet::new());
        candidates.extend(self.candidates_through_views(table));
        for place in candidates {
            let term = self.dependence(place)?;
            let own = (term.writing == Writing::Sql).then_some(&term.own);
            let reads = own.into_iter().chain(term.under_views.iter().map(|(_, reads)| reads));
            for ((of, column), used) in reads.flat_map(|reads| &reads.columns) {
                if of == table && used.counts && used.named.is_some() {
                    columns.insert(column.clone());
                }
            }
        }
        Ok(columns)
    }

    fn is_undone(&mut self, table: &TableName, change: &Change) -> Result<bool> {
        let (since, columns) = (self.resolver.catalog.record(table), self.resolver.catalog.columns(table)?);
        let has_moved_again = since.iter().flat_map(|table| &table.changes).any(|later| {
            later.column() == change.column()
                && match (change, later) {
                    (Change::ValuesRemoved(lost), Change::ValuesAdded(back)) => {
                        lost.values.iter().any(|own| back.values.contains(own))
                    }
                    (_, later) => matches!(later, Change::TypeChanged { .. }),
                }
        });
        Ok(match change {
            Change::ColumnRemoved { column, .. } | Change::ColumnRenamed { from: column, .. } => {
                columns.has(column)
            }
            Change::TypeChanged { column, to, .. } => {
                has_moved_again || columns.on_card(column).is_none_or(|own| own.data_type != *to)
            }
            Change::ValuesRemoved(lost) => {
                let codes = columns.on_card(&lost.column).and_then(|own| own.values.codes.as_ref());
                let is_back = |code: &tablekeep_domain::Code| {
                    code.group == lost.group && lost.values.contains(&code.value)
                };
                has_moved_again || codes.is_none_or(|codes| codes.values.iter().any(is_back))
            }
            _ => true,
        })
    }

    fn direct_candidates(&self, table: &TableName, fault: &Fault) -> BTreeSet<usize> {
        let mut near = self.terms.near(table);
        near.retain(|&place| fault.column().is_none_or(|column| self.terms.may_use(place, column)));
        near
    }

    fn candidates_through_views(&self, table: &TableName) -> BTreeSet<usize> {
        self.resolver.views_over(table).into_iter().flat_map(|view| self.terms.near(view)).collect()
    }

    fn dependence(&mut self, place: usize) -> Result<Rc<Dependence>> {
        if !self.dependences.contains_key(&place) {
            self.dependences.insert(place, Rc::new(self.resolver.dependence(&self.terms.entries[place])?));
        }
        Ok(Rc::clone(&self.dependences[&place]))
    }

    fn judge(
        &mut self,
        candidates: BTreeSet<usize>,
        table: &TableName,
        fault: &Fault,
        verdicts: &mut BTreeMap<usize, Verdict>,
    ) -> Result<()> {
        for place in candidates {
            let term = self.dependence(place)?;
            if let Some(verdict) = self.verdict(&term, table, fault)? {
                verdicts.entry(place).or_insert(verdict);
            }
        }
        Ok(())
    }

    fn verdict(&mut self, term: &Dependence, table: &TableName, fault: &Fault) -> Result<Option<Verdict>> {
        let (catalog, dialect) =
            (&mut self.resolver.catalog, tablekeep_sources::dialect(self.connection.settings.address.engine));
        if let Some(Effect { breaks, how }) = fault.effect(table, &term.own, catalog, dialect)? {
            let has_no_table = term.links.iter().all(|link| link == table || !catalog.is_there(link));
            let is_sure = match term.writing {
                Writing::Sql => true,
                Writing::Prose => matches!(fault, Fault::TableLost) && has_no_table,
                Writing::NoFormula => false,
            };
            return Ok(Some((breaks && is_sure, format!("It {how}."))));
        }
        for (view, reads) in &term.under_views {
            let Some(Effect { how, .. }) = fault.effect(table, reads, catalog, dialect)? else { continue };
            // A view follows a rename and outlives a lost grant. If it does not, it or its column is gone too.
            let mut is_view_lost = !catalog.is_there(view);
            for (_, column) in term.own.columns.keys().filter(|(own, _)| own == view) {
                is_view_lost |= !catalog.has_column(view, column)?;
            }
            if is_view_lost || !fault.is_loss() {
                let breaks = fault.is_loss() && term.writing == Writing::Sql;
                return Ok(Some((breaks, format!("Through the view {}, it {how}.", view.table))));
            }
        }
        let has_lost_link = matches!(fault, Fault::TableLost) && term.links.contains(table);
        Ok(has_lost_link.then(|| (false, format!("It is linked to {}, {UNAVAILABLE}.", table.table))))
    }

    /// A term fares as the worst of those that it uses.
    fn with_users(&self, mut verdicts: BTreeMap<usize, Verdict>) -> BTreeMap<usize, Verdict> {
        let mut due: Vec<usize> = verdicts.keys().copied().collect();
        while let Some(used) = due.pop() {
            let breaks = verdicts[&used].0;
            for user in self.terms.users(used) {
                if verdicts.get(&user).is_none_or(|(known, _)| breaks && !known) {
                    let state = if breaks { "broken" } else { "affected" };
                    let reason =
                        format!("It uses the term \"{}\", which is {state}.", self.terms.entries[used].term);
                    verdicts.insert(user, (breaks, reason));
                    due.push(user);
                }
            }
        }
        verdicts
    }

    /// Broken ones come first.
    fn of_terms(&self, verdicts: BTreeMap<usize, Verdict>) -> Vec<Impact> {
        let impact = |(place, (broken, reason)): (usize, Verdict)| {
            let entry = &self.terms.entries[place];
            Impact {
                kind: DefinitionKind::Term,
                name: entry.term.clone(),
                owner: entry.owner.clone(),
                broken,
                reason,
            }
        };
        Impact::worst_of_each(self.with_users(verdicts).into_iter().map(impact))
    }
}
