//! Finds the user's own `duckdb` program.

use std::env;
use std::path::{Path, PathBuf};

use tablekeep_domain::{Error, ErrorCode, Result};

const VARIABLE: &str = "TABLEKEEP_DUCKDB";
const OLDEST: (u32, u32) = (1, 5);

/// The one that `TABLEKEEP_DUCKDB` names, or else the first on the usual paths.
pub fn duckdb_program() -> Result<PathBuf> {
    if let Some(named) = env::var_os(VARIABLE).filter(|named| !named.is_empty()) {
        return Ok(named.into());
    }
    // A window that was not started from a shell lacks the shell's PATH.
    let home = env::home_dir().unwrap_or_default();
    let installed = [".duckdb/cli/latest", ".local/bin", "/opt/homebrew/bin", "/usr/local/bin", "/usr/bin"];
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path)
        .chain(installed.map(|folder| home.join(folder)))
        .map(|folder| folder.join(format!("duckdb{}", env::consts::EXE_SUFFIX)))
        .find(|program| program.is_absolute() && program.is_file())
        .ok_or_else(|| {
            lacking("DuckDB files are read through the duckdb program, which was not found.".into())
        })
}

pub(super) fn lacking(message: String) -> Error {
    Error::new(ErrorCode::Unreachable, message).remedy(format!(
        "Install it with \"pip install --upgrade duckdb-cli\", or set {VARIABLE} to its path."
    ))
}

/// `version` is the program's own word, as in `v1.5.2`, if it gave one.
pub(super) fn require_recent(program: &Path, version: &str) -> Result<()> {
    let mut numbers = version.trim_start_matches('v').split('.').map_while(|number| number.parse().ok());
    if numbers.next().zip(numbers.next()).is_some_and(|found| found >= OLDEST) {
        return Ok(());
    }
    Err(lacking(format!("{} is not DuckDB {}.{} or later.", program.display(), OLDEST.0, OLDEST.1)))
}
