//! Ranks tables for a question.
//!
//! Build an [`Index`] from one [`Document`] per table, and ask it with [`Index::search`]. A document is known by
//! its position among those given. An index can be serialized, and revised without the documents that did not change.

mod building;
mod groups;
mod index;
mod links;
mod lists;
mod matching;
mod meanings;
mod questions;
mod ranking;
mod style;
mod tenants;
mod variety;
mod weights;
mod words;

pub use building::Revision;
pub use index::Index;
pub use questions::QuestionIndex;

/// What is known about one table. Any part but the name may be empty.
#[derive(Clone, Debug, Default)]
pub struct Document {
    /// Tables with the same schema support each other, so include the connection when the index spans several.
    pub schema: Option<String>,
    pub name: String,
    /// The table's comment and description.
    pub description: String,
    pub search_words: Vec<String>,
    pub columns: Vec<Column>,
    pub notes: Vec<String>,
    /// Code values and their labels.
    pub codes: Vec<String>,
    /// The glossary terms that link to the table.
    pub terms: Vec<String>,
    /// The documents that it joins. One side of a join is enough.
    pub joins: Vec<usize>,
    /// It ranks after every other table that is found.
    pub deprecated: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Column {
    pub name: String,
    pub description: String,
}

#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub question: &'a str,
    pub limit: usize,
    /// Documents linked by the glossary terms that matched the question. They come first, in this order.
    pub linked: &'a [usize],
}

impl<'a> Search<'a> {
    /// With no glossary links.
    pub fn new(question: &'a str, limit: usize) -> Self {
        Self { question, limit, linked: &[] }
    }
}
