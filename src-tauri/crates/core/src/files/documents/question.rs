//! A verified question's file.

use serde::{Deserialize, Serialize};
use tablekeep_domain::{Approval, Error, QuestionDraft, Result};

use super::OnLine;
use super::fields::{Text, checked, is_default, name};
use crate::decisions::Decision;
use crate::files::yaml::{Mistake, line, placeless};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct QuestionFile {
    connection: Text,
    question: Text,
    sql: Text,
    #[serde(default, skip_serializing_if = "is_default")]
    pinned: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    approved_by: Option<Text>,
    #[serde(default, skip_serializing_if = "is_default")]
    approved_at: Option<Text>,
}

impl QuestionFile {
    pub(super) fn of(
        connection: &str,
        QuestionDraft { question, sql, pinned }: QuestionDraft,
        approval: Option<Approval>,
    ) -> Self {
        let (approved_by, approved_at) =
            approval.map(|Approval { by, at }| (placeless(by), placeless(at.to_string()))).unzip();
        let connection = placeless(connection.to_owned());
        Self {
            connection,
            question: placeless(question),
            sql: placeless(sql),
            pinned,
            approved_by,
            approved_at,
        }
    }

    /// It is on the line of its SQL, which is what is most often wrong.
    pub(super) fn decision(self) -> Result<OnLine, Mistake> {
        let Self { connection, question, sql, pinned, approved_by, approved_at } = self;
        let draft = checked(&question, |question| {
            QuestionDraft { question: question.clone(), sql: sql.value.clone(), pinned }.tidied()
        })?;
        let time = |text: &String| {
            text.parse::<jiff::Timestamp>().map_err(|_| {
                Error::invalid("This is not a time.").remedy("Write it as in 2026-02-03T09:30:00Z.")
            })
        };
        let approval = match (approved_by, approved_at) {
            (Some(by), Some(at)) => Some(Approval { by: by.value, at: checked(&at, time)? }),
            (None, None) => None,
            (Some(half), None) | (None, Some(half)) => {
                let error = Error::invalid("\"approved_by\" and \"approved_at\" go together.")
                    .remedy("Give both, or neither.");
                return Err(Mistake(line(&half), error));
            }
        };
        Ok((line(&sql), Decision::Question { connection: name("connection", &connection)?, draft, approval }))
    }
}
