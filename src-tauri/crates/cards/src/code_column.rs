//! Whether a column's rows hold a small closed set of values.

use tablekeep_domain::{ListedColumn, TypeFamily};

use crate::code_table::MOST_KEYS;
use crate::names::NameHint;
use crate::values::{Profile, Shape, is_number};

/// Distinct values in the sample, for a column that is named as a code and for one that is not.
const MOST_NAMED: usize = 300;
const MOST_UNNAMED: usize = 50;
/// Up to this many values need not repeat, where the name says that they are codes.
const FEW: usize = 12;
/// Distinct values in the whole table.
const MOST_OBSERVED: usize = 1_000;

/// What the table's keys say about a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyed {
    No,
    Unique,
    IntoCodes,
    IntoThings,
}

pub struct Evidence<'a> {
    pub column: &'a ListedColumn,
    pub hint: NameHint,
    pub keyed: Keyed,
    pub profile: &'a Profile<'a>,
    pub shape: Option<&'a Shape>,
    pub was_code: bool,
}

impl Evidence<'_> {
    /// For a code column, how many values the whole table may hold before it stops being one.
    pub fn code_limit(&self) -> Option<usize> {
        let is_code = match (self.column.family, self.keyed) {
            (TypeFamily::Boolean | TypeFamily::Enum, _) => true,
            (_, Keyed::Unique) => false,
            (_, Keyed::IntoCodes) => return Some(MOST_KEYS),
            (TypeFamily::Text | TypeFamily::Integer | TypeFamily::Number, keyed) => {
                self.still_is_code()
                    || (keyed == Keyed::No || self.hint == NameHint::Kind) && self.looks_like_code()
            }
            _ => false,
        };
        is_code.then_some(MOST_OBSERVED)
    }

    fn still_is_code(&self) -> bool {
        let distinct = self.profile.distinct.len();
        self.was_code && (distinct <= MOST_UNNAMED || distinct <= MOST_NAMED && self.repeats(2))
    }

    fn repeats(&self, times: usize) -> bool {
        self.profile.distinct.len() * times <= self.profile.filled
    }

    fn looks_like_code(&self) -> bool {
        let Self { profile, hint, .. } = *self;
        let distinct = profile.distinct.len();
        let is_text = self.column.family == TypeFamily::Text;
        if distinct > MOST_NAMED || matches!(self.shape, Some(Shape::Time(_) | Shape::Uuid | Shape::Url)) {
            return false;
        }
        let is_fraction = |value: &str| {
            is_number(value)
                && value.trim_end_matches('0').split('.').nth(1).is_some_and(|part| !part.is_empty())
        };
        // Text such as a diagnosis code may have a point in it.
        if (!is_text || hint == NameHint::Unknown) && profile.share(is_fraction) > 0.0 {
            return false;
        }
        let shorter_than = |chars: usize| profile.share(|value| value.chars().count() > chars) < 0.05;
        let is_flag = matches!(self.shape, Some(Shape::Flag(_)));
        let one_letter = self.column.data_type.ends_with("(1)") && hint != NameHint::Label;
        if self.column.data_type == "tinyint(1)" && hint != NameHint::Measure
            || is_text && (one_letter || is_flag && self.shape != Some(&Shape::Flag("0/1 flag")))
        {
            return true;
        }
        match hint {
            NameHint::Flag | NameHint::Kind => shorter_than(64) && (distinct <= FEW || self.repeats(2)),
            NameHint::Code => shorter_than(32) && (distinct <= 5 || self.repeats(2)),
            NameHint::Unknown => {
                let closed = distinct > 0 && profile.singletons() <= 1 + profile.filled / 100;
                let repeated = match self.column.family {
                    TypeFamily::Text => distinct <= MOST_UNNAMED && self.repeats(4) && shorter_than(32),
                    TypeFamily::Integer if is_flag => self.repeats(4),
                    // A plural, such as `bedrooms`, counts something.
                    TypeFamily::Integer => {
                        (2..=8).contains(&distinct)
                            && self.repeats(25)
                            && shorter_than(3)
                            && !self.column.name.ends_with(['s', 'S'])
                    }
                    _ => false,
                };
                closed && repeated
            }
            NameHint::Id | NameHint::Label | NameHint::Prose | NameHint::Measure | NameHint::Time => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use tablekeep_sources::Cells;

    use super::*;
    use crate::names::Words;

    fn is_code(name: &str, family: TypeFamily, values: &str, times: usize) -> bool {
        let cells: Cells = (0..times).flat_map(|_| values.split_whitespace().map(Some)).collect();
        let profile = Profile::of(&cells);
        let column = ListedColumn {
            name: name.into(),
            data_type: String::new(),
            family,
            id: None,
            declared_values: None,
        };
        let hint = NameHint::of(&Words::of(name));
        let shape = Shape::of(&profile, family, hint == NameHint::Time);
        let shape = shape.as_ref();
        Evidence { column: &column, hint, keyed: Keyed::No, profile: &profile, shape, was_code: false }
            .code_limit()
            .is_some()
    }

    #[test]
    fn a_name_is_enough_in_an_empty_or_tiny_table() {
        assert!(is_code("RETURN_YN", TypeFamily::Text, "", 0));
        assert!(is_code("status", TypeFamily::Text, "new paid sent", 1));
        assert!(is_code("status", TypeFamily::Text, "new", 500));
        assert!(is_code("ORD_STS", TypeFamily::Integer, "10 20 90", 1));
    }

    #[test]
    fn names_amounts_dates_and_ids_are_not_codes_however_they_repeat() {
        assert!(!is_code("item_name", TypeFamily::Text, "pen ink", 100));
        assert!(!is_code("qty", TypeFamily::Integer, "0 1", 100));
        assert!(!is_code("store_id", TypeFamily::Integer, "1 2", 100));
        assert!(!is_code("closing", TypeFamily::Text, "20240101 20240102", 100));
        assert!(!is_code("rating", TypeFamily::Number, "4.5 3.2", 100));
    }

    #[test]
    fn an_unknown_name_needs_values_that_repeat() {
        assert!(is_code("zz", TypeFamily::Text, "a b c", 20));
        assert!(!is_code("zz", TypeFamily::Text, "a b c", 1));
        assert!(!is_code("zz", TypeFamily::Text, "", 0));
    }
}
