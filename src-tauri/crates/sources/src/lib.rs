//! Read-only access to PostgreSQL, MySQL and SQLite.

mod sample;
mod source;
mod url;

pub use sample::*;
pub use source::*;
pub use url::{display_url, parse_url};
