//! Approved definitions, and the candidates that wait to become them.

#[macro_use]
mod editor;

mod approval;
mod binding;
mod corrections;
mod entries;
mod finding;
mod finding_prompt;
mod link_targets;
mod matching;
mod minutes;
mod missing;
mod proposals;
mod review;
mod revising;
mod transfer;

use std::path::PathBuf;

pub use tablekeep_glossary::{Entry, GlossaryScope, Link};
use tablekeep_glossary::{ImportOptions, MinutesContext, import_headers};
pub use tablekeep_store::{AuditAction, AuditRow, CandidateId, CandidateSource, SourceKind, TermId};

pub use self::approval::Approval;
pub(crate) use self::binding::{Binding, WITHHELD_COLUMNS, WITHHELD_UNAVAILABLE};
pub use self::entries::{TermAttention, TermRow};
pub(crate) use self::finding::TermSearch;
pub use self::finding::{FindProgress, FindRequest};
pub use self::link_targets::LinkState;
pub(crate) use self::link_targets::{LinkTargets, LinkTargetsCache};
pub(crate) use self::matching::GlossaryCache;
pub use self::matching::{GlossaryMatch, LoadedTerm, MatchPreview, UsableLink};
pub use self::minutes::Minutes;
pub use self::proposals::Proposal;
pub use self::review::{BulkApproval, Candidate, Clash};
pub use self::transfer::{ImportOutcome, ImportReport, ImportRequest, ImportedRow};

operations! { session;
    glossary(scope: GlossaryScope) -> Vec<TermRow> = session.glossary(scope);
    add_term(scope: GlossaryScope, entry: Entry) -> TermRow = session.add_term(scope, entry);
    edit_term(scope: GlossaryScope, id: TermId, before: Entry, entry: Entry) -> TermRow =
        session.edit_term(scope, id, &before, entry);
    confirm_term(id: TermId) -> () = session.administrator()?.confirm_term(id);
    remove_term(scope: GlossaryScope, id: TermId) -> () = session.remove_term(scope, id);
    linked_columns(links: Vec<Link>) -> Vec<String> = session.linked_columns(&links);
    terms_of_table(connection: String, table: tablekeep_domain::TableName) -> Vec<TermRow> =
        session.terms_of_table(&connection, &table);
    terms_needing_attention(connection: String) -> TermAttention = session.terms_needing_attention(&connection);
    preview_match(question: String, role: Option<String>) -> MatchPreview =
        session.acting_as(role.as_deref())?.preview_match(&question);
    glossary_cap() -> usize = session.glossary_cap();
    set_glossary_cap(cap: usize) -> () = session.set_glossary_cap(cap);
    audit() -> Vec<AuditRow> = session.administrator()?.audit();
    candidates(scope: GlossaryScope) -> Vec<Candidate> = session.candidates(scope);
    rejected_candidates(scope: GlossaryScope) -> Vec<Candidate> = session.rejected_candidates(scope);
    candidate_count(scope: GlossaryScope) -> u32 = session.candidate_count(scope);
    edit_candidate(id: CandidateId, entry: Entry) -> () = session.edit_candidate(id, entry);
    approve_candidate(id: CandidateId, entry: Option<Entry>) -> Entry = session.approve_candidate(id, entry);
    approve_candidates(ids: Vec<CandidateId>) -> BulkApproval = session.approve_candidates(&ids);
    reject_candidates(ids: Vec<CandidateId>) -> () = session.reject_candidates(&ids);
    merge_candidate(id: CandidateId, into: Option<String>) -> Entry = session.merge_candidate(id, into.as_deref());
    undo_review(ids: Vec<CandidateId>) -> () = session.undo_review(&ids);
    import_glossary(request: ImportRequest) -> ImportReport = session.import_glossary(&request);
    import_headers(path: PathBuf, options: ImportOptions) -> Vec<String> = import_headers(&path, &options);
    export_glossary(scope: GlossaryScope, path: PathBuf, replace: crate::Replace) -> usize =
        session.export_glossary(scope, &path, replace);
    find_terms(request: FindRequest) -> FindProgress = session.administrator()?.find_terms(&request).await;
    find_terms_progress() -> Option<FindProgress> = Ok(session.find_terms_progress());
    cancel_find_terms() -> () = { session.cancel_find_terms(); Ok(()) };
    minutes_context(path: PathBuf, encoding: Option<String>) -> MinutesContext =
        session.minutes_context(&path, encoding.as_deref());
    write_minutes(path: PathBuf, encoding: Option<String>) -> Minutes =
        session.unless_stopped(session.write_minutes(&path, encoding.as_deref())).await;
}
