use std::collections::{HashMap, HashSet};

use clap::Args;
use tablekeep_core::{CheckReport, DefinitionKind, Depth, Impact, RankedChange, Result, TableRow};
use tablekeep_domain::{Coverage, TableName, TableState, counted, listed};

use super::tables::{next_step, unverified};
use crate::terminal::{Output, aligned, change_details, secret_input};
use crate::{Context, Exit};

const MOST_TABLES: usize = 10;
const MOST_IMPACTS: usize = 20;

/// Find what changed in a database, and what that breaks
#[derive(Args)]
pub(crate) struct Check {
    name: String,
    /// As the background check does: skip the values of tables that were not written to
    #[arg(long, conflicts_with = "against")]
    quick: bool,
    /// Exit with status 3 when tables need action
    #[arg(long)]
    fail_on_change: bool,
    /// Exit with status 3 when a definition is broken
    #[arg(long)]
    fail_on_break: bool,
    /// Compare this database's structure with the cards instead; stores nothing and sends no alert
    #[arg(long, value_name = "URL")]
    against: Option<String>,
    /// Read that database's password from standard input
    #[arg(long, group = "password", requires = "against")]
    password_stdin: bool,
    /// Read it from this environment variable
    #[arg(long, group = "password", requires = "against", value_name = "VAR")]
    password_env: Option<String>,
}

impl Check {
    pub(super) async fn run(self, context: &Context) -> Result<Exit> {
        let report = match &self.against {
            Some(url) => self.compare(context, url).await?,
            None => self.check(context).await?,
        };
        let fails = self.fail_on_change && report.tables.iter().any(TableRow::needs_action)
            || self.fail_on_break && !report.broken.is_empty();
        Ok(match (report.outcome.verified, fails) {
            (false, _) => Exit::Failed,
            (true, true) => Exit::NeedsAction,
            (true, false) => Exit::Done,
        })
    }

    async fn check(&self, Context { session, out }: &Context) -> Result<CheckReport> {
        let (administrator, depth) =
            (session.administrator()?, if self.quick { Depth::Quick } else { Depth::Full });
        let report = out.busy("Checking", administrator.check_and_report(&self.name, depth)).await?;
        if let Some(reason) = report.outcome.reason.as_ref().filter(|_| report.outcome.partly_verified) {
            out.warn(reason);
            let findings = findings(&report).unwrap_or("No changes in the other catalogs.\n".to_owned());
            out.show(&report, || findings + "Tables of a catalog that was not listed are not verified.")?;
        } else if let Some(reason) = &report.outcome.reason {
            show_failure(*out, &report, &unverified(reason, report.outcome.verified_at))?;
        } else {
            if let Some(caveat) = report.outcome.caveat().filter(|_| !report.outcome.unread.is_empty()) {
                out.warn(&format!("Checked, with {caveat}."));
            }
            super::rename::warn_of_offers(session, *out, &self.name)?;
            out.show(&report, || text(&self.name, &report))?;
        }
        for (alert, error) in administrator.send_alerts().await? {
            out.warn(&format!("The alert \"{alert}\" was not sent, and will be tried again. {error}"));
        }
        Ok(report)
    }

    async fn compare(&self, Context { session, out }: &Context, url: &str) -> Result<CheckReport> {
        let password = secret_input("password", self.password_stdin, self.password_env.clone())?;
        let report =
            out.busy("Comparing", session.administrator()?.check_against(&self.name, url, password)).await?;
        match &report.outcome.reason {
            Some(reason) => show_failure(*out, &report, &format!("Nothing was compared. {reason}"))?,
            None => drop(out.show(&report, || comparison(&report))?),
        }
        Ok(report)
    }
}

fn show_failure(out: Output, report: &CheckReport, why: &str) -> Result<()> {
    out.note(why);
    if out.json { out.show(report, String::new).map(drop) } else { Ok(()) }
}

pub(super) fn text(connection: &str, report: &CheckReport) -> String {
    let quiet = report.tables.iter().filter(|table| table.included && table.is_up_to_date()).count();
    let Some(findings) = findings(report) else {
        return format!("No changes: {} up to date.", counted(quiet, "card"));
    };
    let needing_action = report.tables.iter().filter(|table| table.needs_action()).count();
    let next = (needing_action > 0).then(|| format!("\n{}", next_step(connection, needing_action)));
    format!("{findings}{} up to date.{}", counted(quiet, "other card"), next.unwrap_or_default())
}

fn comparison(report: &CheckReport) -> String {
    let same = report.tables.iter().filter(|table| table.summary.state == TableState::Analyzed).count();
    let findings = findings(report).unwrap_or("No changes: ".to_owned());
    format!(
        "{findings}{} with the same structure there. No rows were read, and nothing was stored.",
        counted(same, "card")
    )
}

/// The changes by rank, then the tables that failed or were not read whole. It ends in a new line.
fn findings(report: &CheckReport) -> Option<String> {
    let included = || report.tables.iter().filter(|table| table.included);
    let states: HashMap<&TableName, TableState> =
        included().map(|table| (&table.summary.name, table.summary.state)).collect();
    let mut rows = Vec::new();
    for change in &report.ranked {
        let state = |table: &TableName| states.get(table).copied().unwrap_or(TableState::Unavailable);
        let shared = Some(state(&change.tables[0]))
            .filter(|first| change.tables.iter().all(|table| state(table) == *first));
        let [subject, details] = subject_and_details(change);
        rows.push([subject, shared.map_or("", TableState::label).to_owned(), details]);
        rows.extend(
            change
                .impact_lines(MOST_IMPACTS)
                .iter()
                .map(|line| [String::new(), String::new(), format!("  {line}")]),
        );
    }
    for TableRow { summary, failure, values_not_checked, .. } in included() {
        let doubt = summary.coverage.as_ref().and_then(Coverage::remark);
        let remarks: Vec<&str> =
            doubt.into_iter().chain(failure.as_deref().or(values_not_checked.as_deref())).collect();
        rows.extend(
            (!remarks.is_empty())
                .then(|| [summary.name.to_string(), summary.state.label().to_owned(), remarks.join("; ")]),
        );
    }
    let subjects = std::iter::once("(verified questions)".to_owned()).chain(std::iter::repeat(String::new()));
    rows.extend(subjects.zip(other_questions(report)).map(|(subject, line)| [subject, String::new(), line]));
    if rows.is_empty() {
        return None;
    }
    let details = included().filter_map(|table| change_details(&table.summary.name, &table.summary.changes));
    let parts: Vec<_> = [aligned(["TABLE", "STATE", "DETAILS"], rows)].into_iter().chain(details).collect();
    let tally =
        Impact::tally(report.broken.iter().chain(&report.affected)).map(|tally| format!("{tally}.\n"));
    Some(format!("{}\n\n{}", parts.join("\n\n"), tally.unwrap_or_default()))
}

/// Those whose doubt comes from no standing change, as a moved pin's does.
fn other_questions(report: &CheckReport) -> Vec<String> {
    let told: HashSet<_> = report.ranked.iter().flat_map(|change| &change.impacts).collect();
    let all = report.broken.iter().chain(&report.affected);
    let others: Vec<_> =
        all.filter(|own| own.kind == DefinitionKind::Question && !told.contains(own)).collect();
    Impact::lines(others, MOST_IMPACTS)
}

fn subject_and_details(change: &RankedChange) -> [String; 2] {
    let names: Vec<String> = change.tables.iter().map(ToString::to_string).collect();
    match &names[..] {
        [only] => [only.clone(), change.summary.clone()],
        _ => [counted(names.len(), "table"), format!("{}: {}", change.summary, listed(&names, MOST_TABLES))],
    }
}
