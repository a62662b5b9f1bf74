//! Times the real command beside each database's own client, and prints the figures of docs/performance.md.

mod change;
mod commands;
mod data;
mod database;
mod definitions;
mod everyday;
mod joins;
mod large;
mod mcp;
mod peers;
mod report;
mod review;
mod review_cost;
mod serve;
mod shapes;
mod sync;
mod timing;
mod trino;
mod verified;

use std::path::PathBuf;
use std::process::{Command, Stdio};

use clap::{Parser, ValueEnum};

use crate::database::Servers;

#[derive(Clone, Copy, ValueEnum)]
enum Scenario {
    /// Background and full checks
    Checks,
    /// Analysis with no model, of a tenth of the tables and of all
    Analysis,
    /// pg_dump and, with --datahub, DataHub
    Peers,
    /// Checks and analysis with 20 ms of round trip
    Distant,
    /// A table of 4 million rows, within the scan budget
    Large,
    /// A table of 30 million rows, over it
    Huge,
    /// How long ALTER TABLE waits during a check
    Alter,
    /// Five and ten times the tables, with peak memory
    Scale,
    /// Lookups through a running MCP server
    Mcp,
    /// 200 people who each call the team's server once a second
    Serve,
    /// MCP search and a quiet check with 5,000 verified questions
    Verified,
    Mariadb,
    Sqlite,
    /// A background check of 500 tables, under scripts/trino
    Trino,
    /// Wide tables, long text, code tables and partitions
    Shapes,
    /// What a change sends to a model
    Change,
    /// The other commands, with few tables and with many
    Commands,
    /// TERM, finding a value, staging, export and apply, on three engines
    Definitions,
    /// Publishing to PostgreSQL, and 50 followers
    Sync,
    /// Start, filtering and scrolling in the real window
    Window,
    /// Table search on Spider, from the folder in TABLEKEEP_SAMPLES
    Search,
    /// Joins found with no foreign keys, from the folder in TABLEKEEP_SAMPLES
    Joins,
    /// Analysis of tables that each have a join to measure
    JoinCost,
    /// Wrong and right queries flagged, from the folder in TABLEKEEP_SAMPLES
    Review,
    /// What the review adds to right queries, on small tables and on 4 million rows
    ReviewCost,
}

#[derive(Parser)]
#[command(name = "scripts/bench")]
struct Options {
    /// All of them, if none is named
    scenarios: Vec<Scenario>,
    /// Keeps the generated databases in this folder, and uses those already there
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
    #[arg(long, default_value_t = 2_000, value_parser = clap::value_parser!(u32).range(10..))]
    tables: u32,
    /// Rows in each table
    #[arg(long, default_value_t = 1_000, value_parser = clap::value_parser!(u32).range(10..))]
    rows: u32,
    /// The most timed runs behind each median
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// DataHub's command, from `pip install 'acryl-datahub[postgres]'`
    #[arg(long, value_name = "PATH")]
    datahub: Option<PathBuf>,
    /// A Python in which `pip install sqlsure` was run
    #[arg(long, value_name = "PATH")]
    sqlsure: Option<PathBuf>,
}

pub struct Bench {
    options: Options,
    servers: Servers,
}

/// Runs a benchmark that lives beside its subject, and passes on its rows of the table.
fn relay_rows(command: &str) {
    let output = Command::new("sh").args(["-c", command]).stderr(Stdio::inherit()).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{command}: {text}");
    text.lines().filter(|line| line.starts_with('|')).for_each(|row| println!("{row}"));
}

fn main() {
    let options = Options::parse();
    let named = options.scenarios.clone();
    let bench = Bench { servers: Servers::new(options.keep.clone()), options };
    report::heading();
    for scenario in if named.is_empty() { Scenario::value_variants() } else { &named } {
        match scenario {
            Scenario::Checks => bench.checks(),
            Scenario::Analysis => bench.analysis(),
            Scenario::Peers => bench.peers(),
            Scenario::Distant => bench.distant(),
            Scenario::Large => bench.large(),
            Scenario::Huge => bench.huge(),
            Scenario::Alter => bench.alter(),
            Scenario::Scale => bench.scale(),
            Scenario::Mcp => bench.mcp(),
            Scenario::Serve => bench.serve(),
            Scenario::Verified => bench.verified(),
            Scenario::Mariadb => bench.mariadb(),
            Scenario::Sqlite => bench.sqlite(),
            Scenario::Trino => bench.trino(),
            Scenario::Shapes => bench.shapes(),
            Scenario::Change => bench.change(),
            Scenario::Commands => bench.commands(),
            Scenario::Definitions => bench.definitions(),
            Scenario::Joins => bench.joins(),
            Scenario::JoinCost => bench.join_cost(),
            Scenario::Review => bench.review(),
            Scenario::ReviewCost => bench.review_cost(),
            Scenario::Sync => bench.sync(),
            Scenario::Window => relay_rows("npm run --silent bench"),
            Scenario::Search => {
                relay_rows("cargo run --locked --quiet -p tablekeep-search --example evaluate -- --row")
            }
        }
    }
    report::footing(&bench.servers.versions());
}
