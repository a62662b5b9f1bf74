//! Read-only access to PostgreSQL, MySQL and SQLite.

mod sample;
mod source;

pub use sample::*;
pub use source::*;
