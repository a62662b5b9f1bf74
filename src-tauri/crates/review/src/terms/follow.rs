//! Whether SQL that was written by hand follows the terms in play.

use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};
use tablekeep_sql::ast::BinaryOperator::Divide;
use tablekeep_sql::{ExprId, Kind};
use ts_rs::TS;

use super::attempt::{Attempt, Comparison};
use super::fit::Fit;
use super::form::Aggregate;
use super::implied::{Holds, holds};
use super::meaning::Meaning;
use super::{Formula, Glossary, Term};
use crate::probe::{Row, Suspicion, count_if};
use crate::rules::{fan_out, integer_division};
use crate::wording::{figure, rows};
use crate::{Finding, FindingKind, Review, Severity};

/// Whether a query counts by a term's definition.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Followed {
    pub term: String,
    /// Unset when it cannot be told.
    pub followed: Option<bool>,
}

/// Whether a term is followed, and what there is to say of it.
type Verdict = (Option<bool>, Option<Finding>);

impl Review<'_> {
    /// For each formula that is in play, whether the query follows it. `findings` are the review's so far, and gain
    /// one for each difference.
    pub fn definitions<'f>(
        &'f self,
        formulas: &'f [Formula],
        glossary: &'f dyn Glossary,
        findings: &'f mut Vec<Finding>,
    ) -> BoxFuture<'f, Vec<Followed>> {
        Box::pin(self.compare_with(formulas, glossary, findings))
    }

    async fn compare_with(
        &self,
        formulas: &[Formula],
        glossary: &dyn Glossary,
        findings: &mut Vec<Finding>,
    ) -> Vec<Followed> {
        let resolved =
            formulas.iter().filter_map(|formula| Some((&formula.term, formula.resolve(glossary).ok()?)));
        let resolved: Vec<_> = resolved
            .filter(|(_, formula)| {
                self.is_small_enough() && formula.tables.iter().any(|table| self.query.tables.contains(table))
            })
            .collect();
        let comparisons: Vec<_> =
            resolved.iter().map(|(term, formula)| Comparison::new(term, self.over(formula), self)).collect();
        // Of gross and net revenue, a query may well compute only one.
        let proven = comparisons
            .iter()
            .filter(|comparison| comparison.formula.meaning() == Meaning::Measure)
            .flat_map(|comparison| &comparison.attempts);
        let proven: Vec<_> =
            proven.filter(|attempt| attempt.is_proof()).map(|attempt| attempt.figure).collect();
        let (mut verdicts, mut deviations) = (Vec::new(), Vec::new());
        for comparison in &comparisons {
            let approved = comparison.formula.approved();
            findings.retain(|finding| !finding.is_settled_by(&approved));
            let is_free = |attempt: &&Attempt| {
                attempt.is_proof()
                    || comparison.is_named
                    || comparison.formula.meaning() != Meaning::Measure
                    || !proven.contains(&attempt.figure) && !comparison.is_side_of_ratio(attempt.figure)
            };
            let best = comparison
                .attempts
                .iter()
                .filter(is_free)
                .min_by_key(|attempt| (!attempt.same_measure, attempt.holds, attempt.lacking.len()));
            let Some(best) = best else { continue };
            let decided = comparison.formula.rows_decided();
            findings.retain(|finding| !finding.is_settled_by(&decided));
            // The branches of a UNION fill one column, so one of them proves nothing of it.
            let is_branch = |attempt: &Attempt| {
                self.query
                    .scopes()
                    .any(|scope| self.query[scope].branches.iter().any(|(_, own)| *own == attempt.scope))
            };
            let mut others = comparison.attempts.iter().filter(is_free);
            let stray = others.find(|other| {
                other.same_measure && !other.is_proof() && other.scope != best.scope && is_branch(other)
            });
            let (followed, finding) = match stray {
                _ if !best.is_proof() => comparison.difference(best).await,
                Some(stray) => comparison.unclear(stray),
                None => comparison.on_true_rows(best, findings).await,
            };
            verdicts.push(Followed { term: comparison.term.name.clone(), followed });
            deviations.extend(finding);
        }
        for formula in formulas {
            let term = &formula.term;
            if self.is_small_enough() && self.may_measure(term) && formula.resolve(glossary).is_err() {
                let message = format!(
                    "Whether the result follows \"{}\" cannot be told: its formula does not fit the tables here.",
                    term.name
                );
                verdicts.push(Followed { term: term.name.clone(), followed: None });
                deviations.push(Finding::note(FindingKind::DefinitionUnclear, message));
            }
        }
        findings.splice(..0, deviations);
        verdicts
    }

    /// Whether the query totals a column of one of a term's tables.
    fn may_measure(&self, term: &Term) -> bool {
        let totals = self.query.exprs().filter(|value| self.adds_up(*value) || self.is_count(*value));
        totals.flat_map(|total| self.stored_in(total)).any(|(table, _)| term.tables.contains(table))
    }
}

fn differ(a: f64, b: f64) -> bool {
    (a - b).abs() > 1e-6 * a.abs().max(b.abs())
}

/// A figure, and whether it is null. That tells the total of no rows from one that is masked or is no number.
fn told(figure: &str) -> String {
    format!("{figure}, CASE WHEN ({figure}) IS NULL THEN 1 ELSE 0 END")
}

fn read_told(row: &Row, at: usize) -> Option<f64> {
    if row.number(at + 1) > 0.0 { Some(0.0) } else { row.text(at)?.parse().ok() }
}

impl Comparison<'_> {
    /// The dividend and the divisor, where the formula divides by a total.
    fn ratio(&self) -> Option<[ExprId; 2]> {
        let formula = &self.formula;
        let whole = &formula.query[formula.essence(formula.measure())];
        let (Kind::Operator(Divide), &[above, below]) = (&whole.kind, &whole.operands[..]) else {
            return None;
        };
        formula.has_aggregate(below).then_some([above, below])
    }

    /// Whether all the rows of one of the query's aggregates meet one of the formula's conditions.
    fn all_meet(&self, own: &Aggregate, condition: ExprId) -> bool {
        let met = [own.conditions.clone(), self.query.met_in(own.scope, &[])].concat();
        holds(&self.formula, condition, &[condition], self.query, &met) == Holds::Yes
    }

    /// A ratio's parts may be asked for one by one.
    fn is_side_of_ratio(&self, figure: ExprId) -> bool {
        let ours = self.query.form(figure, None);
        self.ratio().into_iter().flatten().any(|side| {
            let theirs = self.formula.form(side, self.counted_table());
            theirs.text == ours.text
                && theirs.aggregates.iter().zip(&ours.aggregates).all(|(other, own)| {
                    let conditions = [self.formula.term_filters(), other.conditions.clone()].concat();
                    conditions.into_iter().all(|condition| self.all_meet(own, condition))
                })
        })
    }

    /// Whether a condition that the formula puts on one aggregate narrows another too, as a share's does in WHERE.
    fn spreads_a_filter(&self, theirs: &[Aggregate], ours: &[Aggregate]) -> bool {
        theirs.iter().zip(ours).any(|(other, own)| {
            let tested = self.columns(&[self.formula.term_filters(), other.conditions.clone()].concat());
            let mut conditions = theirs.iter().flat_map(|any| &any.conditions);
            conditions.any(|&condition| {
                self.columns(&[condition]).is_disjoint(&tested) && self.all_meet(own, condition)
            })
        })
    }

    fn unclear(&self, attempt: &Attempt) -> Verdict {
        let (name, figure) = (&self.term.name, self.query.shown(attempt.figure));
        let remedy = match self.formula.meaning() {
            Meaning::Measure | Meaning::Condition => format!("TERM('{name}') is certain."),
            Meaning::RowValue | Meaning::WholeQuery => "Compare it with the formula.".to_owned(),
        };
        let message = format!("Whether {figure} follows \"{name}\" cannot be told. {remedy}");
        (None, Some(Finding::note(FindingKind::DefinitionUnclear, message)))
    }

    /// For a figure that is written as the formula is: whether it also takes each of the formula's rows once.
    async fn on_true_rows(&self, attempt: &Attempt, findings: &mut Vec<Finding>) -> Verdict {
        let (formula, query) = (&self.formula, self.query);
        if formula.meaning() != Meaning::Measure {
            return (Some(true), None);
        }
        let theirs = formula.form(formula.measure(), self.counted_table()).aggregates;
        let ours = query.form(attempt.figure, None).aggregates;
        let cuts = |review: &Review, figure: ExprId| {
            review.made_of(figure).into_iter().filter(|part| integer_division::cuts(review, *part)).count()
        };
        let calls: Vec<_> = ours.iter().map(|own| own.call).collect();
        if cuts(formula, formula.measure()) != cuts(query, attempt.figure)
            || self.spreads_a_filter(&theirs, &ours)
            || query.is_totalled_wrongly(&calls).await
        {
            return self.unclear(attempt);
        }
        for (other, own) in theirs.iter().zip(ours) {
            let lookup =
                formula.lookup(other.call, &[formula.term_filters(), other.conditions.clone()].concat());
            let repeat = match lookup {
                Some(lookup) => {
                    let Some(lookup) = query.same_lookup(own.scope, formula, &lookup) else {
                        return self.unclear(attempt);
                    };
                    let repeat = query.repeats_lookup(own.scope, own.call, &lookup).await;
                    query
                        .restate_lookup(
                            (own.scope, own.call),
                            &lookup,
                            &self.term.name,
                            repeat.clone(),
                            findings,
                        )
                        .await;
                    repeat
                }
                None => fan_out::check_call(query, query.query[own.call].scope, own.call, false).await,
            };
            // The review says why.
            if let Some(repeat) = repeat {
                return ((repeat.severity == Severity::Warning).then_some(false), None);
            }
            if query.takes_other_rows(own.call, own.scope) {
                return self.unclear(attempt);
            }
        }
        (Some(true), None)
    }

    /// For a figure that is not shown to be the formula's.
    async fn difference(&self, attempt: &Attempt) -> Verdict {
        let (formula, query, name) = (&self.formula, self.query, &self.term.name);
        if matches!(formula.meaning(), Meaning::RowValue | Meaning::WholeQuery)
            || attempt.same_measure && attempt.lacking.is_empty()
        {
            return self.unclear(attempt);
        }
        let lacking_columns = self.columns(&attempt.lacking);
        let is_breakdown = query.query[attempt.scope]
            .groups
            .iter()
            .any(|key| !query.stored_in(*key).is_disjoint(&lacking_columns));
        if is_breakdown && !self.is_named {
            return (None, None);
        }
        let fit = Fit { term: self.term, formula, query, scope: attempt.scope, alias: None };
        let as_written = |value: &ExprId| fit.part(*value).unwrap_or_else(|_| formula.shown(*value));
        let lacking = attempt.lacking.iter().map(as_written).collect::<Vec<_>>().join(" AND ");
        let mut differences = Vec::from_iter((!attempt.same_measure).then(|| {
            format!("measures {}, not {}", query.shown(attempt.figure), as_written(&formula.measure()))
        }));
        differences.extend((!lacking.is_empty()).then(|| format!("leaves out the filter {lacking}")));
        let start = format!("The query does not follow \"{name}\": it {}.", differences.join(", and "));
        let warning = |figures: String| {
            Finding::warning(
                FindingKind::DefinitionNotFollowed,
                format!("{start}{figures} Write TERM('{name}')."),
            )
        };
        match self.both_numbers(attempt, &fit).await {
            // None of its rows are the term's, so it asks for the others.
            Some((_, 0.0))
                if formula.meaning() == Meaning::Condition
                    && attempt.lacking.len() == formula.term_filters().len()
                    && !self.is_named =>
            {
                (None, None)
            }
            // The same share, as a percentage.
            Some((ours, theirs))
                if self.ratio().is_some()
                    && !(differ(ours, 100.0 * theirs) && differ(100.0 * ours, theirs)) =>
            {
                self.unclear(attempt)
            }
            Some((ours, theirs)) if differ(ours, theirs) => {
                let figures = match formula.meaning() {
                    Meaning::Condition => {
                        format!(" It takes {}, of which {} meet the definition.", rows(ours), figure(theirs))
                    }
                    _ => format!(
                        " In total it gives {}, and the definition gives {}.",
                        figure(ours),
                        figure(theirs)
                    ),
                };
                (Some(false), Some(warning(figures)))
            }
            Some(_) if attempt.holds == Holds::No => {
                let message = format!(
                    "{start} That changes nothing on these rows, but may on others. Write TERM('{name}')."
                );
                (Some(false), Some(Finding::note(FindingKind::DefinitionNotFollowed, message)))
            }
            None if attempt.holds == Holds::No => (Some(false), Some(warning(String::new()))),
            _ => self.unclear(attempt),
        }
    }

    /// The query's figure over all its rows, and the definition's.
    async fn both_numbers(&self, attempt: &Attempt, fit: &Fit<'_>) -> Option<(f64, f64)> {
        let (formula, query, scope) = (&self.formula, self.query, attempt.scope);
        let ask = |select: String, more: Vec<String>| {
            query.ask_in(Suspicion::Strong, scope, format!("SELECT {select} {}", query.rows_of(scope, &more)))
        };
        if formula.meaning() == Meaning::Condition {
            let own = query
                .form(attempt.figure, None)
                .aggregates
                .into_iter()
                .next()
                .filter(|own| own.conditions.iter().all(|own| query.query[*own].scope == scope));
            let row = ask(
                format!("count(*), {}", count_if(&fit.all_of(&attempt.lacking).ok()?)),
                query.all_sql(&own.map(|own| own.conditions).unwrap_or_default()),
            )
            .await
            .row()?;
            return Some((row.number(0), row.number(1)));
        }
        let ours = query.sql(Some(attempt.figure).filter(|figure| query.has_aggregate(*figure))?);
        if attempt.same_measure
            && attempt.lacking.iter().all(|filter| formula.term_filters().contains(filter))
        {
            let lacking = fit.all_of(&attempt.lacking).ok()?;
            return Some((
                read_told(&ask(told(&ours), Vec::new()).await.row()?, 0)?,
                read_told(&ask(told(&ours), vec![lacking]).await.row()?, 0)?,
            ));
        }
        let row = ask(format!("{}, {}", told(&ours), told(&fit.whole().ok()?)), Vec::new()).await.row()?;
        read_told(&row, 0).zip(read_told(&row, 2))
    }
}
