//! Which literals of a view's SQL a card shows.

use std::collections::HashSet;

use tablekeep_domain::{Card, CardColumn};

use super::forms::{is_figure, is_plain_word, is_short};
use super::keeping::is_in_doubt;
use super::pattern::placeholder;
use super::results::MASK;
use super::values::{is_placeholder, screen_value};
use crate::names::among;
use crate::values::time_shape;

/// A whole number of so many digits may identify somebody.
const IDENTIFIER_DIGITS: usize = 8;

/// Whether a literal that goes with this column may be one of the values that its card leaves out.
pub fn hides_values(column: &CardColumn) -> bool {
    column.withheld.is_some() || is_in_doubt(column)
}

/// What the reader gets anyway from the cards of a view and of its tables.
#[derive(Default)]
pub struct LiteralScreen {
    values: HashSet<String>,
    json_keys: HashSet<String>,
}

impl LiteralScreen {
    pub fn allow(&mut self, card: &Card) {
        for values in card.columns.iter().map(|column| &column.values) {
            let paths = values.json.iter().flat_map(|json| &json.keys).map(|key| &key.path);
            self.json_keys.extend(paths.flat_map(|path| words(path)).map(str::to_owned));
            self.values
                .extend(values.codes.iter().flat_map(|set| &set.values).map(|code| code.value.clone()));
            self.values.extend(values.frequent.iter().map(|(value, _)| value.clone()));
        }
    }

    /// The literal, or a placeholder. It is `guarded` if it goes with a column that hides its values.
    pub fn screen(&self, literal: &str, guarded: bool) -> String {
        let screened = screen_value(literal);
        if is_placeholder(&screened) || literal == MASK {
            return screened.into_owned();
        }
        // A separator, a JSON path or a date's format.
        let is_syntax = literal.chars().filter(|c| c.is_alphanumeric()).count() <= 1
            || words(literal).all(|word| {
                self.json_keys.contains(word)
                    || word.len() == 1 && literal.starts_with(['%', '$'])
                    || among!(word, "YYYY YY MM DD HH HH24 MI SS IYYY IW yyyy mm dd")
            });
        let digits = literal.bytes().filter(u8::is_ascii_digit).count();
        let is_harmless = || {
            is_short(literal)
                || is_plain_word(literal.trim_matches('%'))
                || is_figure(literal) && digits < IDENTIFIER_DIGITS
                || time_shape([literal].into_iter()).is_some()
                || literal.starts_with("9999")
        };
        match is_syntax || !guarded && (self.values.contains(literal) || is_harmless()) {
            true => literal.to_owned(),
            // Its pattern would tell much of a password.
            false if guarded => MASK.to_owned(),
            false => placeholder(literal),
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
