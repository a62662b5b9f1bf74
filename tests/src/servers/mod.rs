//! PostgreSQL, MariaDB and SQLite, started by the tests themselves.
