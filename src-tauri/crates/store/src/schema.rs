//! The formats of the files. A released migration is never edited: a change is a new one at the end.

pub trait Schema {
    const FILE: &'static str;
    /// In SQLite's header, to tell this file from any other database.
    const APPLICATION_ID: i32;
    const MIGRATIONS: &'static [&'static str];
    /// Statements that drop whatever is made from the rest of the file, and so could repeat what is erased.
    const ON_ERASURE: &'static [&'static str] = &[];
}

/// Connections, cards and the organization glossary.
pub struct Organization;

/// One person's glossary, conversations and evaluations. Nothing here is ever published.
pub struct Personal;

/// Counts of calls. Nothing else depends on it, and a backup leaves it out.
pub struct Usage;

impl Schema for Usage {
    const FILE: &'static str = "usage.db";
    const APPLICATION_ID: i32 = i32::from_be_bytes(*b"TKus");
    const MIGRATIONS: &'static [&'static str] =
        &[concat!(include_str!("../schema/settings.sql"), include_str!("../schema/usage.sql"))];
}

impl Schema for Organization {
    const FILE: &'static str = "organization.db";
    const APPLICATION_ID: i32 = i32::from_be_bytes(*b"TKor");
    const MIGRATIONS: &'static [&'static str] = &[
        concat!(
            include_str!("../schema/settings.sql"),
            include_str!("../schema/organization/tables.sql"),
            include_str!("../schema/organization/runs.sql"),
            include_str!("../schema/glossary.sql"),
            include_str!("../schema/organization/review.sql"),
            include_str!("../schema/organization/team.sql"),
        ),
        include_str!("../schema/organization/decisions.sql"),
        include_str!("../schema/organization/screening.sql"),
        include_str!("../schema/organization/coverage.sql"),
        include_str!("../schema/organization/signals.sql"),
        include_str!("../schema/organization/joins.sql"),
        include_str!("../schema/organization/details.sql"),
        include_str!("../schema/organization/alerts.sql"),
        include_str!("../schema/organization/search.sql"),
        include_str!("../schema/organization/tenants.sql"),
        include_str!("../schema/organization/looks.sql"),
        include_str!("../schema/organization/files.sql"),
        include_str!("../schema/organization/questions.sql"),
        include_str!("../schema/organization/people.sql"),
        include_str!("../schema/organization/logins.sql"),
        include_str!("../schema/organization/history.sql"),
        include_str!("../schema/organization/doubts.sql"),
    ];
    const ON_ERASURE: &'static [&'static str] = crate::search::FORGET_INDEXES;
}

impl Schema for Personal {
    const FILE: &'static str = "personal.db";
    const APPLICATION_ID: i32 = i32::from_be_bytes(*b"TKpe");
    const MIGRATIONS: &'static [&'static str] = &[
        concat!(
            include_str!("../schema/settings.sql"),
            include_str!("../schema/glossary.sql"),
            include_str!("../schema/personal/review.sql"),
            include_str!("../schema/personal/conversations.sql"),
        ),
        include_str!("../schema/personal/evaluations.sql"),
    ];
}
