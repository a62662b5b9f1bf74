//! How a model did on the verified questions, run by run.

use std::collections::BTreeMap;

use jiff::Timestamp;
use rusqlite::params;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tablekeep_domain::{ConnectionId, Error, QuestionId, Result, TableId};
use ts_rs::TS;

use crate::columns::{Columns, Json, Time, Word};
use crate::conversations::DREW_ON_ANY;
use crate::{Db, Personal};

pub type EvaluationId = i64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum EvaluationStatus {
    Running,
    Cancelling,
    /// Every question had its turn.
    Finished,
    Cancelled,
    /// By an outage, or with its process.
    Stopped,
}

impl EvaluationStatus {
    pub fn is_running(self) -> bool {
        matches!(self, Self::Running | Self::Cancelling)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Grade {
    Passed,
    Failed,
    NotJudged,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct EvaluationRun {
    pub id: EvaluationId,
    pub model: String,
    #[ts(type = "string")]
    pub started_at: Timestamp,
    pub status: EvaluationStatus,
    /// What stopped it.
    pub error: Option<Error>,
    pub total: u32,
    /// How many have had their turn.
    pub done: u32,
    pub passed: u32,
    pub failed: u32,
    pub not_judged: u32,
    /// The percentage of those judged that passed, rounded down to a tenth.
    pub score: Option<f64>,
    /// How many the model replied to.
    pub asked: u32,
    pub input_tokens: i64,
    pub output_tokens: i64,
}

pub struct PosedQuestion {
    pub id: QuestionId,
    pub digest: String,
}

pub struct Judgement<Stamp, Details> {
    pub verdict: Grade,
    pub drew_on: BTreeMap<TableId, Stamp>,
    pub details: Option<Details>,
}

const FORGET_DETAILS: &str = "UPDATE evaluated SET details = NULL, drew_on = '{}'";

impl Db<'_, Personal> {
    /// Newest first.
    pub fn evaluations(&self, connection: ConnectionId) -> Result<Vec<EvaluationRun>> {
        let sql = "
            SELECT id, model, started_at, status, error, count(*), count(verdict), sum(verdict IS 'passed'),
                   sum(verdict IS 'failed'), sum(input_tokens > 0), sum(input_tokens), sum(output_tokens)
            FROM evaluations JOIN evaluated ON evaluation_id = id WHERE connection_id = ? GROUP BY id ORDER BY id DESC";
        self.rows(sql, [connection], |row| {
            let (total, passed, failed): (u32, u32, u32) = (row.get(5)?, row.get(7)?, row.get(8)?);
            Ok(EvaluationRun {
                id: row.get(0)?,
                model: row.get(1)?,
                started_at: row.time(2)?,
                status: row.word(3)?,
                error: row.json_or_default(4)?,
                total,
                done: row.get(6)?,
                passed,
                failed,
                not_judged: total - passed - failed,
                score: (passed * 1_000).checked_div(passed + failed).map(|tenths| f64::from(tenths) / 10.0),
                asked: row.get(9)?,
                input_tokens: row.get(10)?,
                output_tokens: row.get(11)?,
            })
        })
    }

    /// In the order that they were posed, each with its judgement once it has one.
    #[allow(clippy::type_complexity)]
    pub fn evaluated<Stamp: DeserializeOwned, Details: DeserializeOwned>(
        &self,
        evaluation: EvaluationId,
    ) -> Result<Vec<(PosedQuestion, Option<Judgement<Stamp, Details>>)>> {
        let sql = "SELECT question_id, digest, verdict IS NOT NULL, verdict, drew_on, details
                   FROM evaluated WHERE evaluation_id = ? ORDER BY rowid";
        self.rows(sql, [evaluation], |row| {
            let judgement = match row.get(2)? {
                true => Some(Judgement {
                    verdict: row.word(3)?,
                    drew_on: row.json(4)?,
                    details: row.json_or_default(5)?,
                }),
                false => None,
            };
            Ok((PosedQuestion { id: row.get(0)?, digest: row.get(1)? }, judgement))
        })
    }

    /// Whether each question that was judged passed, by its digest.
    pub fn passes(&self, evaluation: EvaluationId) -> Result<BTreeMap<String, bool>> {
        let sql = "SELECT digest, verdict = 'passed' FROM evaluated WHERE evaluation_id = ? AND verdict <> 'not_judged'";
        Ok(self.rows(sql, [evaluation], |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect())
    }

    /// The caller has the connection's lock, so any other run of it has lost its process.
    pub fn insert_evaluation(
        &self,
        connection: ConnectionId,
        model: &str,
        at: Timestamp,
        questions: impl IntoIterator<Item = PosedQuestion>,
    ) -> Result<EvaluationId> {
        self.execute(
            "UPDATE evaluations SET status = 'stopped' WHERE connection_id = ? AND status IN ('running', 'cancelling')",
            [connection],
        )?;
        let sql =
            "INSERT INTO evaluations (connection_id, model, started_at, status) VALUES (?, ?, ?, 'running')";
        let evaluation = self.insert(sql, params![connection, model, Time(at)])?;
        for PosedQuestion { id, digest } in questions {
            self.execute(
                "INSERT INTO evaluated (evaluation_id, question_id, digest) VALUES (?, ?, ?)",
                params![evaluation, id, digest],
            )?;
        }
        Ok(evaluation)
    }

    pub fn put_judgement(
        &self,
        evaluation: EvaluationId,
        question: QuestionId,
        Judgement { verdict, drew_on, details }: &Judgement<impl Serialize, impl Serialize>,
        [input, output]: [i64; 2],
    ) -> Result<()> {
        self.execute(
            "UPDATE evaluated SET verdict = ?, drew_on = ?, details = ?, input_tokens = ?, output_tokens = ?
             WHERE evaluation_id = ? AND question_id = ? AND verdict IS NULL",
            params![
                Word(verdict),
                Json(drew_on),
                details.as_ref().map(Json),
                input,
                output,
                evaluation,
                question
            ],
        )
        .map(drop)
    }

    pub fn evaluation_status(&self, id: EvaluationId) -> Result<Option<EvaluationStatus>> {
        self.row("SELECT status FROM evaluations WHERE id = ?", [id], |row| row.word(0))
    }

    /// One that has ended stays as it is.
    pub fn put_evaluation_status(
        &self,
        id: EvaluationId,
        status: EvaluationStatus,
        error: Option<&Error>,
    ) -> Result<()> {
        let sql = "UPDATE evaluations SET status = ?, error = ? WHERE id = ? AND status IN ('running', 'cancelling')";
        self.execute(sql, params![Word(status), error.map(Json), id]).map(drop)
    }

    /// Keeps a connection's newest `runs`, and the details of its newest `detailed`.
    pub fn trim_evaluations(&self, connection: ConnectionId, runs: u32, detailed: u32) -> Result<()> {
        let older = "(SELECT id FROM evaluations WHERE connection_id = ? ORDER BY id DESC LIMIT -1 OFFSET ?)";
        self.execute(&format!("DELETE FROM evaluations WHERE id IN {older}"), params![connection, runs])?;
        let sql = format!("{FORGET_DETAILS} WHERE details IS NOT NULL AND evaluation_id IN {older}");
        self.execute(&sql, params![connection, detailed]).map(drop)
    }

    pub fn delete_evaluations_except_of(&self, connections: &[ConnectionId]) -> Result<()> {
        let sql = "DELETE FROM evaluations WHERE connection_id NOT IN (SELECT value FROM json_each(?))";
        self.execute(sql, [Json(connections)]).map(drop)
    }

    pub(crate) fn any_evaluation_drew_on(&self, tables: &[TableId]) -> Result<bool> {
        let sql = format!("SELECT 1 FROM evaluated WHERE {DREW_ON_ANY}");
        Ok(self.row(&sql, [Json(tables)], |_| Ok(()))?.is_some())
    }

    /// Their verdicts stay.
    pub(crate) fn erase_evaluations_drawing_on(&self, tables: &[TableId]) -> Result<()> {
        self.execute(&format!("{FORGET_DETAILS} WHERE {DREW_ON_ANY}"), [Json(tables)]).map(drop)
    }
}
