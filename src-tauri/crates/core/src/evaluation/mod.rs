//! Putting the verified questions to a model, and comparing its rows with the approved ones.

mod estimate;
mod evidence;
mod judging;
mod report;
mod results;
mod run;

use serde::Deserialize;
pub use tablekeep_store::{EvaluationId, EvaluationRun, EvaluationStatus, Grade};
use ts_rs::TS;

pub use self::estimate::EvaluationEstimate;
pub use self::evidence::{DifferingRows, Evidence};
pub use self::report::EvaluationReportRequest;
pub use self::results::{EvaluatedQuestion, Evaluation, RunComparison};
pub use self::run::Evaluating;

operations! { session;
    estimate_evaluation(request: EvaluationRequest) -> EvaluationEstimate = session.estimate_evaluation(&request);
    start_evaluation(request: EvaluationRequest) -> EvaluationId = session.start_evaluation(&request).await;
    cancel_evaluation(connection: String) -> bool = session.cancel_evaluation(&connection);
    evaluations(connection: String) -> Vec<EvaluationRun> = session.evaluations(&connection);
    evaluation(connection: String, run: Option<EvaluationId>) -> Evaluation = session.evaluation(&connection, run);
    write_evaluation_report(request: EvaluationReportRequest) -> () = session.write_evaluation_report(&request);
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct EvaluationRequest {
    pub connection: String,
    /// Another model of the configured server, for this run only.
    pub model: Option<String>,
}
