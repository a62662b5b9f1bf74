mod follow;
mod login;
mod manage;
mod publish;
mod report;

use clap::Args;
use tablekeep_core::{Result, SecretInput};

use crate::terminal::secret_input;

subcommands! { Commands;
    Publish(publish::Publish),
    Follow(follow::Follow),
    Unfollow(follow::Unfollow),
    Suggest(follow::Suggest),
    Login(login::Login),
    #[command(subcommand)]
    Team(manage::Team),
    Report(report::Report),
}

impl Commands {
    /// Whether it decides for itself when to reach the team, so that nothing is done around it.
    pub(crate) fn reaches_the_team(&self) -> bool {
        !matches!(self, Self::Login(_) | Self::Report(_))
    }
}

#[derive(Args)]
pub(crate) struct PasswordFlags {
    /// Read the database's password from standard input and keep it in the keyring
    #[arg(long, group = "password")]
    password_stdin: bool,
    /// Read the database's password from this environment variable each time
    #[arg(long, group = "password", value_name = "VAR")]
    password_env: Option<String>,
}

impl PasswordFlags {
    fn read(self) -> Result<SecretInput> {
        Ok(secret_input("password", self.password_stdin, self.password_env)?.unwrap_or_default())
    }
}
