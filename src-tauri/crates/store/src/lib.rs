//! The workspace's SQLite files. This crate holds queries; the rules live in core.

mod cards;
mod columns;
mod connections;
mod db;
mod file;
mod history;
mod notes;
mod roles;
mod runs;
mod schema;
mod settings;
mod summaries;
mod tables;

pub use db::Db;
pub use file::Store;
pub use history::HistoryEntry;
pub use runs::{Run, RunId, RunStatus, RunTable, RunTableStatus};
pub use schema::{Organization, Personal, Schema};
pub use summaries::StoredSummary;
