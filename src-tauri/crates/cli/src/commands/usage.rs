use clap::Args;
use tablekeep_core::{PersonUsage, Result, TableUsage, TermUsage, USUAL_USAGE_DAYS, UsageReport};
use tablekeep_domain::counted;

use crate::terminal::aligned;
use crate::{Context, Exit};

const MOST_ROWS: usize = 10;

/// Count the calls from the server, MCP and Ask, and the tables and terms that they used
#[derive(Args)]
pub(crate) struct Usage {
    /// How many days, ending with today; at most 90
    #[arg(long, default_value_t = USUAL_USAGE_DAYS)]
    days: u16,
    /// Give every row, and each person's calls by day [default: the first 10 of each list]
    #[arg(long)]
    all: bool,
}

impl Usage {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let report = session.usage(self.days)?;
        out.show(&report, || self.text(&report))
    }

    fn text(&self, report: &UsageReport) -> String {
        let period = counted(self.days.into(), "day");
        if report.calls == 0 {
            return format!("No calls in the last {period}. They come from `tablekeep serve`, MCP and Ask.");
        }
        let figure = |count: i64| if count == 0 { String::new() } else { count.to_string() };
        let name = |table: &TableUsage| format!("{}/{}", table.connection, table.name);
        let person = |one: &PersonUsage| {
            let last = one.days.last().map(|day| day.day.to_string()).unwrap_or_default();
            [
                one.person.clone(),
                figure(one.calls),
                figure(one.server),
                figure(one.mcp),
                figure(one.ask),
                last,
            ]
        };
        let term = |one: &TermUsage| {
            [
                one.term.clone(),
                figure(one.loaded),
                figure(one.followed),
                figure(one.not_followed),
                figure(one.unclear),
            ]
        };
        let stale = |one: &TableUsage| {
            let (state, changes) =
                (one.state.label().to_owned(), one.change_summary.clone().unwrap_or_default());
            [name(one), figure(one.stale_uses), state, changes]
        };
        let days = report.days.iter().rev().filter(|day| day.calls > 0);
        let own_days = report.people.iter().filter(|_| self.all).flat_map(|one| {
            one.days.iter().rev().map(move |day| [one.person.clone(), day.day.to_string(), figure(day.calls)])
        });
        let tables = report.tables.iter().map(|one| [name(one), figure(one.cards_read), figure(one.queries)]);
        let findings = report.findings.iter().map(|one| {
            [serde_json::json!(one.kind).as_str().unwrap_or_default().to_owned(), figure(one.queries)]
        });
        let refusals = report.refusals.iter().map(|one| [one.label.to_owned(), figure(one.queries)]);
        let parts = [
            Some(format!("{} in the last {period}.", counted(report.calls as usize, "call"))),
            self.list(["DAY", "CALLS"], days.map(|day| [day.day.to_string(), figure(day.calls)])),
            self.list(["PERSON", "CALLS", "SERVER", "MCP", "ASK", "LAST"], report.people.iter().map(person)),
            self.list(["PERSON", "DAY", "CALLS"], own_days),
            self.list(["TABLE", "CARDS READ", "QUERIES"], tables),
            self.list(["STALE CARD", "USES", "STATE NOW", "CHANGES"], report.stale_cards.iter().map(stale)),
            self.list(
                ["TERM", "LOADED", "FOLLOWED", "NOT FOLLOWED", "UNCLEAR"],
                report.terms.iter().map(term),
            ),
            self.list(["FINDING", "QUERIES"], findings),
            self.list(["REFUSAL", "QUERIES"], refusals),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
    }

    fn list<const N: usize>(
        &self,
        header: [&str; N],
        rows: impl Iterator<Item = [String; N]>,
    ) -> Option<String> {
        let mut rows: Vec<_> = rows.collect();
        let more = if self.all { 0 } else { rows.split_off(rows.len().min(MOST_ROWS)).len() };
        let rest = if more == 0 { String::new() } else { format!("\nand {more} more, with --all") };
        (!rows.is_empty()).then(|| aligned(header, rows) + &rest)
    }
}
