//! The sign of a write to a database that is a file.

use std::path::Path;
use std::time::{Duration, SystemTime};

use tablekeep_domain::{Error, ErrorCode, Result};

/// The size and time of a file and of its write-ahead log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct State {
    main: Stamp,
    log: Option<Stamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Stamp {
    bytes: u64,
    modified: SystemTime,
    created: Option<SystemTime>,
}

impl Stamp {
    fn of(path: &Path) -> std::io::Result<Self> {
        let file = std::fs::metadata(path)?;
        if !file.is_file() {
            return Err(std::io::Error::other("it is not a file"));
        }
        Ok(Self { bytes: file.len(), modified: file.modified()?, created: file.created().ok() })
    }

    fn since_epoch(self) -> Duration {
        self.modified.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
    }
}

impl State {
    /// `log_suffix` is what the engine adds to the file's name.
    pub fn of(path: &Path, log_suffix: &str, engine: &str) -> Result<Self> {
        let unreadable = |cause| {
            Error { code: ErrorCode::Unreachable, ..Error::file("open", path, cause) }
                .remedy(format!("Check the path of the {engine} file."))
        };
        let mut log = path.canonicalize().map_err(unreadable)?.into_os_string();
        log.push(log_suffix);
        Ok(Self { main: Stamp::of(path).map_err(unreadable)?, log: Stamp::of(log.as_ref()).ok() })
    }

    pub fn has_log(self) -> bool {
        self.log.is_some()
    }

    pub fn bytes(self) -> u64 {
        self.main.bytes + self.log.map_or(0, |log| log.bytes)
    }

    /// Absent while a further write could get the same time, or a logged one may not be visible yet.
    pub fn marker(self) -> Option<String> {
        let stamps = [Some(self.main), self.log.filter(|log| log.bytes > 0)];
        let is_coarse = stamps[1].is_some() || self.main.since_epoch().subsec_nanos() == 0;
        let settling = Duration::from_millis(if is_coarse { 2000 } else { 20 });
        let parts = stamps.into_iter().flatten().map(|stamp| {
            let is_settled = stamp.modified.elapsed().is_ok_and(|age| age > settling);
            is_settled.then(|| format!("{}@{};", stamp.bytes, stamp.since_epoch().as_nanos()))
        });
        parts.collect()
    }
}
