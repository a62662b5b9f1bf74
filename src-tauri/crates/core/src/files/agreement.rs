//! The third side of the comparison: what each decision was when the workspace and files last agreed on it.
//!
//! It is kept in the workspace, so that the files hold nothing but decisions and any workspace's export will do.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use tablekeep_domain::{Error, Result};
use tablekeep_store::{Db, Organization};

use crate::decisions::Decision;

const EXPORTS: &str = "exports";
const MOST_EARLIER: usize = 20;

/// `None` where there is no such decision.
type Version = Option<String>;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Agreement {
    version: Version,
    earlier: Vec<Version>,
    /// For an edit made here, the number of the export that first held it.
    export: Option<u32>,
    /// An apply has found that edit in the files since.
    came_back: bool,
}

/// Which side moved, where the two differ.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Moved {
    Files,
    Workspace,
    /// Or it cannot be told.
    Both,
}

/// The agreements, as they bear on one folder.
pub(super) struct Agreements {
    by_key: HashMap<String, Agreement>,
    /// For each folder that was exported to, the number of the latest export that it is known to hold.
    exports: BTreeMap<String, u32>,
    folder: String,
}

impl Agreement {
    fn moved_to(&self, version: Version, export: Option<u32>) -> Self {
        let older = self.earlier.iter().filter(|old| **old != version).take(MOST_EARLIER);
        let earlier = [&self.version].into_iter().chain(older).cloned().collect();
        Self { version, earlier, export, came_back: false }
    }
}

impl Agreements {
    pub(super) fn read(db: &Db<'_, Organization>, folder: &Path) -> Result<Self> {
        let folder = folder.canonicalize().map_err(|error| Error::file("find", folder, error))?;
        Ok(Self {
            by_key: db.agreements()?.into_iter().collect(),
            exports: db.setting(EXPORTS)?.unwrap_or_default(),
            folder: folder.to_string_lossy().into_owned(),
        })
    }

    pub(super) fn who_moved(&self, key: &str, stored: Option<&Decision>, filed: Option<&Decision>) -> Moved {
        let agreed = self.by_key.get(key).cloned().unwrap_or_default();
        let (stored, filed) = (stored.map(Decision::version), filed.map(Decision::version));
        let is_superseded = agreed.export.is_some() && agreed.earlier.contains(&filed);
        let edited_here =
            if filed == agreed.version || is_superseded { Moved::Workspace } else { Moved::Both };
        if stored != agreed.version {
            return edited_here;
        }
        let Some(export) = agreed.export else { return Moved::Files };
        // The edit was exported, but perhaps to another folder, or to a branch that is not merged.
        match self.exports.get(&self.folder) {
            Some(held) if *held < export => edited_here,
            _ if agreed.came_back => Moved::Files,
            None => edited_here,
            // An old checkout looks just like a revert.
            Some(_) if is_superseded && filed.is_some() => Moved::Both,
            Some(_) => Moved::Files,
        }
    }

    /// Whether this very version was ever exported or applied here.
    pub(super) fn knows(&self, decision: &Decision) -> bool {
        let version = Some(decision.version());
        let agreed = self.by_key.get(&decision.key());
        agreed.is_some_and(|agreed| agreed.version == version || agreed.earlier.contains(&version))
    }

    pub(super) fn note_export(
        mut self,
        db: &Db<'_, Organization>,
        exported: &BTreeMap<String, Decision>,
    ) -> Result<()> {
        let number = self.latest_export() + 1;
        // With nothing exchanged before, no older files exist that the edits could be missing from.
        let export = (number > 1 || !self.by_key.is_empty()).then_some(number);
        self.note(db, exported, |_, agreed, version| {
            (agreed.version != version).then(|| agreed.moved_to(version, export))
        })?;
        self.exports.insert(self.folder, number);
        db.put_setting(EXPORTS, &self.exports)
    }

    /// The workspace now has all that is `filed` and nothing else, but for the keys that still `differ`.
    pub(super) fn note_apply(
        mut self,
        db: &Db<'_, Organization>,
        filed: &BTreeMap<String, Decision>,
        differ: &HashSet<&String>,
    ) -> Result<()> {
        self.note(db, filed, |key, agreed, version| match agreed.version == version {
            _ if differ.contains(key) => None,
            true => Some(Agreement { came_back: agreed.export.is_some(), ..agreed.clone() }),
            false => Some(agreed.moved_to(version, None)),
        })?;
        let latest = self.latest_export();
        match self.exports.get_mut(&self.folder).filter(|held| differ.is_empty() && **held < latest) {
            Some(held) => *held = latest,
            None => return Ok(()),
        }
        db.put_setting(EXPORTS, &self.exports)
    }

    fn latest_export(&self) -> u32 {
        self.exports.values().copied().max().unwrap_or_default()
    }

    /// Offers `next` each decision that is in the files or ever was, and stores what it changes.
    fn note(
        &self,
        db: &Db<'_, Organization>,
        filed: &BTreeMap<String, Decision>,
        next: impl Fn(&String, &Agreement, Version) -> Option<Agreement>,
    ) -> Result<()> {
        let none = Agreement::default();
        for key in filed.keys().chain(self.by_key.keys().filter(|key| !filed.contains_key(*key))) {
            let (agreed, decision) = (self.by_key.get(key).unwrap_or(&none), filed.get(key));
            if let Some(next) =
                next(key, agreed, decision.map(Decision::version)).filter(|next| next != agreed)
            {
                db.put_agreement(key, decision.and_then(Decision::connection), &next)?;
            }
        }
        Ok(())
    }
}
