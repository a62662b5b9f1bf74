//! Which verified questions one reader may get. The tools and publications both ask this.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use tablekeep_domain::{Result, TableId, TableRecord, VerifiedQuestion};
use tablekeep_store::{Db, Organization};

use crate::impact::Doubts;
use crate::privacy::{Privacy, privacy_of};
use crate::reach::Reach;

/// Reads each table's card once.
pub(crate) struct QuestionScreen<'a> {
    db: &'a Db<'a, Organization>,
    reach: &'a Reach,
    doubts: Doubts<'a>,
    columns: HashMap<TableId, Privacy>,
}

impl<'a> QuestionScreen<'a> {
    pub(crate) fn new(db: &'a Db<'a, Organization>, reach: &'a Reach) -> Self {
        Self { db, reach, doubts: Doubts::new(db), columns: HashMap::new() }
    }

    /// Only one that is verified now, and without its SQL's comments or its pin.
    pub(crate) fn show(&mut self, mut question: VerifiedQuestion) -> Result<Option<VerifiedQuestion>> {
        let reach = self.reach;
        if self.why_withheld(&question)?.is_some()
            || self.doubts.of(&question, |name| reach.named(name).map(|table| &**table))?.is_some()
        {
            return Ok(None);
        }
        let compared = question.basis.tables.iter().filter(|used| !used.compared.is_empty());
        let quoted: Vec<_> = compared.filter_map(|used| Some(reach.named(&used.name)?.id)).collect();
        let VerifiedQuestion { draft, basis, offered_by, .. } = &mut question;
        if let Some(plain) = basis.plain_sql.take() {
            draft.sql = plain;
        }
        (draft.pinned, *offered_by) = (false, None);
        Ok(reach.shows_text(self.db, &mut draft.question, &quoted)?.then_some(question))
    }

    /// Whether a served role would be refused its SQL, for want of a login of its own.
    pub(crate) fn needs_own_login(&mut self, question: &VerifiedQuestion) -> Result<bool> {
        let reach = self.reach;
        for used in question.basis.tables.iter().filter(|_| reach.login.is_none()) {
            let Some(table) = reach.named(&used.name) else { continue };
            let columns = self.privacy(table)?;
            if used.columns.iter().any(|name| columns.get(name) == Some(&true))
                || self.db.is_under_row_security(table.id)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// What keeps it from a model whatever its state, as a sentence for the owner.
    pub(crate) fn why_withheld(&mut self, question: &VerifiedQuestion) -> Result<Option<String>> {
        for used in &question.basis.tables {
            let Some(table) = self.reach.named(&used.name) else {
                return Ok(Some(format!("{} has no card that can be used.", used.name)));
            };
            let columns = self.privacy(table)?;
            if let Some(gone) = used.columns.iter().find(|name| !columns.contains_key(*name)) {
                return Ok(Some(format!("{}.{gone} cannot be read.", used.name.table)));
            }
            if let Some(personal) = used.compared.iter().find(|name| columns.get(*name) != Some(&false)) {
                return Ok(Some(format!(
                    "It quotes a value of {}.{personal}, which is personal.",
                    used.name.table
                )));
            }
        }
        Ok(question.basis.is_private.then(|| "It holds a personal value.".to_owned()))
    }

    fn privacy(&mut self, table: &TableRecord) -> Result<&Privacy> {
        Ok(match self.columns.entry(table.id) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(privacy_of(self.db, table)?),
        })
    }
}
