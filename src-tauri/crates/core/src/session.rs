//! On whose behalf an operation runs. Each of these types can do all that the one before it can.

use std::ops::Deref;
use std::sync::Arc;

use tablekeep_domain::{Error, ErrorCode, QuestionId, Result, Role};
use tablekeep_store::{Personal, Store};
use tokio_util::sync::CancellationToken;

use crate::Workspace;
use crate::ask::{HeldNames, Rehearsal, WindowTurns};
use crate::glossary::GlossaryCache;
use crate::tools::Naming;

/// One person, perhaps under a role. It has the model's tools and that person's questions, and no way to more.
#[derive(Clone)]
pub struct Session {
    workspace: Workspace,
    /// The name that the audit log and notes record.
    pub(crate) who: Arc<str>,
    /// Only an [`Owner`] starts without one.
    role: Option<String>,
    pub(crate) person: Option<Arc<str>>,
    pub(crate) naming: Naming,
    pub(crate) personal: Arc<Store<Personal>>,
    pub(crate) glossary_cache: Arc<GlossaryCache>,
    pub(crate) window_turns: Arc<WindowTurns>,
    pub(crate) hidden_question: Option<QuestionId>,
    pub(crate) held_names: Arc<HeldNames>,
    /// Set while it answers for an evaluation, when nothing that its model does is stored.
    pub(crate) rehearsal: Option<Arc<Rehearsal>>,
    /// Fires when the window stops the call that this session was made for.
    pub(crate) stop: CancellationToken,
}

/// What lasts from one call of a served person to the next.
#[derive(Clone)]
pub struct OwnGlossary {
    pub(crate) store: Arc<Store<Personal>>,
    pub(crate) cache: Arc<GlossaryCache>,
}

/// The account that has the workspace's files, and so may see all that is in them.
#[derive(Clone)]
pub struct Owner(Session);

/// An owner who may change what the organization shares. Only [`Owner::administrator`] makes one.
pub struct Administrator(Owner);

impl Session {
    /// Narrowed to the role that a person chose. With none chosen it stays as it is, so it never gets more.
    pub fn acting_as(&self, role: Option<&str>) -> Result<Self> {
        match (self.role_name(), role) {
            (Some(own), Some(other)) if own != other => {
                Err(Error::new(ErrorCode::Refused, format!("The role \"{own}\" cannot do that.")))
            }
            (own, chosen) => Ok(Self { role: own.or(chosen).map(str::to_owned), ..self.clone() }),
        }
    }

    /// No model of this session gets that verified question as an example, or another with the same SQL.
    pub fn hiding_question(&self, id: QuestionId) -> Self {
        Self { hidden_question: Some(id), ..self.clone() }
    }

    pub(crate) fn role_name(&self) -> Option<&str> {
        self.role.as_deref()
    }

    /// Its results have people's names where an administrator has allowed that, so they must not be stored.
    #[must_use]
    pub fn with_allowed_names(&self) -> Self {
        self.with_naming(Naming::AsAllowed)
    }

    pub(crate) fn with_naming(&self, naming: Naming) -> Self {
        Self { naming, ..self.clone() }
    }

    /// As it is defined at this moment.
    pub fn own_role(&self) -> Result<Option<Role>> {
        self.role_name().map(|name| self.role(name)).transpose()
    }
}

impl Owner {
    pub(crate) fn of(workspace: Workspace) -> Self {
        Self(Session {
            who: workspace.account.clone(),
            role: None,
            person: None,
            naming: Naming::Masked,
            personal: workspace.owner_store.clone(),
            glossary_cache: Arc::default(),
            window_turns: Arc::default(),
            hidden_question: None,
            held_names: Arc::default(),
            rehearsal: None,
            stop: CancellationToken::new(),
            workspace,
        })
    }

    pub(crate) fn stopped_by(&self, stop: CancellationToken) -> Self {
        Self(Session { stop, ..self.0.clone() })
    }

    /// For a caller of the server, who shares nothing of the owner's own.
    pub(crate) fn serving(&self, name: &str, role: &str, own: &OwnGlossary) -> Session {
        Session {
            who: name.into(),
            role: Some(role.to_owned()),
            person: Some(name.into()),
            personal: own.store.clone(),
            glossary_cache: own.cache.clone(),
            ..Self::of(self.workspace.clone()).0
        }
    }

    /// Refuses in a workspace that follows a publication.
    pub fn administrator(&self) -> Result<Administrator> {
        if self.is_follower()? {
            return Err(Error::new(
                ErrorCode::Refused,
                "This workspace follows a publication, so only its administrator can do that.",
            )
            .remedy("Ask the administrator, or keep databases of your own in another workspace (--home)."));
        }
        Ok(Administrator(self.clone()))
    }
}

impl Deref for Session {
    type Target = Workspace;

    fn deref(&self) -> &Workspace {
        &self.workspace
    }
}

impl Deref for Owner {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.0
    }
}

impl Deref for Administrator {
    type Target = Owner;

    fn deref(&self) -> &Owner {
        &self.0
    }
}
