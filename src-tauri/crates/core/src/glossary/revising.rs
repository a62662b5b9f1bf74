//! Changing many of the organization's entries as one step.

use tablekeep_domain::Result;
use tablekeep_glossary::{Entry, spelling_key};
use tablekeep_store::{Db, Organization};

use super::editor::Editor;
use crate::Administrator;

impl Administrator {
    /// Saves each changed entry that stays in the place of the one with its term, and removes each other one. Gives
    /// each its result. After any refusal, the transaction must be rolled back.
    pub(crate) fn revise_terms(
        &self,
        db: &Db<'_, Organization>,
        entries: &[(&Entry, bool)],
        via: Option<&str>,
    ) -> Result<Vec<Result<()>>> {
        let (editor, mut replaced) = (Editor::of_organization(self, db, via), Vec::new());
        // Entries may trade synonyms, so all give up their spellings before any takes its new ones.
        for (entry, _) in entries {
            let old = db.term_spelled(&entry.term)?;
            let old = old.filter(|old| spelling_key(&old.entry.term) == spelling_key(&entry.term));
            old.iter().try_for_each(|old| db.delete_term(old.id))?;
            replaced.push(old);
        }
        let results = entries.iter().zip(replaced).map(|(&(entry, stays), old)| match stays {
            true => editor.save(old.as_ref(), entry.clone()).map(drop),
            false => old.iter().try_for_each(|old| editor.remove(old)),
        });
        Ok(results.collect())
    }
}
