//! Running a model's SQL: guarded, compared with the cards, masked and reviewed.

mod binding;
mod live;
mod masking;
mod names;
mod probes;
mod run;
mod served;
mod text;
mod values;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tablekeep_domain::Result;
use tablekeep_review::{Expansion, Finding, Followed, Formula, Glossary, Outcome, Review, Severity};
use tablekeep_sources::cancelled;
use tablekeep_sql::{Resolved, Statement};
use tablekeep_store::Measure;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use self::probes::Probes;
use self::run::{Recipient, Run};
use self::served::Author;
pub(crate) use self::text::result_text;
use super::Trace;
use crate::Session;
use crate::glossary::Binding;
use crate::reach::Reach;

pub type Rows = Vec<Vec<Value>>;

#[derive(Clone, Copy)]
pub struct SqlRequest<'a> {
    pub sql: &'a str,
    /// The query is held to the terms that this loads.
    pub question: Option<&'a str>,
    /// Unset means the connection's.
    pub timeout: Option<Duration>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SqlResult {
    pub columns: Vec<String>,
    #[ts(type = "(string | number | boolean | null)[][]")]
    pub rows: Rows,
    pub truncated: bool,
    /// The message of each finding that is a warning.
    pub warnings: Vec<String>,
    #[serde(default)]
    pub findings: Vec<Finding>,
    /// The terms in play.
    #[serde(default)]
    pub definitions: Vec<Followed>,
    /// For each column, whether its type is a number.
    pub numeric: Vec<bool>,
    /// For each column, whether a model gets a mask in place of its values.
    pub personal: Vec<bool>,
    /// Whether `rows` holds that mask.
    pub masked: bool,
    /// How to get the names that are masked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub names_hint: Option<String>,
}

impl SqlResult {
    /// What the review has to say besides its warnings, a line each.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        let notes = self.findings.iter().filter(|finding| finding.severity == Severity::Note);
        let followed = self.definitions.iter().filter(|term| term.followed == Some(true));
        (notes.map(|note| format!("Note: {}", note.message)))
            .chain(followed.map(|term| format!("Follows {}.", term.term)))
            .chain(self.names_hint.clone())
    }
}

impl Session {
    pub async fn tool_sql(
        &self,
        connection: &str,
        request: SqlRequest<'_>,
        cancel: &CancellationToken,
    ) -> Result<SqlResult> {
        self.masked_sql(&*self.reach(connection)?, request, cancel, &mut Trace::default()).await
    }

    /// Real values, and many more rows than a model gets.
    pub(crate) async fn sql_for_a_person(
        &self,
        connection: &str,
        sql: &str,
        question: Option<&str>,
    ) -> Result<SqlResult> {
        let (reach, request) = (self.reach(connection)?, SqlRequest { sql, question, timeout: None });
        self.reviewed_sql(&reach, request, None, Recipient::Person, &self.stop, &mut Trace::default()).await
    }

    /// The same for a query whose terms are written out already.
    pub(super) async fn expansion_for_a_person(
        &self,
        reach: &Reach,
        expansion: Expansion,
    ) -> Result<SqlResult> {
        let sql = expansion.statement.text().to_owned();
        let request = SqlRequest { sql: &sql, question: None, timeout: None };
        self.reviewed_sql(
            reach,
            request,
            Some(expansion),
            Recipient::Person,
            &self.stop,
            &mut Trace::default(),
        )
        .await
    }

    pub(super) async fn masked_sql(
        &self,
        reach: &Reach,
        request: SqlRequest<'_>,
        cancel: &CancellationToken,
        trace: &mut Trace,
    ) -> Result<SqlResult> {
        self.reviewed_sql(reach, request, None, Recipient::Model, cancel, trace).await
    }

    async fn reviewed_sql(
        &self,
        reach: &Reach,
        request: SqlRequest<'_>,
        expanded: Option<Expansion>,
        recipient: Recipient,
        cancel: &CancellationToken,
        trace: &mut Trace,
    ) -> Result<SqlResult> {
        let (mut run, written) =
            (Run::new(self, reach, cancel), Statement::parse(request.sql, reach.dialect())?);
        run.read_tables_of(&written, trace).await?;
        let as_written = run.resolve(&written)?;
        run.require_own_login(&as_written, Author::Caller).map_err(|refused| trace.refused(refused))?;
        let expansion = Expansion::of(&as_written, &Binding::new(self, reach, &run.facts));
        let expansion = expansion.map_err(|error| run.with_changes(error))?.or(expanded);
        if let Some(expansion) = &expansion {
            run.read_tables_of(&expansion.statement, trace).await?;
        }
        let query = run.resolve(expansion.as_ref().map_or(&written, |expansion| &expansion.statement))?;
        let (budget, today) = (
            reach.connection.settings.options.scan_budget,
            jiff::tz::Offset::UTC.to_datetime(self.now()).date(),
        );
        if let Some(expansion) = &expansion {
            run.require_own_login(&query, Author::Caller).map_err(|refused| trace.refused(refused))?;
            run.permit(&query)?;
            expansion
                .require_true_rows(&Review::new(&query, &run.facts, &Probes::within(&run), budget, today))
                .await?;
        }
        let (mut result, real_rows) = run.execute(&query, recipient, request.timeout).await?;
        real_rows.iter().for_each(|real| run.put_names(&query, &mut result, real));

        let probes = Probes::within(&run);
        let review = Review::new(&query, &run.facts, &probes, budget, today);
        let outcome =
            Outcome { rows: real_rows.as_ref().unwrap_or(&result.rows), truncated: result.truncated };
        let mut findings = review.findings(outcome).await;
        let mut definitions = match &expansion {
            Some(expansion) => expansion.verdicts(&review, &mut findings).await,
            None => Vec::new(),
        };
        let binding = Binding::new(self, reach, &run.facts);
        let formulas = self.formulas_in_play(&binding, &review, &query, request.question, &definitions)?;
        definitions.extend(review.definitions(&formulas, &binding, &mut findings).await);
        if cancel.is_cancelled() {
            return Err(cancelled());
        }
        result.findings =
            [run.standing()?, run.changes(), run.signals(&query)?, result.findings, findings].concat();
        result.findings.sort_by_key(|finding| finding.severity);
        let warnings = result.findings.iter().filter(|finding| finding.severity == Severity::Warning);
        result.warnings = warnings.map(|finding| finding.message.clone()).collect();
        result.definitions = definitions;
        self.note_use(&run, &result, trace)?;
        trace.unmasked.extend(real_rows.map(|rows| (trace.queries.len(), rows)));
        if !result.findings.is_empty() {
            // A finding may quote a code's label.
            let labelled =
                run.facts.iter().flat_map(|facts| &facts.joins).filter(|join| join.labels.is_some());
            let labelled: Vec<_> = labelled.filter_map(|join| reach.named(&join.target)).collect();
            self.require_still_open(reach, &labelled).await?;
            labelled.into_iter().for_each(|table| trace.read(table));
        }
        Ok(result)
    }

    fn note_use(&self, run: &Run, result: &SqlResult, Trace { used, .. }: &mut Trace) -> Result<()> {
        for live in &run.live {
            used.table(
                Measure::Queried,
                &run.reach.connection.name,
                &live.table.name,
                !live.changes.is_empty(),
            );
        }
        result.findings.iter().for_each(|finding| used.finding(finding.kind));
        for Followed { term, followed } in &result.definitions {
            if self.organization.read(|db| db.term_spelled(term))?.is_some_and(|own| own.entry.term == *term)
            {
                used.definition(term, *followed);
            }
        }
        Ok(())
    }

    /// Of the terms that the question loads or that outputs are called, less those that the query uses by name.
    fn formulas_in_play(
        &self,
        binding: &Binding,
        review: &Review,
        query: &Resolved,
        question: Option<&str>,
        by_name: &[Followed],
    ) -> Result<Vec<Formula>> {
        let loaded = question.map(|question| self.entries_loaded(question)).transpose()?.unwrap_or_default();
        let mut terms: Vec<_> = loaded.iter().map(|entry| binding.term_of(entry)).collect();
        for name in review.output_names() {
            let named = binding.term(&name.replace('_', " ")).or_else(|| binding.term(&name));
            terms.extend(named.filter(|named| terms.iter().all(|known| known.name != named.name)));
        }
        terms.retain(|term| by_name.iter().all(|used| used.term != term.name));
        Ok(terms.into_iter().filter_map(|term| binding.formula(term, &query.tables).ok().flatten()).collect())
    }
}
