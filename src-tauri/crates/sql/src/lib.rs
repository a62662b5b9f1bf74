//! Reads SQL and resolves its names, with no I/O.
//!
//! [`Statement::parse`] reads a query once, in an engine's [`Dialect`]. [`resolve`] turns it into a [`Resolved`], and
//! everything else is a function over that: whether it may run, the text to send, and where its values come from.

mod choices;
mod dialect;
mod flow;
mod formula;
mod outline;
mod parse;
mod permission;
mod redefinition;
mod refusal;
mod resolve;
mod resolved;
mod rewrite;

pub use sqlparser::{ast, dialect as grammar};

pub use crate::dialect::*;
pub use crate::flow::{Carried, Origin, Reach};
pub use crate::formula::{
    FormulaColumn, Reference, column_in_path, formula_columns, formula_references, with_formula,
};
pub use crate::outline::QueryOutline;
pub use crate::parse::{Place, StandIn, Statement};
pub use crate::permission::{Allowed, Permitted};
pub use crate::redefinition::{is_same_view, view_diff};
pub use crate::resolve::{Tables, resolve};
pub use crate::resolved::*;

/// The longest statement, in bytes.
pub const MAX_LENGTH: usize = 100_000;
/// The deepest nesting of parentheses.
pub const MAX_NESTING: usize = 40;

/// A chain of operators makes a tree as deep as the statement is long, and even dropping it recurses.
pub fn with_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(32 << 20, 64 << 20, work)
}

/// Whether a list of words, parted by spaces, holds this one.
fn has(list: &str, word: &str) -> bool {
    // Searching is many times faster than splitting, and most words are in no list.
    list.contains(word) && list.split(' ').any(|listed| listed == word)
}
