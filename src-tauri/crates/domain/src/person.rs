use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Someone who may call the team's server with a token.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Person {
    /// Names their personal store. It is random, so that a later namesake inherits nothing.
    pub id: String,
    pub name: String,
    pub role: String,
    pub token_hash: String,
    pub issued_at: Timestamp,
    /// What the token was meant to last. A restore can end it sooner.
    pub lifetime_seconds: Option<u32>,
    pub expires_at: Option<Timestamp>,
}

impl Person {
    pub fn is_expired(&self, now: Timestamp) -> bool {
        self.expires_at.is_some_and(|at| at <= now)
    }
}
