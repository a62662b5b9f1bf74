//! The sample shop database: a small ERP-style SQLite file, and the release that changes it.

mod masters;
mod orders;
mod values;

use std::path::Path;

use fastrand::Rng;
use rusqlite::{Connection, OpenFlags, TransactionBehavior};
use tablekeep_domain::{Error, Result};

const SEED: u64 = 20_250_101;

/// Writes the shop as it is before the release. It replaces the file in one step, with the same rows every time.
pub fn create(path: &Path) -> Result<()> {
    replace(path).map_err(|cause| Error::file("write the sample shop to", path, cause))
}

/// Adds `ORDERS.RETURN_YN` and the status `R`, and drops `PAYROLL`. Does nothing the second time.
pub fn apply_release(path: &Path) -> Result<()> {
    let release = || {
        let mut shop = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        let transaction = shop.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if !has_returns(&transaction)? {
            transaction.execute_batch(include_str!("release.sql"))?;
        }
        transaction.commit()
    };
    release().map_err(|cause| Error::file("change the sample shop at", path, cause))
}

pub fn is_released(path: &Path) -> Result<bool> {
    Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)
        .and_then(|shop| has_returns(&shop))
        .map_err(|cause| Error::file("read the sample shop at", path, cause))
}

fn has_returns(shop: &Connection) -> rusqlite::Result<bool> {
    shop.prepare("SELECT 1 FROM pragma_table_info('ORDERS') WHERE name = 'RETURN_YN'")?.exists([])
}

fn replace(path: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().ok_or("it is not a file's path")?;
    std::fs::create_dir_all(folder)?;
    let draft = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
    fill(&draft)?;
    // SQLite would replay the old file's journal into the new one.
    for suffix in ["-journal", "-wal", "-shm"] {
        let mut leftover = path.clone().into_os_string();
        leftover.push(suffix);
        if Path::new(&leftover).exists() {
            std::fs::remove_file(leftover)?;
        }
    }
    Ok(draft.persist(path)?)
}

fn fill(path: &Path) -> rusqlite::Result<()> {
    let mut shop = Connection::open(path)?;
    let transaction = shop.transaction()?;
    transaction.execute_batch(include_str!("schema.sql"))?;
    let mut rng = Rng::with_seed(SEED);
    let masters = masters::fill(&transaction, &mut rng)?;
    orders::fill(&transaction, &mut rng, &masters)?;
    transaction.commit()
}

#[cfg(test)]
mod tests;
