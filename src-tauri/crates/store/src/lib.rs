//! The workspace's SQLite files.
