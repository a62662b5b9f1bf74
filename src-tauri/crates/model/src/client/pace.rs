//! A rate limit belongs to the account, so one refused request makes all of them wait.

use std::time::Duration;

use parking_lot::Mutex;
use tablekeep_domain::{Error, ErrorCode, Result};
use tokio::time::Instant;

use crate::Halted;

/// A server that asks for more has a limit by the hour or the day.
pub(super) const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// Together they last three minutes, which outlasts any limit by the minute.
pub(super) const MOST_WAITS: u32 = 9;
const HALT_POLL: Duration = Duration::from_millis(50);

/// The pause after this many refusals in a row.
pub(super) fn back_off(refusals: u32) -> Duration {
    (Duration::from_millis(250) * 2u32.pow(refusals.min(8))).min(Duration::from_secs(60))
}

pub(super) struct Pace {
    most_waits: u32,
    state: Mutex<State>,
}

struct State {
    resume: Instant,
    /// Since any request was last answered.
    waits: u32,
    halted: Option<Halted>,
}

impl Pace {
    pub fn new(most_waits: u32) -> Self {
        Self { most_waits, state: Mutex::new(State { resume: Instant::now(), waits: 0, halted: None }) }
    }

    pub fn halt_when(&self, halted: Halted) {
        self.state.lock().halted = Some(halted);
    }

    pub fn go_on(&self) -> Result<()> {
        let halted = self.state.lock().halted.clone();
        if halted.is_some_and(|halted| halted()) {
            return Err(Error::new(ErrorCode::Cancelled, "The request to the model was cancelled."));
        }
        Ok(())
    }

    pub async fn wait_until(&self, end: Instant) -> Result<()> {
        while Instant::now() < end {
            tokio::time::sleep_until(end.min(Instant::now() + HALT_POLL)).await;
            self.go_on()?;
        }
        Ok(())
    }

    /// Waits until a request may start, and says when that was.
    pub async fn turn(&self) -> Result<Instant> {
        loop {
            let (now, resume) = (Instant::now(), self.state.lock().resume);
            if resume <= now {
                return Ok(now);
            }
            self.wait_until(resume).await?;
        }
    }

    pub fn answered(&self) {
        self.state.lock().waits = 0;
    }

    /// Notes that a request met the limit. False once waiting has not helped.
    pub fn slow_down(&self, started: Instant, asked: Option<Duration>) -> bool {
        let mut state = self.state.lock();
        let mut pause = asked.unwrap_or_default();
        // Requests that were refused together count once.
        if started >= state.resume {
            if state.waits == self.most_waits {
                return false;
            }
            state.waits += 1;
            pause = pause.max(back_off(state.waits));
        }
        state.resume = state.resume.max(Instant::now() + pause);
        true
    }
}
