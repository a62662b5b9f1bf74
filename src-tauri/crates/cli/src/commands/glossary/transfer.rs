use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use tablekeep_core::{ImportOutcome, ImportReport, ImportRequest, ImportedRow, Replace, Result};
use tablekeep_glossary::{ColumnChoice, ImportOptions};

use super::fields::{Which, brief};
use crate::terminal::aligned;
use crate::{Context, Exit};

/// Import CSV, TSV, xlsx, OpenMetadata, DataHub, Apache Ossie or a dbt manifest, to the review list
#[derive(Args)]
pub(crate) struct Import {
    file: PathBuf,
    /// Show what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Straight into the glossary, except for rows marked as drafts
    #[arg(long)]
    approve: bool,
    /// Let changed rows correct the entries that have their terms
    #[arg(long)]
    update: bool,
    /// Which header holds term, definition, formula, synonyms, misheard, links, owner or status
    #[arg(long, value_name = "FIELD=HEADER")]
    column: Vec<ColumnChoice>,
    /// A legacy encoding, such as cp949
    #[arg(long)]
    encoding: Option<String>,
    /// Where to look for tables that the file names without a connection
    #[arg(long, value_name = "NAME")]
    connection: Option<String>,
    /// Give dbt's descriptions to the tables and columns that no administrator has described
    #[arg(long, conflicts_with = "personal")]
    fill_cards: bool,
    #[command(flatten)]
    which: Which,
}

/// Export to a .csv, .xlsx or .yaml (Apache Ossie) file
#[derive(Args)]
pub(crate) struct Export {
    file: PathBuf,
    /// Overwrite a file that is not an earlier export
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    which: Which,
}

impl Import {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let report = session.import_glossary(&ImportRequest {
            path: self.file,
            scope: self.which.scope(),
            options: ImportOptions { encoding: self.encoding, columns: self.column },
            connection: self.connection,
            approve: self.approve,
            update: self.update,
            fill_cards: self.fill_cards,
            dry_run: self.dry_run,
        })?;
        for row in &report.rows {
            row.problem.iter().for_each(|problem| out.warn(&format!("Row {}: {problem}", row.number)));
            if report.no_table_found {
                continue;
            }
            if !row.unlisted.is_empty() {
                let tables = row.unlisted.join(", ");
                out.warn(&format!(
                    "Row {}: no such table is listed, so its link is inactive: {tables}.",
                    row.number
                ));
            }
            if !row.unlinked.is_empty() {
                let tables = row.unlinked.join(", ");
                out.warn(&format!(
                    "Row {}: not linked to {tables}: no listed table has that name, or several do.",
                    row.number
                ));
            }
        }
        if report.no_table_found {
            out.warn("None of the tables that the file names was found, so its terms have no active link.");
        }
        let is_left_out =
            |row: &&ImportedRow| row.outcome == ImportOutcome::Problem && !row.differs.is_empty();
        let changed = report.rows.iter().filter(is_left_out).count();
        if changed > 0 && !self.update {
            out.warn(&format!(
                "{} left out, and the glossary keeps what it had. Add --update to take changed rows.",
                tablekeep_domain::counted(changed, "changed row")
            ));
        }
        if !report.rows.is_empty() && report.rows.iter().all(|row| row.outcome == ImportOutcome::Problem) {
            out.show(&report, || "No row can be imported.".to_owned())?;
            return Ok(Exit::Failed);
        }
        out.show(&report, || {
            if !self.dry_run {
                return format!("Imported: {}.", counts(&report));
            }
            let rows = report.rows.iter().map(|row| {
                [
                    row.number.to_string(),
                    row.entry.term.clone(),
                    label(row.outcome).to_owned(),
                    brief(&row.entry.definition),
                ]
            });
            format!(
                "{}\n\nWould import: {}.",
                aligned(["ROW", "TERM", "RESULT", "DEFINITION"], rows),
                counts(&report)
            )
        })?;
        Ok(if changed > 0 && !self.dry_run { Exit::Failed } else { Exit::Done })
    }
}

fn label(outcome: ImportOutcome) -> &'static str {
    match outcome {
        ImportOutcome::Approved => "into the glossary",
        ImportOutcome::Updated => "updated",
        ImportOutcome::Candidate => "on the review list",
        ImportOutcome::Unchanged => "in the glossary already",
        ImportOutcome::Rejected => "rejected before",
        ImportOutcome::Problem => "left out for a problem",
    }
}

fn counts(report: &ImportReport) -> String {
    use ImportOutcome::{Approved, Candidate, Problem, Rejected, Unchanged, Updated};
    let count = |outcome| (report.rows.iter().filter(|row| row.outcome == outcome).count(), label(outcome));
    let others = [(report.retired, "left out as retired"), (report.cards_filled, "with table descriptions")];
    let all =
        [Approved, Updated, Candidate, Unchanged, Rejected, Problem].map(count).into_iter().chain(others);
    let parts: Vec<_> =
        all.filter(|(count, _)| *count > 0).map(|(count, label)| format!("{count} {label}")).collect();
    if parts.is_empty() { "nothing".to_owned() } else { parts.join(", ") }
}

impl Export {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let count =
            session.export_glossary(self.which.scope(), &self.file, Replace::from_flag(self.replace))?;
        out.show(&json!({ "exported": count }), || {
            format!("Exported {} to {}.", tablekeep_domain::counted(count, "term"), self.file.display())
        })
    }
}
