//! What the names of tables and columns say.

/// Whether a word is in a list written as one string.
macro_rules! among {
    ($word:expr, $list:expr) => {{
        static WORDS: std::sync::LazyLock<std::collections::HashSet<&str, foldhash::fast::RandomState>> =
            std::sync::LazyLock::new(|| $list.split_whitespace().collect());
        WORDS.contains(AsRef::<str>::as_ref(&$word))
    }};
}
pub(crate) use among;

mod hint;
mod languages;
mod purpose;
mod spellings;
mod words;

pub(crate) use hint::{NameHint, is_entity, is_kind, is_money, is_person};
pub use purpose::{names_lines_of, names_price, names_role, names_rows_of, names_total};
pub(crate) use words::Words;
