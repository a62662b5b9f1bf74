//! The whole policy on values: which a card keeps, and which a query's result hides from a model.
//!
//! Recognition vetoes. A column that is personal or secret by its name, type or values keeps none, and is masked in
//! results. Beyond that, a card keeps a value only for a reason: it is a code, a label or a figure, it names a thing
//! that is not a person, or many different people share it. Other text is doubtful: the card has its pattern, and
//! results show it. A table of people has no sample rows, and no extreme that is one person's.

// What is recognized.
mod echoes;
mod fields;
mod names;
mod numbers;
mod pairs;
mod people;
mod recognition;
mod values;

// What is kept.
mod forms;
mod json_keys;
mod keeping;
mod literals;
mod pattern;
mod reasons;
mod sharing;
mod stored;
mod things;

// What is masked.
mod only_names;
mod results;

pub use keeping::{CodeScreen, is_in_doubt};
pub(crate) use keeping::{keep_harmless, rows_of};
pub use literals::{LiteralScreen, hides_values};
pub use names::looks_personal;
pub(crate) use names::personal_shape;
pub use only_names::{holds_only_names, is_only_a_name, is_personal_unexplained, looks_like_a_name};
pub use pairs::Pairs;
pub use pattern::stands_for_others;
pub(crate) use reasons::Table;
pub(crate) use recognition::{Clues, names_are_peoples};
pub use results::{MASK, is_personal_value, mask_document_rows, mask_row, mask_text};
pub(crate) use sharing::{Seen, survey};
pub use stored::{screen_changes, screen_stored};
pub use values::{is_placeholder, screen_value};
