use clap::{Args, CommandFactory};
use clap_complete::Shell;
use tablekeep_core::Result;

use crate::terminal::Output;
use crate::{Arguments, Exit};

/// Print a shell's completion script
#[derive(Args)]
pub(crate) struct Completions {
    shell: Shell,
}

impl Completions {
    pub(super) fn run(self, out: Output) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "tablekeep", &mut script);
        let script = String::from_utf8_lossy(&script);
        out.show(&script, || script.to_string())
    }
}
