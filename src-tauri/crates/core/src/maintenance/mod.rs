//! Looking after the workspace itself.

mod backup;
mod doctor;

use std::path::PathBuf;

pub use self::backup::restore;
pub use self::doctor::{Diagnosis, Health, diagnose};

operations! { app;
    workspace_folder() -> PathBuf = Ok(app.home().to_owned());
    backup(file: PathBuf) -> () = app.backup(&file);
    restore(file: PathBuf) -> () = restore(app.home(), &file);
    doctor() -> Vec<Diagnosis> = Ok(diagnose(Ok(app)).await);
}
