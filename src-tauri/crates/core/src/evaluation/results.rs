//! A stored run as it may be shown now, beside the earlier ones.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Serialize;
use tablekeep_domain::{Error, Result, counted};
use tablekeep_store::{Judgement, PosedQuestion};
use ts_rs::TS;

use super::evidence::Details;
use super::run::{digest_of, lock_name};
use super::{EvaluationId, EvaluationRun, EvaluationStatus, Evidence, Grade};
use crate::tools::Stamp;
use crate::{Owner, QuestionId};

const MODELS_COMPARED: usize = 4;

pub(super) const NO_TURN: &str = "The evaluation ended before this question was answered.";
const NO_DETAILS: &str = "The details are no longer kept.";
const WITHHELD: &str =
    "The details are withheld, because a table or column that they drew on cannot be used now.";

#[derive(Clone, Debug, Serialize, TS)]
pub struct Evaluation {
    #[serde(flatten)]
    pub run: EvaluationRun,
    /// The score in a sentence.
    pub summary: String,
    pub questions: Vec<EvaluatedQuestion>,
    /// With the last whole run of each model, its own first.
    pub comparisons: Vec<RunComparison>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct EvaluatedQuestion {
    pub id: QuestionId,
    pub question: String,
    pub verdict: Grade,
    /// Why it did not pass.
    pub reason: Option<String>,
    pub evidence: Option<Evidence>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct RunComparison {
    pub with: EvaluationRun,
    /// How many questions both runs judged, by the same approved query.
    pub in_common: usize,
    /// The questions that pass now and failed then.
    pub better: Vec<String>,
    pub worse: Vec<String>,
}

impl Evaluation {
    pub fn with_verdict(&self, verdict: Grade) -> impl Iterator<Item = &EvaluatedQuestion> {
        self.questions.iter().filter(move |question| question.verdict == verdict)
    }

    /// The questions that were not judged, by their reason.
    pub fn not_judged(&self) -> BTreeMap<&str, Vec<&str>> {
        let mut by_reason = BTreeMap::<_, Vec<_>>::new();
        for EvaluatedQuestion { question, reason, .. } in self.with_verdict(Grade::NotJudged) {
            by_reason.entry(reason.as_deref().unwrap_or_default()).or_default().push(question.as_str());
        }
        by_reason
    }

    /// Whether it would stay below the percentage even if all that were not judged had passed.
    pub fn falls_short_of(&self, percent: f64) -> bool {
        f64::from(self.run.total - self.run.failed) * 100.0 / f64::from(self.run.total) < percent
    }
}

impl RunComparison {
    pub fn in_words(&self) -> String {
        let (better, worse, common) =
            (self.better.len(), self.worse.len(), counted(self.in_common, "question"));
        format!("Of the {common} that both runs judged, {better} got better and {worse} got worse.")
    }
}

fn summary(run: &EvaluationRun) -> String {
    let Some(score) = run.score else { return "No question could be judged.".to_owned() };
    let judged = counted((run.passed + run.failed) as usize, "question");
    let others = format!(" {} more could not be judged.", run.not_judged);
    format!(
        "{} of {judged} answered correctly ({score}%).{}",
        run.passed,
        if run.not_judged > 0 { &others } else { "" }
    )
}

impl Owner {
    /// Newest first.
    pub fn evaluations(&self, connection: &str) -> Result<Vec<EvaluationRun>> {
        let connection = self.connection(connection)?;
        let read = || self.personal.read(|db| db.evaluations(connection.id));
        let runs = read()?;
        let running = runs.first().filter(|run| run.status.is_running());
        match running.filter(|_| !self.locks.is_held(&lock_name(&connection))) {
            Some(abandoned) => {
                self.personal
                    .write(|db| db.put_evaluation_status(abandoned.id, EvaluationStatus::Stopped, None))?;
                read()
            }
            None => Ok(runs),
        }
    }

    /// Without an id, the latest that has ended.
    pub fn evaluation(&self, connection: &str, id: Option<EvaluationId>) -> Result<Evaluation> {
        let is_wanted = |run: &EvaluationRun| id.map_or(!run.status.is_running(), |id| run.id == id);
        let mut runs = self.evaluations(connection)?.into_iter().skip_while(|run| !is_wanted(run));
        let run = runs.next().ok_or_else(|| match id {
            Some(id) => Error::not_found(format!("\"{connection}\" has no evaluation {id}."))
                .remedy("Only the latest ones are kept."),
            None => Error::not_found(format!("\"{connection}\" has not been evaluated yet.")),
        })?;
        let reach = self.reach(connection)?;
        let present = self.organization.read(|db| db.questions(reach.connection.id))?;
        let present: HashMap<_, _> =
            present.into_iter().map(|question| (question.id, question.draft)).collect();
        let worded = |(posed, judgement): (PosedQuestion, _)| {
            let question = match present.get(&posed.id) {
                Some(now) if digest_of(now) == posed.digest => now.question.clone(),
                Some(now) => format!("{} (edited since)", now.question),
                None => format!("Question {} (removed since)", posed.id),
            };
            (posed, question, judgement)
        };
        let stored: Vec<Stored> =
            self.personal.read(|db| db.evaluated(run.id))?.into_iter().map(worded).collect();

        let mut models = HashSet::new();
        let whole =
            runs.filter(|earlier| earlier.status == EvaluationStatus::Finished && earlier.score.is_some());
        let mut earlier: Vec<_> = whole.filter(|earlier| models.insert(earlier.model.clone())).collect();
        earlier.sort_by_key(|earlier| earlier.model != run.model);
        let compared = earlier.into_iter().take(MODELS_COMPARED).map(|with| self.compared(&stored, with));
        let mut comparisons = compared.collect::<Result<Vec<_>>>()?;
        comparisons.retain(|comparison| comparison.in_common > 0);

        let shown = |(PosedQuestion { id, .. }, question, judgement): Stored| {
            let verdict = judgement.as_ref().map_or(Grade::NotJudged, |judgement| judgement.verdict);
            let is_usable =
                |(id, stamp): (_, &Stamp)| reach.table(id).is_some_and(|now| !stamp.lost_a_column(now));
            let (reason, evidence) = match judgement {
                None => (Some(NO_TURN.to_owned()), None),
                Some(_) if verdict == Grade::Passed => (None, None),
                Some(Judgement { details: None, .. }) => (Some(NO_DETAILS.to_owned()), None),
                Some(Judgement { details: Some(Details { reason, evidence }), drew_on, .. }) => {
                    match drew_on.iter().map(|(id, stamp)| (*id, stamp)).all(is_usable) {
                        true => (Some(reason), evidence),
                        false => (Some(WITHHELD.to_owned()), None),
                    }
                }
            };
            EvaluatedQuestion { id, question, verdict, reason, evidence }
        };
        let questions = stored.into_iter().map(shown).collect();
        Ok(Evaluation { summary: summary(&run), run, questions, comparisons })
    }

    fn compared(&self, now: &[Stored], with: EvaluationRun) -> Result<RunComparison> {
        let then = self.personal.read(|db| db.passes(with.id))?;
        let mut comparison = RunComparison { with, in_common: 0, better: Vec::new(), worse: Vec::new() };
        for (posed, question, judgement) in now {
            match (then.get(&posed.digest), judgement.as_ref().map(|judgement| judgement.verdict)) {
                (None, _) | (_, None | Some(Grade::NotJudged)) => continue,
                (Some(false), Some(Grade::Passed)) => comparison.better.push(question.clone()),
                (Some(true), Some(Grade::Failed)) => comparison.worse.push(question.clone()),
                _ => {}
            }
            comparison.in_common += 1;
        }
        Ok(comparison)
    }
}

/// With the question's present wording.
type Stored = (PosedQuestion, String, Option<Judgement<Stamp, Details>>);
