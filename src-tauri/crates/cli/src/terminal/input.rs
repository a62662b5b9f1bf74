use std::io::{self, IsTerminal};
use std::time::Duration;

use console::Term;
use jiff::{Span, SpanRelativeTo};
use tablekeep_core::{Error, ErrorCode, Result, SecretInput};

use super::plain;

/// For `value_parser`: "30s", "15m", "1h 30m", "2d".
pub(crate) fn duration(text: &str) -> Result<Duration, String> {
    let span =
        text.trim().parse::<Span>().and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    let positive = span.ok().filter(|span| span.is_positive()).map(|span| span.unsigned_abs());
    positive.ok_or_else(|| "give a length of time with its unit, such as 30s, 15m, 1h or 2d".to_owned())
}

/// For `value_parser`: a duration in whole seconds.
pub(crate) fn seconds(text: &str) -> Result<u32, String> {
    u32::try_from(duration(text)?.as_secs()).map_err(|_| "that is too long".to_owned())
}

/// As in "500MB" or "1.5 TB".
pub(crate) fn bytes(text: &str) -> Result<u64, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power = ["b", "kb", "mb", "gb", "tb"].iter().position(|known| unit.eq_ignore_ascii_case(known));
    match (number.trim().parse::<f64>(), power) {
        (Ok(number), Some(power)) if number >= 0.0 => {
            Ok((number * 1000_f64.powi(power as i32)).round() as u64)
        }
        _ => Err("write a number and B, kB, MB, GB or TB, as in 500MB".to_owned()),
    }
}

/// The secret that a pair of flags such as `--password-stdin` and `--password-env` names, if either was given.
pub(crate) fn secret_input(
    what: &str,
    from_stdin: bool,
    variable: Option<String>,
) -> Result<Option<SecretInput>> {
    if !from_stdin {
        return Ok(variable.map(|variable| SecretInput::Environment { variable }));
    }
    let line = if io::stdin().is_terminal() {
        Term::stderr()
            .write_str(&format!("Enter the {what}: "))
            .and_then(|()| Term::stderr().read_secure_line())
    } else {
        io::stdin().lines().next().unwrap_or_else(|| Ok(String::new()))
    };
    match line.map_err(|error| Error::file("read", "standard input".as_ref(), error))? {
        line if line.is_empty() => Err(Error::invalid(format!("Standard input held no {what}."))),
        line => Ok(Some(SecretInput::Value { value: line.into() })),
    }
}

pub(crate) fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Asks a person to agree to `what`, which names what will be deleted. A script has to say `--yes`.
pub(crate) fn confirm(what: &str) -> Result<()> {
    if !is_interactive() {
        return Err(
            Error::new(ErrorCode::Refused, what).remedy("Nothing was changed. Add --yes to go ahead.")
        );
    }
    let terminal = Term::stderr();
    let answer =
        terminal.write_str(&format!("{} Go ahead? [y/N] ", plain(what))).and_then(|()| terminal.read_line());
    match answer.unwrap_or_default().trim().to_lowercase().as_str() {
        "y" | "yes" => Ok(()),
        _ => Err(Error::new(ErrorCode::Cancelled, "Nothing was changed.")),
    }
}

/// Listens for Ctrl-C, and for a service manager's request to stop, from the moment that it is made.
pub(crate) struct Interrupts {
    #[cfg(unix)]
    signals: [tokio::signal::unix::Signal; 2],
    #[cfg(windows)]
    signals: [tokio::signal::windows::CtrlC; 1],
}

impl Interrupts {
    pub(crate) fn listen() -> Result<Self> {
        #[cfg(unix)]
        let signals = {
            use tokio::signal::unix::{SignalKind, signal};
            [
                signal(SignalKind::interrupt()).map_err(Error::internal)?,
                signal(SignalKind::terminate()).map_err(Error::internal)?,
            ]
        };
        #[cfg(windows)]
        let signals = [tokio::signal::windows::ctrl_c().map_err(Error::internal)?];
        Ok(Self { signals })
    }

    pub(crate) async fn next(&mut self) {
        futures::future::select_all(self.signals.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
    }
}
