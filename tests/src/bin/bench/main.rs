//! Times the real command beside each database's own client, and prints the table of docs/performance.md.

mod change;
mod data;
mod database;
mod everyday;
mod large;
mod mcp;
mod report;
mod shapes;
mod timing;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use tablekeep_domain::Engine;

use crate::database::Servers;

#[derive(Clone, Copy, ValueEnum)]
enum Scenario {
    /// Background and full checks
    Checks,
    /// Analysis with no model, of a tenth of the tables and of all
    Analysis,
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
    Mariadb,
    Sqlite,
    /// Wide tables, long text, code tables and partitions
    Shapes,
    /// What a change sends to a model
    Change,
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
}

pub struct Bench {
    options: Options,
    servers: Servers,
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
            Scenario::Distant => bench.distant(),
            Scenario::Large => bench.large(),
            Scenario::Huge => bench.huge(),
            Scenario::Alter => bench.alter(),
            Scenario::Scale => bench.scale(),
            Scenario::Mcp => bench.mcp(),
            Scenario::Mariadb => bench.other_engine(Engine::Mysql, "MariaDB"),
            Scenario::Sqlite => bench.other_engine(Engine::Sqlite, "SQLite"),
            Scenario::Shapes => bench.shapes(),
            Scenario::Change => bench.change(),
        }
    }
    report::footing(&bench.servers.versions());
}
