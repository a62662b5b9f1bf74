//! The engines, and all that the rest of the product may know of one.

use std::sync::Arc;

use tablekeep_domain::{Address, ConnectionOptions, Engine, EngineForm, Result};
use tablekeep_sql::Dialect;

use crate::{Credentials, Source};

/// Nothing has a default, so a new engine must answer every question.
pub struct Driver {
    pub dialect: &'static Dialect,
    pub form: EngineForm,
    pub abilities: Abilities,
    pub(crate) urls: Urls,
    pub(crate) open: Opener,
}

type Opener = fn(&Address, &ConnectionOptions, Credentials) -> Result<Arc<dyn Source>>;

pub struct Abilities {
    /// Its tables' names have a schema.
    pub has_schemas: bool,
    /// A table can show each account other rows, so that its values must not be published.
    pub has_row_security: bool,
    /// It gives the definition of a view that the account cannot read.
    pub shows_unreadable_views: bool,
}

pub(crate) struct Urls {
    /// In lower case. Tablekeep writes the first.
    pub schemes: &'static [&'static str],
    /// Its JDBC driver counts `connectTimeout` in milliseconds, not in seconds.
    pub jdbc_counts_milliseconds: bool,
}

macro_rules! register {
    ($($engine:ident => $module:ident),* $(,)?) => {
        /// In the order in which they are offered.
        pub static DRIVERS: &[&Driver] = &[$(&crate::$module::DRIVER),*];

        pub fn driver(engine: Engine) -> &'static Driver {
            match engine {
                $(Engine::$engine => &crate::$module::DRIVER),*
            }
        }
    };
}

register! {
    Postgres => postgres,
    Mysql => mysql,
    Sqlite => sqlite,
    Duckdb => duckdb,
    Trino => trino,
}

pub fn dialect(engine: Engine) -> &'static Dialect {
    driver(engine).dialect
}

/// A source that connects on first use, and again whenever it has to.
pub fn open(
    address: &Address,
    options: &ConnectionOptions,
    credentials: Credentials,
) -> Result<Arc<dyn Source>> {
    (driver(address.engine).open)(address, options, credentials)
}
