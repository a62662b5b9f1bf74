use clap::Args;
use tablekeep_core::{BackgroundReport, CancellationToken, Result};

use crate::terminal::{Interrupts, local_time};
use crate::{Context, Exit};

/// Run the background checks without a window, printing a line for each
#[derive(Args)]
pub(crate) struct Watch {}

impl Watch {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let mut interrupts = Interrupts::listen()?;
        out.note(match session.is_watched() {
            true => "Another process is checking this workspace. Standing by to take over.",
            false => "Checking each connection at its interval. Press Ctrl-C to stop.",
        });
        let stop = CancellationToken::new();
        let watching = session.watch(stop.clone(), |report| {
            if out.show(&report, || line(&report)).is_err() {
                stop.cancel();
            }
        });
        tokio::select! {
            result = watching => result?,
            () = interrupts.next() => {}
        }
        Ok(Exit::Done)
    }
}

pub(super) fn line(report: &BackgroundReport) -> String {
    let failure = report
        .outcome
        .reason
        .as_ref()
        .map(|reason| super::tables::unverified(reason, report.outcome.verified_at));
    let said = [failure, report.news(), report.outcome.caveat()].into_iter().flatten();
    let text = said.reduce(|first, next| format!("{first}; {next}")).unwrap_or("nothing new".to_owned());
    format!("{}  {}: {text}", local_time(report.at), report.connection)
}
