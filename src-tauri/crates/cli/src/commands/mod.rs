//! A file per subcommand. None holds a rule: each parses, calls core and prints.

/// Each line is a subcommand, in the order of the help. Its type gives its help text and has a `run`.
macro_rules! subcommands {
    ($group:ident; $($(#[$attribute:meta])* $name:ident($arguments:ty),)*) => {
        #[derive(clap::Subcommand)]
        pub(crate) enum $group { $($(#[$attribute])* $name(Box<$arguments>),)* }

        impl $group {
            pub(crate) async fn run(self, context: &$crate::Context) -> tablekeep_core::Result<$crate::Exit> {
                match self { $(Self::$name(arguments) => Box::pin(arguments.run(context)).await,)* }
            }
        }
    };
}

mod alert;
mod analyze;
mod backup;
mod cancel;
mod card;
mod changes;
mod check;
mod completions;
mod connection;
mod demo;
mod deprecation;
mod doctor;
mod edit;
mod erase;
mod evaluate;
mod files;
mod glossary;
mod join;
mod model;
mod person;
mod personal;
mod questions;
#[cfg(test)]
mod reference;
mod rename;
mod role;
mod runs;
mod serve;
mod signal;
mod summary;
mod tables;
mod team;
mod usage;
mod watch;

use std::path::PathBuf;

use clap::Subcommand;
use tablekeep_core::Result;

use crate::Exit;
use crate::terminal::Output;

#[derive(Subcommand)]
pub(crate) enum Command {
    #[command(flatten)]
    InWorkspace(InWorkspace),
    #[command(flatten)]
    Standalone(Standalone),
}

subcommands! { InWorkspace;
    Demo(demo::Demo),
    #[command(subcommand)]
    Connection(connection::Connection),
    Tables(tables::Tables),
    Check(check::Check),
    Analyze(analyze::Analyze),
    Cancel(cancel::Cancel),
    Runs(runs::Runs),
    Card(card::Card),
    Edit(edit::Edit),
    Personal(personal::Personal),
    #[command(subcommand)]
    Join(join::Join),
    #[command(subcommand)]
    Rename(rename::Rename),
    #[command(subcommand)]
    Deprecation(deprecation::Deprecation),
    Changes(changes::Changes),
    #[command(subcommand)]
    Signal(signal::SignalCommand),
    Cleanup(erase::Cleanup),
    Reset(erase::Reset),
    Summary(summary::Summary),
    Watch(watch::Watch),
    #[command(subcommand)]
    Alert(alert::AlertCommand),
    #[command(subcommand)]
    Model(model::Model),
    #[command(subcommand)]
    Role(role::RoleCommand),
    #[command(flatten)]
    Glossary(glossary::Commands),
    #[command(flatten)]
    Questions(questions::Commands),
    Evaluate(evaluate::Evaluate),
    #[command(flatten)]
    Team(team::Commands),
    #[command(subcommand)]
    Person(person::PersonCommand),
    Serve(serve::Serve),
    Usage(usage::Usage),
    Export(files::Export),
    Apply(files::Apply),
    Backup(backup::Backup),
}

/// Commands that must work when the workspace cannot be opened.
#[derive(Subcommand)]
pub(crate) enum Standalone {
    Restore(backup::Restore),
    Doctor(doctor::Doctor),
    Completions(completions::Completions),
}

impl Standalone {
    pub(crate) fn run(self, home: Option<PathBuf>, out: Output) -> Result<Exit> {
        match self {
            Self::Restore(arguments) => arguments.run(home, out),
            Self::Doctor(arguments) => arguments.run(home, out),
            Self::Completions(arguments) => arguments.run(out),
        }
    }
}
