//! Glossaries, their review lists and the audit log.
