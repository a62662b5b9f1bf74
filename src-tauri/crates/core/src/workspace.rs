//! What every session shares. Nothing of it is public: a program gets at it through a session.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tablekeep_domain::Result;
use tablekeep_store::{Locks, Organization, Personal, Store, create_private_folder};

use crate::Clock;
use crate::glossary::{GlossaryCache, LinkTargetsCache, TermSearch};
use crate::reach::Reaches;
use crate::source_pool::SourcePool;
use crate::stopping::Tickets;
use crate::team::TeamProgress;
use crate::tools::{QuestionIndexes, SearchIndexes};
use crate::usage::Meter;

/// An open workspace. Clones share it.
#[derive(Clone)]
pub struct Workspace(Arc<Shared>);

pub struct Shared {
    pub(crate) home: PathBuf,
    clock: Arc<dyn Clock>,
    /// The owner's name, which signs what the checks decide by themselves.
    pub(crate) account: Arc<str>,
    pub(crate) organization: Store<Organization>,
    /// The owner's personal store, for erasures and renames to reach. All else uses the session's.
    pub(crate) owner_store: Arc<Store<Personal>>,
    pub(crate) locks: Locks,
    pub(crate) sources: SourcePool,
    pub(crate) meter: Meter,
    pub(crate) reaches: Reaches,
    pub(crate) search_indexes: SearchIndexes,
    pub(crate) question_indexes: QuestionIndexes,
    pub(crate) organization_glossary: GlossaryCache,
    pub(crate) link_targets_cache: LinkTargetsCache,
    pub(crate) term_search: TermSearch,
    pub(crate) team_progress: TeamProgress,
    pub(crate) tickets: Tickets,
}

impl Deref for Workspace {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl Workspace {
    pub(crate) fn open(home: &Path, clock: Arc<dyn Clock>) -> Result<Self> {
        create_private_folder(home)?;
        Ok(Self(Arc::new(Shared {
            home: home.to_owned(),
            clock,
            account: whoami::username().as_deref().unwrap_or("unknown").into(),
            organization: Store::open(home)?,
            owner_store: Arc::new(Store::open(home)?),
            locks: Locks::new(home)?,
            sources: SourcePool::default(),
            meter: Meter::default(),
            reaches: Reaches::default(),
            search_indexes: SearchIndexes::default(),
            question_indexes: QuestionIndexes::default(),
            organization_glossary: GlossaryCache::default(),
            link_targets_cache: LinkTargetsCache::default(),
            term_search: TermSearch::default(),
            team_progress: TeamProgress::default(),
            tickets: Tickets::default(),
        })))
    }

    /// On a thread of its own, if the workspace is still open by then.
    pub(crate) fn later(&self, delay: Duration, work: fn(&Self)) {
        let shared = Arc::downgrade(&self.0);
        std::thread::spawn(move || {
            std::thread::sleep(delay);
            shared.upgrade().map(Self).iter().for_each(work);
        });
    }

    /// In whole seconds, as times are stored.
    pub(crate) fn now(&self) -> Timestamp {
        let now = self.clock.now();
        Timestamp::from_second(now.as_second()).unwrap_or(now)
    }
}
