//! Writing the decisions into a folder. A document stays in the file where it is, whoever named that file.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;

use serde::Serialize;
use tablekeep_domain::{Error, ErrorCode, Result, listed};
use tablekeep_store::write_atomically;
use ts_rs::TS;

use super::agreement::Agreements;
use super::documents::{document_of, text_of};
use super::file_names::{folded, wanted_path};
use super::fitting::fit_names;
use super::folder::{File, MANIFEST, check_manifest, manifest_text, read_files};
use crate::Administrator;
use crate::decisions::{Decision, private_keys, stored_decisions};

/// Paths are from the folder.
#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Exported {
    pub written: Vec<String>,
    pub removed: Vec<String>,
    /// How many files said the same already.
    pub unchanged: usize,
    /// How many questions were left out for quoting a personal value.
    pub private: usize,
}

type Documents<'a> = BTreeMap<String, Vec<&'a Decision>>;

/// What is to happen to a folder.
#[derive(Default)]
struct Changes {
    writes: Vec<(String, String)>,
    removals: Vec<String>,
    unchanged: usize,
    /// The files among those whose content the workspace never had.
    losses: Vec<String>,
}

impl Administrator {
    /// `replace` gives up edits in the files that were never applied.
    pub fn export_files(&self, folder: &Path, replace: bool) -> Result<Exported> {
        create_folder(folder)?;
        let mut files = read_files(folder)?;
        let (mut stored, agreements, private) = self.organization.read(|db| {
            fit_names(db, &mut files)?;
            Ok((stored_decisions(db)?, Agreements::read(db, folder)?, private_keys(db)?))
        })?;
        let private: HashMap<_, _> = private.iter().filter_map(|key| stored.remove_entry(key)).collect();
        let is_known = |decision: &Decision| {
            let key = decision.key();
            let own = stored.get(&key).or(private.get(&key));
            (agreements.knows(decision) || own.is_some_and(|own| own.fields() == decision.fields()))
                && !own
                    .is_some_and(|own| own.fields() == decision.fields() && own.is_approved_anew_in(decision))
        };
        let mut documents = Documents::new();
        stored
            .values()
            .for_each(|decision| documents.entry(document_of(decision)).or_default().push(decision));
        let mut changes = Changes::default();
        changes.settle_manifest(folder)?;
        files.iter().try_for_each(|file| changes.settle(file, &stored, &mut documents, is_known))?;
        changes.add_new(&files, documents)?;
        if !changes.losses.is_empty() && !replace {
            let message = format!(
                "The export would undo edits that were never applied, in {}.",
                listed(&changes.losses, 5)
            );
            return Err(Error::new(ErrorCode::Occupied, message)
                .remedy("Nothing was written. Apply them first, or add --replace to give them up."));
        }
        let exported = changes.carry_out(folder)?;
        self.organization.write(|db| Agreements::read(db, folder)?.note_export(db, &stored))?;
        Ok(Exported { private: private.len(), ..exported })
    }
}

impl Changes {
    fn settle_manifest(&mut self, folder: &Path) -> Result<()> {
        if check_manifest(folder).is_ok() {
            self.unchanged += 1;
            return Ok(());
        }
        self.losses.extend(folder.join(MANIFEST).exists().then(|| MANIFEST.to_owned()));
        self.writes.push((MANIFEST.to_owned(), manifest_text()?));
        Ok(())
    }

    /// Takes the file's document out of those that still need one.
    fn settle(
        &mut self,
        file: &File,
        stored: &BTreeMap<String, Decision>,
        documents: &mut Documents<'_>,
        is_known: impl Fn(&Decision) -> bool,
    ) -> Result<()> {
        let held: Vec<&Decision> = file.decisions.iter().flatten().map(|(_, decision)| decision).collect();
        let was_applied = file.decisions.is_ok() && held.iter().all(|decision| is_known(decision));
        let repeats_stored = held.iter().any(|decision| stored.contains_key(&decision.key()));
        match held.first().and_then(|first| documents.remove(&document_of(first))) {
            Some(own) => {
                let text = text_of(&own)?;
                // Its comments and line ends stay while it says the same.
                if text == text_of(&held)? {
                    self.unchanged += 1;
                    return Ok(());
                }
                self.writes.push((file.path.clone(), text));
            }
            None if file.is_marked || repeats_stored || (was_applied && !held.is_empty()) => {
                self.removals.push(file.path.clone());
            }
            None => return Ok(()),
        }
        self.losses.extend((!was_applied).then(|| file.path.clone()));
        Ok(())
    }

    fn add_new(&mut self, files: &[File], documents: Documents<'_>) -> Result<()> {
        let new: Vec<_> = documents.into_iter().map(|(key, own)| (wanted_path(own[0]), key, own)).collect();
        let mut wishes = HashMap::<String, isize>::new();
        let mut count = |path: &str, by| *wishes.entry(folded(path)).or_default() += by;
        files.iter().for_each(|file| count(&file.path, 1));
        self.removals.iter().for_each(|path| count(path, -1));
        new.iter().for_each(|(path, ..)| count(&format!("{path}.yaml"), 1));
        let wishes_for = |path: &str| wishes.get(&folded(path)).copied().unwrap_or_default();
        for (path, key, own) in new {
            let (plain, distinct) = (format!("{path}.yaml"), format!("{path}--{}.yaml", &key[..12]));
            let is_shared = wishes_for(&plain) > 1;
            self.losses.extend((is_shared && wishes_for(&distinct) > 0).then(|| distinct.clone()));
            self.writes.push((if is_shared { distinct } else { plain }, text_of(&own)?));
        }
        self.writes.sort();
        Ok(())
    }

    fn carry_out(self, folder: &Path) -> Result<Exported> {
        for relative in &self.removals {
            let path = folder.join(relative);
            fs::remove_file(&path).map_err(|error| Error::file("remove", &path, error))?;
            // Only an empty folder can go.
            let _ =
                path.ancestors().skip(1).take_while(|parent| *parent != folder).try_for_each(fs::remove_dir);
        }
        for (relative, text) in &self.writes {
            let path = folder.join(relative);
            create_folder(path.parent().unwrap_or(folder))?;
            write_atomically(&path, &[text])?;
        }
        let written = self.writes.into_iter().map(|(path, _)| path).collect();
        Ok(Exported { written, removed: self.removals, unchanged: self.unchanged, private: 0 })
    }
}

fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|error| Error::file("create the folder", path, error))
}
