//! Turns what a source reads into cards, and cards into text.

mod catalog;
mod code_column;
mod code_set;
mod code_table;
mod column;
mod known_codes;
mod links;
mod names;
mod open_set;
mod policy;
mod read;
mod rows;
mod text;
mod values;
mod watch_plan;

pub use catalog::CatalogFacts;
pub use column::withheld_before_reading;
pub use known_codes::{remember_codes, settle_codes};
pub use links::{JoinToMeasure, LinkFacts, PossibleJoins};
pub use names::{names_lines_of, names_price, names_role, names_rows_of, names_total};
pub use policy::{
    CodeScreen, LiteralScreen, MASK, Pairs, hides_values, is_in_doubt, is_personal_value, is_placeholder,
    looks_personal, mask_document_rows, mask_row, mask_text, screen_changes, screen_stored, screen_value,
    stands_for_others,
};
pub use policy::{holds_only_names, is_only_a_name, is_personal_unexplained, looks_like_a_name};
pub use read::{CardRequest, read_cards};
pub use text::{card_text, filter_sql, stated_facts};
pub use values::{TextTime, time_shape};
pub use watch_plan::watch_plan;
