//! What a publication is made of, in a file and in a database alike: a header, and items that change one by one.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tablekeep_domain::{
    Address, Card, Change, ConnectionOptions, Edits, Error, ErrorCode, Join, Note, Person, Reading, Result,
    Role, ServerInfo, Signal, TableName, TableState, VerifiedQuestion,
};
use tablekeep_store::Digests;

/// Raised whenever an older follower would misread an item. A new optional field does not raise it.
pub const FORMAT: u32 = 2;

/// A key starts with its item's kind.
pub const CONNECTION: &str = "c";
pub const SUMMARY: &str = "s";
pub const TABLE: &str = "t";
/// A table of the role that is out of reach for now. Its body is an exposure.
pub const HELD_BACK: &str = "h";
pub const ENTRY: &str = "g";
pub const QUESTION: &str = "q";
/// Only in the publication for [`SERVER`]. Its body is a [`PublishedAccess`].
pub const ACCESS: &str = "a";

/// Stands for a role in the publication that a team's server follows. No role can have this name.
pub const SERVER: &str = "/server";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    pub role: String,
    /// The publishing workspace's random id.
    pub workspace: String,
    pub revision: i64,
    pub published_at: Timestamp,
    /// Of every item's key and digest, so that a copy put together from updates can be shown to be whole.
    pub checksum: String,
}

pub struct Item {
    pub key: String,
    pub digest: String,
    /// JSON on one line.
    pub body: String,
}

impl Item {
    pub fn new(key: String, body: String) -> Self {
        Self { key, digest: short_hash(&body), body }
    }

    pub fn of(key: String, value: &impl Serialize) -> Result<Self> {
        Ok(Self::new(key, serde_json::to_string(value).map_err(Error::internal)?))
    }

    pub fn parse<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.body).map_err(|_| damaged())
    }
}

pub fn damaged() -> Error {
    Error::new(ErrorCode::File, "The publication is damaged or incomplete.")
        .remedy("Ask the administrator to publish it again.")
}

pub fn newer(what: &str, format: u32) -> Error {
    let message =
        format!("{what} is in a newer format ({format}) than this version of Tablekeep reads ({FORMAT}).");
    Error::new(ErrorCode::File, message).remedy("Upgrade Tablekeep.")
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    let digits = Sha256::digest(bytes).into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

fn short_hash(text: &str) -> String {
    let mut hash = sha256(text);
    hash.truncate(32);
    hash
}

/// A hash, because the key of a withdrawn item stays on the server and must not name it.
pub fn key(kind: &str, name: &str) -> String {
    format!("{kind}{}", short_hash(name))
}

pub fn table_key(connection: &str, table: &TableName) -> String {
    let TableName { catalog, schema, table } = table;
    let catalog = catalog.as_ref().map(|catalog| format!("\0{catalog}")).unwrap_or_default();
    key(TABLE, &format!("{connection}{catalog}\0{}\0{table}", schema.as_deref().unwrap_or_default()))
}

pub fn held_back_key(table_key: &str) -> String {
    table_key.replacen(TABLE, HELD_BACK, 1)
}

pub fn digests(items: &[Item]) -> Digests {
    items.iter().map(|item| (item.key.clone(), item.digest.clone())).collect()
}

pub fn checksum(digests: &Digests) -> String {
    sha256(digests.iter().flat_map(|(key, digest)| [key.as_str(), digest]).collect::<String>())
}

#[derive(Serialize, Deserialize)]
pub struct PublishedConnection {
    pub name: String,
    pub address: Address,
    pub options: ConnectionOptions,
    pub enabled: bool,
    pub server: Option<ServerInfo>,
    pub verified_at: Option<Timestamp>,
    pub checked_at: Option<Timestamp>,
    /// Here, so that an analysis does not send the whole summary again.
    pub summary_stale: bool,
    #[serde(default)]
    pub check_failed: bool,
    /// The terms that wait for review after a change to one of the role's tables.
    #[serde(default)]
    pub doubted_terms: Vec<String>,
}

/// What a server needs to give each caller no more than their role.
#[derive(Default, Serialize, Deserialize)]
pub struct PublishedAccess {
    pub roles: Vec<Role>,
    pub people: Vec<Person>,
    /// By connection, the tables of some role that are not published, whose names other roles must not read.
    pub unpublished: Vec<(String, TableName)>,
}

#[derive(Serialize, Deserialize)]
pub struct PublishedSummary {
    pub connection: String,
    pub text: String,
    pub built_at: Timestamp,
    pub drew_on: Vec<TableName>,
}

#[derive(Serialize, Deserialize)]
pub struct PublishedQuestion {
    pub connection: String,
    pub question: VerifiedQuestion,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PublishedTable {
    pub connection: String,
    pub name: TableName,
    pub column_count: u32,
    pub analyzed_at: Timestamp,
    /// The reasons stay behind, since they can name the administrator's account.
    pub failed: bool,
    pub values_not_checked: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partly_checked: bool,
    /// The role is allowed sample rows, whether or not the card has any.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sample_rows: bool,
    pub changes: Vec<Change>,
    /// A view's are those of the tables that it reads.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub signals: Vec<Signal>,
    /// Oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub readings: Vec<Reading>,
    /// The column that the readings' dates, and those of a stopped load, come from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dated_by: Option<String>,
    pub card: Card,
    pub edits: Edits,
    pub joins: Vec<Join>,
    pub notes: Vec<Note>,
    /// Newest first.
    pub history: Vec<PublishedEvent>,
    /// The role's tables that were renamed to this one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub formerly: Vec<TableName>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PublishedEvent {
    pub id: i64,
    pub at: Timestamp,
    pub state: TableState,
    pub changes: Vec<Change>,
}

impl PublishedTable {
    /// Filters the changes, present and past. An event that had nothing else to tell goes with its changes.
    pub fn retain_changes(&mut self, keep: impl Fn(&Change) -> bool) {
        self.changes.retain(&keep);
        self.history.retain_mut(|event| {
            let had_changes = !event.changes.is_empty();
            event.changes.retain(&keep);
            !(had_changes && event.changes.is_empty() && event.state == TableState::SchemaChanged)
        });
    }

    /// Newest first.
    pub fn all_changes(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().chain(self.history.iter().flat_map(|event| &event.changes))
    }
}
