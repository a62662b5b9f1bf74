use std::path::Path;
use std::sync::LazyLock;

use sqlx::{AssertSqlSafe, Connection, MySqlConnection, PgConnection, Row};
use tokio::runtime::Runtime;

/// Each cell in the engine's own text.
pub type Rows = Vec<Vec<Option<String>>>;

/// Blocks on a runtime of its own, so that plain and async tests can both call it.
pub(super) fn block_on<T: Send>(future: impl Future<Output = T> + Send) -> T {
    static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
    std::thread::scope(|scope| scope.spawn(|| RUNTIME.block_on(future)).join().unwrap())
}

/// One open connection. Its transaction and locks last until it is dropped.
pub enum Session {
    Postgres(PgConnection),
    Mysql(MySqlConnection),
    Sqlite(rusqlite::Connection),
    Duckdb(super::Shell),
    Trino(super::Trino),
}

macro_rules! fetch {
    ($connection:expr, $sql:expr) => {{
        let rows = block_on(sqlx::raw_sql(AssertSqlSafe($sql)).fetch_all($connection));
        let rows = rows.unwrap_or_else(|error| panic!("{error}\nin: {:.2000}", $sql));
        let text = |cell: Option<&str>| cell.map(str::to_owned);
        rows.iter().map(|row| (0..row.len()).map(|at| text(row.get_unchecked(at))).collect()).collect()
    }};
}

impl Session {
    pub fn connect(url: &str) -> sqlx::Result<Self> {
        // The driver by itself would refuse some of the certificates that tests give their servers.
        let plain = |mode| format!("{url}{}sslmode={mode}", if url.contains('?') { '&' } else { '?' });
        Ok(match url.strip_prefix("sqlite:") {
            Some(path) => Self::Sqlite(sqlite(path.as_ref())),
            None if let Some(path) = url.strip_prefix("duckdb:") => {
                Self::Duckdb(super::Shell::open(path.as_ref()).map_err(std::io::Error::other)?)
            }
            None if url.starts_with("mysql") => {
                Self::Mysql(block_on(MySqlConnection::connect(&plain("disabled")))?)
            }
            None => Self::Postgres(block_on(PgConnection::connect(&plain("disable")))?),
        })
    }

    /// Runs any number of statements.
    pub fn execute(&mut self, sql: &str) {
        match self {
            Self::Sqlite(file) => file.execute_batch(sql).unwrap_or_else(|error| panic!("{error:.2000}")),
            _ => drop(self.query(sql)),
        }
    }

    pub fn query(&mut self, sql: &str) -> Rows {
        match self {
            Self::Postgres(connection) => fetch!(connection, sql),
            Self::Mysql(connection) => fetch!(connection, sql),
            Self::Trino(trino) => trino.query(sql),
            Self::Duckdb(shell) => {
                shell.run(sql).unwrap_or_else(|error| panic!("{error}\nin: {sql:.2000}")).1
            }
            Self::Sqlite(file) => {
                let mut statement = file.prepare(sql).unwrap();
                let width = statement.column_count();
                let rows =
                    statement.query_map([], |row| (0..width).map(|at| row.get(at).map(text)).collect());
                rows.unwrap().map(Result::unwrap).collect()
            }
        }
    }
}

fn sqlite(path: &Path) -> rusqlite::Connection {
    let file = rusqlite::Connection::open(path).unwrap();
    file.execute_batch("PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF").unwrap();
    file
}

fn text(value: rusqlite::types::Value) -> Option<String> {
    use rusqlite::types::Value;
    match value {
        Value::Null => None,
        Value::Integer(number) => Some(number.to_string()),
        Value::Real(number) => Some(format!("{number:?}")),
        Value::Text(text) => Some(text),
        Value::Blob(bytes) => Some(String::from_utf8_lossy(&bytes).into_owned()),
    }
}
