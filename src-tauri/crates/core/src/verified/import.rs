//! Questions from a file. Each is run as if it were added alone, and all that pass are written at once.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tablekeep_domain::{Error, ErrorCode, QuestionDraft, Result, VerifiedQuestion};
use tablekeep_glossary::{QuestionRecord, read_questions};
use tablekeep_store::question_key;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use super::CheckedQuestion;
use crate::Administrator;

#[derive(Clone, Debug, Deserialize, TS)]
pub struct QuestionImport {
    pub connection: String,
    pub path: PathBuf,
    /// A label such as `cp949`.
    pub encoding: Option<String>,
    /// A question that is there with other SQL takes the file's.
    pub update: bool,
    pub dry_run: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum QuestionOutcome {
    Added,
    Updated,
    Unchanged,
    /// The file has questions for this connection, and says that this one is for another.
    Elsewhere,
    Problem,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ReadQuestion {
    pub number: usize,
    pub question: String,
    pub outcome: QuestionOutcome,
    pub problem: Option<Error>,
    pub warnings: Vec<String>,
}

/// With the question that it replaces.
type Passed = (Option<VerifiedQuestion>, CheckedQuestion);

impl Administrator {
    pub async fn import_questions(
        &self,
        request: &QuestionImport,
        cancel: &CancellationToken,
    ) -> Result<Vec<ReadQuestion>> {
        let connection = self.connection(&request.connection)?;
        let records = read_questions(&request.path, request.encoding.as_deref())?;
        let is_own = |name: &String| {
            [&connection.name, &connection.settings.address.database]
                .iter()
                .any(|own| own.eq_ignore_ascii_case(name))
        };
        let names_own = records.iter().any(|record| record.connection.as_ref().is_some_and(is_own));
        let (mut rows, mut passed, mut earlier) = (Vec::new(), Vec::new(), HashMap::new());
        for record in records {
            let question = record.draft.as_ref().map(|draft| draft.question.clone()).unwrap_or_default();
            let (outcome, problem, warnings) = (QuestionOutcome::Unchanged, None, Vec::new());
            let mut row = ReadQuestion { number: record.number, question, outcome, problem, warnings };
            if names_own && record.connection.as_ref().is_some_and(|name| !is_own(name)) {
                rows.push(ReadQuestion { outcome: QuestionOutcome::Elsewhere, ..row });
                continue;
            }
            match self.check_record(request, record, &mut earlier, cancel).await {
                Ok(None) => {}
                Ok(Some((old, mut checked))) => {
                    row.outcome =
                        if old.is_some() { QuestionOutcome::Updated } else { QuestionOutcome::Added };
                    row.warnings = std::mem::take(&mut checked.result.warnings);
                    checked.result.rows = Vec::new();
                    passed.push((old, checked));
                }
                Err(error) if stops_all(error.code) => return Err(error),
                Err(error) => (row.outcome, row.problem) = (QuestionOutcome::Problem, Some(error)),
            }
            rows.push(row);
        }
        self.refuse_if_stopped()?;
        if !request.dry_run {
            let via = format!("import of {}", request.path.file_name().unwrap_or_default().to_string_lossy());
            self.organization.write(|db| {
                let put =
                    |(old, new): &Passed| self.put_question(db, old.as_ref(), new, Some(&via)).map(drop);
                passed.iter().try_for_each(put)
            })?;
        }
        Ok(rows)
    }

    /// `None` if there is nothing to write. `earlier` holds the rows before it, by their questions' keys.
    async fn check_record(
        &self,
        request: &QuestionImport,
        record: QuestionRecord,
        earlier: &mut HashMap<String, (usize, String)>,
        cancel: &CancellationToken,
    ) -> Result<Option<Passed>> {
        let draft = record.draft?;
        let (first, sql) = earlier
            .entry(question_key(&draft.question))
            .or_insert_with(|| (record.number, draft.sql.clone()));
        if *first != record.number {
            let clash = Error::new(
                ErrorCode::Conflict,
                format!("Row {first} has the same question, with other SQL."),
            );
            return if *sql == draft.sql { Ok(None) } else { Err(clash.remedy("Keep one of the two.")) };
        }
        let connection = self.connection(&request.connection)?.id;
        let worded = self.organization.read(|db| db.questions_worded(connection, &draft.question))?;
        let old = worded.into_iter().find(|old| old.approval.is_some());
        let pinned = old.as_ref().filter(|_| !record.tells_pin).map_or(draft.pinned, |old| old.draft.pinned);
        match &old {
            Some(old) if (&old.draft.sql, old.draft.pinned) == (&draft.sql, pinned) => return Ok(None),
            Some(old) if !request.update => {
                let message = format!("It is question {} already, with other SQL or another pin.", old.id);
                return Err(
                    Error::new(ErrorCode::Conflict, message).remedy("Import with --update to replace that.")
                );
            }
            _ => {}
        }
        let checked =
            self.check_question(&request.connection, &QuestionDraft { pinned, ..draft }, cancel).await?;
        Ok(Some((old, checked)))
    }
}

/// The next row would fare no better.
fn stops_all(code: ErrorCode) -> bool {
    use ErrorCode::{Authentication, Cancelled, Keyring, Tls, Unreachable};
    code.is_of_workspace() || matches!(code, Authentication | Cancelled | Keyring | Tls | Unreachable)
}
