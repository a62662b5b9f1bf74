//! Read-only access to PostgreSQL, MySQL and SQLite.
