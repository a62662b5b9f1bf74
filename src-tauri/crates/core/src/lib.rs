//! Every operation of the product, shared by the window, the command and MCP.
//!
//! A module uses only those in the groups above its own. The exceptions only put the parts together: `workspace` and
//! `session` name the types of the features' fields, and `operations` lists their operations.

#[macro_use]
mod operations;

mod clock;
mod joins;
mod keyed;
mod linked_terms;
mod logging;
mod replacing;
mod source_pool;
mod workspace;

mod lookup;
mod privacy;

mod session;
mod stopping;
mod views;

mod impact;

mod model;
mod reach;
mod report;
mod usage;

mod glossary;
mod question_screen;
mod summary;
mod tables;
mod tenants;

mod tools;

mod pins;

mod checks;

mod verified;

mod analysis;
mod ask;
mod curation;
mod team;

mod decisions;

mod connections;
mod evaluation;
mod upgrade;

mod role_logins;

mod alerts;
mod opening;
mod people;
mod roles;
mod staging;

mod files;
mod maintenance;
mod overview;
mod sample_shop;
mod watch;

pub use alerts::AlertRow;
pub use analysis::*;
pub use ask::*;
pub use checks::*;
pub use clock::{Clock, SystemClock};
pub use connections::*;
pub use curation::*;
pub use evaluation::*;
pub use files::*;
pub use glossary::*;
pub use impact::{BriefCause, DefinitionKind, Impact, RankedChange};
pub use maintenance::*;
pub use operations::typescript;
pub use overview::{Concern, ConcernKind};
pub use people::*;
pub use replacing::Replace;
pub use report::ReportRequest;
pub use role_logins::TriedLogin;
pub use sample_shop::*;
pub use secrets::SecretInput;
pub use session::{Administrator, OwnGlossary, Owner, Session};
pub use summary::*;
pub use tablekeep_cards::card_text;
pub use tablekeep_domain::{Error, ErrorCode, Result};
pub use tablekeep_review::{Finding, FindingKind, Followed, FoundValue, Severity};
use tablekeep_secrets as secrets;
pub use tablekeep_sources::url_forms;
pub use tablekeep_store::RecentNote;
pub use tablekeep_store::{AlertFormat, Run, RunId, RunStatus, RunTable, RunTableStatus};
pub use tables::*;
pub use team::*;
pub use tokio_util::sync::CancellationToken;
pub use tools::*;
pub use usage::*;
pub use verified::*;
pub use watch::BackgroundReport;
pub use workspace::Workspace;
