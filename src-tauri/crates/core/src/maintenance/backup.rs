//! A backup is a zip file of the workspace's two stores and those of the people that it serves. Secrets stay in the keyring.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use tablekeep_domain::{Error, ErrorCode, Result};
use tablekeep_store::{Organization, Personal, Schema, ServedStores, Store, create_private_folder};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::alerts::carry_news_over;
use crate::people::carry_people_over;
use crate::{Clock, Owner, SystemClock};

const FILES: [&str; 2] = [Organization::FILE, Personal::FILE];
const LARGEST_STORE: u64 = 16 << 30;

impl Owner {
    /// Safe while other programs write. The file appears whole or not at all, readable by its owner only.
    pub fn backup(&self, file: &Path) -> Result<()> {
        let unwritable = |error: io::Error| Error::file("write", file, error);
        let file = std::path::absolute(file).map_err(unwritable)?;
        let folder = file.parent().unwrap_or(&file);
        if folder
            .canonicalize()
            .map_err(unwritable)?
            .starts_with(self.home().canonicalize().map_err(unwritable)?)
        {
            return Err(Error::invalid(
                "A backup cannot be kept inside the workspace, where cleanup would miss it.",
            )
            .remedy("Choose another folder."));
        }
        if file.exists() && open(&file).is_err() {
            return Err(Error::new(
                ErrorCode::Conflict,
                format!("{} exists and is not a backup.", file.display()),
            )
            .remedy("Choose another name."));
        }
        let copies = tempfile::tempdir_in(folder).map_err(unwritable)?;
        self.organization.copy_into(copies.path())?;
        self.personal.copy_into(copies.path())?;
        let mut names = FILES.map(str::to_owned).to_vec();
        self.personal.served().for_each(|id, store| {
            names.push(served_file(id));
            store.copy_into(&ServedStores::of(copies.path()).folder(id)?)
        })?;
        pack(copies.path(), &names, &file).map_err(unwritable)
    }
}

fn served_file(id: &str) -> String {
    format!("{}/{id}/{}", ServedStores::FOLDER, Personal::FILE)
}

fn pack(copies: &Path, names: &[String], file: &Path) -> io::Result<()> {
    let mut archive = ZipWriter::new(tempfile::NamedTempFile::new_in(copies)?);
    for name in names {
        archive.start_file(name, SimpleFileOptions::default().large_file(true))?;
        io::copy(&mut File::open(copies.join(name))?, &mut archive)?;
    }
    let draft = archive.finish()?;
    draft.as_file().sync_all()?;
    draft.persist(file)?;
    Ok(())
}

fn open(file: &Path) -> Result<ZipArchive<File>> {
    let archive = ZipArchive::new(File::open(file).map_err(|error| Error::file("read", file, error))?).ok();
    archive
        .filter(|archive| FILES.iter().all(|name| archive.index_for_name(name).is_some()))
        .ok_or_else(|| unusable(file))
}

fn unusable(file: &Path) -> Error {
    Error::invalid(format!("{} is not a whole Tablekeep backup.", file.display()))
        .remedy("Nothing was changed. Choose a file that `tablekeep backup` wrote.")
}

/// Replaces all that the workspace holds, even if it is damaged. The backup is checked in full first.
pub fn restore(home: &Path, file: &Path) -> Result<()> {
    let mut archive = open(file)?;
    let temporary = tempfile::tempdir().map_err(|error| Error::file("unpack", file, error))?;
    let copies = temporary.path().join("private");
    create_private_folder(&copies)?;
    let id_in = |name: &str| {
        name.split('/')
            .nth(1)
            .filter(|id| ServedStores::is_id(id) && served_file(id) == name)
            .map(str::to_owned)
    };
    let ids: Vec<String> = archive.file_names().flatten().filter_map(|name| id_in(&name)).collect();
    let served = ServedStores::of(&copies);
    let folders = ids.iter().map(|id| served.folder(id)).collect::<Result<Vec<_>>>()?;
    for name in FILES.map(str::to_owned).into_iter().chain(ids.iter().map(|id| served_file(id))) {
        let mut packed = archive.by_name(&name).map_err(|_| unusable(file))?.take(LARGEST_STORE);
        let unpacked = File::create(copies.join(name)).and_then(|mut copy| io::copy(&mut packed, &mut copy));
        match unpacked {
            Ok(1..) => {}
            Err(error) if error.kind() == io::ErrorKind::StorageFull => {
                return Err(Error::file("unpack", file, error));
            }
            _ => return Err(unusable(file)),
        }
    }
    let (organization, personal) =
        (checked::<Organization>(&copies, file)?, checked::<Personal>(&copies, file)?);
    folders.iter().try_for_each(|folder| checked::<Personal>(folder, file).map(drop))?;
    // Here, so that the values which an upgrade removes never reach the workspace.
    Owner::open(&copies, Arc::new(SystemClock))?.screen_stored_values()?;
    organization.write(tablekeep_team::pause_publications)?;
    create_private_folder(home)?;
    // A damaged workspace cannot say what its alerts were told, and is restored all the same.
    let mut present = Vec::new();
    let carry_over = |replaced: Store<Organization>| {
        present = replaced.read(|old| old.people())?;
        replaced.read(|old| organization.write(|new| carry_news_over(old, new)))
    };
    if let Err(error) = Store::open(home).and_then(carry_over)
        && error.code != ErrorCode::WorkspaceDamaged
    {
        return Err(error);
    }
    organization.write(|db| carry_people_over(&present, db, SystemClock.now()))?;
    organization.restore_into(home)?;
    served.for_each(|id, store| store.restore_into(&ServedStores::of(home).folder(id)?))?;
    personal.restore_into(home)
}

fn checked<S: Schema>(copies: &Path, file: &Path) -> Result<Store<S>> {
    let store = Store::open(copies).and_then(|store| store.verify().map(|()| store));
    store.map_err(|error| match error.code {
        ErrorCode::Refused => {
            Error::new(error.code, format!("{} was written by a newer version of Tablekeep.", file.display()))
                .remedy("Upgrade Tablekeep to restore it.")
        }
        _ => unusable(file),
    })
}
