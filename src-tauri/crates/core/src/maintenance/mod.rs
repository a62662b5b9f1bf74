//! Looking after the workspace itself.

mod backup;
mod doctor;

use std::path::PathBuf;

pub use self::backup::restore;
pub use self::doctor::{Diagnosis, Health, diagnose};

operations! { session;
    workspace_folder() -> PathBuf = Ok(session.home().to_owned());
    backup(file: PathBuf) -> () = session.backup(&file);
    restore(file: PathBuf) -> () = restore(session.home(), &file);
    is_secret_missing(entry: String) -> bool = crate::secrets::is_missing(&entry).await;
    doctor() -> Vec<Diagnosis> = Ok(diagnose(Ok(session)).await);
}
