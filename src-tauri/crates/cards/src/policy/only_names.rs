//! People's names, which are the one kind of personal value that an answer may hold.

use tablekeep_domain::{CardColumn, TableName};

use super::names::{PERSON_NAME, personal_shape};
use super::results::mask_text;
use crate::names::Words;

/// So many digits with no letter between them may be somebody's number.
const ID_DIGITS: usize = 6;

/// Whether analysis found the column personal for holding names, and for nothing graver.
pub fn holds_only_names(column: &CardColumn) -> bool {
    column.shape.as_deref() == Some(PERSON_NAME)
}

/// Whether a personal column is so only because of a flag, or of the column that a view takes it from.
pub fn is_personal_unexplained(column: &CardColumn) -> bool {
    matches!(column.shape.as_deref(), None | Some("personal"))
}

/// For a column that no analysis has read.
pub fn looks_like_a_name(table: &TableName, column: &str) -> bool {
    personal_shape(&Words::subject(table), &Words::of(column)) == Some(PERSON_NAME)
}

/// People type an email, a phone or an id number where a name was asked for.
pub fn is_only_a_name(text: &str) -> bool {
    let is_digit = |c: char| c.is_numeric();
    let is_number = |part: &str| part.chars().filter(|c| is_digit(*c)).count() >= ID_DIGITS;
    (text.contains(char::is_alphabetic) || !text.contains(is_digit))
        && !text.split(char::is_alphabetic).any(is_number)
        && !text.contains('@')
        && mask_text(text).is_none()
}
