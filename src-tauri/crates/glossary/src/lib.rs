//! Glossary entries, the matcher, and the files that glossaries come in.
//!
//! Nothing here needs a store or a model. An [`Entry`] is [tidied](Entry::tidied) before it is saved, and a
//! [`Glossaries`] is built once per glossary version and answers every question from memory.

mod documents;
mod entry;
mod export;
mod files;
mod fold;
mod glossaries;
mod import;
pub mod limits;
mod matcher;
mod minutes;
mod missing;
mod near;
mod pdf;
mod prompt;
mod sheet_text;
mod transcript;

pub use documents::{document_paths, document_text, passages, quotes_source};
pub use entry::{Entry, GlossaryScope, Link};
pub use export::{ExportFormat, export, is_export};
pub use files::read_text;
pub use fold::spelling_key;
pub use glossaries::{Glossaries, Glossary, Loaded, Mention, Segment};
pub use import::*;
pub use minutes::{Hint, MinutesContext, minutes_context};
pub use missing::{LinkedTable, Missing, missing_columns};
pub use prompt::{BlockEntry, glossary_block};
pub use sheet_text::runs_as_formula;
pub use transcript::{read_transcript, transcript_text};
