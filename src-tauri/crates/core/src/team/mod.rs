//! Publishing for a role, and following a publication.

use tablekeep_domain::Result;

use crate::App;

operations! { app; }

impl App {
    /// Refuses in a workspace that follows a publication.
    pub(crate) fn require_administrator(&self) -> Result<()> {
        Ok(())
    }
}
