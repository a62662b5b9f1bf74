use clap::Args;
use serde_json::json;
use tablekeep_core::{Entry, GlossaryScope, Result, TermRow};

use super::fields::{Fields, Which, brief};
use crate::terminal::{Output, aligned, or_if_empty};
use crate::{Context, Exit};

/// Add an entry
#[derive(Args)]
pub(crate) struct Add {
    term: String,
    #[command(flatten)]
    fields: Fields,
    #[command(flatten)]
    which: Which,
}

/// Change the fields that are given
#[derive(Args)]
pub(crate) struct Edit {
    term: String,
    /// A new term for the entry
    #[arg(long, value_name = "TERM")]
    rename: Option<String>,
    #[command(flatten)]
    fields: Fields,
    #[command(flatten)]
    which: Which,
}

/// Say that a formula which needs review after a change is still right
#[derive(Args)]
pub(crate) struct Confirm {
    term: String,
}

/// Remove an entry
#[derive(Args)]
pub(crate) struct Remove {
    term: String,
    #[command(flatten)]
    which: Which,
}

/// List the entries
#[derive(Args)]
pub(crate) struct List {
    #[command(flatten)]
    which: Which,
    /// Exit with status 3 when a formula does not fit its tables
    #[arg(long)]
    fail_on_problem: bool,
}

impl Add {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let row =
            session.add_term(self.which.scope(), self.fields.over(Some(self.term), Entry::default()))?;
        show_saved(*out, &row)
    }
}

impl Edit {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let old = session.term(self.which.scope(), &self.term)?;
        let row =
            session.edit_term(old.scope, old.id, &old.entry(), self.fields.over(self.rename, old.entry()))?;
        show_saved(*out, &row)
    }
}

impl Confirm {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let row = session.term(GlossaryScope::Organization, &self.term)?;
        session.administrator()?.confirm_term(row.id)?;
        row.problems.iter().for_each(|problem| out.warn(problem));
        out.show(&json!({ "term": row.term, "answered": row.doubts }), || match row.doubts.is_empty() {
            true => format!("{} has no change that waits for review.", row.term),
            false => format!("Confirmed {}.", row.term),
        })
    }
}

impl Remove {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let row = session.term(self.which.scope(), &self.term)?;
        session.remove_term(row.scope, row.id)?;
        out.show(&json!({ "removed": row.term }), || format!("Removed {}.", row.term))
    }
}

impl List {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let rows = session.glossary(self.which.scope())?;
        out.show(&rows, || {
            or_if_empty(&rows, "No entries yet. Add one with `tablekeep glossary add`.", || list(&rows))
        })?;
        let fails = self.fail_on_problem && rows.iter().any(|row| !row.problems.is_empty());
        Ok(if fails { Exit::NeedsAction } else { Exit::Done })
    }
}

fn show_saved(out: Output, row: &TermRow) -> Result<Exit> {
    row.problems.iter().for_each(|problem| out.warn(problem));
    if row.unchecked {
        out.warn("The formula does not read as SQL. It is kept as written, and its columns are not checked.");
    }
    out.show(row, || list(std::slice::from_ref(row)))
}

fn list(rows: &[TermRow]) -> String {
    let cells = |row: &TermRow| {
        let links: Vec<_> = row.entry().links.iter().map(ToString::to_string).collect();
        let marks = [
            row.missed_links().next().map(|_| "linked table unavailable".to_owned()),
            (!row.missing_columns.is_empty())
                .then(|| format!("formula column missing ({})", row.missing_columns.join(", "))),
            (row.missing_columns.is_empty() && !row.problems.is_empty()).then(|| row.problems.join(" ")),
            (!row.doubts.is_empty()).then(|| format!("needs review: {}", row.doubts.join(" "))),
            row.unchecked.then(|| "formula in words, unchecked".to_owned()),
            row.overridden_by.as_ref().map(|term| format!("questions load the organization's \"{term}\"")),
        ];
        let marks: Vec<_> = marks.into_iter().flatten().collect();
        let formula = brief(row.formula.as_deref().unwrap_or_default());
        [
            row.term.clone(),
            row.synonyms.join(", "),
            brief(&row.definition),
            formula,
            links.join(", "),
            row.owner.clone().unwrap_or_default(),
            marks.join("; "),
        ]
    };
    aligned(
        ["TERM", "SYNONYMS", "DEFINITION", "FORMULA", "TABLES", "OWNER", "ATTENTION"],
        rows.iter().map(cells),
    )
}
