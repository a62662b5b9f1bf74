use std::io::{self, Write};
use std::time::Duration;

use console::style;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use tablekeep_core::{Error, Result};

use super::plain;
use crate::Exit;

const TICK: Duration = Duration::from_millis(100);

#[derive(Clone, Copy)]
pub(crate) struct Output {
    pub(crate) json: bool,
}

impl Output {
    pub(crate) fn new(json: bool) -> Self {
        Self { json }
    }

    /// A command's result: `value` for scripts, or `text` for people.
    pub(crate) fn show(self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<Exit> {
        let line = match self.json {
            true => serde_json::to_string(value).map_err(Error::internal)?,
            false => plain(&text()),
        };
        self.line(&line)?;
        Ok(Exit::Done)
    }

    /// As it is, whatever the mode.
    pub(crate) fn line(self, line: &str) -> Result<()> {
        match writeln!(io::stdout().lock(), "{line}") {
            // The reader, such as `head`, has all that it wants.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::file("write", "standard output".as_ref(), error))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn note(self, text: &str) {
        let _ = writeln!(io::stderr(), "{}", plain(text));
    }

    pub(crate) fn warn(self, text: &str) {
        let _ = writeln!(io::stderr(), "{} {}", style("warning:").for_stderr().yellow().bold(), plain(text));
    }

    pub(crate) fn error(self, error: &Error) {
        let _ =
            writeln!(io::stderr(), "{} {}", style("error:").for_stderr().red().bold(), plain(&error.message));
        error.remedy.iter().for_each(|remedy| self.note(remedy));
    }

    /// Draws only on a terminal, and clears itself when dropped.
    pub(crate) fn progress_bar(self, length: u64) -> ProgressBar {
        let template = "{spinner} {bar:30.cyan/dim} {pos}/{len} {eta:>4} left  {wide_msg}";
        animated(ProgressBar::new(length), template)
    }

    /// Shows a spinner while `work` runs.
    pub(crate) async fn busy<T>(self, message: &str, work: impl Future<Output = T>) -> T {
        let _spinner =
            animated(ProgressBar::new_spinner().with_message(plain(message)), "{spinner} {msg} ({elapsed})");
        work.await
    }
}

fn animated(bar: ProgressBar, template: &str) -> ProgressBar {
    if !bar.is_hidden() {
        bar.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| bar.style()));
        bar.enable_steady_tick(TICK);
    }
    bar
}
