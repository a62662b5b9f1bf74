//! Running a formula, to see its value before trusting it.

use serde::Serialize;
use tablekeep_domain::{Error, ErrorCode, Result};
use tablekeep_glossary::Entry;
use ts_rs::TS;

use super::SqlResult;
use crate::Owner;
use crate::glossary::Binding;

#[derive(Clone, Debug, Serialize, TS)]
pub struct FormulaTrial {
    pub connection: String,
    pub sql: String,
    pub total: SqlResult,
    /// Absent where its tables have no date.
    pub by_month: Option<SqlResult>,
}

impl Owner {
    /// The entry need not be saved.
    pub async fn try_formula(&self, entry: &Entry) -> Result<FormulaTrial> {
        let used = tablekeep_review::terms_used(entry.formula.as_deref().unwrap_or_default());
        let used = used.iter().filter_map(|name| self.entry_spelled(name).ok().flatten());
        let link = entry.links.first().cloned().or_else(|| used.flat_map(|used| used.links).next());
        let link = link.ok_or_else(|| {
            Error::invalid("The term is linked to no table.")
                .remedy("Link the tables that its formula reads.")
        })?;
        let reach = self.reach(&link.connection)?;
        let (total, by_month) = {
            let binding = Binding::new(self, &reach, &[]);
            // The remedies of these errors are worded for a model.
            let formula = binding.formula(binding.term_of(entry), &[]).map_err(|error| match error.code {
                ErrorCode::NotFound => {
                    error.remedy("Link the tables that it reads, and analyze any that has no card.")
                }
                _ => error.remedy("Correct the formula."),
            })?;
            let formula = formula
                .ok_or_else(|| Error::invalid("The formula does not read as SQL, so it cannot be run."))?;
            formula.trial_queries(&binding)?
        };
        let sql = total.statement.text().to_owned();
        let total = self.expansion_for_a_person(&reach, total).await?;
        let by_month = match by_month {
            Some(query) => Some(self.expansion_for_a_person(&reach, query).await?),
            None => None,
        };
        Ok(FormulaTrial { connection: link.connection, sql, total, by_month })
    }
}
