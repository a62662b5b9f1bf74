//! In rollback-journal mode, a writer cannot commit while anyone reads. It says so by locking one byte of the file.

#[cfg(unix)]
pub(super) use unix::Writers;

#[cfg(unix)]
mod unix {
    use std::fs::File;
    use std::os::unix::fs::MetadataExt;
    use std::path::Path;
    use std::sync::Arc;

    use parking_lot::Mutex;

    use rustix::process::{Flock, FlockType, fcntl_getlk};

    const PENDING_BYTE: u64 = 0x4000_0000;

    type DeviceAndInode = (u64, u64);

    /// Closing any descriptor of a file drops every lock that this process has on it. So each file is opened once,
    /// and closed only after its last connection.
    static WATCHED: Mutex<Vec<(DeviceAndInode, Arc<File>)>> = Mutex::new(Vec::new());

    /// SQLite itself would not tell: its connections in one process share their locks.
    #[derive(Clone)]
    pub struct Writers(Option<Arc<File>>);

    impl Writers {
        pub fn of(path: &Path) -> std::io::Result<Self> {
            let id = path.metadata().map(|file| (file.dev(), file.ino()))?;
            let mut watched = WATCHED.lock();
            if let Some((_, file)) = watched.iter().find(|(known, _)| *known == id) {
                return Ok(Self(Some(Arc::clone(file))));
            }
            let file = Arc::new(File::open(path)?);
            watched.push((id, Arc::clone(&file)));
            Ok(Self(Some(file)))
        }

        pub fn are_waiting(&self) -> bool {
            let lock = Flock { start: PENDING_BYTE, length: 1, ..FlockType::ReadLock.into() };
            self.0.as_ref().is_some_and(|file| matches!(fcntl_getlk(&**file, &lock), Ok(Some(_))))
        }
    }

    impl Drop for Writers {
        fn drop(&mut self) {
            let mut watched = WATCHED.lock();
            self.0 = None;
            watched.retain(|(_, file)| Arc::strong_count(file) > 1);
        }
    }
}

/// Here each connection has locks of its own, so a new reader is turned away while a writer waits.
#[cfg(not(unix))]
#[derive(Clone)]
pub(super) struct Writers(std::path::PathBuf);

#[cfg(not(unix))]
impl Writers {
    pub fn of(path: &std::path::Path) -> std::io::Result<Self> {
        Ok(Self(path.to_owned()))
    }

    pub fn are_waiting(&self) -> bool {
        use rusqlite::{Connection, ErrorCode, OpenFlags};
        let read = Connection::open_with_flags(&self.0, OpenFlags::SQLITE_OPEN_READ_ONLY).and_then(|file| {
            file.busy_timeout(std::time::Duration::ZERO)?;
            file.execute_batch("PRAGMA schema_version")
        });
        read.is_err_and(|cause| cause.sqlite_error_code() == Some(ErrorCode::DatabaseBusy))
    }
}
