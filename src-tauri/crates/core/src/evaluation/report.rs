//! An evaluation as one file, for a reader who does not read SQL.

use std::path::PathBuf;

use jiff::tz::TimeZone;
use serde::Deserialize;
use tablekeep_domain::{ConnectionId, Result};
use tablekeep_store::{Db, Organization};
use ts_rs::TS;

use super::{
    EvaluatedQuestion, Evaluation, EvaluationId, EvaluationRun, EvaluationStatus, Grade, RunComparison,
};
use crate::privacy::is_private;
use crate::report::{Block, Destination, Document, Opening};
use crate::{Owner, Replace};

const OPENING: Opening =
    Opening { title_start: "Accuracy of answers from", lead_end: " against the approved answers." };

const METHOD: &str = "Each question has a query that an administrator approved. The model was asked the question \
    without being shown that query. Its answer is correct when its result has the same rows and figures as the \
    approved one, apart from layout and rounding. The wording of the answer is not judged, and the score says \
    nothing of other questions. Personal values in results are masked.";

const PRIVATE: &str = "It may quote a personal value, so its details are left out here.";
const PINNED: &str = " Its figures are pinned, so they are left out here.";

#[derive(Clone, Debug, Deserialize, TS)]
pub struct EvaluationReportRequest {
    pub connection: String,
    /// Unset means the latest.
    pub run: Option<EvaluationId>,
    /// Its ending chooses the format.
    pub to: PathBuf,
    pub replace: Replace,
}

impl EvaluationReportRequest {
    /// To learn of a wrong name before paying for a run.
    pub fn check(&self) -> Result<()> {
        Destination::new(&self.to, self.replace, &OPENING).map(drop)
    }
}

impl Owner {
    pub fn write_evaluation_report(&self, request: &EvaluationReportRequest) -> Result<()> {
        let destination = Destination::new(&request.to, request.replace, &OPENING)?;
        let mut evaluation = self.evaluation(&request.connection, request.run)?;
        let connection = self.connection(&request.connection)?.id;
        self.organization.read(|db| screen(db, connection, &mut evaluation))?;
        destination.write(&document(&request.connection, &evaluation))
    }
}

/// A file cannot be erased, so it gets no personal value and no pinned figure.
fn screen(db: &Db<'_, Organization>, connection: ConnectionId, evaluation: &mut Evaluation) -> Result<()> {
    for one in &mut evaluation.questions {
        let stored = db.question(connection, one.id)?;
        let is_private = stored.as_ref().map_or(Ok(true), |stored| is_private(db, connection, stored))?;
        // The evidence is of the query as it was, which may have quoted anything.
        let stored = stored.filter(|stored| stored.draft.question == one.question);
        if is_private {
            let name = format!("Question {}", one.id);
            let compared =
                evaluation.comparisons.iter_mut().flat_map(|own| own.better.iter_mut().chain(&mut own.worse));
            compared
                .filter(|wording| **wording == one.question)
                .for_each(|wording| wording.clone_from(&name));
            (one.question, one.reason) = (name, one.reason.take().map(|_| PRIVATE.to_owned()));
        }
        one.evidence.take_if(|_| is_private || stored.is_none());
        if let Some(evidence) = one.evidence.as_mut().filter(|_| stored.is_some_and(|own| own.draft.pinned)) {
            (evidence.answer, evidence.missing, evidence.unexpected) = Default::default();
            one.reason.iter_mut().for_each(|reason| *reason += PINNED);
        }
    }
    Ok(())
}

fn when(run: &EvaluationRun) -> String {
    run.started_at.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M %Z").to_string()
}

fn document(connection: &str, evaluation: &Evaluation) -> Document {
    let Evaluation { run, summary, comparisons, .. } = evaluation;
    let mut blocks = vec![Block::Headline(summary.clone())];
    if run.status != EvaluationStatus::Finished {
        let cause = run.error.as_ref().map_or("", |error| &error.message);
        blocks.push(Block::Labelled("Incomplete", format!("The evaluation did not run to its end. {cause}")));
    }
    blocks.push(Block::Text(METHOD.to_owned()));
    blocks.extend(comparisons.iter().map(comparison));
    blocks.extend(evaluation.with_verdict(Grade::Failed).map(miss));
    let list = |title: &str, header: &[&str], rows: Vec<Vec<String>>| {
        let (beside, header) = (vec![rows.len().to_string()], header.iter().map(|name| (*name).to_owned()));
        (!rows.is_empty()).then(|| {
            Block::Section(title.to_owned(), beside, vec![Block::Table(None, header.collect(), rows)])
        })
    };
    let row =
        |one: &EvaluatedQuestion| [one.question.clone()].into_iter().chain(one.reason.clone()).collect();
    let rows = |verdict| evaluation.with_verdict(verdict).map(row).collect();
    blocks.extend(list("Not judged", &["Question", "Why"], rows(Grade::NotJudged)));
    blocks.extend(list("Answered correctly", &["Question"], rows(Grade::Passed)));
    Document {
        title: format!("{} {connection}", OPENING.title_start),
        lead: format!("The model {} was tested on {}{}", run.model, when(run), OPENING.lead_end),
        blocks,
    }
}

fn comparison(comparison: &RunComparison) -> Block {
    let RunComparison { with, better, worse, .. } = comparison;
    let mut blocks = vec![Block::Text(comparison.in_words())];
    blocks.extend(worse.iter().map(|question| Block::Labelled("Now wrong", question.clone())));
    blocks.extend(better.iter().map(|question| Block::Labelled("Now correct", question.clone())));
    let beside = [when(with)].into_iter().chain(with.score.map(|score| format!("scored {score}%")));
    Block::Section(format!("Compared with the last run of {}", with.model), beside.collect(), blocks)
}

fn miss(EvaluatedQuestion { question, reason, evidence, .. }: &EvaluatedQuestion) -> Block {
    let mut blocks: Vec<_> = reason.iter().cloned().map(Block::Text).collect();
    if let Some(evidence) = evidence {
        blocks.extend(
            (!evidence.answer.is_empty()).then(|| Block::Labelled("The model said", evidence.answer.clone())),
        );
        blocks.extend(
            evidence
                .sides()
                .map(|(heading, side)| Block::Table(Some(heading), side.columns.clone(), side.as_text())),
        );
        let mut queries = vec![Block::Code("Approved query", evidence.approved_sql.clone())];
        queries.extend(evidence.model_sql.clone().map(|sql| Block::Code("The model's query", sql)));
        blocks.push(Block::Folded("The queries", queries));
    }
    Block::Section(format!("Wrong: {question}"), Vec::new(), blocks)
}
