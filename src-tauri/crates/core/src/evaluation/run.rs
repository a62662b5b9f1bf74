//! A run over a connection's questions. Its progress and its cancelling go through the store, so any process has both.

use std::pin::pin;
use std::time::Duration;

use futures::{StreamExt, stream};
use tablekeep_domain::{Connection, Error, ErrorCode, Result};
use tablekeep_model::{ModelSettings, Usage};
use tablekeep_store::{Judgement, Lock, PosedQuestion};
use tokio_util::sync::CancellationToken;

use super::judging::{Judge, Ruling, is_outage, not_judged};
use super::{EvaluationId, EvaluationRequest, EvaluationStatus};
use crate::impact::digest;
use crate::model::ConfiguredModel;
use crate::tools::Stamps;
use crate::{Owner, QuestionDraft, QuestionId, QuestionRow};

const RUNS_KEPT: u32 = 20;
const RUNS_WITH_DETAILS: u32 = 5;
const MOST_OUTAGES_IN_A_ROW: usize = 5;
const CANCEL_POLL: Duration = Duration::from_millis(100);
/// Asking whether a lock is held takes it for an instant.
const LOCK_PATIENCE: Duration = Duration::from_secs(1);

pub(super) fn digest_of(question: &QuestionDraft) -> String {
    digest(&format!("{}\0{}", question.question, question.sql))
}

/// An evaluation that is stored, and has yet to run.
pub struct Evaluating {
    id: EvaluationId,
    owner: Owner,
    connection: Connection,
    model: ConfiguredModel,
    questions: Vec<QuestionRow>,
    _lock: Lock,
}

pub(super) fn lock_name(connection: &Connection) -> String {
    format!("evaluation-{}", connection.id)
}

impl Owner {
    pub(super) fn questions_to_evaluate(&self, connection: &str) -> Result<Vec<QuestionRow>> {
        let mut questions = self.verified_questions(connection)?;
        questions.retain(|question| question.approved_at.is_some());
        if questions.is_empty() {
            return Err(Error::invalid(format!("The connection \"{connection}\" has no verified question."))
                .remedy("Add some with `tablekeep verified add`."));
        }
        Ok(questions)
    }

    pub(super) fn settings_to_evaluate(&self, request: &EvaluationRequest) -> Result<ModelSettings> {
        let mut settings = self.required_model_settings()?;
        settings.name = request.model.as_deref().unwrap_or(&settings.name).trim().to_owned();
        settings.validate().map(|()| settings)
    }

    pub async fn begin_evaluation(&self, request: &EvaluationRequest) -> Result<Evaluating> {
        let connection = self.connection(&request.connection)?;
        let questions = self.questions_to_evaluate(&connection.name)?;
        let model = ConfiguredModel::connect(self.settings_to_evaluate(request)?).await?;
        let lock = tokio::time::timeout(LOCK_PATIENCE, self.locks.take(&lock_name(&connection))).await;
        let _lock = lock.map_err(|_| {
            Error::new(ErrorCode::Conflict, format!("\"{}\" is being evaluated already.", connection.name))
                .remedy("Wait for that, or cancel it.")
        })??;
        let connections: Vec<_> =
            self.organization.read(|db| db.connections())?.iter().map(|own| own.id).collect();
        let id = self.personal.write(|db| {
            db.delete_evaluations_except_of(&connections)?;
            let posed =
                questions.iter().map(|own| PosedQuestion { id: own.id, digest: digest_of(&own.draft) });
            let id = db.insert_evaluation(connection.id, &model.settings.name, self.now(), posed)?;
            db.trim_evaluations(connection.id, RUNS_KEPT, RUNS_WITH_DETAILS).map(|()| id)
        })?;
        Ok(Evaluating { id, owner: self.clone(), connection, model, questions, _lock })
    }

    /// Returns once it is stored, and leaves it running behind the window.
    pub(super) async fn start_evaluation(&self, request: &EvaluationRequest) -> Result<EvaluationId> {
        let (evaluating, runtime) =
            (self.begin_evaluation(request).await?, tokio::runtime::Handle::current());
        let id = evaluating.id;
        tokio::task::spawn_blocking(move || {
            if let Err(error) = runtime.block_on(evaluating.run()) {
                tracing::warn!(code = ?error.code, "an evaluation could not be stored");
            }
        });
        Ok(id)
    }

    /// Whichever process runs it. False if none does.
    pub fn cancel_evaluation(&self, connection: &str) -> Result<bool> {
        let running = self.evaluations(connection)?.into_iter().find(|run| run.status.is_running());
        let Some(run) = running else { return Ok(false) };
        self.personal.write(|db| db.put_evaluation_status(run.id, EvaluationStatus::Cancelling, None))?;
        Ok(true)
    }
}

impl Evaluating {
    pub fn id(&self) -> EvaluationId {
        self.id
    }

    /// How it went is stored. An error is the workspace's own.
    pub async fn run(self) -> Result<()> {
        let (status, error) =
            self.judge_all().await.unwrap_or_else(|error| (EvaluationStatus::Stopped, Some(error)));
        self.owner.personal.write(|db| db.put_evaluation_status(self.id, status, error.as_ref()))
    }

    async fn judge_all(&self) -> Result<(EvaluationStatus, Option<Error>)> {
        let cancel = CancellationToken::new();
        let waiting = self.questions.iter().take_while(|_| !cancel.is_cancelled());
        let judged = stream::iter(waiting).map(|posed| self.judge(posed, &cancel));
        let mut judged = pin!(judged.buffer_unordered(self.model.settings.parallel as usize));
        let (mut ending, mut outages) = ((EvaluationStatus::Finished, None), 0);
        let mut poll = tokio::time::interval(CANCEL_POLL);
        loop {
            tokio::select! {
                next = judged.next() => match next.transpose()? {
                    None => return Ok(ending),
                    Some(Some(outage)) if !cancel.is_cancelled() => {
                        outages += 1;
                        if outages == MOST_OUTAGES_IN_A_ROW || outage.code == ErrorCode::ModelAccount {
                            ending = (EvaluationStatus::Stopped, Some(outage));
                            cancel.cancel();
                        }
                    }
                    Some(_) => outages = 0,
                },
                _ = poll.tick(), if !cancel.is_cancelled() => {
                    if self.owner.personal.read(|db| db.evaluation_status(self.id))? != Some(EvaluationStatus::Running) {
                        ending = (EvaluationStatus::Cancelled, None);
                        cancel.cancel();
                    }
                }
            }
        }
    }

    /// Stores the judgement, and returns the outage that it met, if any.
    async fn judge(&self, posed: &QuestionRow, cancel: &CancellationToken) -> Result<Option<Error>> {
        let mut judge = Judge {
            session: &self.owner,
            connection: &self.connection.name,
            model: &self.model,
            cancel,
            drew_on: Stamps::new(),
            tokens: Usage::default(),
        };
        let (ruling, error) = match Box::pin(judge.judge(posed)).await {
            Ok(ruling) => (ruling, None),
            Err(error) if error.code.is_of_workspace() => return Err(error),
            Err(error) if error.code == ErrorCode::Cancelled => {
                (not_judged(super::results::NO_TURN, None), None)
            }
            Err(error) => (not_judged(error.message.clone(), None), Some(error)),
        };
        self.store(posed.id, ruling, judge.drew_on, judge.tokens).map(|()| error.filter(is_outage))
    }

    fn store(
        &self,
        question: QuestionId,
        (verdict, details): Ruling,
        mut drew_on: Stamps,
        tokens: Usage,
    ) -> Result<()> {
        // An erasure that came after the rows were read could not know of them.
        let reach = self.owner.reach(&self.connection.name)?;
        let holds = drew_on.iter().all(|(id, stamp)| reach.table(*id).is_some_and(|now| stamp.holds(now)));
        let details = details.filter(|_| holds);
        if details.is_none() {
            drew_on.clear();
        }
        let tokens =
            [tokens.input, tokens.output].map(|count| i64::from(u32::try_from(count).unwrap_or(u32::MAX)));
        let judgement = Judgement { verdict, drew_on, details };
        self.owner.personal.write(|db| db.put_judgement(self.id, question, &judgement, tokens))
    }
}
