//! The tablekeep command and its MCP server.

mod commands;
mod mcp;
mod server;
mod terminal;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use tablekeep_core::{Error, Owner, Result};

use crate::commands::{Command, InWorkspace};
use crate::terminal::Output;

/// Keeps a card per table true to the database, and puts approved definitions in front of each question.
#[derive(Parser)]
#[command(name = "tablekeep", version, max_term_width = 110)]
struct Arguments {
    /// The workspace folder [default: TABLEKEEP_HOME, else the platform's data folder]
    #[arg(long, global = true, value_name = "DIR", display_order = 900)]
    home: Option<PathBuf>,
    /// Write JSON, and nothing else, to standard output
    #[arg(long, global = true, display_order = 901)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

/// Wrong usage is 2, which clap gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Done = 0,
    Failed = 1,
    NeedsAction = 3,
}

/// What every command works with.
struct Context {
    session: Owner,
    out: Output,
}

pub fn main() -> ExitCode {
    let Arguments { home, json, command } = Arguments::parse();
    let out = Output::new(json);
    let exit = run(command, home, out).unwrap_or_else(|error| {
        out.error(&error);
        Exit::Failed
    });
    ExitCode::from(exit as u8)
}

fn run(command: Command, home: Option<PathBuf>, out: Output) -> Result<Exit> {
    let command = match command {
        Command::InWorkspace(command) => command,
        Command::Standalone(command) => return command.run(home, out),
    };
    let runtime = tokio::runtime::Runtime::new().map_err(Error::internal)?;
    let exit = runtime.block_on(async {
        let context = Context { session: Owner::open_default(home)?, out };
        let exit = Box::pin(run_in_step(command, &context)).await;
        context.session.close().await;
        exit
    });
    // A blocked read of standard input must not keep the process alive.
    runtime.shutdown_timeout(Duration::from_millis(500));
    exit
}

/// Fetches what the team has that is new, and passes on what the command changes. Neither can fail the command.
async fn run_in_step(command: InWorkspace, context: &Context) -> Result<Exit> {
    if matches!(&command, InWorkspace::Team(team) if team.reaches_the_team()) {
        return Box::pin(command.run(context)).await;
    }
    let Context { session, out } = context;
    let before = session.catch_up().await.err();
    before.iter().for_each(|error| out.warn(&error.to_string()));
    // For commands that stay, such as the MCP server.
    let in_step = session.keep_in_step();
    let exit = Box::pin(command.run(context)).await;
    drop(in_step);
    let after = session.pass_on_changes().await.err().filter(|error| Some(error) != before.as_ref());
    after.iter().for_each(|error| out.warn(&error.to_string()));
    exit
}
