//! The personal stores of those whom the server serves, each in a folder of its own.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use tablekeep_domain::{Error, Result};

use crate::{Personal, Schema, Store, create_private_folder};

pub struct ServedStores(PathBuf);

impl ServedStores {
    pub const FOLDER: &str = "people";

    pub fn of(home: &Path) -> Self {
        Self(home.join(Self::FOLDER))
    }

    /// An id may come from a publication or a backup, and must not lead out of the folder.
    pub fn is_id(text: &str) -> bool {
        (1..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
    }

    /// Creates it if it is missing.
    pub fn folder(&self, id: &str) -> Result<PathBuf> {
        if !Self::is_id(id) {
            return Err(Error::internal("a person's id is not valid"));
        }
        let folder = self.0.join(id);
        create_private_folder(&folder).map(|()| folder)
    }

    pub fn open(&self, id: &str) -> Result<Store<Personal>> {
        let store = Store::open_small(&self.folder(id)?)?;
        store.finish_erasing().map(|()| store)
    }

    pub fn has(&self, id: &str) -> bool {
        Self::is_id(id) && self.0.join(id).join(Personal::FILE).exists()
    }

    /// Opens one at a time.
    pub fn for_each(&self, mut work: impl FnMut(&str, &Store<Personal>) -> Result<()>) -> Result<()> {
        let unreadable = |error| Error::file("read", &self.0, error);
        let entries = match fs::read_dir(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            entries => entries.map_err(unreadable)?,
        };
        for entry in entries {
            if let Some(id) = entry.map_err(unreadable)?.file_name().to_str().filter(|id| self.has(id)) {
                work(id, &self.open(id)?)?;
            }
        }
        Ok(())
    }

    pub fn remove(&self, id: &str) -> Result<()> {
        if !self.has(id) {
            return Ok(());
        }
        let folder = self.0.join(id);
        fs::remove_dir_all(&folder).map_err(|error| Error::file("remove", &folder, error))
    }
}

impl Store<Personal> {
    /// Those of the workspace whose owner has this store.
    pub fn served(&self) -> ServedStores {
        ServedStores::of(self.folder())
    }
}
