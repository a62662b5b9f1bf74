//! Turns what a source reads into cards, and cards into text.

mod catalog;
mod code_column;
mod code_set;
mod code_table;
mod column;
mod links;
mod names;
mod read;
mod text;
mod values;

pub use catalog::Catalog;
pub use column::withheld_before_reading;
pub use links::{LinkFacts, infer_joins};
pub use names::looks_personal;
pub use read::{CardRequest, read_cards};
pub use text::card_text;
pub use values::screen_value;
