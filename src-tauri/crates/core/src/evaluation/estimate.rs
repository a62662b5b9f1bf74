//! What an evaluation would cost, before anything is sent.

use serde::Serialize;
use tablekeep_domain::Result;
use tablekeep_model::{Request, Usage, estimate_tokens};
use ts_rs::TS;

use super::EvaluationRequest;
use crate::tools::{HOW_TO_ANSWER, turn_tools};
use crate::{Owner, QuestionState};

/// What a search, two cards and a result add to a turn, in tokens. Each request repeats all that came before.
const USUAL_REPLIES: [u64; 3] = [900, 1_400, 300];
const USUAL_OUTPUT: u64 = 350;

#[derive(Clone, Debug, Serialize, TS)]
pub struct EvaluationEstimate {
    /// How many would be put to the model.
    pub questions: usize,
    /// How many more are broken or need review, and would not be judged.
    pub in_doubt: usize,
    pub model: String,
    pub tokens: Usage,
    /// Whether the tokens follow from an earlier run with this model.
    pub measured: bool,
}

impl Owner {
    /// From stored state alone.
    pub fn estimate_evaluation(&self, request: &EvaluationRequest) -> Result<EvaluationEstimate> {
        let all = self.questions_to_evaluate(&request.connection)?;
        let model = self.settings_to_evaluate(request)?.name;
        let questions = all.iter().filter(|question| question.state == QuestionState::Verified).count();
        let runs = self.evaluations(&request.connection)?;
        let earlier = runs.iter().find(|run| run.model == model && run.score.is_some() && run.asked > 0);
        let [input, output] = match earlier {
            Some(run) => {
                [run.input_tokens, run.output_tokens].map(|all| all.unsigned_abs() / u64::from(run.asked))
            }
            None => [usual_input(), USUAL_OUTPUT],
        };
        Ok(EvaluationEstimate {
            questions,
            in_doubt: all.len() - questions,
            model,
            tokens: Usage { input: input * questions as u64, output: output * questions as u64 },
            measured: earlier.is_some(),
        })
    }
}

fn usual_input() -> u64 {
    let tools = Request { tools: turn_tools(), ..Request::default() };
    let first = estimate_tokens(HOW_TO_ANSWER) + tools.estimated_tokens();
    let later = USUAL_REPLIES.iter().scan(first, |request, reply| {
        *request += reply;
        Some(*request)
    });
    first + later.sum::<u64>()
}
