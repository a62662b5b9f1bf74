//! Read-only access to databases.
//!
//! Each engine is a module with its catalog and dialect, registered in `driver`. `read` decides what to read of a
//! table on any engine, and `net` speaks the wire protocols of PostgreSQL and MySQL.

mod budget;
mod check_list;
mod driver;
mod duckdb;
mod file_state;
mod idle;
mod mysql;
mod net;
mod postgres;
mod read;
mod result;
mod sample;
mod source;
mod sqlite;
mod trino;
mod url;

pub use driver::{Abilities, DRIVERS, Driver, dialect, driver, open};
pub use duckdb::duckdb_program;
pub use postgres::postgres_connection;
pub use read::MATCHED_WHOLE;
pub use result::cancelled;
pub use sample::*;
pub use source::*;
pub use url::{Url, display_url, parse_url, read_url, url_forms};
