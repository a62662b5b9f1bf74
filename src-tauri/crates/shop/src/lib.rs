//! The sample shop database.
