//! One question: the approved query, the model's turn, and whether their rows agree.

use serde_json::json;
use tablekeep_compare::{Expected, Match, Order, Table, drawn_from, rounded_places};
use tablekeep_domain::{Error, ErrorCode, Result};
use tablekeep_model::{ToolCall, Usage};
use tablekeep_sql::Statement;
use tokio_util::sync::CancellationToken;

use super::Grade;
use super::evidence::{Details, Evidence};
use crate::ask::Rehearsed;
use crate::model::ConfiguredModel;
use crate::tools::{Caller, Stamps, Trace};
use crate::{FindingKind, Outcome, QuestionRow, QuestionState, Rows, Session, SqlResult};

const BLANK: &str =
    "The approved query finds nothing, and so would many a wrong one. Choose a question that has an answer.";
const CUT: &str =
    "The approved result is too long to compare in full. Choose a question with a shorter answer.";
const MOVING: &str = "The approved query gave other rows a moment later. Choose a closed period.";
const ALIKE: &str = "The results have too many columns that are alike to tell which is which.";

/// A query that ran.
pub(super) struct Ran {
    pub(super) sql: String,
    statement: Statement,
    places: Vec<Vec<i32>>,
    /// As a model gets it.
    pub(super) seen: SqlResult,
    /// The real values of those rows, where they are masked.
    unmasked: Option<Rows>,
    /// Where a model gets only the first rows.
    longer: Option<SqlResult>,
}

impl Ran {
    pub(super) fn seen_unmasked(&self) -> &Rows {
        self.unmasked.as_ref().unwrap_or(&self.seen.rows)
    }

    pub(super) fn rows(&self) -> &Rows {
        self.longer.as_ref().map_or(self.seen_unmasked(), |longer| &longer.rows)
    }

    pub(super) fn table(&self) -> Table<'_> {
        Table {
            rows: self.rows(),
            numeric: &self.seen.numeric,
            places: &self.places,
            names: &self.seen.columns,
        }
    }

    pub(super) fn is_whole(&self) -> bool {
        !self.longer.as_ref().unwrap_or(&self.seen).truncated
    }

    fn has_cut_values(&self) -> bool {
        self.seen.findings.iter().any(|finding| finding.kind == FindingKind::ValuesCut)
    }

    fn is_same_query(&self, other: &Self) -> bool {
        self.statement.outline().is_ok_and(|own| other.statement.outline() == Ok(own))
    }
}

pub(super) struct Judge<'a> {
    pub(super) session: &'a Session,
    pub(super) connection: &'a str,
    pub(super) model: &'a ConfiguredModel,
    pub(super) cancel: &'a CancellationToken,
    pub(super) drew_on: Stamps,
    pub(super) tokens: Usage,
}

pub(super) type Ruling = (Grade, Option<Details>);

pub(super) fn not_judged(reason: impl Into<String>, evidence: Option<Evidence>) -> Ruling {
    (Grade::NotJudged, Some(Details { reason: reason.into(), evidence }))
}

/// Whether it is no fault of the question's or the model's, and likely to meet the next question too.
pub(super) fn is_outage(error: &Error) -> bool {
    use ErrorCode::{Authentication, Keyring, ModelAccount, ModelRequest, Tls, Unreachable};
    matches!(error.code, Unreachable | Authentication | Tls | Keyring | ModelAccount | ModelRequest)
}

fn of_approved(error: Error) -> Error {
    Error { message: format!("The approved query failed. {}", error.message), remedy: None, ..error }
}

impl Judge<'_> {
    /// An error means that it could not be judged.
    pub(super) async fn judge(&mut self, posed: &QuestionRow) -> Result<Ruling> {
        // Its own reason may quote values, and is with the question.
        match posed.state {
            QuestionState::Verified => {}
            QuestionState::NeedsReview => {
                return Ok(not_judged("The question needs review, so it was not asked.", None));
            }
            QuestionState::Broken => {
                return Ok(not_judged("The question is broken, so it was not asked.", None));
            }
        }
        // First, so that nothing is paid for an answer that could not be judged.
        let approved = self.run(&posed.draft.sql).await.map_err(of_approved)?;
        let Rehearsed { outcome, drew_on, mut unmasked } =
            self.session.rehearse(posed, self.model, self.cancel).await?;
        let Outcome { answer: text, error, queries, tokens, .. } = outcome;
        self.drew_on.extend(drew_on);
        self.tokens += tokens;
        if let Some(error) = error.as_ref().filter(|error| error.code != ErrorCode::ModelReply) {
            return Err(error.clone());
        }
        let results: Vec<_> = queries
            .iter()
            .enumerate()
            .filter_map(|(place, query)| Some((place, query.result.as_ref()?)))
            .collect();
        let rows: Vec<_> = results.iter().map(|(_, result)| &result.rows[..]).collect();
        let ruling = match drawn_from(&rows, &posed.draft.question, &text).filter(|_| error.is_none()) {
            Some(chosen) => {
                let (place, result) = results[chosen];
                let answer =
                    self.complete(&queries[place].sql, result.clone(), unmasked.remove(&place)).await?;
                let evidence = Evidence::new(&approved, Some(&answer.sql), &text);
                self.compare(approved, &answer, evidence).await?
            }
            None => {
                let last = queries.last();
                let reason = match (error, last.and_then(|query| query.error.as_ref())) {
                    (Some(error), _) => error.message,
                    (None, Some(error)) => format!("The model's query failed. {}", error.message),
                    (None, None) => "The model answered without running a query.".to_owned(),
                };
                let evidence = Evidence::new(&approved, last.map(|query| &*query.sql), &text);
                (Grade::Failed, Some(Details::of_no_result(reason, &approved, evidence)))
            }
        };
        match queries.into_iter().filter_map(|query| query.error).find(is_outage) {
            Some(outage) if ruling.0 == Grade::Failed => Err(outage),
            _ => Ok(ruling),
        }
    }

    async fn compare(&mut self, approved: Ran, answer: &Ran, evidence: Evidence) -> Result<Ruling> {
        if approved.is_same_query(answer) {
            return Ok((Grade::Passed, None));
        }
        if !approved.is_whole() || approved.has_cut_values() {
            return Ok(not_judged(CUT, Some(evidence)));
        }
        if approved.table().is_blank() && answer.table().is_blank() {
            return Ok(not_judged(BLANK, Some(evidence)));
        }
        let mut found = self.matches(&approved, answer).await?;
        if found == Match::Different {
            // The tables may have been written to while the model was at work.
            let again = self.run(&approved.sql).await.map_err(of_approved)?;
            // A limit that cuts a tie may keep another of the tied rows each time, with nothing written.
            if Expected::in_any_order(approved.table()).matches(again.table()) != Match::Same
                && self.matches(&again, &approved).await? != Match::Same
            {
                found = self.matches(&again, answer).await?;
                if found == Match::Different {
                    return Ok(not_judged(MOVING, Some(evidence)));
                }
            }
        }
        Ok(match found {
            Match::Same => (Grade::Passed, None),
            Match::Undecided => not_judged(ALIKE, Some(evidence)),
            Match::Different => (Grade::Failed, Some(Details::of_difference(&approved, answer, evidence))),
        })
    }

    async fn matches(&mut self, approved: &Ran, answer: &Ran) -> Result<Match> {
        if !answer.is_whole() {
            return Ok(Match::Different);
        }
        let (table, rows) = (approved.table(), approved.rows().len());
        let order = Order::of(&approved.statement, &approved.seen.columns, rows);
        let found = order.expected(table).matches(answer.table());
        let Some(wider) = order.wider.as_ref().filter(|_| found == Match::Different) else {
            return Ok(found);
        };
        let wider = match self.run(wider).await {
            Ok(wider) => wider,
            // It sorts by what cannot be selected, so the approved order stands as it came.
            Err(error)
                if matches!(error.code, ErrorCode::Query | ErrorCode::Refused | ErrorCode::NotFound) =>
            {
                return Ok(found);
            }
            Err(error) => return Err(of_approved(error)),
        };
        let with_ties = order.expected_with_ties(wider.table(), rows);
        Ok(with_ties.map_or(found, |expected| expected.matches(answer.table())))
    }

    /// By the model's own tool.
    async fn run(&mut self, sql: &str) -> Result<Ran> {
        let caller = Caller {
            session: self.session,
            connection: Some(self.connection),
            said: None,
            cancel: self.cancel,
        };
        let call = ToolCall { id: String::new(), name: "run_sql".into(), arguments: json!({ "sql": sql }) };
        let mut trace = Trace::default();
        let told = caller.run_uncounted(&call, &mut trace).await;
        for (table, stamp) in trace.drew_on {
            self.drew_on.entry(table).or_insert(stamp);
        }
        told?;
        let seen = trace.queries.pop().and_then(|query| query.result);
        let seen = seen.ok_or_else(|| Error::internal("a query left no result"))?;
        self.complete(sql, seen, trace.unmasked.pop().map(|(_, rows)| rows)).await
    }

    async fn complete(&self, sql: &str, seen: SqlResult, unmasked: Option<Rows>) -> Result<Ran> {
        let statement = Statement::parse(sql, self.session.reach(self.connection)?.dialect())?;
        let longer = match seen.truncated {
            true => {
                let whole = self.cancel.run_until_cancelled(self.session.sql_for_a_person(
                    self.connection,
                    sql,
                    None,
                ));
                Some(
                    whole
                        .await
                        .ok_or_else(|| Error::new(ErrorCode::Cancelled, "The query was cancelled."))??,
                )
            }
            false => None,
        };
        let places = rounded_places(&statement, seen.columns.len());
        Ok(Ran { sql: sql.to_owned(), places, statement, seen, unmasked, longer })
    }
}
