//! What the names of tables and columns say.

/// Whether a word is in a list written as one string.
macro_rules! among {
    ($word:expr, $list:expr) => {{
        static WORDS: std::sync::LazyLock<std::collections::HashSet<&str>> =
            std::sync::LazyLock::new(|| $list.split_whitespace().collect());
        WORDS.contains(AsRef::<str>::as_ref(&$word))
    }};
}
pub(crate) use among;

mod personal;
mod role;
mod spellings;
mod words;

pub use personal::looks_personal;
pub(crate) use personal::{PERSON_NAME, is_person, may_name_a_person, personal_shape};
pub(crate) use role::{Role, is_entity, is_kind, is_money};
pub(crate) use words::Words;
