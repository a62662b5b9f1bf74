//! PostgreSQL, MariaDB, SQLite and DuckDB, started by the tests themselves, and Trino, started by `scripts/trino`.
//!
//! | Variable | Effect |
//! |---|---|
//! | `TABLEKEEP_TEST_MYSQLD` | The path of MySQL's `mysqld`, used instead of MariaDB |
//! | `TABLEKEEP_TEST_PG_BIN` | A folder of PostgreSQL's programs, used instead of the installed ones |
//! | `TABLEKEEP_TEST_PGBOUNCER` | Readers reach the shared PostgreSQL through PgBouncer in transaction mode |
//! | `TABLEKEEP_TEST_STANDBY` | Readers use a standby of the shared PostgreSQL |

mod database;
mod duckdb;
mod front;
mod process;
mod proxy;
mod server;
mod session;
mod ssh;
mod trino;

pub use database::{Outage, TestDatabase};
pub use duckdb::Shell;
pub use process::{Daemon, Folder, free_port, program, run, wait_until};
pub use proxy::{Fault, Proxy};
pub use server::Server;
pub use session::{Rows, Session};
pub use ssh::SshServer;
use tablekeep_domain::Engine;
pub use trino::Trino;

/// Those on which every suite runs. The others get the contract, the guard's lists and a suite of their own.
pub const ENGINES: [Engine; 3] = [Engine::Postgres, Engine::Mysql, Engine::Sqlite];

/// The lines of a list that apply to this engine. Each starts with engines' initials and a bar.
pub fn cases(list: &str, engine: Engine) -> Vec<&str> {
    let initial = match engine {
        Engine::Postgres => 'p',
        Engine::Mysql => 'm',
        Engine::Sqlite => 's',
        Engine::Duckdb => 'd',
        Engine::Trino => 't',
    };
    let lines = list.lines().map(|line| line.split_once(" | ").unwrap());
    lines.filter(|(engines, _)| engines.contains(initial)).map(|(_, case)| case).collect()
}
