//! Opening a workspace, which only its owner can, and closing it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tablekeep_domain::{Error, ErrorCode, Result};

use crate::{Clock, Owner, SystemClock, Workspace};

impl Owner {
    /// `home`, else `TABLEKEEP_HOME`, else the platform's data folder.
    pub fn locate_home(home: Option<PathBuf>) -> Result<PathBuf> {
        let home = home
            .or_else(|| std::env::var_os("TABLEKEEP_HOME").filter(|path| !path.is_empty()).map(PathBuf::from))
            .or_else(|| {
                Some(directories::ProjectDirs::from("", "", "Tablekeep")?.data_local_dir().to_owned())
            })
            .ok_or_else(|| {
                Error::new(ErrorCode::Workspace, "This account has no data folder.")
                    .remedy("Choose a workspace with --home or TABLEKEEP_HOME.")
            })?;
        std::path::absolute(&home).map_err(|error| Error::file("find", &home, error))
    }

    /// The workspace as a program opens it: on the system clock, with logging.
    pub fn open_default(home: Option<PathBuf>) -> Result<Self> {
        let owner = Self::open(&Self::locate_home(home)?, Arc::new(SystemClock))?;
        crate::logging::start(owner.home());
        Ok(owner)
    }

    pub fn open(home: &Path, clock: Arc<dyn Clock>) -> Result<Self> {
        let owner = Self::of(Workspace::open(home, clock)?);
        // On a full disk these fail, and reading what is stored must still work. They are tried at every start.
        let recovery = [
            owner.screen_stored_values(),
            owner.recover_runs(),
            owner.organization.finish_erasing(),
            owner.personal.finish_erasing(),
        ];
        for error in recovery.into_iter().filter_map(Result::err) {
            tracing::warn!(code = ?error.code, "recovery postponed");
        }
        Ok(owner)
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    /// Differs after any process has written to the workspace, or died in an analysis.
    pub fn revision(&self) -> Result<i64> {
        self.recover_runs()?;
        Ok(self.organization.revision()? + self.personal.revision()?)
    }

    /// Says goodbye to the servers, which otherwise log an aborted session. Closes the files for every clone,
    /// since a thread that still has one would end with the process and leave their logs behind.
    pub async fn close(&self) {
        self.close_usage();
        self.sources.close().await;
        self.organization.close();
        self.personal.close();
    }
}
