//! What can be said of the new and changed questions in files before any of them is saved or run.

use std::collections::BTreeMap;

use tablekeep_domain::Result;

use super::folder::{File, Place};
use super::yaml::Mistake;
use crate::Administrator;
use crate::decisions::{Decision, stored_decisions};

pub(super) struct Remark {
    pub(super) text: String,
    /// Otherwise running the question says it better.
    pub(super) outlasts_run: bool,
}

impl Administrator {
    /// SQL that the guard refuses becomes its file's mistake.
    pub(super) fn screen_filed_questions(&self, files: &mut [File]) -> Result<Vec<Remark>> {
        let stored = self.organization.read(stored_decisions)?;
        let (mut changed, mut remarks, mut refused) = (BTreeMap::<_, Vec<_>>::new(), Vec::new(), Vec::new());
        for (at, file) in files.iter().enumerate() {
            for (line, decision) in file.decisions.iter().flatten() {
                let Decision::Question { connection, draft, approval } = decision else { continue };
                let place = Place(&file.path, *line);
                if let Some(Decision::Question { draft: old, approval: old_approval, .. }) =
                    stored.get(&decision.key())
                {
                    if old.sql == draft.sql {
                        continue;
                    }
                    if approval.is_some() && approval == old_approval {
                        let text = format!(
                            "{place}: The SQL changes, while approved_by and approved_at stay as they were."
                        );
                        remarks.push(Remark { text, outlasts_run: true });
                    }
                }
                changed.entry(connection).or_default().push((at, place, draft));
            }
        }
        for (connection, questions) in changed {
            let drafts: Vec<_> = questions.iter().map(|(.., draft)| *draft).collect();
            for ((at, place, _), verdict) in
                questions.into_iter().zip(self.screen_questions(connection, &drafts)?)
            {
                match verdict {
                    Ok(why) => remarks.extend(why.map(|why| Remark {
                        text: format!("{place}: It looks broken. {why}"),
                        outlasts_run: false,
                    })),
                    Err(error) => refused.push((at, Mistake(place.1, error))),
                }
            }
        }
        for (at, mistake) in refused {
            files[at].decisions = Err(mistake);
        }
        Ok(remarks)
    }
}
