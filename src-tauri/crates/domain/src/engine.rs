use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Postgres,
    /// MySQL and MariaDB.
    Mysql,
    Sqlite,
    Duckdb,
    Trino,
}

impl Engine {
    pub fn label(self) -> &'static str {
        match self {
            Self::Postgres => "PostgreSQL",
            Self::Mysql => "MySQL",
            Self::Sqlite => "SQLite",
            Self::Duckdb => "DuckDB",
            Self::Trino => "Trino",
        }
    }
}

/// What a connection to an engine is made of, and so what its form shows.
#[derive(Clone, Copy, Debug, Serialize, TS)]
pub struct EngineForm {
    pub engine: Engine,
    /// Names every product that the engine stands for.
    pub title: &'static str,
    pub location: DatabaseLocation,
    pub sections: &'static [FormSection],
}

#[derive(Clone, Copy, Debug, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum DatabaseLocation {
    /// A path, with no login.
    File,
    /// A host, a database and a login.
    Server { usual_port: u16 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FormSection {
    TimeZone,
    Tls,
    Ssh,
    /// Other hosts to fall back on.
    Failover,
    /// The kind of server, channel binding, session options and the application's name.
    Session,
    /// The database is one or more catalogs, and the password may be a token.
    Catalogs,
    /// Scans are billed, so bytes have a budget and values are read seldom.
    Billing,
}

impl EngineForm {
    pub fn has(&self, section: FormSection) -> bool {
        self.sections.contains(&section)
    }
}
